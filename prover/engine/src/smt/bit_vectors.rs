//! Integers as signed bit-vectors, each just wide enough for its bounds, so nothing overflows.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed};
use z3::ast::{BV, Bool, Dynamic};
use z3::{Model, Sort};

use super::encode::Numbers;
use crate::term::{Bounds, Op, Term};

pub struct BitVectors;

fn width(bounds: &Bounds) -> u32 {
    u32::try_from(bounds.signed_width()).unwrap_or(u32::MAX)
}

fn constant(value: &BigInt, width: u32) -> BV {
    let bits = value.mod_floor(&(BigInt::one() << width));
    BV::from_str(width, &bits.to_string()).expect("Z3 reads decimal numerals")
}

fn resized(number: &BV, width: u32) -> BV {
    match width.checked_sub(number.get_size()) {
        Some(0) => number.clone(),
        Some(extra) => number.sign_ext(extra),
        None => number.extract(width - 1, 0),
    }
}

/// Two numbers at one width, which is at least `least`.
fn aligned(a: &BV, b: &BV, least: u32) -> (BV, BV) {
    let width = a.get_size().max(b.get_size()).max(least);
    (resized(a, width), resized(b, width))
}

/// `Div` or `Mod`.
fn divide(term: &Term, a: &BV, b: &BV) -> BV {
    let is_quotient = *term.op() == Op::Div;
    let (a, b) = aligned(a, b, a.get_size().max(b.get_size()) + 1);
    let zero = BV::from_u64(0, a.get_size());
    if let Some(power) = term.args()[1]
        .constant()
        .filter(|by| by.magnitude().count_ones() == 1)
    {
        let shift = BV::from_u64(power.bits() - 1, a.get_size());
        return if is_quotient {
            a.bvashr(&shift)
        } else {
            a.bvand(constant(&(power - 1), a.get_size()))
        };
    }
    let value = match (term.args()[0].bounds().is_natural(), is_quotient) {
        (true, true) => a.bvudiv(&b),
        (true, false) => a.bvurem(&b),
        (false, true) => a.bvsub(a.bvsmod(&b)).bvsdiv(&b),
        (false, false) => a.bvsmod(&b),
    };
    b.eq(&zero)
        .ite(if is_quotient { &zero } else { &a }, &value)
}

impl Numbers for BitVectors {
    type Number = BV;
    const HAS_BITS: bool = true;

    fn operation(&self, term: &Term, args: &[BV]) -> Option<BV> {
        // Sums and products are right modulo two to the result's width, which holds the result.
        let width = width(term.bounds());
        let wide = match (term.op(), args) {
            (Op::Int(value), _) => constant(value, width),
            (Op::Linear(offset, coefficients), parts) => parts.iter().zip(coefficients).fold(
                constant(offset, width),
                |sum, (part, factor)| {
                    let multiple = resized(part, width).bvmul(constant(&factor.abs(), width));
                    if factor.is_negative() {
                        sum.bvsub(multiple)
                    } else {
                        sum.bvadd(multiple)
                    }
                },
            ),
            (Op::Mul, [a, b]) => resized(a, width).bvmul(resized(b, width)),
            (Op::Div | Op::Mod, [a, b]) => divide(term, a, b),
            (op, [a, b]) => {
                let (a, b) = aligned(a, b, width);
                match op {
                    Op::BitAnd => a.bvand(b),
                    Op::BitOr => a.bvor(b),
                    Op::BitXor => a.bvxor(b),
                    Op::Shl => a.bvshl(b),
                    Op::Shr => a.bvashr(b),
                    _ => return None,
                }
            }
            _ => return None,
        };
        // A sign bit that is known to be clear lets Z3 drop the gates above it.
        let has_clear_sign = term.bounds().is_natural() && width > 1;
        Some(if has_clear_sign {
            resized(&wide, width - 1).zero_ext(1)
        } else {
            resized(&wide, width)
        })
    }

    fn choose(&self, test: &Bool, then: &BV, otherwise: &BV, bounds: &Bounds) -> BV {
        test.ite(
            &resized(then, width(bounds)),
            &resized(otherwise, width(bounds)),
        )
    }

    fn at_most(&self, a: &BV, b: &BV) -> Bool {
        let (a, b) = aligned(a, b, 1);
        a.bvsle(b)
    }

    fn is_zero(&self, number: &BV) -> Bool {
        number.eq(BV::from_u64(0, number.get_size()))
    }

    fn sort(&self, bounds: &Bounds) -> Sort {
        Sort::bitvector(width(bounds))
    }

    fn unknown(&self, application: &Dynamic) -> Option<BV> {
        application.as_bv()
    }

    fn argument(&self, number: &BV) -> Dynamic {
        resized(number, number.get_size().max(width(&Bounds::wide()))).into()
    }

    fn value(&self, model: &Model, number: &BV) -> Option<BigInt> {
        super::integers::Integers { has_products: true }.value(model, &number.to_int(true))
    }
}
