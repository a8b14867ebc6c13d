//! Quantifiers and other terms that bind an index.
//!
//! A bound variable is named by the height of its binder, so terms that differ only in the names
//! of bound variables are equal. Bodies are built and changed with a [`Variable`] in its place.

use std::cell::Cell;

use num_traits::{Signed, ToPrimitive};

use super::{Bounds, Op, Path, Sort, Symbol, Term};

/// Ranges up to this constant length are written out.
const MOST_WRITTEN_OUT: u32 = 8;
/// So are ranges over the bits of a word.
const MOST_BITS: u32 = 64;
/// Variables are numbered from here, above all of a program's symbols.
const FIRST_VARIABLE: u32 = 1 << 30;

thread_local! {
    static OPEN_VARIABLES: Cell<u32> = const { Cell::new(0) };
}

/// Takes a variable's number back, also when the work is abandoned.
struct Loan(u32);

impl Drop for Loan {
    fn drop(&mut self) {
        OPEN_VARIABLES.set(self.0);
    }
}

/// An index that stands for any, while a body is being built.
pub struct Variable {
    pub symbol: Symbol,
    pub index: Term,
}

impl Variable {
    /// Lends a variable, which must not be in the result.
    pub fn with<R>(body: impl FnOnce(&Variable) -> R) -> R {
        let loan = Loan(OPEN_VARIABLES.replace(OPEN_VARIABLES.get() + 1));
        let symbol = Symbol(FIRST_VARIABLE + loan.0);
        body(&Variable {
            symbol,
            index: Term::symbol(symbol).as_int(&Bounds::wide()),
        })
    }

    /// The value of this variable at which `term` is zero, if `term` moves with it one for one,
    /// and whether it then rises.
    pub fn root_of(&self, term: &Term) -> Option<(Term, bool)> {
        let mut rest = term.linear();
        let moving = rest.extract(|part, _| part.mentions(self.symbol));
        let slope = moving
            .parts
            .get(&self.index)
            .filter(|_| moving.parts.len() == 1)?;
        (slope.magnitude().to_u8() == Some(1))
            .then(|| (rest.term().scaled(-slope), slope.is_positive()))
    }

    /// The values that a term compares this variable with for equality, as a write to an element does.
    pub fn singled_out(&self, term: &Term) -> Vec<Term> {
        let mut values = Vec::new();
        term.walk(&mut |part| {
            if let (Op::IsZero, [x], true) = (part.op(), part.args(), part.is_closed()) {
                values.extend(self.root_of(x).map(|(value, _)| value));
            }
            true
        });
        values
    }

    /// Makes a binder of this variable, without simplifying.
    pub(super) fn bind(&self, op: fn(u8) -> Op, body: &Term, rest: &[&Term], sort: Sort) -> Term {
        let height = body.0.contents.height + 1;
        // Each height has one bit in the set of a term's loose variables.
        if u32::from(height) >= u64::BITS {
            super::work::abandon();
        }
        let bound = Term::node(Op::Bound(height), Vec::new(), Sort::Value).as_int(&Bounds::wide());
        let args =
            std::iter::once(body.assign(self.symbol, &bound)).chain(rest.iter().copied().cloned());
        Term::node(op(height), args.collect(), sort)
    }
}

/// The indices of a range that is short enough to write out.
pub(super) fn written_out<'a>(
    lo: &'a Term,
    hi: &Term,
    body: &Term,
) -> Option<impl DoubleEndedIterator<Item = Term> + use<'a>> {
    let count = hi.sub(lo).constant()?.to_u32().filter(|count| {
        *count <= MOST_WRITTEN_OUT
            || (*count <= MOST_BITS
                && body.contains(|part| matches!(part.op(), Op::Shl | Op::Shr))
                && !body.has_binder())
    })?;
    Some((0..count).map(|step| lo.offset(step)))
}

/// The end of a range, without a choice that only keeps it from going below the start.
fn unclamped(lo: &Term, hi: &Term) -> Term {
    let (Op::Ite, [test, then, otherwise]) = (hi.op(), hi.args()) else {
        return hi.clone();
    };
    let sides = [
        (test.clone(), then, otherwise),
        (test.not(), otherwise, then),
    ];
    let without_clamp = |(is_clamped, clamp, end): (Term, &Term, &Term)| {
        let end = (clamp == lo).then(|| unclamped(lo, end))?;
        (Path(is_clamped.conjuncts()).settles(&end.le(lo)) == Some(true)).then_some(end)
    };
    sides
        .into_iter()
        .find_map(without_clamp)
        .unwrap_or_else(|| hi.clone())
}

impl Term {
    /// A binder's body at one index.
    pub fn body_at(&self, index: &Term) -> Term {
        let height = self.op().binds().unwrap_or_default();
        self.args()[0].rewrite(&mut |term| match term.op() {
            _ if term.0.contents.loose & (1 << height) == 0 => Some(term.clone()),
            Op::Bound(_) => Some(index.clone()),
            _ => None,
        })
    }

    pub fn lambda(body: impl FnOnce(&Term) -> Term) -> Term {
        Variable::with(|variable| {
            let body = body(&variable.index);
            // Items that were read as integers may now be of another type, so they stay as read.
            let bare = if body.is_int() {
                &body
            } else {
                body.uncoerced()
            };
            match (bare.op(), bare.args()) {
                (Op::Undefined, _) => body.clone(),
                (Op::At, [items, index])
                    if *index == variable.index && !items.mentions(variable.symbol) =>
                {
                    items.clone()
                }
                _ => variable.bind(Op::Lambda, &body, &[], Sort::Value),
            }
        })
    }

    /// Whether the body holds throughout `lo..hi`.
    pub fn forall(lo: &Term, hi: &Term, body: impl FnOnce(&Term) -> Term) -> Term {
        let hi = &unclamped(lo, hi);
        let is_empty = hi.le(lo);
        if is_empty.is_true() {
            return is_empty;
        }
        Variable::with(|variable| {
            let body = body(&variable.index);
            if let Some(indices) = written_out(lo, hi, &body) {
                return Term::all(
                    &indices
                        .map(|index| body.assign(variable.symbol, &index))
                        .collect::<Vec<_>>(),
                );
            }
            let quantify = |part: &Term| match part.mentions(variable.symbol) {
                true => variable.bind(Op::Forall, part, &[lo, hi], Sort::Bool),
                false => is_empty.or(part),
            };
            Term::all(&body.conjuncts().iter().map(quantify).collect::<Vec<_>>())
        })
    }

    /// The first index in `0..hi` at which the body holds, or else `max(hi, 0)`.
    pub fn first(hi: &Term, body: impl FnOnce(&Term) -> Term) -> Term {
        Variable::with(|variable| {
            let (zero, body) = (Term::int(0), body(&variable.index));
            let end = hi.larger(&zero);
            if let Some(indices) = written_out(&zero, &end, &body) {
                let earlier = |later: Term, index: Term| {
                    body.assign(variable.symbol, &index).ite(&index, &later)
                };
                return indices.rev().fold(end.clone(), earlier);
            }
            if !body.mentions(variable.symbol) {
                return body.ite(&zero, &end);
            }
            variable.bind(
                Op::First,
                &body,
                &[hi],
                Sort::Int(Bounds::new(0, end.bounds().hi.clone())),
            )
        })
    }
}
