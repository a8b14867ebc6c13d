//! From counts, timed samples and looks to a check's time.
//!
//! Timing is good for a slow check, and looks are good for one that takes much of the run. Each
//! gives an [`Estimate`], and the two are weighed by their errors.

use contract_prof_runtime::probe::layout::Place;

use super::raw::{RawBar, RawCheck, RawProfile};
use super::watch::{Looks, Seen};

/// No evaluation is taken to cost less than this, which is about one instruction.
const LEAST_NS: f64 = 0.05;
/// What a look charges to each evaluation of an empty check: the store that ends it.
const EMPTY_NS: f64 = 0.1;
/// The error of each method that more samples would not mend, as a share of the time.
const TIMING_BIAS: f64 = 0.15;
const LOOKING_BIAS: f64 = 0.07;
/// A time is extrapolated to other evaluations only if this many samples took as long.
const WITNESSES: u64 = 3;
/// An evaluation that takes this long may be met by two looks in a row.
const LONG_NS: u64 = 20_000;

/// A time, and its standard error.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    pub ns: f64,
    pub error_ns: f64,
}

impl Estimate {
    /// Cuts times down to fit in a run. The least certain give up the most.
    pub fn within(mut times: Vec<Self>, run_ns: u64) -> Vec<Self> {
        // Each is rounded up later.
        let room_ns = run_ns.saturating_sub(times.len() as u64) as f64;
        let doubts: [fn(&Self) -> f64; 2] = [|it| it.ns.min(2.0 * it.error_ns), |it| it.ns];
        for doubt in doubts {
            let excess_ns = times.iter().map(|it| it.ns).sum::<f64>() - room_ns;
            if excess_ns > 0.0 {
                let share = (excess_ns / times.iter().map(doubt).sum::<f64>()).min(1.0);
                times.iter_mut().for_each(|it| it.ns -= share * doubt(it));
            }
        }
        times
    }

    /// The best guess from two independent ones.
    fn weighed_with(self, other: Self) -> Self {
        let (ours, theirs) = (self.error_ns.powi(2), other.error_ns.powi(2));
        let share = theirs / (ours + theirs).max(f64::MIN_POSITIVE);
        Self {
            ns: share * self.ns + (1.0 - share) * other.ns,
            error_ns: (share * ours).sqrt(),
        }
    }
}

/// Estimates times in one raw profile.
pub struct Estimator<'a> {
    /// How much of a check's latency the processor can overlap with the work around it.
    overlap_ns: f64,
    seen: Option<&'a Seen>,
    /// What turns the time that looks stand for into processor time.
    scale: f64,
    /// The processor time that one look stands for.
    look_ns: f64,
}

impl<'a> Estimator<'a> {
    pub fn new(raw: &RawProfile, seen: Option<&'a Seen>) -> Self {
        let all = total(seen.iter().flat_map(|seen| seen.places.values()));
        let seen = seen.filter(|_| all.moving_ns > 0.0);
        // Threads were not running for all of a late look's wait, if they used less time in all.
        let scale = seen.map_or(0.0, |it| it.lateness.min(raw.cpu_ns as f64 / all.moving_ns));
        Self {
            overlap_ns: (raw.clock_ns as f64 / 2.0).max(1.0),
            seen,
            scale,
            look_ns: scale * all.moving_ns / all.moving.max(1) as f64,
        }
    }

    /// The time that was seen to go on the probes.
    pub fn probes_ns(&self) -> f64 {
        let looks = self.seen.and_then(|seen| seen.places.get(&Place::PROBES));
        looks.map_or(0.0, |looks| looks.moving_ns * self.scale)
    }

    /// The own time of all evaluations of a check.
    pub fn time_of(&self, check: &RawCheck) -> Estimate {
        let samples = Samples::of(check);
        let timed = self.timed(&samples, check.evaluations as f64);
        let mut best = match self.looked_at(check, &samples, timed) {
            Some(looked_at) => timed.weighed_with(looked_at),
            None => timed,
        };
        best.ns = best.ns.max(LEAST_NS * check.evaluations as f64);
        best
    }

    /// What each of a check's stacks counts for, when its time is shared out between them.
    pub fn claims(&self, check: &RawCheck) -> Vec<f64> {
        let samples = Samples::of(check);
        let stacks = check.stacks.iter();
        // Below the overlap, a difference between two times is noise.
        let claim = |bar: &RawBar| samples.time_of(bar).max(self.overlap_ns * bar.weight());
        stacks.map(|it| it.bars.iter().map(claim).sum()).collect()
    }

