//! What runs inside the user's program.

#[cfg(feature = "probes")]
#[doc(hidden)]
pub mod probe;
#[cfg(feature = "probes")]
#[doc(hidden)]
pub mod probe_source;
