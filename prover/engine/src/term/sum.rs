//! Sums over ranges, reduced to prefix sums of unchanged sequences.
//!
//! A sum over a sequence that was pushed to, written or concatenated splits at the seams. That is
//! all the reasoning that totals, counts and permutations need beyond linear arithmetic.

use super::binder::written_out;
use super::{Linear, Op, Sort, Term, Variable, work};

/// Each seam can double the sum, so splitting stops after making this many terms.
const MOST_SPLITTING: u64 = 20_000;

impl Term {
    /// The sum of the body over `lo..hi`, or minus its sum over `hi..lo`.
    pub fn sum(lo: &Term, hi: &Term, body: impl FnOnce(&Term) -> Term) -> Term {
        Variable::with(|variable| {
            let body = body(&variable.index);
            Summing {
                variable,
                work_limit: work() + MOST_SPLITTING,
            }
            .sum(lo, hi, &body)
        })
    }
}

struct Summing<'a> {
    variable: &'a Variable,
    work_limit: u64,
}

impl Summing<'_> {
    fn sum(&self, lo: &Term, hi: &Term, body: &Term) -> Term {
        let variable = self.variable;
        if let Some(total) = spelled_out(variable, lo, hi, body) {
            return total;
        }
        let mut fixed = body.linear();
        let Linear { parts: moving, .. } = fixed.extract(|part, _| part.mentions(variable.symbol));
        moving
            .into_iter()
            .fold(fixed.term().mul(&hi.sub(lo)), |total, (part, factor)| {
                total.plus_multiple(
                    factor,
                    &self
                        .split(lo, hi, &part)
                        .unwrap_or_else(|| prefixes(variable, lo, hi, &part)),
                )
            })
    }

    /// Splits a sum where its body chooses by something other than the elements.
    fn split(&self, lo: &Term, hi: &Term, body: &Term) -> Option<Term> {
        let variable = Some(self.variable).filter(|_| work() < self.work_limit)?;
        let is_fixed = |term: &Term| term.is_closed() && !term.mentions(variable.symbol);
        let (test, root) = body.find(&mut |term| match (term.op(), term.args()) {
            (Op::Ite, [test, ..]) if is_fixed(test) => Some((test.clone(), None)),
            (Op::IsZero | Op::AtMostZero, [x]) if x.is_closed() => {
                let root = variable.root_of(x)?;
                Some((term.clone(), Some(root)))
            }
            _ => None,
        })?;
        let given = |truth| body.replace(&[(test.clone(), Term::bool(truth))]);
        let part = |lo: &Term, hi: &Term, truth| self.sum(lo, hi, &given(truth));
        Some(match root {
            None => test.ite(&part(lo, hi, true), &part(lo, hi, false)),
            Some((point, _)) if *test.op() == Op::IsZero => {
                let change = given(true)
                    .sub(&given(false))
                    .assign(variable.symbol, &point);
                let backwards = point.within(hi, lo).ite(&change.scaled(-1), &Term::int(0));
                part(lo, hi, false).add(&point.within(lo, hi).ite(&change, &backwards))
            }
            Some((point, holds_below)) => {
                let seam = point.offset(u8::from(holds_below));
                let below = part(&lo.smaller(&seam), &hi.smaller(&seam), holds_below);
                below.add(&part(&lo.larger(&seam), &hi.larger(&seam), !holds_below))
            }
        })
    }
}

/// A short sum, term by term.
fn spelled_out(variable: &Variable, lo: &Term, hi: &Term, body: &Term) -> Option<Term> {
    let terms = written_out(lo, hi, body)?.map(|index| body.assign(variable.symbol, &index));
    Some(terms.fold(Term::int(0), |total, term| total.add(&term)))
}

/// Counts from the start of the sequence that the body reads, so that sums over its parts agree.
fn prefixes(variable: &Variable, lo: &Term, hi: &Term, body: &Term) -> Term {
    let read = body.find(&mut |term| match (term.op(), term.args()) {
        (Op::At, [_, index]) if index.is_closed() => variable.root_of(index),
        _ => None,
    });
    let (moved, lo, hi) = match read {
        Some((root, true)) => (variable.index.add(&root), lo.sub(&root), hi.sub(&root)),
        Some((root, false)) => (
            root.sub(&variable.index),
            root.sub(hi).offset(1),
            root.sub(lo).offset(1),
        ),
        None => (variable.index.clone(), lo.clone(), hi.clone()),
    };
    let body = body.assign(variable.symbol, &moved);
    let zero = Term::int(0);
    let prefix = |end: &Term| match spelled_out(variable, &zero, end, &body) {
        Some(total) => total,
        None => variable.bind(
            Op::Prefix,
            &body,
            &[end],
            Sort::Int(end.bounds().times(body.bounds())),
        ),
    };
    prefix(&hi).sub(&prefix(&lo))
}
