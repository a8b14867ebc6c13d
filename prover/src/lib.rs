//! Decides from MIR whether a check can be skipped. It reads no files and does not know cargo.
//!
//! This crate joins the parts: the reader, the models, the search, and the engine that checks it.

mod models;

pub use contract_prof_engine::check::{Ground, Verified};
pub use contract_prof_engine::footprint::Footprint;
pub use contract_prof_engine::mir::{self, CrateDump, MODELS_CRATE, Program};
pub use contract_prof_engine::smt::version as solver_version;
pub use contract_prof_engine::term::STACK_BYTES;
pub use contract_prof_search::*;
pub use models::MODELS_SOURCE;
