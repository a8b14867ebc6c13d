//! Tries something, and takes back what it has added to the trace if it fails.

use super::trace::Extent;
use super::{Executor, Gap, Run, Stop, marks};

pub(super) const UNMODELLED: &str = "a case that its model leaves out";

/// A state of the executor to which it can return.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    trace: Extent,
    stack: usize,
    checks: marks::Extent,
    sorted: usize,
    cost: u64,
}

impl Executor<'_> {
    pub(super) fn checkpoint(&mut self) -> Checkpoint {
        // Each field is named, so that a new one cannot be added without deciding this.
        let Executor {
            trace,
            stack,
            checks,
            sorted,
            cost,
            // These never change, or are put back by whoever changes them.
            index: _,
            program: _,
            krate: _,
            options: _,
            phase: _,
            // These hold no symbol of the trace, or err on the safe side if they keep too much.
            aliases: _,
            budget: _,
            codes: _,
            constants: _,
            loops: _,
            purity: _,
        } = self;
        Checkpoint {
            trace: trace.extent(),
            stack: stack.len(),
            checks: checks.extent(),
            sorted: sorted.len(),
            cost: *cost,
        }
    }

    pub(super) fn roll_back(&mut self, to: Checkpoint) {
        self.trace.cut_back(to.trace);
        self.stack.truncate(to.stack);
        self.checks.cut_back(to.checks);
        self.sorted.truncate(to.sorted);
        self.cost = to.cost;
    }

    /// Runs something that has a fallback, with a limit on its work. If it stops, it leaves no trace.
    pub(super) fn attempt<T>(
        &mut self,
        allowance: u64,
        run: impl FnOnce(&mut Self) -> Run<T>,
    ) -> Run<Result<T, Gap>> {
        let (checkpoint, outer) = (self.checkpoint(), self.budget.narrow(allowance));
        let result = run(self);
        self.budget.restore(outer);
        let is_in_model = self.stack[..checkpoint.stack]
            .last()
            .is_some_and(|frame| frame.is_model);
        let gap = match result {
            Ok(value) => return Ok(Ok(value)),
            Err(Stop::Unsupported(what)) => Gap::Unsupported(what),
            Err(Stop::Unmodelled) if !is_in_model => Gap::Unsupported(UNMODELLED.into()),
            Err(Stop::TooLarge) if !self.budget.is_spent() => Gap::TooLarge,
            Err(stop) => return Err(stop),
        };
        self.roll_back(checkpoint);
        Ok(Err(gap))
    }
}
