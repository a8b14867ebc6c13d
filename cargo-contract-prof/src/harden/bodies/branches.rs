//! The ways through a body, with those that lead only to a panic kept apart.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use contract_prof_prover::mir::{BlockId, Body, Operand, Terminator, reachable};

/// The graph of a body's blocks, less those that a constant cuts off. A block that leads only to a
/// panic, or runs after one, is *doomed*. No other has one of those among its next.
pub struct Branches {
    /// For each block, where it may go on to, in the order of its cases.
    next: Vec<Vec<BlockId>>,
    previous: Vec<Vec<BlockId>>,
    /// The blocks that branch on a constant.
    pub settled: BTreeSet<BlockId>,
    /// Each block before those that it leads to. Code that is put between two of them leaves their
    /// order as it was.
    pub order: Vec<BlockId>,
    /// Those that can be reached. They are not in the order.
    pub doomed: BTreeSet<BlockId>,
    /// For each block of the order, the doomed ones that it may go on to, unwinding aside.
    exits: Vec<Vec<BlockId>>,
}

impl Branches {
    /// `bits` gives the value of an operand that is a constant. `added` are edges that the body lacks.
    pub fn of(
        body: &Body,
        is_panicking: &[bool],
        bits: impl Fn(&Operand) -> Option<u128>,
        added: &[[BlockId; 2]],
    ) -> Self {
        let mut settled = BTreeSet::new();
        let successors = |at: BlockId| match &body.blocks[at].terminator {
            Terminator::Switch {
                value,
                cases,
                otherwise,
            } if bits(value).is_some() => {
                settled.insert(at);
                let taken = cases.iter().find(|it| Some(it.0) == bits(value));
                vec![taken.map_or(*otherwise, |it| it.1)]
            }
            _ => body.blocks[at].successors().collect(),
        };
        let blocks = 0..body.blocks.len();
        let mut next = Vec::from_iter(blocks.clone().map(successors));
        added.iter().for_each(|&[from, to]| next[from].push(to));
        let (mut exits, before) = (next.clone(), reversed(&next, blocks.clone()));
        let mut pending = Vec::from_iter(blocks.filter(|&at| is_panicking[at]));
        let mut dead_ends = BTreeSet::new();
        while let Some(at) = pending.pop() {
            for &from in before[at].iter().filter(|_| !dead_ends.contains(&at)) {
                next[from].retain(|&it| it != at);
                pending.extend(next[from].is_empty().then_some(from));
            }
            dead_ends.insert(at);
        }
        for &at in &dead_ends {
            next[at] = std::mem::take(&mut exits[at]);
        }
        (exits.iter_mut()).for_each(|all| all.retain(|it| dead_ends.contains(it)));
        let onward = |at: BlockId| {
            let all = next[at].iter().chain(&exits[at]).copied();
            all.chain(body.blocks[at].cleanup())
        };
        let doomed = &reachable([0], onward) & &dead_ends;
        let (mut seen, mut order, mut pending) = (dead_ends, Vec::new(), vec![(0, false)]);
        while let Some((at, is_done)) = pending.pop() {
            if is_done {
                order.push(at);
            } else if seen.insert(at) {
                pending.push((at, true));
                pending.extend(next[at].iter().map(|&it| (it, false)));
            }
        }
        order.reverse();
        Self {
            previous: reversed(&next, order.iter().chain(&doomed).copied()),
            next,
            settled,
            order,
            doomed,
            exits,
        }
    }

    pub fn next(&self, at: BlockId) -> &[BlockId] {
        &self.next[at]
    }

    pub fn exits(&self, at: BlockId) -> &[BlockId] {
        &self.exits[at]
    }

    /// All that may run from these blocks on, until a panic starts.
    pub fn onward_from(&self, starts: &[BlockId]) -> BTreeSet<BlockId> {
        let onward = |at| self.next(at).iter().chain(self.exits(at)).copied();
        reachable(starts.iter().copied(), onward)
    }

    pub fn previous(&self, at: BlockId) -> &[BlockId] {
        &self.previous[at]
    }

