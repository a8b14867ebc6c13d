//! The questions that the prover takes, and its answers.

use contract_prof_instrument::{CheckId, Position, SiteId, Skip};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Hindrance;

/// Something to decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Goal {
    /// A check or capture, whoever calls its function.
    Check(CheckId),
    /// A check, when its function is entered through one call.
    Site(CheckId, SiteId),
}

/// A limit on the solver's work, counted in steps so that answers repeat on any machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Effort(u32);

impl Effort {
    /// Enough for most loop-free proofs.
    pub const LEAST: Effort = Effort(0);
    /// The most that is ever spent on one goal.
    pub const MOST: Effort = Effort(5);

    pub(crate) fn level(self) -> u32 {
        self.0
    }

    /// Twice this effort, unless that is more than [`Effort::MOST`].
    pub fn doubled(self) -> Option<Effort> {
        (self < Self::MOST).then_some(Effort(self.0 + 1))
    }
}

/// What became of a [`Goal`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    /// Some or all evaluations can be skipped.
    Skippable {
        /// At least one.
        decisions: Vec<Decision>,
        /// Whether no evaluation that the goal covers is left.
        completely: bool,
    },
    /// This input from outside, through a program's entry or a library's public API, breaks it.
    Needed(String),
    /// These arguments of its function would break it, but no caller is seen to pass them.
    NoCaller(String),
    /// Nothing speaks against a skip, but the rewriter cannot make one, for this reason.
    Unwritable(String),
    /// Evaluating the check has this effect.
    Effectful(Hindrance),
    /// This blocked the proof.
    Unknown(Hindrance),
    /// More effort may settle it.
    OutOfEffort,
    /// It is compiled out in this configuration.
    Inactive,
}

/// Why a decision was not verified.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Refusal {
    /// The build lacks its check, or a call that it is about.
    NotCompiled,
    /// The code was understood, and the proof does not go through.
    DoesNotHold(Hindrance),
    /// Time or effort ran out, or some code could not be read. The decision may well hold.
    CouldNotTell(Hindrance),
}

/// What is known about a check for all arguments that get as far as it, whoever the callers are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Validity {
    /// It always passes.
    Proved,
    /// No proof was found.
    Open,
    /// It is compiled out in this configuration.
    Inactive,
}

/// A proved skip, with what replays its proof.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
pub struct Decision {
    /// What is left out.
    #[serde(flatten)]
    pub skip: Skip,
    /// The kind of proof.
    pub rule: Rule,
    /// Why that is safe, in a sentence without line numbers.
    pub reason: String,
    /// The loop invariants that the proof rests on, in the user's own names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub invariants: Vec<String>,
}

/// Why a check is skipped.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    /// Earlier checks and the function's own code imply it.
    Body,
    /// It holds while the inputs lie in a range.
    Range,
    /// A caller has established it.
    Site,
    /// It has passed, and nothing that it reads has changed.
    Once,
    /// It held earlier in the function, which has written nothing that it reads.
    Frame,
    /// A loop invariant implies it.
    Loop,
    /// Every way to make or change the type keeps it.
    Invariant,
    /// A function value already carries a contract that implies it.
    Wrap,
}

/// A direct call of a check's function.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Caller {
    /// Where the callee's name stands.
    pub position: Position,
    /// The call, unless it cannot be rewritten, as inside a macro.
    pub site: Option<SiteId>,
    /// Whether it is in the check's own function.
    pub is_recursive: bool,
}