    fn timed(&self, samples: &Samples, evaluations: f64) -> Estimate {
        let weight = samples.weight();
        let alone_ns = (samples.sum(|bar| samples.time_of(bar)) / weight).max(0.0);
        // A sample times the check alone. The shorter it is, the more of that is hidden in a run.
        let mean_ns = alone_ns * alone_ns / (alone_ns + self.overlap_ns);
        let variance = samples.sum(|bar| {
            let others = bar.weight() - bar.samples();
            (bar.mean_ns() - alone_ns).powi(2) * (bar.weight() * others).max(0.0) / bar.samples()
        });
        let errors = [
            variance.sqrt() / weight,
            TIMING_BIAS * mean_ns,
            self.overlap_ns / 2.0,
        ];
        Estimate {
            ns: mean_ns * evaluations,
            error_ns: root_sum_square(errors) * evaluations,
        }
    }

    fn looked_at(&self, check: &RawCheck, samples: &Samples, timed: Estimate) -> Option<Estimate> {
        let seen = self.seen?;
        let missed = (check.indices.iter()).filter_map(|&index| seen.missed.get(index));
        let evaluations = check.evaluations as f64;
        let watched = evaluations - missed.map(|&count| count as f64).sum::<f64>();
        if watched < 1.0 || self.look_ns == 0.0 {
            return None;
        }
        let place = |&index| Place::in_check((index * size_of::<u64>()) as u32);
        let looks = total((check.indices.iter()).filter_map(|it| seen.places.get(&place(it))));
        let moving_ns = looks.moving_ns * self.scale;
        // A thread that stood still may have been waiting. Timing tells, as it counts only work.
        let is_long = |bar: &RawBar| f64::from(bar.bar.up_to_ns >= LONG_NS);
        let long_ns = samples.sum(|bar| is_long(bar) * bar.total_ns);
        let share = watched / evaluations;
        let unexplained_ns = (timed.ns * share - moving_ns).min(long_ns).max(0.0);
        let ns = moving_ns + unexplained_ns.min(looks.still_ns * seen.lateness);
        let errors = [
            self.look_ns * (ns / self.look_ns + 1.0).sqrt(),
            LOOKING_BIAS * ns,
            EMPTY_NS * watched,
        ];
        let looked_at = Estimate {
            ns: (ns - EMPTY_NS * watched).max(0.0) / share,
            error_ns: root_sum_square(errors) / share,
        };
        // A check that panics or returns leaves its thread looking as if it were still inside.
        (looked_at.ns <= 2.0 * timed.ns + 4.0 * timed.error_ns).then_some(looked_at)
    }
}

/// The timed evaluations of one check.
struct Samples<'a> {
    bars: Vec<&'a RawBar>,
    /// The longest time that enough samples bear out.
    ceiling_ns: f64,
}

impl<'a> Samples<'a> {
    fn of(check: &'a RawCheck) -> Self {
        let bars = check.stacks.iter().flat_map(|stack| &stack.bars);
        let mut bars: Vec<_> = bars.filter(|it| it.bar.samples > 0).collect();
        bars.sort_by_key(|it| std::cmp::Reverse(it.bar.up_to_ns));
        let mut longer = 0u64;
        let witnessed = bars.iter().find(|it| {
            longer = longer.saturating_add(it.bar.samples);
            longer >= WITNESSES
        });
        let ceiling_ns = witnessed.map_or(f64::INFINITY, |it| it.bar.up_to_ns as f64);
        Self { bars, ceiling_ns }
    }

    /// The time of the evaluations that a bar stands for. One sample that met an interrupt would
    /// otherwise outweigh all the others.
    fn time_of(&self, bar: &RawBar) -> f64 {
        let others = (bar.weight() - bar.samples()).max(0.0);
        bar.total_ns - others * (bar.mean_ns() - self.ceiling_ns).max(0.0)
    }

    fn weight(&self) -> f64 {
        self.sum(RawBar::weight).max(1.0)
    }

    fn sum(&self, of: impl Fn(&RawBar) -> f64) -> f64 {
        self.bars.iter().map(|bar| of(bar)).sum()
    }
}

