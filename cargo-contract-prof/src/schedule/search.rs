//! Spends the solver's time where the program's is. The next try is always the one that may save
//! most for what it costs, so a hot call site comes before a long search for a general proof.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use contract_prof_instrument::{CheckId, SiteId};
use contract_prof_prover::{Effort, Goal, Outcome};

use super::credit;
use super::goals::{Goals, Progress};
use super::limits::{Limits, SHORTEST_PROOF};
use super::prospects::Prospects;
use crate::formats::report::{TimelineSpan, Track};
use crate::parallel::{self, queue};
use crate::solve::proofs::Proof;

/// A check's first try, which is enough for the cheap rules. Its call sites come after it.
const GLANCE: Duration = Duration::from_millis(500);
/// No other try is broken off before this, and each gets twice as long as the last.
const SHORTEST_TURN: Duration = Duration::from_secs(2);
/// A goal's share of the time that is left is for about so many tries, its call sites' included.
const TRIES_IN_A_SHARE: u32 = 4;

/// Hands out one run's budget.
pub struct Search<'a, 'p> {
    goals: Goals<'a, 'p>,
    prospects: &'a Prospects<'a>,
    limits: Limits,
    started: Instant,
    findings: Mutex<Findings>,
}

#[derive(Default)]
struct Findings {
    /// By goal, so that their order is not that in which threads happened to finish.
    proofs: BTreeMap<(CheckId, Option<SiteId>), Vec<Proof>>,
    /// For each check, the time in one run that proofs for single sites have already won.
    won_ns: BTreeMap<CheckId, u64>,
    timeline: Vec<TimelineSpan>,
}

impl Findings {
    fn drop_whole(&self, check: CheckId) -> bool {
        let mut proofs = self.proofs.get(&(check, None)).into_iter().flatten();
        proofs.any(|it| it.skip().is_total())
    }
}

/// One try at a goal. The greatest goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Job {
    priority: Priority,
    check: CheckId,
    site: Option<SiteId>,
    run_ns: u64,
    effort: Effort,
    /// The number of earlier tries.
    round: u32,
}

type Priority = (Reverse<u32>, u64);

impl<'a, 'p> Search<'a, 'p> {
    /// The budget runs from `started`.
    pub fn new(
        goals: Goals<'a, 'p>,
        prospects: &'a Prospects<'a>,
        limits: Limits,
        started: Instant,
    ) -> Self {
        Search {
            goals,
            prospects,
            limits,
            started,
            findings: Mutex::default(),
        }
    }

    /// Works on these checks and their call sites, until each is decided or not worth more.
    pub fn run(&self, checks: impl Iterator<Item = CheckId>) -> Vec<Proof> {
        let jobs: Vec<Job> = checks
            .filter_map(|check| {
                self.first_job(check, None, credit::run_ns(&self.prospects.at_stake, check))
            })
            .collect();
        let (open, threads) = (AtomicUsize::new(jobs.len()), parallel::threads());
        queue::drain("Proving", threads, jobs, |job, thread| {
            let goals_per_thread = open.load(Relaxed).div_ceil(threads);
            let more = self.work(job, thread, goals_per_thread.try_into().unwrap_or(u32::MAX));
            open.fetch_add(more.len(), Relaxed);
            open.fetch_sub(1, Relaxed);
            more
        });
        let proofs = std::mem::take(&mut self.findings().proofs);
        proofs.into_values().flatten().collect()
    }

    /// When each try began and ended.
    pub fn into_timeline(self) -> Vec<TimelineSpan> {
        std::mem::take(&mut self.findings().timeline)
    }

    fn first_job(&self, check: CheckId, site: Option<SiteId>, run_ns: u64) -> Option<Job> {
        self.limits.pay_for_proof(run_ns).then(|| Job {
            priority: priority(self.limits, run_ns, 0),
            effort: Effort::LEAST,
            round: 0,
            run_ns,
            check,
            site,
        })
    }

    fn work(&self, job: Job, thread: u32, goals_per_thread: u32) -> Vec<Job> {
        let passages = self.prospects.nesting.passages_round(job.check);
        if passages
            .chain([job.check])
            .any(|it| self.findings().drop_whole(it))
        {
            return Vec::new();
        }
        let Some((progress, was_tried)) = self.advance(job, thread, goals_per_thread) else {
            return Vec::new();
        };
        let proofs = progress.decisions().iter().filter_map(|it| {
            let prover = self.goals.prover;
            (prover.verify(it, None).ok()).filter(|_| prover.obstacle_to(&it.skip).is_none())
        });
        let proofs: Vec<Proof> = proofs.collect();
        let is_open = !(progress.is_complete() && proofs.len() == progress.decisions().len())
            && progress.outcome != Outcome::Inactive;
        if !proofs.is_empty() {
            let mut findings = self.findings();
            findings.proofs.insert((job.check, job.site), proofs);
            if job.site.is_some() && !is_open {
                *findings.won_ns.entry(job.check).or_default() += job.run_ns;
            }
        }
        if job.site.is_some() && is_open && !self.time_left().is_zero() {
            let deadline = Instant::now() + GLANCE.min(self.time_left());
            self.goals.ask_if_caller_can_establish(job.check, deadline);
        }
        let next = progress.next.filter(|&next| was_tried || next > job.effort);
        let mut more = Vec::from_iter(next.map(|effort| Job {
            priority: priority(self.limits, job.run_ns, job.round + 1),
            round: job.round + 1,
            effort,
            ..job
        }));
        if is_open && job.site.is_none() && job.round == 0 && !self.time_left().is_zero() {
            more.extend(self.site_jobs(job.check));
        }
        more
    }

