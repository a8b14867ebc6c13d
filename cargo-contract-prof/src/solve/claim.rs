//! What the sources alone say of a stored decision. Nothing in the prune file is trusted.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use contract_prof_instrument::{Check, Inventory, Skip};
use contract_prof_prover::Decision;

use super::moved::Moves;
use super::status::Status;
use crate::build::Builder;
use crate::formats::prune::{PruneFile, PrunedBuild, StoredDecision};
use crate::workspace::Workspace;
use crate::workspace::dependency_file::DependencyFile;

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
        let reader = Reader {
            moves: Moves::new(&builder.sources.inventory),
            locked: OnceCell::new(),
            builder,
        };
        let mut claims = Vec::new();
        for build in builds {
            let is_home = builder.request.is_home_of(build);
            let decided: BTreeSet<Skip> = (build.decisions.iter())
                .map(|it| it.decision.skip())
                .collect();
            claims.extend(build.decisions.iter().map(|stored| Claim {
                stored,
                is_home,
                reading: reader.read(stored, is_home, &decided),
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

/// The files whose crates are read to verify some claims.
pub fn files_to_read<'a>(inventory: &'a Inventory, claims: &[Claim]) -> BTreeSet<&'a str> {
    let open = claims.iter().filter(|it| !it.decisions().is_empty());
    let needed: BTreeSet<&String> = open.flat_map(|it| &it.stored.needs).collect();
    let others = (inventory.checks()).filter(|it| needed.contains(&it.package.name));
    let decisions = claims.iter().flat_map(Claim::decisions);
    (decisions.flat_map(|it| files_of(inventory, &it.skip)))
        .chain(others.map(|it| it.position.file.as_str()))
        .collect()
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

struct Reader<'a> {
    builder: &'a Builder<'a>,
    moves: Moves<'a>,
    locked: OnceCell<Option<BTreeSet<(String, String)>>>,
}

impl Reader<'_> {
    /// `decided` are the skips of its build, which are no places for it to move to.
    fn read(&self, stored: &StoredDecision, is_home: bool, decided: &BTreeSet<Skip>) -> Reading {
        let (workspace, inventory) = (self.builder.workspace, &self.builder.sources.inventory);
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
        if stored
            .files()
            .any(|file| self.is_of_another_build(file, is_home))
        {
            return Reading::Settled(Status::NotBuilt);
        }
        if let Some(file) = self.unread_file(stored) {
            return Reading::Settled(Status::Undetermined(format!("{file} cannot be read")));
        }
        let mut guesses = self.moves.guesses(stored);
        guesses.retain(|it| protection(&it.skip).is_none() && !decided.contains(&it.skip));
        match guesses.is_empty() {
            true => Reading::Settled(Status::Void(why)),
            false => Reading::Moved(guesses),
        }
    }

    /// Only the dependencies of the build at hand have been read. The lock file tells which others
    /// are left, and a new version of one is for its own build to look at.
    fn is_of_another_build(&self, file: &str, is_home: bool) -> bool {
        let Some(DependencyFile { name, version, .. }) = DependencyFile::parse(file) else {
            return false;
        };
        let was_read = |spec: &str| self.builder.sources.has_files_of(spec);
        let is_left = |(locked_name, locked_version): &(String, String)| {
            locked_name == name && (locked_version == version || !is_home && !was_read(name))
        };
        let locked = self
            .locked
            .get_or_init(|| self.builder.workspace.locked_packages());
        !was_read(&format!("{name}@{version}"))
            && locked.as_ref().is_none_or(|it| it.iter().any(is_left))
    }

    /// A file that may hide a decision's code. Discovery does not get past one that it cannot parse,
    /// so any file that exists and was not reached may lie behind that one.
    fn unread_file(&self, stored: &StoredDecision) -> Option<&str> {
        let inventory = &self.builder.sources.inventory;
        let unread = || inventory.warnings().iter().map(|it| it.file.as_str());
        let package = |file| DependencyFile::parse(file).map(|it| (it.name, it.version));
        let hiding = |file| {
            let was_reached = || inventory.files().any(|(name, _)| name == file);
            let is_deleted = || matches!(inventory.path_of(file).try_exists(), Ok(false));
            let neighbour = unread().find(|it| package(it) == package(file));
            (unread().find(|&it| it == file))
                .or(neighbour.filter(|_| !was_reached() && !is_deleted()))
        };
        // Format 1 does not say where the calls are, but they are in the workspace.
        let has_unknown_files = stored.calls.len() < stored.decision.route.len();
        let of_workspace = unread().find(|it| has_unknown_files && package(it).is_none());
        stored.files().find_map(hiding).or(of_workspace)
    }
}