fn total<'a>(looks: impl Iterator<Item = &'a Looks>) -> Looks {
    looks.fold(Looks::default(), |sum, looks| Looks {
        moving: sum.moving + looks.moving,
        moving_ns: sum.moving_ns + looks.moving_ns,
        still_ns: sum.still_ns + looks.still_ns,
    })
}

/// The error of a sum whose parts have these errors, and are independent.
pub fn root_sum_square(errors: impl IntoIterator<Item = f64>) -> f64 {
    errors.into_iter().fold(0.0, f64::hypot)
}

#[cfg(test)]
mod tests {
    use super::super::histogram::Bar;
    use super::super::raw::RawStack;
    use super::*;

    const MS: f64 = 1e6;

    /// A check whose samples are given as their time, their number and their weight.
    fn check(bars: &[(u64, u64, u64)]) -> RawCheck {
        let bar = |&(up_to_ns, samples, weight): &(u64, u64, u64)| RawBar {
            total_ns: (up_to_ns * weight) as f64,
            bar: Bar {
                up_to_ns,
                samples,
                weight,
            },
        };
        RawCheck {
            evaluations: bars.iter().map(|bar| bar.2).sum(),
            indices: vec![0],
            stacks: vec![RawStack {
                addresses: Vec::new(),
                outer: None,
                bars: bars.iter().map(bar).collect(),
            }],
        }
    }

    /// In a run of 300 ms, with a look every 0.1 ms.
    fn time_of(check: &RawCheck, moving_and_still_ms: Option<(f64, f64)>) -> Estimate {
        let raw = RawProfile {
            cpu_ns: 300_000_000,
            clock_ns: 20,
            ..RawProfile::default()
        };
        let looks = |moving: f64, still: f64| Looks {
            moving: (moving * 10.0) as u64,
            moving_ns: moving * MS,
            still_ns: still * MS,
        };
        let seen = moving_and_still_ms.map(|(moving, still)| Seen {
            missed: Vec::new(),
            places: [
                (Place::in_check(0), looks(moving, still)),
                (Place::OUTSIDE, looks(50.0, 0.0)),
            ]
            .into(),
            lateness: 1.0,
        });
        Estimator::new(&raw, seen.as_ref()).time_of(check)
    }

    #[track_caller]
    fn assert_near(estimate: Estimate, ms: f64) {
        assert!((estimate.ns / (ms * MS) - 1.0).abs() < 0.1, "{estimate:?}");
    }

    #[test]
    fn looks_decide_the_time_of_a_check_that_is_quicker_than_the_clock() {
        let quick = check(&[(9, 1000, 50_000_000)]);
        assert_near(time_of(&quick, Some((45.0, 0.0))), 41.0);
    }

    #[test]
    fn timing_decides_the_time_of_a_check_that_few_looks_could_meet() {
        assert_near(time_of(&check(&[(1000, 20, 20)]), Some((0.0, 0.0))), 0.02);
    }

    #[test]
    fn a_thread_that_stands_still_is_charged_only_for_work() {
        assert_near(
            time_of(&check(&[(10_000_000, 20, 20)]), Some((2.0, 198.0))),
            200.0,
        );
        assert_near(
            time_of(&check(&[(100, 900, 400_000)]), Some((40.0, 500.0))),
            40.0,
        );
    }

    #[test]
    fn one_interrupted_sample_widens_the_margin_and_not_the_time() {
        let steady = time_of(&check(&[(200, 1000, 1_000_000)]), None);
        let upset = time_of(&check(&[(200, 999, 999_000), (2_000_000, 1, 1000)]), None);
        assert_near(upset, steady.ns / MS);
        assert!(upset.error_ns > 10.0 * steady.error_ns);
    }

    #[test]
    fn times_never_add_up_to_more_than_the_run() {
        let times = [(600.0, 5.0), (600.0, 400.0)].map(|(ns, error_ns)| Estimate { ns, error_ns });
        let fitted = |run_ns| Estimate::within(times.to_vec(), run_ns);
        assert_eq!(fitted(2000), times);
        assert!(fitted(1000)[0].ns > 590.0);
        for run_ns in [1000, 100, 0] {
            let sum: f64 = fitted(run_ns).iter().map(|it| it.ns.ceil()).sum();
            assert!(sum <= run_ns as f64);
        }
    }

    #[test]
    fn a_check_that_never_ends_is_not_charged_with_the_rest_of_the_run() {
        assert!(time_of(&check(&[(50, 100, 10_000)]), Some((200.0, 0.0))).ns < MS);
    }
}
