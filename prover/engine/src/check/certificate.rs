//! What the search hands to the engine, and what the engine answers.

use contract_prof_instrument::{CheckId, SiteId, Skip};
use serde::{Deserialize, Serialize};

use super::invariant::TypeInvariant;
use crate::Obstacle;
use crate::proof::Invariant;
use crate::smt::Exhausted;

/// A skip, and all that is needed to prove it without a search. Nothing in it is trusted.
#[derive(Clone)]
pub struct Certificate {
    pub skip: Skip,
    /// How often loops are unrolled, unless they are summarised.
    pub unroll: Option<usize>,
    /// One for each cover of the skip, in their order. A skip after a first evaluation needs none.
    pub steps: Vec<Step>,
}

/// Why all the evaluations of one cover pass.
#[derive(Clone)]
pub enum Step {
    /// What came before them in the trace implies it, with these loop invariants.
    Trace(Vec<Invariant>),
    /// They do for each choice of types that the root can be used with.
    Instances(Vec<Step>),
    /// They do in each call of the root, all of which are known.
    Callers(Vec<Step>),
    /// They do for every value that the type of the root's first parameter can have.
    TypeInvariant(TypeInvariant),
}

/// Why a certificate was not accepted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rejection {
    /// The build lacks the check, or a call that the skip is about.
    NotCompiled,
    /// The rewriter's reason why it cannot carry the skip out.
    Unwritable(String),
    Blocked(Obstacle),
    /// A step does not follow, or does not fit the program.
    Unproved,
    /// More effort may settle it.
    Exhausted,
}

impl From<Obstacle> for Rejection {
    fn from(obstacle: Obstacle) -> Self {
        Rejection::Blocked(obstacle)
    }
}

impl From<Exhausted> for Rejection {
    fn from(_: Exhausted) -> Self {
        Rejection::Exhausted
    }
}

/// A skip that the engine has proved for one build. Only [`super::check`] makes one; it can be
/// deserialised so that a local cache can keep it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verified {
    skip: Skip,
    grounds: Vec<Ground>,
}

/// Something that a proof rests on, for people. It names no line, so it outlives edits.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Ground {
    /// This check has passed before.
    Check(CheckId),
    /// The code that leads to this call establishes it.
    Call(SiteId),
    /// The code of this function establishes it, or keeps the type's invariant.
    Function(String),
    /// A loop that this function runs keeps this formula true.
    Invariant {
        /// The function's path within its crate.
        function: String,
        /// In the user's own names.
        formula: String,
    },
}

impl Verified {
    pub(super) fn new(skip: Skip) -> Verified {
        let grounds = Vec::new();
        Verified { skip, grounds }
    }

    /// What may be left out.
    pub fn skip(&self) -> &Skip {
        &self.skip
    }

    /// What the proof rests on, for people.
    pub fn grounds(&self) -> &[Ground] {
        &self.grounds
    }

    /// The same skip, with an explanation.
    pub fn explained_by(self, grounds: Vec<Ground>) -> Verified {
        Verified { grounds, ..self }
    }
}
