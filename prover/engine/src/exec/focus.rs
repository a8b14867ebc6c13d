//! Limits a large trace to what can happen before one check.
//!
//! A block from which the check cannot be reached is treated like one that panics: what happens
//! there bears on no evaluation of the check.

use std::collections::BTreeSet;

use contract_prof_instrument::CheckId;

use super::{Executor, Frame};
use crate::index::{CallPoint, Mark};
use crate::mir::{BlockId, Body, BodyId};

/// The only evaluations that a trace must hold.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Focus {
    /// The calls from the root to the check's function. None of them is made in a closure.
    pub calls: Vec<CallPoint>,
    pub body: BodyId,
    pub check: CheckId,
}

impl Focus {
    /// The blocks that the activation after so many of the calls must get to.
    fn targets(&self, depth: usize, body: &Body) -> Vec<BlockId> {
        let is_marked = |&block: &BlockId| {
            matches!(body.blocks[block].call().and_then(Mark::of),
                Some(Mark::Begin(check) | Mark::End(check) | Mark::EndCapture(check))
                    if check == self.check)
        };
        match self.calls.get(depth) {
            Some(point) => vec![point.block],
            None => (0..body.blocks.len()).filter(is_marked).collect(),
        }
    }
}

impl Executor<'_> {
    /// Whether these calls are the first of those that lead to the focus.
    pub(super) fn leads_to_focus(&self, calls: &[CallPoint]) -> bool {
        (self.options.focus.as_ref()).is_some_and(|focus| focus.calls.starts_with(calls))
    }

    /// The only blocks of a new frame that are worth running, unless all are. All are if it is
    /// called in a loop, since its next activation depends on how this one returns.
    pub(super) fn blocks_before_focus(&self, frame: &Frame) -> Option<BTreeSet<BlockId>> {
        let focus = self.options.focus.as_ref()?;
        let expected = (focus.calls.get(frame.depth)).map_or(focus.body, |point| point.body);
        let runs_once = |(caller, point): (&std::rc::Rc<Frame>, &CallPoint)| {
            let mut loops = caller.flow.loops.iter().flatten();
            caller.id == point.body && !loops.any(|blocks| blocks.contains(&point.block))
        };
        let is_on_the_way = frame.id == expected
            && frame.calls.len() == frame.depth
            && self.leads_to_focus(&frame.calls)
            && self.stack.iter().zip(&frame.calls).all(runs_once);
        is_on_the_way.then(|| (frame.flow).ancestors(focus.targets(frame.depth, frame.body)))
    }
}
