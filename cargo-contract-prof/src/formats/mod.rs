//! The layouts of the files that users keep, or read with other programs.

pub mod prune;
pub mod report;
