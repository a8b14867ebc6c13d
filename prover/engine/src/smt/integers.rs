//! Integers as Z3's unbounded integers.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, ToPrimitive, Zero};
use z3::ast::{Bool, Dynamic, Int};
use z3::{Model, Sort};

use super::encode::Numbers;
use crate::term::{Bounds, Op, Term};

/// A value that wraps round at most this often is split into cases, which Z3 prefers to `mod`.
const MOST_PERIODS: u32 = 3;

pub struct Integers {
    /// Whether products of unknowns are exact, and not uninterpreted.
    pub has_products: bool,
}

fn constant(value: &BigInt) -> Int {
    match value.to_i64() {
        Some(small) => Int::from_i64(small),
        None => value
            .to_string()
            .parse()
            .expect("Z3 reads decimal numerals"),
    }
}

/// `x mod period` by cases, if there are few.
fn few_periods(x: &Int, bounds: &Bounds, period: &BigInt) -> Option<Int> {
    let first = bounds.lo.div_floor(period);
    let later = (bounds.hi.div_floor(period) - &first)
        .to_u32()
        .filter(|count| *count < MOST_PERIODS)?;
    let start = |step: u32| constant(&((&first + step) * period));
    Some((1..=later).fold(x - start(0), |below, step| {
        x.ge(start(step)).ite(&(x - start(step)), &below)
    }))
}

impl Numbers for Integers {
    type Number = Int;
    const HAS_BITS: bool = false;

    fn operation(&self, term: &Term, args: &[Int]) -> Option<Int> {
        let divisor = term.args().get(1).and_then(Term::constant);
        let unless_zero =
            |b: &Int, at_zero: &Int, value: Int| match term.args()[1].bounds().lo.is_zero() {
                true => self.is_zero(b).ite(at_zero, &value),
                false => value,
            };
        match (term.op(), args) {
            (Op::Int(value), _) => Some(constant(value)),
            (Op::Linear(offset, coefficients), parts) => {
                let scale = |(part, factor): (&Int, &BigInt)| {
                    if factor.is_one() {
                        part.clone()
                    } else {
                        constant(factor) * part
                    }
                };
                Some(Int::add(
                    &parts
                        .iter()
                        .zip(coefficients)
                        .map(scale)
                        .chain([constant(offset)])
                        .collect::<Vec<_>>(),
                ))
            }
            (Op::Mul, [a, b]) if self.has_products => Some(a * b),
            (Op::Div, [a, b]) if self.has_products || divisor.is_some() => {
                Some(unless_zero(b, &Int::from_i64(0), a.div(b)))
            }
            (Op::Mod, [a, b]) if self.has_products || divisor.is_some() => divisor
                .and_then(|period| few_periods(a, term.args()[0].bounds(), period))
                .or_else(|| Some(unless_zero(b, a, a.modulo(b)))),
            _ => None,
        }
    }

    fn choose(&self, test: &Bool, then: &Int, otherwise: &Int, _: &Bounds) -> Int {
        test.ite(then, otherwise)
    }

    fn at_most(&self, a: &Int, b: &Int) -> Bool {
        a.le(b)
    }

    fn is_zero(&self, number: &Int) -> Bool {
        number.eq(Int::from_i64(0))
    }

    fn sort(&self, _: &Bounds) -> Sort {
        Sort::int()
    }

    fn unknown(&self, application: &Dynamic) -> Option<Int> {
        application.as_int()
    }

    fn argument(&self, number: &Int) -> Dynamic {
        number.clone().into()
    }

    fn value(&self, model: &Model, number: &Int) -> Option<BigInt> {
        // Z3 prints a negative number as `(- 5)`.
        model
            .eval(number, true)?
            .to_string()
            .replace(['(', ' ', ')'], "")
            .parse()
            .ok()
    }
}
