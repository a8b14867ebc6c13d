//! What the prover may ask the pruned flavour to leave out.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{CheckId, ScopeId, SiteId};

/// Some evaluations of one check, to be left out.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
pub struct Skip {
    /// The check. A capture is skipped only if every check that it serves is always skipped.
    pub check: CheckId,
    /// The chain of calls that the skip is limited to, outermost first. Each calls the function
    /// that holds the next, and the last calls the check's function. Empty for every caller.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub route: Vec<SiteId>,
    /// Which of those evaluations are left out.
    pub when: When,
}

impl Skip {
    /// Every evaluation of a check.
    pub fn total(check: CheckId) -> Skip {
        Skip {
            check,
            route: Vec::new(),
            when: When::Always,
        }
    }

    /// Whether it leaves no evaluation of its check.
    pub fn is_total(&self) -> bool {
        self.route.is_empty() && self.when == When::Always
    }
}

/// The run-time condition of a [`Skip`].
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum When {
    /// All of them.
    Always,
    /// Those for which the guard held on entry to the check's function. The route is empty.
    InRange(Guard),
    /// Those that follow one that passed, since control last went through the scope. The scope
    /// encloses the route's first call, or the check if the route is empty.
    AfterFirst(ScopeId),
    /// For a predicate of a function contract, those where the premises hold. The route is empty.
    Implied(Premises),
}

/// What makes a predicate of a function contract redundant.
#[derive(
    Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
pub struct Premises {
    /// Predicates that the same function value carries, and that hold of the same values.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub predicates: Vec<CheckId>,
    /// The call of `wrap` that was given the function which returned the result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub function: Option<SiteId>,
    /// Whether the predicates are pure and never panic, so that they may run ahead of their turn.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub movable: bool,
    /// The range that the argument and the result must lie in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guard: Option<Guard>,
}

/// Tests of a function's arguments, all of which must hold.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(transparent)]
pub struct Guard(pub Vec<RangeTest>);

/// `min <= input && input <= max`, for an integer that is reached from a parameter.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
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

/// One step from a parameter towards an integer. None of them runs the user's code.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Access {
    /// Through a reference.
    Deref,
    /// A visible field of a struct or tuple.
    Field(String),
    /// The length of a slice, array or `Vec`.
    Len,
    /// The length of a `str` or `String`.
    StrLen,
}

/// For people, such as `1 <= v.len() <= 64`.
impl fmt::Display for Guard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe = |test: &RangeTest| {
            let input = test
                .access
                .iter()
                .fold(test.name.clone(), |place, access| match access {
                    Access::Deref => place,
                    Access::Field(name) => format!("{place}.{name}"),
                    Access::Len | Access::StrLen => format!("{place}.len()"),
                });
            let parts = [test.min.clone(), Some(input), test.max.clone()];
            parts.into_iter().flatten().collect::<Vec<_>>().join(" <= ")
        };
        f.write_str(
            &self
                .0
                .iter()
                .map(describe)
                .collect::<Vec<_>>()
                .join(" and "),
        )
    }
}
