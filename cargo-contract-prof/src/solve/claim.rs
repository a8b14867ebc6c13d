//! What the sources alone say of a stored decision. Nothing in the prune file is trusted.

use std::collections::BTreeSet;

use contract_prof_instrument::{Check, Inventory, Skip};
use contract_prof_prover::Decision;

use super::moved::Moves;
use super::status::Status;
use crate::build::Builder;
use crate::formats::prune::{PruneFile, PrunedBuild, StoredDecision};
use crate::workspace::Workspace;

/// A stored decision, read against the sources of one build.
#[derive(Debug)]
pub struct Claim<'a> {
    /// The decision.
    pub stored: &'a StoredDecision,
    /// Whether it was made for this build.
    pub is_home: bool,
    /// What there is to verify.
    pub reading: Reading,
}

/// What a stored decision means today.
#[derive(Debug)]
pub enum Reading {
    /// What it says.
    AsStored(Decision),
    /// Its code is not where it was, and may have become one of these.
    Moved(Vec<Decision>),
    /// There is nothing to ask the prover.
    Settled(Status),
}

impl<'a> Claim<'a> {
    /// Every decision, whichever build it was made for. This build's own come first.
    pub fn all(builder: &Builder, file: &'a PruneFile) -> Vec<Claim<'a>> {
        let mut claims = Claim::of(builder, file.builds.iter());
        claims.sort_by_key(|claim| !claim.is_home);
        claims
    }

    /// The decisions of some of a file's builds.
    pub fn of(builder: &Builder, builds: impl Iterator<Item = &'a PrunedBuild>) -> Vec<Claim<'a>> {
        let moves = Moves::new(&builder.sources.inventory);
        let mut claims = Vec::new();
        for build in builds {
            let is_home = builder.request.is_home_of(build);
            let decided: BTreeSet<Skip> = (build.decisions.iter())
                .map(|it| it.decision.skip())
                .collect();
            claims.extend(build.decisions.iter().map(|stored| Claim {
                stored,
                is_home,
                reading: read(builder, stored, &moves, &decided),
            }));
        }
        claims
    }

    /// The decisions that the prover would be asked about.
    pub fn decisions(&self) -> &[Decision] {
        match &self.reading {
            Reading::AsStored(decision) => std::slice::from_ref(decision),
            Reading::Moved(decisions) => decisions,
            Reading::Settled(_) => &[],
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

/// The files that hold a skip's check and its calls.
pub fn files_of<'a>(inventory: &'a Inventory, skip: &Skip) -> Vec<&'a str> {
    let own = inventory.check(skip.check).map(|check| &check.position);
    let calls = skip.route.iter().filter_map(|&site| inventory.site(site));
    let positions = own.into_iter().chain(calls.map(|site| &site.position));
    positions.map(|it| it.file.as_str()).collect()
}

/// Why a decision is lost with the code that it names.
pub const GONE: &str = "its check, or a call that it is about, has been edited or removed";

fn read(
    builder: &Builder,
    stored: &StoredDecision,
    moves: &Moves,
    decided: &BTreeSet<Skip>,
) -> Reading {
    let (workspace, inventory) = (builder.workspace, &builder.sources.inventory);
    let decision = Decision::from(&stored.decision);
    let skip = &decision.skip;
    let protection = |skip: &Skip| protection(workspace, inventory.check(skip.check)?);
    if let Some(why) = protection(skip) {
        return Reading::Settled(Status::Void(why.to_owned()));
    }
    let is_whole = files_of(inventory, skip).len() == 1 + skip.route.len();
    let why = match inventory.can_apply(skip) {
        Ok(()) if is_whole => return Reading::AsStored(decision),
        Err(why) if is_whole => why,
        _ => GONE.to_owned(),
    };
    if let Some(why) = unread_file(builder, stored) {
        return Reading::Settled(Status::Undetermined(why));
    }
    let mut guesses = moves.guesses(stored);
    guesses.retain(|it| protection(&it.skip).is_none() && !decided.contains(&it.skip));
    match guesses.is_empty() {
        true => Reading::Settled(Status::Void(why)),
        false => Reading::Moved(guesses),
    }
}

/// Why discovery may have missed a decision's code. It does not get past a file that it cannot
/// parse, so any file that exists and was not reached may lie behind that one.
fn unread_file(builder: &Builder, stored: &StoredDecision) -> Option<String> {
    let inventory = &builder.sources.inventory;
    let first = inventory.warnings().first()?;
    let warning_for = |file: &str| {
        let own = inventory.warnings().iter().find(|it| it.file == file);
        let was_reached = inventory.files().any(|(name, _)| name == file);
        let is_deleted = matches!(builder.workspace.path_of(file).try_exists(), Ok(false));
        own.or((!was_reached && !is_deleted).then_some(first))
    };
    let calls = stored.calls.iter().map(|call| &call.file);
    let mut files = calls.chain([&stored.file]);
    // Format 1 does not say where the calls are.
    let has_unknown_files = stored.calls.len() < stored.decision.route.len();
    let warning = (files.find_map(|it| warning_for(it))).or(has_unknown_files.then_some(first))?;
    Some(format!("{} cannot be read", warning.file))
}
