//! Which code a use of a name stands for, and what a type is made of.

pub mod adt;
mod contents;
mod declarations;
pub mod impls;
mod instances;
pub mod members;
mod resolve;
pub mod solver;
pub mod unify;
