//! All the code that can run once some has started, however it is called.
//!
//! A call for a type that is not known may reach the impl for any type that reachable code has met.
//! A function pointer or a closure can only have been made by code that is itself reachable.

mod supply;
mod wrappers;

use std::sync::Arc;

use contract_prof_ir::{
    Block, Body, BodyId, BodyKind, CrateId, ItemRef, Name, Operand, Projection, Resolution,
    Substitution, Ty,
};
use contract_prof_reader::{Member, TraitImpl};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::Demand;
use crate::scan::is_passed_on;
use crate::standard::{Traits, is_standard};
use crate::widening::Widening;
use crate::{Cause, Code, Effect, Effects};
use supply::Supply;
use wrappers::Wrappers;

/// The search is given up past so many pieces of code.
const MOST_REACHED: usize = 60_000;

/// Bodies, by a name.
pub(crate) type ByName = FxHashMap<Name, Vec<BodyId>>;

/// All that is reachable from some code.
#[derive(Default)]
pub struct Reach {
    /// In the order in which they were found.
    pub(crate) codes: Vec<Code>,
    pub(crate) closures: FxHashMap<Ty, Code>,
    /// The bodies that are reached other than by a call that names them.
    pub(crate) unnamed: FxHashSet<BodyId>,
    /// The paths of the structs and enums that were met.
    pub(crate) met: FxHashSet<Name>,
    /// The types that are hidden in `dyn` values.
    hidden: Vec<Ty>,
    /// Each effect that some of the code has by itself, with where it comes from.
    pub findings: Vec<(Effect, Cause)>,
    /// Whether the search has met more code or types than it follows.
    pub(crate) is_lost: bool,
}

impl Reach {
    /// Whether a value may get to code that is not reached here, or into shared state.
    /// `may_hold` tells the types that can hold it.
    pub fn may_pass_on(&self, may_hold: &dyn Fn(&Ty) -> bool) -> bool {
        let is_given = |(_, cause): &(Effect, Cause)| match cause {
            Cause::Call(item) => item.types().any(may_hold),
            Cause::Type(ty) => may_hold(ty) || ty.parts().into_iter().any(may_hold),
            Cause::Statement(_) => false,
            Cause::Unreadable(_) | Cause::TooLarge => true,
        };
        // What the standard library is given to call, it may hand the result of to anything.
        let is_called = |code: &Code| match code {
            Code::Impls(traits, ty) if traits.intersects(Traits::FN | Traits::OTHER) => {
                ty.any(&|it| it.call_result().is_some_and(may_hold))
                    || (!ty.has_closure() && may_hold(ty))
            }
            _ => false,
        };
        self.findings.iter().any(is_given)
            || self.codes.iter().any(is_called)
            || self.hidden.iter().any(may_hold)
    }

    /// The bodies, each once for each choice of types.
    pub fn bodies(&self) -> impl Iterator<Item = (BodyId, &Substitution)> {
        self.codes.iter().filter_map(|code| match code {
            Code::Body(body, types) => Some((*body, types)),
            _ => None,
        })
    }
}

struct Search<'s, 'a> {
    effects: &'s Effects<'a>,
    krate: CrateId,
    reach: Reach,
    seen: FxHashSet<Code>,
    types: FxHashSet<Ty>,
    new_types: Vec<Ty>,
    demands: FxHashSet<Demand>,
    /// The impls for the types that were met.
    supply: Supply,
    widening: Widening<'a>,
    wrappers: Wrappers,
    /// The functions that count as soon as a use of their name does not resolve.
    unresolvable: ByName,
    loose_ends: LooseEnds,
}

/// With both, code may be run for a type that is written nowhere else, and so is never met.
#[derive(Default)]
struct LooseEnds {
    has_unread_type: bool,
    has_loose_parameter: bool,
    /// Whether the impls of all types have been offered for that reason.
    are_tied: bool,
}

