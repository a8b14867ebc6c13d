//! Spends a budget of time on as many checks as it will cover.

use crate::formats::plan::Setting;

/// What one operation adds to a run, such as a comparison, a load or a branch.
const OPERATION_NS: f64 = 0.1;
/// What counting down to a sample adds to each evaluation: a step in memory, and a branch.
const GATE_NS: f64 = 3.0 * OPERATION_NS;
/// A check near unsafe code counts for this many others.
const UNSAFE_WORTH: f64 = 4.0;
/// A check that is sampled counts for this share of one that is on.
const SAMPLED_WORTH: f64 = 0.5;
/// This share of the budget is kept for the samples themselves.
const FOR_SAMPLES: f64 = 0.15;
const MAX_ONE_IN: u32 = 1 << 24;

/// What one check would cost in the profiled run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Demand {
    pub evaluations: f64,
    /// The time of all of them.
    pub ns: f64,
    /// How much longer they may well take.
    pub margin_ns: f64,
    /// The fewest operations in one of them.
    pub operations: u32,
    /// The share of the time which proofs remove, if the check is on.
    pub proved_share: f64,
    /// The time of code that runs for it even when it is sampled.
    pub support_ns: f64,
    pub is_near_unsafe: bool,
    /// A setting that it must keep.
    pub fixed: Option<Setting>,
}

impl Demand {
    /// What it adds to the run with a setting.
    pub fn cost(&self, setting: Setting) -> f64 {
        let whole = (self.ns + self.margin_ns)
            .max(OPERATION_NS * f64::from(self.operations) * self.evaluations);
        let gate = GATE_NS * self.evaluations;
        match setting {
            Setting::Off => 0.0,
            Setting::On if self.proved_share >= 1.0 => 0.0,
            Setting::On => self.support_ns + whole * (1.0 - self.proved_share),
            Setting::Limited => self.support_ns + gate + whole,
            Setting::Sampled(one_in) => self.support_ns + gate + whole / f64::from(one_in.max(1)),
        }
    }

    fn worth(&self, setting: Setting) -> f64 {
        let worth = if self.is_near_unsafe {
            UNSAFE_WORTH
        } else {
            1.0
        };
        match setting {
            Setting::Off => 0.0,
            Setting::Sampled(_) => SAMPLED_WORTH * worth,
            Setting::On | Setting::Limited => worth,
        }
    }
}

/// What some settings add to the run.
pub fn cost(demands: &[Demand], settings: &[Setting]) -> f64 {
    demands
        .iter()
        .zip(settings)
        // An empty `sum` is minus zero, and would be printed so.
        .fold(0.0, |sum, (it, &setting)| sum + it.cost(setting))
}

/// A setting for each demand. Together they stay within the budget, unless the fixed ones do not.
pub fn allot(demands: &[Demand], budget_ns: f64) -> Vec<Setting> {
    const RAREST: Setting = Setting::Sampled(MAX_ONE_IN);
    let start = |it: &Demand| match it.fixed {
        None if it.evaluations == 0.0 => Setting::Limited,
        fixed => fixed.unwrap_or(Setting::Off),
    };
    let mut settings: Vec<Setting> = demands.iter().map(start).collect();
    let open = (0..demands.len())
        .filter(|&at| demands[at].fixed.is_none() && settings[at] == Setting::Off);
    let open: Vec<usize> = open.collect();
    let mut left = budget_ns - cost(demands, &settings);
    if open
        .iter()
        .map(|&at| demands[at].cost(Setting::On))
        .sum::<f64>()
        > left
    {
        left *= 1.0 - FOR_SAMPLES;
    }

    // Each step up is taken in the order of its price, as in a knapsack.
    let mut steps = Vec::new();
    for &at in &open {
        let it = &demands[at];
        let price = |from, to| (it.cost(to) - it.cost(from)) / (it.worth(to) - it.worth(from));
        let (to_sample, to_finish) = (price(Setting::Off, RAREST), price(RAREST, Setting::On));
        match to_sample < to_finish {
            true => steps.extend([(to_sample, at, RAREST), (to_finish, at, Setting::On)]),
            false => steps.push((price(Setting::Off, Setting::On), at, Setting::On)),
        }
    }
    steps.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (_, at, to) in steps {
        let extra = demands[at].cost(to) - demands[at].cost(settings[at]);
        if extra <= left.max(0.0) {
            (settings[at], left) = (to, left - extra);
        }
    }

    let mut sampled = Vec::from_iter(open.into_iter().filter(|&at| settings[at] == RAREST));
    sampled.sort_by(|&a, &b| demands[a].ns.total_cmp(&demands[b].ns));
    let mut left = budget_ns - cost(demands, &settings);
    for (done, &at) in sampled.iter().enumerate() {
        let it = &demands[at];
        let share = left / (sampled.len() - done) as f64;
        let extra = |setting| it.cost(setting) - it.cost(RAREST);
        // Powers of two, so that a little noise seldom changes one.
        let mut choices = (1..MAX_ONE_IN.ilog2()).map(|power| Setting::Sampled(1 << power));
        settings[at] = choices.find(|&it| extra(it) <= share).unwrap_or(RAREST);
        left -= extra(settings[at]);
    }
    settings
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn demand(evaluations: f64, ns: f64) -> Demand {
        Demand {
            evaluations,
            ns,
            operations: 3,
            ..Demand::default()
        }
    }

    #[test]
    fn cheap_checks_are_on_costly_ones_sampled_and_the_hottest_off() {
        let demands = [
            demand(10.0, 100.0),
            demand(1e3, 1e8),
            demand(1e8, 1e8),
            demand(0.0, 0.0),
        ];
        let expected = [
            Setting::On,
            Setting::Sampled(128),
            Setting::Off,
            Setting::Limited,
        ];
        assert_eq!(allot(&demands, 1e6), expected);
    }

    #[test]
    fn of_two_that_do_not_both_fit_the_one_near_unsafe_code_is_on() {
        let plain = demand(2e6, 6.5e5);
        let guard = Demand {
            is_near_unsafe: true,
            ..demand(2e6, 7e5)
        };
        assert_eq!(allot(&[plain, guard], 1e6), [Setting::Off, Setting::On]);
    }

    #[test]
    fn a_check_that_the_profile_takes_for_free_is_charged_for_its_operations() {
        let of = |operations| Demand {
            operations,
            ..demand(1e6, 0.0)
        };
        assert_eq!(allot(&[of(2)], 1e6), [Setting::On]);
        assert!(matches!(allot(&[of(20)], 1e6)[..], [Setting::Sampled(_)]));
    }

    #[test]
    fn a_proved_check_is_free_and_a_fixed_one_is_paid_for_first() {
        let proved = Demand {
            proved_share: 1.0,
            ..demand(1e9, 1e8)
        };
        let kept = Demand {
            fixed: Some(Setting::On),
            ..demand(1e3, 1e8)
        };
        let settings = allot(&[proved, kept, demand(1e3, 1e3)], 1e6);
        assert_eq!(settings, [Setting::On, Setting::On, Setting::Off]);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn the_budget_is_kept(powers in prop::collection::vec((0.0..9.0f64, -1.0..5.0f64), 0..30)) {
            let each = |&(count, ns): &(f64, f64)| demand(10f64.powf(count), 10f64.powf(count + ns));
            let demands: Vec<Demand> = powers.iter().map(each).collect();
            prop_assert!(cost(&demands, &allot(&demands, 1e7)) <= 1e7 + 1.0);
        }
    }
}
