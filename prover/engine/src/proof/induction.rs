//! What it takes for a formula to be a loop's invariant: it holds on entry, and after each round.

use std::cell::LazyCell;

use super::Obligation;
use crate::exec::{Loop, Moment, Trace};
use crate::smt::SHARED_WITNESS;
use crate::term::{Bounds, Lexicon, Op, Sort, Symbol, Term};

/// A formula that is claimed to hold whenever a loop is at its head.
#[derive(Clone, PartialEq)]
pub struct Invariant {
    /// The loop.
    pub of: Symbol,
    pub formula: Term,
}

/// A moment at which a loop's invariants must hold, and the loop's state then.
pub struct Arrival<'a> {
    pub of: &'a Loop,
    pub at: &'a Moment,
    state: Vec<(Symbol, Term)>,
}

impl Arrival<'_> {
    /// A formula in this state. At the loop's head a read is taken to lie within its bounds. That is
    /// the type's promise where the loop itself makes the read, but not for what stands past the
    /// end of a sequence nor for bounds that the formula made up, so those are wrapped round here.
    pub fn meaning_of(&self, formula: &Term) -> Term {
        let is_state = |part: &Term| matches!(part.op(), Op::Symbol(symbol) if self.state.iter().any(|(own, _)| own == symbol));
        let is_element = |part: &Term| *part.op() == Op::At && part.args()[0].contains(is_state);
        formula.rewrite(&mut |term| match term.op() {
            Op::AsInt(bounds)
                if term.contains(is_element)
                    || (term.contains(is_state) && !self.of.vouches_for(term)) =>
            {
                Some(term.assign_all(&self.state).wrapped(bounds))
            }
            _ => is_state(term).then(|| term.assign_all(&self.state)),
        })
    }

    pub fn obligation(&self, invariant: &Term) -> Obligation {
        Obligation {
            at: self.at.clone(),
            goal: self.meaning_of(invariant),
        }
    }
}

/// Every arrival at a loop's head, in order of time.
pub fn arrivals(loops: &[Loop]) -> Vec<Arrival<'_>> {
    let entries = loops.iter().map(|each| Arrival {
        of: each,
        at: &each.entry,
        state: each.initial_state(),
    });
    let repeats = loops.iter().map(|each| Arrival {
        of: each,
        at: &each.repeat,
        state: each.next_state(),
    });
    let mut arrivals: Vec<Arrival> = entries.chain(repeats).collect();
    arrivals.sort_by_key(|arrival| arrival.at.facts);
    arrivals
}

/// The invariants as they can be used, unless one of them is no formula about its loop's head.
pub(super) fn admit<'t>(
    trace: &'t Trace,
    given: impl Iterator<Item = &'t Term>,
    invariants: &[Invariant],
) -> Option<Vec<Invariant>> {
    let lexicon = LazyCell::new(|| Lexicon::of(trace.terms().chain(given)));
    let admit = |Invariant { of, formula }: &Invariant| {
        let own = trace.loops.iter().find(|each| each.id == *of)?;
        (*formula.sort() == Sort::Bool && own.can_say(formula)).then_some(())?;
        Some(Invariant {
            of: *of,
            formula: lexicon.admit(formula)?,
        })
    };
    invariants.iter().map(admit).collect()
}

/// How a formula fails. All quantifiers share one witness, which keeps the instances few. That
/// loses nothing, since it is enough for one formula to fail at a time.
pub fn failure(formula: &Term) -> Term {
    let witness = Term::apply(SHARED_WITNESS, Vec::new()).as_int(&Bounds::wide());
    let fails = |part: &Term| match (part.op(), part.args()) {
        (Op::Forall(_), [_, lo, hi]) => witness.within(lo, hi).and(&part.body_at(&witness).not()),
        _ => part.not(),
    };
    Term::any(&formula.conjuncts().iter().map(fails).collect::<Vec<_>>())
}
