//! Counts the work of building terms, and stops a construction that runs away.
//!
//! Simplification can be exponential inside one constructor, which has no error to return. So it is
//! abandoned by unwinding, without a panic's message.

use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::thread::LocalKey;
use std::time::Instant;

/// The clock is read once for so many nodes.
const NODES_PER_READING: u64 = 64;

thread_local! {
    static NODES_MADE: Cell<u64> = const { Cell::new(0) };
    static CEILING: Cell<u64> = const { Cell::new(u64::MAX) };
    static DEADLINE: Cell<Option<Instant>> = const { Cell::new(None) };
}

struct Abandoned;
/// Unlike the count of nodes, the clock must not pick a fallback, whose result would be remembered.
struct Late;

/// How many nodes this thread has made: a measure of work that repeats on any machine.
pub fn work() -> u64 {
    NODES_MADE.get()
}

/// Runs something, unless it makes more than so many nodes, or a term that cannot be represented.
pub fn within<T>(allowance: u64, run: impl FnOnce() -> T) -> Option<T> {
    let ceiling = CEILING.get().min(work().saturating_add(allowance));
    limited::<Abandoned, _, _>(&CEILING, ceiling, run)
}

/// Runs something, unless it is still making nodes at the deadline.
pub fn until<T>(deadline: Instant, run: impl FnOnce() -> T) -> Option<T> {
    limited::<Late, _, _>(&DEADLINE, Some(deadline), run)
}

fn limited<Cause: Any, Limit, T>(
    setting: &'static LocalKey<Cell<Limit>>,
    limit: Limit,
    run: impl FnOnce() -> T,
) -> Option<T> {
    let outer = setting.replace(limit);
    let result = catch_unwind(AssertUnwindSafe(run));
    setting.set(outer);
    match result {
        Err(cause) if !cause.is::<Cause>() => resume_unwind(cause),
        result => result.ok(),
    }
}

pub(super) fn count_node() {
    NODES_MADE.set(work() + 1);
    if work() > CEILING.get() {
        abandon();
    }
    let is_past = |deadline| Instant::now() > deadline;
    if work().is_multiple_of(NODES_PER_READING) && DEADLINE.get().is_some_and(is_past) {
        resume_unwind(Box::new(Late));
    }
}

pub(super) fn abandon() -> ! {
    resume_unwind(Box::new(Abandoned))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::smt::{Limits, satisfy};
    use crate::term::{MOST_DEPTH, Op, STACK_BYTES, Sort, Symbol, Term};

    #[test]
    fn work_past_the_allowance_is_abandoned() {
        let make = |count| within(100, || (0..count).map(Term::int).for_each(drop));
        assert_eq!((make(101), make(100)), (None, Some(())));
    }

    #[test]
    fn a_deadline_stops_all_the_work_and_leaves_no_fallback_to_run() {
        let endless = || within(u64::MAX, || (0..u64::MAX).map(Term::int).for_each(drop));
        assert_eq!(until(Instant::now(), endless), None);
        assert_eq!(within(100, || (0..100).map(Term::int).count()), Some(100));
    }

    #[test]
    fn the_deepest_term_fits_the_stack() {
        let nest = |depth| {
            let leaf = Term::symbol(Symbol(0));
            (0..depth).fold(leaf, |inner, _| {
                Term::apply("f", vec![inner]).as_bool().not()
            })
        };
        let work = move || {
            let deepest = nest(MOST_DEPTH / 3).assign(Symbol(0), &Term::int(1));
            let limits = Limits {
                level: 0,
                deadline: Instant::now() + std::time::Duration::from_secs(600),
            };
            assert!(satisfy(&[deepest], limits).is_ok());
            assert!(within(u64::MAX, || nest(MOST_DEPTH / 3 + 1)).is_none());
        };
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        thread.spawn(work).unwrap().join().unwrap();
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
