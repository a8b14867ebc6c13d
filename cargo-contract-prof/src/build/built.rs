//! What a build was made of, and what could not be done to it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use cargo_metadata::Artifact;

use super::config::{Role, WrapperConfig};
use super::messages::Heard;
use super::record::Record;
use super::retreat::Retreat;
use super::stage::Stage;
use super::{Builder, Variant};
use crate::digest::Digest;
use crate::formats::prune::CargoCommand;
use crate::workspace::graph::Purpose;
use crate::workspace::root_file;
use crate::{files, os, ui};

/// The result of a build.
#[derive(Debug, Default)]
pub struct Built {
    /// What cargo said.
    pub heard: Heard,
    /// The units of the programs, and the procedural macros that they use, by their records' names.
    pub records: BTreeMap<String, Record>,
    /// The files that were left as they are because they did not compile, with the error.
    pub broken: BTreeMap<String, String>,
    /// The lines of those files that errors pointed at.
    pub broken_lines: BTreeMap<String, BTreeSet<u32>>,
    /// Why no file of a crate was rewritten, by the name of its record.
    pub fallbacks: BTreeMap<String, String>,
    /// Whether the sources have changed since the snapshot was taken.
    pub is_outdated: bool,
}

/// The records that one build has used.
#[derive(Debug, Default)]
pub struct Used {
    /// By name.
    pub records: BTreeMap<String, Record>,
    /// The members that cargo has built or found fresh, and the wrapper knows nothing of.
    pub bypassed: Vec<String>,
}

impl Used {
    /// Follows the links from the members' artifacts.
    pub fn by(builder: &Builder, stage: &Stage, artifacts: &[Artifact]) -> Used {
        let (members, names) = (builder.workspace.root_files(), Record::names(stage));
        let (mut used, mut pending) = (Used::default(), Vec::new());
        for artifact in artifacts
            .iter()
            .filter(|it| members.contains(&root_file(&it.target)))
        {
            match record_of(artifact, stage, &names) {
                Some(record) => pending.push(record),
                None => used.bypassed.push(artifact.target.name.clone()),
            }
        }
        used.follow(stage, pending);
        used
    }

    /// Adds some records, with all that they link to.
    pub fn follow(&mut self, stage: &Stage, mut pending: Vec<Record>) {
        let mut seen: BTreeSet<String> = pending.iter().map(|it| it.name.clone()).collect();
        while let Some(record) = pending.pop() {
            for link in record
                .links
                .values()
                .filter(|it| seen.insert((*it).clone()))
            {
                match Record::load(stage, link) {
                    Some(linked) => pending.push(linked),
                    None => self.bypassed.push(link.clone()),
                }
            }
            self.records.insert(record.name.clone(), record);
        }
    }
}

/// Cargo names a program by a link to the file that rustc wrote, or by a copy of it.
fn record_of(artifact: &Artifact, stage: &Stage, names: &BTreeSet<String>) -> Option<Record> {
    let prefix = format!("{}-", artifact.target.name.replace('-', "_"));
    let named = names.iter().filter(|name| name.starts_with(&prefix));
    let mut candidates: Vec<Record> = named.filter_map(|it| Record::load(stage, it)).collect();
    candidates.retain(|it| it.unit.root == root_file(&artifact.target));
    let position = |is_same: fn(&Path, &Path) -> bool| {
        candidates.iter().position(|record| {
            let mut files = artifact.filenames.iter();
            files.any(|file| record.outputs.iter().any(|it| is_same(it, file.as_ref())))
        })
    };
    let is_copy =
        |a: &Path, b: &Path| Digest::of_file(a).is_ok_and(|it| Digest::of_file(b).ok() == Some(it));
    let index = position(os::is_same_file).or_else(|| position(is_copy))?;
    Some(candidates.swap_remove(index))
}

impl Built {
    /// Sums up the records of a build.
    pub fn of(heard: Heard, used: Used, config: &WrapperConfig, builder: &Builder) -> Built {
        let mut built = Built {
            heard,
            records: linked(used.records, config, builder),
            ..Built::default()
        };
        for (name, record) in &built.records {
            for (path, rejection) in &record.changes.left_alone {
                let Some(file) = builder.sources.inventory.file_at(path) else {
                    continue;
                };
                built
                    .broken
                    .insert(file.to_owned(), rejection.reason.clone());
                let lines = built.broken_lines.entry(file.to_owned()).or_default();
                lines.extend(&rejection.lines);
            }
            let fallback = record.changes.fallback.as_ref().map(|it| it.reason.clone());
            let reason = fallback.or_else(|| unapproved(record, config));
            built.fallbacks.extend(reason.map(|it| (name.clone(), it)));
        }
        built
    }

