//! What runs once a panic is certain: the making of its message, then the cleanup blocks of each
//! frame from the innermost out.
//!
//! No check that is skipped can be in there, and nothing comes back from there. So it bears on a
//! proof in two ways only: it may hand a watched value to other code, or let a closure with a check
//! in it be called unseen. It is run whenever either could happen.

use super::pointer::Cell;
use super::state::State;
use super::{Executor, Frame, Run};
use crate::mir::{BlockId, Unwind};

/// Which part of an execution is being run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Normal,
    /// Blocks that can only panic.
    Doomed,
    /// Cleanup blocks, in which a second panic aborts.
    Cleanup,
}

impl<'a> Executor<'a> {
    /// The executions in which the condition holds. The others panic.
    pub(super) fn unless_panic(
        &mut self,
        state: State,
        condition: &crate::term::Term,
    ) -> Run<Option<State>> {
        if self.is_panic_seen(&state, None)
            && let Some(failing) = state.clone().given(&condition.not())
        {
            self.unwind(&failing)?;
        }
        Ok(state.given(condition))
    }

    /// The step that is being run may panic, in this state.
    pub(super) fn unwind(&mut self, state: &State) -> Run<()> {
        if !self.is_panic_seen(state, None) {
            return Ok(());
        }
        let mut is_models_own = self.phase == Phase::Doomed;
        self.aside(Phase::Cleanup, |executor| {
            let mut state = state.clone();
            for frame in executor.stack.clone().iter().rev() {
                // A model says when a function panics itself, but not how far it has got when
                // code that it calls does.
                is_models_own &= frame.is_model;
                if frame.is_model && !is_models_own && executor.options.watch.is_some() {
                    for argument in frame.arguments.get().into_iter().flatten() {
                        executor.escape(&mut state, argument)?;
                    }
                }
                let resumed = match frame.unwind.get() {
                    Unwind::Continue => Some(state),
                    Unwind::Cleanup(block) => executor.run_to_exit(frame, block, state)?,
                    Unwind::Terminate | Unwind::Unreachable => None,
                };
                let Some(resumed) = resumed else {
                    return Ok(());
                };
                state = resumed;
            }
            executor.leave_root(state, true)
        })
    }

    /// Control goes to a block that can only panic.
    pub(super) fn run_doomed(
        &mut self,
        frame: &Frame<'a>,
        block: BlockId,
        state: State,
    ) -> Run<()> {
        if !self.is_panic_seen(&state, Some((frame, block))) {
            return Ok(());
        }
        self.aside(Phase::Doomed, |executor| {
            executor.run_to_exit(frame, block, state).map(drop)
        })
    }

    /// Whether a value is watched, or code that runs from now on can get at a closure that matters.
    fn is_panic_seen(&self, state: &State, doomed: Option<(&Frame, BlockId)>) -> bool {
        let holds_closure = || {
            let cleanups = self
                .stack
                .iter()
                .filter_map(|frame| match frame.unwind.get() {
                    Unwind::Cleanup(block) => Some((&**frame, block)),
                    _ => None,
                });
            let live = cleanups.chain(doomed).flat_map(|(frame, block)| {
                (frame.flow.live[block].iter()).map(|&local| Cell::Local(frame.depth, local))
            });
            let cells = state.reachable(live);
            let mut closures = cells
                .iter()
                .flat_map(|cell| self.codes.closures_in(&state.read(cell)));
            closures.any(|id| self.index.reaches_check(id) && !self.trace.escaped.contains(&id))
        };
        // A focus is never on a check that is reached through a closure.
        self.phase != Phase::Cleanup
            && (self.options.watch.is_some() || (self.options.focus.is_none() && holds_closure()))
    }

    /// Runs executions that never rejoin the others. Only handovers and lost closures are kept.
    fn aside(&mut self, phase: Phase, run: impl FnOnce(&mut Self) -> Run<()>) -> Run<()> {
        let (checkpoint, effects) = (self.checkpoint(), self.trace.effects.len());
        let outer = (
            std::mem::replace(&mut self.phase, phase),
            self.aliases.clone(),
        );
        let result = run(self);
        (self.phase, self.aliases) = outer;
        match self.options.watch {
            Some(_) => self.trace.effects.truncate(effects),
            None => self.roll_back(checkpoint),
        }
        result
    }
}
