//! What `cargo contract-prof` appends to `Contract::new(..)` in its probed and pruned builds.
//!
//! These are methods, so that a rewrite needs no path and leaves the predicates as they were
//! written, identities included. They are not for users: nothing here is checked.

use std::panic::Location;
use std::sync::Arc;

use super::clauses::{Clause, Clauses};
use super::predicate::{Guard, Implication, Predicate, Proved};
use super::{Contract, Function};

/// Evaluates a predicate under a probe.
type Probe = fn(&dyn Fn() -> bool) -> bool;

/// The premises, whether they are movable, and the guard of an [`Implication`].
type Proof<A, R> = (&'static [u64], bool, Option<Guard<A, R>>);

#[doc(hidden)]
impl<A: 'static, R: 'static> Contract<A, R> {
    pub fn __probe_pre(mut self, probe: Probe) -> Self {
        edit(&mut self.clauses.pre, |pre| pre.probe(probe));
        self
    }

    pub fn __probe_post(mut self, probe: Probe) -> Self {
        edit(&mut self.clauses.post, |post| post.probe(probe));
        self
    }

    pub fn __prove_pre(mut self, id: u64, proofs: &[Proof<A, ()>]) -> Self {
        edit(&mut self.clauses.pre, |pre| pre.prove(id, proofs));
        self
    }

    pub fn __prove_post(mut self, id: u64, proofs: &[Proof<A, R>]) -> Self {
        edit(&mut self.clauses.post, |post| post.prove(id, proofs));
        self
    }

    /// [`Contract::wrap`], for a function that is a premise of some proof.
    #[track_caller]
    pub fn __wrap_known<F>(&self, body: F, id: u64) -> Function<A, R>
    where
        F: Fn(A) -> R + Send + Sync + 'static,
    {
        Function::planned(Arc::new(body), Some(id), Clauses::default())
            .under(&self.clauses, Location::caller())
    }
}

fn edit<A, R>(clauses: &mut Arc<[Clause<A, R>]>, change: impl Fn(&mut Predicate<A, R>)) {
    for clause in Arc::make_mut(clauses) {
        change(&mut clause.predicate);
    }
}

impl<A: 'static, R: 'static> Predicate<A, R> {
    fn probe(&mut self, probe: Probe) {
        let test = self.test.clone();
        self.test = Arc::new(move |argument, result| probe(&|| test(argument, result)));
    }

    fn prove(&mut self, id: u64, proofs: &[Proof<A, R>]) {
        let implications = proofs
            .iter()
            .map(|&(premises, movable, guard)| Implication {
                premises,
                movable,
                guard,
            })
            .collect();
        self.proved = Some(Arc::new(Proved { id, implications }));
    }
}
