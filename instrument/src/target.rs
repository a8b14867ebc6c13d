//! What discovery must be told about the workspace's crates.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// One crate of the workspace, or the library of a dependency.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    /// The name of its package.
    pub package: String,
    /// The crate's name, with `_` for `-`.
    pub name: String,
    /// Its root file: absolute, or relative to the workspace root or the dependency's folder.
    pub root: PathBuf,
    /// Its edition, as a year.
    pub edition: u16,
    /// What it is for.
    pub kind: TargetKind,
    /// The direct dependencies of its package, those for development included.
    pub dependencies: Vec<Dependency>,
}

/// What a crate is for. Build scripts are not targets here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TargetKind {
    /// A library of any crate type but `proc-macro`.
    Library,
    /// Its checks run inside the compiler, so they are listed and never rewritten.
    ProcMacro,
    /// A binary, an example or a benchmark.
    Program,
    /// An integration test: all of it is test code.
    Test,
}

/// A crate that a target can name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dependency {
    /// The name that the target's sources use for it, after any renaming.
    pub name: String,
    /// The name of its package.
    pub package: String,
}
