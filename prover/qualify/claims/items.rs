// What the claims can name.

#![allow(warnings, arithmetic_overflow, unconditional_panic)]

use std::borrow::Borrow;
use std::cmp::Ordering::{self, *};
use std::collections::*;
use std::mem::ManuallyDrop;
use std::num::{NonZero, Wrapping};
use std::ops::*;

/// Hides a constant from the compiler, so that the operation on it is left in the MIR.
fn it<T>(value: T) -> T {
    value
}

#[derive(Clone, Copy, PartialEq)]
enum Shade {
    Dark = 3,
    Light = 200,
}

/// Its clone is not its copy.
#[derive(Copy)]
struct Ticket(u8);

impl Clone for Ticket {
    fn clone(&self) -> Ticket {
        Ticket(self.0 + 1)
    }
}

/// Equal and ordered by its first field alone. Its `ne` is not the opposite of its `eq`.
#[derive(Clone, Copy, Eq)]
struct Keyed(u8, u8);

impl PartialEq for Keyed {
    fn eq(&self, other: &Keyed) -> bool {
        self.0 == other.0
    }

    fn ne(&self, other: &Keyed) -> bool {
        self.1 != other.1
    }
}

impl PartialOrd for Keyed {
    fn partial_cmp(&self, other: &Keyed) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Keyed {
    fn cmp(&self, other: &Keyed) -> Ordering {
        self.0.cmp(&other.0)
    }
}

/// Appends its digit to a number when it is dropped.
struct Digit<'a>(&'a mut u32, u32);

impl Drop for Digit<'_> {
    fn drop(&mut self) {
        *self.0 = *self.0 * 10 + self.1;
    }
}

/// Counts down to zero.
struct Steps(u8);

impl Iterator for Steps {
    type Item = u8;

    fn next(&mut self) -> Option<u8> {
        self.0 = self.0.checked_sub(1)?;
        Some(self.0)
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Low = -2,
    Middle,
    High = 7,
}

enum Shape {
    Dot,
    Line(u8),
    Box { wide: u8, high: u8 },
}

fn area(shape: Shape) -> u8 {
    match shape {
        Shape::Dot => 0,
        Shape::Line(length) => length,
        Shape::Box { wide, high } => wide * high,
    }
}

struct Pair {
    small: u8,
    large: u64,
}

trait Numbered {
    const NUMBER: u8;

    fn twice() -> u8 {
        2 * Self::NUMBER
    }
}

macro_rules! numbered {
    ($($ty:ty = $number:literal),*) => {$(
        impl Numbered for $ty {
            const NUMBER: u8 = $number;
        }
    )*};
}
numbered!(u8 = 1, i8 = 2, Pair = 3, Option<u8> = 4);

fn length<const N: usize>(_: [u8; N]) -> usize {
    N
}

fn halve(number: Option<u8>) -> Option<u8> {
    Some(number? / 2)
}

fn widen(number: Result<u8, u8>) -> Result<u8, u32> {
    Ok(number? + 1)
}

const TABLE: [u8; 3] = [4, 5, 6];
const WORD: &str = "né";
static FIXED: u16 = 300;
