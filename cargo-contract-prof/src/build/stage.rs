//! One flavour's folder, through which the command and the rustc wrapper talk.
//!
//! Cargo hashes the wrapper's path into the members' artifacts, so with one link to the wrapper in
//! each stage, the flavours share third-party crates and never evict each other.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::shadow::Shadow;
use crate::digest::Digest;
use crate::files;

/// The name under which this executable acts as the wrapper.
const WRAPPER: &str = "contract-prof-rustc";
/// Holds the stage's name. Cargo watches it, for artifacts whose names hold no hash.
pub const STAGE_VARIABLE: &str = "CONTRACT_PROF_STAGE";
/// The code of the diagnostic by which the wrapper names a [`Unit`]. Cargo replays diagnostics for
/// crates that are fresh, so the command hears of exactly the crates of each build.
pub const NOTICE_CODE: &str = "contract_prof::unit";

/// A flavour's folder.
#[derive(Clone, Debug)]
pub struct Stage {
    /// Locked by the command while it changes the stage, and shared by wrappers while they read it.
    pub folder: PathBuf,
}

/// What the wrapper is to do.
#[derive(Debug, Serialize, Deserialize)]
pub struct Orders {
    /// The workspace root.
    pub root: PathBuf,
    /// The root file of each target. All else, build scripts included, is passed through.
    pub targets: BTreeSet<PathBuf>,
    /// Whether the network is out of bounds.
    pub offline: bool,
    /// What the flavour needs.
    pub role: Role,
}

/// The part of [`Orders`] that differs between flavours.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Role {
    /// Link the probes.
    Probe,
    /// Dump MIR and the expanded source.
    Analyse {
        /// Whether libraries need machine code, because something else is built from them.
        codegen: bool,
    },
    /// Give the shadow sources only to crates that were analysed.
    Prune(Approvals),
    /// Give the shadow sources to every crate.
    Substitute,
    /// The same, and link what harnesses need.
    Harness,
}

/// The crates that the skips in a stage were proved for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Approvals {
    /// Their `--target`.
    pub target: Option<String>,
    /// By [`Dump::key`].
    pub crates: BTreeMap<Digest, Dump>,
}

/// What the wrapper records about one call of rustc.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Unit {
    /// The name of this record.
    pub record: String,
    /// The crate's name.
    pub name: String,
    /// Its root file.
    pub root: PathBuf,
    /// Whether it is built with a test harness.
    pub is_test: bool,
    /// The files that rustc read, by the user's absolute paths.
    pub files: BTreeSet<PathBuf>,
    /// The same in the analysed and the pruned build, if they are known to be one program.
    pub identity: Option<Digest>,
    /// What was written for the prover.
    pub dump: Option<Dump>,
    /// Why the user's own sources were compiled in place of the shadow's.
    pub fallback: Option<Fallback>,
}

/// A crate as the prover saw it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dump {
    /// Of its compiler flags and the identities of the members that it links to.
    pub key: Digest,
    /// Of its MIR and expanded source.
    pub content: Digest,
    /// The record that holds this.
    pub record: PathBuf,
    /// The records of the members that it links to directly.
    pub dependencies: Vec<String>,
    /// The compiler.
    pub rustc: PathBuf,
    /// Its `--target`.
    pub target: Option<String>,
    /// Whether other crates can link to it.
    pub is_library: bool,
    /// The lines of `--print cfg`.
    pub cfg: BTreeSet<String>,
    /// The files that were read, and their content.
    pub inputs: BTreeMap<PathBuf, Digest>,
    /// The variables that were read. Each stage runs build scripts anew, and one that makes a time
    /// stamp would give another program, so the pruned crate is compiled with these.
    pub environment: BTreeMap<String, Option<String>>,
}

/// Why a crate was compiled from the user's own sources.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fallback {
    /// In a clause.
    pub reason: String,
    /// If the shadow's sources did not compile, the files that the errors point at.
    pub suspects: Option<BTreeSet<PathBuf>>,
}

impl Dump {
    /// The [`Dump::content`] of a crate with this MIR and expanded source.
    pub fn content_of(texts: &[String; 2]) -> Digest {
        Digest::of(&texts.each_ref().map(|it| Digest::of_bytes(it.as_bytes())))
    }

    /// What the crates that link to this one rest on.
    pub fn identity(&self) -> Digest {
        Digest::of(&(&self.key, &self.content))
    }
}

impl Stage {
    /// The stage whose wrapper has this path, if it is a wrapper's.
    pub fn of_wrapper(program: &Path) -> Option<Stage> {
        let folder = program.parent().filter(|_| program.ends_with(WRAPPER))?;
        Some(Stage {
            folder: folder.to_owned(),
        })
    }

    /// The last part of its path.
    pub fn name(&self) -> String {
        let name = self.folder.file_name().unwrap_or_default();
        name.to_string_lossy().into_owned()
    }

    /// The link to this executable that cargo calls.
    pub fn wrapper(&self) -> PathBuf {
        self.folder.join(WRAPPER)
    }

    /// The rewritten sources.
    pub fn shadow(&self) -> Shadow {
        Shadow {
            top: self.folder.join("tree"),
        }
    }

    /// The [`Orders`]. They are absent while the shadow is only partly written.
    pub fn orders(&self) -> PathBuf {
        self.folder.join("orders.json")
    }

    /// A file that every crate depends on, and that changes when all must be built again.
    pub fn stamp(&self) -> PathBuf {
        self.folder.join("stamp")
    }

    /// Where a [`Unit`] is recorded.
    pub fn record(&self, name: &str) -> PathBuf {
        self.folder.join("units").join(name)
    }

    /// Every recorded [`Unit`], newest first.
    pub fn units(&self) -> impl Iterator<Item = Unit> + use<> {
        let records = files::newest_first(&self.folder.join("units"));
        records.into_iter().filter_map(|path| files::load(&path))
    }

    /// Whether a unit's dump is recorded and gone.
    pub fn lacks_dump(&self, unit: &Unit) -> bool {
        unit.dump.is_some() && !self.dump_files(&unit.record).iter().all(|it| it.exists())
    }

    /// The files of a record's MIR and expanded source.
    pub fn dump_files(&self, record: &str) -> [PathBuf; 2] {
        ["mir", "rs"].map(|extension| self.folder.join(format!("dumps/{record}.{extension}")))
    }

    /// The text of those files.
    pub fn read_dump(&self, record: &str) -> Result<[String; 2]> {
        let [mir, expanded] = self.dump_files(record);
        Ok([files::read(&mir)?, files::read(&expanded)?])
    }
}
