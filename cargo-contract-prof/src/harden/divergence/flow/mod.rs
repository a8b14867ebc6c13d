//! Follows the differences between two builds to all that they can change, in one of the two.
//!
//! The order of steps is ignored, and all calls of a function are taken as one. A difference goes
//! forwards with a value. A write goes both ways between any two holders that have passed a value
//! whose type can write, so no pointer needs to be traced.

mod access;
mod calls;
mod facts;
mod groups;
mod statements;

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap, VecDeque};

use contract_prof_prover::mir::{BodyId, Constant, Operand, Resolution};

use super::DebugChecks;
use super::comparison::Differences;
use crate::harden::bodies::{Build, Point, end_of, points};
use access::Access;
use facts::{Callee, Implications};
pub use facts::{Fact, Holder};
use statements::Linker;

/// All that may differ, each with what it follows from, unless it is a difference itself.
pub type Causes = HashMap<Fact, Option<Fact>>;

/// One of the two builds.
pub struct Side<'s, 'a> {
    pub build: &'s Build<'a>,
    pub differences: &'s Differences,
    pub is_release: bool,
    pub checks: &'s DebugChecks,
    /// The names of the crates whose `extern` functions may differ between the builds.
    pub native: &'s BTreeSet<String>,
}

impl Side<'_, '_> {
    pub fn spread(&self) -> Causes {
        let seeds = self.seeds();
        let mut implications = Implications::default();
        if !seeds.is_empty() {
            let mut groups = groups::Groups::default();
            for function in self.build.functions.values() {
                Linker::new(self, function, &mut implications, &mut groups).link();
            }
            groups.link(self.build, &mut implications);
        }
        let mut pending = VecDeque::from_iter(seeds.into_iter().map(|it| (it, None)));
        let mut found = Causes::new();
        while let Some((fact, cause)) = pending.pop_front() {
            if let Entry::Vacant(entry) = found.entry(fact.clone()) {
                entry.insert(cause);
                if !matches!(fact, Fact::Runs(Callee::Body(id)) if self.is_idle(id)) {
                    let next = implications.take(&fact).into_iter();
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

    fn seeds(&self) -> Vec<Fact> {
        let mut seeds = Vec::new();
        for (&id, surplus) in &self.differences.surplus {
            let left_out = self.left_out(id);
            seeds.extend((surplus.steps.difference(&left_out)).map(|&it| Fact::Step(id, it)));
            seeds.extend((surplus.parts.iter()).map(|&(point, at)| Fact::Part(id, point, at)));
        }
        for (&id, surplus) in &self.differences.equivalent {
            if self.is_release && surplus.may_fail(&self.build.functions[&id]) {
                seeds.extend([Fact::Entered, Fact::Fails].map(|it| it(Callee::Body(id))));
            }
        }
        for &id in &self.differences.lone {
            let (info, callee) = (self.build.program.info(id), Callee::Body(id));
            seeds.push(Fact::Differs(Holder::Local(id, 0)));
            seeds.extend(info.called_implicitly.then(|| Fact::Runs(callee.clone())));
            seeds.extend(self.is_release.then(|| Fact::Entered(callee.clone())));
            seeds.extend(self.is_release.then_some(Fact::Fails(callee)));
        }
        seeds.extend(self.native_uses());
        seeds
    }

    /// The blocks that name a function or a static which may be of code that cannot be compared.
    fn native_uses(&self) -> Vec<Fact> {
        let (program, mut steps) = (self.build.program, Vec::new());
        for function in self
            .build
            .functions
            .values()
            .filter(|_| !self.native.is_empty())
        {
            let is_native = |operand: &Operand| match operand {
                Operand::Constant(Constant::Static(address), _) => {
                    let is_below = |it: &String| address.name.contains(&format!("{it}::"));
                    address.body.is_none()
                        && (self.native.contains(&program.krate(function.krate()).name)
                            || self.native.iter().any(is_below))
                }
                _ => operand.item().is_some_and(|item| {
                    let krate = item.path.split("::").next().unwrap_or_default();
                    self.native.contains(krate)
                        && item.trait_args.is_none()
                        && matches!(program.resolve(function.krate(), item), Resolution::Unknown)
                }),
            };
            let blocks = function
                .blocks()
                .filter(|it| it.1.all_operands().any(is_native));
            let points = blocks.flat_map(|it| points(function.body, it.0));
            steps.extend(points.map(|it| Fact::Step(function.id, it)));
        }
        steps
    }

    /// Those that are too many or too plain to be listed beforehand.
    fn consequences(&self, fact: &Fact) -> Vec<Fact> {
        match fact {
            Fact::Written(Holder::Site(..), _) | Fact::Written(_, Access::Call) => Vec::new(),
            Fact::Written(holder, _) => vec![Fact::Differs(holder.clone())],
            &Fact::Step(id, point) => {
                let function = &self.build.functions[&id];
                let branches = point == end_of(function.body, point.0)
                    && function.branches.next(point.0).len() > 1;
                let controlled = branches.then(|| function.controlled_by(point.0));
                (controlled
                    .into_iter()
                    .flatten()
                    .map(|it| Fact::Step(id, it)))
                .collect()
            }
            _ => Vec::new(),
        }
    }

    /// To run such a body once more does not even put its own variables in doubt.
    fn is_idle(&self, id: BodyId) -> bool {
        (self.build.functions.get(&id)).is_some_and(|it| self.build.is_idle(it))
    }
}
