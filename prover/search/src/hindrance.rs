//! What keeps a check from being skipped, as data. The command puts it into words.

use contract_prof_instrument::SiteId;
use serde::{Deserialize, Serialize};

use crate::{Cause, Obstacle};

/// Why there is no proof.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Hindrance {
    /// These arguments break it.
    Breaks(String),
    /// Evaluating it has an effect.
    Effects {
        /// At least one.
        effects: Vec<Blocker>,
        /// The generic arguments for which it has, unless that is so for all.
        types: Option<String>,
    },
    /// Evaluating it runs code that is not known.
    UnknownCode {
        /// At least one.
        code: Vec<Blocker>,
        /// What else its result depends on.
        values: Vec<Blocker>,
    },
    /// Its result depends on these.
    UnknownResult(Vec<Blocker>),
    /// Whether it is reached depends on these.
    UnknownPath(Vec<Blocker>),
    /// No loop invariant that implies it was found.
    NoInvariant,
    /// Nothing speaks against it, and nothing proves it.
    NoProof,
    /// There is no trace of all its evaluations.
    Uncovered(Obstacle),
    /// The other predicates of a function contract do not imply it.
    WeakPremises,
    /// It is cheap, and spares bounds checks in the loop after it.
    SparesBoundsChecks,
    /// The solver reached its limit.
    SolverLimit,
    /// The rewriter, or whoever runs the prover, gave up for this reason.
    Elsewhere(String),
}

/// Something that the prover does not see through, and where it is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blocker {
    /// What it is.
    pub what: Unknown,
    /// Where it is, if it is a call outside the check's own function.
    pub span: Option<Span>,
}

/// Something that is not modelled exactly.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unknown {
    /// Nothing is known of it.
    Opaque(Cause),
    /// A function, of which little is known but that it is one.
    Function(String),
    /// The same for a function that a model has made up.
    FromModel,
}

/// A place in the source. It names no line, so an answer that holds it outlives edits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    /// The function's path within its crate.
    pub function: String,
    /// The call in it, if the inventory has that.
    pub site: Option<SiteId>,
}

impl Hindrance {
    /// Whether the check fails or has an effect, so that no proof can exist.
    pub fn is_certain(&self) -> bool {
        matches!(self, Hindrance::Breaks(_) | Hindrance::Effects { .. })
    }

    /// Whether more effort cannot help.
    pub fn is_final(&self) -> bool {
        self.is_certain() || matches!(self, Hindrance::UnknownCode { .. })
    }

    /// Whether the prover gave up on code that is at hand, which says nothing of the check.
    pub fn is_limit(&self) -> bool {
        let any = |blockers: &[Blocker]| {
            let is_limit =
                |it: &Blocker| matches!(&it.what, Unknown::Opaque(cause) if cause.is_limit());
            blockers.iter().any(is_limit)
        };
        match self {
            Hindrance::Uncovered(obstacle) => obstacle.is_limit(),
            Hindrance::UnknownCode { code, values } => any(code) || any(values),
            Hindrance::UnknownResult(all) | Hindrance::UnknownPath(all) => any(all),
            other => *other == Hindrance::SolverLimit,
        }
    }

    /// Lower for what says more about a check.
    pub(crate) fn rank(&self) -> u8 {
        match self {
            Hindrance::Breaks(_) => 0,
            Hindrance::Effects { .. } => 1,
            Hindrance::UnknownCode { .. } => 2,
            Hindrance::NoProof => 4,
            _ => 3,
        }
    }
}
