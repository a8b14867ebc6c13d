//! The program as the compiler sees it.

pub use contract_prof_ir::*;
pub use contract_prof_reader::*;
