//! The reader of rustc's text dump of MIR.

mod assembly;
mod blocks;
mod captures;
mod condense;
mod cursor;
mod known_types;
mod naming;
mod operands;
mod paths;
mod printed;
mod rvalues;
mod sections;
mod signature;
mod simplify;
mod terminators;
mod vec_literals;

pub(super) use blocks::read_body;
pub(super) use known_types::KnownTypes;
pub(super) use sections::{Layout, Section};
pub(super) use signature::{Signature, read_signature};

/// Something that was read, or why it could not be.
pub(super) type Read<T> = Result<T, String>;
