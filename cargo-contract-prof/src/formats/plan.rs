//! `contract-prof/harden.json`: which debug checks a hardened build evaluates.

use std::collections::BTreeSet;

use contract_prof_instrument::CheckId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::prune::PrunedBuild;

/// What `harden` has chosen. A build takes it as advice: it finds out anew which checks are safe to
/// switch on, and proves each decision again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    /// The version of this layout.
    pub format: u32,
    /// The most that the checks may add to the run, in percent.
    pub overhead: f64,
    /// The build that was measured last, and the proofs that spare debug checks.
    pub build: PrunedBuild,
    /// Sorted by file and function.
    pub checks: Vec<PlannedCheck>,
}

impl Plan {
    /// The version of the layout that this program writes.
    pub const FORMAT: u32 = 1;
}

/// One debug check, with what tells a reader which it is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PlannedCheck {
    /// Its file, from the workspace root. A dependency's starts with `name@version/`.
    pub file: String,
    /// The path of its function.
    pub function: String,
    /// The text of its condition.
    pub condition: String,
    /// Its name.
    pub check: CheckId,
    /// How often it is evaluated.
    pub setting: Setting,
    /// Why it is not safe to switch on, if it is not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unsafe_because: Option<String>,
}

/// How often a debug check is evaluated.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Setting {
    /// Every time, where it is not proved.
    On,
    /// Every time, while the checks that were never measured take little of the run.
    Limited,
    /// About once in so many times.
    #[serde(rename = "one-in")]
    Sampled(u32),
    /// Never, as in the release build.
    Off,
}

/// What `harden` had to choose from, for its report.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct HardeningSummary {
    /// The overhead that it was allowed, in percent.
    pub limit: f64,
    /// The debug checks that it chose for. The checks within one share its mode.
    pub switches: BTreeSet<CheckId>,
    /// What that limit gives, and what others would, least first.
    pub curve: Vec<OverheadPoint>,
}

/// What one limit does with the debug checks that the run reached.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct OverheadPoint {
    /// In percent of the release build's time.
    pub limit: f64,
    /// What they are estimated to add, likewise.
    pub overhead: f64,
    /// The number that are on or proved.
    pub on: usize,
    /// The number that are sampled.
    pub sampled: usize,
    /// The number that are too hot to count, or not safe to switch on.
    pub off: usize,
}
