// Types that hold one value: `Wrapping`, `NonZero`, shared pointers, `Cow` and `ManuallyDrop`.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::num::Wrapping;
use std::rc::Rc;
use std::sync::Arc;

use super::compare::{Compound, Ordered};
use super::integers;
use super::prim::{self, Int, Plain};

macro_rules! wrapping {
    ($($operation:path: $name:ident $alias:literal, $assign:ident $assign_alias:literal;)*) => {$(
        #[doc(alias = $alias)]
        pub fn $name<T: Int>(a: Wrapping<T>, b: Wrapping<T>) -> Wrapping<T> {
            Wrapping($operation(a.0, b.0))
        }

        #[doc(alias = $assign_alias)]
        pub fn $assign<T: Int>(a: &mut Wrapping<T>, b: Wrapping<T>) {
            *a = $name(*a, b);
        }
    )*};
}

wrapping! {
    integers::wrapping_add: add "std::ops::Add::add", add_assign "std::ops::AddAssign::add_assign";
    integers::wrapping_sub: sub "std::ops::Sub::sub", sub_assign "std::ops::SubAssign::sub_assign";
    integers::wrapping_mul: mul "std::ops::Mul::mul", mul_assign "std::ops::MulAssign::mul_assign";
    prim::and: bitand "std::ops::BitAnd::bitand", bitand_assign "std::ops::BitAndAssign::bitand_assign";
    prim::or: bitor "std::ops::BitOr::bitor", bitor_assign "std::ops::BitOrAssign::bitor_assign";
    prim::xor: bitxor "std::ops::BitXor::bitxor", bitxor_assign "std::ops::BitXorAssign::bitxor_assign";
}

#[doc(alias = "std::ops::Shl::shl")]
pub fn shl<T: Int>(a: Wrapping<T>, amount: usize) -> Wrapping<T> {
    Wrapping(prim::shl(a.0, amount as u32))
}

#[doc(alias = "std::ops::Shr::shr")]
pub fn shr<T: Int>(a: Wrapping<T>, amount: usize) -> Wrapping<T> {
    Wrapping(prim::shr(a.0, amount as u32))
}

#[doc(alias = "std::num::NonZero")]
#[cfg_attr(test, derive(Clone, Copy))]
pub struct NonZero<T>(T);

#[doc(alias = "std::num::NonZero::new")]
pub fn new<T: Int>(value: T) -> Option<NonZero<T>> {
    if integers::is_zero(value) {
        None
    } else {
        Some(NonZero(value))
    }
}

#[doc(alias = "std::num::NonZero::new_unchecked")]
pub fn new_unchecked<T: Int>(value: T) -> NonZero<T> {
    super::options::unwrap(new(value))
}

#[doc(alias = "std::num::NonZero::get", alias = "std::convert::From::from")]
pub fn get<T: Int>(number: NonZero<T>) -> T {
    prim::known(!integers::is_zero(number.0));
    number.0
}

#[doc(alias = "std::clone::Clone::clone")]
pub fn clone_number<T: Int>(number: &NonZero<T>) -> NonZero<T> {
    NonZero(number.0)
}

#[doc(alias = "std::ops::Div::div")]
pub fn div<T: Int>(a: T, b: NonZero<T>) -> T {
    prim::div(a, get(b))
}

#[doc(alias = "std::ops::Rem::rem")]
pub fn rem<T: Int>(a: T, b: NonZero<T>) -> T {
    prim::rem(a, get(b))
}

impl<T: Int> Plain for Wrapping<T> {}

macro_rules! transparent {
    ($($wrapper:ident)*) => {$(
        impl<T: Int> Compound for $wrapper<T> {
            fn is_same(&self, other: &Self) -> bool {
                prim::equal(self.0, other.0)
            }
        }

        impl<T: Int> Ordered for $wrapper<T> {
            fn order(&self, other: &Self) -> Ordering {
                super::compare::order(self.0, other.0)
            }
        }
    )*};
}
transparent!(Wrapping NonZero);

/// A pointer whose target cannot change while it is shared, but for the cells in it.
pub trait Shared {
    type Pointee: ?Sized;
}

impl<T: ?Sized> Shared for Rc<T> {
    type Pointee = T;
}

impl<T: ?Sized> Shared for Arc<T> {
    type Pointee = T;
}

#[doc(alias = "std::rc::Rc::new", alias = "std::sync::Arc::new")]
pub fn share<T, P: Shared<Pointee = T> + From<T>>(value: T) -> P {
    prim::boxed(value)
}

#[doc(
    alias = "std::ops::Deref::deref",
    alias = "std::convert::AsRef::as_ref"
)]
pub fn follow<T: ?Sized, P: Shared<Pointee = T> + std::ops::Deref<Target = T>>(pointer: &P) -> &T {
    prim::pointee(pointer)
}

#[doc(
    alias = "std::ops::Deref::deref",
    alias = "std::convert::AsRef::as_ref"
)]
pub fn text_of<'a>(text: &'a Cow<'_, str>) -> &'a str {
    match text {
        Cow::Borrowed(text) => text,
        Cow::Owned(text) => prim::view(text),
    }
}

#[doc(
    alias = "std::ops::Deref::deref",
    alias = "std::convert::AsRef::as_ref"
)]
pub fn items_of<'a, T: Clone>(items: &'a Cow<'_, [T]>) -> &'a [T] {
    match items {
        Cow::Borrowed(items) => items,
        Cow::Owned(items) => prim::view(items),
    }
}

/// The prover knows that dropping it does nothing.
#[doc(alias = "std::mem::ManuallyDrop")]
pub struct ManuallyDrop<T: ?Sized>(T);

#[doc(alias = "std::mem::ManuallyDrop::new")]
pub fn undropped<T>(value: T) -> ManuallyDrop<T> {
    ManuallyDrop(prim::keep_from_dropping(value))
}

#[doc(alias = "std::mem::ManuallyDrop::into_inner")]
pub fn into_inner<T>(wrapper: ManuallyDrop<T>) -> T {
    wrapper.0
}

#[doc(alias = "std::ops::Deref::deref")]
pub fn inner<T: ?Sized>(wrapper: &ManuallyDrop<T>) -> &T {
    &wrapper.0
}

#[doc(alias = "std::ops::DerefMut::deref_mut")]
pub fn inner_mut<T: ?Sized>(wrapper: &mut ManuallyDrop<T>) -> &mut T {
    &mut wrapper.0
}
