// Integers as bytes, bits and decimal digits.

use super::integers::{self, is_positive};
use super::prim::{self, Int};

/// The sum of an expression for each of some numbers, written out so that it takes no loop.
macro_rules! summed {
    ($index:ident in [$($value:literal)*] => $part:expr) => {{
        let total = 0u128;
        $(let total = { let $index: u32 = $value; prim::exact_add(total, $part) };)*
        total
    }};
}

fn byte<T: Int>(a: T, place: u32) -> u8 {
    prim::convert(prim::shr(a, prim::exact_mul(place, 8u8)))
}

/// The integer that has these bytes, counted from the least.
fn assembled<T: Int>(byte: impl Fn(u32) -> u8) -> T {
    prim::convert(
        summed!(place in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] => {
            if place < T::BITS / 8 {
                prim::exact_mul(1u128 << (8 * place), byte(place))
            } else {
                0
            }
        }),
    )
}

fn mirrored<T: Int>(place: u32) -> u32 {
    prim::exact_sub(T::BITS / 8 - 1, place)
}

#[doc(alias = "std::num::swap_bytes")]
pub fn swap_bytes<T: Int>(a: T) -> T {
    assembled(|place| byte(a, mirrored::<T>(place)))
}

#[doc(alias = "std::num::reverse_bits")]
pub fn reverse_bits<T: Int>(a: T) -> T {
    assembled(|place| {
        let bits = byte(a, mirrored::<T>(place));
        prim::exact(
            summed!(bit in [0 1 2 3 4 5 6 7] => prim::exact_mul(128u8 >> bit, (bits >> bit) & 1)),
        )
    })
}

#[doc(alias = "std::num::to_le_bytes")]
#[cfg_attr(target_endian = "little", doc(alias = "std::num::to_ne_bytes"))]
pub fn to_le_bytes<T: Int, const N: usize>(a: T) -> [u8; N] {
    prim::array(prim::generate(T::BITS as usize / 8, |place| {
        byte(a, prim::exact(place))
    }))
}

#[doc(alias = "std::num::to_be_bytes")]
pub fn to_be_bytes<T: Int, const N: usize>(a: T) -> [u8; N] {
    prim::array(prim::generate(T::BITS as usize / 8, |place| {
        byte(a, mirrored::<T>(prim::exact(place)))
    }))
}

#[doc(alias = "std::num::from_le_bytes")]
#[cfg_attr(target_endian = "little", doc(alias = "std::num::from_ne_bytes"))]
pub fn from_le_bytes<T: Int, const N: usize>(bytes: [u8; N]) -> T {
    assembled(|place| *prim::element(prim::view(&bytes), place as usize))
}

#[doc(alias = "std::num::from_be_bytes")]
pub fn from_be_bytes<T: Int, const N: usize>(bytes: [u8; N]) -> T {
    assembled(|place| *prim::element(prim::view(&bytes), mirrored::<T>(place) as usize))
}

#[doc(alias = "std::num::leading_ones")]
pub fn leading_ones<T: Int>(a: T) -> u32 {
    integers::leading_zeros(integers::not::<T, T>(a))
}

#[doc(alias = "std::num::trailing_ones")]
pub fn trailing_ones<T: Int>(a: T) -> u32 {
    prim::trailing_zeros(integers::not::<T, T>(a))
}

#[doc(alias = "std::num::checked_ilog2")]
pub fn checked_ilog2<T: Int>(a: T) -> Option<u32> {
    if is_positive(a) {
        Some(integers::ilog2(a))
    } else {
        None
    }
}

#[doc(alias = "std::num::ilog10")]
pub fn ilog10<T: Int>(a: T) -> u32 {
    assert!(is_positive(a));
    let (value, mut power) = (prim::exact::<T, u128>(a), 1u128);
    prim::exact(summed!(_digit in [
        1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19
        20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38
    ] => {
        power = prim::exact_mul(power, 10u8);
        (power <= value) as u8
    }))
}

#[doc(alias = "std::num::checked_ilog10")]
pub fn checked_ilog10<T: Int>(a: T) -> Option<u32> {
    if is_positive(a) {
        Some(ilog10(a))
    } else {
        None
    }
}

#[doc(alias = "std::num::isqrt")]
pub fn isqrt<T: Int>(a: T) -> T {
    assert!(!integers::is_negative(a));
    let value = prim::exact::<T, u128>(a);
    let is_root = |root: &u64| {
        let square = prim::exact_mul(*root as u128, *root);
        square <= value && prim::exact_sub(value, square) <= prim::exact_mul(2u128, *root)
    };
    let root = prim::specified(value, |value| value.isqrt() as u64, is_root);
    prim::convert(root)
}
