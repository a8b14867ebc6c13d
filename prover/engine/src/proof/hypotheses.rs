//! Chooses what to tell the solver. Leaving something out can lose a proof, but never make one.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::{Invariant, Obligation};
use crate::exec::{Fact, Trace};
use crate::term::{Op, Symbol, Term};

/// What is known at a moment and bears on a goal.
#[derive(Default)]
pub struct Hypotheses {
    pub formulas: Vec<Term>,
    /// What each invariant says there, by its position.
    pub invariants: Vec<(usize, Term)>,
    /// The loops whose invariants would bear on it.
    pub loops: BTreeSet<Symbol>,
    mentioned: FxHashSet<Term>,
}

impl Hypotheses {
    pub fn of(
        trace: &Trace,
        obligation: &Obligation,
        assumptions: &[Term],
        invariants: &[Invariant],
    ) -> Hypotheses {
        let mut chosen = Hypotheses::default();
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
        chosen.mention(&obligation.goal);
        // Such a goal holds only if the moment is never reached, on which anything may bear.
        let is_everything_relevant = obligation.goal.is_false();
        loop {
            let related: Vec<&Term> = conditions
                .extract_if(.., |condition| {
                    is_everything_relevant || chosen.shares_unknown(condition)
                })
                .collect();
            let is_subject = |subject: &Term| chosen.mentioned.contains(subject);
            let known: Vec<&Fact> = facts
                .extract_if(.., |fact| fact.subjects.iter().any(is_subject))
                .collect();
            if related.is_empty() && known.is_empty() {
                return chosen;
            }
            related
                .into_iter()
                .for_each(|condition| chosen.add(condition.clone()));
            for fact in known {
                let reached = Term::all(
                    fact.reached
                        .iter()
                        .filter(|condition| !path.contains(condition)),
                );
                chosen.add(reached.implies(&fact.holds));
                let Some(state) = &fact.invariant else {
                    continue;
                };
                chosen.loops.insert(state.of);
                for (position, invariant) in invariants
                    .iter()
                    .enumerate()
                    .filter(|(_, invariant)| invariant.of == state.of)
                {
                    let formula = reached.implies(&invariant.formula.assign_all(&state.state));
                    chosen.mention(&formula);
                    chosen.invariants.push((position, formula));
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
