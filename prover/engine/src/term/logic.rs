//! Truth values, comparisons and choices.

use std::collections::BTreeSet;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, Zero};

use super::{Bounds, Linear, Op, Sort, Term};

impl Term {
    pub fn bool(value: bool) -> Term {
        Term::node(Op::Bool(value), Vec::new(), Sort::Bool)
    }

    pub fn is_true(&self) -> bool {
        *self.op() == Op::Bool(true)
    }

    pub fn is_false(&self) -> bool {
        *self.op() == Op::Bool(false)
    }

    pub fn not(&self) -> Term {
        match self.op() {
            Op::Bool(value) => Term::bool(!value),
            Op::Not => self.args()[0].clone(),
            _ => Term::node(Op::Not, vec![self.clone()], Sort::Bool),
        }
    }

    /// The term that this one negates.
    pub fn negated(&self) -> Option<&Term> {
        (*self.op() == Op::Not).then(|| &self.args()[0])
    }

    pub fn is_opposite(&self, other: &Term) -> bool {
        self.negated() == Some(other) || other.negated() == Some(self)
    }

    pub fn conjuncts(&self) -> &[Term] {
        match self.op() {
            Op::And => self.args(),
            Op::Bool(true) => &[],
            _ => std::slice::from_ref(self),
        }
    }

