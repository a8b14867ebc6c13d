//! The gate on what the checks that stay cost.

use anyhow::{Result, ensure};

use super::failure::Failure;
use crate::formats::report::Cost;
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
    let counted = || {
        (last.report.checks.iter())
            .filter(|it| !it.source.in_test_code && !it.cost.below_resolution)
    };
    let percent = percent_left(last.report.run_ns, counted().map(|it| &it.cost));
    let finding = format!(
        "the checks that stay take {percent:.1}% of the pruned run, and the limit is {limit}%"
    );
    let Some(worst) = counted()
        .max_by_key(|it| it.cost.remaining_ns())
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

/// The share of the pruned run that is spent in checks.
fn percent_left<'a>(run_ns: u64, costs: impl Iterator<Item = &'a Cost> + Clone) -> f64 {
    let pruned_run_ns = run_ns.saturating_sub(costs.clone().map(|it| it.saved_ns).sum());
    let left_ns: u64 = costs.map(Cost::remaining_ns).sum();
    100.0 * left_ns as f64 / pruned_run_ns.max(left_ns).max(1) as f64
}

#[test]
fn what_is_saved_counts_neither_as_a_check_nor_as_part_of_the_run() {
    let costs = [(600, 500), (100, 0)].map(|(total_ns, saved_ns)| Cost {
        total_ns,
        saved_ns,
        ..Cost::default()
    });
    assert_eq!(percent_left(1500, costs.iter()), 20.0);
    assert_eq!(percent_left(600, costs.iter()), 100.0);
    assert_eq!(percent_left(0, [].iter()), 0.0);
}
