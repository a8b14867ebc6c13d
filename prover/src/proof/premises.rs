//! Chooses what to tell the solver. Leaving something out can lose a proof, but never make one.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::Obligation;
use super::guess::Candidate;
use crate::exec::{Fact, Trace};
use crate::term::{Op, Symbol, Term};

/// What is known at a moment and bears on a goal.
#[derive(Default)]
pub struct Premises {
    pub formulas: Vec<Term>,
    /// What each candidate says there, by its position.
    pub invariants: Vec<(usize, Term)>,
    /// The loops whose invariants would bear on it.
    pub loops: BTreeSet<Symbol>,
    mentioned: FxHashSet<Term>,
}

impl Premises {
    pub fn of(
        trace: &Trace,
        obligation: &Obligation,
        assumptions: &[Term],
        candidates: &[Candidate],
    ) -> Premises {
        let mut premises = Premises::default();
        let path: FxHashSet<&Term> = obligation.at.path.iter().collect();
        let mut conditions: Vec<&Term> = assumptions
            .iter()
            .flat_map(Term::conjuncts)
            .chain(&obligation.at.path)
            .collect();
        let mut facts: Vec<&Fact> = trace.facts[..obligation.at.facts]
            .iter()
            .filter(|fact| !fact.subjects.is_empty())
            .collect();
        premises.mention(&obligation.goal);
        // Such a goal holds only if the moment is never reached, on which anything may bear.
        let is_everything_relevant = obligation.goal.is_false();
        loop {
            let related: Vec<&Term> = conditions
                .extract_if(.., |condition| {
                    is_everything_relevant || premises.shares_unknown(condition)
                })
                .collect();
            let is_subject = |subject: &Term| premises.mentioned.contains(subject);
            let known: Vec<&Fact> = facts
                .extract_if(.., |fact| fact.subjects.iter().any(is_subject))
                .collect();
            if related.is_empty() && known.is_empty() {
                return premises;
            }
            related
                .into_iter()
                .for_each(|condition| premises.add(condition.clone()));
            for fact in known {
                let reached = Term::all(
                    fact.reached
                        .iter()
                        .filter(|condition| !path.contains(condition)),
                );
                premises.add(reached.implies(&fact.holds));
                let Some(state) = &fact.invariant else {
                    continue;
                };
                premises.loops.insert(state.of);
                for (position, candidate) in candidates
                    .iter()
                    .enumerate()
                    .filter(|(_, candidate)| candidate.of == state.of)
                {
                    let formula = reached.implies(&candidate.formula.assign_all(&state.state));
                    premises.mention(&formula);
                    premises.invariants.push((position, formula));
                }
            }
        }
    }

    fn add(&mut self, formula: Term) {
        if !formula.is_true() {
            self.mention(&formula);
            self.formulas.push(formula);
        }
    }

    fn mention(&mut self, term: &Term) {
        term.walk(&mut |part| self.mentioned.insert(part.clone()));
    }

    fn shares_unknown(&self, term: &Term) -> bool {
        term.contains(|part| {
            matches!(part.op(), Op::Symbol(_) | Op::Apply(_)) && self.mentioned.contains(part)
        })
    }
}
