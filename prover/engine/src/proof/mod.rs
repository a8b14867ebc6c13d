//! Proves formulas at moments of a trace, given loop invariants that it proves too.

mod hypotheses;
mod induction;

use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

pub use hypotheses::Hypotheses;
pub use induction::{Arrival, Invariant, arrivals, failure};

use crate::exec::{Evaluation, Moment, Trace};
use crate::smt::{Exhausted, Limits, Session, satisfy};
use crate::term::Term;

/// No more theorems than this are remembered.
const MOST_THEOREMS: usize = 1 << 16;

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

/// Whether queries were refuted, by digest and effort. So checking what the search has just asked
/// about takes no second call of Z3, and a try that was broken off soon gets back to where it was.
#[derive(Default)]
pub struct Theorems(Mutex<Answers>);

type Answers = FxHashMap<(u128, u32), Result<bool, Exhausted>>;

impl Theorems {
    fn known(&self) -> MutexGuard<'_, Answers> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn refute(&self, formulas: &[Term], limits: Limits) -> Result<bool, Exhausted> {
        let digest = Term::all(formulas).digest();
        let earlier = |level| self.known().get(&(digest, level)).copied();
        if (0..limits.level).any(|level| earlier(level) == Some(Ok(true))) {
            return Ok(true);
        }
        if let Some(answer) = earlier(limits.level) {
            return answer;
        }
        let answer = satisfy(formulas, limits).map(|solution| solution.is_none());
        // Any other answer may be the clock's doing.
        if answer == Ok(true) || limits.time_left().is_ok() {
            let mut known = self.known();
            if known.len() > MOST_THEOREMS {
                known.clear();
            }
            known.insert((digest, limits.level), answer);
        }
        answer
    }
}

/// Proves things about one trace.
#[derive(Clone, Copy)]
pub struct Reasoner<'a> {
    pub trace: &'a Trace,
    pub limits: Limits,
    /// What is taken to be true of the inputs.
    assumptions: &'a [Term],
    theorems: &'a Theorems,
}

impl<'a> Reasoner<'a> {
    pub(crate) fn new(
        trace: &'a Trace,
        assumptions: &'a [Term],
        limits: Limits,
        theorems: &'a Theorems,
    ) -> Self {
        Reasoner {
            trace,
            limits,
            assumptions,
            theorems,
        }
    }

    /// Whether the invariants hold whenever their loops are at their heads, and then the
    /// obligations do.
    pub fn proves(
        &self,
        obligations: &[Obligation],
        invariants: &[Invariant],
    ) -> Result<bool, Exhausted> {
        let given = obligations
            .iter()
            .map(|it| &it.goal)
            .chain(self.assumptions);
        let Some(invariants) = &induction::admit(self.trace, given, invariants) else {
            return Ok(false);
        };
        let arrivals = (!invariants.is_empty()).then(|| arrivals(&self.trace.loops));
        for arrival in arrivals.iter().flatten() {
            if !self.hold_on(arrival, invariants)? {
                return Ok(false);
            }
        }
        self.all_hold(obligations, invariants)
    }

    /// Whether a loop's invariants hold on one arrival at its head, given that all did before. They are
    /// asked about together first, as in the search: one often reads the element that another needs.
    fn hold_on(&self, arrival: &Arrival, invariants: &[Invariant]) -> Result<bool, Exhausted> {
        let own = invariants.iter().filter(|it| it.of == arrival.of.id);
        let each: Vec<Obligation> = own.map(|it| arrival.obligation(&it.formula)).collect();
        let one_fails = Term::any(&Vec::from_iter(each.iter().map(|it| failure(&it.goal))));
        let together = Obligation {
            at: arrival.at.clone(),
            goal: one_fails.not(),
        };
        let hold_together = |is_exact| {
            let query = self.query(&together, invariants);
            Session::new(&query, &[], is_exact, self.limits).check(&[]) == Ok(false)
        };
        if one_fails.is_false() || hold_together(false) {
            return Ok(true);
        }
        match self.all_hold(&each, invariants) {
            Ok(false) | Err(Exhausted) if hold_together(true) => Ok(true),
            answer => answer,
        }
    }

    fn all_hold(
        &self,
        obligations: &[Obligation],
        invariants: &[Invariant],
    ) -> Result<bool, Exhausted> {
        let mut answers = obligations
            .iter()
            .map(|it| self.holds_given(it, invariants));
        answers
            .find(|answer| *answer != Ok(true))
            .unwrap_or(Ok(true))
    }

    /// Whether an obligation holds without a loop invariant.
    pub fn holds(&self, obligation: &Obligation) -> Result<bool, Exhausted> {
        self.holds_given(obligation, &[])
    }

    /// The same for a formula at a moment.
    pub fn holds_at(&self, at: &Moment, goal: Term) -> Result<bool, Exhausted> {
        let at = at.clone();
        self.holds(&Obligation { at, goal })
    }

    /// Whether an obligation holds if the invariants do.
    pub fn holds_given(
        &self,
        obligation: &Obligation,
        invariants: &[Invariant],
    ) -> Result<bool, Exhausted> {
        if obligation.goal.is_true() {
            return Ok(true);
        }
        (self.theorems).refute(&self.query(obligation, invariants), self.limits)
    }

    pub fn hypotheses(&self, obligation: &Obligation, invariants: &[Invariant]) -> Hypotheses {
        Hypotheses::of(self.trace, obligation, self.assumptions, invariants)
    }

    /// Formulas that all hold in any execution that breaks the obligation.
    fn query(&self, obligation: &Obligation, invariants: &[Invariant]) -> Vec<Term> {
        let known = self.hypotheses(obligation, invariants);
        let invariants = known.invariants.into_iter().map(|(_, formula)| formula);
        let given = known.formulas.into_iter().chain(invariants);
        given.chain([obligation.goal.not()]).collect()
    }
}
