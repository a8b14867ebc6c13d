//! Why a crate's rewritten sources cannot be used.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::compilation::Errors;

/// Rustc does not take the rewritten sources.
#[derive(Debug, thiserror::Error)]
pub enum Rejected {
    /// They have errors.
    #[error("it does not compile once rewritten ({})", .0.first)]
    Errors(Errors),
    /// It read these files twice, perhaps once as text.
    #[error("it is read twice, so its text may be part of the program")]
    ReadTwice(BTreeSet<PathBuf>),
    /// The analysis would not see the program that is built.
    #[error("{0}")]
    Unfaithful(String),
}

impl Rejected {
    /// Whether the cause lies in the sources, and not in the machine or the linker.
    pub fn is_lasting(&self) -> bool {
        !matches!(self, Rejected::Errors(errors) if errors.places.is_empty())
    }

    /// The files at fault by their canonical paths, with the lines where those are known.
    pub fn places(&self) -> BTreeMap<PathBuf, BTreeSet<u32>> {
        let canonical = |path: &String| Path::new(path).canonicalize().unwrap_or(path.into());
        match self {
            Rejected::Errors(errors) => (errors.places.iter())
                .map(|(file, lines)| (canonical(file), lines.clone()))
                .collect(),
            Rejected::ReadTwice(files) => {
                (files.iter().map(|it| (it.clone(), BTreeSet::new()))).collect()
            }
            Rejected::Unfaithful(_) => BTreeMap::new(),
        }
    }
}
