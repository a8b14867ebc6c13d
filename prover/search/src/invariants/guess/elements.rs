//! Guesses that carry a range through a collection, from the loop that fills it to code that reads it.

use super::shapes::read_at;
use crate::exec::{Loop, LoopVariable};
use crate::term::{Op, Term};

/// For each integer that the formulas read from a sequence which the loop fills in order: that all
/// so far lie within the bounds of what a round writes.
pub fn within_bounds<'t>(each: &Loop, formulas: impl Iterator<Item = &'t Term>) -> Vec<Term> {
    let mut guesses = Vec::new();
    Term::tuple(formulas.cloned()).walk(&mut |term| {
        if let (Op::AsInt(_), Some((items, _))) = (term.op(), read_at(term)) {
            let is_read = |it: &&LoopVariable| *items == Term::symbol(it.symbol);
            let variable = each.variables.iter().find(is_read);
            guesses.extend(variable.and_then(|it| all_so_far(it, term)));
        }
        !term.predates(each.id)
    });
    guesses
}

fn all_so_far(variable: &LoopVariable, read: &Term) -> Option<Term> {
    let own = Term::symbol(variable.symbol);
    let position = variable.next.only_change_from(&own)?;
    let written = read_from(read, &variable.next.at(&position));
    (!written.bounds().contains(read.bounds())).then(|| {
        Term::forall(&Term::int(0), &position, |index| {
            read_from(read, &own.at(index)).lies_in(written.bounds())
        })
    })
}

/// The same part of another element.
fn read_from(read: &Term, element: &Term) -> Term {
    match (read.op(), read.args()) {
        (Op::AsInt(bounds), [whole]) => read_from(whole, element).as_int(bounds),
        (Op::Field(key), [whole]) => read_from(whole, element).field(key),
        _ => element.clone(),
    }
}
