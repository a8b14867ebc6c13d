//! The integer types: on every value of 8 bits, and on the edges of the wider ones.

#![allow(deprecated, clippy::legacy_numeric_constants)]

use std::ops::*;

use crate::harness::case;
use crate::inputs::{edges, pairs};
use crate::models::digits;
use crate::models::prim::Int;

/// Compares models with the methods of the same names.
macro_rules! methods {
    ($a:ident $arguments:tt: $($name:ident)*) => {$(
        methods!(@one $a $arguments $name);
    )*};
    (@one $a:ident ($($b:expr)?) $name:ident) => {
        same!(integers::$name($a $(, $b)?), $a.$name($($b)?))
    };
}

macro_rules! integer {
    ($int:ident $unsigned:ident, $pairs:ident, |$a:ident| $unary:block, |$b:ident| $binary:block) => {
        same!(integers::min_value::<$int>(), $int::min_value());
        same!(integers::max_value::<$int>(), $int::max_value());
        for $a in values::<$int>() {
            case($a);
            methods!($a(): not wrapping_neg checked_neg leading_zeros trailing_zeros count_ones count_zeros ilog2);
            same!(digits::swap_bytes($a), $a.swap_bytes());
            same!(digits::reverse_bits($a), $a.reverse_bits());
            same!(digits::leading_ones($a), $a.leading_ones());
            same!(digits::trailing_ones($a), $a.trailing_ones());
            same!(digits::checked_ilog2($a), $a.checked_ilog2());
            same!(digits::ilog10($a), $a.ilog10());
            same!(digits::checked_ilog10($a), $a.checked_ilog10());
            same!(digits::isqrt($a), $a.isqrt());
            let bytes = $a.to_le_bytes();
            let typed = |model| [bytes, model][1];
            same!(via digits::to_le_bytes, typed(digits::to_le_bytes($a)), $a.to_le_bytes());
            same!(via digits::to_le_bytes, typed(digits::to_le_bytes($a)), $a.to_ne_bytes());
            same!(via digits::to_be_bytes, typed(digits::to_be_bytes($a)), $a.to_be_bytes());
            same!(digits::from_le_bytes::<$int, _>(bytes), $int::from_le_bytes(bytes));
            same!(digits::from_le_bytes::<$int, _>(bytes), $int::from_ne_bytes(bytes));
            same!(digits::from_be_bytes::<$int, _>(bytes), $int::from_be_bytes(bytes));
            for amount in [0, 1, 2, 3, $int::BITS - 2, $int::BITS - 1, $int::BITS, $int::BITS + 1, u32::MAX] {
                case(($a, amount));
                methods!($a(amount): pow shl shr wrapping_shl wrapping_shr checked_shl checked_shr rotate_left rotate_right);
            }
            $unary
        }
        for ($a, $b) in $pairs::<$int>() {
            case(($a, $b));
            methods!($a($b):
                overflowing_add overflowing_sub overflowing_mul checked_add checked_sub checked_mul
                wrapping_add wrapping_sub wrapping_mul saturating_add saturating_sub saturating_mul
                checked_div checked_rem rem_euclid div_euclid midpoint);
            methods!($a(&$b): add sub mul div rem bitand bitor bitxor shl shr);
            same!(integers::abs_diff::<$int, $unsigned>($a, $b), $a.abs_diff($b));
            same!(x = $a => integers::add_assign(x, $b), x.add_assign($b));
            same!(x = $a => integers::sub_assign(x, $b), x.sub_assign($b));
            same!(x = $a => integers::mul_assign(x, $b), x.mul_assign($b));
            same!(x = $a => integers::bitor_assign(x, $b), x.bitor_assign($b));
            same!(x = $a => integers::bitxor_assign(x, $b), x.bitxor_assign($b));
            $binary
        }
    };
}

macro_rules! widths {
    ($pairs:ident: $($signed:ident $unsigned:ident),*) => {$(
        integer!($signed $unsigned, $pairs, |a| {
            methods!(a(): is_negative is_positive neg abs wrapping_abs checked_abs saturating_abs signum);
            same!(integers::unsigned_abs::<$signed, $unsigned>(a), a.unsigned_abs());
        }, |b| {});
        integer!($unsigned $unsigned, $pairs, |a| {
            methods!(a(): is_power_of_two checked_next_power_of_two next_power_of_two);
        }, |b| {
            methods!(a(b): div_ceil is_multiple_of next_multiple_of);
        });
    )*};
}

fn values<T: Int>() -> Vec<T> {
    match T::BITS {
        8 => (0..256).map(|bits| T::wrap(bits.into())).collect(),
        _ => edges(),
    }
}

fn edge_pairs<T: Int>() -> Vec<(T, T)> {
    let mut all = [pairs(&values(), &edges()), pairs(&edges(), &values())].concat();
    all.sort();
    all.dedup();
    all
}

fn all_pairs<T: Int>() -> Vec<(T, T)> {
    pairs(&values(), &values())
}

pub fn compare() {
    widths!(edge_pairs: i8 u8, i64 u64, i128 u128);
    for truth in [false, true] {
        same!(integers::not_bool(truth), truth.not());
    }
}

#[test]
#[ignore = "takes a minute"]
fn every_pair_of_bytes() {
    widths!(all_pairs: i8 u8);
}
