// The primitives on values whose results are known, and numbers and pointers in wrappers.

use std::borrow::Cow;
use std::cell::Cell;
use std::num::{NonZeroU32, Wrapping};
use std::ops::{Add, Div, Rem, Shl};
use std::{rc::Rc, sync::Arc};

pub fn primitives() {
    assert!(100i8.overflowing_add(100) == (-56, true) && 3u8.overflowing_sub(4) == (255, true)); //~ proved
    assert!(i128::MIN.overflowing_mul(-1) == (i128::MIN, true)); //~ proved
    assert!((-7i32).div(2) == -3 && (-7i32).rem(2) == -1 && 7i32.rem(-2) == 1); //~ proved
    assert!((-1i8).wrapping_shr(9) == -1 && 0x41i8.shl(1u8) == -126); //~ proved
    assert!((-1i16).count_ones() == 16 && (-4i16).trailing_zeros() == 2); //~ proved
    assert!(0u64.trailing_zeros() == 64 && 0u64.leading_zeros() == 64 && u128::MAX.ilog2() == 127); //~ proved
    assert!((1u128 << 127).is_power_of_two() && !0u8.is_power_of_two()); //~ proved
    assert!((-128i8).rotate_left(1) == 1 && i8::MIN.abs_diff(i8::MAX) == 255); //~ proved
    assert!(u8::try_from(-1i8).is_err() && i8::try_from(127u128) == Ok(127)); //~ proved
    assert!(char::from(255u8) == 'ÿ' && u8::from(true) == 1 && false < true); //~ proved
    assert!('ÿ'.to_ascii_uppercase() == 'ÿ' && b'a'.to_ascii_uppercase() == b'A'); //~ proved
}

pub fn letters(letter: char, byte: u8) {
    assert!(!letter.to_ascii_lowercase().is_ascii_uppercase()); //~ proved
    assert!(!byte.is_ascii_hexdigit() || char::from(byte).is_digit(16)); //~ proved
    assert!(char::from_u32(byte.into()).is_some()); //~ proved
    assert!(letter.to_ascii_lowercase().is_ascii_lowercase()); //~ partly
}

pub fn wrapping(a: Wrapping<u8>, b: Wrapping<u8>) {
    assert!(a + b - b == a); //~ proved
    assert!(a + b >= a); //~ partly
}

pub fn non_zero(divisor: NonZeroU32, value: u32) {
    assert!(divisor.get() > 0 && value % divisor < divisor.get()); //~ proved
    assert!(NonZeroU32::new(value).is_some() == (value != 0)); //~ proved
    assert!(u32::from(divisor) > 1); //~ partly
}

pub fn floats(a: f64, b: f64, items: &[f64]) {
    assert!(a.max(0.0) >= 0.0 && b.max(0.0).min(1.0) <= 1.0); //~ proved
    assert!(a.max(b) >= a); //~ partly
    assert!(items.iter().sum::<f64>() > 1.0);
    assert!(items.iter().sum::<f64>() > 0.0); //~ proved
    assert!(items.iter().rev().sum::<f64>() > 1.0); //~ partly
}

pub fn zeros(a: f64) {
    assert!(1.0 / 0.0f64.max(-0.0) > 0.0);
    assert!(1.0 / 0.0f64.max(-0.0) > 0.0); //~ partly
    assert!(a.add(&1.0) > 0.0);
    assert!(a + 1.0 > 0.0); //~ proved
}

pub fn pointers(shared: &Arc<Vec<u8>>, text: Cow<str>, mut own: Rc<u8>, cell: Rc<Cell<u8>>) {
    let new = Rc::new(3);
    assert!(*new == 3); //~ proved
    assert!(shared.len() > 2 && text.len() > 2 && *own == 0 && cell.get() == 0);
    assert!(!shared.is_empty() && !text.is_empty() && *own == 0); //~ proved
    *Rc::make_mut(&mut own) = 1;
    assert!(*own == 0); //~ partly
    Rc::clone(&cell).set(1);
    assert!(cell.get() == 0); //~ kept
}

pub fn nothing_or_an_error(first: Result<(), u8>, second: Option<()>) -> Option<Result<(), u8>> {
    second?;
    assert!(second.is_some()); //~ proved
    Some((|| {
        first?;
        assert!(first.is_ok()); //~ proved
        Ok(())
    })())
}

#[derive(Clone, Copy, PartialEq)]
pub struct Id(std::num::NonZeroU32);

pub fn through_an_alias(ids: &[Id], id: Option<Id>) {
    let sum = || ids.iter().fold(0u32, |sum, it| sum ^ it.0.get());
    if let Some(id) = id {
        if id.0.get() == 0 { panic!("zero") } //~ body
        if id.0.get() == sum() { panic!("the sum") } //~ kept
    }
}

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum Level { Low, Middle, High = 200 }

#[repr(i8)]
pub enum Sign { Minus = -1, Plus = 1 }

pub fn unchecked_conversions(n: u8, maybe: Option<u8>) {
    let level: Level = unsafe { std::mem::transmute(n & 1) };
    assert!(level != Level::High && level as u8 == n & 1); //~ body
    assert!(level == Level::Low); //~ kept
    assert!(unsafe { std::num::NonZeroU8::new_unchecked(n | 1) }.get() == n | 1); //~ body
    assert!(unsafe { std::mem::transmute::<u8, i8>(n) } == n as i8); //~ body
    if maybe == Some(7) {
        assert!(unsafe { maybe.unwrap_unchecked() } == 7); //~ body
    }
    let sign: Sign = unsafe { std::mem::transmute(255u8) };
    assert!(sign as i8 > 0); //~ kept
}
