//! Which blocks of a body are a region's.

use std::collections::BTreeSet;

use contract_prof_ir::{BlockId, Body, Operand, Terminator, reachable};

use super::{Leak, Region};

/// The blocks in no set run only while unwinding.
pub(super) struct Extent {
    /// Those that run between its marks when it does not panic.
    pub inside: BTreeSet<BlockId>,
    /// Those that run once it is sure to panic.
    pub failing: BTreeSet<BlockId>,
    /// Those that run before it, after it or in its place.
    pub outside: BTreeSet<BlockId>,
}

impl Region {
    /// A region may itself lie on the way to a panic, so it fails only where it misses its end too.
    pub(super) fn extent(&self, body: &Body, is_panicking: &[bool]) -> Result<Extent, Leak> {
        let begin = body.blocks[self.begin].call().ok_or(Leak::Jumps)?;
        let onward = |at: BlockId| match &body.blocks[at].terminator {
            _ if at == self.begin || self.ends.contains(&at) => Vec::new(),
            Terminator::Switch {
                value: Operand::Place(tested),
                cases,
                otherwise,
            } if tested.local == begin.destination.local => {
                let taken = cases.iter().find(|it| it.0 == 1);
                vec![taken.map_or(*otherwise, |it| it.1)]
            }
            _ => body.blocks[at].successors().collect(),
        };
        let entered = reachable(begin.target, onward);
        let mut before = vec![Vec::new(); body.blocks.len()];
        for &from in &entered {
            (onward(from).into_iter()).for_each(|to| before[to].push(from));
        }
        let ends = self.ends.iter().copied().filter(|it| entered.contains(it));
        let mut inside = reachable(ends, |at| before[at].clone());
        inside.extend(entered.iter().filter(|&&it| !is_panicking[it]));

        let passed_by = entered.iter().flat_map(|&at| {
            let taken = onward(at);
            (body.blocks[at].successors()).filter(move |it| !taken.contains(it))
        });
        let outside = reachable(passed_by.chain([0]), |at| match at == self.begin {
            true => Vec::new(),
            false => body.blocks[at].successors().collect(),
        });
        let leaves = |at: &BlockId| {
            let block = &body.blocks[*at];
            let is_last = block.successors().next().is_none();
            inside.contains(at) && is_last
                || outside.contains(at) && !matches!(block.terminator, Terminator::Unreachable)
        };
        match entered.iter().any(leaves) {
            true => Err(Leak::Jumps),
            false => Ok(Extent {
                failing: &entered - &inside,
                inside,
                outside,
            }),
        }
    }
}
