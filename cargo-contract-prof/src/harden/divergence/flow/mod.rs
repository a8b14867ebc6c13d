//! Follows the differences between two builds to all that they can change, in one of the two.
//!
//! The order of steps is ignored, and all calls of a function are taken as one. A difference goes
//! forwards with a value. A write goes both ways between any two holders that have passed a value
//! whose type can write, so no pointer needs to be traced.
//!
//! What happens once a panic is certain matters only to the checks that may run from then on. So
//! the others are judged without it.

mod access;
mod calls;
mod casts;
mod endings;
mod facts;
mod groups;
mod seeds;
mod statements;
mod verdicts;

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap, VecDeque};

use contract_prof_prover::mir::BodyId;

use super::DebugChecks;
use super::comparison::{Differences, Surplus};
use crate::harden::bodies::{Build, Point, end_of, points};
use access::Access;
use facts::{Callee, Implications};
pub use facts::{Fact, Holder};
use statements::Linker;

/// All that may differ, each with what it follows from, unless it is a difference itself.
pub type Causes = HashMap<Fact, Option<Fact>>;

/// One of the two builds.
#[derive(Clone, Copy)]
pub struct Side<'s, 'a> {
    pub build: &'s Build<'a>,
    pub differences: &'s Differences,
    pub is_release: bool,
    pub checks: &'s DebugChecks,
    /// Whether `extern` items may differ between the builds.
    pub has_native_code: bool,
    /// Whether doomed code counts.
    pub follows_panics: bool,
}

impl Side<'_, '_> {
    /// A check must stay off if any of these has a verdict on it. The other build has shown
    /// what is `known`.
    pub fn spread(self, known: &[Fact]) -> Vec<Causes> {
        let implications = self.implications();
        let seeds = |side: &Side| [&side.seeds(), known].concat();
        let mut whole = self.follow(&implications, seeds(&self));
        let late = self.follow(&implications, vec![Fact::Panics]);
        let count = whole.len();
        if !late.contains_key(&Fact::Caught) {
            whole.retain(|fact, _| {
                !matches!(fact, Fact::Verdict(it) if self.checks.wanted.contains(it))
                    || late.contains_key(fact)
            });
        }
        if whole.len() == count {
            return vec![whole];
        }
        drop(implications);
        let early = Side {
            follows_panics: false,
            ..self
        };
        vec![early.follow(&early.implications(), seeds(&early)), whole]
    }

    fn implications(&self) -> Implications {
        let (mut implications, mut groups) = Default::default();
        for function in self.build.functions.values() {
            let surplus = self.differences.surplus.get(&function.id);
            Linker::new(self, function, surplus, &mut implications, &mut groups).link();
        }
        groups.link(self.build, &mut implications);
        implications
    }

    fn follow(&self, implications: &Implications, seeds: Vec<Fact>) -> Causes {
        let leads_on =
            |fact: &Fact| !matches!(fact, Fact::Runs(Callee::Body(id)) if self.is_idle(*id));
        self.follow_while(implications, seeds, leads_on)
    }

    fn follow_while(
        &self,
        implications: &Implications,
        seeds: Vec<Fact>,
        leads_on: impl Fn(&Fact) -> bool,
    ) -> Causes {
        let mut pending = VecDeque::from_iter(seeds.into_iter().map(|it| (it, None)));
        let mut found = Causes::new();
        while let Some((fact, cause)) = pending.pop_front() {
            if let Entry::Vacant(entry) = found.entry(fact.clone()) {
                entry.insert(cause);
                if leads_on(&fact) {
                    let next = implications.of(&fact).iter().cloned();
                    let next = next.chain(self.consequences(&fact));
                    pending.extend(next.map(|it| (it, Some(fact.clone()))));
                }
            }
        }
        found
    }

    /// The steps of a body that this build will never take.
    fn left_out(&self, id: BodyId) -> BTreeSet<Point> {
        let function = self.build.functions.get(&id).filter(|_| self.is_release);
        function.map_or_else(BTreeSet::new, |it| it.steps_of(&self.checks.refused))
    }

    /// Whether the hardened build has a step.
    fn ships(&self, surplus: Option<&Surplus>, point: Point) -> bool {
        self.is_release || surplus.is_none_or(|it| !it.steps.contains(&point))
    }

    /// Those that are too many or too plain to be listed beforehand.
    fn consequences(&self, fact: &Fact) -> Vec<Fact> {
        match fact {
            Fact::Written(Holder::Site(..), _) | Fact::Written(_, Access::Call) => Vec::new(),
            Fact::Written(holder, _) => vec![Fact::Differs(holder.clone())],
            &Fact::Step(id, point @ (at, _)) => {
                let function = &self.build.functions[&id];
                if point != end_of(function.body, at) {
                    return Vec::new();
                }
                let (branches, mut blocks) = (&function.branches, BTreeSet::new());
                if branches.next(at).len() > 1 {
                    blocks = branches.controlled_by(at);
                }
                if self.follows_panics {
                    blocks.extend(branches.onward_from(branches.exits(at)));
                }
                let steps = blocks.into_iter().flat_map(|it| points(function.body, it));
                steps.map(|it| Fact::Step(id, it)).collect()
            }
            &Fact::Doubted(_, check) => vec![Fact::Verdict(check)],
            &Fact::Beyond(id, at) => {
                let branches = &self.build.functions[&id].branches;
                let next = branches.next(at).iter().chain(branches.exits(at));
                let next = next.map(|&it| Fact::Beyond(id, it));
                next.chain([Fact::Ends(Callee::Body(id))]).collect()
            }
            _ => Vec::new(),
        }
    }

    /// To run such a body once more does not even put its own variables in doubt.
    fn is_idle(&self, id: BodyId) -> bool {
        (self.build.functions.get(&id)).is_some_and(|it| self.build.is_idle(it))
    }
}
