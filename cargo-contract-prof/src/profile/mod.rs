//! What the probes measured: from the raw files that programs leave to figures per check and site.

pub mod build;
mod histogram;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use contract_prof_instrument::{CheckId, Inventory, Position};
use serde::{Deserialize, Serialize};

pub use histogram::Histogram;

/// The cost of the checks in one or more runs of the same sources.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// The version of this layout.
    pub format: u32,
    /// The fingerprint of the sources.
    pub sources: String,
    /// The processor time of the processes that evaluated a check, checks included.
    pub cpu_ns: u64,
    /// From the first evaluation to the end of the last process.
    pub wall_ns: u64,
    /// Checks that take less than this are marked `below_resolution`.
    pub resolution_ns: u64,
    /// The checks that were evaluated.
    pub checks: BTreeMap<CheckId, CheckProfile>,
    /// A bounded selection of the samples, earliest first.
    pub spans: Vec<Span>,
    /// What is missing from the profile and why, one sentence each.
    pub notes: Vec<String>,
}

/// What one check cost.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CheckProfile {
    /// Over all its callers. The count is exact.
    pub measure: Measure,
    /// For each place that calls its function, costliest first. The counts are estimates.
    pub sites: Vec<SiteProfile>,
}

/// What one check cost when its function was called from one place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SiteProfile {
    /// The call.
    pub position: Position,
    /// The cost.
    pub measure: Measure,
}

/// A number of evaluations and their time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Measure {
    /// How many there were.
    pub evaluations: u64,
    /// Their own time, without that of checks that they call.
    pub total_ns: u64,
    /// Whether one evaluation is too quick for the clock, so that `total_ns` is an upper bound.
    pub below_resolution: bool,
    /// The times of the sampled ones.
    pub histogram: Histogram,
}

/// One sampled evaluation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    /// The check.
    pub check: CheckId,
    /// The process that evaluated it.
    pub process: u32,
    /// The thread's number in that process.
    pub thread: u32,
    /// From the start of the run.
    pub start_ns: u64,
    /// Its length, nested checks included.
    pub duration_ns: u64,
}

/// What raw profiles are read against.
#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    /// The checks in the sources.
    pub inventory: &'a Inventory,
    /// The fingerprint of the sources. A profile with another one is refused.
    pub sources: &'a str,
    /// Probed executables, or folders that hold some, for finding the call sites of a program
    /// that ran from another path or on another machine. They are matched by build id.
    pub executables: &'a [PathBuf],
}

impl Profile {
    /// The version of the layout that this program writes.
    pub const FORMAT: u32 = 1;

    /// Reads the raw files that a run left in `folder`. A run that evaluated no check leaves
    /// none, and no folder. The caller empties the folder before each run.
    pub fn collect(_folder: &Path, _context: Context) -> Result<Self> {
        anyhow::bail!("raw profiles cannot be read yet")
    }

    /// Reads and adds up `paths`: raw files, folders of them, and profiles saved as JSON. One that
    /// is damaged, or of other sources, is an error that names it.
    pub fn read(_paths: &[PathBuf], _context: Context) -> Result<Self> {
        anyhow::bail!("raw profiles cannot be read yet")
    }

    /// Adds another profile of the same sources.
    pub fn merge(&mut self, _other: Self) -> Result<()> {
        anyhow::bail!("profiles cannot be merged yet")
    }
}