impl Effects<'_> {
    /// All the code that can run if nothing but this is started.
    pub(crate) fn reach(&self, krate: CrateId, roots: impl IntoIterator<Item = Code>) -> Reach {
        self.reach_with(krate, roots, None, ByName::default())
    }

    /// The same from one piece of code, which many traces ask about.
    pub fn reach_from(&self, krate: CrateId, root: Code) -> Arc<Reach> {
        const MOST_KEPT: usize = 512;
        self.reaches.limit(MOST_KEPT);
        (self.reaches).get((krate, root.clone()), || {
            Arc::new(self.reach(krate, [root]))
        })
    }

    /// The same for a whole program. The standard library has ways to call a program that no call
    /// shows, as when it prints the error that `main` returns. So an impl of a standard trait counts
    /// as soon as its type is met.
    pub(crate) fn reach_of_program(
        &self,
        binary: CrateId,
        entries: Vec<Code>,
        unresolvable: ByName,
    ) -> Reach {
        self.reach_with(binary, entries, Some(Demand::Unasked), unresolvable)
    }

    fn reach_with(
        &self,
        krate: CrateId,
        roots: impl IntoIterator<Item = Code>,
        demand: Option<Demand>,
        unresolvable: ByName,
    ) -> Reach {
        let mut search = Search {
            effects: self,
            krate,
            reach: Reach::default(),
            seen: FxHashSet::default(),
            types: FxHashSet::default(),
            new_types: Vec::new(),
            demands: FxHashSet::default(),
            supply: Supply::new(self.closed_crates()),
            widening: Widening::new(self.program, krate),
            wrappers: Wrappers::default(),
            unresolvable,
            loose_ends: LooseEnds::default(),
        };
        search.offer(self.impls().for_any_type(self.program, krate));
        demand.iter().for_each(|it| search.demand(it));
        roots.into_iter().for_each(|root| search.add(root));
        let mut next = 0;
        while let Some(code) = search.reach.codes.get(next).cloned()
            && !search.reach.is_lost
        {
            search.visit(&code);
            next += 1;
            search.reach.is_lost |= next > MOST_REACHED;
        }
        if search.reach.is_lost {
            search.reach.findings.push((Effect::all(), Cause::TooLarge));
        }
        search.reach
    }
}

impl Search<'_, '_> {
    fn add(&mut self, code: Code) {
        if let Code::Body(body, _) = code {
            self.reach.unnamed.insert(body);
        }
        self.add_named(code);
    }

    fn add_named(&mut self, code: Code) {
        if !self.seen.insert(code.clone()) {
            return;
        }
        match self.widening.code(&code) {
            Some(wider) => {
                self.meet_types_in(&code);
                self.add_named(wider);
            }
            None => self.reach.codes.push(code),
        }
    }

    fn visit(&mut self, code: &Code) {
        let facts = self.effects.facts(self.krate, code);
        let notable = facts
            .findings
            .iter()
            .filter(|it| !Effect::HARMLESS.contains(it.effect));
        (self.reach.findings).extend(notable.map(|it| (it.effect, it.cause.clone())));
        self.reach.hidden.extend_from_slice(&facts.hidden);
        self.reach.closures.extend(facts.closures_made.clone());
        for (position, (code, _)) in facts.edges.iter().enumerate() {
            match facts.named.binary_search(&position) {
                Ok(_) => self.add_named(code.clone()),
                Err(_) => self.add(code.clone()),
            }
        }
        facts.demands.iter().for_each(|demand| self.demand(demand));
        self.meet_types_in(code);
        if let Code::Body(id, types) = code
            && let Ok(body) = self.effects.program.body(*id)
        {
            self.meet_types_of(body, types);
            (body.blocks.iter().flat_map(Block::items)).for_each(|it| self.add_namesakes(it));
        }
        let (impls, program) = (self.effects.impls(), self.effects.program);
        loop {
            let ends = &mut self.loose_ends;
            if let Some(ty) = self.new_types.pop() {
                self.offer(impls.about(program, (self.krate, &ty), &|_| true, &|open| open));
                (self.wrappers.meet(&ty).into_iter()).for_each(|it| self.add(it));
            } else if ends.has_unread_type && ends.has_loose_parameter && !ends.are_tied {
                ends.are_tied = true;
                self.offer(impls.for_any_anchor(program, self.krate));
            } else {
                return;
            }
        }
    }

    fn add_namesakes(&mut self, item: &ItemRef) {
        let program = self.effects.program;
        let is_resolved = || {
            let resolution = program.resolve(self.krate, item);
            matches!(resolution, Resolution::Body(it, _) if program.info(it).krate.is_some())
        };
        if self.unresolvable.contains_key(item.word())
            && item.trait_args.is_none()
            && !is_resolved()
        {
            for body in self.unresolvable.remove(item.word()).unwrap_or_default() {
                self.add(Code::Body(body, program.open_types(body)));
            }
        }
    }