    pub fn all<'a>(terms: impl IntoIterator<Item = &'a Term>) -> Term {
        let set: BTreeSet<&Term> = terms.into_iter().flat_map(Term::conjuncts).collect();
        let refuted = |term: &&Term| {
            term.is_false()
                || term
                    .negated()
                    .is_some_and(|inner| inner.conjuncts().iter().all(|c| set.contains(c)))
        };
        if set.iter().any(refuted) {
            return Term::bool(false);
        }
        let mut args: Vec<Term> = set.into_iter().cloned().collect();
        match args.len() {
            0 => Term::bool(true),
            1 => args.remove(0),
            _ => Term::node(Op::And, args, Sort::Bool),
        }
    }

    pub fn any<'a>(terms: impl IntoIterator<Item = &'a Term>) -> Term {
        Term::all(&terms.into_iter().map(Term::not).collect::<Vec<_>>()).not()
    }

    pub fn and(&self, other: &Term) -> Term {
        Term::all([self, other])
    }

    pub fn or(&self, other: &Term) -> Term {
        Term::any([self, other])
    }

    pub fn implies(&self, other: &Term) -> Term {
        self.and(&other.not()).not()
    }

    pub fn iff(&self, other: &Term) -> Term {
        self.ite(other, &other.not())
    }

    /// `if self { then } else { otherwise }`.
    pub fn ite(&self, then: &Term, otherwise: &Term) -> Term {
        if let Some(condition) = self.negated() {
            return condition.ite(otherwise, then);
        }
        let (then, otherwise) = (&then.given(self, true), &otherwise.given(self, false));
        if self.is_true() || then == otherwise || *otherwise.op() == Op::Undefined {
            return then.clone();
        }
        if self.is_false() || *then.op() == Op::Undefined {
            return otherwise.clone();
        }
        let sort = match (then.sort(), otherwise.sort()) {
            (Sort::Bool, Sort::Bool) => match (then.op(), otherwise.op()) {
                (Op::Bool(true), _) => return self.or(otherwise),
                (Op::Bool(false), _) => return self.not().and(otherwise),
                (_, Op::Bool(true)) => return self.implies(then),
                (_, Op::Bool(false)) => return self.and(then),
                _ => Sort::Bool,
            },
            (Sort::Int(_), Sort::Int(_)) => Sort::Int(
                then.bounds_given(self)
                    .hull(&otherwise.bounds_given(&self.not())),
            ),
            _ => match self.ite_by_parts(then, otherwise) {
                Some(merged) => return merged,
                None => Sort::Value,
            },
        };
        Term::node(
            Op::Ite,
            vec![self.clone(), then.clone(), otherwise.clone()],
            sort,
        )
    }

    /// This term where a condition has a known value, if it plainly depends on it.
    fn given(&self, condition: &Term, truth: bool) -> Term {
        match (self.op(), self.args()) {
            (Op::Ite, [test, then, otherwise]) if test == condition => {
                if truth { then } else { otherwise }.clone()
            }
            _ if self == condition => Term::bool(truth),
            _ if self.is_opposite(condition) => Term::bool(!truth),
            _ => self.clone(),
        }
    }

    /// Bounds that hold wherever the condition does.
    fn bounds_given(&self, condition: &Term) -> Bounds {
        let mut bounds = self.bounds().clone();
        if let (Some(slack), None) = (condition.slack(), self.constant()) {
            bounds.hi = bounds
                .hi
                .min(self.sub(&slack).bounds().hi.clone())
                .max(bounds.lo.clone());
            bounds.lo = bounds
                .lo
                .max(self.add(&slack).bounds().lo.clone())
                .min(bounds.hi.clone());
        }
        bounds
    }

    /// The `x` for which this comparison says `x <= 0`.
    pub fn slack(&self) -> Option<Term> {
        self.linear_slack().map(Linear::term)
    }

    pub(super) fn linear_slack(&self) -> Option<Linear> {
        let (atom, sign) = self.negated().map_or((self, 1), |atom| (atom, -1));
        (*atom.op() == Op::AtMostZero).then(|| {
            let mut sum = Linear::default();
            sum.add(&atom.args()[0], &sign.into());
            sum.constant += u8::from(sign < 0);
            sum
        })
    }

    pub fn le(&self, other: &Term) -> Term {
        self.sub(other).at_most_zero()
    }

    pub fn lt(&self, other: &Term) -> Term {
        other.le(self).not()
    }

    pub fn equals(&self, other: &Term) -> Term {
        self.sub(other).is_zero()
    }

    /// `lo <= self && self < hi`.
    pub fn within(&self, lo: &Term, hi: &Term) -> Term {
        lo.le(self).and(&self.lt(hi))
    }

    pub fn lies_in(&self, bounds: &Bounds) -> Term {
        self.within(&Term::int(bounds.lo.clone()), &Term::int(&bounds.hi + 1))
    }

    pub fn at_most_zero(&self) -> Term {
        let Bounds { lo, hi } = self.bounds();
        if !hi.is_positive() || lo.is_positive() {
            return Term::bool(!hi.is_positive());
        }
        let mut linear = self.linear();
        if let Some(lifted) = compare_cases(&linear, Term::at_most_zero) {
            return lifted;
        }
        if leads_with_minus(&linear) {
            return self.scaled(-1).offset(1).at_most_zero().not();
        }
        let divisor = common_factor(&linear);
        linear.constant = linear.constant.div_ceil(&divisor);
        linear
            .parts
            .values_mut()
            .for_each(|coefficient| *coefficient /= &divisor);
        Term::node(Op::AtMostZero, vec![linear.term()], Sort::Bool)
    }

    pub fn is_zero(&self) -> Term {
        let Bounds { lo, hi } = self.bounds();
        if lo.is_positive() || hi.is_negative() || lo == hi {
            return Term::bool(lo.is_zero());
        }
        let linear = self.linear();
        if let Some(lifted) = compare_cases(&linear, Term::is_zero) {
            return lifted;
        }
        // At the edge of its range an equality is an inequality, which says more when negated.
        if lo.is_zero() {
            return self.at_most_zero();
        }
        if hi.is_zero() {
            return self.scaled(-1).at_most_zero();
        }
        let normal = if leads_with_minus(&linear) {
            self.scaled(-1)
        } else {
            self.clone()
        };
        Term::node(Op::IsZero, vec![normal], Sort::Bool)
    }
}

fn leads_with_minus(linear: &Linear) -> bool {
    linear
        .parts
        .values()
        .next()
        .is_some_and(Signed::is_negative)
}

fn common_factor(linear: &Linear) -> BigInt {
    linear
        .parts
        .values()
        .fold(BigInt::zero(), |divisor, coefficient| {
            divisor.gcd(coefficient)
        })
}

/// Turns a test of an enum's tag back into the conditions that chose the variant.
fn compare_cases(linear: &Linear, compare: fn(&Term) -> Term) -> Option<Term> {
    let (choice, factor) = linear
        .parts
        .first_key_value()
        .filter(|_| linear.parts.len() == 1)?;
    let [condition, then, otherwise] = choice.args() else {
        return None;
    };
    let has_constant_side = then.constant().is_some() || otherwise.constant().is_some();
    (*choice.op() == Op::Ite && has_constant_side).then(|| {
        let case =
            |side: &Term| compare(&side.scaled(factor.clone()).offset(linear.constant.clone()));
        condition.ite(&case(then), &case(otherwise))
    })
}
