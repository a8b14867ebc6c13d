//! One try at a goal: its place in the queue, and how long it may take.

use std::cmp::Reverse;
use std::time::Duration;

use contract_prof_instrument::{CheckId, SiteId};
use contract_prof_prover::{Effort, Goal};

use super::Limits;
use crate::parallel;

/// A check's first try, which is enough for the cheap rules. Its call sites come after it.
pub const GLANCE: Duration = Duration::from_millis(500);
/// No other try is broken off before this, and each gets twice as long as the last.
const SHORTEST_TURN: Duration = Duration::from_secs(2);
/// A goal's share of the time that is left is for about so many tries.
const TRIES_IN_A_SHARE: f64 = 3.0;

/// The greatest goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Job {
    /// Where costs are ignored, every goal gets a try before any gets another.
    pub lap: Reverse<u32>,
    /// The time in each run that the try can be expected to win.
    pub promise_ns: u64,
    /// The check.
    pub check: CheckId,
    /// The call, unless the goal is about all of them.
    pub site: Option<SiteId>,
    /// The time that the goal's evaluations take in each run.
    pub run_ns: u64,
    /// The solver's limit.
    pub effort: Effort,
    /// The number of earlier tries.
    pub round: u32,
}

impl Job {
    /// A goal's first try, not yet [ranked](Self::ranked).
    pub fn first(check: CheckId, site: Option<SiteId>, run_ns: u64) -> Job {
        Job {
            lap: Reverse(0),
            promise_ns: run_ns,
            effort: Effort::LEAST,
            round: 0,
            check,
            site,
            run_ns,
        }
    }

    /// Each try costs twice the last, and is about half as likely to succeed. A general proof that a
    /// glance has not found counts as one try further on than those for the check's call sites.
    pub fn ranked(self, limits: Limits) -> Job {
        let tries = self.round + u32::from(self.site.is_none() && self.round > 0);
        Job {
            lap: Reverse(if limits.prune_all { self.round } else { 0 }),
            promise_ns: self.run_ns.unbounded_shr(2 * tries),
            ..self
        }
    }

    /// What the prover is asked.
    pub fn goal(&self) -> Goal {
        (self.site).map_or(Goal::Check(self.check), |site| Goal::Site(self.check, site))
    }

    /// How long it may take, given its goal's share of a thread. A try that is broken off starts
    /// again from nothing, so this is as long as the other goals can afford.
    pub fn turn(&self, time_left: Duration, share: f64) -> Duration {
        let earlier_turns = match (self.site, self.round) {
            (None, 0) => return GLANCE.min(time_left),
            (None, round) => round - 1,
            (Some(_), round) => round,
        };
        let doubled = SHORTEST_TURN.saturating_mul(2u32.saturating_pow(earlier_turns));
        time_left
            .mul_f64(share / TRIES_IN_A_SHARE)
            .max(doubled)
            .min(time_left)
    }
}

/// The jobs that are waiting or under way.
#[derive(Default)]
pub struct Crowd {
    jobs: u64,
    promise_ns: u128,
}

impl Crowd {
    /// Counts a job in.
    pub fn add(&mut self, job: &Job) {
        self.jobs += 1;
        self.promise_ns += u128::from(job.promise_ns);
    }

    /// Counts it out again.
    pub fn remove(&mut self, job: &Job) {
        self.jobs -= 1;
        self.promise_ns -= u128::from(job.promise_ns);
    }

    /// How much of one thread is due to a job: an equal part, or more if it promises more.
    pub fn share_of(&self, job: &Job) -> f64 {
        let by_promise = job.promise_ns as f64 / self.promise_ns.max(1) as f64;
        (by_promise.max(1.0 / self.jobs as f64) * parallel::threads() as f64).min(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn job(site: Option<u64>, run_ns: u64, round: u32) -> Job {
        let limits = Limits {
            prune_all: false,
            horizon: 1000,
            budget: Duration::MAX,
        };
        let first = Job::first(CheckId(1), site.map(SiteId), run_ns);
        Job { round, ..first }.ranked(limits)
    }

    #[test]
    fn a_turn_shrinks_with_the_crowd_and_grows_with_each_try() {
        let seconds = |round, share| {
            job(Some(1), 1, round)
                .turn(Duration::from_secs(60), share)
                .as_secs()
        };
        assert_eq!(
            [0.76, 0.31, 0.01].map(|share| seconds(0, share)),
            [15, 6, 2]
        );
        assert_eq!(
            [0, 1, 4, 99].map(|round| seconds(round, 0.01)),
            [2, 4, 32, 60]
        );
    }

    #[test]
    fn a_hot_site_comes_before_a_general_proof_and_that_before_a_cold_check() {
        let order = [
            job(None, 1000, 0),
            job(Some(1), 900, 0),
            job(Some(1), 900, 1),
            job(None, 1000, 1),
            job(None, 20, 0),
        ];
        assert!(order.is_sorted_by(|a, b| a > b), "{order:?}");
    }
}
