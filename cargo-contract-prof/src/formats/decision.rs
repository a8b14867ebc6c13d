//! A decision, as `prune.json` and the JSON report spell it.

use contract_prof_instrument::{CheckId, ScopeId, SiteId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Some evaluations of one check that are left out, and why that is safe.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Decision {
    /// The check.
    pub check: CheckId,
    /// The chain of calls that the skip is limited to, outermost first. Empty for every caller.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub route: Vec<SiteId>,
    /// Which of those evaluations are left out.
    pub when: When,
    /// The kind of proof.
    pub rule: Rule,
    /// Why that is safe, in a sentence without line numbers.
    pub reason: String,
    /// The loop invariants that the proof rests on, in the user's own names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub invariants: Vec<String>,
}

/// The run-time condition of a skip.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum When {
    /// Every evaluation.
    Always,
    /// Those for which all these tests held on entry to the check's function.
    InRange(Vec<RangeTest>),
    /// Those that follow one that passed, since control last entered this loop.
    AfterFirst(ScopeId),
    /// For a predicate of a function contract, those where these premises hold.
    Implied(Premises),
}

/// What makes a predicate of a function contract redundant.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Premises {
    /// Predicates that the same function value carries, and that hold of the same values.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub predicates: Vec<CheckId>,
    /// The call of `wrap` that was given the function which returned the result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub function: Option<SiteId>,
    /// Whether the predicates may run ahead of their turn.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub movable: bool,
    /// The range that the argument and the result must lie in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guard: Option<Vec<RangeTest>>,
}

/// `min <= input && input <= max`, for an integer that is reached from a parameter.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct RangeTest {
    /// The parameter's position, from zero and counting `self`.
    pub parameter: usize,
    /// The parameter's name.
    pub name: String,
    /// The steps from the parameter to the integer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub access: Vec<Access>,
    /// The least value, in decimal, since JSON numbers do not hold 128 bits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min: Option<String>,
    /// The greatest value, in decimal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max: Option<String>,
}

/// One step from a parameter towards an integer.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Access {
    /// Through a reference.
    Deref,
    /// A field of a struct or tuple.
    Field(String),
    /// The length of a slice, array or `Vec`.
    Len,
    /// The length of a `str` or `String`.
    StrLen,
}

/// Why a check is skipped.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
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
