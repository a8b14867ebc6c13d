//! What a proof is worth: the time that a check would take over the horizon.

use std::time::Duration;

use contract_prof_instrument::CheckId;
use contract_prof_prover::Caller;

use crate::cli::SolverFlags;
use crate::profile::Profile;
use crate::workspace::settings::Settings;

/// No proof is begun with less time than this, about what a simple one takes.
pub const LEAST_STAKE: Duration = Duration::from_millis(10);

/// The limits on the solver.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Whether stakes are ignored.
    pub prune_all: bool,
    /// The number of runs over which a proof must pay for itself.
    pub horizon: u64,
    /// The most time for MIR and proofs.
    pub budget: Duration,
}

impl Limits {
    /// Flags outrank settings.
    pub fn new(flags: &SolverFlags, settings: &Settings) -> Limits {
        Limits {
            prune_all: flags.prune_all,
            horizon: flags.horizon.unwrap_or(settings.horizon),
            budget: flags.budget.unwrap_or(settings.budget),
        }
    }

    /// The same, with no time for the solver.
    pub fn without_solver(self) -> Limits {
        Limits {
            budget: Duration::ZERO,
            ..self
        }
    }

    /// The time that the solver may spend on something that takes this long in each run.
    pub fn stake(&self, run_ns: u64) -> Duration {
        match self.prune_all {
            true => Duration::MAX,
            false => Duration::from_nanos(run_ns.saturating_mul(self.horizon)),
        }
    }

    /// Whether checks that take these times in each run are worth the MIR of so much source.
    pub fn pay_for_mir(&self, runs_ns: impl Iterator<Item = u64>, source_bytes: usize) -> bool {
        const TO_START: Duration = Duration::from_millis(200);
        const NS_PER_BYTE: u64 = 10_000;
        let stakes = runs_ns
            .map(|run_ns| self.stake(run_ns))
            .filter(|it| *it >= LEAST_STAKE);
        stakes.fold(Duration::ZERO, Duration::saturating_add)
            >= TO_START + Duration::from_nanos(source_bytes as u64 * NS_PER_BYTE)
    }
}

/// A check's time in one run. Below the clock's resolution, that is its upper bound.
pub fn run_ns(profile: &Profile, check: CheckId) -> u64 {
    profile
        .checks
        .get(&check)
        .map_or(0, |it| it.measure.total_ns)
}

/// The part of that time that came through each caller. What no sample places is shared among the
/// callers without samples, since a call that the optimiser made a jump leaves no trace. The
/// time of recursion that became a loop is put down to the outer call, so all of it may be at stake.
pub fn run_ns_by_caller(profile: &Profile, check: CheckId, callers: &[Caller]) -> Vec<u64> {
    let sites = profile.checks.get(&check).map_or(&[][..], |it| &it.sites);
    let mut sampled: std::collections::BTreeMap<_, _> =
        callers.iter().map(|it| (&it.position, None)).collect();
    for site in sites {
        sampled
            .entry(&site.position)
            .and_modify(|time| *time = Some(site.measure.total_ns));
    }
    let unplaced = run_ns(profile, check).saturating_sub(sampled.values().flatten().sum());
    let unsampled = sampled.values().filter(|time| time.is_none()).count() as u64;
    (callers.iter().map(|it| match sampled[&it.position] {
        Some(time) => time,
        None if it.is_recursive => run_ns(profile, check),
        None => unplaced / unsampled,
    }))
    .collect()
}

#[cfg(test)]
mod tests {
    use contract_prof_instrument::Position;

    use super::*;
    use crate::profile::{CheckProfile, Measure, SiteProfile};

    const DEFAULTS: Limits = Limits {
        prune_all: false,
        horizon: 1000,
        budget: Duration::from_secs(60),
    };

    #[test]
    fn mir_is_fetched_for_one_dear_check_and_not_for_many_that_are_too_cheap_to_try() {
        assert!(DEFAULTS.pay_for_mir([1_000_000].into_iter(), 10_000));
        assert!(!DEFAULTS.pay_for_mir([1_000_000].into_iter(), 1_000_000));
        assert!(!DEFAULTS.pay_for_mir([5_000; 10_000].into_iter(), 10_000));
    }

    #[test]
    fn unplaced_time_goes_to_callers_without_samples() {
        let at = |line| Position {
            file: "a.rs".into(),
            line,
        };
        let measure = |total_ns| Measure {
            total_ns,
            ..Measure::default()
        };
        let figures = CheckProfile {
            measure: measure(100),
            sites: vec![SiteProfile {
                chains: Vec::new(),
                position: at(1),
                measure: measure(60),
            }],
        };
        let profile = Profile {
            checks: [(CheckId(7), figures)].into(),
            ..Profile::default()
        };
        let callers = [1, 2, 3, 4].map(|line| Caller {
            position: at(line),
            site: None,
            is_recursive: line == 4,
        });
        assert_eq!(
            run_ns_by_caller(&profile, CheckId(7), &callers),
            [60, 13, 13, 100]
        );
    }
}
