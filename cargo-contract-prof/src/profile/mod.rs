//! What the probes measured: from the raw files that programs leave to figures per check and site.

mod apportion;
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
mod watch;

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
    /// The part of that which was seen to go on the probes.
    #[serde(default)]
    pub probe_ns: u64,
    /// From the first evaluation to the end of the last process.
    pub wall_ns: u64,
    /// A histogram says little about times below this.
    pub resolution_ns: u64,
    /// The checks that were evaluated.
    pub checks: BTreeMap<CheckId, CheckProfile>,
    /// For each check, the estimated evaluations that came directly inside each other check.
    #[serde(default)]
    pub inside: BTreeMap<CheckId, BTreeMap<CheckId, u64>>,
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
    /// For each place that calls its function, costliest first. The counts are estimates. They add
    /// up to the check's, but for evaluations whose caller is not in the sources.
    pub sites: Vec<SiteProfile>,
}

/// What one check cost when its function was called from one place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SiteProfile {
    /// The call.
    pub position: Position,
    /// The cost.
    pub measure: Measure,
    /// The ways in which the call was reached. Their evaluations add up to the site's.
    #[serde(default)]
    pub chains: Vec<Chain>,
}

/// One way in which a call was reached.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Chain {
    /// Up to three calls that led to it, nearest first.
    pub callers: Vec<Position>,
    /// The estimated evaluations that came this way.
    pub evaluations: u64,
}

/// A number of evaluations and their time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Measure {
    /// How many there were.
    pub evaluations: u64,
    /// The best estimate of their own time, without that of checks that they call.
    pub total_ns: u64,
    /// How far that may be off, about 19 times in 20.
    #[serde(default)]
    pub margin_ns: u64,
    /// Whether `total_ns` is only an upper bound, as in profiles that release 0.1.0 saved.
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

    /// The processor time of the run, as nearly as is known without the probes.
    pub fn run_ns(&self) -> u64 {
        self.cpu_ns.saturating_sub(self.probe_ns)
    }

    /// Adds another profile of the same sources, as a run that came after this one. Call
    /// [`Self::tidy`] after the last.
    fn append(&mut self, mut other: Self) -> Result<()> {
        ensure!(other.sources == self.sources, OTHER_SOURCES);
        other.delay(self.wall_ns);
        self.absorb(other);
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
        self.probe_ns = self.probe_ns.saturating_add(other.probe_ns);
        self.wall_ns = self.wall_ns.max(other.wall_ns);
        self.resolution_ns = self.resolution_ns.max(other.resolution_ns);
        self.spans.extend(other.spans);
        self.notes.extend(other.notes);
        for (id, theirs) in other.inside {
            let ours = self.inside.entry(id).or_default();
            for (outer, evaluations) in theirs {
                let sum = ours.entry(outer).or_default();
                *sum = sum.saturating_add(evaluations);
            }
        }
        for (id, theirs) in other.checks {
            let ours = self.checks.entry(id).or_default();
            ours.measure.add(theirs.measure);
            ours.sites.extend(theirs.sites);
        }
    }

    /// Joins what is listed twice, and sorts.
    fn tidy(&mut self) {
        for check in self.checks.values_mut() {
            check.sites.sort_by(|a, b| a.position.cmp(&b.position));
            check.sites.dedup_by(|site, kept| {
                let is_same = site.position == kept.position;
                if is_same {
                    kept.measure.add(std::mem::take(&mut site.measure));
                    kept.chains.append(&mut site.chains);
                }
                is_same
            });
            check.sites.iter_mut().for_each(SiteProfile::join_chains);
            (check.sites).sort_by_key(|site| Reverse(site.measure.total_ns));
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

impl SiteProfile {
    fn join_chains(&mut self) {
        let mut joined = BTreeMap::<Vec<Position>, u64>::new();
        for chain in self.chains.drain(..) {
            let sum = joined.entry(chain.callers).or_default();
            *sum = sum.saturating_add(chain.evaluations);
        }
        let chains = joined.into_iter().map(|(callers, evaluations)| Chain {
            callers,
            evaluations,
        });
        self.chains = chains.collect();
    }
}

impl Measure {
    /// The margin of a sum of times that have these margins. Part of each is a bias that they may
    /// share, so it lies between what independent errors would give and their plain sum.
    pub fn margin_of_sum(margins: impl IntoIterator<Item = u64>) -> u64 {
        let margins = Vec::from_iter(margins.into_iter().map(|margin| margin as f64));
        let if_shared: f64 = margins.iter().sum();
        if_shared
            .midpoint(estimate::root_sum_square(margins))
            .ceil() as u64
    }

    fn add(&mut self, other: Self) {
        self.evaluations = self.evaluations.saturating_add(other.evaluations);
        self.total_ns = self.total_ns.saturating_add(other.total_ns);
        self.margin_ns = Self::margin_of_sum([self.margin_ns, other.margin_ns]);
        self.below_resolution |= other.below_resolution;
        self.histogram.add(other.histogram);
    }
}
