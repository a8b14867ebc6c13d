//! What the prover can be asked.

use std::fmt;

use contract_prof_instrument::CheckId;
use contract_prof_prover::{Decision, Goal};

use crate::digest::Digest;

/// Its text is the name that its answer is kept under.
#[derive(Clone, Copy)]
pub enum Question<'a> {
    /// Whether a check can be skipped.
    Decide(Goal),
    /// Whether a decision holds.
    Verify(&'a Decision),
    /// Whether a check is compiled out.
    Inactive(CheckId),
    /// The direct calls of a check's function.
    Callers(CheckId),
    /// Whether a caller that made the same check would have its call proved.
    Establish(CheckId),
    /// How a clause of a contract is vacuous.
    Vacuity(CheckId),
}

impl Question<'_> {
    /// The check that it is about.
    pub fn check(self) -> CheckId {
        match self {
            Self::Verify(decision) => decision.skip.check,
            Self::Decide(Goal::Check(check) | Goal::Site(check, _))
            | Self::Inactive(check)
            | Self::Callers(check)
            | Self::Establish(check)
            | Self::Vacuity(check) => check,
        }
    }
}

impl fmt::Display for Question<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Decide(Goal::Check(check)) => write!(f, "decide {check}"),
            Self::Decide(Goal::Site(check, site)) => write!(f, "decide {check} from {site}"),
            Self::Verify(decision) => write!(f, "verify {}", Digest::of(decision)),
            Self::Inactive(check) => write!(f, "inactive {check}"),
            Self::Callers(check) => write!(f, "callers {check}"),
            Self::Establish(check) => write!(f, "establish {check}"),
            Self::Vacuity(check) => write!(f, "vacuity {check}"),
        }
    }
}
