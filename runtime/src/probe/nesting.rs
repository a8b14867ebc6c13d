//! Splits the time of a sample between the check itself, checks that it calls, and the probes.
//!
//! While a sample is open, each evaluation on its thread is *trapped*: it leaves the quick path
//! and is accounted for here. A few of each check's trapped evaluations are timed, and the others
//! are taken to cost their mean. A sample may never close, because its check panicked, returned or
//! awaited; so trapping stops after [`MAX_TRAPS`], and nothing else depends on samples closing.

use super::clock::Picos;

/// The most evaluations trapped for one outermost sample.
const MAX_TRAPS: u32 = 1 << 18;
/// The most timings open at once. Past that, the oldest is given up.
const MAX_OPEN: usize = 8;
/// The most nested checks whose means are kept. Past that, they are timed more often.
const MAX_MEANS: usize = 16;
/// This many trapped evaluations of a check are timed, and then about as many for each tripling.
const DETAIL: u32 = 8;

/// Tells a timing from the others that are open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct TimingId(pub u32);

impl TimingId {
    /// Stands for an evaluation that is not timed.
    pub const UNTIMED: Self = Self(0);
}

/// The timings that are open on one thread. `T` is what the caller keeps for each.
pub struct Nesting<T> {
    /// Oldest first, with the empty places last.
    open: [Option<Timing<T>>; MAX_OPEN],
    means: [Mean; MAX_MEANS],
    traps_left: u32,
    /// Running totals: a timing is charged with their growth while it was open.
    others: Others,
}

/// Time that is not a check's own.
#[derive(Clone, Copy, Default)]
struct Others {
    nested: Picos,
    probes: Picos,
}

/// An evaluation that is being timed.
#[derive(Clone, Copy)]
pub struct Timing<T> {
    pub details: T,
    id: TimingId,
    index: u32,
    before: Others,
    /// How far it had come when trapping stopped.
    cut: Option<Split>,
}

/// Where the time of a timing went.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Split {
    pub own: Picos,
    pub nested: Picos,
    probes: Picos,
}

/// What one check has cost inside the outermost sample.
#[derive(Clone, Copy)]
struct Mean {
    index: u32,
    seen: u32,
    timed: u32,
    own: Picos,
    /// What an untimed evaluation is taken to cost.
    charge: Picos,
}

const NO_MEAN: Mean = Mean {
    index: u32::MAX,
    seen: 0,
    timed: 0,
    own: 0,
    charge: 0,
};

/// What to do about a trapped evaluation.
#[derive(Debug, PartialEq)]
pub enum Trapped {
    Accounted,
    TimeIt,
    /// There have been too many: call [`Nesting::cut`].
    Enough,
}

impl<T: Copy> Nesting<T> {
    pub const fn new() -> Self {
        Self {
            open: [None; MAX_OPEN],
            means: [NO_MEAN; MAX_MEANS],
            traps_left: 0,
            others: Others {
                nested: 0,
                probes: 0,
            },
        }
    }

    pub fn is_trapping(&self) -> bool {
        self.traps_left > 0
    }

    /// Begins a timing of the check at `index`, and lends its details for the last touches.
    pub fn open(&mut self, id: TimingId, index: u32, details: T) -> &mut T {
        if !self.is_trapping() {
            self.traps_left = MAX_TRAPS;
            self.means = [NO_MEAN; MAX_MEANS];
            self.others = Others::default();
        }
        let free = self.open.iter().position(Option::is_none);
        let place = free.unwrap_or_else(|| {
            self.open.copy_within(1.., 0);
            MAX_OPEN - 1
        });
        let timing = self.open[place].insert(Timing {
            details,
            id,
            index,
            before: self.others,
            cut: None,
        });
        &mut timing.details
    }

    /// Accounts for an evaluation that is not a sample, and whose trap took `cost`.
    #[inline]
    pub fn trap(&mut self, index: u32, cost: Picos, below: impl FnOnce(u64) -> u64) -> Trapped {
        if self.traps_left <= 1 {
            return Trapped::Enough;
        }
        self.traps_left -= 1;
        // Half the places are left to samples, so that deep recursion does not push those out.
        let has_room = self.open[MAX_OPEN / 2].is_none();
        let mean = self.mean(index);
        mean.seen += 1;
        if has_room && below(mean.seen.into()) < DETAIL.into() {
            return Trapped::TimeIt;
        }
        let charge = mean.charge;
        self.others.nested = self.others.nested.saturating_add(charge);
        self.others.probes += cost;
        Trapped::Accounted
    }

    /// Stops trapping. The rest of each open timing is taken to split as its `elapsed` part did.
    pub fn cut(&mut self, elapsed: impl Fn(&T) -> Picos) {
        self.traps_left = 0;
        for timing in self.open.iter_mut().flatten() {
            if timing.cut.is_none() {
                timing.cut = Some(timing.split(elapsed(&timing.details), self.others));
            }
        }
    }

    /// Ends a timing, and gives up any that began after it and are still open.
    pub fn close(&mut self, id: TimingId) -> Option<Timing<T>> {
        let is_it = |timing: &Option<Timing<T>>| timing.as_ref().is_some_and(|t| t.id == id);
        let place = self.open.iter().rposition(is_it)?;
        let timing = self.open[place];
        self.open[place..].fill(None);
        if self.open.iter().flatten().all(|open| open.cut.is_some()) {
            self.traps_left = 0;
        }
        timing
    }

