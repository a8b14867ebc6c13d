//! Shows the root's postconditions an arbitrary result, to learn what they ask of one.

use std::collections::BTreeSet;

use contract_prof_instrument::{CheckId, CheckKind};

use super::pointer::Cell;
use super::state::State;
use super::{Executor, Frame};
use crate::mir::{Body, Local, Operand, Rvalue};
use crate::term::Term;

impl Executor<'_> {
    /// Under [`Options::forgets_result`](super::Options), as a check begins.
    pub(super) fn forget_result(&mut self, frame: &Frame, state: &mut State, check: CheckId) {
        let kind = self.index.inventory.check(check).map(|it| it.kind);
        if !(self.options.forgets_result && frame.calls.is_empty())
            || kind != Some(CheckKind::Ensures)
        {
            return;
        }
        let ty = &self.stack[0].body.locals[0];
        let holders: Vec<Cell> = (returned_locals(frame.body).into_iter())
            .filter(|&local| frame.body.locals[local] == *ty)
            .map(|local| Cell::Local(frame.depth, local))
            .filter(|cell| state.memory.contains_key(cell))
            .collect();
        for cell in holders {
            let result = self.trace.result.unwrap_or_else(|| {
                let symbol = self.trace.next_symbol();
                self.unknown("the result");
                symbol
            });
            self.trace.result = Some(result);
            state.memory.insert(cell, Term::symbol(result));
        }
    }
}

/// The locals that are moved, directly or not, into a body's result.
fn returned_locals(body: &Body) -> BTreeSet<Local> {
    let (mut found, mut pending) = (BTreeSet::new(), vec![0]);
    while let Some(local) = pending.pop() {
        // The user's first name on the way back is the one that the postconditions read.
        let is_named = body.names.iter().any(|(_, place)| place.local == local);
        if !found.insert(local) || (is_named && local != 0) {
            continue;
        }
        let assignments = body.blocks.iter().flat_map(|block| block.assignments());
        for (_, value) in assignments.filter(|(place, _)| place.local == local) {
            if matches!(value, Rvalue::Use(_) | Rvalue::Aggregate(..)) {
                let places = value.operands().into_iter().filter_map(Operand::place);
                pending.extend(places.map(|place| place.local));
            }
        }
    }
    found
}
