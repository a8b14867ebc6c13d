//! Products, quotients and wrap-around.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use super::{Bounds, Linear, Op, Sort, Term};

/// Products of sums with more parts than this are not multiplied out.
const MOST_EXPANDED: usize = 9;

impl Term {
    pub fn int(value: impl Into<BigInt>) -> Term {
        let value = value.into();
        let sort = Sort::Int(Bounds::new(value.clone(), value.clone()));
        Term::node(Op::Int(value), Vec::new(), sort)
    }

    pub(super) fn int_node(op: Op, args: Vec<Term>, bounds: Bounds) -> Term {
        if bounds.lo == bounds.hi {
            Term::int(bounds.lo)
        } else {
            Term::node(op, args, Sort::Int(bounds))
        }
    }

    pub fn constant(&self) -> Option<&BigInt> {
        match self.op() {
            Op::Int(value) => Some(value),
            _ => None,
        }
    }

    /// The bounds of an integer term.
    pub fn bounds(&self) -> &Bounds {
        match self.sort() {
            Sort::Int(bounds) => bounds,
            _ => unreachable!("arithmetic on a term that was not read as an integer"),
        }
    }

    /// Whether its own operator is beyond linear arithmetic.
    pub fn is_nonlinear(&self) -> bool {
        match self.op() {
            Op::Div | Op::Mod => self.args()[1].constant().is_none(),
            op => *op == Op::Mul || self.is_bit_operation(),
        }
    }

    pub fn smaller(&self, other: &Term) -> Term {
        if other.le(self).is_true() {
            other.clone()
        } else {
            self.le(other).ite(self, other)
        }
    }

    pub fn larger(&self, other: &Term) -> Term {
        if other.le(self).is_true() {
            self.clone()
        } else {
            self.le(other).ite(other, self)
        }
    }

    /// One if this holds, else zero.
    pub fn indicator(&self) -> Term {
        self.ite(&Term::int(1), &Term::int(0))
    }

    pub fn mul(&self, other: &Term) -> Term {
        let (left, right) = (self.linear(), other.linear());
        if left.parts.len() * right.parts.len() > MOST_EXPANDED {
            return product(self, other);
        }
        let mut sum = Linear::default();
        sum.add(other, &left.constant);
        for (a, factor) in &left.parts {
            sum.add(a, &(factor * &right.constant));
            for (b, coefficient) in &right.parts {
                sum.add(&product(a, b), &(factor * coefficient));
            }
        }
        sum.term()
    }

    /// The quotient by a divisor that is not negative, rounded down.
    pub fn div(&self, divisor: &Term) -> Term {
        let divisor = &divisor.natural();
        let Bounds { lo, hi } = self.bounds();
        let bounds = match divisor.constant() {
            Some(by) if by.is_zero() => return Term::int(0),
            Some(by) if by.is_one() => return self.clone(),
            Some(by)
                if let (Op::Div, [whole, first]) = (self.op(), self.args())
                    && first.constant().is_some() =>
            {
                return whole.div(&first.scaled(by.clone()));
            }
            Some(by) => {
                let mut rest = self.linear();
                let mut whole = rest.extract(|_, coefficient| coefficient.is_multiple_of(by));
                if !whole.parts.is_empty() {
                    whole
                        .parts
                        .values_mut()
                        .for_each(|coefficient| *coefficient /= by);
                    return whole.term().add(&rest.term().div(divisor));
                }
                Bounds::new(lo.div_floor(by), hi.div_floor(by))
            }
            None => self.bounds().hull(&Bounds::new(0, 0)),
        };
        Term::int_node(Op::Div, vec![self.clone(), divisor.clone()], bounds)
    }

    /// What [`Term::div`] leaves.
    pub fn modulo(&self, divisor: &Term) -> Term {
        let divisor = &divisor.natural();
        let reduced = self.without_multiples_of(divisor);
        let Bounds { lo, hi } = reduced.bounds();
        match divisor.constant() {
            Some(by) if by.is_zero() => return self.clone(),
            Some(by) if lo.div_floor(by) == hi.div_floor(by) => {
                return reduced.offset(-lo.div_floor(by) * by);
            }
            _ => {}
        }
        let mut bounds = Bounds::new(0, &divisor.bounds().hi - 1);
        if !lo.is_negative() {
            bounds.hi = bounds.hi.min(hi.clone());
        }
        if divisor.bounds().lo.is_zero() {
            bounds = bounds.hull(reduced.bounds());
        }
        Term::int_node(Op::Mod, vec![reduced.clone(), divisor.clone()], bounds)
    }

    /// A divisor as the operators need it. Only one that no execution uses is changed.
    fn natural(&self) -> Term {
        if self.bounds().is_natural() {
            self.clone()
        } else {
            self.larger(&Term::int(0))
        }
    }

    /// A simpler term that differs from this one by a multiple of the divisor.
    fn without_multiples_of(&self, divisor: &Term) -> Term {
        let divides = |other: &Term| match (divisor.constant(), other.constant()) {
            (Some(by), Some(value)) => by.is_positive() && value.is_multiple_of(by),
            _ => other == divisor || (*other.op() == Op::Mul && other.args().contains(divisor)),
        };
        let Linear { constant, parts } = self.linear();
        let mut sum = Linear {
            constant,
            ..Linear::default()
        };
        for (part, coefficient) in parts {
            if *part.op() == Op::Mod && divides(&part.args()[1]) {
                sum.add(&part.args()[0], &coefficient);
            } else if !divides(&part) && !divides(&Term::int(coefficient.clone())) {
                sum.add(&part, &coefficient);
            }
        }
        if let Some(by) = divisor.constant().filter(|by| by.is_positive()) {
            sum.parts
                .values_mut()
                .for_each(|coefficient| *coefficient %= by);
            sum.parts.retain(|_, coefficient| !coefficient.is_zero());
        }
        sum.term()
    }

    /// The number within the bounds that differs from this one by a multiple of their count.
    pub fn wrapped(&self, bounds: &Bounds) -> Term {
        if bounds.contains(self.bounds()) {
            return self.clone();
        }
        self.offset(-&bounds.lo)
            .modulo(&Term::int(bounds.count()))
            .offset(bounds.lo.clone())
    }

    /// Undoes [`Term::wrapped`].
    pub fn unwrapped(&self) -> Option<(Term, Bounds)> {
        let Linear { constant, parts } = self.linear();
        let (part, factor) = parts.first_key_value().filter(|_| parts.len() == 1)?;
        let count = part
            .args()
            .get(1)?
            .constant()
            .filter(|_| *part.op() == Op::Mod && factor.is_one())?;
        Some((
            part.args()[0].offset(constant.clone()),
            Bounds::new(constant.clone(), constant + count - 1),
        ))
    }
}

fn product(a: &Term, b: &Term) -> Term {
    for (choice, other) in [(a, b), (b, a)] {
        if let (Op::Ite, [test, then, otherwise]) = (choice.op(), choice.args())
            && then.constant().is_some()
            && otherwise.constant().is_some()
        {
            return test.ite(&then.mul(other), &otherwise.mul(other));
        }
    }
    let mut bounds = a.bounds().times(b.bounds());
    if a == b {
        bounds.lo = bounds.lo.max(BigInt::zero());
    }
    Term::int_node(Op::Mul, vec![a.min(b).clone(), a.max(b).clone()], bounds)
}
