//! Lists that are written out. A long one of constants is one node, until the solver needs its cases.

use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::{Bounds, Op, Term, identity};

/// Up to so many constants are a choice each, which simplification can see through.
const MOST_CHOICES: usize = 32;

impl Term {
    /// A sequence of these values.
    pub fn list(values: &[Term]) -> Term {
        let items = Term::lambda(|index| entry(values, index));
        Term::sequence(Term::int(values.len()), items)
    }

    /// The same with each long table as an unknown function of its index. Whatever holds of that holds
    /// of this, and equal indices are seen at once to give equal entries.
    pub fn with_unknown_tables(&self) -> Term {
        self.rewrite(&mut |part| {
            let (Op::Lookup(table), [index]) = (part.op(), part.args()) else {
                return None;
            };
            let all = Bounds::new(table.iter().min()?.clone(), table.iter().max()?.clone());
            let index = vec![index.with_unknown_tables()];
            Some(Term::apply(identity("table", table), index).as_int(&all))
        })
    }

    /// The entry at this index, or the nearest one if there is none.
    pub(super) fn look_up(&self, table: &Arc<[BigInt]>) -> Term {
        let (_, entries) = self.reachable(table);
        let (least, most) = (entries.iter().min(), entries.iter().max());
        let Some((least, most)) = least.zip(most) else {
            return Term::undefined();
        };
        let bounds = Bounds::new(least.clone(), most.clone());
        Term::int_node(Op::Lookup(table.clone()), vec![self.clone()], bounds)
    }

    /// The entry at this index, as a choice between constants.
    pub fn choose_from(&self, table: &[BigInt]) -> Term {
        let (start, entries) = self.reachable(table);
        let entries: Vec<Term> = entries.iter().cloned().map(Term::int).collect();
        choice(&entries, start, self)
    }

    /// The entries that this index can pick, and the position of the first.
    fn reachable<'t>(&self, table: &'t [BigInt]) -> (usize, &'t [BigInt]) {
        let last = BigInt::from(table.len().saturating_sub(1));
        let nearest = |index: &BigInt| index.min(&last).to_usize().unwrap_or(0);
        let (first, last) = (nearest(&self.bounds().lo), nearest(&self.bounds().hi));
        (first, table.get(first..=last).unwrap_or_default())
    }
}

/// A long list of structs, or of variants without fields, is a table for each field.
fn entry(values: &[Term], index: &Term) -> Term {
    if values.len() <= MOST_CHOICES {
        return choice(values, 0, index);
    }
    if let Some(table) = values.iter().map(|it| it.constant().cloned()).collect() {
        return index.look_up(&table);
    }
    let first = &values[0];
    let is_alike = |it: &Term| it.op() == first.op() && it.base() == first.base();
    if !(matches!(first.op(), Op::Record(_)) && values.iter().all(is_alike)) {
        return choice(values, 0, index);
    }
    first.with(first.fields().map(|(key, _)| {
        let column = Vec::from_iter(values.iter().map(|it| it.field(key)));
        (key.clone(), entry(&column, index))
    }))
}

fn choice(values: &[Term], start: usize, index: &Term) -> Term {
    match values {
        [] => Term::undefined(),
        [only] => only.clone(),
        _ => {
            let (low, high) = values.split_at(values.len() / 2);
            let middle = start + low.len();
            let is_low = index.lt(&Term::int(middle));
            is_low.ite(&choice(low, start, index), &choice(high, middle, index))
        }
    }
}