    /// The blocks that may run between this one and the first that all its ways have in common.
    pub fn controlled_by(&self, at: BlockId) -> BTreeSet<BlockId> {
        let onward = |from: BlockId| self.next(from).iter().copied();
        let (path, ends) = self.way_out(at);
        let can_end = reachable(ends.iter().copied(), |it| self.previous(it).to_vec());
        let position: BTreeMap<BlockId, usize> = path.iter().copied().zip(0..).collect();
        let (mut controlled, mut furthest) = (BTreeSet::new(), 0);
        for (step, &from) in [at].iter().chain(&path).enumerate() {
            let mut pending = Vec::from_iter(onward(from));
            while let Some(block) = pending.pop() {
                if let Some(&index) = position.get(&block) {
                    furthest = furthest.max(index);
                } else if ends.contains(&block) || !can_end.contains(&block) {
                    return reachable(onward(at), onward);
                } else if controlled.insert(block) {
                    pending.extend(onward(block));
                }
            }
            if furthest == step {
                break;
            }
            controlled.extend(path.get(step));
        }
        controlled
    }

    /// A path from a block's successor to the end of the body, and all the ends that there are. In
    /// a loop that is never left, the end is the block's next turn.
    fn way_out(&self, at: BlockId) -> (Vec<BlockId>, BTreeSet<BlockId>) {
        let (mut came_from, mut pending) = (BTreeMap::new(), VecDeque::from([at]));
        while let Some(from) = pending.pop_front() {
            for &to in self.next(from) {
                came_from.entry(to).or_insert_with(|| {
                    pending.push_back(to);
                    from
                });
            }
        }
        let reached = || came_from.keys().copied();
        let mut ends = BTreeSet::from_iter(reached().filter(|&it| self.next(it).is_empty()));
        if ends.is_empty() {
            ends.extend(reached().filter(|&it| it == at));
        }
        let back = |it: &BlockId| Some(came_from[it]).filter(|&it| it != at);
        let mut path = Vec::from_iter(std::iter::successors(ends.first().copied(), back));
        path.reverse();
        (path, ends)
    }
}

fn reversed(next: &[Vec<BlockId>], blocks: impl Iterator<Item = BlockId>) -> Vec<Vec<BlockId>> {
    let mut previous = vec![Vec::new(); next.len()];
    blocks.for_each(|at| next[at].iter().for_each(|&to| previous[to].push(at)));
    previous
}

#[cfg(test)]
mod tests {
    use super::*;

    fn controlled(next: &[&[BlockId]], at: BlockId) -> Vec<BlockId> {
        let next = Vec::from_iter(next.iter().map(|it| it.to_vec()));
        let order = Vec::from_iter(0..next.len());
        let previous = reversed(&next, order.iter().copied());
        let branches = Branches {
            next,
            previous,
            settled: BTreeSet::new(),
            doomed: BTreeSet::new(),
            exits: Vec::new(),
            order,
        };
        branches.controlled_by(at).into_iter().collect()
    }

    #[test]
    fn a_branch_controls_what_lies_before_its_ways_meet() {
        assert_eq!(controlled(&[&[1, 2], &[3], &[3], &[]], 0), [1, 2]);
        // An early return.
        assert_eq!(controlled(&[&[1, 2], &[2, 3], &[3], &[]], 0), [1, 2]);
        // A loop's own test.
        assert_eq!(controlled(&[&[1, 2], &[0], &[]], 0), [0, 1]);
        // In a loop, `if a && b { 2 } else { 3 }`.
        let looping: &[&[_]] = &[&[1, 3], &[2, 3], &[4], &[4], &[0, 5], &[]];
        assert_eq!(controlled(looping, 1), [2, 3]);
    }

    #[test]
    fn ways_that_never_end_or_meet_are_told_apart() {
        assert_eq!(controlled(&[&[1, 2], &[2], &[0]], 0), [1]);
        assert_eq!(controlled(&[&[1, 2], &[1], &[]], 0), [1, 2]);
        assert_eq!(controlled(&[&[1, 2], &[1], &[2]], 0), [1, 2]);
        assert_eq!(controlled(&[&[1, 2], &[], &[]], 0), [1, 2]);
    }
}
