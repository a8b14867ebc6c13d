//! The step that ends every command that profiles.

use anyhow::Result;

use crate::cli::TestCodeFlag;
use crate::runs::{LastReport, Run};
use crate::schedule::Limits;
use crate::ui::{self, Verbosity};
use crate::workspace::Workspace;
use crate::workspace::sources::Sources;
use crate::{schedule, view};

/// The number of checks in the table that ends a run. `report` shows them all.
const SUMMARY_ROWS: usize = 12;

/// Decides a run, keeps its report, and prints the summary on stderr.
pub fn decide_and_summarize(
    workspace: &Workspace,
    sources: &Sources,
    run: &Run,
    limits: Limits,
    shown: TestCodeFlag,
) -> Result<()> {
    let mut last = LastReport {
        sources: sources.identity.clone(),
        report: schedule::decide(workspace, sources, run, limits)?,
    };
    last.store(workspace)?;
    if ui::verbosity() > Verbosity::Quiet {
        let report = shown.filter(last.report);
        ui::eprint(&format!(
            "\n{}",
            view::summary(&report, ui::width(), Some(SUMMARY_ROWS))
        ));
    }
    Ok(())
}
