//! Keeps the greatest inductive subset of guessed invariants, by dropping those that a
//! counterexample breaks until none is broken. This is Flanagan and Leino's Houdini.

use std::collections::{BTreeSet, VecDeque};

use super::Attempt;
use crate::proof::{Arrival, Invariant, Obligation, Reasoner, arrivals, failure};
use crate::smt::{Exhausted, Session};
use crate::term::{Symbol, Term};

/// A question that runs out of steps is asked again in so many parts, at most so many times.
const PARTS: usize = 8;
const MOST_TIME_OUTS: u32 = 4;

pub struct Houdini<'a> {
    pub reasoner: Reasoner<'a>,
    pub is_exact: bool,
}

impl Houdini<'_> {
    pub fn inductive_subset(
        &self,
        mut candidates: Vec<Invariant>,
    ) -> Result<Vec<Invariant>, Exhausted> {
        let arrivals = arrivals(&self.reasoner.trace.loops);
        // The loops whose invariants each arrival was last checked with, until one of them shrinks.
        let mut checked_with: Vec<Option<BTreeSet<Symbol>>> = vec![None; arrivals.len()];
        while let Some(next) = checked_with.iter().position(Option::is_none) {
            let (broken, assumed) = self.broken_at(&arrivals[next], &candidates)?;
            if !broken.is_empty() {
                checked_with.iter_mut().for_each(|loops| {
                    drop(loops.take_if(|loops| loops.contains(&arrivals[next].of.id)))
                });
                candidates = candidates
                    .into_iter()
                    .enumerate()
                    .filter(|(position, _)| !broken.contains(position))
                    .map(|(_, kept)| kept)
                    .collect();
            }
            checked_with[next] = Some(assumed);
        }
        Ok(candidates)
    }

    /// The candidates that must go for the rest to hold at an arrival, and the loops relied on.
    fn broken_at(
        &self,
        arrival: &Arrival,
        candidates: &[Invariant],
    ) -> Result<(BTreeSet<usize>, BTreeSet<Symbol>), Exhausted> {
        let own = candidates
            .iter()
            .enumerate()
            .filter(|(_, candidate)| candidate.of == arrival.of.id);
        let failures = own.map(|(position, candidate)| {
            (position, failure(&arrival.meaning_of(&candidate.formula)))
        });
        let failures: Vec<(usize, Term)> = failures
            .filter(|(_, failure)| !failure.is_false())
            .collect();
        if failures.is_empty() {
            return Ok(Default::default());
        }
        let is_asked =
            |position: usize| Term::apply(format!("asked {position}"), Vec::new()).as_bool();
        let one_fails = Term::any(
            &failures
                .iter()
                .map(|(position, failure)| is_asked(*position).and(failure))
                .collect::<Vec<_>>(),
        );
        let mut known = self.reasoner.hypotheses(
            &Obligation {
                at: arrival.at.clone(),
                goal: one_fails.not(),
            },
            candidates,
        );
        known.formulas.push(one_fails);
        let dismissals = failures
            .iter()
            .map(|(position, _)| is_asked(*position).not());
        let switches: Vec<Term> = known
            .invariants
            .iter()
            .map(|(_, formula)| formula.clone())
            .chain(dismissals)
            .collect();
        let mut session = Session::new(
            &known.formulas,
            &switches,
            self.is_exact,
            self.reasoner.limits,
        );
        let (mut broken, mut time_outs) = (BTreeSet::new(), 0);
        // The groups that are asked about at once, and how many have held since one last broke.
        let (mut groups, mut held) = (VecDeque::from([failures.as_slice()]), 0);
        while held < groups.len() {
            let Some(group) = groups.pop_front() else {
                break;
            };
            let is_open = |position: &usize| {
                !broken.contains(position) && group.iter().any(|(own, _)| own == position)
            };
            let assumed = known
                .invariants
                .iter()
                .map(|(position, _)| !broken.contains(position));
            let dismissed = failures.iter().map(|(position, _)| !is_open(position));
            let on: Vec<usize> = assumed
                .chain(dismissed)
                .zip(0..)
                .filter_map(|(is_on, switch)| is_on.then_some(switch))
                .collect();
            let failing: Vec<usize> = match session.check(&on) {
                Ok(false) => {
                    held += 1;
                    groups.push_back(group);
                    continue;
                }
                Ok(true) => {
                    groups.push_front(group);
                    let failing = failures.iter().filter(|(position, failure)| {
                        !broken.contains(position) && session.holds(failure)
                    });
                    failing.map(|(position, _)| *position).collect()
                }
                Err(Exhausted) if session.is_cut_short() || time_outs == MOST_TIME_OUTS => {
                    return Err(Exhausted);
                }
                // What is too hard all at once is often easy in parts. Dropping a guess is always safe.
                Err(Exhausted) => {
                    time_outs += 1;
                    if group.len() > 1 {
                        group
                            .chunks(group.len().div_ceil(PARTS))
                            .for_each(|part| groups.push_front(part));
                        continue;
                    }
                    vec![group[0].0]
                }
            };
            if failing.is_empty() {
                return Err(Exhausted);
            }
            broken.extend(failing);
            held = 0;
        }
        Ok((broken, known.loops))
    }

    /// The invariants that the obligations rest on, directly or through each other.
    pub fn needed(
        &self,
        obligations: &[Obligation],
        invariants: &[Invariant],
    ) -> Attempt<Vec<Invariant>> {
        let arrivals = arrivals(&self.reasoner.trace.loops);
        let (mut needed, mut pending) = (BTreeSet::new(), obligations.to_vec());
        while let Some(obligation) = pending.pop() {
            let Some(support) = self.support(&obligation, invariants, &needed)? else {
                return Ok(None);
            };
            for position in support {
                let Invariant { of, formula } = &invariants[position];
                let own = arrivals.iter().filter(|arrival| arrival.of.id == *of);
                pending.extend(own.map(|arrival| arrival.obligation(formula)));
                needed.insert(position);
            }
        }
        Ok(Some(
            needed
                .into_iter()
                .map(|position| invariants[position].clone())
                .collect(),
        ))
    }

    /// A least set of invariants that proves an obligation along with those that are `taken`.
    fn support(
        &self,
        obligation: &Obligation,
        invariants: &[Invariant],
        taken: &BTreeSet<usize>,
    ) -> Attempt<BTreeSet<usize>> {
        if obligation.goal.is_true() {
            return Ok(Some(BTreeSet::new()));
        }
        let mut known = self.reasoner.hypotheses(obligation, invariants);
        let (given, optional): (Vec<_>, Vec<_>) = known
            .invariants
            .into_iter()
            .partition(|(position, _)| taken.contains(position));
        known.formulas.extend(
            given
                .into_iter()
                .map(|(_, formula)| formula)
                .chain([obligation.goal.not()]),
        );
        let (positions, switches): (Vec<usize>, Vec<Term>) = optional.into_iter().unzip();
        let mut session = Session::new(
            &known.formulas,
            &switches,
            self.is_exact,
            self.reasoner.limits,
        );
        if !session.check(&[])? {
            return Ok(Some(BTreeSet::new()));
        }
        if session.check(&(0..switches.len()).collect::<Vec<_>>())? {
            return Ok(None);
        }
        let mut core = session.core();
        for switch in core.clone().into_iter().rev() {
            let without: Vec<usize> = core
                .iter()
                .copied()
                .filter(|&other| other != switch)
                .collect();
            if without.len() < core.len() && session.check(&without) == Ok(false) {
                core = session.core();
            }
        }
        Ok(Some(
            core.into_iter().map(|switch| positions[switch]).collect(),
        ))
    }
}
