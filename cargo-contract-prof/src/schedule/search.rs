//! Spends the solver's time where it pays: a cheap try at every goal, costliest first, before a
//! dearer try at any. The answers are left in the solver.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use contract_prof_instrument::{CheckId, SiteId};
use contract_prof_prover::{Effort, Goal, Outcome};

use super::savings::{self, LEAST_STAKE, Limits};
use crate::formats::report::{TimelineSpan, Track};
use crate::parallel::queue;
use crate::profile::Profile;
use crate::solve::prover::{CachedProver, Progress};

/// A first try is never broken off before this, and each later one gets twice as long.
const SHORTEST_TURN: Duration = Duration::from_secs(2);
/// A goal's share of the time that is left is for about so many tries, its call sites' included.
const TRIES_IN_A_SHARE: u32 = 4;

/// Hands out one run's budget.
pub struct Schedule<'a, 's> {
    solver: &'a CachedProver<'s>,
    profile: &'a Profile,
    limits: Limits,
    started: Instant,
    /// For each check, the time in one run that proofs for single sites have already won.
    won_ns: Mutex<BTreeMap<CheckId, u64>>,
    timeline: Mutex<Vec<TimelineSpan>>,
}

/// One try at a goal. The greatest goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Job {
    /// The number of earlier tries.
    round: Reverse<u32>,
    /// A check's own try goes before those of call sites, which can be many.
    is_whole: bool,
    run_ns: u64,
    check: CheckId,
    site: Option<SiteId>,
    effort: Effort,
}

impl<'a, 's> Schedule<'a, 's> {
    /// The budget runs from `started`.
    pub fn new(
        solver: &'a CachedProver<'s>,
        profile: &'a Profile,
        limits: Limits,
        started: Instant,
    ) -> Self {
        Schedule {
            solver,
            profile,
            limits,
            started,
            won_ns: Mutex::default(),
            timeline: Mutex::default(),
        }
    }

    /// Works on these checks and their call sites, until each is decided or not worth more.
    pub fn run(&self, checks: impl Iterator<Item = CheckId>, threads: usize) {
        let jobs: Vec<Job> = checks
            .filter_map(|check| self.first_job(check, None, savings::run_ns(self.profile, check)))
            .collect();
        let open = AtomicUsize::new(jobs.len());
        queue::drain("Proving", threads, jobs, |job, thread| {
            let goals_per_thread = open
                .load(Relaxed)
                .div_ceil(threads)
                .try_into()
                .unwrap_or(u32::MAX);
            let more = self.work(job, thread, goals_per_thread);
            open.fetch_add(more.len(), Relaxed);
            open.fetch_sub(1, Relaxed);
            more
        });
    }

    /// When each try began and ended.
    pub fn into_timeline(self) -> Vec<TimelineSpan> {
        self.timeline.into_inner().unwrap_or_default()
    }

    fn first_job(&self, check: CheckId, site: Option<SiteId>, run_ns: u64) -> Option<Job> {
        (self.limits.stake(run_ns) >= LEAST_STAKE).then_some(Job {
            round: Reverse(0),
            is_whole: site.is_none(),
            effort: Effort::LEAST,
            run_ns,
            check,
            site,
        })
    }

    fn work(&self, job: Job, thread: u32, goals_per_thread: u32) -> Vec<Job> {
        let whole = || self.solver.recall(Goal::Check(job.check));
        if Instant::now() >= self.started + self.limits.budget
            || whole().is_some_and(|it| it.is_complete())
        {
            return Vec::new();
        }
        let Some((progress, was_tried)) = self.advance(job, thread, goals_per_thread) else {
            return Vec::new();
        };
        let next = progress.next.filter(|&next| was_tried || next > job.effort);
        let mut more = Vec::from_iter(next.map(|effort| Job {
            round: Reverse(job.round.0 + 1),
            effort,
            ..job
        }));
        let is_open = !progress.is_complete() && progress.outcome != Outcome::Inactive;
        match job.site {
            None if is_open && job.round.0 == 0 => more.extend(self.site_jobs(job.check)),
            Some(_) if !progress.decisions().is_empty() => {
                *lock(&self.won_ns).entry(job.check).or_default() += job.run_ns;
            }
            _ => {}
        }
        more
    }

    /// Makes the try, unless an earlier run has, or the goal's stake is spent. Says which.
    fn advance(&self, job: Job, thread: u32, goals_per_thread: u32) -> Option<(Progress, bool)> {
        let (goal, won_ns) = match job.site {
            Some(site) => (Goal::Site(job.check, site), 0),
            None => (
                Goal::Check(job.check),
                lock(&self.won_ns).get(&job.check).copied().unwrap_or(0),
            ),
        };
        let earlier = self.solver.recall(goal);
        let (next, spent) = (earlier.as_ref())
            .map_or((Some(Effort::LEAST), Duration::ZERO), |it| {
                (it.next, it.spent)
            });
        let allowance = self
            .limits
            .stake(job.run_ns.saturating_sub(won_ns))
            .saturating_sub(spent);
        if next != Some(job.effort) || allowance < LEAST_STAKE {
            return earlier.map(|progress| (progress, false));
        }
        let deadline = self.started + self.limits.budget;
        let turn = turn(
            job.round.0,
            deadline.saturating_duration_since(Instant::now()),
            goals_per_thread,
        );
        let (progress, began) = self
            .solver
            .decide(goal, job.effort, allowance.min(turn), deadline);
        lock(&self.timeline).push(TimelineSpan {
            track: Track::Solver(thread),
            check: job.check,
            start_ns: (began - self.started).as_nanos() as u64,
            duration_ns: (progress.spent - spent).as_nanos() as u64,
        });
        Some((progress, true))
    }

    fn site_jobs(&self, check: CheckId) -> Vec<Job> {
        let callers = self.solver.callers(check);
        let times = savings::run_ns_by_caller(self.profile, check, &callers);
        let sites: BTreeMap<SiteId, u64> = (callers.iter().zip(times))
            .filter_map(|(caller, run_ns)| Some((caller.site?, run_ns)))
            .collect();
        (sites
            .into_iter()
            .filter_map(|(site, run_ns)| self.first_job(check, Some(site), run_ns)))
        .collect()
    }
}

/// How long a try may take, so that no goal keeps the others from theirs.
fn turn(round: u32, time_left: Duration, goals_per_thread: u32) -> Duration {
    let share = time_left / goals_per_thread.max(1) / TRIES_IN_A_SHARE;
    share.max(SHORTEST_TURN.saturating_mul(2u32.saturating_pow(round)))
}

fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics while it is held")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turn_shrinks_with_the_crowd_and_grows_with_each_try() {
        let seconds = |round, goals| turn(round, Duration::from_secs(60), goals).as_secs();
        assert_eq!([1, 3, 100].map(|goals| seconds(0, goals)), [15, 5, 2]);
        assert_eq!([0, 1, 4].map(|round| seconds(round, 100)), [2, 4, 32]);
    }
}
