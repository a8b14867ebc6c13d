//! Guesses closed forms for what a loop changes, as functions of its number of rounds.
//! The engine proves each by induction before it uses it.

use crate::exec::Recurrence;
use crate::term::{Op, Symbol, Term, Variable};

pub fn guess(recurrence: &Recurrence) -> Option<Term> {
    (accumulating(recurrence))
        .or_else(|| filling(recurrence))
        .or_else(|| lagging(recurrence))
}

/// A total: each round adds something that does not depend on it, perhaps wrapping round.
fn accumulating(
    &Recurrence {
        variable,
        counter,
        count,
    }: &Recurrence,
) -> Option<Term> {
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
    let own = variable.as_read()?;
    let mut wraps = false;
    let step = added(&variable.next.as_int(own.bounds()), &own, &mut wraps);
    // A step that is a fixed unknown would make the form a product, which invariants avoid.
    if !step.predates(Symbol(counter.0 + 1))
        || (step.constant().is_none() && !step.mentions(counter))
    {
        return None;
    }
    let added = Term::sum(&Term::int(0), count, |index| step.assign(counter, index));
    let total = variable.initial.as_int(own.bounds()).add(&added);
    Some(if wraps {
        total.wrapped(own.bounds())
    } else {
        total
    })
}

/// A scalar that each round sets afresh, as to the element before the next.
fn lagging(
    &Recurrence {
        variable,
        counter,
        count,
    }: &Recurrence,
) -> Option<Term> {
    let previous = || variable.next.assign(counter, &count.offset(-1));
    (variable.next.is_scalar() && variable.initial.is_scalar())
        .then(|| count.is_zero().ite(&variable.initial, &previous()))
}

/// Items of which each round writes the next one, from nothing in them but its old value.
fn filling(
    &Recurrence {
        variable,
        counter,
        count,
    }: &Recurrence,
) -> Option<Term> {
    let own = Term::symbol(variable.symbol);
    let position = variable.next.only_change_from(&own)?;
    let time = Variable {
        symbol: counter,
        index: count.clone(),
    };
    let (origin, rises) = time.root_of(&position)?;
    let written = (variable.next.at(&position))
        .replace(&[(own.at(&position), variable.initial.at(&position))]);
    Some(Term::lambda(|index| {
        let time = if rises {
            origin.add(index)
        } else {
            origin.sub(index)
        };
        (time.within(&Term::int(0), count))
            .ite(&written.assign(counter, &time), &variable.initial.at(index))
    }))
}
