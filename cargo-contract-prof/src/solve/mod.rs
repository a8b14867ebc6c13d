//! Verifies stored decisions for the build at hand. A pruned build skips what this module approves
//! and nothing else, so it is trusted, and knows nothing of profiles or reports.
//!
//! A [claim](claim::Claim) is a stored decision as the sources alone let it be read. A
//! [review] gives each a [status](status::Status), and those that hold are
//! a build's [pruning](pruning::Pruning).

mod answers;
pub mod claim;
mod earlier;
mod journal;
mod moved;
pub mod proofs;
pub mod prover;
pub mod pruning;
pub mod question;
pub mod review;
pub mod status;
