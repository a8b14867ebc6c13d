//! Closed forms for what a loop changes, as functions of its number of iterations.

use num_traits::{Signed, Zero};

use super::follows_reference_since;
use super::state::State;
use super::trace::LoopVariable;
use crate::term::{self, Bounds, Op, Symbol, Term, Variable};

/// The work allowed for one closed form. A sum is split by cases, of which there can be very many.
const FORM_ALLOWANCE: u64 = 30_000;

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

/// Fills in the forms that can be found now, and says whether there were any. The first must be
/// counters that never wrap round, which give the count its bounds.
pub(super) fn solve(
    counter: Symbol,
    variables: &[LoopVariable],
    conditions: &[Term],
    forms: &mut [Option<Term>],
    count: &mut Option<Term>,
) -> bool {
    let found: Vec<Option<Term>> = match count {
        None => {
            *count = count_for(counter, variables, conditions);
            let Some(count) = count else { return false };
            variables
                .iter()
                .map(|variable| stepping(variable, count))
                .collect()
        }
        Some(count) => {
            let is_function = |form: &Term| {
                form.predates(Symbol(counter.0 + 1)) && !follows_reference_since(form, counter)
            };
            let solve = |variable| {
                let form = || {
                    accumulating(variable, counter, count)
                        .or_else(|| filling(variable, counter, count))
                        .or_else(|| lagging(variable, counter, count))
                };
                term::within(FORM_ALLOWANCE, form)?.filter(is_function)
            };
            variables
                .iter()
                .zip(&*forms)
                .map(|(variable, form)| {
                    if form.is_none() {
                        solve(variable)
                    } else {
                        None
                    }
                })
                .collect()
        }
    };
    let any = found.iter().any(Option::is_some);
    forms
        .iter_mut()
        .zip(found)
        .for_each(|(form, found)| *form = form.take().or(found));
    any
}

/// The variable as the integer that the loop reads it as.
pub(super) fn as_read(variable: &LoopVariable) -> Option<Term> {
    let own = Term::symbol(variable.symbol);
    variable
        .next
        .find(&mut |term| (term.is_int() && *term.uncoerced() == own).then(|| term.clone()))
}

fn stepping(variable: &LoopVariable, count: &Term) -> Option<Term> {
    let own = as_read(variable).filter(|_| variable.next.is_int())?;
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
fn count_for(counter: Symbol, variables: &[LoopVariable], conditions: &[Term]) -> Option<Term> {
    let up_to = |most| Term::symbol(counter).as_int(&Bounds::new(0, most));
    let loose = up_to(Bounds::wide().hi);
    let counters: Vec<(&LoopVariable, Term)> = variables
        .iter()
        .filter_map(|variable| Some((variable, stepping(variable, &loose)?)))
        .collect();
    let most = counters
        .iter()
        .filter_map(|(variable, _)| Some(as_read(variable)?.bounds().count()))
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

/// A total: each iteration adds something that does not depend on it, perhaps wrapping round.
fn accumulating(variable: &LoopVariable, counter: Symbol, count: &Term) -> Option<Term> {
    fn added(next: &Term, own: &Term, wraps: &mut bool) -> Term {
        match (next.op(), next.args(), next.unwrapped()) {
            (Op::Ite, [test, then, otherwise], _) => {
                test.ite(&added(then, own, wraps), &added(otherwise, own, wraps))
            }
            (.., Some((exact, bounds))) if bounds == *own.bounds() => {
                *wraps = true;
                exact.sub(own)
            }
            _ => next.sub(own),
        }
    }
    let own = as_read(variable)?;
    let mut wraps = false;
    let step = added(&variable.next.as_int(own.bounds()), &own, &mut wraps);
    // A step that is a fixed unknown would make the form a product, which invariants avoid.
    if !step.predates(Symbol(counter.0 + 1))
        || (step.constant().is_none() && !step.mentions(counter))
    {
        return None;
    }
    let total =
        variable
            .initial
            .as_int(own.bounds())
            .add(&Term::sum(&Term::int(0), count, |index| {
                step.assign(counter, index)
            }));
    Some(if wraps {
        total.wrapped(own.bounds())
    } else {
        total
    })
}

/// A scalar that each iteration sets afresh, as to the element before the next.
fn lagging(variable: &LoopVariable, counter: Symbol, count: &Term) -> Option<Term> {
    let previous = || variable.next.assign(counter, &count.offset(-1));
    (variable.next.is_scalar() && variable.initial.is_scalar())
        .then(|| count.is_zero().ite(&variable.initial, &previous()))
}

/// Items of which each iteration writes the next one, from nothing in them but its old value.
fn filling(variable: &LoopVariable, counter: Symbol, count: &Term) -> Option<Term> {
    let own = Term::symbol(variable.symbol);
    let position = variable.next.only_change_from(&own)?;
    let (origin, rises) = Variable {
        symbol: counter,
        index: count.clone(),
    }
    .root_of(&position)?;
    let written = variable
        .next
        .at(&position)
        .replace(&[(own.at(&position), variable.initial.at(&position))]);
    Some(Term::lambda(|index| {
        let time = if rises {
            origin.add(index)
        } else {
            origin.sub(index)
        };
        time.within(&Term::int(0), count)
            .ite(&written.assign(counter, &time), &variable.initial.at(index))
    }))
}
