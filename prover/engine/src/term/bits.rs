//! Bit operations, as arithmetic wherever that is exact.

use num_bigint::BigInt;
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::{Bounds, Op, Term};

impl Term {
    pub fn is_bit_operation(&self) -> bool {
        matches!(
            self.op(),
            Op::BitAnd | Op::BitOr | Op::BitXor | Op::Shl | Op::Shr | Op::Ones
        )
    }

    /// `op` is one of `BitAnd`, `BitOr` and `BitXor`.
    pub fn bitwise(&self, op: Op, other: &Term) -> Term {
        let (a, b) = if self.constant().is_some() {
            (other, self)
        } else {
            (self, other)
        };
        match (&op, a.constant(), b.constant()) {
            (Op::BitAnd, Some(a), Some(b)) => return Term::int(a & b),
            (Op::BitOr, Some(a), Some(b)) => return Term::int(a | b),
            (Op::BitXor, Some(a), Some(b)) => return Term::int(a ^ b),
            (Op::BitAnd, _, Some(mask)) if mask.is_zero() => return b.clone(),
            (_, _, Some(mask)) if mask.is_zero() => return a.clone(),
            (Op::BitAnd, _, Some(mask)) if mask.is_positive() => {
                let lowest = BigInt::one() << mask.trailing_zeros().unwrap_or(0);
                let above = mask + &lowest;
                if above.magnitude().count_ones() == 1 {
                    return a
                        .modulo(&Term::int(above))
                        .div(&Term::int(lowest.clone()))
                        .scaled(lowest);
                }
            }
            (Op::BitXor, ..) if a == b => return Term::int(0),
            _ if a == b => return a.clone(),
            _ => {}
        }
        let both = a.bounds().hull(b.bounds());
        let naturals = [a, b]
            .into_iter()
            .map(Term::bounds)
            .filter(|bounds| bounds.is_natural());
        let bounds = match naturals.map(|bounds| &bounds.hi).min() {
            Some(most) if op == Op::BitAnd => Bounds::new(0, most.clone()),
            _ if both.is_natural() => Bounds::of_width(both.hi.bits(), false),
            _ => Bounds::of_width(both.signed_width(), true),
        };
        Term::int_node(op, vec![a.min(b).clone(), a.max(b).clone()], bounds)
    }

    /// How many bits are set, in a number that is not negative. For an element of a sequence it is
    /// one node with laws of its own, since a sum of such counts is too large to take bit by bit.
    pub fn ones(&self) -> Term {
        match self.bounds().is_natural() && self.contains(|part| *part.op() == Op::At) {
            true => Term::int_node(
                Op::Ones,
                vec![self.clone()],
                Bounds::new(0, self.bounds().hi.bits()),
            ),
            false => self.sum_of_bits(),
        }
    }

    /// [`Term::ones`], bit by bit.
    pub fn sum_of_bits(&self) -> Term {
        let bits = (0..self.bounds().hi.bits()).map(|place| self.bit(place));
        bits.fold(Term::int(0), |count, bit| count.add(&bit))
    }

    pub fn bit(&self, place: u64) -> Term {
        self.div(&Term::int(BigInt::one() << place))
            .modulo(&Term::int(2))
    }

    /// `self` times two to the amount, which is taken modulo 128.
    pub fn shl(&self, amount: &Term) -> Term {
        let amount = amount.modulo(&Term::int(128));
        let power = |n: &BigInt| BigInt::one() << n.to_u8().unwrap_or(127);
        let factors = Bounds::new(power(&amount.bounds().lo), power(&amount.bounds().hi));
        if amount.constant().is_some() {
            return self.scaled(factors.lo);
        }
        Term::int_node(
            Op::Shl,
            vec![self.clone(), amount],
            self.bounds().times(&factors),
        )
    }

    /// `self` over two to the amount, which is taken modulo 128, rounded down.
    pub fn shr(&self, amount: &Term) -> Term {
        let amount = amount.modulo(&Term::int(128));
        if amount.constant().is_some() {
            return self.div(&Term::int(1).shl(&amount));
        }
        Term::int_node(
            Op::Shr,
            vec![self.clone(), amount],
            self.bounds().hull(&Bounds::new(0, 0)),
        )
    }
}
