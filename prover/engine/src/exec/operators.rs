//! The machine's arithmetic and comparisons.

use num_bigint::BigInt;

use super::state::State;
use super::typing::scalar_bounds;
use super::{Executor, Run, unsupported};
use crate::mir::{BinaryOp, IntTy, Ty};
use crate::term::{Bounds, Op, Term, identity};

/// Rough costs in instructions, for weighing a guard against its check.
const DIVISION_COST: u64 = 10;
const CONSTANT_DIVISION_COST: u64 = 3;

impl Executor<'_> {
    pub(super) fn binary(
        &mut self,
        state: &State,
        op: BinaryOp,
        [a, b]: [&Term; 2],
        types: [&Ty; 2],
    ) -> Term {
        let words = if let Ty::Int(int) = types[0] {
            u64::from(int.bits.div_ceil(64))
        } else {
            1
        };
        self.cost += words
            * match op {
                _ if a.args().is_empty() && b.args().is_empty() => 0,
                BinaryOp::Div | BinaryOp::Rem if b.constant().is_some() => CONSTANT_DIVISION_COST,
                BinaryOp::Div | BinaryOp::Rem => DIVISION_COST,
                _ => 1,
            };
        let result = match types[0] {
            Ty::Bool => logic(op, a, b),
            _ if !a.is_int() || !b.is_int() => None,
            Ty::Char => compare(op, a, b),
            pointer if self.is_thin_pointer(pointer) => compare(op, a, b),
            Ty::Int(int) => compare(op, a, b).or_else(|| arithmetic(state, op, a, b, *int)),
            Ty::Float(bits) => float(op, a, b, *bits),
            _ => None,
        };
        result.unwrap_or_else(|| {
            self.unknown(format!(
                "an operation on a `{}`",
                crate::describe::ty(types[0])
            ))
        })
    }

    /// `(wrapped, overflowed)`.
    pub(super) fn overflowing(
        &mut self,
        state: &State,
        op: BinaryOp,
        a: &Term,
        b: &Term,
        ty: &Ty,
    ) -> Run<Term> {
        let Some((bounds, exact)) = scalar_bounds(ty).zip(exact(op, a, b)) else {
            return unsupported("checked arithmetic on an unknown type");
        };
        self.cost += 1;
        let fits = exact.lies_in(&bounds);
        let fits = state.settles(&fits).map_or(fits, Term::bool);
        // As a choice, the wrap-around goes away on the path that has passed the overflow check.
        Ok(Term::tuple([
            fits.ite(&exact, &exact.wrapped(&bounds)),
            fits.not(),
        ]))
    }

    pub(super) fn not(&mut self, value: &Term, ty: &Ty) -> Term {
        match (ty, scalar_bounds(ty)) {
            (Ty::Bool, _) => value.not(),
            (Ty::Int(_), Some(Bounds { lo, hi })) => value.scaled(-1).offset(lo + hi),
            _ => self.unknown("`!` on an unknown type"),
        }
    }

    pub(super) fn neg(&mut self, state: &State, value: &Term, ty: &Ty) -> Term {
        match (ty, scalar_bounds(ty)) {
            (Ty::Int(_), Some(bounds)) => state.wrap(&value.scaled(-1), &bounds),
            (Ty::Float(_), Some(bounds)) => value.offset(bounds.count() / 2).wrapped(&bounds),
            _ => self.unknown("`-` on an unknown type"),
        }
    }
}

/// A sum, difference or product without wrap-around.
pub(super) fn exact(op: BinaryOp, a: &Term, b: &Term) -> Option<Term> {
    match op {
        _ if !a.is_int() || !b.is_int() => None,
        BinaryOp::Add => Some(a.add(b)),
        BinaryOp::Sub => Some(a.sub(b)),
        BinaryOp::Mul => Some(a.mul(b)),
        _ => None,
    }
}