    /// Splits the time between the two readings of the clock for a closed timing.
    pub fn split(&self, timing: &Timing<T>, elapsed: Picos) -> Split {
        timing.split(elapsed, self.others)
    }

    /// Charges the enclosing timings with a closed one, which took `whole` with its probes.
    /// A time below `noise` is mostly the probe's, and says nothing of other evaluations.
    pub fn settle(&mut self, timing: &Timing<T>, split: Split, whole: Picos, noise: Picos) {
        let checks = split.own.saturating_add(split.nested);
        self.others = Others {
            nested: timing.before.nested.saturating_add(checks),
            probes: (timing.before.probes).saturating_add(whole.saturating_sub(checks)),
        };
        // The latest timings count for most, as they stand for the most evaluations.
        let mean = self.mean(timing.index);
        mean.timed = (mean.timed + 1).min(DETAIL);
        mean.own += split.own.saturating_sub(mean.own) / Picos::from(mean.timed);
        mean.charge = if mean.own < noise { 0 } else { mean.own };
    }

    #[inline]
    fn mean(&mut self, index: u32) -> &mut Mean {
        let mean = &mut self.means[index as usize % MAX_MEANS];
        if mean.index != index {
            *mean = Mean { index, ..NO_MEAN };
        }
        mean
    }
}

impl<T> Timing<T> {
    fn split(&self, elapsed: Picos, others: Others) -> Split {
        let (nested, probes) = match self.cut {
            None => (
                others.nested.saturating_sub(self.before.nested),
                others.probes.saturating_sub(self.before.probes),
            ),
            Some(cut) => {
                let checks = i128::from(elapsed) - i128::from(cut.probes);
                let sampled = (i128::from(cut.own) + i128::from(cut.nested)).max(1);
                let nested = checks * i128::from(cut.nested) / sampled;
                (nested as Picos, cut.probes)
            }
        };
        // Estimates that overshoot leave the check with no time, rather than less than none.
        let probes = probes.clamp(0, elapsed.max(0));
        let nested = nested.clamp(0, elapsed.max(0) - probes);
        Split {
            own: elapsed - probes - nested,
            nested,
            probes,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TRAP: Picos = 3;
    const TIMING: Picos = 50;

    /// A thread whose clock moves only when the test says so. Details are start times.
    struct Simulation {
        nesting: Nesting<Picos>,
        now: Picos,
    }

    impl Simulation {
        fn sample(body: impl FnOnce(&mut Self)) -> Split {
            let nesting = Nesting::new();
            Self { nesting, now: 0 }.time(0, body)
        }

        fn time(&mut self, index: u32, body: impl FnOnce(&mut Self)) -> Split {
            let (id, start) = (TimingId(index + 1), self.now);
            self.nesting.open(id, index, start);
            body(self);
            let timing = self.nesting.close(id).unwrap();
            let split = self.nesting.split(&timing, self.now - start);
            self.now += TIMING;
            self.nesting.settle(&timing, split, self.now - start, 0);
            split
        }

        fn evaluate(&mut self, index: u32, body: impl FnOnce(&mut Self)) {
            if self.nesting.is_trapping() {
                match self.nesting.trap(index, TRAP, |bound| bound - 1) {
                    Trapped::TimeIt => {
                        self.time(index, body);
                        return;
                    }
                    Trapped::Accounted => self.now += TRAP,
                    Trapped::Enough => self.nesting.cut(|start| self.now - start),
                }
            }
            body(self);
        }
    }

    #[test]
    fn nested_checks_and_their_probes_are_not_own_time() {
        let split = Simulation::sample(|thread| {
            thread.now += 700;
            for _ in 0..100 {
                thread.evaluate(1, |thread| {
                    thread.now += 20;
                    thread.evaluate(2, |thread| thread.now += 5);
                });
            }
            thread.evaluate(3, |thread| thread.now += 90_000);
        });
        assert_eq!((split.own, split.nested), (700, 92_500));
    }

    #[test]
    fn the_part_after_the_last_trap_splits_as_the_part_before() {
        let repeats = 4 * Picos::from(MAX_TRAPS);
        let split = Simulation::sample(|thread| {
            for _ in 0..repeats {
                thread.now += 10;
                thread.evaluate(1, |thread| thread.now += 30);
            }
        });
        assert!((split.own - 10 * repeats).abs() < repeats / 1000);
    }

    #[test]
    fn samples_that_never_close_do_not_keep_the_thread_trapping() {
        let mut thread = Simulation {
            nesting: Nesting::new(),
            now: 0,
        };
        for abandoned in 100..120 {
            thread.nesting.open(TimingId(abandoned), 0, 0);
        }
        (0..MAX_TRAPS).for_each(|_| thread.evaluate(1, |_| ()));
        assert!(!thread.nesting.is_trapping());
        assert_eq!(thread.time(2, |thread| thread.now += 40).own, 40);
        assert!(!thread.nesting.is_trapping());
    }
}
