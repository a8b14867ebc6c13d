// Strings, as their bytes.

use std::ops::Range;

use super::characters::{encoded, len_utf8};
use super::prim;
use super::slices::{self, Items, Span, every, len};
use super::sources::{Back, Counted, Quiet, Walk};
use super::vectors;

impl Items for str {
    type Item = u8;
    fn items(&self) -> &[u8] {
        prim::view(self)
    }
}

impl Items for String {
    type Item = u8;
    fn items(&self) -> &[u8] {
        prim::view(self)
    }
}

#[doc(alias = "std::str::as_bytes", alias = "std::string::String::as_bytes")]
pub fn as_bytes<S: Items<Item = u8> + ?Sized>(text: &S) -> &[u8] {
    text.items()
}

#[doc(
    alias = "std::ops::Deref::deref",
    alias = "std::string::String::as_str",
    alias = "std::convert::AsRef::as_ref"
)]
pub fn as_str(text: &String) -> &str {
    prim::view(text)
}

#[doc(
    alias = "std::string::ToString::to_string",
    alias = "std::borrow::ToOwned::to_owned",
    alias = "std::convert::From::from"
)]
pub fn to_string(text: &str) -> String {
    prim::recast(text)
}

#[doc(
    alias = "std::string::String::new",
    alias = "std::default::Default::default"
)]
pub fn new() -> String {
    to_string("")
}

#[doc(alias = "std::string::String::with_capacity")]
pub fn with_capacity(capacity: usize) -> String {
    assert!(prim::can_allocate::<u8>(capacity));
    new()
}

#[doc(alias = "std::string::String::push")]
pub fn push(text: &mut String, letter: char) {
    let bytes = prim::generate(len_utf8(letter), |index| encoded(letter, index));
    vectors::join(prim::bytes_mut(text), bytes);
}

#[doc(
    alias = "std::string::String::push_str",
    alias = "std::ops::AddAssign::add_assign"
)]
pub fn push_str(text: &mut String, tail: &str) {
    vectors::extend_from_slice(prim::bytes_mut(text), tail.items());
}

#[doc(alias = "std::ops::Add::add")]
pub fn add(mut text: String, tail: &str) -> String {
    push_str(&mut text, tail);
    text
}

#[doc(alias = "std::string::String::pop")]
pub fn pop(text: &mut String) -> Option<char> {
    if len(text) == 0 {
        return None;
    }
    let letters = decoded(as_str(text));
    let last = *prim::element(letters, prim::exact_sub(prim::len(letters), 1u8));
    prim::known(len_utf8(last) <= len(text));
    let rest = prim::exact_sub(len(text), len_utf8(last));
    prim::set_len(prim::bytes_mut(text), rest);
    Some(last)
}

#[doc(alias = "std::string::String::clear")]
pub fn clear(text: &mut String) {
    prim::set_len(prim::bytes_mut(text), 0);
}

#[doc(alias = "std::string::String::truncate")]
pub fn truncate(text: &mut String, length: usize) {
    if length <= len(text) {
        assert!(is_char_boundary(as_str(text), length));
        prim::set_len(prim::bytes_mut(text), length);
    }
}

#[doc(alias = "std::str::is_char_boundary")]
pub fn is_char_boundary(text: &str, index: usize) -> bool {
    index == 0
        || index == len(text)
        || (index < len(text) && !matches!(*prim::element(text.items(), index), 0x80..=0xbf))
}

#[doc(alias = "std::str::get")]
pub fn get<R: Span>(text: &str, span: R) -> Option<&str> {
    let (start, length) = span.within(len(text))?;
    if is_char_boundary(text, start) && is_char_boundary(text, prim::exact_add(start, length)) {
        Some(prim::text(prim::window(text.items(), start, length)))
    } else {
        None
    }
}

#[doc(alias = "std::ops::Index::index")]
pub fn index<S: Items<Item = u8> + ?Sized, R: Span>(text: &S, span: R) -> &str {
    super::options::unwrap(get(prim::text(text.items()), span))
}

#[doc(alias = "std::str::starts_with")]
pub fn starts_with(text: &str, start: &str) -> bool {
    slices::starts_with(text.items(), start.items())
}

#[doc(alias = "std::str::ends_with")]
pub fn ends_with(text: &str, end: &str) -> bool {
    slices::ends_with(text.items(), end.items())
}

#[doc(alias = "std::str::is_ascii", alias = "std::slice::ascii::is_ascii")]
pub fn is_ascii<S: Items<Item = u8> + ?Sized>(text: &S) -> bool {
    every(0, len(text), |index| {
        *prim::element(text.items(), index) < 0x80
    })
}

/// A text's characters. They are its bytes if either are all ASCII.
fn decoded(text: &str) -> &[char] {
    prim::specified(
        text,
        |text| &*Vec::from_iter(text.chars()).leak(),
        |letters: &&[char]| {
            let (count, at) = (prim::len(letters), |index| {
                *prim::element(letters, index) as u32
            });
            let is_narrow = is_ascii(text) || every(0, count, |index| at(index) < 0x80);
            count <= len(text)
                && len(text) as u128 <= 4 * count as u128
                && (!is_narrow
                    || count == len(text)
                        && every(0, count, |index| {
                            at(index) == *prim::element(text.items(), index) as u32
                        }))
        },
    )
}

macro_rules! units {
    ($($make:ident $alias:literal -> $iterator:ident $type_alias:literal: $unit:ty, $units:path;)*) => {$(
        #[doc(alias = $type_alias)]
        pub struct $iterator<'a> {
            items: &'a [$unit],
            indices: Range<usize>,
        }

        #[doc(alias = $alias)]
        pub fn $make(text: &str) -> $iterator<'_> {
            let items = $units(text);
            $iterator { items, indices: 0..prim::len(items) }
        }

        indexed!([] $iterator<'_> => $unit, |own, index| *prim::element(own.items, index););
        counted!([] $iterator<'_>;);
    )*};
}

units! {
    bytes "std::str::bytes" -> Bytes "std::str::Bytes": u8, as_bytes;
    chars "std::str::chars" -> Chars "std::str::Chars": char, decoded;
}
