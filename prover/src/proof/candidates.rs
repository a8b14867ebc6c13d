//! Guesses loop invariants from the goals and from the loop's own code. A wrong guess costs time only.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::templates::Vocabulary;
use super::{Obligation, Prover, Reach};
use crate::exec::{Loop, Moment, Trace};
use crate::term::{Symbol, Term};

/// No more than this many loops, the latest, get invariants in one proof.
const MOST_LOOPS: usize = 8;
/// For a call site, no more than this many get every kind of guess.
const MOST_THOROUGH: usize = 2;
/// No loop gets more guesses than this. The likelier kinds come first.
const MOST_GUESSES: usize = 600;
const MOST_QUICK_GUESSES: usize = 100;

/// A formula that may hold whenever a loop is at its head.
#[derive(Clone)]
pub struct Candidate {
    pub of: Symbol,
    pub formula: Term,
}

/// Which kinds of guess to make. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Breadth {
    /// Relations between integers, and the goals as they are.
    Scalars,
    /// The goals, limited to the part of the data that the loop has dealt with.
    Goals,
    /// What the loop tests and writes, said of whole ranges.
    Code,
}

pub fn guess(prover: &Prover, obligations: &[Obligation], breadth: Breadth) -> Vec<Candidate> {
    let trace = prover.names.trace;
    let mut relevant = BTreeSet::new();
    let mut goals: Vec<Term> = obligations
        .iter()
        .map(|obligation| obligation.goal.clone())
        .collect();
    let mut context = Vec::new();
    for obligation in obligations {
        let premises = prover.premises(obligation, &[]);
        relevant.extend(premises.loops);
        context.extend(premises.formulas);
    }
    // One check's invariant is often what another's needs.
    let first_loop = trace
        .loops
        .iter()
        .map(|each| each.entry.facts)
        .min()
        .unwrap_or(0);
    goals.extend(
        trace
            .evaluations
            .iter()
            .filter(|other| other.calls.is_empty() && other.at.facts > first_loop)
            .map(|other| other.returns.clone()),
    );
    let in_own_symbols = own_symbols(trace);
    for terms in [&mut goals, &mut context] {
        terms
            .iter_mut()
            .for_each(|term| *term = term.replace(&in_own_symbols));
    }
    let (mut candidates, mut from_outer_loops, mut budget) = (Vec::new(), Vec::new(), MOST_LOOPS);
    for each in trace.loops.iter().rev() {
        if !relevant.contains(&each.id) || budget == 0 {
            continue;
        }
        budget -= 1;
        let is_thorough = prover.reach == Reach::AllLoops
            || (prover.reach == Reach::OwnLoops
                && each.is_own
                && budget + MOST_THOROUGH >= MOST_LOOPS);
        let breadth = if is_thorough {
            breadth
        } else {
            Breadth::Scalars
        };
        let vocabulary = Vocabulary::of(each, &goals, &context);
        let wanted = vocabulary.wanted(breadth);
        let (about_code, mut seen) = (vocabulary.about_code(breadth), FxHashSet::default());
        let guesses = wanted
            .clone()
            .into_iter()
            .filter(|_| !is_thorough)
            .chain(vocabulary.scalars())
            .chain(wanted.clone())
            .chain(about_code.clone())
            .chain(from_outer_loops.clone());
        let guesses = guesses
            .flat_map(|guess| guess.conjuncts().to_vec())
            .filter(|guess| vocabulary.can_say(guess) && seen.insert(guess.clone()));
        candidates.extend(
            guesses
                .take(if is_thorough {
                    MOST_GUESSES
                } else {
                    MOST_QUICK_GUESSES
                })
                .map(|formula| Candidate {
                    of: each.id,
                    formula,
                }),
        );
        let inherited = hand_down(each, &wanted);
        for at in [&each.entry, &each.repeat] {
            let state = each
                .variables
                .iter()
                .flat_map(|variable| [variable.initial.clone(), variable.next.clone()]);
            let goal = Term::apply("state", state.collect()).as_bool();
            relevant.extend(
                prover
                    .premises(
                        &Obligation {
                            at: Moment {
                                path: Vec::new(),
                                facts: at.facts,
                            },
                            goal,
                        },
                        &[],
                    )
                    .loops,
            );
        }
        goals.extend(inherited);
        let midway = midway(each);
        from_outer_loops.extend(
            about_code
                .iter()
                .filter(|_| !midway.is_empty())
                .map(|guess| guess.assign_all(&midway)),
        );
    }
    candidates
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
