//! Why there is no trace of all the evaluations that a skip would leave out.

use serde::{Deserialize, Serialize};

use crate::mir::Name;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Obstacle {
    /// The reader's own words on a body that may hold the check or a call on its route.
    Unreadable(String),
    Unsupported {
        what: Name,
        function: Name,
    },
    TooLarge {
        function: Name,
    },
    RouteTooLarge,
    /// The calls no longer lead to the check.
    RouteAstray,
    /// It may have `#[track_caller]` from its trait.
    TracksCaller {
        function: Name,
    },
    /// The check is in a closure that is handed to unknown code.
    ClosureEscapes,
    /// Why a part of a function contract cannot be followed.
    Contract(String),
    /// What implied it is not in this build.
    PremiseGone,
    /// Its premises no longer apply to the same values.
    PremisesMismatch,
    CompiledTwice,
}

impl Obstacle {
    /// Whether it is a limit of the analysis, and so says nothing against a decision.
    pub fn is_limit(&self) -> bool {
        matches!(
            self,
            Obstacle::Unreadable(_)
                | Obstacle::Unsupported { .. }
                | Obstacle::TooLarge { .. }
                | Obstacle::RouteTooLarge
        )
    }
}
