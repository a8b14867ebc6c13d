//! What the clock itself adds to a timing, and what the scheduler adds.

use super::os;

/// A length of time, fine enough for the mean of many short ones. Noise can make it negative.
pub type Picos = i64;

pub fn picos(ns: u64) -> Picos {
    Picos::try_from(ns).map_or(Picos::MAX, |ns| ns.saturating_mul(1000))
}

/// The time from `start_ns` to `end_ns`.
pub fn between(start_ns: u64, end_ns: u64) -> Picos {
    picos(end_ns.saturating_sub(start_ns))
}

/// What timing an empty check comes to, which every timing includes once. It follows the
/// processor's speed, and is a mean because the clock may step by half of it.
#[derive(Clone, Copy)]
pub struct Overhead(pub Picos);

impl Overhead {
    /// Enough observations in a row to forget the first few, which miss the cache.
    pub const REHEARSALS: u32 = 64;

    /// The greater part of it: one reading of the clock.
    pub fn of_clock() -> Self {
        Self(quickest_mean(|| _ = os::monotonic_ns()))
    }

    /// Takes in the timing of an empty check. One that was interrupted counts for little.
    pub fn observe(&mut self, empty: Picos) {
        self.0 += (empty.min(self.0 + self.0 / 2 + picos(10)) - self.0) / 16;
    }
}

/// The mean time of `work` in the quickest of a few short rounds.
pub fn quickest_mean(mut work: impl FnMut()) -> Picos {
    const REPEATS: Picos = 32;
    let round = |_| {
        let start = os::monotonic_ns();
        (0..REPEATS).for_each(|_| work());
        between(start, os::monotonic_ns()) / REPEATS
    };
    (0..3).map(round).min().unwrap_or_default()
}

/// A moment on both of a thread's clocks. The processor clock is too slow to time a check with,
/// but it shows when the thread was descheduled. One such sample would outweigh all the others.
#[derive(Clone, Copy)]
pub struct Mark {
    wall_ns: u64,
    pub cpu_ns: u64,
}

impl Mark {
    pub const NEVER: Self = Self {
        wall_ns: 0,
        cpu_ns: 0,
    };

    /// The present. It is reckoned from this mark if that is recent, and else replaces it: a system
    /// call just before a check would slow the check.
    pub fn now(&mut self) -> Self {
        const RECENT_NS: u64 = 10_000;
        let wall_ns = os::monotonic_ns();
        if wall_ns.wrapping_sub(self.wall_ns) > RECENT_NS {
            let cpu_ns = os::thread_cpu_ns();
            *self = Self { wall_ns, cpu_ns };
        }
        let cpu_ns = self.cpu_ns + (wall_ns - self.wall_ns);
        Self { wall_ns, cpu_ns }
    }

    /// The time since, without any for which the thread was descheduled.
    pub fn elapsed(self) -> Picos {
        self.on_processor(between(self.wall_ns, os::monotonic_ns()))
    }

    /// Cuts a time that began after the mark down to what the thread has run since.
    pub fn on_processor(self, elapsed: Picos) -> Picos {
        /// A switch to another thread and back takes longer than this.
        const SUSPECT_NS: u64 = 5_000;
        if elapsed < picos(SUSPECT_NS) {
            return elapsed;
        }
        elapsed.min(between(self.cpu_ns, os::thread_cpu_ns()))
    }
}
