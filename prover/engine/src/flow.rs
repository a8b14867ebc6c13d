//! The control flow of one body: order, loops and live locals.

use std::collections::BTreeSet;

use crate::mir::{Block, BlockId, Body, Local, Operand, Place, Rvalue, Statement, Terminator, Ty};

/// Facts about a body's blocks, those that run while unwinding included.
pub struct Flow {
    /// Each block's position in reverse postorder.
    pub rank: Vec<usize>,
    /// For the head of a loop, the loop's blocks.
    pub loops: Vec<Option<BTreeSet<BlockId>>>,
    /// The locals that may be read from the start of each block, be it by a destructor after a panic.
    pub live: Vec<BTreeSet<Local>>,
    /// Blocks that can only panic or exit, and leave no mark on the way.
    pub doomed: Vec<bool>,
    predecessors: Vec<Vec<BlockId>>,
}

impl Flow {
    /// Fails if a loop has two entries, which only resuming after an `await` makes.
    pub fn of(body: &Body) -> Result<Flow, &'static str> {
        let count = body.blocks.len();
        let postorder = postorder(body);
        let mut rank = vec![usize::MAX; count];
        let mut predecessors = vec![Vec::new(); count];
        for (position, &block) in postorder.iter().rev().enumerate() {
            rank[block] = position;
            body.blocks[block]
                .successors()
                .for_each(|next| predecessors[next].push(block));
        }
        let mut loops: Vec<Option<BTreeSet<BlockId>>> = vec![None; count];
        for &head in &postorder {
            let mut pending: Vec<BlockId> = predecessors[head]
                .iter()
                .copied()
                .filter(|&from| rank[from] >= rank[head])
                .collect();
            while let Some(block) = pending.pop() {
                if rank[block] < rank[head] {
                    return Err("a loop with an `await` in it");
                }
                if loops[head]
                    .get_or_insert_with(|| BTreeSet::from([head]))
                    .insert(block)
                {
                    pending.extend(&predecessors[block]);
                }
            }
        }
        let mut doomed = vec![false; count];
        for &block in &postorder {
            doomed[block] = leaves_no_mark(body, &body.blocks[block])
                && body.blocks[block].successors().all(|next| doomed[next]);
        }
        Ok(Flow {
            rank,
            loops,
            live: liveness(body, &postorder),
            doomed,
            predecessors,
        })
    }

    /// Whether nothing but dropping it is done with the value that a local has at the start of a block.
    pub fn is_only_dropped(&self, body: &Body, local: Local, start: BlockId) -> bool {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
        while let Some(id) = pending.pop() {
            let block = &body.blocks[id];
            if !(self.live[id].contains(&local) && seen.insert(id)) {
                continue;
            }
            let is_dropped = matches!(&block.terminator, Terminator::Drop { place, .. } if place.local == local && place.projections.is_empty());
            let mentions = block
                .places()
                .filter(|place| place.locals().any(|it| it == local));
            if mentions.count() > usize::from(is_dropped) {
                return false;
            }
            pending.extend(block.all_successors());
        }
        true
    }

    /// Whether two blocks lie in just the same loops.
    pub fn share_loops(&self, one: BlockId, other: BlockId) -> bool {
        (self.loops.iter().flatten()).all(|blocks| blocks.contains(&one) == blocks.contains(&other))
    }

    /// The blocks that lie on a way from one block, which all ways pass, to another. Neither is among them.
    pub fn between(&self, first: BlockId, last: BlockId) -> BTreeSet<BlockId> {
        self.walk_back(self.predecessors[last].clone(), Some(first))
    }

    /// These blocks, and those from which one of them can be reached.
    pub fn ancestors(&self, blocks: Vec<BlockId>) -> BTreeSet<BlockId> {
        self.walk_back(blocks, None)
    }

    fn walk_back(&self, mut pending: Vec<BlockId>, stop: Option<BlockId>) -> BTreeSet<BlockId> {
        let mut found = BTreeSet::new();
        while let Some(block) = pending.pop() {
            if Some(block) != stop && found.insert(block) {
                pending.extend(&self.predecessors[block]);
            }
        }
        found
    }
}

fn postorder(body: &Body) -> Vec<BlockId> {
    let mut seen = vec![false; body.blocks.len()];
    let (mut order, mut stack) = (Vec::new(), vec![(0, false)]);
    while let Some((block, is_done)) = stack.pop() {
        if is_done {
            order.push(block);
        } else if !std::mem::replace(&mut seen[block], true) {
            stack.push((block, true));
            stack.extend(
                body.blocks[block]
                    .all_successors()
                    .map(|next| (next, false)),
            );
        }
    }
    order
}

fn liveness(body: &Body, postorder: &[BlockId]) -> Vec<BTreeSet<Local>> {
    let mut live = vec![BTreeSet::new(); body.blocks.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &id in postorder {
            let block = &body.blocks[id];
            let mut locals: BTreeSet<Local> = block
                .successors()
                .flat_map(|next| &live[next])
                .copied()
                .collect();

            let (written, read) = block.terminator.places();
            step_back(&mut locals, written, read);
            if let Some(cleanup) = block.cleanup() {
                locals.extend(&live[cleanup]);
            }
            for statement in block.statements.iter().rev() {
                if let Statement::Assign(place, value) = statement {
                    step_back(&mut locals, Some(place), value.places());
                }
            }
            changed |= locals.len() != live[id].len();
            live[id] = locals;
        }
    }
    live
}

fn step_back(live: &mut BTreeSet<Local>, written: Option<&Place>, read: Vec<&Place>) {
    let partly = written.filter(|place| !place.projections.is_empty());
    if let Some(place) = written {
        live.remove(&place.local);
    }
    live.extend(read.into_iter().chain(partly).flat_map(Place::locals));
}

/// Whether a block does not return, only fills temporaries with the standard library's values, and
/// calls nothing but formatting and panics. A destructor could see anything more.
fn leaves_no_mark(body: &Body, block: &Block) -> bool {
    let is_users = |ty: &Ty| match ty {
        Ty::Adt(path, _) => !path.starts_with("std::"),
        _ => matches!(ty, Ty::Closure(..)),
    };
    let leaves_mark = |(place, value): (&Place, &Rvalue)| {
        !place.projections.is_empty()
            || (matches!(value, Rvalue::Aggregate(..)) && is_users(&body.locals[place.local]))
    };
    let is_closure =
        |operand: &Operand| matches!(operand, Operand::Constant(_, ty) if ty.has_closure());
    !block.assignments().any(leaves_mark)
        && !block.operands().any(is_closure)
        && match &block.terminator {
            Terminator::Return => false,
            Terminator::Call(call) => call.callee.item().is_some_and(|item| {
                let ends = item.path.starts_with("std::") && call.target.is_none();
                (ends || item.path.starts_with("std::fmt::")) && item.trait_args.is_none()
            }),
            _ => true,
        }
}
