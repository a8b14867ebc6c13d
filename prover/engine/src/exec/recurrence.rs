//! A loop's counters, and the number of rounds that its tests allow.

use num_traits::{Signed, Zero};

use super::state::State;
use super::trace::LoopVariable;
use crate::term::{Bounds, Symbol, Term};

/// The tests that stop a loop after a known number of iterations.
pub(super) struct Bound {
    pub tests: Vec<Term>,
    /// The first count at which one of them fails.
    pub limit: Term,
}

impl Bound {
    pub fn of(entry: &State, counter: Symbol, count: &Term, conditions: &[Term]) -> Option<Bound> {
        let limit_of = |condition: &Term| {
            let mut rest = condition.slack()?.linear();
            let step = rest.parts.remove(count).filter(Signed::is_positive)?;
            let rest = rest.term();
            rest.predates(counter).then(|| {
                (
                    condition.clone(),
                    rest.scaled(-1).div(&Term::int(step)).offset(1),
                )
            })
        };
        let (tests, limits): (Vec<Term>, Vec<Term>) =
            conditions.iter().filter_map(limit_of).unzip();
        let least = limits
            .into_iter()
            .reduce(|a, b| entry.refine(a.smaller(&b)))?;
        Some(Bound {
            tests,
            limit: entry.refine(least.larger(&Term::int(0))),
        })
    }
}

/// What the earlier iterations say about this one: each of them went round.
pub(super) fn history(
    counter: Symbol,
    count: &Term,
    bound: Option<&Bound>,
    conditions: &[&Term],
) -> Term {
    let others = Term::all(
        conditions
            .iter()
            .copied()
            .filter(|condition| bound.is_none_or(|bound| !bound.tests.contains(condition))),
    );
    let within = bound.map_or(Term::bool(true), |bound| count.le(&bound.limit));
    within.and(&Term::forall(&Term::int(0), count, |index| {
        others.assign(counter, index)
    }))
}

/// The closed form of a variable that each round moves by one constant, without wrapping round.
pub(super) fn stepping(variable: &LoopVariable, count: &Term) -> Option<Term> {
    let own = variable.as_read().filter(|_| variable.next.is_int())?;
    let step = variable
        .next
        .sub(&own)
        .constant()
        .filter(|step| !step.is_zero())?
        .clone();
    Some(
        variable
            .initial
            .as_int(own.bounds())
            .plus_multiple(step, count),
    )
}

/// The number of iterations so far, with bounds as tight as the counters and their tests give.
pub(super) fn count_for(
    counter: Symbol,
    variables: &[LoopVariable],
    conditions: &[Term],
) -> Option<Term> {
    let up_to = |most| Term::symbol(counter).as_int(&Bounds::new(0, most));
    let loose = up_to(Bounds::wide().hi);
    let counters: Vec<(&LoopVariable, Term)> = variables
        .iter()
        .filter_map(|variable| Some((variable, stepping(variable, &loose)?)))
        .collect();
    let most = counters
        .iter()
        .filter_map(|(variable, _)| Some(variable.as_read()?.bounds().count()))
        .min()?;
    let values: Vec<(Symbol, Term)> = counters
        .into_iter()
        .map(|(variable, form)| (variable.symbol, form))
        .collect();
    let conditions: Vec<Term> = conditions
        .iter()
        .map(|condition| condition.assign_all(&values))
        .collect();
    let limit = Bound::of(&State::default(), counter, &loose, &conditions)
        .map(|bound| bound.limit.bounds().hi.clone());
    // One spare value keeps the tests in the body, where they show that the loop ends.
    Some(up_to(
        limit
            .map_or(most.clone(), |limit| limit.min(most))
            .max(1.into())
            + 1,
    ))
}
