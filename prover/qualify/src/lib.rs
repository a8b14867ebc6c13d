//! Tests the prover against one compiler, and finds the parts of it that cannot be used there.
//!
//! A *claim* is an expression without inputs. It is run natively, and the prover is then asked for
//! the opposite of what was seen. A proof of that means that the prover's trace of the code does
//! not admit its real execution.

mod examination;
mod suite;

pub use examination::{Examination, Finding, Qualification, qualify};
pub use suite::{Claim, SUITES, Seen, Suite};
