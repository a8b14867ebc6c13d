//! Looks for proofs that a check can be skipped, and explains why one stays.
//!
//! Nothing here is trusted. Each decision comes with a certificate that the engine has accepted,
//! so a fault in this crate can lose a proof or give a poor reason, but never remove a needed check.

mod answer;
mod explain;
mod falsify;
mod forms;
mod formula;
mod hindrance;
mod invariants;
mod prover;
mod rules;
mod search;
mod vacuity;

use contract_prof_engine::{
    Engine, check, contracts, cover, describe, exec, footprint, index, mir, proof, smt, term,
};

pub use answer::{Caller, Decision, Effort, Goal, Outcome, Refusal, Rule, Validity};
pub use contract_prof_engine::exec::{Cause, Gap};
pub use contract_prof_engine::{Facts, Obstacle};
pub use falsify::{Case, Literals, Parameter, Reach, Shape, Subject, Value};
pub use hindrance::{Blocker, Hindrance, Span, Unknown};
pub use prover::{LONGEST_VERIFICATION, Prover};
