// Conversions, copies, defaults and moves.

use super::integers::number;
use super::prim::{self, Discrete, Int, Plain};

#[doc(
    alias = "std::convert::From::from",
    alias = "std::convert::Into::into",
    alias = "std::convert::identity"
)]
#[doc(alias = "std::hint::black_box", alias = "std::hint::must_use")]
pub fn identity<T>(value: T) -> T {
    value
}

#[doc(alias = "std::convert::From::from")]
pub fn widen<T: Discrete, R: Discrete>(value: T) -> R {
    prim::convert(value)
}

#[doc(alias = "std::convert::Into::into")]
pub fn into<T, R: From<T>>(value: T) -> R {
    R::from(value)
}

#[doc(
    alias = "std::convert::TryFrom::try_from",
    alias = "std::convert::TryInto::try_into"
)]
pub fn narrow<T: Int, R: Int, E>(value: T) -> Result<R, E> {
    if prim::fits::<R, T>(value) {
        Ok(prim::exact(value))
    } else {
        Err(prim::specified(value, |_| prim::blank(), |_| true))
    }
}

#[doc(
    alias = "std::clone::Clone::clone",
    alias = "std::borrow::ToOwned::to_owned"
)]
pub fn copy<T: Plain>(value: &T) -> T {
    #[cfg(test)]
    return value.clone();
    prim::read(value)
}

/// A clone, made by a function that may copy instead if the type is `Copy`, whatever its `clone` does.
/// The answer for one kind of `Source` says nothing of that for another.
pub fn duplicate<T: Clone, Source>(value: &T) -> T {
    if prim::copies_for_clone::<T, Source>() {
        prim::read(value)
    } else {
        value.clone()
    }
}

#[doc(alias = "std::clone::Clone::clone")]
pub fn clone_option<T: Clone>(value: &Option<T>) -> Option<T> {
    match value {
        Some(inner) => Some(inner.clone()),
        None => None,
    }
}

#[doc(alias = "std::clone::Clone::clone")]
pub fn clone_pair<A: Clone, B: Clone>(pair: &(A, B)) -> (A, B) {
    (pair.0.clone(), pair.1.clone())
}

#[doc(alias = "std::default::Default::default")]
pub fn zero<T: Int>() -> T {
    number(0)
}

#[doc(alias = "std::default::Default::default")]
pub fn no() -> bool {
    false
}

#[doc(alias = "std::default::Default::default")]
pub fn none<T>() -> Option<T> {
    None
}

#[doc(alias = "std::mem::replace")]
pub fn replace<T>(target: &mut T, new: T) -> T {
    let old = prim::read(target);
    prim::write(target, new);
    old
}

#[doc(alias = "std::mem::swap")]
pub fn swap<T>(a: &mut T, b: &mut T) {
    let old = prim::read(a);
    prim::write(a, replace(b, old));
}

#[doc(alias = "std::mem::take")]
pub fn take<T: Default>(target: &mut T) -> T {
    replace(target, T::default())
}

#[doc(alias = "std::mem::drop")]
pub fn discard<T>(_: T) {}

#[doc(alias = "std::boxed::Box::new")]
pub fn boxed<T>(value: T) -> Box<T> {
    prim::boxed(value)
}

#[doc(
    alias = "std::ops::Deref::deref",
    alias = "std::convert::AsRef::as_ref",
    alias = "std::borrow::Borrow::borrow"
)]
pub fn unbox<T>(boxed: &Box<T>) -> &T {
    boxed
}

#[doc(
    alias = "std::ops::DerefMut::deref_mut",
    alias = "std::convert::AsMut::as_mut"
)]
pub fn unbox_mut<T>(boxed: &mut Box<T>) -> &mut T {
    boxed
}

#[doc(alias = "std::ops::Deref::deref")]
pub fn through<'a, T: ?Sized>(reference: &&'a T) -> &'a T {
    reference
}

#[doc(alias = "std::bool::then_some")]
pub fn then_some<T>(condition: bool, value: T) -> Option<T> {
    if condition { Some(value) } else { None }
}

#[doc(alias = "std::bool::then")]
pub fn then<T, F: FnOnce() -> T>(condition: bool, make: F) -> Option<T> {
    if condition { Some(make()) } else { None }
}
