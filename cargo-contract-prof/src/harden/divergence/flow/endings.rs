//! What follows where code does not return: it panics, exits or never ends.

use std::collections::BTreeSet;

use contract_prof_effects::{Code, Effect, standard};
use contract_prof_prover::mir::{
    BlockId, Call, ItemRef, Operand, Resolution, Terminator, Ty, reachable,
};

use super::super::comparison::Surplus;
use super::Side;
use super::facts::{Fact, Holder};
use super::statements::Linker;
use crate::harden::bodies::{Function, end_of, points};

/// The calls that end a run as a failure, like a panic that is not caught.
const FAILURES: &[&str] = &[
    "std::alloc::handle_alloc_error",
    "std::intrinsics::abort",
    "std::panic::panic_any",
    "std::panic::resume_unwind",
    "std::process::abort",
];

impl Side<'_, '_> {
    /// The doomed blocks that count. What follows once a debug check has failed does not.
    pub(super) fn doomed_blocks(
        &self,
        function: &Function,
        surplus: Option<&Surplus>,
    ) -> BTreeSet<BlockId> {
        if !self.follows_panics {
            return BTreeSet::new();
        }
        let (body, branches) = (function.body, &function.branches);
        let is_in_debug_check = |at: BlockId| {
            let point = end_of(body, at);
            let mut own = function.checks.iter().filter(|it| it.1.contains(&point));
            own.any(|(check, _)| {
                self.checks.wanted.contains(check)
                    || self.checks.refused.contains(check)
                    || !self.ships(surplus, point)
            })
        };
        let others = branches.order.iter().filter(|&&at| !is_in_debug_check(at));
        let starts = others.flat_map(|&at| {
            branches
                .exits(at)
                .iter()
                .copied()
                .chain(body.blocks[at].cleanup())
        });
        self.unwinding_from(
            function,
            starts.chain(branches.order.is_empty().then_some(0)),
        )
    }

    /// All that may run from some doomed blocks on.
    pub(super) fn unwinding_from(
        &self,
        function: &Function,
        starts: impl Iterator<Item = BlockId>,
    ) -> BTreeSet<BlockId> {
        reachable(starts, |at| {
            let next = function.branches.next(at).iter().copied();
            next.chain(function.body.blocks[at].cleanup())
        })
    }

    /// On its way to a panic of its own, a debug build may call something that ends it without one.
    pub(super) fn quiet_ends(&self, function: &Function) -> Vec<Fact> {
        const MAY_END: Effect = Effect::PROCESS.union(Effect::SYSTEM).union(Effect::UNSEEN);
        let (body, branches) = (function.body, &function.branches);
        let effects = &self.build.effects;
        // The standard library answers for its own part by name.
        let leads_to_end = |krate, code: Code| {
            let targets = self.build.targets(krate, code, false);
            let closures = (targets.closures.iter()).flat_map(|it| self.build.closures_called(it));
            let mut bodies = targets.bodies.iter().copied().chain(closures);
            let ends = |body| {
                let code = Code::Body(body, function.program.open_types(body));
                effects.summary(krate, &code, &|_| None).ending.is_some()
            };
            targets.may_end_process || bodies.any(ends)
        };
        let may_end = |at: BlockId| match &body.blocks[at].terminator {
            Terminator::Call(call) => {
                let mut callees = function.types(&body.operand_ty(&call.callee)).into_iter();
                callees.any(|(krate, ty)| match ty {
                    Ty::FnItem(item) if standard::is_standard(&item.path) => {
                        leads_to_end(krate, Code::Call(item))
                    }
                    _ => effects.may_have(MAY_END, (krate, &Code::of_function(ty)), &|_| None),
                })
            }
            Terminator::Drop { place, .. } => {
                let mut types = function.types(&body.place_ty(place)).into_iter();
                types.any(|(krate, ty)| leads_to_end(krate, Code::Drop(ty)))
            }
            _ => false,
        };
        // A check that may end the process is never wanted.
        let [wanted, refused] =
            [&self.checks.wanted, &self.checks.refused].map(|it| function.steps_of(it));
        let surpluses = [&self.differences.surplus, &self.differences.equivalent]
            .map(|it| it.get(&function.id));
        let is_its_own = |&(at, starts): &(BlockId, &[BlockId])| {
            let point = end_of(body, at);
            let has = |surplus: &&Surplus| {
                surplus.steps.contains(&point)
                    || starts.iter().any(|it| surplus.failures.contains(it))
            };
            (refused.contains(&point) || surpluses.iter().flatten().any(has))
                && !wanted.contains(&point)
        };
        let ways = (branches.order.iter()).map(|&at| (at, branches.exits(at)));
        let ways = ways.chain(branches.order.is_empty().then_some((0, &[0][..])));
        let ending = (ways.filter(is_its_own))
            .filter(|(_, starts)| branches.onward_from(starts).into_iter().any(may_end));
        ending
            .map(|(at, _)| Fact::Beyond(function.id, at))
            .collect()
    }

