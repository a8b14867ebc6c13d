//! Runs rustc with the overlay: the library that shows it rewritten files under their real paths.

#[path = "../../../overlay/protocol.rs"]
mod protocol;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use super::compilation::{Compilation, Until};
use super::invocation::Invocation;
use super::job::Job;
use super::rejected::Rejected;
use crate::build::record::MacroReads;
use crate::files;
use crate::os::Preloaded;
use crate::toolchain::Toolchain;

/// What one call of rustc is shown.
pub struct Overlay {
    folder: TempDir,
    library: Preloaded,
}

impl Overlay {
    /// `substitutes` has the file that stands in for each source, by the source's canonical path.
    pub fn new(
        job: &Job,
        toolchain: &Toolchain,
        substitutes: &BTreeMap<PathBuf, PathBuf>,
    ) -> Result<Overlay> {
        let folder = tempfile::tempdir_in(&job.stage.folder)?;
        let table: String = (substitutes.iter())
            .flat_map(|(source, substitute)| [source, substitute])
            .map(|path| format!("{}{}", path.display(), protocol::SEPARATOR))
            .collect();
        files::write(&folder.path().join(protocol::TABLE), table)?;
        let library = Preloaded::open(&toolchain.overlay()?)?;
        Ok(Overlay { folder, library })
    }

    /// Lets a stable rustc take `-Z` flags. No macro, and nothing that it starts, can tell. What the
    /// macros read is logged.
    pub fn for_analysis(self) -> Result<Overlay> {
        files::write(&self.folder.path().join(protocol::ANALYSIS), "")?;
        Ok(self)
    }

    /// The same call, under this overlay.
    pub fn over(&self, mut call: Invocation) -> Invocation {
        let own = std::env::var(protocol::PRELOAD_VARIABLE).ok();
        let libraries = Vec::from_iter([self.library.name()].into_iter().chain(own)).join(":");
        let folder = self.folder.path().display().to_string();
        call.set_variable(protocol::PRELOAD_VARIABLE, libraries);
        call.set_variable(protocol::FOLDER_VARIABLE, folder);
        // A compiler cache would go by the real files. It hands a call with two `--emit` straight on.
        if call.value("--emit").is_some() {
            call.push("--emit", "dep-info");
        }
        call
    }

    /// Compiles, and fails with [`Rejected`] if the sources are at fault.
    pub fn run(&self, call: Invocation, until: Until) -> Result<Compilation> {
        let mut compilation = Compilation::start(&self.over(call))?;
        if !compilation.succeeds(until)? {
            let errors = compilation.errors();
            self.log(protocol::SUBSTITUTED)
                .context(errors.first.clone())?;
            bail!(Rejected::Errors(errors));
        }
        self.confirm()?;
        Ok(compilation)
    }

    /// The log's entries of one kind.
    fn log(&self, kind: char) -> Result<Vec<String>> {
        let log = std::fs::read(self.folder.path().join(protocol::LOG)).ok();
        let log = log.with_context(|| {
            let variable = protocol::PRELOAD_VARIABLE;
            format!("rustc did not load our library; a wrapper may have dropped {variable}")
        })?;
        let log = String::from_utf8_lossy(&log);
        let entries = log.split(protocol::SEPARATOR);
        Ok(entries
            .filter_map(|it| it.strip_prefix(kind))
            .map(From::from)
            .collect())
    }

    /// Checks that rustc had the overlay, and read each substitute at most once.
    pub fn confirm(&self) -> Result<()> {
        let mut seen = BTreeSet::new();
        let read = self
            .log(protocol::SUBSTITUTED)?
            .into_iter()
            .map(PathBuf::from);
        let twice: BTreeSet<PathBuf> = read.filter(|it| !seen.insert(it.clone())).collect();
        ensure!(twice.is_empty(), Rejected::ReadTwice(twice));
        Ok(())
    }

    /// What the macros have read, less the system's own files and what is newer than the compilation.
    pub fn macro_reads(&self) -> Result<MacroReads> {
        let modified = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
        let started = modified(&self.folder.path().join(protocol::TABLE));
        let is_input = |path: &PathBuf| {
            !["/dev", "/proc", "/sys"]
                .iter()
                .any(|it| path.starts_with(it))
                && modified(path).is_some_and(|it| Some(it) <= started)
        };
        let files = self
            .log(protocol::MACRO_FILE)?
            .into_iter()
            .map(PathBuf::from);
        let mut variables = BTreeSet::from_iter(self.log(protocol::MACRO_VARIABLE)?);
        // These name the jobserver of one call of cargo.
        variables.retain(|name| !name.ends_with("MAKEFLAGS"));
        Ok(MacroReads {
            files: files.filter(is_input).collect(),
            variables,
            has_expansion: false,
        })
    }
}
