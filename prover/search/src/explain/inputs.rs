//! Which parts of a formula are arguments, and which come from the outside world.

use std::collections::BTreeSet;

use crate::exec::{BEHIND, Cause, Origin, Trace};
use crate::term::{Op, Term};

/// The modules through which a program gets its input.
const SOURCES: [&str; 4] = ["std::env::", "std::fs::", "std::io::", "std::net::"];

/// Whether a term is a part of an argument, or a const parameter.
pub fn is_input(trace: &Trace, term: &Term) -> bool {
    match (term.op(), term.args()) {
        (Op::Symbol(symbol), _) => trace.is_input(*symbol),
        (Op::Field(_) | Op::At | Op::AsInt(_) | Op::AsBool, [whole, ..]) => is_input(trace, whole),
        (Op::Apply(name), [reference]) if &**name == BEHIND => is_input(trace, reference),
        (Op::Apply(name), []) => {
            name.chars()
                .all(|c| c.is_alphanumeric() || "_'".contains(c))
                && name.len() < 32
        }
        _ => false,
    }
}

pub fn scalar_inputs<'t>(trace: &Trace, formulas: impl IntoIterator<Item = &'t Term>) -> Vec<Term> {
    let mut inputs = Vec::new();
    Term::apply("formulas", formulas.into_iter().cloned().collect()).walk(&mut |term| {
        if term.is_scalar() && term.is_closed() && is_input(trace, term) {
            inputs.push(term.clone());
        }
        true
    });
    inputs
}

/// Whether a value is input from the outside world, or what the standard library has made of that.
pub fn is_from_outside(trace: &Trace, term: &Term) -> bool {
    let (mut pending, mut seen) = (vec![term.clone()], BTreeSet::new());
    while let Some(term) = pending.pop() {
        if matches!(term.op(), Op::Apply(name) if !name.starts_with("std::")) {
            continue;
        }
        for symbol in term.symbols().into_iter().filter(|it| seen.insert(*it)) {
            match trace.origin(symbol) {
                Some(Origin::Unknown(Cause::Call { path, .. }, sources))
                    if path.starts_with("std::") =>
                {
                    if SOURCES.iter().any(|module| path.starts_with(module)) {
                        return true;
                    }
                    pending.extend(sources.iter().cloned());
                }
                _ => {}
            }
        }
    }
    false
}
