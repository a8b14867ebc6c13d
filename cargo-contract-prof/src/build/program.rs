//! How the units of a marked build link to each other, and which of them the prover reads.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result};
use contract_prof_prover::CrateDump;
use contract_prof_prover::mir::{CrateId, ForeignCrate, Linked};

use super::Builder;
use super::analysis::Scope;
use super::config::{Sight, Twin};
use super::record::{Dump, Record};
use super::stage::Stage;
use crate::digest::Digest;
use crate::workspace::dependency_file::DependencyFile;
use crate::workspace::graph::{Graph, Purpose};

/// The units of one marked build.
#[derive(Debug)]
pub struct Units {
    /// By name.
    records: BTreeMap<String, Record>,
    /// The names of those that the prover reads, in the order of their ids.
    read: Vec<String>,
    /// Those of them whose every user it reads too.
    closed: BTreeSet<String>,
    /// Those of them that are members.
    members: BTreeSet<String>,
    /// Whether the workspace has unsafe code that may use them, and that the prover does not read.
    has_unread_unsafe_code: bool,
    /// The published packages that some of them are, by root file.
    releases: BTreeMap<PathBuf, String>,
}

impl Units {
    /// Of a build's records, the prover is to read the ones with the `wanted` root files.
    pub fn new(
        mut records: BTreeMap<String, Record>,
        wanted: &BTreeSet<PathBuf>,
        builder: &Builder,
        scope: &Scope,
    ) -> Units {
        // When cross-compiling, a copy of a crate for the host is another program.
        let target = records.values().find_map(|it| it.krate.target.clone());
        records.retain(|_, it| it.unit.is_proc_macro || it.krate.target == target);
        let mut read: Vec<&Record> = records.values().collect();
        read.retain(|it| {
            it.changes.dump.is_some() && it.identity.is_some() && wanted.contains(&it.unit.root)
        });
        // A record's name holds a hash of its flags, and two builds of one program must agree on ids.
        read.sort_by_key(|it| {
            (
                &it.unit.root,
                it.krate.is_test,
                &it.krate.features,
                &it.name,
            )
        });
        let (graph, roots) = (builder.graph(), builder.workspace.root_files());
        let members = read.iter().filter(|it| roots.contains(&it.unit.root));
        let mut units = Units {
            members: members.map(|it| it.name.clone()).collect(),
            read: read.iter().map(|it| it.name.clone()).collect(),
            closed: BTreeSet::new(),
            has_unread_unsafe_code: false,
            releases: (graph.crates.iter())
                .filter_map(|(root, it)| Some((root.clone(), it.release.clone()?)))
                .collect(),
            records,
        };
        if !builder.has_unseen_users() {
            units.closed = units.with_only_known_users(&graph);
        }
        units.has_unread_unsafe_code = units.may_meet_unread_unsafe_code(builder);
        // A proof about a member is to hold for users that are yet to be written.
        if !scope.is_whole_program {
            units.closed = &units.closed - &units.members;
        }
        units
    }

    /// That of a member without MIR, and where others build, of any other target or of a doctest.
    fn may_meet_unread_unsafe_code(&self, builder: &Builder) -> bool {
        let files = |record| builder.files_of(record);
        let read: BTreeSet<String> = self.read().flat_map(files).collect();
        let unread: BTreeSet<String> = self.unread().flat_map(files).collect();
        let says_unsafe = |line: &str| {
            line.split(|it: char| it != '_' && !it.is_alphanumeric())
                .any(|it| it == "unsafe")
        };
        let is_doc = |line: &str| {
            ["///", "//!"]
                .iter()
                .any(|it| line.trim_start().starts_with(it))
        };
        let mut own = (builder.sources.inventory.files())
            .filter(|(file, _)| DependencyFile::parse(file).is_none());
        own.any(|(file, text)| {
            let is_unread = |line: &&str| {
                unread.contains(file)
                    || builder.has_unseen_users() && (!read.contains(file) || is_doc(line))
            };
            text.contains("unsafe") && text.lines().filter(is_unread).any(says_unsafe)
        })
    }

    /// A crate may have other users if it is unread, serves the build, is a dynamic library, or is
    /// a library that nothing here links to; and so may all that lie below it.
    fn with_only_known_users(&self, graph: &Graph) -> BTreeSet<String> {
        let used: BTreeSet<&String> = (self.libraries_and_programs())
            .flat_map(|it| it.links.values())
            .collect();
        let open = self.libraries_and_programs().filter(|it| {
            !self.read.contains(&it.name)
                || graph.purposes.get(&it.unit.signature) != Some(&Purpose::Linked)
                || it.krate.is_dylib
                || it.krate.is_library && !used.contains(&it.name)
        });
        let tops: Vec<&Record> = open.collect();
        let mut open: BTreeSet<&str> = tops.iter().map(|it| it.name.as_str()).collect();
        open.extend(self.below(tops).into_keys());
        (self.read.iter())
            .filter(|it| !open.contains(it.as_str()))
            .cloned()
            .collect()
    }

