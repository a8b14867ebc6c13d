//! The ids, types and bodies of a Rust program, as plain data. Nothing here knows a compiler.

mod body;
mod body_ops;
mod items;
pub mod memo;
pub mod reads;
mod spelling;
mod ty;
mod ty_ops;
mod uses;

pub use body::*;
pub use body_ops::reachable;
pub use items::*;
pub use ty::*;
pub use ty_ops::{last_word, split_path, unnumbered};
