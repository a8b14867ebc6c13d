//! A function value and the contracts that it carries.

use std::fmt::{self, Debug};
use std::panic::Location;
use std::sync::Arc;

use super::blame::{Place, blame};
use super::clauses::Clauses;
use super::plan::Plan;

/// A function from `A` to `R`, under any number of [`Contract`](super::Contract)s.
///
/// Several arguments travel as a tuple. Clones share the function, and threads may share it too.
pub struct Function<A, R>(Arc<Wrapped<A, R>>);

struct Wrapped<A, R> {
    body: Arc<dyn Fn(A) -> R + Send + Sync>,
    /// The body's name in the prune report.
    id: Option<u64>,
    clauses: Clauses<A, R>,
    before: Plan<A, ()>,
    after: Plan<A, R>,
}

impl<A: 'static, R: 'static> Function<A, R> {
    /// A function with no contract yet.
    pub fn new(body: impl Fn(A) -> R + Send + Sync + 'static) -> Self {
        Self::planned(Arc::new(body), None, Clauses::default())
    }

    /// Calls the function, and checks its contracts.
    ///
    /// If there is a postcondition, it sees the argument, and the function is given a clone.
    ///
    /// # Panics
    ///
    /// If a contract is broken. The message names the party to blame and shows the values.
    #[track_caller]
    pub fn call(&self, argument: A) -> R
    where
        A: Clone + Debug,
        R: Debug,
    {
        let Wrapped {
            body,
            clauses,
            before,
            after,
            ..
        } = &*self.0;
        let call = Location::caller();

        if let Some(broken) = before.first_broken(&clauses.pre, &argument, &()) {
            let fault = format_args!("the argument {argument:?} fails the precondition");
            blame(broken.party, call, broken.predicate.place, fault);
        }
        let (argument, seen) = match clauses.post.is_empty() {
            true => (argument, None),
            false => (argument.clone(), Some(argument)),
        };
        let result = body(match &clauses.argument {
            Some(contract) => contract.wrap(argument, call),
            None => argument,
        });
        if let Some(seen) = &seen
            && let Some(broken) = after.first_broken(&clauses.post, seen, &result)
        {
            let fault = format_args!("the result {result:?} for {seen:?} fails the postcondition");
            let supplier = broken.supplied_at.unwrap_or(call);
            blame(broken.party, supplier, broken.predicate.place, fault);
        }
        match &clauses.result {
            Some(contract) => contract.wrap(result, call),
            None => result,
        }
    }

    pub(super) fn under(&self, outer: &Clauses<A, R>, supplied_at: Place) -> Self {
        let clauses = self.0.clauses.inside(outer, Some(supplied_at));
        Self::planned(self.0.body.clone(), self.0.id, clauses)
    }

    pub(super) fn planned(
        body: Arc<dyn Fn(A) -> R + Send + Sync>,
        id: Option<u64>,
        clauses: Clauses<A, R>,
    ) -> Self {
        let mut known = Vec::new();
        let before = Plan::new(&clauses.pre, &mut known);
        known.extend(id);
        let after = Plan::new(&clauses.post, &mut known);
        Function(Arc::new(Wrapped {
            body,
            id,
            clauses,
            before,
            after,
        }))
    }
}

impl<A: 'static, R: 'static, F: Fn(A) -> R + Send + Sync + 'static> From<F> for Function<A, R> {
    fn from(body: F) -> Self {
        Function::new(body)
    }
}

impl<A, R> Clone for Function<A, R> {
    fn clone(&self) -> Self {
        Function(self.0.clone())
    }
}

impl<A, R> Debug for Function<A, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<function>")
    }
}
