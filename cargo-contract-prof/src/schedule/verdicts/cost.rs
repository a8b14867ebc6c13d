//! A measurement, against what pruning saves and what the solver spent.

use std::time::Duration;

use crate::formats::report::{Bucket, Cost};
use crate::profile::Measure;
use crate::schedule::nanoseconds;

pub fn cost(measure: &Measure, saved_ns: u64, solver: Duration) -> Cost {
    let bars = measure.histogram.bars().iter();
    let mut cost = Cost {
        evaluations: measure.evaluations,
        total_ns: measure.total_ns,
        margin_ns: measure.margin_ns,
        below_resolution: measure.below_resolution,
        saved_ns: saved_ns.min(measure.total_ns),
        solver_ns: nanoseconds(solver),
        break_even_calls: None,
        histogram: bars
            .map(|bar| Bucket {
                up_to_ns: bar.up_to_ns,
                samples: bar.samples,
                evaluations: bar.weight,
            })
            .collect(),
    };
    if cost.saved_ns > cost.saved_margin_ns() && cost.solver_ns > 0 {
        let calls =
            (solver.as_nanos() * u128::from(cost.evaluations)).div_ceil(cost.saved_ns.into());
        cost.break_even_calls = Some(u64::try_from(calls).unwrap_or(u64::MAX));
    }
    cost
}

#[cfg(test)]
mod tests {
    use super::*;

    fn break_even(measure: &Measure, saved_ns: u64, solver_ms: u64) -> Option<u64> {
        cost(measure, saved_ns, Duration::from_millis(solver_ms)).break_even_calls
    }

    fn measure() -> Measure {
        Measure {
            evaluations: 1000,
            total_ns: 50_000,
            margin_ns: 5_000,
            ..Measure::default()
        }
    }

    #[test]
    fn a_proof_breaks_even_once_the_saving_equals_its_time() {
        let calls = [50_000, 25_000, 0].map(|saved_ns| break_even(&measure(), saved_ns, 1));
        assert_eq!(calls, [Some(20_000), Some(40_000), None]);
    }

    #[test]
    fn no_payback_is_claimed_for_a_bound_within_the_margin_or_without_a_proof() {
        let unsure = Measure {
            margin_ns: 50_000,
            ..measure()
        };
        let bound = Measure {
            below_resolution: true,
            ..measure()
        };
        assert_eq!(break_even(&unsure, 50_000, 1), None);
        assert_eq!(break_even(&bound, 50_000, 1), None);
        assert_eq!(break_even(&measure(), 50_000, 0), None);
    }
}
