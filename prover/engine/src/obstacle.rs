//! Why there is no trace of all the evaluations that a skip would leave out.

use crate::mir::Name;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Obstacle {
    /// The reader's own words on a body that may hold the check or a call on its route.
    #[error("{0}")]
    Unreadable(String),
    #[error("the analysis does not cover {what}")]
    Unsupported { what: Name, function: Name },
    #[error("`{function}` is too large to analyse")]
    TooLarge { function: Name },
    #[error("the calls that lead to it are too large to follow")]
    RouteTooLarge,
    #[error("the calls no longer lead to the check")]
    RouteAstray,
    #[error("`{function}` may have `#[track_caller]` from its trait")]
    TracksCaller { function: Name },
    #[error("it is in a closure that is handed to unknown code")]
    ClosureEscapes,
    /// Why a part of a function contract cannot be followed.
    #[error("{0}")]
    Contract(String),
    #[error("what implied it is not in this build")]
    PremiseGone,
    #[error("its premises no longer apply to the same values")]
    PremisesMismatch,
    #[error("it is compiled more than once into one program")]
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
