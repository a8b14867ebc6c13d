//! The layouts of the files that users keep, or read with other programs. They have types of their
//! own, so that no change to the prover can change them unnoticed.

mod convert;
pub mod decision;
pub mod plan;
pub mod prune;
pub mod report;
