//! The library, as its users call it.

mod blame;
mod collapse;
#[cfg(feature = "proptest")]
mod counterexample;
mod implied;
mod quantifier;

use std::panic::{AssertUnwindSafe, catch_unwind};

/// The result, or the message of the panic.
fn outcome<T>(run: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(run)).map_err(|panic| *panic.downcast().expect("a message"))
}

fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
