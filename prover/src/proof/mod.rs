//! Proves formulas at moments of a trace, finding the loop invariants that this takes.

mod guess;
mod houdini;
mod premises;

use crate::describe::Describer;
use crate::exec::{Evaluation, Moment};
use crate::solver::{Exhausted, Limits, afresh, is_nonlinear, satisfy};
use crate::term::Term;
use guess::{Breadth, Candidate};
use houdini::Houdini;
pub use premises::Premises;

/// A formula that must hold at a moment.
#[derive(Clone)]
pub struct Obligation {
    pub at: Moment,
    pub goal: Term,
}

impl From<&Evaluation> for Obligation {
    fn from(evaluation: &Evaluation) -> Obligation {
        Obligation {
            at: evaluation.at.clone(),
            goal: evaluation.passes(),
        }
    }
}

/// What a proof rests on, apart from the code.
#[derive(Clone, Debug, Default)]
pub struct Proof {
    pub invariants: Vec<String>,
}

impl Proof {
    pub fn absorb(&mut self, other: Proof) {
        self.invariants.extend(other.invariants);
        self.invariants.sort();
        self.invariants.dedup();
    }
}

/// A proof, or none at all, or none within the limits.
pub type Attempt<T = Proof> = Result<Option<T>, Exhausted>;

/// How far a search for invariants goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// Relations between integers, and the goals as they are.
    Quick,
    /// Every kind of guess for the root's own loops, and the quick ones for its callees'.
    OwnLoops,
    AllLoops,
}

/// A search that runs out at this level of effort is not tried again: more rarely helps it.
const LAST_SEARCH_LEVEL: u32 = 2;

/// Proves things about one trace.
#[derive(Clone, Copy)]
pub struct Prover<'a> {
    pub names: Describer<'a>,
    /// What is taken to be true of the inputs.
    pub assumptions: &'a [Term],
    /// The invariants of an earlier proof, to be tried before any search.
    pub hints: &'a [String],
    pub limits: Limits,
    pub reach: Reach,
}

impl Prover<'_> {
    /// Whether an obligation holds without a loop invariant.
    pub fn holds(&self, obligation: &Obligation) -> Result<bool, Exhausted> {
        self.holds_given(obligation, &[])
    }

    /// The same for a formula at a moment.
    pub fn holds_at(&self, at: &Moment, goal: Term) -> Result<bool, Exhausted> {
        let at = at.clone();
        self.holds(&Obligation { at, goal })
    }

    fn holds_given(
        &self,
        obligation: &Obligation,
        invariants: &[Candidate],
    ) -> Result<bool, Exhausted> {
        if obligation.goal.is_true() {
            return Ok(true);
        }
        let Premises {
            mut formulas,
            invariants,
            ..
        } = self.premises(obligation, invariants);
        formulas.extend(
            invariants
                .into_iter()
                .map(|(_, formula)| formula)
                .chain([obligation.goal.not()]),
        );
        Ok(satisfy(&formulas, self.limits)?.is_none())
    }

    pub fn premises(&self, obligation: &Obligation, candidates: &[Candidate]) -> Premises {
        Premises::of(self.names.trace, obligation, self.assumptions, candidates)
    }

    /// Proves all the obligations. `may_be_true` is asked before a search for invariants.
    pub fn prove(&self, obligations: &[Obligation], may_be_true: impl FnOnce() -> bool) -> Attempt {
        let (mut open, mut failure) = (Vec::new(), Ok(None));
        for obligation in obligations {
            let has_loops = || !self.premises(obligation, &[]).loops.is_empty();
            match self.holds(obligation) {
                Ok(true) => {}
                answer if has_loops() => {
                    failure = failure.and(answer.map(|_| None));
                    open.push(obligation.clone());
                }
                answer => return answer.map(|_| None),
            }
        }
        if open.is_empty() {
            return Ok(Some(Proof::default()));
        }
        let guess = |breadth| guess::guess(self, &open, breadth);
        if !self.hints.is_empty() {
            let mut remembered = guess(Breadth::Code);
            remembered
                .retain(|candidate| self.hints.contains(&self.names.term(&candidate.formula)));
            if let Ok(Some(invariants)) = afresh(|| self.replay(&open, &remembered)) {
                return Ok(Some(self.proof(&invariants)));
            }
        }
        let last_level = if self.reach == Reach::AllLoops {
            LAST_SEARCH_LEVEL
        } else {
            0
        };
        if self.limits.level > last_level || !may_be_true() {
            return Ok(None);
        }
        let mut tried = 0;
        for (breadth, is_exact) in [
            (Breadth::Scalars, false),
            (Breadth::Goals, false),
            (Breadth::Code, false),
            (Breadth::Scalars, true),
        ] {
            if is_exact
                && !open
                    .iter()
                    .any(|obligation| obligation.goal.contains(is_nonlinear))
            {
                continue;
            }
            self.limits.time_left()?;
            let guesses = guess(breadth);
            if !is_exact && std::mem::replace(&mut tried, guesses.len()) == guesses.len() {
                continue;
            }

            match afresh(|| self.search(&open, guesses, is_exact)) {
                Ok(Some(invariants)) => return Ok(Some(self.proof(&invariants))),
                Ok(None) => {}
                Err(Exhausted) if self.limits.level < last_level => failure = Err(Exhausted),
                Err(Exhausted) => {}
            }
        }
        failure
    }

    /// The inductive candidates, if they prove the obligations.
    fn try_candidates(
        &self,
        obligations: &[Obligation],
        candidates: Vec<Candidate>,
        is_exact: bool,
    ) -> Attempt<Vec<Candidate>> {
        let invariants = Houdini {
            prover: self,
            is_exact,
        }
        .inductive_subset(candidates)?;
        for obligation in obligations {
            if !self.holds_given(obligation, &invariants)? {
                return Ok(None);
            }
        }
        Ok(Some(invariants))
    }

    fn replay(
        &self,
        obligations: &[Obligation],
        candidates: &[Candidate],
    ) -> Attempt<Vec<Candidate>> {
        match self.try_candidates(obligations, candidates.to_vec(), false) {
            Ok(Some(invariants)) => Ok(Some(invariants)),
            _ => self.try_candidates(obligations, candidates.to_vec(), true),
        }
    }

    /// Like [`Self::try_candidates`], but keeps only the invariants that are needed, where it can tell.
    fn search(
        &self,
        obligations: &[Obligation],
        candidates: Vec<Candidate>,
        is_exact: bool,
    ) -> Attempt<Vec<Candidate>> {
        let Some(all) = self.try_candidates(obligations, candidates, is_exact)? else {
            return Ok(None);
        };
        let fewer = Houdini {
            prover: self,
            is_exact,
        }
        .needed(obligations, &all)
        .ok()
        .flatten();
        Ok(Some(
            fewer
                .and_then(|fewer| self.replay(obligations, &fewer).ok()?)
                .unwrap_or(all),
        ))
    }

    fn proof(&self, invariants: &[Candidate]) -> Proof {
        let mut proof = Proof::default();
        proof.absorb(Proof {
            invariants: invariants
                .iter()
                .map(|invariant| self.names.term(&invariant.formula))
                .collect(),
        });
        proof
    }
}
