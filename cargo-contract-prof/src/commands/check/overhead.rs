//! The gate on what the checks that stay cost.

use anyhow::{Result, ensure};

use super::failure::Failure;
use crate::formats::report::CheckReport;
use crate::runs::LastReport;
use crate::ui;
use crate::workspace::Workspace;
use crate::workspace::sources::Sources;

/// Checks below the clock's resolution are not counted: their times are only upper bounds.
pub fn check_overhead(
    workspace: &Workspace,
    sources: &Sources,
    limit: f64,
) -> Result<Option<Failure>> {
    let last = LastReport::load(workspace)?;
    ensure!(
        Sources::stored(workspace, &last.sources)
            .is_some_and(|it| it.fingerprint == sources.fingerprint),
        "`--max-overhead` needs a profile of the sources as they are now; run `cargo contract-prof {}` first",
        last.report.command
    );
    let left_ns = |it: &CheckReport| it.cost.remaining_ns();
    let counted = || {
        (last.report.checks.iter())
            .filter(|it| !it.source.in_test_code && !it.cost.below_resolution)
    };
    let pruned_run_ns = last
        .report
        .run_ns
        .saturating_sub(counted().map(|it| it.cost.saved_ns).sum());
    let all_left_ns: u64 = counted().map(left_ns).sum();
    let percent = 100.0 * all_left_ns as f64 / pruned_run_ns.max(all_left_ns).max(1) as f64;
    let finding = format!(
        "the checks that stay take {percent:.1}% of the pruned run, and the limit is {limit}%"
    );
    let Some(worst) = counted()
        .max_by_key(|it| left_ns(it))
        .filter(|_| percent > limit)
    else {
        ui::status("Measured", finding);
        return Ok(None);
    };
    let place = &worst.source.position;
    Ok(Some(Failure {
        message: format!(
            "{finding}\nThe costliest is `{}`; see `cargo contract-prof show {place}`.",
            worst.source.condition
        ),
        file: place.file.clone(),
        line: Some(place.line),
    }))
}
