//! Integers and floats of any width, held as their bits.

use contract_prof_prover::Value;
use contract_prof_prover::mir::IntTy;

/// The integer of a type that a number wraps round to.
pub fn int(ty: IntTy, number: i128) -> Value {
    Value::Bits(number as u128 & (u128::MAX >> (128 - ty.bits)))
}

/// Whether an integer is negative, and its size.
pub fn sign_and_size(ty: IntTy, bits: u128) -> (bool, u128) {
    let spare = 128 - ty.bits;
    let extended = (bits << spare) as i128 >> spare;
    match ty.signed {
        true => (extended < 0, extended.unsigned_abs()),
        false => (false, bits),
    }
}

/// The integer of this sign and size.
pub fn signed(ty: IntTy, is_negative: bool, size: u128) -> Value {
    let size = size as i128;
    int(
        ty,
        if is_negative {
            size.wrapping_neg()
        } else {
            size
        },
    )
}

/// The bits of a type's least and greatest values.
pub fn extremes(ty: IntTy) -> [u128; 2] {
    let all = u128::MAX >> (128 - ty.bits);
    match ty.signed {
        true => [all ^ (all >> 1), all >> 1],
        false => [0, all],
    }
}

/// The nearest float of this width.
pub fn float(width: u32, number: f64) -> Value {
    Value::Bits(match width {
        32 => (number as f32).to_bits().into(),
        _ => number.to_bits().into(),
    })
}

/// What the bits of a float of this width stand for.
pub fn float_of(width: u32, bits: u128) -> f64 {
    match width {
        32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits as u64),
    }
}
