//! Why a value is unknown, or what an effect is.

use serde::{Deserialize, Serialize};

use crate::mir::Name;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cause {
    /// A call that was not entered, by the callee's name for people and its canonical path.
    Call {
        name: Name,
        path: Name,
        gap: Gap,
    },
    Destructor(Name),
    /// Any other construct, in words. Nothing but a report reads them.
    Construct(Name),
}

/// Why a call was not entered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Gap {
    NoModel,
    /// It is a trait's method, for a type that is not known.
    NoImpl,
    Recursive,
    /// Too many calls lie between it and the check.
    TooFar,
    TooLarge,
    Unsafe,
    Unsupported(Name),
}

impl Cause {
    /// Whether the code is at hand, and only a limit of the analysis kept it from being followed.
    pub fn is_limit(&self) -> bool {
        matches!(
            self,
            Cause::Call {
                gap: Gap::TooFar | Gap::TooLarge | Gap::Unsupported(_),
                ..
            }
        )
    }
}

impl From<&str> for Cause {
    fn from(words: &str) -> Cause {
        Cause::Construct(words.into())
    }
}

impl From<String> for Cause {
    fn from(words: String) -> Cause {
        Cause::Construct(words.into())
    }
}
