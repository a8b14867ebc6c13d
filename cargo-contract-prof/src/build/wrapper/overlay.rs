//! Runs rustc with the overlay: the library that shows it rewritten files under their real paths.

#[path = "../../../overlay/protocol.rs"]
mod protocol;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use super::compilation::{Compilation, Until};
use super::invocation::Invocation;
use super::job::Job;
use super::rewritten::Rejected;
use crate::build::toolchain::Toolchain;
use crate::files;
use crate::os::Preloaded;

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

    /// Lets a stable rustc take `-Z` flags. No macro, and nothing that it starts, can tell.
    pub fn unstable(self) -> Result<Overlay> {
        files::write(&self.folder.path().join(protocol::UNSTABLE), "")?;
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
            self.log().context(errors.first.clone())?;
            bail!(Rejected::Errors(errors));
        }
        self.confirm()?;
        Ok(compilation)
    }

    fn log(&self) -> Result<String> {
        let log = files::read(&self.folder.path().join(protocol::LOG)).ok();
        log.with_context(|| {
            let variable = protocol::PRELOAD_VARIABLE;
            format!("rustc did not load our library; a wrapper may have dropped {variable}")
        })
    }

    /// Checks that rustc had the overlay, and read each substitute at most once.
    pub fn confirm(&self) -> Result<()> {
        let log = self.log()?;
        let mut seen = BTreeSet::new();
        let read = log.split_terminator(protocol::SEPARATOR);
        let twice: BTreeSet<PathBuf> = read
            .filter(|it| !seen.insert(*it))
            .map(From::from)
            .collect();
        ensure!(twice.is_empty(), Rejected::ReadTwice(twice));
        Ok(())
    }
}
