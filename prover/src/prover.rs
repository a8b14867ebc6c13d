//! The prover's front door.

use contract_prof_instrument::{CheckId, Inventory};

use crate::{Caller, Decision, Effort, Goal, Outcome, Program};

/// The name under which [`MODELS_SOURCE`] is compiled.
pub const MODELS_CRATE: &str = "contract_prof_models";

/// Models of the standard library: a one-file, 2024-edition library. Dump it with the user's
/// compiler and target, with overflow checks and debug assertions off, for [`Program::read`].
pub const MODELS_SOURCE: &str = "";

/// The version of the linked Z3.
pub fn solver_version() -> String {
    z3::full_version().to_owned()
}

/// Answers questions about one build. Threads can share it.
pub struct Prover<'a> {
    _program: &'a Program,
    _inventory: &'a Inventory,
}

impl<'a> Prover<'a> {
    /// A prover for the marked flavour of the inventory's sources.
    pub fn new(program: &'a Program, inventory: &'a Inventory) -> Self {
        Prover {
            _program: program,
            _inventory: inventory,
        }
    }

    /// The direct calls of a check's function.
    pub fn callers(&self, _check: CheckId) -> Vec<Caller> {
        Vec::new()
    }

    /// Looks for a proof, and gives up with [`Outcome::OutOfEffort`] past the effort or deadline.
    pub fn decide(&self, _goal: Goal, _effort: Effort, _deadline: std::time::Instant) -> Outcome {
        Outcome::Inactive
    }

    /// Proves a stored decision again. Nothing in it is trusted. The error says why it fails.
    pub fn verify(&self, _decision: &Decision) -> Result<(), String> {
        Err(String::new())
    }
}
