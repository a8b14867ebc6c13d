//! Contracts that attributes cannot express.
//!
//! - [`forall`] and [`exists`] are quantifiers for any check. A failure shows the item at fault.
//! - A [`Contract`] is a value that wraps a [`Function`], also one that takes or returns functions.
//!   A violation blames the right party, and wrapping again with the same contract costs nothing.
//! - With the `proptest` feature, `find_counterexample` searches for an input that breaks a property.
//!
//! All of it works in a plain `cargo build`. `cargo contract-prof` does not need this crate, and
//! profiles and prunes its checks like any others.

mod contract;
#[cfg(feature = "proptest")]
mod counterexample;
mod quantifier;

pub use contract::{Contract, Function};
#[cfg(feature = "proptest")]
pub use counterexample::{Finding, Search, find_counterexample};
/// The generators that [`find_counterexample`] takes.
#[cfg(feature = "proptest")]
pub use proptest;
pub use quantifier::{exists, forall};

/// Keeps the second items. The first are for the crate in [`probe_source`], which may use a
/// compiler's unstable features.
#[cfg(feature = "probes")]
macro_rules! if_standalone {
    ({ $($standalone:tt)* } else { $($other:tt)* }) => { $($other)* };
}

#[cfg(feature = "probes")]
#[doc(hidden)]
pub mod gate_source;
#[cfg(feature = "probes")]
#[doc(hidden)]
pub mod probe;
#[cfg(feature = "probes")]
#[doc(hidden)]
pub mod probe_source;
