//! Compiles a crate with as many of its rewritten files as will compile.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use contract_prof_instrument::bare_tokens;

use super::compilation::{Compilation, Until};
use super::dep_info::DepInfo;
use super::invocation::{Invocation, PLAIN};
use super::job::{Job, Outcome};
use super::overlay::Overlay;
use super::rejected::Rejected;
use super::support::Support;
use crate::build::config::Rewrite;
use crate::build::record::Rejection;
use crate::digest::Digest;

/// One crate's rewritten files.
pub struct Rewritten<'a> {
    /// The compilation.
    pub job: &'a Job<'a>,
    /// Cargo's call, with what rewritten code needs.
    pub call: Invocation,
    /// The compiler, and the libraries that the call names.
    pub support: Support,
    /// The file that stands in for each source, by the source's canonical path.
    substitutes: BTreeMap<PathBuf, PathBuf>,
    /// The path that the command knows each by.
    known_as: BTreeMap<PathBuf, &'a PathBuf>,
}

impl<'a> Rewritten<'a> {
    /// Checks that the files are still the ones that were rewritten, and their rewriting is whole.
    pub fn new(job: &'a Job, files: &BTreeMap<&'a PathBuf, &Rewrite>) -> Result<Self> {
        let (mut substitutes, mut known_as) = (BTreeMap::new(), BTreeMap::new());
        for (&path, Rewrite { original, text }) in files {
            let substitute = job.stage.text(text);
            for (path, content) in [(path, original), (&substitute, text)] {
                let is_intact = Digest::of_file(path).is_ok_and(|it| it == *content);
                ensure!(is_intact, "{} has changed meanwhile", path.display());
            }
            let canonical = path.canonicalize()?;
            substitutes.insert(canonical.clone(), substitute);
            known_as.insert(canonical, path);
        }
        let support = Support::of(job)?;
        Ok(Rewritten {
            call: support.add_to(job)?,
            job,
            support,
            substitutes,
            known_as,
        })
    }

    /// Makes attempts, each without the files that the one before has failed on.
    pub fn compile(mut self, attempt: impl Fn(&Self) -> Result<Outcome>) -> Result<Outcome> {
        /// After this many, no file is left.
        const CAREFUL_ATTEMPTS: usize = 3;
        let mut left_alone = BTreeMap::new();
        let mut count = 0;
        let mut outcome = loop {
            count += 1;
            let rejected: Rejected = match attempt(&self) {
                Ok(outcome) => break outcome,
                Err(error) => error.downcast()?,
            };
            let mut blamed = rejected.places();
            ensure!(
                !(blamed.is_empty() || self.substitutes.is_empty()),
                rejected
            );
            blamed.retain(|path, _| self.substitutes.contains_key(path));
            if blamed.is_empty() || count >= CAREFUL_ATTEMPTS {
                for path in self.substitutes.keys() {
                    blamed.entry(path.clone()).or_default();
                }
            }
            for (path, lines) in blamed {
                self.substitutes.remove(&path);
                let reason = rejected.to_string();
                left_alone.insert(self.known_as[&path].clone(), Rejection { reason, lines });
            }
        };
        outcome.changes.has_support = true;
        outcome.changes.left_alone = left_alone;
        outcome.needs.extend(self.support.libraries.into_values());
        Ok(outcome)
    }

    /// The overlay for one call of rustc.
    pub fn overlay(&self) -> Result<Overlay> {
        Overlay::new(self.job, &self.support.toolchain, &self.substitutes)
    }

    /// A digest of the tokens of each file that rustc has read, as it was shown them.
    pub fn tokens(&self) -> Result<Digest> {
        let dep_info = DepInfo::read(&self.job.call.output("d"))?;
        let tokens = dep_info.files().into_iter().map(|path| {
            let real = path.canonicalize()?;
            let tokens = tokens_of(self.substitutes.get(&real).unwrap_or(&real))?;
            Ok((real, tokens))
        });
        Ok(Digest::of(&tokens.collect::<Result<Vec<_>>>()?))
    }

    /// Lints stay on at first, so that sources that cargo would refuse are refused here too.
    pub fn build(&self) -> Result<Outcome> {
        let mut quiet = self.call.clone();
        quiet.push_front(PLAIN, "-Awarnings");
        let compilation = match self.overlay()?.run(quiet.clone(), Until::Metadata) {
            Err(error) if is_of_lints(&error) && self.original_passes_lints()? => {
                self.overlay()?
                    .run(quiet.without_lints(), Until::Metadata)?
            }
            compilation => compilation?,
        };
        Ok(Outcome::of(Some(compilation), Vec::new()))
    }

    fn original_passes_lints(&self) -> Result<bool> {
        let scratch = tempfile::tempdir_in(&self.job.stage.folder).context("cannot check lints")?;
        let original = self.job.call.clone();
        let mut check = original.without(&["--emit", "--out-dir"], &["incremental"]);
        // Some lints, such as `arithmetic_overflow`, run only once MIR is optimised.
        check.push("--emit", "mir");
        check.push("--out-dir", scratch.path().to_string_lossy());
        Compilation::start(&check)?.succeeds(Until::Exit)
    }
}

/// A digest of a file less its comments and layout, or of all of it if it is not Rust.
fn tokens_of(path: &Path) -> Result<Digest> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let tokens = str::from_utf8(&bytes).ok().and_then(bare_tokens);
    Ok(Digest::of_bytes(
        tokens.as_ref().map_or(&bytes, String::as_bytes),
    ))
}

fn is_of_lints(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(Rejected::Errors(errors)) if errors.only_lints)
}
