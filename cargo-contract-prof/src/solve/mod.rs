//! Verifies stored decisions for the build at hand. A pruned build skips what this module approves
//! and nothing else, so it is trusted, and knows nothing of profiles or reports.

pub mod analysis;
pub mod decisions;
mod overflow;
pub mod prover;
pub mod pruning;
pub mod status;
