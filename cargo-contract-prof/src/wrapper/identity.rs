//! Tells whether a crate of the pruned build is the very program that the prover read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::invocation::Invocation;
use crate::build::stage::{Stage, Unit};
use crate::digest::Digest;
use crate::files;

/// Flags that differ between stages, and do not change what a crate means.
const INCIDENTAL_FLAGS: &[&str] = &[
    "--color",
    "--diagnostic-width",
    "--emit",
    "--error-format",
    "--extern",
    "--json",
    "--out-dir",
    "-L",
    "-l",
];
const INCIDENTAL_OPTIONS: &[&str] = &[
    "extra-filename",
    "incremental",
    "link-arg",
    "link-args",
    "metadata",
];

/// The name of the record for the crate with this output file.
pub fn record_name(output: &Path, prefix: &str) -> String {
    let stem = output.file_stem().unwrap_or_default().to_string_lossy();
    let stem = stem.strip_prefix(prefix).unwrap_or(&stem);
    format!("{stem}-{:.8}", Digest::of(&output.parent()))
}

/// What a crate is compiled with, apart from its own files.
#[derive(Debug)]
pub struct Ingredients {
    /// Of its flags and what it links to. There is none if it links to a member with no identity.
    pub key: Option<Digest>,
    /// The records of the members that it links to.
    pub members: Vec<String>,
}

impl Ingredients {
    /// Looks up what a call links to. The name of a third party's file holds cargo's own hash of it.
    pub fn of(invocation: &Invocation, stage: &Stage) -> Ingredients {
        let mut members = Vec::new();
        let mut linked = BTreeMap::new();
        for (name, path) in invocation
            .values("--extern")
            .filter_map(|it| it.split_once('='))
        {
            let path = Path::new(path);
            let identity = match files::load::<Unit>(&stage.record(&record_name(path, "lib"))) {
                Some(member) => {
                    members.push(member.record);
                    member.identity
                }
                None => Some(Digest::of(&path.file_stem().map(Path::new))),
            };
            linked.insert(name, identity);
        }
        let essential = invocation
            .clone()
            .without(INCIDENTAL_FLAGS, INCIDENTAL_OPTIONS);
        let mut flags = essential.words();
        flags.retain(|flag| flag != "--verbose");
        let is_known = linked.values().all(Option::is_some);
        Ingredients {
            key: is_known.then(|| Digest::of(&(flags, linked))),
            members,
        }
    }
}

/// A file's content, or `None` if it cannot be read.
pub fn content_of(path: &Path) -> Option<Digest> {
    match path.is_dir() {
        true => Some(Digest::default()),
        false => std::fs::read(path)
            .ok()
            .map(|bytes| Digest::of_bytes(&bytes)),
    }
}

/// The first of the files that is no longer as it was.
pub fn first_changed(inputs: &BTreeMap<PathBuf, Digest>) -> Option<&PathBuf> {
    let changed = inputs
        .iter()
        .find(|(path, then)| content_of(path).as_ref() != Some(then));
    changed.map(|(path, _)| path)
}
