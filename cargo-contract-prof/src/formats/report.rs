//! What one run found: its profile with the verdicts. This is `report --format json`, and all
//! that the views are drawn from.

use std::collections::BTreeMap;

use contract_prof_instrument::{Check, CheckId, CheckKind, Position};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::decision::{Decision, Rule};
use super::plan::HardeningSummary;
use super::prune::Configuration;

/// The checks of one run, what they cost, and what became of them.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    /// The version of this layout.
    pub format: u32,
    /// What was profiled, such as `run --bin server`.
    pub command: String,
    /// The build that was profiled.
    pub configuration: Configuration,
    /// The processor time of the profiled processes, checks included. Zero if it is not known.
    pub run_ns: u64,
    /// A histogram says little about times below this.
    pub resolution_ns: u64,
    /// The number of runs over which a proof must pay for itself.
    pub horizon: u64,
    /// The most time that the solver was allowed.
    pub budget_ns: u64,
    /// The time that getting and reading MIR took. It counts against the budget.
    pub analysis_ns: u64,
    /// The wall time that this command spent on MIR and proofs, `analysis_ns` included.
    pub proving_ns: u64,
    /// Costliest first.
    pub checks: Vec<CheckReport>,
    /// What the user should know about the run as a whole, one sentence each.
    pub notes: Vec<String>,
    /// After `harden`, what it had to choose from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hardened: Option<HardeningSummary>,
    /// Sampled evaluations and the solver's work. Only the trace format shows them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub timeline: Vec<TimelineSpan>,
}

impl Report {
    /// The version of the layout that this program writes.
    pub const FORMAT: u32 = 1;
}

/// The checks in the sources: `list --format json`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Listing {
    /// The version of this layout.
    pub format: u32,
    /// In the order of the sources.
    pub checks: Vec<ListedCheck>,
}

/// What the sources say about a check.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ListedCheck {
    /// Its name, which survives edits elsewhere in the file.
    pub id: CheckId,
    /// The package that holds it.
    pub package: String,
    /// The package's version, unless it is a member of the workspace.
    pub version: Option<String>,
    /// Where its condition starts.
    #[serde(flatten)]
    pub position: Position,
    /// The path of the enclosing function or macro.
    pub function: String,
    /// What it guards.
    pub kind: CheckKind,
    /// For an assertion, its macro, such as `debug_assert_eq`.
    #[serde(rename = "macro")]
    pub macro_name: Option<String>,
    /// Whether only builds with debug assertions evaluate it.
    pub is_debug: bool,
    /// The text of its condition.
    pub condition: String,
    /// Whether it is part of a test, and so is never pruned.
    pub in_test_code: bool,
    /// Why it has no probe, and so no figures.
    pub unprobed: Option<String>,
}

impl From<&Check> for ListedCheck {
    fn from(check: &Check) -> ListedCheck {
        ListedCheck {
            id: check.id,
            package: check.package.name.clone(),
            version: check.package.version.clone(),
            macro_name: check.macro_name.clone(),
            is_debug: check.is_debug,
            position: check.position.clone(),
            function: check.function.clone(),
            kind: check.kind,
            condition: check.condition.clone(),
            in_test_code: check.in_test_code,
            unprobed: check.unprobed.clone(),
        }
    }
}

/// One check in one run.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CheckReport {
    /// What the sources say.
    #[serde(flatten)]
    pub source: ListedCheck,
    /// What became of it.
    #[serde(flatten)]
    pub finding: Finding,
    /// What it and its proof cost.
    #[serde(flatten)]
    pub cost: Cost,
    /// The proved skips, those for single call sites included.
    pub decisions: Vec<ProvedDecision>,
    /// The places that call its function, costliest first. Their figures are estimates.
    pub sites: Vec<SiteReport>,
    /// What the sites lack to add up to the check: the evaluations whose caller no sample shows.
    pub unplaced: Option<Cost>,
    /// Ways in which it says less than it seems to, one sentence each.
    pub vacuity: Vec<String>,
    /// After `harden`, what the hardened build does with it.
    #[serde(flatten)]
    pub hardening: Option<Hardening>,
}

impl CheckReport {
    /// What the hardened build does with it. Without a plan, a debug check is off.
    pub fn mode(&self) -> Mode {
        self.hardening.as_ref().map_or(Mode::Off, |it| it.mode)
    }
}

/// A decision, with the lines that it is about.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ProvedDecision {
    /// What is skipped, and why.
    #[serde(flatten)]
    pub decision: Decision,
    /// What the proof rests on.
    pub facts: Vec<Fact>,
}

