//! A stack of contracts in normal form: each predicate once, where it would first be evaluated.
//!
//! A pure predicate that has passed would pass again, so only its first evaluation can fail, and
//! dropping the later ones changes neither results nor blame.

use std::any::Any;
use std::sync::Arc;

use super::Function;
use super::blame::{Party, Place};
use super::predicate::Predicate;

/// A predicate, and who answers for it.
pub(super) struct Clause<A, R> {
    pub(super) predicate: Predicate<A, R>,
    pub(super) party: Party,
    /// For a postcondition, where the function was wrapped or passed as an argument.
    pub(super) supplied_at: Option<Place>,
}

/// All that a stack of contracts checks.
pub(super) struct Clauses<A, R> {
    /// Outermost first.
    pub(super) pre: Arc<[Clause<A, ()>]>,
    /// Innermost first.
    pub(super) post: Arc<[Clause<A, R>]>,
    pub(super) argument: Option<Arc<dyn Nested<A>>>,
    pub(super) result: Option<Arc<dyn Nested<R>>>,
}

/// The [`Clauses`] of an argument or result `F` that is itself a function.
pub(super) trait Nested<F>: Any + Send + Sync {
    fn wrap(&self, function: F, supplied_at: Place) -> F;
    fn reversed(&self) -> Arc<dyn Nested<F>>;
    fn around(
        &self,
        inner: Option<&dyn Nested<F>>,
        supplied_at: Option<Place>,
    ) -> Arc<dyn Nested<F>>;
}

impl<A: 'static, R: 'static> Clauses<A, R> {
    /// These clauses with `outer` wrapped around them.
    pub(super) fn inside(&self, outer: &Self, supplied_at: Option<Place>) -> Self {
        Clauses {
            pre: followed_by(&outer.pre, &self.pre, None),
            post: followed_by(&self.post, &outer.post, supplied_at),
            // An argument meets the outer contract first, and each call supplies its own.
            argument: nest(&outer.argument, &self.argument, None),
            result: nest(&self.result, &outer.result, supplied_at),
        }
    }

    /// The same checks with the blame reversed.
    pub(super) fn reversed(&self) -> Self {
        Clauses {
            pre: self.pre.iter().map(Clause::reversed).collect(),
            post: self.post.iter().map(Clause::reversed).collect(),
            argument: self.argument.as_deref().map(Nested::reversed),
            result: self.result.as_deref().map(Nested::reversed),
        }
    }
}

fn followed_by<A, R>(
    first: &Arc<[Clause<A, R>]>,
    later: &[Clause<A, R>],
    supplied_at: Option<Place>,
) -> Arc<[Clause<A, R>]> {
    let is_new = |clause: &&Clause<A, R>| {
        let identity = clause.predicate.identity;
        first.iter().all(|seen| seen.predicate.identity != identity)
    };
    let mut added = later.iter().filter(is_new).peekable();
    if added.peek().is_none() {
        return first.clone();
    }
    let added = added.map(|clause| Clause {
        supplied_at: clause.supplied_at.or(supplied_at),
        ..clause.clone()
    });
    first.iter().cloned().chain(added).collect()
}

fn nest<F: 'static>(
    inner: &Option<Arc<dyn Nested<F>>>,
    outer: &Option<Arc<dyn Nested<F>>>,
    supplied_at: Option<Place>,
) -> Option<Arc<dyn Nested<F>>> {
    match outer {
        Some(outer) => Some(outer.around(inner.as_deref(), supplied_at)),
        None => inner.clone(),
    }
}

impl<A: 'static, R: 'static> Nested<Function<A, R>> for Clauses<A, R> {
    fn wrap(&self, function: Function<A, R>, supplied_at: Place) -> Function<A, R> {
        function.under(self, supplied_at)
    }

    fn reversed(&self) -> Arc<dyn Nested<Function<A, R>>> {
        Arc::new(Clauses::reversed(self))
    }

    fn around(
        &self,
        inner: Option<&dyn Nested<Function<A, R>>>,
        supplied_at: Option<Place>,
    ) -> Arc<dyn Nested<Function<A, R>>> {
        let none = Clauses::default();
        let inner = inner.map_or(&none, |inner| {
            let inner: &dyn Any = inner;
            inner
                .downcast_ref()
                .expect("`Nested` has one implementation")
        });
        Arc::new(inner.inside(self, supplied_at))
    }
}

impl<A, R> Clause<A, R> {
    pub(super) fn new(predicate: Predicate<A, R>, party: Party) -> Self {
        Clause {
            predicate,
            party,
            supplied_at: None,
        }
    }

    fn reversed(&self) -> Self {
        Clause {
            party: self.party.other(),
            ..self.clone()
        }
    }
}

// Deriving these would ask the same of `A` and `R`.

impl<A, R> Clone for Clause<A, R> {
    fn clone(&self) -> Self {
        Clause {
            predicate: self.predicate.clone(),
            ..*self
        }
    }
}

impl<A, R> Clone for Clauses<A, R> {
    fn clone(&self) -> Self {
        Clauses {
            pre: self.pre.clone(),
            post: self.post.clone(),
            argument: self.argument.clone(),
            result: self.result.clone(),
        }
    }
}

impl<A, R> Default for Clauses<A, R> {
    fn default() -> Self {
        Clauses {
            pre: Arc::default(),
            post: Arc::default(),
            argument: None,
            result: None,
        }
    }
}