    /// A debug build may panic anywhere by itself: in a check that is off or sampled, or on an
    /// overflow. So where a program goes on after a panic, that code may have done less there.
    pub(super) fn catches(&self) -> Vec<Fact> {
        let uses_of = |is_it: fn(&ItemRef) -> bool| {
            let functions = self.build.functions.values().filter(|_| self.is_release);
            functions.flat_map(move |function| {
                let naming = (function.blocks()).filter(move |it| it.1.items().any(is_it));
                naming.map(move |(at, block)| {
                    let is_value = block.operands().filter_map(Operand::item).any(is_it);
                    (function, at, block.call().filter(|_| !is_value))
                })
            })
        };
        fn is_of_threads(item: &ItemRef, start: &str) -> bool {
            item.path.starts_with("std::thread::") && item.name().starts_with(start)
        }
        let mut catching = Vec::from_iter(uses_of(|it| is_of_threads(it, "join")));
        catching.retain(|(function, _, call)| !call.is_some_and(|it| is_unwrapped(function, it)));
        if !catching.is_empty() {
            catching.extend(uses_of(|it| is_of_threads(it, "spawn")));
        }
        catching.extend(uses_of(|it| &*it.path == "std::panic::catch_unwind"));
        let facts = |(function, at, call): (&Function, BlockId, Option<&Call>)| match call {
            Some(call) => vec![
                Fact::Acts(function.id, end_of(function.body, at)),
                Fact::Differs(Holder::Local(function.id, call.destination.local)),
            ],
            // As a value it may be called anywhere, so it counts as another function in each build.
            None => all_of_block(function, at),
        };
        catching.into_iter().flat_map(facts).collect()
    }
}

/// That each step of a block differs, with each of its parts.
fn all_of_block(function: &Function, at: BlockId) -> Vec<Fact> {
    let parts = function.body.blocks[at].operands().count();
    let of_step = |point| {
        let parts = (0..parts).map(move |it| Fact::Part(function.id, point, it));
        parts.chain([Fact::Step(function.id, point)])
    };
    points(function.body, at).flat_map(of_step).collect()
}

/// Whether the next step passes on the panic that a call has caught.
fn is_unwrapped(function: &Function, call: &Call) -> bool {
    let next = call.target.and_then(|it| function.body.blocks[it].call());
    next.is_some_and(|next| {
        let unwraps = |it: &ItemRef| {
            ["std::result::Result::unwrap", "std::result::Result::expect"].contains(&&*it.path)
        };
        let argument = next.arguments.first().and_then(|it| it.place());
        next.callee.item().is_some_and(unwraps)
            && argument.is_some_and(|it| it.local == call.destination.local)
    })
}

impl Linker<'_, '_> {
    /// If only one run gets to where the body can neither return nor fail, the other goes on alone.
    pub fn link_endings(&mut self) {
        let (function, ends) = (self.function, Fact::Ends(self.own()));
        // A function of the program's own answers for itself.
        let is_told_elsewhere = |item: &ItemRef| {
            FAILURES.contains(&&*item.path)
                || !standard::is_standard(&item.path)
                    && matches!(
                        function.program.resolve(function.krate(), item),
                        Resolution::Body(..)
                    )
        };
        let outs = function
            .blocks()
            .filter(|(_, block)| match &block.terminator {
                Terminator::Return => true,
                Terminator::Call(call) if call.target.is_none() => {
                    call.callee.item().is_some_and(is_told_elsewhere)
                }
                _ => false,
            });
        let can_leave = reachable(outs.map(|it| it.0), |at| {
            function.branches.previous(at).to_vec()
        });
        for (at, _) in function.blocks().filter(|it| !can_leave.contains(&it.0)) {
            self.add(
                Fact::Step(function.id, end_of(function.body, at)),
                ends.clone(),
            );
            self.add(Fact::Runs(self.own()), ends.clone());
        }
    }

    /// Whether the step runs only once a panic is certain.
    pub fn is_doomed(&self) -> bool {
        self.function.branches.doomed.contains(&self.point.0)
    }

    /// Notes what follows if the body runs more often in one run. A run that then panics has failed.
    pub fn if_run_again(&mut self, effect: Fact) {
        if !self.is_doomed() {
            self.add(Fact::Runs(self.own()), effect);
        }
    }

    /// That one run may have ended at the step.
    pub fn beyond(&self) -> Fact {
        Fact::Beyond(self.function.id, self.point.0)
    }
}
