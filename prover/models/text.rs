// Strings, as their bytes, and characters.

use super::adaptors::{self, Copied};
use super::prim;
use super::slices::Items;
use super::sources::{self, Iter, Quiet, Walk};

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

#[doc(alias = "std::str::Bytes")]
pub struct Bytes<'a>(Copied<Iter<'a, u8>>);

#[doc(alias = "std::str::bytes")]
pub fn bytes(text: &str) -> Bytes<'_> {
    Bytes(adaptors::copied(sources::iter(text.items())))
}

impl Quiet for Bytes<'_> {}

impl Walk for Bytes<'_> {
    type Item = u8;
    fn step(&mut self) -> Option<u8> {
        self.0.step()
    }
}
