//! A seeded search for an input that breaks a property.

use std::cell::Cell;
use std::fmt::{self, Debug, Display};

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};

/// Tries a property on generated inputs, and shrinks the first for which it is false or panics.
///
/// This is [`Search::run`] with the default settings.
///
/// ```
/// use contract_prof_runtime::find_counterexample;
///
/// let finding = find_counterexample(|&n| n * n < 1_000, 0..10_000_u64);
/// assert_eq!(finding.counterexample(), Some(&32));
/// ```
pub fn find_counterexample<S: Strategy>(
    property: impl Fn(&S::Value) -> bool,
    inputs: S,
) -> Finding<S::Value> {
    Search::default().run(property, inputs)
}

/// How long to search, and where. The same settings try the same inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Search {
    /// How many inputs to try: 1,000 by default.
    pub inputs: u32,
    /// Picks the inputs: 0 by default.
    pub seed: u64,
}

/// The end of a [`Search`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Finding<T> {
    /// The property does not hold.
    Refuted {
        /// The simplest input found that breaks it.
        input: T,
        /// That it was false, or the message of its panic.
        reason: String,
    },
    /// No input that was tried breaks the property. That is evidence, not proof.
    Unrefuted {
        /// How many were tried.
        inputs: u32,
    },
    /// The generator rejected too many of its own values.
    GaveUp {
        /// How many were tried before that.
        inputs: u32,
        /// What the generator said.
        reason: String,
    },
}

impl Default for Search {
    fn default() -> Self {
        Search {
            inputs: 1_000,
            seed: 0,
        }
    }
}

impl Search {
    /// Tries a property on generated inputs, and shrinks the first for which it is false or panics.
    pub fn run<S: Strategy>(
        self,
        property: impl Fn(&S::Value) -> bool,
        inputs: S,
    ) -> Finding<S::Value> {
        let mut runner = TestRunner::new(Config {
            cases: self.inputs,
            rng_seed: RngSeed::Fixed(self.seed),
            failure_persistence: None,
            ..Config::default()
        });
        let tried = Cell::new(0_u32);
        let outcome = runner.run(&inputs, |input| {
            tried.set(tried.get().saturating_add(1));
            let holds = property(&input).then_some(());
            holds.ok_or_else(|| TestCaseError::fail("the property is false"))
        });
        let inputs = tried.get();
        match outcome {
            Ok(()) => Finding::Unrefuted { inputs },
            Err(TestError::Fail(reason, input)) => Finding::Refuted {
                input,
                reason: reason.to_string(),
            },
            Err(TestError::Abort(reason)) => Finding::GaveUp {
                inputs,
                reason: reason.to_string(),
            },
        }
    }
}

impl<T> Finding<T> {
    /// The input that breaks the property, if one was found.
    pub fn counterexample(&self) -> Option<&T> {
        match self {
            Finding::Refuted { input, .. } => Some(input),
            Finding::Unrefuted { .. } | Finding::GaveUp { .. } => None,
        }
    }
}

impl<T: Debug> Display for Finding<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Finding::Refuted { input, reason } => write!(f, "refuted by {input:?}: {reason}"),
            Finding::Unrefuted { inputs } => {
                write!(
                    f,
                    "no counterexample among {inputs} inputs (evidence, not proof)"
                )
            }
            Finding::GaveUp { inputs, reason } => write!(
                f,
                "gave up after {inputs} inputs ({reason}): generate valid inputs instead of filtering"
            ),
        }
    }
}
