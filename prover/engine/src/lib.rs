//! The trusted core of the prover: it executes MIR symbolically, puts formulas to Z3, and accepts
//! or rejects a [certificate](check::Certificate). It searches for nothing, and cannot name the
//! crate that does.

#![expect(
    missing_docs,
    reason = "it is public for the search only, and not as an API"
)]
pub mod check;
pub mod contracts;
pub mod cover;
pub mod describe;
mod engine;
pub mod exec;
mod facts;
pub mod flow;
pub mod footprint;
pub mod index;
pub mod mir;
mod obstacle;
pub mod proof;
mod request;
pub mod smt;
pub mod term;

use contract_prof_ir::memo;

pub use engine::Engine;
pub use facts::Facts;
pub use obstacle::Obstacle;
