//! Which blocks of a body belong to a check, or to one side of a branch.

use std::collections::BTreeSet;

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
    returning: BTreeSet<BlockId>,
}

impl<'a> Branches<'a> {
    pub fn of(body: &'a Body) -> Self {
        let mut predecessors = vec![Vec::new(); body.blocks.len()];
        for (at, block) in body.blocks.iter().enumerate() {
            block
                .successors()
                .for_each(|next| predecessors[next].push(at));
        }
        let is_end = |at: &BlockId| body.blocks[*at].successors().next().is_none();
        let is_return = |at: &BlockId| matches!(body.blocks[*at].terminator, Terminator::Return);
        let (all, back) = (0..body.blocks.len(), |at: BlockId| predecessors[at].clone());
        let mut returning = reachable(all.clone().filter(is_return), back);
        // In a function that loops for ever, only a dead end is a panic.
        if returning.is_empty() {
            returning = all.filter(|at| !is_end(at)).collect();
        }
        Self {
            body,
            predecessors,
            returning,
        }
    }

    /// Each check in the body, with the blocks from its first mark to its second.
    pub fn regions(&self) -> impl Iterator<Item = (CheckId, BTreeSet<BlockId>)> {
        let blocks = &self.body.blocks;
        (0..blocks.len()).filter_map(move |begin| {
            let check = begun_by(&blocks[begin])?;
            let is_end = |at: &BlockId| {
                marked(&blocks[*at], &[marks::END, marks::END_CAPTURE]) == Some(check)
            };
            let ends = (0..blocks.len()).filter(is_end);
            let back = |at: BlockId| {
                self.predecessors[at]
                    .iter()
                    .copied()
                    .filter(move |_| at != begin)
            };
            Some((check, reachable(ends.chain([begin]), back)))
        })
    }

    /// The blocks that run or not by the choice that this one makes, unless the choice is to panic.
    pub fn controlled_by(&self, at: BlockId) -> BTreeSet<BlockId> {
        let onward = |block: BlockId| {
            let next = self.body.blocks[block].successors();
            next.filter(|next| *next != at && self.returning.contains(next))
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

    pub fn can_return_from(&self, at: BlockId) -> bool {
        self.returning.contains(&at)
    }
}

fn reachable<I: IntoIterator<Item = BlockId>>(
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