    /// All that some units link to, directly or not.
    fn below<'a>(&'a self, mut pending: Vec<&'a Record>) -> BTreeMap<&'a str, &'a Record> {
        let mut found = BTreeMap::new();
        while let Some(user) = pending.pop() {
            for linked in user.links.values().filter_map(|it| self.records.get(it)) {
                if found.insert(linked.name.as_str(), linked).is_none()
                    && !linked.unit.is_proc_macro
                {
                    pending.push(linked);
                }
            }
        }
        found
    }

    /// All but the procedural macros.
    pub fn libraries_and_programs(&self) -> impl Iterator<Item = &Record> {
        self.records.values().filter(|it| !it.unit.is_proc_macro)
    }

    /// Those that the prover reads.
    pub fn read(&self) -> impl Iterator<Item = &Record> {
        self.read.iter().map(|name| &self.records[name])
    }

    /// The other libraries and programs.
    pub fn unread(&self) -> impl Iterator<Item = &Record> {
        (self.libraries_and_programs()).filter(|it| !self.read.contains(&it.name))
    }

    /// How far the prover sees a unit.
    pub fn sight(&self, record: &Record) -> Sight {
        match self.read.contains(&record.name) {
            true if self.closed.contains(&record.name) => Sight::CodeAndUsers,
            true => Sight::Code,
            false => Sight::Opaque,
        }
    }

    /// Whether overflow checks are on, if all agree. The standard library's generic arithmetic
    /// takes the setting of whichever crate instantiates it.
    pub fn overflow_checks(&self) -> Option<bool> {
        let settings: BTreeSet<bool> = self
            .libraries_and_programs()
            .map(has_overflow_checks)
            .collect();
        settings.first().copied().filter(|_| settings.len() == 1)
    }

    /// What a debug twin of the build takes from it.
    pub fn twin(&self) -> Twin {
        let checked = self
            .libraries_and_programs()
            .filter(|it| has_overflow_checks(it));
        Twin {
            overflow_checked: checked.map(|it| it.unit.root.clone()).collect(),
        }
    }

    /// Of all that [`Units::dumps`] gives, with some digests standing for the texts of each dump.
    pub fn digest(&self, texts: fn(&Dump) -> &[Digest; 2]) -> Digest {
        let dumps = self.read().map(|record| {
            let dump = record.changes.dump.as_ref();
            (&record.name, dump.map(|it| (texts(it), &it.cfg)))
        });
        let dumps = Vec::from_iter(dumps);
        let links = Vec::from_iter(self.records.values().map(|it| (&it.name, &it.links)));
        let releases = Vec::from_iter(self.read().map(|it| self.releases.get(&it.unit.root)));
        Digest::of(&(
            dumps,
            links,
            releases,
            &self.closed,
            &self.members,
            self.has_unread_unsafe_code,
        ))
    }

    /// What the prover reads.
    pub fn dumps(&self, stage: &Stage) -> Result<Vec<CrateDump>> {
        self.read().map(|record| self.dump(record, stage)).collect()
    }

    fn dump(&self, record: &Record, stage: &Stage) -> Result<CrateDump> {
        let [mir, expanded] = (record.read_dump(stage))
            .with_context(|| format!("the MIR of `{}` has changed meanwhile", record.krate.name))?;
        let (mut dependencies, mut foreign_crates) = (Vec::new(), Vec::new());
        let mut linked = BTreeMap::new();
        for (name, other) in self.below(vec![record]) {
            let link = match self.read.iter().position(|it| it == name) {
                Some(index) => {
                    dependencies.push(CrateId::from(index));
                    Linked::Dump(CrateId::from(index))
                }
                None => {
                    foreign_crates.push(ForeignCrate {
                        name: other.krate.name.clone(),
                        id: other.name.clone(),
                        is_proc_macro: other.unit.is_proc_macro,
                        is_2015: other.krate.is_2015,
                    });
                    Linked::Foreign(foreign_crates.len() - 1)
                }
            };
            linked.insert(name, link);
        }
        dependencies.sort();
        let externs = (record.links.iter())
            .filter_map(|(name, it)| Some((name.clone(), *linked.get(it.as_str())?)));
        let mut cfg = record.changes.dump.iter().flat_map(|it| &it.cfg);
        let other_builds = (self.read().enumerate())
            .filter(|(_, it)| it.unit.root == record.unit.root && it.name != record.name);
        Ok(CrateDump {
            other_builds: other_builds.map(|(at, _)| CrateId::from(at)).collect(),
            is_library: record.krate.is_library,
            release: self.releases.get(&record.unit.root).cloned(),
            is_member: self.members.contains(&record.name),
            has_unseen_users: record.krate.is_library && !self.closed.contains(&record.name),
            has_unsafe_users: record.krate.is_library && self.has_unread_unsafe_code,
            externs: externs.collect(),
            dependencies,
            foreign_crates,
            overflow_checks: has_overflow_checks(record),
            panic_aborts: !cfg.any(|it| it == r#"panic="unwind""#),
            ..CrateDump::library(&record.krate.name, mir, expanded)
        })
    }
}

/// Rustc's own word outranks the flags, to which a user's wrapper may have added.
fn has_overflow_checks(record: &Record) -> bool {
    let dump = record.changes.dump.as_ref();
    dump.map_or(record.krate.has_overflow_checks, |it| {
        it.cfg.contains("overflow_checks")
    })
}
