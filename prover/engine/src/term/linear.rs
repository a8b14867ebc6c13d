//! Sums of multiples of terms, in one canonical form.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};

use super::{Bounds, Op, Sort, Term};

/// A constant plus multiples of terms that are not sums themselves.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Linear {
    pub constant: BigInt,
    pub parts: BTreeMap<Term, BigInt>,
}

impl Linear {
    /// Adds a multiple of an integer term.
    pub fn add(&mut self, term: &Term, factor: &BigInt) {
        match term.op() {
            Op::Int(value) => self.constant += value * factor,
            Op::Linear(constant, coefficients) => {
                self.constant += constant * factor;
                for (part, coefficient) in term.args().iter().zip(coefficients) {
                    self.add(part, &(coefficient * factor));
                }
            }
            _ => {
                let coefficient = self.parts.entry(term.clone()).or_default();
                *coefficient += factor;
                if coefficient.is_zero() {
                    self.parts.remove(term);
                }
            }
        }
    }

    pub fn bounds(&self) -> Bounds {
        let mut bounds = Bounds::new(self.constant.clone(), self.constant.clone());
        for (part, coefficient) in &self.parts {
            let Bounds { lo, hi } = part.bounds();
            let (least, most) = if coefficient.is_negative() {
                (hi, lo)
            } else {
                (lo, hi)
            };
            bounds.lo += least * coefficient;
            bounds.hi += most * coefficient;
        }
        bounds
    }

    /// Moves the parts that satisfy the test to a sum of their own.
    pub fn extract(&mut self, mut test: impl FnMut(&Term, &BigInt) -> bool) -> Linear {
        let parts = self
            .parts
            .extract_if(.., |part, coefficient| test(part, coefficient))
            .collect();
        Linear {
            constant: BigInt::zero(),
            parts,
        }
    }

    pub fn term(self) -> Term {
        match self.parts.first_key_value() {
            None => Term::int(self.constant),
            Some((part, factor))
                if self.parts.len() == 1 && factor.is_one() && self.constant.is_zero() =>
            {
                part.clone()
            }
            Some(_) => {
                let sort = Sort::Int(self.bounds());
                let (parts, coefficients) = self.parts.into_iter().unzip();
                Term::node(Op::Linear(self.constant, coefficients), parts, sort)
            }
        }
    }
}

impl Term {
    pub fn linear(&self) -> Linear {
        let mut linear = Linear::default();
        linear.add(self, &BigInt::one());
        linear
    }

    /// `self + factor * other`.
    pub fn plus_multiple(&self, factor: impl Into<BigInt>, other: &Term) -> Term {
        let mut linear = self.linear();
        linear.add(other, &factor.into());
        linear.term()
    }

    pub fn add(&self, other: &Term) -> Term {
        self.plus_multiple(1, other)
    }

    pub fn sub(&self, other: &Term) -> Term {
        self.plus_multiple(-1, other)
    }

    pub fn offset(&self, amount: impl Into<BigInt>) -> Term {
        let mut linear = self.linear();
        linear.constant += amount.into();
        linear.term()
    }

    pub fn scaled(&self, factor: impl Into<BigInt>) -> Term {
        let mut linear = Linear::default();
        linear.add(self, &factor.into());
        linear.term()
    }
}
