//! Decides from MIR whether a check can be skipped. It reads no files and does not know cargo.

mod answer;
mod contracts;
mod describe;
mod exec;
mod flow;
mod footprint;
mod index;
pub mod mir;
mod proof;
mod prover;
mod rules;
mod solver;
mod term;
mod trial;

use contract_prof_ir::memo;

pub use answer::{Caller, Decision, Effort, Goal, Outcome, Rule, Validity};
pub use contract_prof_effects::Footprint;
pub use mir::{CrateDump, Program};
pub use prover::{LONGEST_VERIFICATION, MODELS_CRATE, MODELS_SOURCE, Prover};
pub use rules::NOT_COMPILED;
pub use solver::version as solver_version;
pub use trial::{Case, Literals, Parameter, Reach, Shape, Subject, Value};
