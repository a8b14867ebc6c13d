//! Tries something, and takes back what it has added to the trace if it fails.

use super::trace::Extent;
use super::{Executor, Run, Stop};
use crate::mir::Name;
use crate::term;

pub(super) const TOO_LARGE: &str = "is too large to follow";

/// A state of the executor to which it can return.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    extent: Extent,
    stack: usize,
    open_checks: usize,
    scopes: usize,
    sorted: usize,
    cost: u64,
}

impl Executor<'_> {
    pub(super) fn checkpoint(&mut self) -> Checkpoint {
        Checkpoint {
            extent: self.trace.extent(),
            stack: self.stack.len(),
            open_checks: self.open_checks.len(),
            scopes: self.scopes.len(),
            sorted: self.sorted.len(),
            cost: self.cost,
        }
    }

    pub(super) fn roll_back(&mut self, to: Checkpoint) {
        self.trace.cut_back(to.extent);
        self.stack.truncate(to.stack);
        self.open_checks.truncate(to.open_checks);
        self.scopes.truncate(to.scopes);
        self.sorted.truncate(to.sorted);
        self.cost = to.cost;
    }

    /// Runs something that has a fallback, with a limit on its work. If it stops, it leaves no trace.
    pub(super) fn attempt<T>(
        &mut self,
        allowance: u64,
        run: impl FnOnce(&mut Self) -> Run<T>,
    ) -> Run<Result<T, Name>> {
        let (checkpoint, outer_limit) = (self.checkpoint(), self.work_limit);
        self.work_limit = outer_limit.min(term::work().saturating_add(allowance));
        let result = run(self);
        self.work_limit = outer_limit;
        let why = match result {
            Ok(value) => return Ok(Ok(value)),
            Err(Stop::Unsupported(what)) => format!("has {what}").into(),
            Err(Stop::TooLarge) if term::work() <= outer_limit => TOO_LARGE.into(),
            Err(stop) => return Err(stop),
        };
        self.roll_back(checkpoint);
        Ok(Err(why))
    }
}
