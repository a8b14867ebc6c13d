//! Keeps the checks that were never measured to a small share of their thread's time.
//!
//! They run up one debt, which passing time pays off. While it is within the credit, each of them
//! is evaluated every time. Beyond that, each skips as many evaluations as it expects to come
//! before the excess is paid, so a rare check stays on beside a hot one.

use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{Countdown, Word, per_thread};

/// The checks may take one part in this of the time.
const SHARE: u64 = 128;
/// They may take about 5 ms at once.
const CREDIT: u64 = SHARE * 5_000 * TICKS_IN_A_MICROSECOND;
/// One visit adds no more than this, as it may have been suspended, or moved to another thread.
const MAX_DEBT: u64 = 100 * CREDIT;
/// What a visit takes beyond what its clock shows.
const VISIT: u64 = TICKS_IN_A_MICROSECOND / 32 + 1;
/// A gap is at most this many times the one before, so that one reading cannot shut a gate.
const MAX_GROWTH: u64 = 8;
const MAX_GAP: u64 = 1 << 20;
/// Roughly: the counters of most processors are within a few times of it.
const TICKS_IN_A_MICROSECOND: u64 = if cfg!(target_arch = "x86_64") {
    3_000
} else {
    100
};

per_thread!(
    /// The time at which the debt will be paid.
    static PAID_AT: AtomicU64 = AtomicU64::new(0);
);

per_thread!(
    /// When the open visits began. It is a ring, so one that panics and stays open does no harm.
    static BEGAN_AT: [AtomicU64; 8] = [const { AtomicU64::new(0) }; 8];
);
per_thread!(
    static DEPTH: Word = Word::new(0);
);

/// The gate of one check.
pub struct Limit {
    countdown: Countdown,
    /// The mean of the gap that is being counted down.
    gap: AtomicU64,
    visited_at: AtomicU64,
}

impl Limit {
    /// One that is open.
    pub const fn new() -> Self {
        Self {
            countdown: Countdown::new(),
            gap: AtomicU64::new(0),
            visited_at: AtomicU64::new(0),
        }
    }

    /// Says whether to evaluate the check.
    #[inline(always)]
    pub fn visit(&self) -> bool {
        self.countdown
            .is_due()
            .then(|| self.begin_visit())
            .is_some()
    }

    #[cold]
    #[inline(never)]
    extern "C" fn begin_visit(&self) {
        let now = now();
        let excess = PAID_AT
            .load(Relaxed)
            .saturating_sub(now)
            .saturating_sub(CREDIT);
        let last_gap = self.gap.load(Relaxed).max(1);
        let last_gap_took = now.wrapping_sub(self.visited_at.load(Relaxed)).max(1);
        let gap = last_gap.saturating_mul(excess) / last_gap_took;
        let gap = gap.min(last_gap * MAX_GROWTH).min(MAX_GAP);
        self.gap.store(gap, Relaxed);
        self.visited_at.store(now, Relaxed);
        self.countdown.restart(gap as u32);
        BEGAN_AT[DEPTH.get() as usize % BEGAN_AT.len()].store(now, Relaxed);
        DEPTH.set(DEPTH.get().wrapping_add(1));
    }
}

/// Adds the latest visit to the debt.
#[cold]
#[inline(never)]
pub extern "C" fn end_visit() {
    let depth = DEPTH.get().wrapping_sub(1);
    DEPTH.set(depth);
    let now = now();
    let took = now.saturating_sub(BEGAN_AT[depth as usize % BEGAN_AT.len()].load(Relaxed));
    let cost = took.saturating_add(VISIT).saturating_mul(SHARE);
    PAID_AT.store(
        PAID_AT
            .load(Relaxed)
            .max(now)
            .saturating_add(cost.min(MAX_DEBT)),
        Relaxed,
    );
}

/// The processor's own counter of time.
#[inline]
fn now() -> u64 {
    // SAFETY: the instruction only reads the counter.
    #[cfg(target_arch = "x86_64")]
    return unsafe { core::arch::x86_64::_rdtsc() };
    #[cfg(target_arch = "aarch64")]
    {
        let ticks;
        // SAFETY: likewise.
        unsafe { core::arch::asm!("mrs {}, cntvct_el0", out(reg) ticks, options(nomem, nostack)) };
        ticks
    }
}
