// Tables of constants, and integers as bytes and digits.

use contracts::*;
use std::sync::atomic::{AtomicU8, Ordering};

static ALPHABET: [u8; 64] = *b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

pub fn sextet(x: u8) {
    let letter = ALPHABET[usize::from(x & 63)];
    assert!(letter.is_ascii_alphanumeric() || letter == b'+' || letter == b'/'); //~ body
    assert!(ALPHABET[usize::from(x % 26)].is_ascii_uppercase()); //~ body
    assert!(ALPHABET[usize::from(x % 27)].is_ascii_uppercase()); //~ partly
    assert!(ALPHABET[63] == b'/'); //~ body
}

pub fn statics_that_change() {
    static COUNT: AtomicU8 = AtomicU8::new(0);
    static mut LEVEL: u8 = 0;
    assert!(COUNT.load(Ordering::Relaxed) == 0); //~ kept
    assert!(unsafe { LEVEL } == 0); //~ kept
}

pub fn statics_of_one_name() {
    let one = { static VALUE: u8 = 1; VALUE };
    let two = { static VALUE: u8 = 2; VALUE };
    assert!(one == two); //~ kept
}

pub fn static_that_holds_itself() {
    struct Ring(u8, &'static Ring);
    static RING: Ring = Ring(1, &RING);
    assert!(RING.0 == 1); //~ body
    assert!(RING.1.0 == 2); //~ kept
}

pub fn bytes(x: u32, y: i16) {
    assert!(u32::from_le_bytes(x.to_le_bytes()) == x); //~ body
    assert!(i16::from_be_bytes(y.to_le_bytes()) == y.swap_bytes()); //~ body
    assert!(x.to_be_bytes()[0] == (x >> 24) as u8); //~ body
    assert!(x.to_le_bytes()[0] == (x >> 24) as u8); //~ needed
}

#[ensures(ret == x.reverse_bits())] //~ body
pub fn reversed(x: u8) -> u8 {
    let x = x >> 4 | x << 4;
    let x = (x & 0xcc) >> 2 | (x & 0x33) << 2;
    (x & 0xaa) >> 1 | (x & 0x55) << 1
}

#[ensures(ret.len() <= 10 && ret.last() < Some(&0x80))] //~ loop
#[ensures(ret.len() <= 9)] //~ partly
pub fn varint(mut x: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while x >= 0x80 {
        bytes.push(x as u8 | 0x80);
        x >>= 7;
    }
    bytes.push(x as u8);
    bytes
}

#[ensures(ret == number.checked_ilog10().unwrap_or(0) + 1)] //~ loop
pub fn digits(number: u32) -> u32 {
    let (mut rest, mut count) = (number, 1);
    while rest >= 10 {
        (rest, count) = (rest / 10, count + 1);
    }
    count
}

#[ensures(ret == bits.count_ones())] //~ loop
pub fn ones(bits: u16) -> u32 {
    let (mut rest, mut count) = (bits, 0);
    while rest != 0 {
        (rest, count) = (rest & (rest - 1), count + 1);
    }
    count
}

const HEX: &[u8; 16] = b"0123456789abcdef";

#[ensures(ret.iter().all(u8::is_ascii_hexdigit))] //~ loop
#[ensures(ret.iter().all(u8::is_ascii_digit))] //~ needed
pub fn hex(bytes: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    for byte in bytes {
        text.push(HEX[usize::from(byte >> 4)]);
        text.push(HEX[usize::from(byte & 15)]);
    }
    text
}

#[derive(Clone, Copy, PartialEq)]
pub struct Flags(u8, bool);

const FLAGS: [Flags; 40] = {
    const A: Flags = Flags(3, true);
    const B: Flags = Flags(9, false);
    [A, B, A, A, B, A, B, B, A, A, A, B, A, A, B, A, B, B, A, A, A, B, A, A, B, A, B, B, A, A, A, B, A, A, B, A, B, B, A, A]
};

pub fn table_of_structs(era: u16, year: u8) {
    let flags = FLAGS[usize::from(year)];
    assert!(FLAGS[(usize::from(era) * 40 + usize::from(year)) % 40].0 == flags.0); //~ body
    assert!(flags.0 == 3 || !flags.1); //~ body
    assert!(FLAGS[(usize::from(era) * 41 + usize::from(year)) % 40].0 == flags.0); //~ kept
}
