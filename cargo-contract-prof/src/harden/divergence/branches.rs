//! Which blocks of a body belong to a check, or to one side of a branch.

use std::collections::BTreeSet;

use contract_prof_effects::standard;
use contract_prof_instrument::{CheckId, marks};
use contract_prof_prover::mir::{Block, BlockId, Body, ItemRef, Terminator};

/// Whether a call only marks a place in the code.
pub fn is_mark(item: &ItemRef) -> bool {
    item.path.starts_with(marks::CRATE)
}

/// The check that a block's call marks with one of these names.
fn marked(block: &Block, names: &[&str]) -> Option<CheckId> {
    let call = block.call()?;
    let item = call.callee.item().filter(|it| is_mark(it))?;
    let id = u64::try_from(call.arguments.first()?.bits()?).ok()?;
    names.contains(&item.name()).then_some(CheckId(id))
}

/// The check that starts where a block ends.
pub fn begun_by(block: &Block) -> Option<CheckId> {
    marked(block, &[marks::BEGIN])
}

/// The graph of a body's blocks, unwinding aside.
pub struct Branches<'a> {
    body: &'a Body,
    predecessors: Vec<Vec<BlockId>>,
    /// The blocks that do not lead only to a panic.
    passing: BTreeSet<BlockId>,
}

impl<'a> Branches<'a> {
    pub fn of(body: &'a Body) -> Self {
        let mut predecessors = vec![Vec::new(); body.blocks.len()];
        for (at, block) in body.blocks.iter().enumerate() {
            block
                .successors()
                .for_each(|next| predecessors[next].push(at));
        }
        let mut ways_on = Vec::from_iter(body.blocks.iter().map(|it| it.successors().count()));
        let mut passing = BTreeSet::from_iter(0..body.blocks.len());
        let mut pending = Vec::from_iter(
            passing
                .iter()
                .copied()
                .filter(|&at| panics(&body.blocks[at])),
        );
        while let Some(at) = pending.pop() {
            if passing.remove(&at) {
                for &before in &predecessors[at] {
                    ways_on[before] -= 1;
                    pending.extend((ways_on[before] == 0).then_some(before));
                }
            }
        }
        Self {
            body,
            predecessors,
            passing,
        }
    }

    /// Each check in the body, with the blocks from its first marks to its second ones.
    pub fn regions(&self) -> impl Iterator<Item = (CheckId, BTreeSet<BlockId>)> {
        let blocks = &self.body.blocks;
        let checks = BTreeSet::from_iter(blocks.iter().filter_map(begun_by));
        checks.into_iter().map(move |check| {
            let names = [marks::BEGIN, marks::END, marks::END_CAPTURE];
            let marks = (0..blocks.len()).filter(|&at| marked(&blocks[at], &names) == Some(check));
            let back = |at: BlockId| match begun_by(&blocks[at]) == Some(check) {
                true => Vec::new(),
                false => self.predecessors[at].clone(),
            };
            (check, reachable(marks, back))
        })
    }

    /// The blocks that do not lead only to a panic, each before those that it leads to. Code that
    /// is put between two of them leaves their order as it was.
    pub fn in_order(&self) -> Vec<BlockId> {
        let (mut seen, mut order, mut pending) = (BTreeSet::new(), Vec::new(), vec![(0, false)]);
        while let Some((at, is_done)) = pending.pop() {
            if is_done {
                order.push(at);
            } else if self.passing.contains(&at) && seen.insert(at) {
                pending.push((at, true));
                pending.extend(self.body.blocks[at].successors().map(|next| (next, false)));
            }
        }
        order.reverse();
        order
    }

    /// The blocks that run or not by the choice that this one makes, unless the choice is to panic.
    pub fn controlled_by(&self, at: BlockId) -> BTreeSet<BlockId> {
        let onward = |block: BlockId| {
            let next = self.body.blocks[block].successors();
            next.filter(|next| *next != at && self.passing.contains(next))
        };
        let loops = self.body.blocks[at].successors().any(|next| next == at);
        let sides: Vec<_> = onward(at).map(|side| reachable([side], onward)).collect();
        let is_on_all = |block: &BlockId| !loops && sides.iter().all(|it| it.contains(block));
        sides
            .iter()
            .flatten()
            .copied()
            .filter(|it| !is_on_all(it))
            .collect()
    }

    /// Whether one side of a block's branch is a panic.
    pub fn guards_panic(&self, at: BlockId) -> bool {
        let is_panic = |next: BlockId| {
            !self.passing.contains(&next)
                && !matches!(self.body.blocks[next].terminator, Terminator::Unreachable)
        };
        self.body.blocks[at].successors().any(is_panic)
    }
}

/// A call of `exit` does not, and nor does any other that is not known to.
fn panics(block: &Block) -> bool {
    let callee = block.call().and_then(|it| it.callee.item());
    let claim = callee.and_then(|it| standard::function(&it.path));
    block.is_cleanup
        || matches!(block.terminator, Terminator::Unreachable)
        || claim.is_some_and(|it| it.only_panics)
}

pub fn reachable<I: IntoIterator<Item = BlockId>>(
    starts: impl IntoIterator<Item = BlockId>,
    next: impl Fn(BlockId) -> I,
) -> BTreeSet<BlockId> {
    let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(starts));
    while let Some(at) = pending.pop() {
        if found.insert(at) {
            pending.extend(next(at));
        }
    }
    found
}
