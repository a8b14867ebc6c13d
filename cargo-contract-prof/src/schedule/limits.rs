//! What a proof may cost: the time that it would save over the horizon.

use std::time::Duration;

use crate::cli::SolverFlags;
use crate::workspace::settings::Settings;

/// No proof is begun with less time than this, about what a simple one takes.
pub const SHORTEST_PROOF: Duration = Duration::from_millis(10);

/// The limits on the solver.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Whether checks are tried whatever they cost.
    pub prune_all: bool,
    /// The number of runs over which a proof must pay for itself.
    pub horizon: u64,
    /// The most wall time for MIR and proofs.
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
    pub fn expected_saving(&self, run_ns: u64) -> Duration {
        match self.prune_all {
            true => Duration::MAX,
            false => Duration::from_nanos(run_ns.saturating_mul(self.horizon)),
        }
    }

    /// Whether something that takes this long in each run is worth a try.
    pub fn pay_for_proof(&self, run_ns: u64) -> bool {
        self.expected_saving(run_ns) >= SHORTEST_PROOF
    }

    /// Whether checks that take these times in each run are worth the MIR of so much source.
    pub fn pay_for_mir(&self, runs_ns: impl Iterator<Item = u64>, source_bytes: usize) -> bool {
        const TO_START: Duration = Duration::from_millis(200);
        const NS_PER_BYTE: u64 = 3_000;
        let tried = runs_ns.filter(|&run_ns| self.pay_for_proof(run_ns));
        let savings = tried.map(|run_ns| self.expected_saving(run_ns));
        savings.fold(Duration::ZERO, Duration::saturating_add)
            >= TO_START + Duration::from_nanos(source_bytes as u64 * NS_PER_BYTE)
    }

    /// Whether a saving in each run is worth a second entry to a function. That entry makes the
    /// program larger and may change what is inlined, which is felt at about a thousandth of a run.
    pub fn pay_for_entry(&self, saved_ns: u64, whole_run_ns: u64) -> bool {
        self.prune_all || saved_ns > whole_run_ns / 1000
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
}
