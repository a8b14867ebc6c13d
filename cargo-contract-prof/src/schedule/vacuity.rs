//! Warnings about contracts that say less than they seem to.

use std::time::{Duration, Instant};

use contract_prof_instrument::{CheckId, CheckKind};
use contract_prof_prover::Prover;

use super::Limits;
use crate::figures::counted;
use crate::formats::report::Report;
use crate::profile::Profile;
use crate::solve::prover::{CachedProver, Lasts};
use crate::solve::question::Question;

/// The warning for a check whose quantifier met no item in so many of its evaluations.
pub fn of_quantifier(evaluations: u64, idle: u64) -> Option<String> {
    (idle > 0 && idle >= evaluations).then(|| {
        let evaluations = counted(evaluations, "evaluation");
        format!("its quantifier had no item to test in {evaluations}")
    })
}

/// The warning for a check whose quantifier met no item in a whole run.
pub fn in_profile(profile: &Profile, check: CheckId) -> Option<String> {
    let count = |id| Some(profile.checks.get(&id)?.measure.evaluations);
    of_quantifier(count(check)?, count(check.idle())?)
}

/// Adds what the solver can prove, within what is left of the budget. No saving pays for this, so
/// without `--prune-all` it gets a moment only, and the next run goes on from there.
pub fn add_proved(report: &mut Report, prover: &CachedProver, limits: Limits, spent: Duration) {
    const MOMENT: Duration = Duration::from_secs(1);
    let left = limits.budget.saturating_sub(spent);
    let allowance = if limits.prune_all {
        left
    } else {
        left.min(MOMENT)
    };
    let last_start = Instant::now() + allowance;
    let mut checks: Vec<_> = report.checks.iter_mut().collect();
    checks.retain(|it| !it.source.in_test_code && prover.inventory.is_clause(it.source.id));
    // A precondition that nothing satisfies ends a run at its first evaluation.
    checks.retain(|it| it.source.kind == CheckKind::Ensures || it.cost.evaluations <= 1);
    for check in checks {
        check
            .vacuity
            .extend(proved(prover, check.source.id, last_start));
    }
}

/// How a clause of a contract is vacuous. No new question is begun after `last_start`.
fn proved(prover: &CachedProver, check: CheckId, last_start: Instant) -> Option<String> {
    /// The solver's count of steps ends the question long before this.
    const LONGEST: Duration = Duration::from_secs(5);
    let question = Question::Vacuity(check);
    if Instant::now() > last_start {
        return prover.peek::<(_, bool)>(question)?.0;
    }
    let ask = |prover: &Prover| {
        let deadline = Instant::now() + LONGEST;
        (prover.vacuity(check, deadline), Instant::now() < deadline)
    };
    prover
        .answer(question, ask, |(_, was_in_time)| {
            Lasts::if_fact(*was_in_time)
        })
        .ok()?
        .0
}