/// Something that a proof rests on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Fact {
    /// The fact, in words.
    pub text: String,
    /// The line that it comes from.
    #[serde(flatten)]
    pub position: Option<Position>,
}

/// What the hardened build does with a check.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Hardening {
    /// Whether it is evaluated.
    pub mode: Mode,
    /// For `sampled`, about how many times it is reached for each evaluation.
    pub one_in: Option<u32>,
    /// Why, in a sentence.
    pub mode_reason: Option<String>,
}

/// Whether the hardened build evaluates a check.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// Never, since it cannot fail.
    Proved,
    /// Wherever it is not proved.
    On,
    /// Now and then.
    Sampled,
    /// As in the release build.
    Off,
}

/// One check, as reached from one call of its function.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SiteReport {
    /// Where the call is.
    #[serde(flatten)]
    pub position: Position,
    /// What became of the check there.
    #[serde(flatten)]
    pub finding: Finding,
    /// What the check and its proof cost there.
    #[serde(flatten)]
    pub cost: Cost,
    /// Whether the prover has confirmed that the call could skip the check, if the same check were
    /// made just before it.
    pub can_be_established: bool,
}

/// A verdict and its grounds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// Whether the check stays.
    pub verdict: Verdict,
    /// The kind of proof, if there is one.
    pub rule: Option<Rule>,
    /// Why, in a sentence.
    pub reason: String,
    /// For `needed`, arguments that break the check.
    pub counterexample: Option<String>,
}

/// What became of a check.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// It is never evaluated.
    Pruned,
    /// It is skipped behind a test, or at some call sites.
    Guarded,
    /// An input can reach it and break it.
    Needed,
    /// Evaluating it has an effect.
    Effectful,
    /// Something blocked the proof.
    Unknown,
    /// A proof or a rewrite would cost more than it saves, or the budget ran out first.
    NotAmortized,
    /// The run did not evaluate it.
    Unreached,
    /// It is compiled out in this configuration.
    Inactive,
}

/// The time that a check took, and that the solver spent on it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Cost {
    /// How often it was evaluated.
    pub evaluations: u64,
    /// Its own time, without that of checks that it calls.
    pub total_ns: u64,
    /// How far `total_ns` may be off, either way, in 19 runs of 20.
    pub margin_ns: u64,
    /// Whether one evaluation is too quick for the clock, so that `total_ns` is an upper bound.
    pub below_resolution: bool,
    /// The part of `total_ns` that the pruned build is expected not to spend.
    pub saved_ns: u64,
    /// The processor time that the solver spent on it, in this command or an earlier one.
    pub solver_ns: u64,
    /// The number of evaluations after which the proof has paid for itself. A saving within the
    /// margin, or one that is only a bound, has none.
    pub break_even_calls: Option<u64>,
    /// The sampled times of single evaluations, quickest first.
    pub histogram: Vec<Bucket>,
}

impl Cost {
    /// The time that the pruned build still spends.
    pub fn remaining_ns(&self) -> u64 {
        self.total_ns.saturating_sub(self.saved_ns)
    }

    /// How far `saved_ns` may be off. A bound may be off by all of itself.
    pub fn saved_margin_ns(&self) -> u64 {
        let share = self.saved_ns as f64 / self.total_ns.max(1) as f64;
        match self.below_resolution {
            true => self.saved_ns,
            false => (self.margin_ns as f64 * share).ceil() as u64,
        }
    }
}

/// One bar of a histogram.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Bucket {
    /// The longest time that falls in it.
    pub up_to_ns: u64,
    /// How many samples fell in it.
    pub samples: u64,
    /// How many evaluations those stand for. Early evaluations are sampled more densely.
    pub evaluations: u64,
}

/// A stretch of time spent on a check.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TimelineSpan {
    /// Who spent it.
    pub track: Track,
    /// The check.
    pub check: CheckId,
    /// From the start of the program's run, or of the solver's work.
    pub start_ns: u64,
    /// Its length.
    pub duration_ns: u64,
}

/// A thread on the timeline.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Track {
    /// A thread of the profiled program.
    Program {
        /// Its process.
        process: u32,
        /// Its number in that process.
        thread: u32,
    },
    /// One of the solver's threads.
    Solver(u32),
}

/// The files that hold a report's checks and call sites, by their path from the workspace root.
pub type SourceFiles = BTreeMap<String, SourceFile>;

/// One source file, for views that quote it.
#[derive(Clone, Debug, Default)]
pub struct SourceFile {
    /// As the user wrote it.
    pub original: String,
    /// As the pruned build compiles it, if that differs. Every line keeps its number.
    pub pruned: Option<String>,
}
