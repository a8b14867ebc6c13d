//! Keeps the greatest inductive subset of guessed invariants, by dropping those that a
//! counterexample breaks until none is broken. This is Flanagan and Leino's Houdini.

use std::collections::{BTreeSet, VecDeque};

use super::guess::Candidate;
use super::{Attempt, Obligation, Prover};
use crate::exec::{Loop, Moment};
use crate::solver::{Exhausted, SHARED_WITNESS, Session};
use crate::term::{Bounds, Op, Symbol, Term};

/// A question that runs out of steps is asked again in so many parts, at most so many times.
const PARTS: usize = 8;
const MOST_TIME_OUTS: u32 = 4;

pub struct Houdini<'a> {
    pub prover: &'a Prover<'a>,
    pub is_exact: bool,
}

/// A moment at which a loop's invariants must hold, and the loop's state then.
struct Arrival<'a> {
    of: Symbol,
    at: &'a Moment,
    state: Vec<(Symbol, Term)>,
}

impl Arrival<'_> {
    /// A formula in this state. At the loop's head every element is taken to lie within its type,
    /// which what stands past the end of a sequence need not do, so that is wrapped round here.
    fn meaning_of(&self, formula: &Term) -> Term {
        let is_state = |part: &Term| matches!(part.op(), Op::Symbol(symbol) if self.state.iter().any(|(own, _)| own == symbol));
        formula.rewrite(&mut |term| match term.op() {
            Op::AsInt(bounds)
                if term
                    .contains(|part| *part.op() == Op::At && part.args()[0].contains(is_state)) =>
            {
                Some(term.assign_all(&self.state).wrapped(bounds))
            }
            _ => is_state(term).then(|| term.assign_all(&self.state)),
        })
    }
}

fn arrivals(loops: &[Loop]) -> Vec<Arrival<'_>> {
    let entries = loops.iter().map(|each| Arrival {
        of: each.id,
        at: &each.entry,
        state: each.initial_state(),
    });
    let repeats = loops.iter().map(|each| Arrival {
        of: each.id,
        at: &each.repeat,
        state: each.next_state(),
    });
    let mut arrivals: Vec<Arrival> = entries.chain(repeats).collect();
    arrivals.sort_by_key(|arrival| arrival.at.facts);
    arrivals
}

/// How a formula fails. All quantifiers share one witness, which keeps the instances few. That
/// loses nothing, since it is enough for one formula to fail at a time.
fn failure(formula: &Term) -> Term {
    let witness = Term::apply(SHARED_WITNESS, Vec::new()).as_int(&Bounds::wide());
    let fails = |part: &Term| match (part.op(), part.args()) {
        (Op::Forall(_), [_, lo, hi]) => witness.within(lo, hi).and(&part.body_at(&witness).not()),
        _ => part.not(),
    };
    Term::any(&formula.conjuncts().iter().map(fails).collect::<Vec<_>>())
}

impl Houdini<'_> {
    pub fn inductive_subset(
        &self,
        mut candidates: Vec<Candidate>,
    ) -> Result<Vec<Candidate>, Exhausted> {
        let arrivals = arrivals(&self.prover.names.trace.loops);
        // The loops whose invariants each arrival was last checked with, until one of them shrinks.
        let mut checked_with: Vec<Option<BTreeSet<Symbol>>> = vec![None; arrivals.len()];
        while let Some(next) = checked_with.iter().position(Option::is_none) {
            let (broken, assumed) = self.broken_at(&arrivals[next], &candidates)?;
            if !broken.is_empty() {
                checked_with.iter_mut().for_each(|loops| {
                    drop(loops.take_if(|loops| loops.contains(&arrivals[next].of)))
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
        candidates: &[Candidate],
    ) -> Result<(BTreeSet<usize>, BTreeSet<Symbol>), Exhausted> {
        let own = candidates
            .iter()
            .enumerate()
            .filter(|(_, candidate)| candidate.of == arrival.of);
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
        let mut premises = self.prover.premises(
            &Obligation {
                at: arrival.at.clone(),
                goal: one_fails.not(),
            },
            candidates,
        );
        premises.formulas.push(one_fails);
        let dismissals = failures
            .iter()
            .map(|(position, _)| is_asked(*position).not());
        let switches: Vec<Term> = premises
            .invariants
            .iter()
            .map(|(_, formula)| formula.clone())
            .chain(dismissals)
            .collect();
        let mut session = Session::new(
            &premises.formulas,
            &switches,
            self.is_exact,
            self.prover.limits,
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
            let assumed = premises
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
        Ok((broken, premises.loops))
    }

    /// The invariants that the obligations rest on, directly or through each other.
    pub fn needed(
        &self,
        obligations: &[Obligation],
        invariants: &[Candidate],
    ) -> Attempt<Vec<Candidate>> {
        let arrivals = arrivals(&self.prover.names.trace.loops);
        let (mut needed, mut pending) = (BTreeSet::new(), obligations.to_vec());
        while let Some(obligation) = pending.pop() {
            let Some(support) = self.support(&obligation, invariants, &needed)? else {
                return Ok(None);
            };
            for position in support {
                let Candidate { of, formula } = &invariants[position];
                let own = arrivals.iter().filter(|arrival| arrival.of == *of);
                pending.extend(own.map(|arrival| Obligation {
                    at: arrival.at.clone(),
                    goal: arrival.meaning_of(formula),
                }));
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
        invariants: &[Candidate],
        taken: &BTreeSet<usize>,
    ) -> Attempt<BTreeSet<usize>> {
        if obligation.goal.is_true() {
            return Ok(Some(BTreeSet::new()));
        }
        let mut premises = self.prover.premises(obligation, invariants);
        let (given, optional): (Vec<_>, Vec<_>) = premises
            .invariants
            .into_iter()
            .partition(|(position, _)| taken.contains(position));
        premises.formulas.extend(
            given
                .into_iter()
                .map(|(_, formula)| formula)
                .chain([obligation.goal.not()]),
        );
        let (positions, switches): (Vec<usize>, Vec<Term>) = optional.into_iter().unzip();
        let mut session = Session::new(
            &premises.formulas,
            &switches,
            self.is_exact,
            self.prover.limits,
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
