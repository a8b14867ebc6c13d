//! Why a value is unknown, or what an effect is.

use crate::mir::Name;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    /// A call that was not entered, by the callee's name for people and its canonical path.
    #[error("a call of `{name}`, {gap}")]
    Call { name: Name, path: Name, gap: Gap },
    #[error("the destructor of a `{0}`")]
    Destructor(Name),
    /// Any other construct, in words. Nothing but a report reads them.
    #[error("{0}")]
    Construct(Name),
}

/// Why a call was not entered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Gap {
    #[error("which is not modelled")]
    NoModel,
    #[error("whose implementation is not known here")]
    NoImpl,
    #[error("which is recursive")]
    Recursive,
    #[error("which is too far from the check to follow")]
    TooFar,
    #[error("which is too large to follow")]
    TooLarge,
    #[error("which has unsafe code")]
    Unsafe,
    #[error("which has {0}")]
    Unsupported(Name),
}

impl Cause {
    /// What it is, without why it is not understood.
    pub fn subject(&self) -> String {
        match self {
            Cause::Call { name, .. } => format!("a call of `{name}`"),
            _ => self.to_string(),
        }
    }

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
