// Characters, and the ASCII classes of characters and bytes.

use super::prim::{self, Discrete};

fn code<T: Discrete>(letter: T) -> u32 {
    prim::convert(letter)
}

macro_rules! classes {
    ($($name:ident $of_char:literal $of_byte:literal: $pattern:pat,)*) => {$(
        #[doc(alias = $of_char, alias = $of_byte)]
        pub fn $name<T: Discrete>(letter: &T) -> bool {
            matches!(code(*letter), $pattern)
        }
    )*};
}

classes! {
    is_ascii "std::char::methods::is_ascii" "std::num::is_ascii": 0..=0x7f,
    is_ascii_digit "std::char::methods::is_ascii_digit" "std::num::is_ascii_digit": 0x30..=0x39,
    is_ascii_uppercase "std::char::methods::is_ascii_uppercase" "std::num::is_ascii_uppercase": 0x41..=0x5a,
    is_ascii_lowercase "std::char::methods::is_ascii_lowercase" "std::num::is_ascii_lowercase": 0x61..=0x7a,
    is_ascii_alphabetic "std::char::methods::is_ascii_alphabetic" "std::num::is_ascii_alphabetic": 0x41..=0x5a | 0x61..=0x7a,
    is_ascii_alphanumeric "std::char::methods::is_ascii_alphanumeric" "std::num::is_ascii_alphanumeric": 0x30..=0x39 | 0x41..=0x5a | 0x61..=0x7a,
    is_ascii_hexdigit "std::char::methods::is_ascii_hexdigit" "std::num::is_ascii_hexdigit": 0x30..=0x39 | 0x41..=0x46 | 0x61..=0x66,
    is_ascii_punctuation "std::char::methods::is_ascii_punctuation" "std::num::is_ascii_punctuation": 0x21..=0x2f | 0x3a..=0x40 | 0x5b..=0x60 | 0x7b..=0x7e,
    is_ascii_graphic "std::char::methods::is_ascii_graphic" "std::num::is_ascii_graphic": 0x21..=0x7e,
    is_ascii_whitespace "std::char::methods::is_ascii_whitespace" "std::num::is_ascii_whitespace": 0x09 | 0x0a | 0x0c | 0x0d | 0x20,
    is_ascii_control "std::char::methods::is_ascii_control" "std::num::is_ascii_control": 0..=0x1f | 0x7f,
}

/// How far the small letters are from the capitals.
const CASE: u32 = 0x20;

#[doc(
    alias = "std::char::methods::to_ascii_uppercase",
    alias = "std::num::to_ascii_uppercase"
)]
pub fn to_ascii_uppercase<T: Discrete>(letter: &T) -> T {
    if is_ascii_lowercase(letter) {
        prim::convert(code(*letter) - CASE)
    } else {
        *letter
    }
}

#[doc(
    alias = "std::char::methods::to_ascii_lowercase",
    alias = "std::num::to_ascii_lowercase"
)]
pub fn to_ascii_lowercase<T: Discrete>(letter: &T) -> T {
    if is_ascii_uppercase(letter) {
        prim::convert(code(*letter) + CASE)
    } else {
        *letter
    }
}

#[doc(
    alias = "std::char::methods::eq_ignore_ascii_case",
    alias = "std::num::eq_ignore_ascii_case"
)]
pub fn eq_ignore_ascii_case<T: Discrete>(a: &T, b: &T) -> bool {
    prim::equal(to_ascii_lowercase(a), to_ascii_lowercase(b))
}

#[doc(alias = "std::char::methods::to_digit")]
pub fn to_digit(letter: char, radix: u32) -> Option<u32> {
    assert!(2 <= radix && radix <= 36);
    let digit = match letter {
        '0'..='9' => code(letter) - code('0'),
        'a'..='z' => code(letter) - code('a') + 10,
        'A'..='Z' => code(letter) - code('A') + 10,
        _ => return None,
    };
    if digit < radix { Some(digit) } else { None }
}

#[doc(alias = "std::char::methods::is_digit")]
pub fn is_digit(letter: char, radix: u32) -> bool {
    matches!(to_digit(letter, radix), Some(_))
}

#[doc(alias = "std::char::methods::from_u32", alias = "std::char::from_u32")]
pub fn from_u32(code: u32) -> Option<char> {
    match code {
        0..=0xd7ff | 0xe000..=0x10ffff => Some(prim::convert(code)),
        _ => None,
    }
}

#[doc(alias = "std::char::methods::len_utf8")]
pub fn len_utf8(letter: char) -> usize {
    match code(letter) {
        0..=0x7f => 1,
        0x80..=0x7ff => 2,
        0x800..=0xffff => 3,
        _ => 4,
    }
}

/// One byte of a character's UTF-8.
pub fn encoded(letter: char, index: usize) -> u8 {
    let (code, width) = (code(letter), len_utf8(letter));
    let bits = match width - index {
        1 => code,
        2 => code / 0x40,
        3 => code / 0x1000,
        _ => code / 0x40000,
    };
    (match (index, width) {
        (0, 1) => bits,
        (0, 2) => 0xc0 + bits,
        (0, 3) => 0xe0 + bits,
        (0, _) => 0xf0 + bits,
        _ => 0x80 + bits % 0x40,
    }) as u8
}
