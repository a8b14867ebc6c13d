//! `contract-prof/prune.json`: the decisions that users commit.

use std::collections::BTreeSet;

use contract_prof_instrument::{CheckId, CheckKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::decision::Decision;

/// Which checks pruned builds skip. Every build proves each decision again before it uses it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PruneFile {
    /// The version of this layout.
    pub format: u32,
    /// One for each configuration that has decisions, sorted.
    pub builds: Vec<PrunedBuild>,
    /// The checks that are not to be skipped, since the program was measured to be slower for it.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub losses: BTreeSet<Loss>,
}

/// A check whose skips `compare` has taken back.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Loss {
    /// Its file, as in a decision.
    pub file: String,
    /// The path of its function.
    pub function: String,
    /// The text of its condition.
    pub condition: String,
    /// Its id.
    pub check: CheckId,
}

impl PruneFile {
    /// The version of the layout that this program writes. Format 1 has no `package`, `version`,
    /// `calls`, `facts` or `losses`, and its `prune.md` holds timings.
    pub const FORMAT: u32 = 2;

    /// The decisions for every build.
    pub fn decisions(&self) -> impl Iterator<Item = &StoredDecision> {
        self.builds.iter().flat_map(|build| &build.decisions)
    }
}

impl Default for PruneFile {
    fn default() -> Self {
        PruneFile {
            format: Self::FORMAT,
            builds: Vec::new(),
            losses: BTreeSet::new(),
        }
    }
}

/// The decisions that were made for one configuration.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PrunedBuild {
    /// The cargo command that builds it.
    pub command: CargoCommand,
    /// Where `check` verifies the decisions.
    pub configuration: Configuration,
    /// The cargo flags that select the targets of the runs that made them, such as `--bin=server`.
    pub targets: BTreeSet<String>,
    /// Sorted by file and function.
    pub decisions: Vec<StoredDecision>,
}

/// A cargo command that builds. Runs count as `build`.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum CargoCommand {
    /// `cargo build`.
    #[default]
    Build,
    /// `cargo test`.
    Test,
    /// `cargo bench`.
    Bench,
}

impl CargoCommand {
    /// Cargo's name for it.
    pub fn name(self) -> &'static str {
        match self {
            CargoCommand::Build => "build",
            CargoCommand::Test => "test",
            CargoCommand::Bench => "bench",
        }
    }

    /// The profile that it gets here unless one is named.
    pub fn default_profile(self) -> &'static str {
        match self {
            CargoCommand::Build => "release",
            other => other.name(),
        }
    }
}

/// The choices that make one program out of a workspace's sources.
#[derive(
    Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(deny_unknown_fields)]
pub struct Configuration {
    /// The cargo profile.
    pub profile: String,
    /// The selected packages.
    pub packages: BTreeSet<String>,
    /// The features that were asked for.
    pub features: BTreeSet<String>,
    /// Whether `--all-features` was given.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub all_features: bool,
    /// Whether `--no-default-features` was given.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub no_default_features: bool,
    /// The target triple, if one was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
}

/// A decision, with what tells a reader which check it is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct StoredDecision {
    /// The package that holds the check.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub package: Option<String>,
    /// The package's version, unless it is a member of the workspace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// The check's file, from the workspace root. A dependency's starts with `name@version/`.
    pub file: String,
    /// The path of the check's function.
    pub function: String,
    /// What the check guards.
    pub kind: CheckKind,
    /// The text of its condition.
    pub condition: String,
    /// What is skipped, and why.
    #[serde(flatten)]
    pub decision: Decision,
    /// Where each call of the route is.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<StoredCall>,
    /// What the proof rests on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub facts: Vec<StoredFact>,
    /// Other packages that the prover has to read for the proof to succeed.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub needs: BTreeSet<String>,
}

impl StoredDecision {
    /// The files of its check and its calls.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        let calls = self.calls.iter().map(|call| call.file.as_str());
        calls.chain([self.file.as_str()])
    }
}

/// One call of a route.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StoredCall {
    /// The file that holds it.
    pub file: String,
    /// The path of the function that makes it.
    pub caller: String,
}

/// Something that a proof rests on. It has no line, so that edits elsewhere leave it alone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StoredFact {
    /// The fact, in words.
    pub text: String,
    /// The file that it comes from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}
