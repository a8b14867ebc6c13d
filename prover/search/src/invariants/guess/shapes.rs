//! Small ways to take a formula apart and vary it.

use crate::term::{Op, Term};

pub(super) fn is_comparison(term: &Term) -> bool {
    matches!(term.op(), Op::AtMostZero | Op::IsZero)
}

/// The innermost sequence that a scalar is read from, and the index.
pub(super) fn read_at(scalar: &Term) -> Option<(&Term, &Term)> {
    match (scalar.op(), scalar.args()) {
        (Op::At, [items, index]) => Some((items, index)),
        (Op::AsInt(_) | Op::AsBool | Op::Field(_), [whole]) => read_at(whole),
        _ => None,
    }
}

/// A formula, with what it reads at one index read at another.
pub(super) fn moved(formula: &Term, from: &Term, to: &Term) -> Term {
    formula.rewrite(&mut |term| match (term.op(), term.args()) {
        (Op::At, [items, index]) if index == from => Some(items.at(to)),
        _ => None,
    })
}

/// Every way that two integers can be ordered.
pub(super) fn orders(a: &Term, b: &Term) -> [Term; 4] {
    [a.le(b), b.le(a), a.lt(b), b.lt(a)]
}

/// A comparison, its opposite, and each made weaker by one.
pub(super) fn variations(test: &Term) -> Vec<Term> {
    if !is_comparison(test) {
        return vec![test.clone(), test.not()];
    }
    let x = &test.args()[0];
    let loose = if *test.op() == Op::IsZero {
        [x.at_most_zero(), x.scaled(-1).at_most_zero()]
    } else {
        [x.offset(-1).at_most_zero(), x.scaled(-1).at_most_zero()]
    };
    [test.clone(), test.not()]
        .into_iter()
        .chain(loose)
        .collect()
}
