//! Counts the work of building terms, and stops a construction that runs away.
//!
//! Simplification can be exponential inside one constructor, which has no error to return. So it is
//! abandoned by unwinding, without a panic's message.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

thread_local! {
    static NODES_MADE: Cell<u64> = const { Cell::new(0) };
    static CEILING: Cell<u64> = const { Cell::new(u64::MAX) };
}

struct Abandoned;

/// How many nodes this thread has made: a measure of work that repeats on any machine.
pub fn work() -> u64 {
    NODES_MADE.get()
}

/// Runs something, unless it makes more than so many nodes, or a term that cannot be represented.
pub fn within<T>(allowance: u64, run: impl FnOnce() -> T) -> Option<T> {
    let outer = CEILING.replace(CEILING.get().min(work().saturating_add(allowance)));
    let result = catch_unwind(AssertUnwindSafe(run));
    CEILING.set(outer);
    match result {
        Err(cause) if !cause.is::<Abandoned>() => resume_unwind(cause),
        result => result.ok(),
    }
}

pub(super) fn count_node() {
    NODES_MADE.set(work() + 1);
    if work() > CEILING.get() {
        abandon();
    }
}

pub(super) fn abandon() -> ! {
    resume_unwind(Box::new(Abandoned))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::term::{Op, Sort, Term};

    #[test]
    fn work_past_the_allowance_is_abandoned() {
        let make = |count| within(100, || (0..count).map(Term::int).for_each(drop));
        assert_eq!((make(101), make(100)), (None, Some(())));
    }

    #[test]
    fn binders_nested_too_deeply_to_be_told_apart_are_abandoned() {
        let bind_over = |height| {
            let inner = Term::node(Op::Lambda(height), vec![Term::int(0)], Sort::Value);
            within(u64::MAX, || Term::lambda(|_| inner))
        };
        assert!(bind_over(62).is_some());
        assert!(bind_over(63).is_none());
    }
}
