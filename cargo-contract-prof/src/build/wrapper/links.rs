//! What a unit links to, and the key that tells whether two stages compile it alike.

use std::collections::BTreeMap;

use super::invocation::Invocation;
use crate::build::record::Record;
use crate::build::stage::Stage;
use crate::digest::Digest;

/// Flags that may differ between stages, and do not change what a crate means.
const INCIDENTAL_FLAGS: &[&str] = &["--emit", "--extern", "--out-dir", "-L", "-l"];
const INCIDENTAL_OPTIONS: &[&str] = &["incremental", "link-arg", "link-args"];

/// The crates that a unit names.
#[derive(Debug, Default)]
pub struct Links {
    /// Those that this stage has compiled, by the names that the unit knows them by.
    pub records: BTreeMap<String, Record>,
    /// Whether one in the stage's target folder has no record.
    has_stranger: bool,
    /// The `--extern` flags for crates from elsewhere.
    outside: Vec<String>,
}

impl Links {
    /// Looks up a call's `--extern` flags.
    pub fn of(call: &Invocation, stage: &Stage) -> Links {
        let mut links = Links::default();
        for (name, path) in call.externs() {
            match Record::load(stage, &Record::name_for(path, "lib")) {
                Some(record) => _ = links.records.insert(name.to_owned(), record),
                None if path.starts_with(&stage.target) => links.has_stranger = true,
                None => links.outside.push(format!("{name}={}", path.display())),
            }
        }
        links
    }

    /// The [`Unit::key`](crate::build::config::Unit::key) of the call that has these links.
    pub fn key(&self, call: &Invocation, stage: &Stage) -> Option<Digest> {
        let essential = (call.meaningful()).without(INCIDENTAL_FLAGS, INCIDENTAL_OPTIONS);
        let flags: Vec<String> = essential.words().map(|it| stage.anonymous(&it)).collect();
        let identities: BTreeMap<&String, &Digest> = (self.records.iter())
            .map(|(name, record)| Some((name, record.identity.as_ref()?)))
            .collect::<Option<_>>()?;
        (!self.has_stranger).then(|| Digest::of(&(flags, identities, &self.outside)))
    }

    /// The records of those whose code becomes part of the unit's.
    pub fn libraries(&self) -> impl Iterator<Item = &Record> {
        self.records.values().filter(|it| !it.unit.is_proc_macro)
    }
}
