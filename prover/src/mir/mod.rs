//! The program as the compiler sees it: bodies read from MIR dumps, and items read from the
//! expanded source. Whatever cannot be read, or is ambiguous, is unknown.

mod body;
mod program;
mod ty;

pub use body::*;
pub use program::*;
pub use ty::*;
