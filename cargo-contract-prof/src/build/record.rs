//! What the rustc wrapper tells the command about each call of rustc.
//!
//! Cargo watches a unit's record as it does a source file, so removing the record is how the command
//! has a unit compiled again.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::config::Unit;
use super::stage::Stage;
use crate::digest::Digest;
use crate::files;
use crate::toolchain::Toolchain;

/// One call of rustc.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    /// The name of this record.
    pub name: String,
    /// The call.
    pub unit: Unit,
    /// The crate that it compiles.
    pub krate: Crate,
    /// The record of each crate that it names, by that name.
    pub links: BTreeMap<String, String>,
    /// The [instructions](super::config::WrapperConfig::instructions) that it followed.
    pub instructions: Digest,
    /// What rustc read.
    pub inputs: Inputs,
    /// What rustc wrote.
    pub outputs: Vec<PathBuf>,
    /// The same in two stages only if their originals are one program.
    pub identity: Option<Digest>,
    /// What was done to it.
    pub changes: Changes,
}

/// What cargo's flags say about a crate.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Crate {
    /// Its name.
    pub name: String,
    /// The compiler.
    pub rustc: PathBuf,
    /// Its `--target`.
    pub target: Option<String>,
    /// The linker that the user has chosen, if it is built for the host.
    pub host_linker: Option<String>,
    /// Its features.
    pub features: BTreeSet<String>,
    /// Whether it is of the 2015 edition.
    pub is_2015: bool,
    /// Whether it is built as a test or benchmark.
    pub is_test: bool,
    /// Whether other crates can link to it.
    pub is_library: bool,
    /// Whether crates that are built apart from it are meant to.
    pub is_dylib: bool,
    /// Whether it may bring code in another language, such as its build script has compiled.
    pub has_native_code: bool,
    /// Whether its arithmetic is checked for overflow.
    pub has_overflow_checks: bool,
}

/// What rustc read, apart from other crates.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inputs {
    /// Each file by its absolute path, with its real content.
    pub files: BTreeMap<PathBuf, Digest>,
    /// Each variable.
    pub environment: BTreeMap<String, Option<String>>,
    /// What its sources expand to, if that is [asked](MacroReads::has_expansion).
    pub expansion: Option<Digest>,
}

/// What procedural macros have read without telling rustc.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct MacroReads {
    /// Files and folders, by their canonical paths.
    pub files: BTreeSet<PathBuf>,
    /// The names of variables.
    pub variables: BTreeSet<String>,
    /// Whether what they make is compared too, since they may have read what cannot be watched.
    pub has_expansion: bool,
}

impl MacroReads {
    /// Whether they have read nothing.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.variables.is_empty() && !self.has_expansion
    }
}

/// How a compilation differs from cargo's own.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Changes {
    /// Whether it, or a crate below it, was compiled with the support crates.
    pub has_support: bool,
    /// Whether skips may rest on who the users of it, or of a crate below it, are.
    pub has_closed: bool,
    /// What was written for the prover.
    pub dump: Option<Dump>,
    /// What its macros read, if they were watched.
    pub macro_reads: MacroReads,
    /// The files that were compiled as they are, though they had been rewritten.
    pub left_alone: BTreeMap<PathBuf, Rejection>,
    /// Why the whole crate was.
    pub fallback: Option<Fallback>,
}

/// A crate as the prover sees it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dump {
    /// Of its MIR and its expanded source.
    pub content: [Digest; 2],
    /// Of the tokens of its source files and of their expansion. Two dumps that agree in these are of
    /// one program, but for the lines and columns that its panics name.
    pub tokens: [Digest; 2],
    /// The lines of `--print cfg` that follow from its target and its codegen options.
    pub cfg: BTreeSet<String>,
}

/// Why a rewritten file was not used.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rejection {
    /// In a clause.
    pub reason: String,
    /// The lines that errors pointed at.
    pub lines: BTreeSet<u32>,
}

/// Why a crate was compiled as cargo would.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fallback {
    /// In a clause.
    pub reason: String,
    /// Whether the cause is in the crate itself. If not, the next build tries again.
    pub is_lasting: bool,
}

impl Crate {
    /// Its compiler.
    pub fn toolchain(&self) -> Result<Toolchain> {
        let toolchain = Toolchain::new(&self.rustc, self.target.as_deref())?;
        Ok(toolchain.with_host_linker(self.host_linker.as_deref()))
    }
}

impl Record {
    /// The name of the record for the crate with this output file.
    pub fn name_for(output: &Path, prefix: &str) -> String {
        let stem = output.file_stem().unwrap_or_default().to_string_lossy();
        let stem = stem.strip_prefix(prefix).unwrap_or(&stem);
        format!("{stem}-{:.8}", Digest::of(&output.parent()))
    }

    /// The record of this name, unless it is missing or damaged.
    pub fn load(stage: &Stage, name: &str) -> Option<Record> {
        files::unseal(&stage.records().join(name))
    }

    /// The names of all of a stage's records.
    pub fn names(stage: &Stage) -> BTreeSet<String> {
        files::entries(&stage.records())
            .filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()))
            .collect()
    }

    /// Stores it, dated long ago: cargo takes a file that is newer than the build for an edit.
    pub fn save(&self, stage: &Stage) -> Result<()> {
        let path = stage.records().join(&self.name);
        files::seal(&path, self)?;
        let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 29);
        Ok(File::open(path)?.set_modified(long_ago)?)
    }

    /// Has cargo compile a unit again.
    pub fn discard(stage: &Stage, name: &str) -> Result<()> {
        files::remove(&stage.records().join(name))
    }

    /// Whether its dump is as it was written.
    pub fn has_whole_dump(&self, stage: &Stage) -> bool {
        let content = stage
            .dump_files(&self.name)
            .map(|it| Digest::of_file(&it).ok());
        (self.changes.dump.as_ref()).is_some_and(|it| it.content.clone().map(Some) == content)
    }

    /// Its MIR and its expanded source, unless they are missing or damaged.
    pub fn read_dump(&self, stage: &Stage) -> Option<[String; 2]> {
        let content = &self.changes.dump.as_ref()?.content;
        let [mir, expanded] = stage.dump_files(&self.name).map(|it| files::read(&it).ok());
        let texts = [mir?, expanded?];
        (texts.each_ref().map(|it| Digest::of_bytes(it.as_bytes())) == *content).then_some(texts)
    }
}

impl Inputs {
    /// The [`Record::identity`] of a unit that read these.
    pub fn identity(&self, key: &Digest, stage: &Stage) -> Digest {
        let files: BTreeMap<String, &Digest> = (self.files.iter())
            .map(|(path, content)| (stage.anonymous(&path.to_string_lossy()), content))
            .collect();
        let environment: Vec<_> = (self.environment.iter())
            .map(|(name, value)| (name, value.as_deref().map(|it| stage.anonymous(it))))
            .collect();
        Digest::of(&(key, files, environment, &self.expansion))
    }

    /// The files that no build script has made.
    pub fn less_generated(&self, stage: &Stage) -> Inputs {
        let mut files = self.files.clone();
        files.retain(|path, _| !path.starts_with(&stage.target));
        Inputs {
            files,
            ..Inputs::default()
        }
    }
}
