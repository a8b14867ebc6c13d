//! The reader of rustc's text dump of MIR.

mod blocks;
mod captures;
mod cursor;
mod naming;
mod operands;
mod paths;
mod printed;
mod rvalues;
mod sections;
mod simplify;

pub(super) use blocks::{Signature, read_body, read_signature};
pub(super) use sections::{Dump, Section};

/// Something that was read, or why it could not be.
pub(super) type Read<T> = Result<T, String>;