    fn meet_types_in(&mut self, code: &Code) {
        match code {
            Code::Body(_, types) => types.0.iter().for_each(|(_, ty)| self.meet(ty)),
            Code::Call(item) => item.types().for_each(|ty| self.meet(ty)),
            Code::Drop(ty) | Code::Impls(_, ty) => self.meet(ty),
        }
    }

    fn meet_types_of(&mut self, body: &Body, types: &Substitution) {
        let mut written = FxHashSet::from_iter(&body.locals);
        for block in &body.blocks {
            written.extend(block.items().flat_map(ItemRef::types));
            // A constant, or a field of a type without MIR, need not pass through a local.
            written.extend(block.all_operands().filter_map(|operand| match operand {
                Operand::Constant(_, ty) => Some(ty),
                Operand::Place(_) => None,
            }));
            let steps = block.places().flat_map(|place| &place.projections);
            written.extend(steps.filter_map(|step| match step {
                Projection::Field(_, ty) | Projection::Overlay(_, ty) => Some(ty),
                _ => None,
            }));
        }
        for ty in written {
            self.meet(&self.effects.program.substitute(self.krate, ty, types));
        }
    }

    fn meet(&mut self, ty: &Ty) {
        if ty.parts().is_empty() && ty.adt_path().is_none() || !self.types.insert(ty.clone()) {
            return;
        }
        self.reach.is_lost |= self.types.len() > MOST_REACHED;
        self.reach.met.extend(ty.adt_path().cloned());
        match ty {
            _ if self.reach.is_lost => return,
            _ if let Some(wider) = self.widening.ty(ty) => self.meet(&wider),
            Ty::Adt(path, _) => {
                // The impls that are called unasked may be those of a crate without MIR.
                let is_read = is_standard(path) || self.effects.program.defines(self.krate, path);
                if !is_read && self.demands.contains(&Demand::Unasked) {
                    self.add(Code::Impls(Traits::ANY, ty.clone()));
                }
                self.new_types.push(ty.clone());
                // Generic code that drops a value drops its fields, which no body need name.
                let adt = self.effects.program.public_adt(self.krate, ty);
                let fields = adt
                    .iter()
                    .flat_map(|it| &it.variants)
                    .flat_map(|it| &it.fields);
                fields.for_each(|field| self.meet(&field.ty));
            }
            Ty::Projection(path, _) if !is_passed_on(ty) => {
                self.demand(&Demand::Member(path.clone()))
            }
            _ => {}
        }
        ty.parts().into_iter().for_each(|part| self.meet(part));
    }

    fn demand(&mut self, demand: &Demand) {
        if !self.demands.insert(demand.clone()) {
            return;
        }
        let program = self.effects.program;
        let is_constant = |&body: &BodyId| {
            let info = program.info(body);
            info.kind == BodyKind::Constant
                && (info.krate).is_some_and(|it| self.effects.links(self.krate, it))
        };
        let bodies = match demand {
            Demand::Named(name) => program.named(self.krate, name),
            Demand::Constants => program.bodies().filter(is_constant).collect(),
            _ => Vec::new(),
        };
        for body in bodies {
            self.add(Code::Body(body, program.open_types(body)));
        }
        if let Demand::Standard(traits) = *demand {
            (self.wrappers.call(traits).into_iter()).for_each(|it| self.add(it));
        }
        let wanted = self.supply.demand(demand);
        self.add_members(wanted);
    }

    fn offer(&mut self, impls: Vec<TraitImpl>) {
        for found in impls {
            // A bound such as `C: Config<Policy = P>` hands such a type on without naming it.
            found.mentions.iter().for_each(|ty| self.meet(ty));
            self.loose_ends.has_unread_type |= found.has_unread_mention;
            let wanted = self.supply.offer(found);
            self.add_members(wanted);
        }
    }

    fn add_members(&mut self, members: Vec<Member>) {
        for member in members {
            match member {
                Member::Code {
                    body,
                    types,
                    has_loose_parameter,
                    ..
                } => {
                    self.loose_ends.has_loose_parameter |= has_loose_parameter;
                    self.add(Code::Body(body, types));
                }
                Member::Type(ty) => self.meet(&ty),
                // A body that is tied to no definition counts as an entry.
                Member::Lost => {}
            }
        }
    }
}
