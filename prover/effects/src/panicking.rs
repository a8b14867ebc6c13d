//! The blocks of a body from which control can only go on to a panic.

use std::sync::Arc;

use contract_prof_ir::{Block, Body, BodyId, Resolution, Terminator};

use crate::{Effects, standard};

/// A helper that only panics is recognised this many calls away.
const MOST_HELPERS: usize = 3;

impl Effects<'_> {
    /// For each block of a body, whether it runs only on the way to a panic or after one. A loop
    /// without end does not, and nor does a call of `exit`.
    pub fn panicking_blocks(&self, id: BodyId, body: &Body) -> Arc<[bool]> {
        (self.panicking).get(id, || self.find_panicking(id, body, MOST_HELPERS).into())
    }

    fn find_panicking(&self, id: BodyId, body: &Body, helpers: usize) -> Vec<bool> {
        let blocks = &body.blocks;
        let mut before = vec![Vec::new(); blocks.len()];
        let mut ways_on: Vec<usize> = blocks.iter().map(|it| it.successors().count()).collect();
        for (from, block) in blocks.iter().enumerate() {
            block.successors().for_each(|to| before[to].push(from));
        }
        let mut is_panicking = vec![false; blocks.len()];
        let mut pending: Vec<usize> = (0..blocks.len())
            .filter(|&at| blocks[at].is_cleanup || self.ends_in_panic(id, &blocks[at], helpers))
            .collect();
        while let Some(block) = pending.pop() {
            if std::mem::replace(&mut is_panicking[block], true) {
                continue;
            }
            for &from in &before[block] {
                ways_on[from] -= 1;
                pending.extend((ways_on[from] == 0).then_some(from));
            }
        }
        is_panicking
    }

    fn ends_in_panic(&self, id: BodyId, block: &Block, helpers: usize) -> bool {
        let only_panics = |item| {
            let krate = self.program.info(id).krate?;
            let Resolution::Body(callee, _) = self.program.resolve(krate, item) else {
                return standard::function(&item.path).map(|claim| claim.only_panics);
            };
            let code = self.program.body(callee).ok()?;
            Some(self.find_panicking(callee, code, helpers.checked_sub(1)?)[0])
        };
        match &block.terminator {
            Terminator::Unreachable => true,
            Terminator::Call(call) if call.target.is_none() => {
                call.callee.item().and_then(only_panics) == Some(true)
            }
            _ => false,
        }
    }
}
