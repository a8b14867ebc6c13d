//! One snapshot of the workspace's sources. Every flavour of a build is made from the same one, so
//! an edit meanwhile cannot come between a proof and the code that relies on it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use contract_prof_instrument::{Inventory, discover_with};
use serde::{Deserialize, Serialize};

use super::dependency_file::is_in_dependency;
use super::request::Request;
use super::{Workspace, dependencies, settings};
use crate::digest::Digest;
use crate::files::{self, Lock};
use crate::ui;

/// The text and the checks of every source file.
#[derive(Debug, Serialize, Deserialize)]
pub struct Sources {
    /// Of the members' text alone: the same in any folder and on any machine.
    pub fingerprint: Digest,
    /// Of the text, and all else that the inventory depends on.
    pub identity: Digest,
    /// What discovery found.
    pub inventory: Inventory,
}

impl Sources {
    /// Takes the workspace's lock, which building needs, and then reads the sources.
    pub fn locked(workspace: &Workspace, requests: &[&Request]) -> Result<(Lock, Sources)> {
        Ok((workspace.lock()?, Sources::current(workspace, requests)?))
    }

    /// The sources of the members, and of the dependencies that some requests link to, as they are
    /// now. They are parsed only if they have changed.
    pub fn current(workspace: &Workspace, requests: &[&Request]) -> Result<Sources> {
        workspace.claim_target()?;
        let graphs = Vec::from_iter(requests.iter().map(|it| workspace.graph(it)));
        let (targets, libraries) = (workspace.targets(), dependencies::libraries(&graphs));
        let context = Digest::of(&(&targets, &libraries, Digest::of_tool()));
        let pointer = workspace
            .scratch
            .join("latest-sources")
            .join(context.as_str());
        let cached = files::unseal(&pointer)
            .and_then(|identity| Sources::stored(workspace, &identity))
            .filter(|old| old.inventory.is_current(workspace.root()));
        let sources = match cached {
            Some(sources) => sources,
            None => {
                let dependencies = dependencies::discover(&libraries)?;
                let inventory = discover_with(workspace.root(), &targets, dependencies);
                let sources = Sources::of(inventory, workspace, &context);
                sources.store(workspace)?;
                files::seal(&pointer, &sources.identity)?;
                sources
            }
        };
        sources.warn(workspace);
        if graphs.iter().any(|it| !it.in_several_dylibs().is_empty()) {
            ui::warn(
                "this build has several `dylib` crates, so they and all that they link to are left as they are",
            );
        }
        Ok(sources)
    }

    fn of(mut inventory: Inventory, workspace: &Workspace, context: &Digest) -> Sources {
        // The wrapper hands pruned sources only to crates that were analysed.
        inventory.assume_all_users_are_proved();
        let is_own = |(file, _): &(&str, &str)| inventory.path_of(file) == workspace.path_of(file);
        let (own, others): (Vec<_>, Vec<_>) = inventory.files().partition(is_own);
        let others = others
            .iter()
            .map(|(file, text)| (file, Digest::of_bytes(text.as_bytes())));
        let fingerprint = Digest::of(&own);
        Sources {
            identity: Digest::of(&(&fingerprint, Vec::from_iter(others), context)),
            fingerprint,
            inventory,
        }
    }

    /// A recent snapshot, if this very executable made it.
    pub fn stored(workspace: &Workspace, identity: &Digest) -> Option<Sources> {
        files::unseal(&path(workspace, identity))
    }

    fn store(&self, workspace: &Workspace) -> Result<()> {
        const KEPT: usize = 8;
        files::seal(&path(workspace, &self.identity), self)?;
        files::keep_newest(&folder(workspace), KEPT)
    }

    fn warn(&self, workspace: &Workspace) {
        let settings = &workspace.settings;
        for warning in self.inventory.warnings() {
            if !settings.excludes(&warning.file) {
                ui::warn(format_args!("{}: {}", warning.file, warning.message));
            }
        }
        for entry in &settings.keep {
            // Only the dependencies of the builds at hand have been read.
            let package = entry
                .split(['@', ':'])
                .next()
                .unwrap_or(entry)
                .replace('-', "_");
            let is_unread = |(name, version): (String, String)| {
                name.replace('-', "_") == package
                    && !self.has_files_of(&format!("{name}@{version}"))
                    && workspace.member(&name).is_none()
            };
            if !(self.inventory.checks()).any(|check| settings::names(entry, check))
                && !workspace
                    .locked_packages()
                    .into_iter()
                    .flatten()
                    .any(is_unread)
            {
                ui::warn(format_args!(
                    "`{entry}` in the `keep` setting names no check"
                ));
            }
        }
    }

    /// Whether a dependency has been read, and holds checks or calls that lead to some.
    pub fn has_files_of(&self, spec: &str) -> bool {
        (self.inventory.files()).any(|(file, _)| is_in_dependency(file, spec))
    }

    /// The files that the settings leave out.
    pub fn excluded(&self, workspace: &Workspace) -> BTreeSet<String> {
        self.files_where(|file| workspace.settings.excludes(file))
    }

    /// All the others.
    pub fn included(&self, workspace: &Workspace) -> BTreeSet<String> {
        self.files_where(|file| !workspace.settings.excludes(file))
    }

    /// The files whose paths from the workspace root pass a test.
    fn files_where(&self, wanted: impl Fn(&str) -> bool) -> BTreeSet<String> {
        let names = self.inventory.files().map(|(file, _)| file);
        names.filter(|file| wanted(file)).map(From::from).collect()
    }
}

fn folder(workspace: &Workspace) -> PathBuf {
    workspace.scratch.join("sources")
}

fn path(workspace: &Workspace, identity: &Digest) -> PathBuf {
    folder(workspace).join(format!("{identity}-{:.8}", Digest::of_tool()))
}
