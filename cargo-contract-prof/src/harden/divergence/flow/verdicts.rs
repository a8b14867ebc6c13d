//! What may make a check fail in the hardened build alone.

use std::collections::BTreeSet;

use contract_prof_prover::mir::{BlockId, Terminator};

use super::facts::Fact;
use super::statements::Linker;
use crate::harden::bodies::{Point, end_of, is_bare_mark};

impl Linker<'_, '_> {
    /// `doomed` are the doomed blocks that count.
    pub fn link_checks(&mut self, doomed: &BTreeSet<BlockId>) {
        let function = self.function;
        for (&check, steps) in &function.checks {
            let verdict = Fact::Verdict(check);
            self.add(Fact::Entered(self.own()), verdict.clone());
            for &point in steps {
                if self.side.is_release || self.is_common_decision(point) {
                    self.add(Fact::Step(function.id, point), verdict.clone());
                    self.add(Fact::Beyond(function.id, point.0), verdict.clone());
                }
            }
            if steps.iter().any(|it| doomed.contains(&it.0)) {
                self.add(Fact::Panics, verdict);
            }
        }
    }

    /// Whether both builds branch or call at a step. Only those count in the debug build, where a
    /// check that merely does more still fails whenever the hardened one does.
    fn is_common_decision(&self, point @ (at, _): Point) -> bool {
        let function = self.function;
        let decides = match &function.body.blocks[at].terminator {
            Terminator::Switch { .. } => !function.branches.settled.contains(&at),
            // The first mark of a passage that cannot pass is all that it has.
            Terminator::Call(call) => {
                !is_bare_mark(call) || !function.branches.exits(at).is_empty()
            }
            other => matches!(other, Terminator::Assert { .. }),
        };
        decides && point == end_of(function.body, at) && self.side.ships(self.surplus, point)
    }

    /// Notes that the step may panic, or not end, if this is so.
    pub fn fails_if(&mut self, cause: Fact) {
        let holds_step = |(_, steps): &(_, &BTreeSet<Point>)| steps.contains(&self.point);
        let checks = self.function.checks.iter().filter(holds_step);
        let mut effects = Vec::from_iter(checks.clone().map(|it| Fact::Verdict(*it.0)));
        // A check with a switch then stays off, and so fails nothing round it.
        if !checks
            .into_iter()
            .any(|it| self.side.checks.wanted.contains(it.0))
        {
            effects.push(Fact::Fails(self.own()));
        }
        if self.is_shipped() {
            (effects.into_iter()).for_each(|it| self.add(cause.clone(), it));
        }
    }

    /// Where a panic is certain in both builds, another step brings none.
    pub fn fails_if_it_differs(&mut self) {
        if !self.is_doomed() {
            self.fails_if(self.step());
        }
    }
}
