//! Spends the solver's time where the program's is. The next try is always the one that may save
//! most for what it costs, so a hot call site comes before a long search for a general proof.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use contract_prof_instrument::{CheckId, SiteId};
use contract_prof_prover::{Effort, Outcome};

use super::credit;
use super::goals::{Goals, Progress};
use super::job::{Crowd, GLANCE, Job};
use super::limits::{Limits, SHORTEST_PROOF};
use super::prospects::Prospects;
use crate::formats::report::{TimelineSpan, Track};
use crate::parallel::{self, queue};
use crate::solve::proofs::Proof;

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
    /// For each check, the time in one run that proofs have already won.
    won_ns: BTreeMap<CheckId, u64>,
    timeline: Vec<TimelineSpan>,
}

impl Findings {
    fn drop_whole(&self, check: CheckId) -> bool {
        let mut proofs = self.proofs.get(&(check, None)).into_iter().flatten();
        proofs.any(|it| it.skip().is_total())
    }
}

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
        let crowd = Mutex::new(Crowd::default());
        let crowd = || crowd.lock().unwrap_or_else(PoisonError::into_inner);
        jobs.iter().for_each(|job| crowd().add(job));
        queue::drain("Proving", parallel::threads(), jobs, |job, thread| {
            let share = crowd().share_of(&job);
            let more = self.work(job, thread, share);
            crowd().remove(&job);
            more.iter().for_each(|job| crowd().add(job));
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
        let job = || Job::first(check, site, run_ns).ranked(self.limits);
        self.limits.pay_for_proof(run_ns).then(job)
    }

    fn work(&self, job: Job, thread: u32, share: f64) -> Vec<Job> {
        let passages = self.prospects.nesting.passages_round(job.check);
        if passages
            .chain([job.check])
            .any(|it| self.findings().drop_whole(it))
        {
            return Vec::new();
        }
        let Some((progress, was_tried)) = self.advance(job, thread, share) else {
            return Vec::new();
        };
        let proofs = progress.decisions().iter().filter_map(|it| {
            let prover = self.goals.prover;
            (prover.verify(it, None).ok()).filter(|_| prover.obstacle_to(&it.skip).is_none())
        });
        let proofs: Vec<Proof> = proofs.collect();
        let is_open = !(progress.is_complete() && proofs.len() == progress.decisions().len())
            && progress.outcome != Outcome::Inactive;
        let is_direct = |it: &Proof| it.skip().route.len() <= 1;
        let is_won = !proofs.is_empty() && (!is_open || proofs.iter().any(is_direct));
        if !proofs.is_empty() {
            let mut findings = self.findings();
            findings.proofs.insert((job.check, job.site), proofs);
            *findings.won_ns.entry(job.check).or_default() += u64::from(is_won) * job.run_ns;
        }
        if job.site.is_some() && is_open && !is_won && !self.time_left().is_zero() {
            let deadline = Instant::now() + GLANCE.min(self.time_left());
            self.goals.ask_if_caller_can_establish(job.check, deadline);
        }
        // A better proof of what is won already would save too little more.
        let is_worth_more = !is_won || self.limits.prune_all;
        let next =
            (progress.next).filter(|&next| is_worth_more && (was_tried || next > job.effort));
        let mut more = Vec::from_iter(next.map(|effort| {
            Job {
                round: job.round + 1,
                effort,
                ..job
            }
            .ranked(self.limits)
        }));
        if is_open && job.site.is_none() && job.round == 0 && !self.time_left().is_zero() {
            more.extend(self.site_jobs(job.check));
        }
        more
    }

    /// Makes the try, unless an earlier run has, or the goal is not worth more time. Says which.
    fn advance(&self, job: Job, thread: u32, share: f64) -> Option<(Progress, bool)> {
        let goal = job.goal();
        if self.time_left().is_zero() {
            return self.goals.peek(goal).map(|progress| (progress, false));
        }
        let earlier = self.goals.recall(goal);
        let (next, spent) = (earlier.as_ref())
            .map_or((Some(Effort::LEAST), Duration::ZERO), |it| {
                (it.next, it.spent)
            });
        let allowance = (self.limits.expected_saving(self.left_ns(job))).saturating_sub(spent);
        if next != Some(job.effort) || allowance < SHORTEST_PROOF {
            return earlier.map(|progress| (progress, false));
        }
        let turn = job.turn(self.time_left(), share);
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

    /// The part of a goal's time that no proof has won yet, for its own check or for one round it.
    fn left_ns(&self, job: Job) -> u64 {
        let Prospects {
            nesting, at_stake, ..
        } = self.prospects;
        let findings = self.findings();
        let won = |check| {
            let won_ns = findings.won_ns.get(&check).copied().unwrap_or(0);
            (won_ns as f64 / credit::run_ns(at_stake, check).max(1) as f64).min(1.0)
        };
        let own = if job.site.is_none() {
            won(job.check)
        } else {
            0.0
        };
        let round = nesting.share_gone(job.check, None, &won);
        (job.run_ns as f64 * (1.0 - own) * (1.0 - round)) as u64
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
