//! Remembers how searches for invariants have ended. Many goals meet the same loops, as in the
//! functions that keep a type's invariant, and a try that is broken off starts again.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::Attempt;
use crate::exec::Loop;
use crate::proof::{Invariant, Obligation, Reasoner};
use crate::smt::Limits;
use crate::term::Term;

/// No more than this many are kept.
const MOST_KEPT: usize = 4096;

type Answers = FxHashMap<(u128, u32), Attempt<Vec<Invariant>>>;

#[derive(Default)]
pub struct Searches(Mutex<Answers>);

impl Searches {
    fn known(&self) -> MutexGuard<'_, Answers> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What a search ends in, which is run unless it has been with the same effort.
    pub(super) fn answer(
        &self,
        digest: u128,
        limits: Limits,
        search: impl FnOnce() -> Attempt<Vec<Invariant>>,
    ) -> Attempt<Vec<Invariant>> {
        let question = (digest, limits.level);
        let earlier = self.known().get(&question).cloned();
        earlier.unwrap_or_else(|| {
            let answer = search();
            let mut known = self.known();
            if known.len() < MOST_KEPT && limits.time_left().is_ok() {
                known.insert(question, answer.clone());
            }
            answer
        })
    }
}

/// Of what a search works on. If two were taken for one, the engine would reject what came of it.
pub(super) fn digest(
    reasoner: Reasoner,
    obligations: &[Obligation],
    guesses: &[Invariant],
    is_exact: bool,
) -> u128 {
    let goals = obligations.iter().flat_map(|it| {
        let known = reasoner.hypotheses(it, &[]).formulas;
        known.into_iter().chain([it.goal.clone()])
    });
    let loops = reasoner.trace.loops.iter().flat_map(Loop::terms).cloned();
    let guesses = guesses.iter().map(|it| it.formula.clone());
    let all = goals.chain(loops).chain(guesses);
    Term::tuple(all.chain([Term::bool(is_exact)])).digest()
}
