//! Limits the checks that were never measured, on a processor whose clock the gates cannot read.
//! The gaps widen as a check is evaluated, so its visits grow as the square root of its count.

use crate::{Countdown, Word};

/// The mean gap widens by one after so many visits.
const VISITS_FOR_A_STEP: u32 = 64;

/// The gate of one check.
pub struct Limit {
    countdown: Countdown,
    visits: Word,
}

impl Limit {
    /// One that is open.
    pub const fn new() -> Self {
        Self {
            countdown: Countdown::new(),
            visits: Word::new(0),
        }
    }

    /// Says whether to evaluate the check.
    #[inline(always)]
    pub fn visit(&self) -> bool {
        let visits = self.visits.get().saturating_add(1);
        let is_due = self.countdown.sample(1 + visits / VISITS_FOR_A_STEP);
        if is_due {
            self.visits.set(visits);
        }
        is_due
    }
}

#[inline(always)]
pub fn end_visit() {}
