//! The program as the compiler sees it.

pub use contract_prof_ir::*;
pub use contract_prof_reader::*;

/// The name under which the models of the standard library are compiled.
pub const MODELS_CRATE: &str = "contract_prof_models";
