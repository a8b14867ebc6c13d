//! The program as the compiler sees it: bodies read from MIR dumps, and items read from the
//! expanded source. Whatever cannot be read, or is ambiguous, is unknown.

mod dump;
mod entrances;
mod link;
mod program;
mod source;
pub mod testing;
#[cfg(test)]
mod tests;
mod text;
mod traits;

use contract_prof_ir::*;

pub use dump::{CrateDump, Distrust, ForeignCrate, Linked};
pub use program::Program;
pub use traits::members::{Member, TraitImpl, TraitImpls};
