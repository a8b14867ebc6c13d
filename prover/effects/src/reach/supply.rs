//! Matches the members of the impls that a search has met with the calls that may mean them.

use std::collections::BTreeSet;

use contract_prof_ir::{CrateId, Name, split_path};
use contract_prof_reader::{Member, TraitImpl};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::Demand;
use crate::standard::Traits;

pub struct Supply {
    /// The crates whose traits no crate without MIR can name.
    closed: BTreeSet<CrateId>,
    /// The impls that are not yet wanted whole.
    impls: Vec<TraitImpl>,
    /// Those that have a member of each name, until it is wanted.
    by_member: FxHashMap<Name, Vec<TraitImpl>>,
    wanted_members: FxHashSet<Name>,
    /// The demands for whole impls.
    demands: Vec<Demand>,
}

impl Supply {
    pub fn new(closed: BTreeSet<CrateId>) -> Self {
        Supply {
            closed,
            impls: Vec::new(),
            by_member: FxHashMap::default(),
            wanted_members: FxHashSet::default(),
            demands: Vec::new(),
        }
    }

    /// Gives the members of a new impl that are wanted already.
    pub fn offer(&mut self, found: TraitImpl) -> Vec<Member> {
        if self.demands.iter().any(|it| self.wants_all(it, &found)) {
            return members(&found, None).collect();
        }
        let mut wanted = Vec::new();
        for (name, member) in found.members.iter() {
            match self.wanted_members.contains(name) {
                true => wanted.push(member.clone()),
                false => (self.by_member.entry(name.clone()).or_default()).push(found.clone()),
            }
        }
        self.impls.push(found);
        wanted
    }

    /// Gives the members of earlier impls that a new demand wants.
    pub fn demand(&mut self, demand: &Demand) -> Vec<Member> {
        if let Demand::Member(path) = demand {
            let name = split_path(path).1;
            self.wanted_members.insert(name.into());
            let impls = self.by_member.remove(name).unwrap_or_default();
            return (impls.iter().flat_map(|it| members(it, Some(name)))).collect();
        }
        self.demands.push(demand.clone());
        let (wanted, rest): (Vec<_>, _) = (std::mem::take(&mut self.impls).into_iter())
            .partition(|it| self.wants_all(demand, it));
        self.impls = rest;
        wanted.iter().flat_map(|it| members(it, None)).collect()
    }

    fn wants_all(&self, demand: &Demand, found: &TraitImpl) -> bool {
        match demand {
            Demand::Standard(traits) => traits.may_include(found),
            Demand::Foreign => (found.trait_crate).is_none_or(|it| !self.closed.contains(&it)),
            Demand::Unasked => Traits::may_be_called_unasked(found),
            Demand::Every => true,
            Demand::Member(_) | Demand::Named(_) | Demand::Constants => false,
        }
    }
}

fn members(found: &TraitImpl, name: Option<&str>) -> impl Iterator<Item = Member> {
    let named = (found.members.iter()).filter(move |it| name.is_none_or(|name| *it.0 == *name));
    named.map(|it| it.1.clone())
}
