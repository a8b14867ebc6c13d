//! Decides from MIR whether a check can be skipped. It reads no files and does not know cargo.

mod answer;
pub mod mir;
mod prover;

pub use answer::{Caller, Decision, Effort, Goal, Outcome, Rule};
pub use mir::{CrateDump, Program};
pub use prover::{MODELS_CRATE, MODELS_SOURCE, Prover, solver_version};
