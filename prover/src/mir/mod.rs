//! The program as the compiler sees it: bodies read from MIR dumps, and items read from the
//! expanded source. Whatever cannot be read, or is ambiguous, is unknown.

mod adt;
mod body;
mod body_ops;
mod entrances;
mod impls;
mod instances;
mod link;
mod owners;
mod program;
mod resolve;
mod solver;
mod source;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
mod text;
mod ty;
mod ty_ops;
mod unify;
mod uses;

pub use body::*;
pub use program::*;
pub use ty::*;
pub(crate) use ty_ops::split_path;
