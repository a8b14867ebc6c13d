// Raw pointers, as addresses. What they point to is never tracked.

use std::ptr::NonNull;

use super::prim::{self, Pointer};
use super::slices::{self, Items};

#[doc(alias = "std::ptr::const_ptr::addr", alias = "std::ptr::mut_ptr::addr")]
pub fn addr<P: Pointer>(pointer: P) -> usize {
    prim::address(pointer)
}

#[doc(
    alias = "std::ptr::const_ptr::is_null",
    alias = "std::ptr::mut_ptr::is_null"
)]
pub fn is_null<P: Pointer>(pointer: P) -> bool {
    prim::address(pointer) == 0
}

#[doc(alias = "std::ptr::null", alias = "std::ptr::null_mut")]
pub fn null<P: Pointer>() -> P {
    prim::at_address(0)
}

#[doc(alias = "std::ptr::const_ptr::cast", alias = "std::ptr::mut_ptr::cast")]
pub fn cast<P: Pointer, Q: Pointer>(pointer: P) -> Q {
    prim::at_address(prim::address(pointer))
}

/// The unsafe functions must not wrap round, so they may be taken to.
#[doc(
    alias = "std::ptr::const_ptr::add",
    alias = "std::ptr::const_ptr::wrapping_add"
)]
#[doc(
    alias = "std::ptr::mut_ptr::add",
    alias = "std::ptr::mut_ptr::wrapping_add"
)]
pub fn add<P: Pointer>(pointer: P, count: usize) -> P {
    prim::at_address(prim::address(pointer).wrapping_add(count.wrapping_mul(prim::stride::<P>())))
}

#[doc(
    alias = "std::ptr::const_ptr::sub",
    alias = "std::ptr::const_ptr::wrapping_sub"
)]
#[doc(
    alias = "std::ptr::mut_ptr::sub",
    alias = "std::ptr::mut_ptr::wrapping_sub"
)]
pub fn sub<P: Pointer>(pointer: P, count: usize) -> P {
    prim::at_address(prim::address(pointer).wrapping_sub(count.wrapping_mul(prim::stride::<P>())))
}

#[doc(
    alias = "std::ptr::const_ptr::offset",
    alias = "std::ptr::mut_ptr::offset"
)]
pub fn offset<P: Pointer>(pointer: P, count: isize) -> P {
    add(pointer, count as usize)
}

#[doc(
    alias = "std::ptr::const_ptr::offset_from",
    alias = "std::ptr::mut_ptr::offset_from"
)]
pub fn offset_from<P: Pointer, Q: Pointer>(pointer: P, origin: Q) -> isize {
    prim::address(pointer).wrapping_sub(prim::address(origin)) as isize
        / prim::stride::<P>() as isize
}

#[doc(alias = "std::ptr::NonNull::as_ptr")]
pub fn as_ptr<T: ?Sized, P: Pointer>(pointer: NonNull<T>) -> P {
    let raw = prim::retyped::<_, P>(pointer);
    prim::known(prim::address(raw) != 0);
    raw
}

#[doc(alias = "std::ptr::NonNull::new")]
pub fn new<T: ?Sized, P: Pointer>(pointer: P) -> Option<NonNull<T>> {
    if is_null(pointer) {
        None
    } else {
        Some(prim::retyped(pointer))
    }
}

/// Equal sequences can be in different places, so each call may give any address but zero.
#[doc(
    alias = "std::slice::as_ptr",
    alias = "std::str::as_ptr",
    alias = "std::vec::Vec::as_ptr"
)]
pub fn start_of<S: Items + ?Sized, P: Pointer>(sequence: &S) -> P {
    let address = prim::arbitrary(|| sequence.items().as_ptr().addr());
    prim::known(address != 0);
    prim::at_address(address)
}

#[doc(alias = "std::vec::Vec::capacity")]
pub fn capacity<T>(vector: &Vec<T>) -> usize {
    let capacity = prim::arbitrary(|| vector.capacity());
    prim::known(slices::len(vector) <= capacity);
    capacity
}

#[doc(alias = "std::slice::from_raw_parts")]
pub fn from_raw_parts<'a, T, P: Pointer>(start: P, length: usize) -> &'a [T] {
    let natively = || unsafe { std::slice::from_raw_parts(prim::retyped(start), length) };
    prim::window(prim::arbitrary(natively), 0, length)
}
