//! What marked and pruned code calls. Only generated code uses it.
#![no_std]

use core::cell::UnsafeCell;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// For each macro of the `assert!` family, a module that holds it alone.
pub mod standard {
    macro_rules! modules {
        ($($name:ident)*) => {$(
            /// For a glob import.
            pub mod $name {
                pub use core::$name;
            }
        )*};
    }
    modules!(assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne);
}

/// Compiles only where a name means the standard macro: if a glob import and an outer scope give a
/// macro's name different meanings, then it is ambiguous. Each name is spelt out, so that the
/// import follows this crate's edition and not the caller's.
#[macro_export]
#[rustfmt::skip]
macro_rules! is_standard {
    (assert) => {{ use $crate::standard::assert::*; use assert as _; }};
    (assert_eq) => {{ use $crate::standard::assert_eq::*; use assert_eq as _; }};
    (assert_ne) => {{ use $crate::standard::assert_ne::*; use assert_ne as _; }};
    (debug_assert) => {{ use $crate::standard::debug_assert::*; use debug_assert as _; }};
    (debug_assert_eq) => {{ use $crate::standard::debug_assert_eq::*; use debug_assert_eq as _; }};
    (debug_assert_ne) => {{ use $crate::standard::debug_assert_ne::*; use debug_assert_ne as _; }};
}

/// Opens a check.
#[inline(always)]
pub const fn begin(_check: u64) -> bool {
    true
}

/// Closes a check.
#[inline(always)]
pub const fn end(_check: u64, passed: bool) -> bool {
    passed
}

/// Closes a capture.
#[inline(always)]
pub const fn end_capture<T>(_check: u64, _value: &T) {}

/// Names one predicate of a function contract.
#[inline(always)]
pub const fn predicate<C>(_check: u64, contract: C) -> C {
    contract
}

/// Stands where a [`Flag`] would be declared.
#[inline(always)]
pub const fn scope(_scope: u64) {}

/// Whether a check has passed since control last went through a scope.
pub struct Flag(UnsafeCell<bool>);

impl Flag {
    /// It has not passed yet.
    #[inline(always)]
    pub const fn lowered() -> Self {
        Self(UnsafeCell::new(false))
    }

    /// A ticket that must not outlive the flag.
    #[inline(always)]
    pub const fn ticket(&self) -> Ticket {
        Ticket(Terms::AfterFirst(self.0.get()))
    }
}

/// Tells a function whether to evaluate one of its checks.
///
/// It holds a pointer, since a parameter with a lifetime would change what the function's own
/// elided lifetimes mean. Tickets are only ever passed down a chain of plain calls that begins
/// where the flag is in scope, and are never stored or returned.
#[derive(Clone, Copy)]
pub struct Ticket(Terms);

#[derive(Clone, Copy)]
enum Terms {
    Check,
    Skip,
    AfterFirst(*mut bool),
}

impl Ticket {
    /// Evaluate the check.
    pub const CHECK: Self = Self(Terms::Check);
    /// Leave it out.
    pub const SKIP: Self = Self(Terms::Skip);

    /// Whether to leave the check out this time.
    #[inline(always)]
    pub const fn skips(self) -> bool {
        match self.0 {
            Terms::Check => false,
            Terms::Skip => true,
            Terms::AfterFirst(flag) => {
                // SAFETY: the flag outlives its tickets.
                let is_raised = unsafe { *flag };
                if !is_raised {
                    seldom();
                }
                is_raised
            }
        }
    }

    /// Whether it has no flag, and says to evaluate the check.
    #[inline(always)]
    pub const fn always_checks(self) -> bool {
        matches!(self.0, Terms::Check)
    }

    /// Notes that the check was evaluated, and passed.
    #[inline(always)]
    pub const fn passed(self) {
        if let Terms::AfterFirst(flag) = self.0 {
            // SAFETY: the flag outlives its tickets.
            unsafe { *flag = true };
        }
    }
}

/// Keeps the path that calls it out of the way of the hot one.
#[cold]
#[inline]
const fn seldom() {}

/// Stands for a capture that is never taken, so that the code which reads it keeps its types.
pub enum Capture<T> {
    /// Written only under `if false`.
    Taken(T),
    /// The only value at run time.
    Skipped,
}

impl<T> Capture<T> {
    /// Written only under `if false`.
    pub const fn recall(&self) -> T {
        panic!("a skipped capture was read")
    }
}

/// Whether a quantifier has met an item. It is atomic for the sake of parallel iterators; elsewhere
/// it never leaves its function, and the optimiser takes it out of the loop.
pub struct Met(AtomicBool);

impl Met {
    /// It has met none yet.
    #[inline(always)]
    pub const fn lowered() -> Self {
        Self(AtomicBool::new(false))
    }

    /// Notes an item.
    #[inline(always)]
    pub fn raise(&self) {
        self.0.store(true, Relaxed);
    }

    /// Whether there was none.
    #[inline(always)]
    pub fn is_lowered(&self) -> bool {
        !self.0.load(Relaxed)
    }
}
