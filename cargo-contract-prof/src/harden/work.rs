//! The fewest operations that a check can take. A profile cannot tell a few from none, since the
//! processor does them beside the work round them, but they still use up its room.

use std::collections::{BTreeMap, HashMap};

use contract_prof_instrument::{CheckId, marks};
use contract_prof_prover::mir::{
    BlockId, BodyId, Call, Projection, Resolution, Rvalue, Terminator, Ty,
};

use super::bodies::{Build, Function, mark_of};

/// For each check of a build, the operations on its shortest way to a pass.
pub fn least_operations(build: &Build) -> BTreeMap<CheckId, u32> {
    let mut counter = Counter {
        build,
        known: HashMap::new(),
    };
    let mut least = BTreeMap::new();
    for function in build.functions.values() {
        for (&check, steps) in &function.checks {
            let is_inside = |at: BlockId| steps.range((at, 0)..(at + 1, 0)).next().is_some();
            let own = counter.shortest_way(function, is_inside);
            let known = least.entry(check).or_insert(own);
            *known = own.min(*known);
        }
    }
    least
}

struct Counter<'c, 'a> {
    build: &'c Build<'a>,
    known: HashMap<BodyId, u32>,
}

impl Counter<'_, '_> {
    /// From the first of some blocks to one that leads to no later one.
    fn shortest_way(&mut self, function: &Function, is_inside: impl Fn(BlockId) -> bool) -> u32 {
        let mut rest = HashMap::<BlockId, u32>::new();
        let mut from_first = 0;
        for &at in (function.branches.order.iter().rev()).filter(|&&at| is_inside(at)) {
            let next = function.branches.next(at).iter();
            let ways = next.filter_map(|it| rest.get(it).copied());
            // The other way from a first mark is the one on which the check is not evaluated.
            let onward = match mark_before(function, at) == Some(marks::BEGIN) {
                true => ways.max(),
                false => ways.min(),
            };
            from_first = onward
                .unwrap_or(0)
                .saturating_add(self.in_block(function, at));
            rest.insert(at, from_first);
        }
        from_first
    }

    fn in_block(&mut self, function: &Function, at: BlockId) -> u32 {
        let (body, block) = (function.body, &function.body.blocks[at]);
        let is_operation = |value: &Rvalue| match value {
            Rvalue::Binary(_, left, right) => left.place().or(right.place()).is_some(),
            Rvalue::Use(operand) => operand.place().is_some_and(|place| {
                place.projections.contains(&Projection::Deref)
                    && matches!(body.place_ty(place), Ty::Int(_))
            }),
            _ => false,
        };
        let statements = block.assignments().filter(|it| is_operation(it.1)).count() as u32;
        statements.saturating_add(match &block.terminator {
            Terminator::Switch { .. } if function.branches.settled.contains(&at) => 0,
            Terminator::Switch { .. } => u32::from(mark_before(function, at).is_none()),
            Terminator::Call(call) => self.in_callee(function, call),
            _ => 0,
        })
    }

    /// Code without MIR may be inlined to nothing, and counts as that. So does recursion.
    fn in_callee(&mut self, caller: &Function, call: &Call) -> u32 {
        let resolve = |item| caller.program.resolve(caller.krate(), item);
        let Some(Resolution::Body(id, _)) = call.callee.item().map(resolve) else {
            return 0;
        };
        if let Some(&known) = self.known.get(&id) {
            return known;
        }
        self.known.insert(id, 0);
        let callee = self.build.functions.get(&id);
        let own = callee.map_or(0, |it| self.shortest_way(it, |_| true));
        self.known.insert(id, own);
        own
    }
}

fn mark_before<'a>(function: &Function<'a>, at: BlockId) -> Option<&'a str> {
    let before = function.branches.previous(at).iter();
    (before.filter_map(|&it| function.body.blocks[it].call())).find_map(mark_of)
}
