//! The gates that a hardened build puts before the checks that it does not evaluate every time.
//!
//! ```text
//! if sampled!(100) { check }
//! if limited!() { check; passed(); }
//! ```
//!
//! A gate counts down in a word of the thread's own, and only that is compiled into the user's
//! code. Gates use `core` alone, take no lock and allocate nothing. While the compiler evaluates a
//! `const fn`, they are shut.

#![no_std]
#![allow(internal_features, clippy::new_without_default)]
#![feature(
    allow_internal_unstable,
    cfg_target_thread_local,
    const_eval_select,
    core_intrinsics,
    thread_local
)]

#[cfg_attr(
    not(any(target_arch = "x86_64", target_arch = "aarch64")),
    path = "limit_by_count.rs"
)]
mod limit;
#[cfg_attr(not(target_thread_local), path = "shared.rs")]
mod storage;

use core::intrinsics::{const_eval_select, unlikely};

pub use limit::Limit;
use storage::Word;

/// True the first time on each thread, and then about once in so many times.
#[macro_export]
macro_rules! sampled {
    ($one_in:literal) => {
        $crate::at_run_time(|| {
            $crate::per_thread!(
                static COUNTDOWN: $crate::Countdown = $crate::Countdown::new();
            );
            COUNTDOWN.sample($one_in)
        })
    };
}

/// True every time, for as long as such checks take little of the thread's time.
#[macro_export]
macro_rules! limited {
    () => {
        $crate::at_run_time(|| {
            $crate::per_thread!(
                static LIMIT: $crate::Limit = $crate::Limit::new();
            );
            LIMIT.visit()
        })
    };
}

/// Follows a check that [`limited!`] has let through.
#[inline(always)]
pub const fn passed() {
    at_run_time(|| {
        limit::end_visit();
        true
    });
}

/// Calls `gate`, unless the compiler is evaluating the caller.
#[inline(always)]
pub const fn at_run_time<F: FnOnce() -> bool + Copy>(gate: F) -> bool {
    const fn shut<F: Copy>(_: F) -> bool {
        false
    }
    #[inline(always)]
    fn call<F: FnOnce() -> bool>(gate: F) -> bool {
        gate()
    }
    const_eval_select((gate,), shut, call)
}

/// Counts down the evaluations to skip before the next.
pub struct Countdown {
    left: Word,
    random: Word,
}

impl Countdown {
    /// One that is due at once.
    pub const fn new() -> Self {
        Self {
            left: Word::new(0),
            random: Word::new(0),
        }
    }

    /// Takes a step, and says whether to evaluate the check.
    #[inline(always)]
    pub fn sample(&self, one_in: u32) -> bool {
        self.is_due().then(|| self.restart(one_in)).is_some()
    }

    #[inline(always)]
    fn is_due(&self) -> bool {
        let left = self.left.get().wrapping_sub(1);
        self.left.set(left);
        unlikely((left as i32) < 0)
    }

    /// Picks the next gap at random, so that no period of the program lines up with the gaps. It
    /// makes no call, for which the check's function would save registers on every entry.
    #[inline(always)]
    fn restart(&self, mean_gap: u32) {
        // The address differs between checks and threads, and on most systems between runs.
        let step = (&raw const self.random).addr() as u32 | 1;
        let random = (self.random.get().wrapping_add(step)).wrapping_mul(0x915f_77f5);
        self.random.set(random);
        let choices = 2 * mean_gap.clamp(1, 1 << 30) - 1;
        self.left
            .set(((u64::from(random) * u64::from(choices)) >> 32) as u32);
    }
}
