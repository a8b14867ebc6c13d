//! Which of a run's checks are worth the solver's time, and so whose MIR is worth fetching.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use contract_prof_instrument::{Check, CheckId, Inventory, PackageName};

use super::Limits;
use super::nesting::Nesting;
use crate::build::Builder;
use crate::profile::Profile;
use crate::runs::Run;
use crate::solve::claim::{Claim, files_to_read, protection};
use crate::workspace::dependency_file::{DependencyFile, is_in_dependency};

/// Gives the reason, if a command has no use for a proof of a check.
pub type Dismissal<'a> = &'a dyn Fn(&Check) -> Option<&'static str>;

/// A run's checks, before any proof.
pub struct Prospects<'a> {
    /// The checks in the files that were built.
    pub built: Vec<&'a Check>,
    /// Which of them run inside which.
    pub nesting: Nesting<'a>,
    /// The time that skipping each would save: its own, and that of the checks inside it.
    pub at_stake: Cow<'a, Profile>,
    /// Those that the build left out for want of debug assertions.
    pub switched_off: BTreeSet<CheckId>,
    /// Those that the command has no use for a proof of, and why.
    pub dismissed: BTreeMap<CheckId, &'static str>,
    /// Those that may be pruned, in packages whose MIR is to be fetched.
    pub candidates: Vec<&'a Check>,
    /// The files that hold the checks to try and the decisions to verify. Empty if there are none.
    pub files: BTreeSet<String>,
}

impl<'a> Prospects<'a> {
    /// The members' MIR is fetched as one. A dependency must pay for its own.
    pub fn new(
        builder: Builder<'a>,
        run: &'a Run,
        claims: &[Claim],
        limits: Limits,
        dismissal: Dismissal,
    ) -> Self {
        let (workspace, inventory) = (builder.workspace, &builder.sources.inventory);
        let is_built = |file: &str| run.build.files.contains(file);
        let built = Vec::from_iter(inventory.checks().filter(|it| is_built(&it.position.file)));
        let was_reached = |check: &Check| run.profile.checks.contains_key(&check.id);
        let nesting = Nesting::new(inventory, &run.profile);
        let at_stake = nesting.inclusive();
        let run_ns = |check: &&Check| super::credit::run_ns(&at_stake, check.id);

        let mut files = files_to_read(inventory, claims);
        files.retain(|file| is_built(file));

        let mut by_package = BTreeMap::<Option<&PackageName>, Vec<&Check>>::new();
        for &check in built
            .iter()
            .filter(|it| dismissal(it).is_none() && protection(workspace, it).is_none())
        {
            let dependency = Some(&check.package).filter(|it| it.is_dependency());
            // Even `--prune-all` leaves alone what a program does not use of its dependencies.
            if dependency.is_none() || was_reached(check) {
                by_package.entry(dependency).or_default().push(check);
            }
        }
        let mut candidates = Vec::new();
        for (dependency, checks) in by_package {
            let bytes = source_bytes(inventory, &run.build.files, dependency);
            let own_files = || checks.iter().map(|it| it.position.file.as_str());
            if own_files().any(|file| files.contains(file))
                || limits.pay_for_mir(checks.iter().map(run_ns), bytes)
            {
                files.extend(own_files());
                candidates.extend(checks);
            }
        }
        Prospects {
            switched_off: switched_off(&built, run),
            dismissed: (built.iter().filter_map(|it| Some((it.id, dismissal(it)?)))).collect(),
            files: files.into_iter().map(From::from).collect(),
            built,
            nesting,
            at_stake,
            candidates,
        }
    }
}

/// Of a dependency, or else of all the members.
fn source_bytes(
    inventory: &Inventory,
    built: &BTreeSet<String>,
    dependency: Option<&PackageName>,
) -> usize {
    let spec = dependency.map(ToString::to_string);
    let is_own = |file| match &spec {
        Some(spec) => is_in_dependency(file, spec),
        None => DependencyFile::parse(file).is_none(),
    };
    let files = inventory
        .files()
        .filter(|(file, _)| is_own(file) && built.contains(*file));
    files.map(|(_, text)| text.len()).sum()
}

fn switched_off(built: &[&Check], run: &Run) -> BTreeSet<CheckId> {
    let without = &run.build.without_debug_assertions;
    let off = built
        .iter()
        .filter(|it| it.is_debug && without.contains(&it.position.file));
    let off: BTreeSet<CheckId> = off.map(|it| it.id).collect();
    // Flags for rustc can overrule the profile, and cargo does not say so.
    match off.iter().any(|id| run.profile.checks.contains_key(id)) {
        true => BTreeSet::new(),
        false => off,
    }
}
