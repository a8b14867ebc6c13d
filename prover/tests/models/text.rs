//! Strings and characters.

use std::ops::{Add, AddAssign, Deref, Index};

use crate::harness::case;
use crate::inputs::{INDICES, TEXTS, pairs, seeded};
use crate::iterators::{backwards, counted, walks};

/// The first and last codes of each width, and those around the surrogates.
const EDGES: [u32; 10] = [
    0x7ff, 0x800, 0xd7ff, 0xd800, 0xdfff, 0xe000, 0xffff, 0x1_0000, 0x10_ffff, 0x11_0000,
];

pub fn compare() {
    same!(text::new(), String::new());
    same!(text::new(), String::default());
    for (text, other) in pairs(&TEXTS, &TEXTS) {
        case((text, other));
        same_methods!(text, text.to_owned() => push_str(other) starts_with(other) ends_with(other));
        same!(it = text.to_owned() => text::push_str(it, other), it.add_assign(other));
        same!(
            text::add(text.to_owned(), other),
            text.to_owned().add(other)
        );
    }
    TEXTS.into_iter().for_each(strings);
    for code in (0..=0x100).chain(EDGES).chain(seeded(50, 0..0x11_0000u32)) {
        case(code);
        same!(characters::from_u32(code), char::from_u32(code));
        char::from_u32(code).into_iter().for_each(characters);
    }
}

fn strings(text: &str) {
    case(text);
    same_methods!(slices, text.to_owned() => len() is_empty());
    same_methods!(text, text.to_owned() => as_bytes() as_str() to_string() pop() clear() is_ascii());
    same!(it = text.to_owned() => text::as_str(it), String::deref(it));
    same!(it = text.to_owned() => text::as_str(it), AsRef::<str>::as_ref(it));
    same!(text::to_string(text), text.to_owned());
    same!(text::to_string(text), String::from(text));
    walk!(text::bytes(text), text.bytes(); counted);
    walk!(text::chars(text), text.chars(); backwards);
    for (a, b) in pairs(&INDICES, &INDICES) {
        case((text, a, b));
        same!(text::with_capacity(a), String::with_capacity(a));
        same_methods!(text, text.to_owned() => truncate(a) is_char_boundary(a) get(a..b) index(a..b) index(a..));
    }
}

fn characters(letter: char) {
    macro_rules! classes {
        ($($letter:expr),*) => {$(
            same_methods!(characters, $letter =>
                is_ascii() is_ascii_digit() is_ascii_uppercase() is_ascii_lowercase()
                is_ascii_alphabetic() is_ascii_alphanumeric() is_ascii_hexdigit()
                is_ascii_punctuation() is_ascii_graphic() is_ascii_whitespace() is_ascii_control()
                to_ascii_uppercase() to_ascii_lowercase() eq_ignore_ascii_case(&b'k'.into()));
        )*};
    }
    classes!(letter, letter as u8);
    same!(characters::len_utf8(letter), letter.len_utf8());
    same_methods!(text, String::from("a") => push(letter));
    for radix in [0, 1, 2, 10, 11, 36, 37] {
        same!(characters::to_digit(letter, radix), letter.to_digit(radix));
        same!(characters::is_digit(letter, radix), letter.is_digit(radix));
    }
}
