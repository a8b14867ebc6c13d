//! Guesses loop invariants from the goals and from the loop's own code. A wrong guess costs time only.

mod elements;
mod from_code;
mod from_goals;
mod regions;
mod shapes;
mod vocabulary;

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::{Depth, InvariantSearch};
use crate::exec::{Loop, Moment, Trace};
use crate::proof::{Invariant, Obligation};
use crate::term::{Symbol, Term};

use vocabulary::Vocabulary;

/// No more than this many loops, the latest, get invariants in one proof.
const MOST_LOOPS: usize = 8;
/// For a call site, no more than this many get every kind of guess.
const MOST_THOROUGH: usize = 2;
/// No loop gets more guesses than this. The likelier kinds come first.
const MOST_GUESSES: usize = 600;
const MOST_QUICK_GUESSES: usize = 100;

/// Which kinds of guess to make. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Breadth {
    /// The bounds of what a loop puts into a sequence.
    Elements,
    /// Relations between integers, and the goals as they are.
    Scalars,
    /// The goals, limited to the part of the data that the loop has dealt with.
    Goals,
    /// What the loop tests and writes, said of whole ranges.
    Code,
}

/// Works back from the last loop, since what a loop needs on entry is a goal for those before it.
pub fn guess(
    search: &InvariantSearch,
    obligations: &[Obligation],
    breadth: Breadth,
) -> Vec<Invariant> {
    let trace = search.reasoner.trace;
    let (mut relevant, mut context) = (BTreeSet::new(), Vec::new());
    for known in obligations
        .iter()
        .map(|obligation| search.reasoner.hypotheses(obligation, &[]))
    {
        relevant.extend(known.loops);
        context.extend(known.formulas);
    }
    let mut goals: Vec<Term> = obligations
        .iter()
        .map(|obligation| obligation.goal.clone())
        .chain(other_goals(trace))
        .collect();
    let in_own_symbols = own_symbols(trace);
    goals
        .iter_mut()
        .chain(&mut context)
        .for_each(|term| *term = term.replace(&in_own_symbols));

    let (mut candidates, mut from_outer_loops) = (Vec::new(), Vec::new());
    let mut loops = trace.loops.iter().rev();
    for rank in 0..MOST_LOOPS {
        let Some(each) = loops.find(|each| relevant.contains(&each.id)) else {
            break;
        };
        let bounds = elements::within_bounds(each, goals.iter().chain(&context));
        let of_each = |formula: &Term| Invariant {
            of: each.id,
            formula: formula.clone(),
        };
        if breadth == Breadth::Elements {
            candidates.extend(bounds.iter().flat_map(Term::conjuncts).map(of_each));
            continue;
        }
        let is_thorough = match search.depth {
            Depth::Quick => false,
            Depth::OwnLoops => each.is_own && rank < MOST_THOROUGH,
            Depth::AllLoops => true,
        };
        let (breadth, most) = if is_thorough {
            (breadth, MOST_GUESSES)
        } else {
            (Breadth::Scalars, MOST_QUICK_GUESSES)
        };
        let vocabulary = Vocabulary::of(each, &goals, &context);
        let wanted = vocabulary.wanted(breadth);
        let about_code = if breadth == Breadth::Code {
            vocabulary.about_code()
        } else {
            Vec::new()
        };
        let scalars = vocabulary.scalars();
        let kinds = if is_thorough {
            [&scalars, &wanted]
        } else {
            [&wanted, &scalars]
        };
        let guesses = std::iter::once(&bounds)
            .chain(kinds)
            .chain([&about_code, &from_outer_loops])
            .flatten()
            .flat_map(Term::conjuncts);
        let mut seen = FxHashSet::default();
        let fresh = guesses
            .filter(|guess| vocabulary.can_say(guess) && seen.insert(*guess))
            .take(most);
        candidates.extend(fresh.map(of_each));

        relevant.extend(loops_feeding(search, each));
        goals.extend(hand_down(each, &wanted));
        let midway = midway(each);
        if !midway.is_empty() {
            from_outer_loops.extend(about_code.iter().map(|guess| guess.assign_all(&midway)));
        }
    }
    candidates
}

/// The root's checks from its first loop on. One check's invariant is often what another's needs.
fn other_goals(trace: &Trace) -> impl Iterator<Item = Term> {
    let first_loop = trace
        .loops
        .iter()
        .map(|each| each.entry.facts)
        .min()
        .unwrap_or(0);
    let later = trace
        .evaluations
        .iter()
        .filter(move |other| other.calls.is_empty() && other.at.facts > first_loop);
    later.map(|other| other.returns.clone())
}

/// The loops that a loop's state comes from.
fn loops_feeding(search: &InvariantSearch, each: &Loop) -> BTreeSet<Symbol> {
    let values = each
        .variables
        .iter()
        .flat_map(|variable| [variable.initial.clone(), variable.next.clone()]);
    let at = Moment {
        path: Vec::new(),
        facts: each.repeat.facts,
    };
    let goal = Term::apply("state", values.collect()).as_bool();
    search
        .reasoner
        .hypotheses(&Obligation { at, goal }, &[])
        .loops
}

/// The part of a loop's state that inner loops change, before the loop's own counters move on.
fn midway(each: &Loop) -> Vec<(Symbol, Term)> {
    let mut state = each.next_state();
    state.retain(|(_, next)| !next.predates(each.end));
    state
}

/// What a loop's guesses ask of the loops before it and inside it.
fn hand_down(each: &Loop, guesses: &[Term]) -> Vec<Term> {
    let states = [each.initial_state(), midway(each), each.next_state()];
    states
        .iter()
        .flat_map(|state| guesses.iter().map(|guess| guess.assign_all(state)))
        .collect()
}

/// The last states of deterministic loops, each with the symbol that it is a value of.
fn own_symbols(trace: &Trace) -> Vec<(Term, Term)> {
    let uses = trace
        .facts
        .iter()
        .filter_map(|fact| fact.invariant.as_ref());
    uses.flat_map(|each| &each.state)
        .map(|(symbol, value)| (value.clone(), Term::symbol(*symbol)))
        .collect()
}
