//! What the probes measured: from the raw files that programs leave to figures per check and site.

pub mod build;
mod estimate;
mod executable;
mod files;
mod folder;
mod histogram;
mod raw;
mod sites;
mod tail_call;
#[cfg(all(test, target_os = "linux"))]
mod tests;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use contract_prof_instrument::{CheckId, Inventory, Position};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::workspace::sources::Sources;
pub use folder::RawFolder;
pub use histogram::Histogram;

/// The cost of the checks in one or more runs of the same sources.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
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
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CheckProfile {
    /// Over all its callers. The count is exact.
    pub measure: Measure,
    /// For each place that calls its function, costliest first. The counts are estimates.
    pub sites: Vec<SiteProfile>,
}

/// What one check cost when its function was called from one place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SiteProfile {
    /// The call.
    pub position: Position,
    /// The cost.
    pub measure: Measure,
}

/// A number of evaluations and their time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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

impl<'a> Context<'a> {
    /// For programs that were built from a snapshot.
    pub fn new(sources: &'a Sources, executables: &'a [PathBuf]) -> Self {
        Self {
            inventory: &sources.inventory,
            sources: sources.fingerprint.as_str(),
            executables,
        }
    }
}

impl Profile {
    /// The version of the layout that this program writes.
    pub const FORMAT: u32 = 1;
    /// The most spans that a profile keeps.
    const MAX_SPANS: usize = 4096;

    /// A profile in which no check was evaluated.
    pub fn empty(sources: &str) -> Self {
        Self {
            format: Self::FORMAT,
            sources: sources.to_owned(),
            ..Self::default()
        }
    }

    /// Adds another profile of the same sources, as a run that came after this one.
    pub fn merge(&mut self, mut other: Self) -> Result<()> {
        ensure!(other.sources == self.sources, OTHER_SOURCES);
        other.delay(self.wall_ns);
        self.absorb(other);
        self.tidy();
        Ok(())
    }

    /// Moves the run later on the timeline.
    fn delay(&mut self, ns: u64) {
        self.wall_ns = self.wall_ns.saturating_add(ns);
        for span in &mut self.spans {
            span.start_ns = span.start_ns.saturating_add(ns);
        }
    }

    /// Adds a profile that has the same timeline. Call [`Self::tidy`] after the last.
    fn absorb(&mut self, other: Self) {
        self.cpu_ns = self.cpu_ns.saturating_add(other.cpu_ns);
        self.wall_ns = self.wall_ns.max(other.wall_ns);
        self.resolution_ns = self.resolution_ns.max(other.resolution_ns);
        self.spans.extend(other.spans);
        self.notes.extend(other.notes);
        for (id, theirs) in other.checks {
            let ours = self.checks.entry(id).or_default();
            ours.measure.add(theirs.measure);
            ours.sites.extend(theirs.sites);
        }
    }

    /// Joins what is listed twice, sorts, and marks what is below the resolution.
    fn tidy(&mut self) {
        for check in self.checks.values_mut() {
            let mut sites = BTreeMap::<Position, Measure>::new();
            for site in check.sites.drain(..) {
                sites.entry(site.position).or_default().add(site.measure);
            }
            for (position, mut measure) in sites {
                measure.compare_with(self.resolution_ns);
                check.sites.push(SiteProfile { position, measure });
            }
            (check.sites).sort_by_key(|site| Reverse(site.measure.total_ns));
            check.measure.compare_with(self.resolution_ns);
        }
        self.spans.sort_by_key(|span| span.start_ns);
        let stride = self.spans.len().div_ceil(Self::MAX_SPANS).max(1);
        self.spans = self.spans.iter().copied().step_by(stride).collect();
        self.notes.sort();
        self.notes.dedup();
    }
}

const OTHER_SOURCES: &str = "it is a profile of other sources; check out the sources that it was \
                             made from, or build and profile these again";

impl Measure {
    fn add(&mut self, other: Self) {
        self.evaluations = self.evaluations.saturating_add(other.evaluations);
        self.total_ns = self.total_ns.saturating_add(other.total_ns);
        self.histogram.add(other.histogram);
    }

    fn compare_with(&mut self, resolution_ns: u64) {
        let was_timed = !self.histogram.bars().is_empty();
        self.below_resolution =
            was_timed && self.total_ns < self.evaluations.saturating_mul(resolution_ns);
    }
}
