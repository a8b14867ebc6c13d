//! Contracts on function values.
//!
//! A [`Function`] is never a chain of wrappers. It holds the bare function and one set of
//! [`Clauses`], into which each further contract is merged.

mod blame;
mod clauses;
mod function;
mod plan;
mod predicate;
mod tool;

use std::fmt::{self, Debug};
use std::panic::Location;
use std::sync::Arc;

use blame::Party;
use clauses::{Clause, Clauses};
pub use function::Function;
use predicate::Predicate;

/// What a function from `A` to `R` asks of its caller, and what it promises in return.
///
/// ```
/// use contract_prof_runtime::Contract;
///
/// let grows_evens = Contract::new(|n: &u64| n % 2 == 0, |n, ret: &u64| ret > n);
/// let next = grows_evens.wrap(|n| n + 1);
/// assert_eq!(next.call(4), 5);
/// ```
///
/// **Predicates must be pure.** One that a function already carries is not evaluated a second time,
/// however often the function is wrapped.
pub struct Contract<A, R> {
    clauses: Clauses<A, R>,
}

impl<A: 'static, R: 'static> Contract<A, R> {
    /// A precondition on the argument, and a postcondition on the argument and the result.
    #[track_caller]
    pub fn new<Pre, Post>(pre: Pre, post: Post) -> Self
    where
        Pre: Fn(&A) -> bool + Send + Sync + 'static,
        Post: Fn(&A, &R) -> bool + Send + Sync + 'static,
    {
        let pre = Predicate::new::<Pre>(move |argument, ()| pre(argument));
        let post = Predicate::new::<Post>(post);
        let clauses = Clauses {
            pre: Arc::new([Clause::new(pre, Party::Caller)]),
            post: Arc::new([Clause::new(post, Party::Function)]),
            ..Clauses::default()
        };
        Contract { clauses }
    }

    /// The contract that every function keeps: a start for [`Contract::on_argument`] and
    /// [`Contract::on_result`].
    pub fn any() -> Self {
        Contract {
            clauses: Clauses::default(),
        }
    }

    /// Puts a function, or a [`Function`] that has contracts already, under this contract.
    #[track_caller]
    pub fn wrap(&self, function: impl Into<Function<A, R>>) -> Function<A, R> {
        function.into().under(&self.clauses, Location::caller())
    }
}

impl<X: 'static, Y: 'static, R: 'static> Contract<Function<X, Y>, R> {
    /// Also puts the argument, which is a function, under a contract. There the blame is reversed:
    /// the function answers for the argument's precondition, and the caller for its postcondition.
    ///
    /// ```
    /// use contract_prof_runtime::{Contract, Function};
    ///
    /// let even_to_odd = Contract::new(|n: &u64| n % 2 == 0, |_, ret: &u64| ret % 2 == 1);
    /// let identity = Contract::any()
    ///     .on_argument(&even_to_odd)
    ///     .on_result(&even_to_odd)
    ///     .wrap(|function| function);
    /// assert_eq!(identity.call(Function::new(|n| n + 1)).call(4), 5);
    /// ```
    #[must_use]
    pub fn on_argument(self, contract: &Contract<X, Y>) -> Self {
        self.and(Clauses {
            argument: Some(Arc::new(contract.clauses.reversed())),
            ..Clauses::default()
        })
    }
}

impl<A: 'static, X: 'static, Y: 'static> Contract<A, Function<X, Y>> {
    /// Also puts the result, which is a function, under a contract.
    #[must_use]
    pub fn on_result(self, contract: &Contract<X, Y>) -> Self {
        self.and(Clauses {
            result: Some(Arc::new(contract.clauses.clone())),
            ..Clauses::default()
        })
    }
}

impl<A: 'static, R: 'static> Contract<A, R> {
    fn and(self, outer: Clauses<A, R>) -> Self {
        Contract {
            clauses: self.clauses.inside(&outer, None),
        }
    }
}

impl<A, R> Clone for Contract<A, R> {
    fn clone(&self) -> Self {
        Contract {
            clauses: self.clauses.clone(),
        }
    }
}

impl<A, R> Debug for Contract<A, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Contract").finish_non_exhaustive()
    }
}
