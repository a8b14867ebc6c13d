//! Finds the loop invariants that some obligations need.

mod guess;
mod houdini;
mod searches;

use crate::formula::Describer;
use crate::proof::{Invariant, Obligation, Reasoner};
use crate::smt::{Exhausted, afresh};
use crate::term::Term;
use guess::Breadth;
use houdini::Houdini;
pub use searches::Searches;

/// A search that runs out at this level of effort is not tried again: more rarely helps it.
const LAST_SEARCH_LEVEL: u32 = 2;

/// What was looked for, or nothing at all, or nothing within the limits.
pub type Attempt<T> = Result<Option<T>, Exhausted>;

/// How far a search for invariants goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// Relations between integers, and the goals as they are.
    Quick,
    /// Every kind of guess for the root's own loops, and the quick ones for its callees'.
    OwnLoops,
    AllLoops,
}

/// The search on one trace.
pub struct InvariantSearch<'a> {
    pub reasoner: Reasoner<'a>,
    pub names: Describer<'a>,
    /// The invariants of an earlier proof, to be tried before any others.
    pub hints: &'a [String],
    pub depth: Depth,
    pub searches: &'a Searches,
}

impl InvariantSearch<'_> {
    /// Invariants with which all the obligations hold. `may_be_true` is asked before any guessing.
    pub fn find(
        &self,
        obligations: &[Obligation],
        may_be_true: impl FnOnce() -> bool,
    ) -> Attempt<Vec<Invariant>> {
        let (mut open, mut failure) = (Vec::new(), Ok(None));
        for obligation in obligations {
            let has_loops = || !self.reasoner.hypotheses(obligation, &[]).loops.is_empty();
            match self.reasoner.holds(obligation) {
                Ok(true) => {}
                answer if has_loops() => {
                    failure = failure.and(answer.map(|_| None));
                    open.push(obligation.clone());
                }
                answer => return answer.map(|_| None),
            }
        }
        if open.is_empty() {
            return Ok(Some(Vec::new()));
        }
        let guess = |breadth| guess::guess(self, &open, breadth);
        if !self.hints.is_empty() {
            let mut remembered = guess(Breadth::Code);
            remembered.retain(|guess| self.hints.contains(&self.names.term(&guess.formula)));
            if let found @ Ok(Some(_)) = afresh(|| self.replay(&open, &remembered)) {
                return found;
            }
        }
        // These are so few that they are tried at any effort.
        let bounds = guess(Breadth::Elements);
        if !bounds.is_empty() {
            match afresh(|| self.sift(&open, bounds, false)) {
                found @ Ok(Some(_)) => return found,
                other => failure = failure.and(other),
            }
        }
        let limits = self.reasoner.limits;
        let last_level = if self.depth == Depth::AllLoops {
            LAST_SEARCH_LEVEL
        } else {
            0
        };
        if limits.level > last_level {
            return failure;
        }
        if !may_be_true() {
            return Ok(None);
        }
        let is_nonlinear = open.iter().any(|it| it.goal.contains(Term::is_nonlinear));
        let inexact = [Breadth::Scalars, Breadth::Goals, Breadth::Code].map(|it| (it, false));
        let mut tried = 0;
        for (breadth, is_exact) in inexact
            .into_iter()
            .chain(is_nonlinear.then_some((Breadth::Scalars, true)))
        {
            limits.time_left()?;
            let guesses = guess(breadth);
            if !is_exact && std::mem::replace(&mut tried, guesses.len()) == guesses.len() {
                continue;
            }
            let question = searches::digest(self.reasoner, &open, &guesses, is_exact);
            let search = || afresh(|| self.fewest(&open, guesses, is_exact));
            match self.searches.answer(question, limits, search) {
                found @ Ok(Some(_)) => return found,
                Err(Exhausted) if limits.level < last_level => failure = Err(Exhausted),
                _ => {}
            }
        }
        failure
    }

    fn houdini(&self, is_exact: bool) -> Houdini<'_> {
        Houdini {
            reasoner: self.reasoner,
            is_exact,
        }
    }

    /// The inductive guesses, if they prove the obligations.
    fn sift(
        &self,
        obligations: &[Obligation],
        guesses: Vec<Invariant>,
        is_exact: bool,
    ) -> Attempt<Vec<Invariant>> {
        let invariants = self.houdini(is_exact).inductive_subset(guesses)?;
        for obligation in obligations {
            if !self.reasoner.holds_given(obligation, &invariants)? {
                return Ok(None);
            }
        }
        Ok(Some(invariants))
    }

    fn replay(&self, obligations: &[Obligation], guesses: &[Invariant]) -> Attempt<Vec<Invariant>> {
        match self.sift(obligations, guesses.to_vec(), false) {
            found @ Ok(Some(_)) => found,
            _ => self.sift(obligations, guesses.to_vec(), true),
        }
    }

    /// Like [`Self::sift`], but keeps only the invariants that are needed, where it can tell.
    fn fewest(
        &self,
        obligations: &[Obligation],
        guesses: Vec<Invariant>,
        is_exact: bool,
    ) -> Attempt<Vec<Invariant>> {
        let Some(all) = self.sift(obligations, guesses, is_exact)? else {
            return Ok(None);
        };
        let fewer = self
            .houdini(is_exact)
            .needed(obligations, &all)
            .ok()
            .flatten();
        let replayed = fewer.and_then(|fewer| self.replay(obligations, &fewer).ok()?);
        Ok(Some(replayed.unwrap_or(all)))
    }
}