    /// Makes the try, unless an earlier run has, or the goal is not worth more time. Says which.
    fn advance(&self, job: Job, thread: u32, goals_per_thread: u32) -> Option<(Progress, bool)> {
        let (goal, won_ns) = match job.site {
            Some(site) => (Goal::Site(job.check, site), None),
            None => (
                Goal::Check(job.check),
                self.findings().won_ns.get(&job.check).copied(),
            ),
        };
        if self.time_left().is_zero() {
            return self.goals.peek(goal).map(|progress| (progress, false));
        }
        let earlier = self.goals.recall(goal);
        let (next, spent) = (earlier.as_ref())
            .map_or((Some(Effort::LEAST), Duration::ZERO), |it| {
                (it.next, it.spent)
            });
        let at_stake_ns = job.run_ns.saturating_sub(won_ns.unwrap_or(0));
        let allowance = self
            .limits
            .expected_saving(at_stake_ns)
            .saturating_sub(spent);
        if next != Some(job.effort) || allowance < SHORTEST_PROOF {
            return earlier.map(|progress| (progress, false));
        }
        let turn = match (job.site, job.round) {
            (None, 0) => GLANCE,
            (None, round) => turn(round - 1, self.time_left(), goals_per_thread),
            (Some(_), round) => turn(round, self.time_left(), goals_per_thread),
        };
        let (began, deadline) = (Instant::now(), self.started + self.limits.budget);
        let progress = self
            .goals
            .decide(goal, job.effort, allowance.min(turn), deadline);
        self.findings().timeline.push(TimelineSpan {
            track: Track::Solver(thread),
            check: job.check,
            start_ns: super::nanoseconds(began - self.started),
            duration_ns: super::nanoseconds(began.elapsed()),
        });
        Some((progress, true))
    }

    fn site_jobs(&self, check: CheckId) -> Vec<Job> {
        let callers = self.goals.callers(check);
        let times = credit::run_ns_by_caller(&self.prospects.at_stake, check, &callers);
        let mut sites: BTreeMap<SiteId, u64> = (callers.iter().zip(times))
            .filter_map(|(caller, run_ns)| Some((caller.site?, run_ns)))
            .collect();
        sites.retain(|_, run_ns| {
            self.limits
                .pay_for_entry(*run_ns, self.prospects.at_stake.run_ns())
        });
        let job = |(site, run_ns)| self.first_job(check, Some(site), run_ns);
        sites.into_iter().filter_map(job).collect()
    }

    fn time_left(&self) -> Duration {
        self.limits.budget.saturating_sub(self.started.elapsed())
    }

    fn findings(&self) -> MutexGuard<'_, Findings> {
        self.findings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Each try costs twice the last, and is about half as likely to succeed. Where costs are ignored,
/// every goal gets a try before any gets another.
fn priority(limits: Limits, run_ns: u64, round: u32) -> Priority {
    match limits.prune_all {
        true => (Reverse(round), run_ns),
        false => (Reverse(0), run_ns.unbounded_shr(2 * round)),
    }
}

/// How long a try may take, so that no goal keeps the others from theirs.
fn turn(round: u32, time_left: Duration, goals_per_thread: u32) -> Duration {
    let share = time_left / goals_per_thread.max(1) / TRIES_IN_A_SHARE;
    let doubled = SHORTEST_TURN.saturating_mul(2u32.saturating_pow(round));
    share.max(doubled).min(time_left)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turn_shrinks_with_the_crowd_and_grows_with_each_try() {
        let seconds = |round, goals| turn(round, Duration::from_secs(60), goals).as_secs();
        assert_eq!([1, 3, 100].map(|goals| seconds(0, goals)), [15, 5, 2]);
        assert_eq!(
            [0, 1, 4, 99].map(|round| seconds(round, 100)),
            [2, 4, 32, 60]
        );
    }

    #[test]
    fn a_hot_site_comes_before_its_checks_second_try_and_that_before_a_cold_check() {
        let limits = Limits {
            prune_all: false,
            horizon: 1000,
            budget: Duration::MAX,
        };
        let order = [(900, 0), (1000, 1), (100, 0), (1000, 2)];
        let priorities = order.map(|(run_ns, round)| priority(limits, run_ns, round));
        assert!(priorities.is_sorted_by(|a, b| a > b), "{priorities:?}");
    }
}
