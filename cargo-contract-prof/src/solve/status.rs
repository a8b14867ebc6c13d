//! Whether stored decisions hold in the build at hand. Nothing in the prune file is trusted.

use std::sync::OnceLock;

use contract_prof_instrument::{Check, Inventory, Skip};
use contract_prof_prover::{Decision, NOT_COMPILED};

use super::decisions::Decisions;
use super::prover::CachedProver;
use crate::parallel::queue;
use crate::workspace::Workspace;

/// What a stored decision is worth in one build.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It has been proved again.
    Holds,
    /// Its check, or a call that it needs, is not compiled in this build.
    NotBuilt,
    /// It cannot hold in any build, for this reason.
    Void(String),
    /// It does not hold in this build, for this reason.
    Stale(String),
    /// The prover cannot look at it, for this reason.
    Unseen(String),
}

impl Standing {
    /// Why a check that was meant to be skipped stays.
    pub fn fault(&self) -> Option<&str> {
        match self {
            Standing::Holds | Standing::NotBuilt => None,
            Standing::Void(why) | Standing::Stale(why) | Standing::Unseen(why) => Some(why),
        }
    }
}

/// Why a check must never be pruned, whatever can be proved.
pub fn protection(workspace: &Workspace, check: &Check) -> Option<&'static str> {
    if check.in_test_code {
        Some("test code is never pruned")
    } else if workspace.settings.keeps(check) {
        Some("the `keep` setting names it")
    } else if workspace.settings.excludes(&check.position.file) {
        Some("the `exclude` setting names its file")
    } else {
        None
    }
}

/// What can be told about a skip from the sources alone: why it is void, or the files that it needs.
pub fn needed_files<'a>(
    workspace: &Workspace,
    inventory: &'a Inventory,
    skip: &Skip,
) -> Result<Vec<&'a str>, String> {
    let check = inventory
        .check(skip.check)
        .ok_or("its check has been edited, moved or removed")?;
    if let Some(why) = protection(workspace, check) {
        return Err(why.to_owned());
    }
    let mut files = vec![check.position.file.as_str()];
    for &site in &skip.route {
        let site = inventory
            .site(site)
            .ok_or("a call that it is about has been edited or removed")?;
        files.push(&site.position.file);
    }
    inventory.can_apply(skip)?;
    Ok(files)
}

/// The standing of each decision.
pub fn standings(
    workspace: &Workspace,
    solver: &CachedProver,
    decisions: &[&Decision],
) -> Vec<Standing> {
    let results: Vec<OnceLock<Standing>> = vec![OnceLock::new(); decisions.len()];
    let jobs = (0..decisions.len()).collect();
    queue::drain("Verifying", workspace.flags.threads(), jobs, |index, _| {
        results[index].get_or_init(|| standing(workspace, solver, decisions[index]));
        Vec::new()
    });
    let mut results: Vec<Standing> = results
        .into_iter()
        .filter_map(OnceLock::into_inner)
        .collect();
    let holding = decisions
        .iter()
        .zip(&results)
        .filter(|(_, it)| **it == Standing::Holds);
    let holding: Decisions = holding.map(|(decision, _)| (*decision).clone()).collect();
    for (decision, standing) in decisions.iter().zip(&mut results) {
        if *standing == Standing::Holds && !holding.leave_unread(solver, decision.skip.check) {
            *standing = Standing::Stale("a check that stays reads the captured value".to_owned());
        }
    }
    results
}

fn standing(workspace: &Workspace, solver: &CachedProver, decision: &Decision) -> Standing {
    let skip = &decision.skip;
    let files = match needed_files(workspace, solver.inventory, skip) {
        Ok(files) => files,
        Err(why) => return Standing::Void(why),
    };
    if !files
        .iter()
        .all(|&file| solver.analysis.files.contains(file))
    {
        return Standing::NotBuilt;
    }
    if let Some(why) = solver.blind_spot(skip) {
        return Standing::Unseen(why.clone());
    }
    match solver.verify(decision).result {
        Ok(()) => Standing::Holds,
        Err(why) if why == NOT_COMPILED || solver.is_inactive(skip.check) => Standing::NotBuilt,
        Err(why) => Standing::Stale(why),
    }
}
