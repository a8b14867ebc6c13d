//! One snapshot of the workspace's sources. Every flavour of a build is made from the same one, so
//! an edit meanwhile cannot come between a proof and the code that relies on it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use contract_prof_instrument::{Inventory, discover};
use serde::{Deserialize, Serialize};

use super::{Workspace, settings};
use crate::digest::Digest;
use crate::files::{self, Lock};
use crate::ui;

/// The text and the checks of every source file.
#[derive(Debug, Serialize, Deserialize)]
pub struct Sources {
    /// Of the text alone: the same in any folder and on any machine.
    pub fingerprint: Digest,
    /// Of the text, and all else that the inventory depends on.
    pub identity: Digest,
    /// What discovery found.
    pub inventory: Inventory,
}

impl Sources {
    /// Takes the workspace's lock, which building needs, and then reads the sources.
    pub fn locked(workspace: &Workspace) -> Result<(Lock, Sources)> {
        Ok((workspace.lock()?, Sources::current(workspace)?))
    }

    /// The sources as they are now. They are parsed only if they have changed.
    pub fn current(workspace: &Workspace) -> Result<Sources> {
        let targets = workspace.targets();
        let context = Digest::of(&(&targets, Digest::of_tool()));
        let pointer = folder(workspace).join("current");
        let cached = files::load::<(Digest, Digest)>(&pointer)
            .filter(|(old_context, _)| *old_context == context)
            .and_then(|(_, identity)| Sources::stored(workspace, &identity))
            .filter(|old| old.inventory.is_current(workspace.root()));
        let sources = match cached {
            Some(sources) => sources,
            None => {
                let mut inventory = discover(workspace.root(), &targets);
                // The wrapper hands pruned sources only to crates that were analysed.
                inventory.assume_all_users_are_proved();
                let fingerprint = Digest::of(&inventory.files().collect::<Vec<_>>());
                let sources = Sources {
                    identity: Digest::of(&(&fingerprint, &context)),
                    fingerprint,
                    inventory,
                };
                sources.store(workspace)?;
                files::save(&pointer, &(&context, &sources.identity))?;
                sources
            }
        };
        sources.warn(workspace);
        Ok(sources)
    }

    /// A recent snapshot, if this very executable made it.
    pub fn stored(workspace: &Workspace, identity: &Digest) -> Option<Sources> {
        let bytes = std::fs::read(path(workspace, identity)).ok()?;
        postcard::from_bytes(&bytes).ok()
    }

    /// Every run loads it, and JSON would take several times as long.
    fn store(&self, workspace: &Workspace) -> Result<()> {
        const KEPT: usize = 8;
        files::write(&path(workspace, &self.identity), postcard::to_stdvec(self)?)?;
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
            if !(self.inventory.checks()).any(|check| settings::names(entry, check)) {
                ui::warn(format_args!(
                    "`{entry}` in the `keep` setting names no check"
                ));
            }
        }
    }

    /// The files that the settings leave out.
    pub fn excluded(&self, workspace: &Workspace) -> BTreeSet<String> {
        self.files_where(|file| workspace.settings.excludes(file))
    }

    /// All the others.
    pub fn included(&self, workspace: &Workspace) -> BTreeSet<String> {
        self.files_where(|file| !workspace.settings.excludes(file))
    }

    /// Those of the files that are among these absolute paths, less the excluded ones.
    pub fn among(&self, workspace: &Workspace, paths: &BTreeSet<PathBuf>) -> BTreeSet<String> {
        self.files_where(|file| {
            paths.contains(&workspace.path_of(file)) && !workspace.settings.excludes(file)
        })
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
