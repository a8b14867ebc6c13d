//! The calls that the marked flavour leaves in MIR for the prover.
//!
//! Each is a `const fn` at the root of [`CRATE`], and its first argument is an id as a `u64` literal.
//!
//! | in the source | marked |
//! | --- | --- |
//! | a check that is a statement | `if begin(ID) { original; end(ID, true); }` |
//! | a passage | `begin(ID); original; end(ID, true);` |
//! | a check that is a `bool` | `if begin(ID) { end(ID, original) } else { true }` |
//! | a capture | `begin(ID); let old = original; end_capture(ID, &old);` |
//! | a statement with a loop or closure | `scope(ID); original` |
//! | a function contract | `predicate(ID, predicate(ID, original))`, once for each predicate |
//!
//! What lies between `begin` and `end` is exactly what a skip leaves out. A passage holds the
//! marks of its assertions, and may declare variables, which are dropped after its `end`.

/// The crate that defines the marks.
pub const CRATE: &str = "contract_prof_support";
/// Opens a check. Returns true.
pub const BEGIN: &str = "begin";
/// Closes a check, and returns its second argument: whether the check passed.
pub const END: &str = "end";
/// Closes a capture. Its second argument borrows the captured value.
pub const END_CAPTURE: &str = "end_capture";
/// Stands where the flag of a [`When::AfterFirst`](crate::When::AfterFirst) would be declared.
pub const SCOPE: &str = "scope";
/// A string literal that stands before and after each macro call that is a statement of a passage.
pub const FENCE: &str = "\"a fence of cargo contract-prof\"";
/// Passes on a function contract, which is its second argument.
pub const PREDICATE: &str = "predicate";
/// What the guard of a function contract's predicate calls its parameters, which are references.
pub const PREDICATE_PARAMETERS: [&str; 2] = ["argument", "result"];
