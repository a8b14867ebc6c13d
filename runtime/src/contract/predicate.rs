//! A precondition or postcondition, with an identity.

use std::any::TypeId;
use std::panic::Location;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::blame::Place;

/// A test of an argument and a result. For a precondition, `R` is `()`.
pub(super) struct Predicate<A, R> {
    pub(super) test: Arc<Test<A, R>>,
    pub(super) identity: Identity,
    /// Where its contract was made.
    pub(super) place: Place,
    /// What a pruned build has proved of it.
    pub(super) proved: Option<Arc<Proved<A, R>>>,
}

type Test<A, R> = dyn Fn(&A, &R) -> bool + Send + Sync;

/// Equal for predicates that are certain to agree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Identity {
    /// A function, or a closure that captures nothing: its type says all that it does.
    Code(TypeId),
    /// Anything else is only the same as its own copies.
    Value(u64),
}

/// A predicate's name in the prune report, and when it need not be evaluated.
pub(super) struct Proved<A, R> {
    pub(super) id: u64,
    pub(super) implications: Vec<Implication<A, R>>,
}

/// The predicate returns true, without panic or effect, if all the premises and the guard hold.
pub(super) struct Implication<A, R> {
    /// Predicates that hold of the same values, or the function that gave the result.
    pub(super) premises: &'static [u64],
    /// Whether the premises are pure and never panic, so that they may be evaluated out of turn.
    pub(super) movable: bool,
    pub(super) guard: Option<Guard<A, R>>,
}

/// A range test, far cheaper than the predicate.
pub(super) type Guard<A, R> = fn(&A, &R) -> bool;

impl<A, R> Predicate<A, R> {
    /// `Source` is the type of what the user wrote, which `test` may adapt.
    #[track_caller]
    pub(super) fn new<Source: 'static>(
        test: impl Fn(&A, &R) -> bool + Send + Sync + 'static,
    ) -> Self {
        static VALUES: AtomicU64 = AtomicU64::new(0);
        let identity = match size_of::<Source>() {
            0 => Identity::Code(TypeId::of::<Source>()),
            _ => Identity::Value(VALUES.fetch_add(1, Ordering::Relaxed)),
        };
        Predicate {
            test: Arc::new(test),
            identity,
            place: Location::caller(),
            proved: None,
        }
    }

    pub(super) fn id(&self) -> Option<u64> {
        self.proved.as_ref().map(|proved| proved.id)
    }

    pub(super) fn implications(&self) -> impl Iterator<Item = &Implication<A, R>> {
        self.proved.iter().flat_map(|proved| &proved.implications)
    }
}

impl<A, R> Clone for Predicate<A, R> {
    fn clone(&self) -> Self {
        Predicate {
            test: self.test.clone(),
            proved: self.proved.clone(),
            ..*self
        }
    }
}