fn compare(op: BinaryOp, a: &Term, b: &Term) -> Option<Term> {
    Some(match op {
        BinaryOp::Eq => a.equals(b),
        BinaryOp::Ne => a.equals(b).not(),
        BinaryOp::Lt => a.lt(b),
        BinaryOp::Le => a.le(b),
        BinaryOp::Gt => b.lt(a),
        BinaryOp::Ge => b.le(a),
        _ => return None,
    })
}

fn logic(op: BinaryOp, a: &Term, b: &Term) -> Option<Term> {
    match op {
        BinaryOp::BitAnd => Some(a.and(b)),
        BinaryOp::BitOr => Some(a.or(b)),
        BinaryOp::Eq => Some(a.iff(b)),
        BinaryOp::Ne | BinaryOp::BitXor => Some(a.iff(b).not()),
        _ => compare(op, &a.indicator(), &b.indicator()),
    }
}

/// MIR tests for a zero divisor and for `MIN / -1` before it divides.
fn arithmetic(state: &State, op: BinaryOp, a: &Term, b: &Term, ty: IntTy) -> Option<Term> {
    let bounds = Bounds::from(ty);
    let is_negative = |x: &Term| {
        let test = x.lt(&Term::int(0));
        if ty.signed {
            state.settles(&test).map_or(test, Term::bool)
        } else {
            Term::bool(false)
        }
    };
    let negated_if = |test: &Term, x: &Term| test.ite(&x.scaled(-1), x);
    let magnitude = |x: &Term| negated_if(&is_negative(x), x);
    let amount = || state.wrap(b, &Bounds::new(0, ty.bits - 1));
    Some(match op {
        BinaryOp::Div => negated_if(
            &is_negative(a).iff(&is_negative(b)).not(),
            &magnitude(a).div(&magnitude(b)),
        ),
        BinaryOp::Rem => negated_if(&is_negative(a), &magnitude(a).modulo(&magnitude(b))),
        BinaryOp::BitAnd if let Some(step) = rounding_step(b, &bounds) => a.div(&step).mul(&step),
        BinaryOp::BitAnd => a.bitwise(Op::BitAnd, b),
        BinaryOp::BitOr => a.bitwise(Op::BitOr, b),
        BinaryOp::BitXor => a.bitwise(Op::BitXor, b),
        BinaryOp::Shl => state.wrap(&a.shl(&amount()), &bounds),
        BinaryOp::Shr => a.shr(&amount()),
        _ => state.wrap(&exact(op, a, b)?, &bounds),
    })
}

/// The power of two that a mask rounds down to, if it has all of an unsigned type's higher bits.
fn rounding_step(mask: &Term, ty: &Bounds) -> Option<Term> {
    let step = ty.count() - mask.constant().filter(|_| ty.is_natural())?;
    (step.magnitude().count_ones() == 1).then(|| Term::int(step))
}

/// Comparisons are exact. Arithmetic is known only to be a function of its operands, which leaves
/// open nothing but the bits of a NaN, and no model reveals those.
fn float(op: BinaryOp, a: &Term, b: &Term, bits: u32) -> Option<Term> {
    let infinity = match bits {
        32 => BigInt::from(f32::INFINITY.to_bits()),
        64 => BigInt::from(f64::INFINITY.to_bits()),
        _ => return None,
    };
    let sign = Term::int(BigInt::from(1) << (bits - 1));
    let is_number = |x: &Term| x.modulo(&sign).le(&Term::int(infinity.clone()));
    let rank = |x: &Term| x.lt(&sign).ite(x, &sign.sub(x));
    let ordered = is_number(a).and(&is_number(b));
    Some(match compare(op, &rank(a), &rank(b)) {
        Some(differs) if op == BinaryOp::Ne => ordered.implies(&differs),
        Some(holds) => ordered.and(&holds),
        None => Term::apply(
            identity(&format!("f{bits}::{op:?}"), (bits, op)),
            vec![a.clone(), b.clone()],
        )
        .as_int(&Bounds::of_width(bits.into(), false)),
    })
}
