//! Finds the steps of each check in a body, by its marks.

use std::collections::{BTreeMap, BTreeSet};

use contract_prof_instrument::{CheckId, marks};
use contract_prof_prover::mir::{BlockId, Body, Call, ItemRef, Operand, Terminator, reachable};

use super::branches::Branches;
use super::{Point, end_of, points};

/// Whether a call only marks a place in the code.
pub fn is_mark(item: &ItemRef) -> bool {
    item.path.starts_with(marks::CRATE)
}

/// The name of the mark that a call is.
pub fn mark_of(call: &Call) -> Option<&str> {
    (call.callee.item().filter(|it| is_mark(it))).map(ItemRef::name)
}

/// Whether a call is a mark that passes on nothing of the program's.
pub fn is_bare_mark(call: &Call) -> bool {
    mark_of(call).is_some_and(|name| {
        name == marks::END_CAPTURE || call.arguments.iter().all(|it| it.bits().is_some())
    })
}

/// For each check, those of these blocks that end with its first mark, and those with its second.
fn marks_in(
    body: &Body,
    blocks: impl Iterator<Item = BlockId>,
) -> BTreeMap<CheckId, [BTreeSet<BlockId>; 2]> {
    let mut ends = BTreeMap::<CheckId, [BTreeSet<BlockId>; 2]>::new();
    for at in blocks {
        let Some(call) = body.blocks[at].call() else {
            continue;
        };
        let side = match mark_of(call) {
            Some(marks::BEGIN) => 0,
            Some(marks::END | marks::END_CAPTURE) => 1,
            _ => continue,
        };
        if let Some(id) = call.arguments.first().and_then(Operand::bits) {
            ends.entry(CheckId(id as u64)).or_default()[side].insert(at);
        }
    }
    ends
}

/// A passage has no way round it, as an assertion has. So one that cannot pass seems to doom all
/// that follows, though it may be left off. Gives the edges that are missing.
pub fn ways_round(body: &Body, branches: &Branches) -> Vec<[BlockId; 2]> {
    let mut edges = Vec::new();
    for (_, [begins, ends]) in doomed_marks(body, branches) {
        for begin in begins {
            edges.extend(ends.iter().map(|&end| [begin, end]));
        }
    }
    edges
}

/// The checks after which rustc has dropped the rest of the code, since they only panic.
pub fn dead_ends(body: &Body, branches: &Branches) -> impl Iterator<Item = CheckId> {
    doomed_marks(body, branches).filter_map(|(check, [_, ends])| ends.is_empty().then_some(check))
}

/// The checks that begin in doomed blocks: those blocks, and the ones with their second marks.
fn doomed_marks(
    body: &Body,
    branches: &Branches,
) -> impl Iterator<Item = (CheckId, [BTreeSet<BlockId>; 2])> {
    let doomed = marks_in(body, branches.doomed.iter().copied()).into_iter();
    let doomed = doomed.filter(|(_, [begins, _])| !begins.is_empty());
    let mut all = None;
    doomed.map(move |(check, [begins, _])| {
        let all = all.get_or_insert_with(|| marks_in(body, 0..body.blocks.len()));
        let [_, ends] = all.remove(&check).unwrap_or_default();
        (check, [begins, ends])
    })
}

/// The steps from each check's first marks to its second ones.
pub fn checks(body: &Body, branches: &Branches) -> BTreeMap<CheckId, BTreeSet<Point>> {
    let ends = marks_in(body, branches.order.iter().chain(&branches.doomed).copied());
    let steps = |[begins, ends]: [BTreeSet<BlockId>; 2]| {
        let back =
            |at| (branches.previous(at).to_vec().into_iter()).filter(|it| !begins.contains(it));
        let mut blocks = reachable(ends.iter().copied(), back);
        // A check that cannot pass has no second mark, but still tests the first.
        for &begin in &begins {
            blocks.extend(way_to_test(body, branches, begin));
        }
        // A clause of a contract is `if begin() { ..; end(passed) } else { true }`, and may then be tested.
        for &end in &ends {
            let result = body.blocks[end].call().map(|it| it.destination.local);
            let is_other_arm = |at: &BlockId| {
                let block = &body.blocks[*at];
                matches!(block.terminator, Terminator::Goto(_))
                    && branches.previous(*at).len() == 1
                    && block.assignments().all(|it| Some(it.0.local) == result)
            };
            let tests = begins.iter().flat_map(|&it| branches.next(it));
            blocks.extend((tests.flat_map(|&it| branches.next(it)).copied()).filter(is_other_arm));
            let way = way_to_test(body, branches, end);
            if way.last().is_some_and(|&it| branches.next(it).len() == 1) {
                blocks.extend(way);
            }
        }
        let inside = blocks.into_iter().flat_map(|at| points(body, at));
        (inside.chain(begins.iter().map(|&at| end_of(body, at)))).collect()
    };
    ends.into_iter().map(|(id, it)| (id, steps(it))).collect()
}

/// The blocks from a mark to a branch on its result, if they do nothing but pass that on.
fn way_to_test(body: &Body, branches: &Branches, mark: BlockId) -> Vec<BlockId> {
    let mut results = Vec::from_iter(body.blocks[mark].call().map(|it| it.destination.local));
    let (mut way, mut from) = (Vec::new(), mark);
    while let &[at] = branches.next(from) {
        let block = &body.blocks[at];
        for (place, value) in block.assignments() {
            match value.places()[..] {
                [read] if results.contains(&read.local) && place.projections.is_empty() => {
                    results.push(place.local)
                }
                _ => return Vec::new(),
            }
        }
        let is_new = !way.contains(&at);
        way.push(at);
        match &block.terminator {
            Terminator::Switch { value, .. }
                if value.place().is_some_and(|it| results.contains(&it.local)) =>
            {
                return way;
            }
            Terminator::Goto(_) if is_new => from = at,
            _ => break,
        }
    }
    Vec::new()
}