    /// Counts the files that were given up among the broken ones.
    pub(super) fn add(&mut self, retreat: &Retreat, builder: &Builder) {
        for (path, why) in &retreat.files {
            let file = builder.sources.inventory.file_at(path);
            self.broken
                .extend(file.map(|it| (it.to_owned(), why.clone())));
        }
    }

    /// What was not rewritten and why, one sentence each.
    pub(super) fn losses(&self, variant: Variant) -> BTreeSet<String> {
        let loss = variant.loss();
        let files = (self.broken.iter()).map(|(file, why)| format!("{file} {loss}: {why}"));
        let crates = self.fallbacks.iter().map(|(record, why)| {
            format!(
                "the crate `{}` {loss}: {why}",
                self.records[record].krate.name
            )
        });
        files.chain(crates).collect()
    }

    /// The source files of the crates that the programs are made of, less the excluded ones.
    pub fn files(&self, builder: &Builder) -> BTreeSet<String> {
        let records = self.records.values();
        records.flat_map(|it| builder.files_of(it)).collect()
    }

    /// The files that some crate compiled as the user wrote them, each with the reason.
    pub fn left_alone(&self, builder: &Builder) -> BTreeMap<String, String> {
        let mut reasons = self.broken.clone();
        for (record, reason) in &self.fallbacks {
            let files = builder.files_of(&self.records[record]);
            reasons.extend(files.into_iter().map(|it| (it, reason.clone())));
        }
        reasons
    }

    /// The executables of binaries, examples, tests and benchmarks.
    pub fn executables(&self) -> Vec<PathBuf> {
        let artifacts = self.heard.artifacts.iter();
        match self.heard.artifacts.is_empty() {
            true => self.programs().map(|(_, path)| path.clone()).collect(),
            false => artifacts
                .filter_map(|it| Some(it.executable.clone()?.into()))
                .collect(),
        }
    }

    /// Says where they are.
    pub fn announce(&self) {
        for executable in self.executables() {
            ui::status("Executable", files::from_here(&executable).display());
        }
    }

    fn programs(&self) -> impl Iterator<Item = (&Record, &PathBuf)> {
        let programs = self.records.values().filter(|it| !it.krate.is_library);
        let outputs = programs.flat_map(|it| it.outputs.iter().map(move |path| (it, path)));
        outputs.filter(|(_, path)| path.extension().is_none_or(|it| it != "d"))
    }

    /// The cargo command and the profile that the newest program was built with.
    pub fn latest(&self) -> Option<(CargoCommand, String)> {
        let modified = |path: &PathBuf| path.metadata().and_then(|it| it.modified()).ok();
        let (_, newest) = self.programs().max_by_key(|(_, path)| modified(path))?;
        let folder = newest.ancestors().nth(2)?;
        let has_tests = self
            .programs()
            .any(|(it, path)| it.krate.is_test && path.starts_with(folder));
        let command = if has_tests {
            CargoCommand::Test
        } else {
            CargoCommand::Build
        };
        let profile = match folder.file_name()?.to_str()? {
            "debug" if has_tests => "test",
            "debug" => "dev",
            other => other,
        };
        Some((command, profile.to_owned()))
    }

    /// Whether a file or a crate was left as it is.
    pub fn has_losses(&self) -> bool {
        !(self.broken.is_empty() && self.fallbacks.is_empty())
    }
}

/// Less the units that only serve the build. A procedural macro stays, without what it is made of.
fn linked(
    mut all: BTreeMap<String, Record>,
    config: &WrapperConfig,
    builder: &Builder,
) -> BTreeMap<String, Record> {
    let members = builder.workspace.root_files();
    let is_top = |it: &&Record| {
        members.contains(&it.unit.root)
            && (it.unit.is_proc_macro || config.treatment(&it.unit).purpose != Purpose::BuildTime)
    };
    let mut pending: Vec<String> = all
        .values()
        .filter(is_top)
        .map(|it| it.name.clone())
        .collect();
    let mut linked = BTreeMap::new();
    while let Some(name) = pending.pop() {
        if let Some(record) = all.remove(&name) {
            let links = record.links.values().filter(|_| !record.unit.is_proc_macro);
            pending.extend(links.cloned());
            linked.insert(name, record);
        }
    }
    linked
}

/// Why a crate that has skips was not given them.
fn unapproved(record: &Record, config: &WrapperConfig) -> Option<String> {
    let has_skips = !config.crates.get(&record.unit.root)?.rewritten.is_empty();
    let is_denied = matches!(config.role, Role::Prune(_))
        && !record.unit.is_proc_macro
        && config.treatment(&record.unit).rewritten.is_none();
    (has_skips && is_denied).then(|| "it is not built as it was analysed".to_owned())
}
