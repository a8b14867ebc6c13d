//! The entry points.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::{Inventory, Skip, Target};

/// Reads every module of the targets. What cannot be read or parsed becomes a [`Warning`].
///
/// Give it all the workspace's targets, whichever are built: ids do not depend on the choice, but
/// what is safe to rewrite does.
pub fn discover(_workspace_root: &Path, _targets: &[Target]) -> Inventory {
    Inventory::default()
}

/// Something that discovery had to leave out.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Warning {
    /// Relative to the workspace root.
    pub file: String,
    /// The cause, and what follows from it.
    pub message: String,
}

/// One of the programs that the sources can be turned into.
#[derive(Clone, Copy, Debug)]
pub enum Flavour<'a> {
    /// Counts and times each check.
    Probed,
    /// Shows the prover where each check lies: see [`marks`](crate::marks).
    Marked,
    /// Carries out the skips. Any that [`Inventory::can_apply`] refuses is ignored, and any subset
    /// of sound skips is sound, so one that does not compile can simply be left out.
    Pruned(&'a [Skip]),
    /// Evaluates no check or capture outside tests.
    Unchecked,
}

impl Inventory {
    /// The new text of each file that changes, by its path from the workspace root. Files in
    /// `left_out` stay as they are, and skips that need them are ignored. Reads nothing from disk.
    pub fn rewrite(
        &self,
        _flavour: Flavour,
        _left_out: &BTreeSet<String>,
    ) -> BTreeMap<String, String> {
        BTreeMap::new()
    }

    /// The pruned flavour for people to read: each file that changes, with the same lines, and
    /// with comments in place of generated code. It is not meant to be compiled.
    pub fn readable(&self, _skips: &[Skip]) -> BTreeMap<String, String> {
        BTreeMap::new()
    }

    /// The files that carrying out a skip changes.
    pub fn files_changed_by(&self, _skip: &Skip) -> BTreeSet<&str> {
        BTreeSet::new()
    }

    /// The path and text of each source file that was read.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        std::iter::empty()
    }

    /// Whether discovery would read the same files with the same text now. The caller compares
    /// the targets.
    pub fn is_current(&self, _workspace_root: &Path) -> bool {
        false
    }

    /// What discovery had to leave out.
    pub fn warnings(&self) -> &[Warning] {
        &[]
    }

    /// Says that the prover reads every crate that is compiled with
    /// [`support::CFG`](crate::support::CFG). Only then can checks in exported macros be skipped.
    pub fn assume_all_users_are_proved(&mut self) {}
}
