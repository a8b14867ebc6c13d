//! Warnings about contracts that say less than they seem to.

use std::time::{Duration, Instant};

use contract_prof_instrument::{CheckId, CheckKind};

use super::savings::Limits;
use crate::formats::report::Report;
use crate::profile::Profile;
use crate::solve::prover::CachedProver;
use crate::view::figures::counted;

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
/// unless stakes are ignored it gets a moment only, and the next run goes on from there.
pub fn add_proved(report: &mut Report, solver: &CachedProver, limits: Limits, spent: Duration) {
    const MOMENT: Duration = Duration::from_secs(1);
    let left = limits.budget.saturating_sub(spent);
    let allowance = if limits.prune_all {
        left
    } else {
        left.min(MOMENT)
    };
    let last_start = Instant::now() + allowance;
    let mut checks: Vec<_> = report.checks.iter_mut().collect();
    checks.retain(|it| !it.source.in_test_code && solver.inventory.is_clause(it.source.id));
    // A precondition that nothing satisfies ends a run at its first evaluation.
    checks.retain(|it| it.source.kind == CheckKind::Ensures || it.cost.evaluations <= 1);
    for check in checks {
        check
            .vacuity
            .extend(solver.vacuity(check.source.id, last_start));
    }
}
