//! How often to sample.

use super::hash::scramble;
use super::slab::MAX_GAP;

/// Picks one thread's gaps between samples. They are random, so that no period in the program can
/// line up with them. They widen as a check's count grows, and as sampling takes more of the
/// thread's time.
pub struct Pace {
    random: u64,
    spent_ns: u64,
    free_samples: u32,
    /// The estimated time of the checks that are slow enough to measure well.
    measurable_ns: u64,
    /// How many are left before the next sample, by the last bits of the check's index.
    warm_ups: [u8; 64],
}

/// What a sample is charged. Its measured time would count a descheduled thread against it.
const SAMPLE_NS: u64 = 4_000;
/// The first evaluations of a check are all sampled, free of charge, so that the call sites of a
/// small run are exact. A thread gets only so many of those.
const FREE_EVALUATIONS: u64 = 256;
const FREE_SAMPLES: u32 = 4096;
/// When sampling takes just what it may, the mean gap is a check's count over this.
const DETAIL: u64 = 128;
/// The mean gap stops widening here, unless sampling is too costly.
const SETTLED_GAP: u64 = 1024;
/// Sampling may take this long, and then one part in [`ALLOWED_SHARE`] of the thread's time.
const ALLOWED_NS: u64 = 500_000;
const ALLOWED_SHARE: u64 = 128;
/// It may also take one part in this of the time in checks that take over [`MEASURABLE_NS`].
const MEASURABLE_SHARE: u64 = 48;
const MEASURABLE_NS: u64 = 50;

impl Pace {
    pub const fn new(seed: u64) -> Self {
        Self {
            random: seed,
            spent_ns: 0,
            free_samples: FREE_SAMPLES,
            measurable_ns: 0,
            warm_ups: [0; 64],
        }
    }

    /// Notes time that went on sampling.
    pub fn charge(&mut self, ns: u64) {
        self.spent_ns += ns;
    }

    /// Notes a sample that took `ns`, and stands for `weight` evaluations.
    pub fn observe(&mut self, ns: u64, weight: u64) {
        let measurable_ns = ns.saturating_sub(MEASURABLE_NS).saturating_mul(weight);
        self.measurable_ns = self.measurable_ns.saturating_add(measurable_ns);
    }

    /// Decides, from a sample that took `ns` in all, whether the check's next one needs warm-ups.
    ///
    /// A timed evaluation takes a path that the processor's caches and branch predictors have
    /// forgotten, which can treble the time of a quick check. So the evaluations just before its
    /// sample are timed too, and those times are thrown away.
    pub fn plan_warm_ups(&mut self, index: usize, ns: u64, weight: u64) {
        const WARM_UPS: u8 = 12;
        const QUICK_NS: u64 = 1_000;
        let is_worth_it = ns < QUICK_NS && weight > WARM_UPS.into();
        self.warm_ups[index % self.warm_ups.len()] = if is_worth_it { WARM_UPS } else { 0 };
    }

    /// Whether the check's evaluation that is due is only a warm-up.
    pub fn take_warm_up(&mut self, index: usize) -> bool {
        let left = &mut self.warm_ups[index % self.warm_ups.len()];
        std::mem::replace(left, left.saturating_sub(1)) > 0
    }

    /// Charges the sample of a check's `count`th evaluation, and picks the gap after it. The thread
    /// has run for `cpu_ns`.
    pub fn next_gap(&mut self, count: u64, cpu_ns: u64) -> u64 {
        if count < FREE_EVALUATIONS && self.free_samples > 0 {
            self.free_samples -= 1;
            return 1;
        }
        self.charge(SAMPLE_NS);
        let allowed_ns =
            ALLOWED_NS + cpu_ns / ALLOWED_SHARE + self.measurable_ns.min(cpu_ns) / MEASURABLE_SHARE;
        let sixteenths = (self.spent_ns.saturating_mul(16) / allowed_ns).clamp(8, 256);
        // The fourth power of spent over allowed: steep, but smooth, so that weights stay comparable.
        let stretched = count.min(DETAIL * SETTLED_GAP) * sixteenths.pow(4) / (DETAIL << 16);
        let mean = stretched.min(count / 2).clamp(1, MAX_GAP / 2);
        1 + self.below(2 * mean - 1)
    }

    /// A random number in `0..bound`.
    pub fn below(&mut self, bound: u64) -> u64 {
        self.random = self.random.wrapping_add(0x9e37_79b9_7f4a_7c15);
        ((u128::from(scramble(self.random)) * u128::from(bound)) >> 64) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The evaluations that get sampled out of `total`, if each takes 1 ns.
    fn sampled(total: u64) -> Vec<u64> {
        let mut pace = Pace::new(7);
        let next =
            |&count: &u64| Some(count + pace.next_gap(count, count)).filter(|&next| next <= total);
        std::iter::successors(Some(1), next).collect()
    }

    #[test]
    fn a_rare_check_is_sampled_every_time() {
        assert_eq!(sampled(200), (1..=200).collect::<Vec<_>>());
    }

    #[test]
    fn a_hot_check_pays_under_a_tenth_of_a_nanosecond_for_its_samples() {
        let total = 1_000_000_000;
        assert!(sampled(total).len() as u64 * SAMPLE_NS < total / 10);
    }

    #[test]
    fn every_phase_of_a_period_is_sampled_alike() {
        let samples = sampled(1_000_000_000);
        for phase in 0..8 {
            let hits = samples.iter().filter(|&&count| count % 8 == phase).count();
            assert!((hits as f64 / samples.len() as f64 - 0.125).abs() < 0.01);
        }
    }
}
