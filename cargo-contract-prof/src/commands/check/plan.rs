//! The gate on the plan of the hardened build.

use anyhow::Result;

use super::failure::Failure;
use crate::build::Builder;
use crate::formats::plan::Plan;
use crate::harden::{Gap, GapKind, Hardened, PLAN};
use crate::prune_report::why_vanished;
use crate::ui;
use crate::workspace::Workspace;
use crate::workspace::request::Request;
use crate::workspace::sources::Sources;

const UPDATE: &str = "`cargo contract-prof harden` updates the plan.";

/// A check that the plan does not know is only warned of. The caller holds the workspace's lock.
pub fn check_plan(workspace: &Workspace) -> Result<Vec<Failure>> {
    let Some(plan) = Plan::read(workspace)? else {
        return Ok(Vec::new());
    };
    if let Some(why) = why_vanished(workspace, &plan.build.configuration) {
        let message = format!("{PLAN} is for a build that is gone: {why}.\n{UPDATE}");
        return Ok(vec![Failure {
            message,
            file: PLAN.to_owned(),
            line: None,
        }]);
    }
    let request = Request::for_stored(workspace, &plan.build)?;
    let sources = Sources::current(workspace, &[&request])?;
    let hardened = Hardened::verify(&Builder::new(workspace, &sources, &request), &plan, &[])?;
    let (new, amiss): (Vec<_>, Vec<_>) =
        (hardened.gaps.iter()).partition(|it| it.kind == GapKind::Unmeasured);
    new.iter().for_each(ui::warn);
    if amiss.is_empty() {
        ui::status("Verified", PLAN);
    }
    let failure = |gap: &Gap| Failure {
        message: format!("{gap}\n{UPDATE}"),
        file: gap.check.position.file.clone(),
        line: Some(gap.check.position.line),
    };
    Ok(amiss.into_iter().map(failure).collect())
}
