//! Which code a use of a name stands for, and what a type is made of.

pub mod adt;
pub mod impls;
pub mod members;
mod instances;
mod resolve;
pub mod solver;
pub mod unify;
