// The primitives, and the classes of type that models are written for.

use std::ops::{Add, Deref, Div, Mul, Sub};

#[cfg(test)]
use num_bigint::BigInt;

/// A type that `==` and `<` compare without running any code.
pub trait Scalar: Copy + PartialOrd {}

/// A scalar that is totally ordered and stands for an integer.
pub trait Discrete: Scalar + Ord {
    #[cfg(test)]
    fn exact(self) -> BigInt;
    #[cfg(test)]
    fn wrap(value: BigInt) -> Self;
}

/// An integer type.
pub trait Int: Discrete + super::integers::Numeric<Int = Self> {
    const MIN: Self;
    const MAX: Self;
    const BITS: u32;
}

/// An integer type with no more values than `usize` has.
pub trait Narrow: Int {}

/// A type that is compared, hashed and printed without running any of the user's code.
pub trait Builtin: std::fmt::Debug {}

/// `f32` or `f64`.
pub trait Float:
    Scalar + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    const EMPTY_SUM: Self;
}

impl Float for f32 {
    const EMPTY_SUM: f32 = -0.0;
}

impl Float for f64 {
    const EMPTY_SUM: f64 = -0.0;
}

/// A raw pointer, of any mutability and target. In the prover it is any type, so the aliases of a
/// model must name functions on pointers alone.
pub trait Pointer: Copy {
    #[cfg(test)]
    const STRIDE: usize;
}

#[cfg(not(test))]
impl<P: Copy> Pointer for P {}

#[cfg(test)]
impl<T> Pointer for *const T {
    const STRIDE: usize = size_of::<T>();
}

/// What decides the order of a table's entries. Only the prover tells one from another.
#[derive(Clone, Copy)]
pub struct Order(u8);

impl Order {
    pub fn any() -> Order {
        Order(0)
    }
}

/// A type whose clone is an equal value, made without running any of the user's code.
pub trait Plain: Clone {}

macro_rules! integers {
    ($($int:ty)*) => {$(
        impl Scalar for $int {}
        impl Plain for $int {}
        impl Builtin for $int {}
        impl Discrete for $int {
            #[cfg(test)]
            fn exact(self) -> BigInt {
                self.into()
            }
            #[cfg(test)]
            fn wrap(value: BigInt) -> Self {
                u128::try_from(value & BigInt::from(u128::MAX)).unwrap() as Self
            }
        }
        impl Int for $int {
            const MIN: Self = <$int>::MIN;
            const MAX: Self = <$int>::MAX;
            const BITS: u32 = <$int>::BITS;
        }
    )*};
}
integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

macro_rules! classify {
    ($class:ident: $($type:ty),*) => {$(
        impl $class for $type {}
    )*};
}
classify!(Narrow: u8, u16, usize, i8, i16, isize);
#[cfg(not(target_pointer_width = "16"))]
classify!(Narrow: u32, i32);
#[cfg(target_pointer_width = "64")]
classify!(Narrow: u64, i64);
classify!(Builtin: bool, char, f32, f64, (), str, String);

impl<T: Builtin + ?Sized> Builtin for &T {}
impl<T: Builtin> Builtin for Option<T> {}
impl<T: Builtin> Builtin for Vec<T> {}
impl<T: Builtin> Builtin for [T] {}
impl<T: Builtin, const N: usize> Builtin for [T; N] {}
impl<A: Builtin, B: Builtin> Builtin for (A, B) {}
impl<A: Builtin, B: Builtin, C: Builtin> Builtin for (A, B, C) {}

classify!(Scalar: bool, char, f32, f64);

impl Discrete for bool {
    #[cfg(test)]
    fn exact(self) -> BigInt {
        self.into()
    }
    #[cfg(test)]
    fn wrap(value: BigInt) -> Self {
        value.bit(0)
    }
}

impl Discrete for char {
    #[cfg(test)]
    fn exact(self) -> BigInt {
        u32::from(self).into()
    }
    #[cfg(test)]
    fn wrap(value: BigInt) -> Self {
        char::from_u32(u32::wrap(value)).unwrap()
    }
}

classify!(Plain: bool, char, f32, f64, (), String, std::cmp::Ordering);
impl<T: ?Sized> Plain for &T {}
impl<T: Plain> Plain for Option<T> {}
impl<T: Plain> Plain for Vec<T> {}
impl<T: Plain> Plain for Box<T> {}
impl<T: Plain> Plain for std::ops::Range<T> {}
impl<T: Plain, const N: usize> Plain for [T; N] {}
impl<A: Plain, B: Plain> Plain for (A, B) {}
impl<A: Plain, B: Plain, C: Plain> Plain for (A, B, C) {}

#[cfg(test)]
fn overflowing<T: Int>(exact: BigInt) -> (T, bool) {
    let wrapped = T::wrap(exact.clone());
    (wrapped, wrapped.exact() != exact)
}

#[cfg(test)]
fn unwrapped<T: Int>(exact: BigInt) -> T {
    let (value, overflowed) = overflowing(exact);
    assert!(!overflowed, "a model promised that this fits");
    value
}

/// A small number for a key, which is the same for keys that print alike.
#[cfg(test)]
fn position<Q: Builtin + ?Sized>(key: &Q) -> usize {
    static KEYS: std::sync::Mutex<Vec<String>> = std::sync::Mutex::new(Vec::new());
    let (mut keys, key) = (KEYS.lock().unwrap(), format!("{key:?}"));
    keys.iter()
        .position(|known| *known == key)
        .unwrap_or_else(|| {
            keys.push(key);
            keys.len() - 1
        })
}

primitives! {
    fn less[T: Scalar](a: T, b: T) -> bool { a < b }
    fn at_most[T: Scalar](a: T, b: T) -> bool { a <= b }
    fn equal[T: Scalar](a: T, b: T) -> bool { a == b }
    fn overflowing_add[T: Int](a: T, b: T) -> (T, bool) { overflowing(a.exact() + b.exact()) }
    fn overflowing_sub[T: Int](a: T, b: T) -> (T, bool) { overflowing(a.exact() - b.exact()) }
    fn overflowing_mul[T: Int](a: T, b: T) -> (T, bool) { overflowing(a.exact() * b.exact()) }
    /// The exact operations are for results that the model knows to fit.
    fn exact_add[T: Int, U: Int](a: T, b: U) -> T { unwrapped(a.exact() + b.exact()) }
    fn exact_sub[T: Int, U: Int](a: T, b: U) -> T { unwrapped(a.exact() - b.exact()) }
    fn exact_mul[T: Int, U: Int](a: T, b: U) -> T { unwrapped(a.exact() * b.exact()) }
    fn exact[T: Int, R: Int](value: T) -> R { unwrapped(value.exact()) }
    /// `high - low`, which must not be negative.
    fn distance[T: Int](low: T, high: T) -> u128 { unwrapped(high.exact() - low.exact()) }
    /// The divisor must not be zero, nor the quotient overflow.
    fn div[T: Int](a: T, b: T) -> T { unwrapped(a.exact() / b.exact()) }
    fn rem[T: Int](a: T, b: T) -> T { unwrapped(a.exact() % b.exact()) }
    fn and[T: Discrete](a: T, b: T) -> T { T::wrap(a.exact() & b.exact()) }
    fn or[T: Discrete](a: T, b: T) -> T { T::wrap(a.exact() | b.exact()) }
    fn xor[T: Discrete](a: T, b: T) -> T { T::wrap(a.exact() ^ b.exact()) }
    /// The amount is taken modulo the width.
    fn shl[T: Int](a: T, amount: u32) -> T { T::wrap(a.exact() << (amount % T::BITS)) }
    fn shr[T: Int](a: T, amount: u32) -> T { T::wrap(a.exact() >> (amount % T::BITS)) }
    /// How many bits a value that is not negative needs.
    fn bit_length[T: Int](value: T) -> u32 { value.exact().bits() as u32 }
    fn trailing_zeros[T: Int](value: T) -> u32 { value.exact().trailing_zeros().map_or(T::BITS, |count| count as u32) }
    fn count_ones[T: Int](value: T) -> u32 { (0..T::BITS).filter(|bit| value.exact().bit((*bit).into())).count() as u32 }
    fn is_power_of_two[T: Int](value: T) -> bool { value.exact() > 0.into() && value.exact().magnitude().count_ones() == 1 }
    fn float_add[T: Float](a: T, b: T) -> T { a + b }
    fn float_sub[T: Float](a: T, b: T) -> T { a - b }
    fn float_mul[T: Float](a: T, b: T) -> T { a * b }
    fn float_div[T: Float](a: T, b: T) -> T { a / b }
    /// `as`.
    fn convert[T: Discrete, R: Discrete](value: T) -> R { R::wrap(value.exact()) }
    fn fits[R: Int, T: Int](value: T) -> bool { !overflowing::<R>(value.exact()).1 }
    /// Whether the standard library's generic arithmetic panics on overflow.
    fn overflow_checks[]() -> bool { std::panic::catch_unwind(|| std::hint::black_box(u8::MAX) + 1).is_err() }
    fn can_allocate[T](count: usize) -> bool { std::alloc::Layout::array::<T>(count).is_ok() }

    /// A copy of the bits. The model sees to it that only one of the two is dropped.
    fn read[T](source: &T) -> T { unsafe { std::ptr::read(source) } }
    /// Overwrites without dropping.
    fn write[T](target: &mut T, value: T) -> () { unsafe { std::ptr::write(target, value) } }
    fn forget[T](value: T) -> () { std::mem::forget(value) }
    /// An error value that says nothing.
    fn blank[T]() -> T { unsafe { std::mem::zeroed() } }
    fn boxed[T, P: From<T>](value: T) -> P { P::from(value) }
    fn pointee[P: Deref](pointer: &P) -> &P::Target { pointer }
    fn address[P: Pointer](pointer: P) -> usize { retyped(pointer) }
    /// The pointer must be thin.
    fn at_address[P: Pointer](address: usize) -> P { retyped(address) }
    /// The size of what a pointer points to.
    fn stride[P: Pointer]() -> usize { P::STRIDE }
    /// The same pointer as another type.
    fn retyped[P, Q](pointer: P) -> Q { unsafe { std::mem::transmute_copy(&pointer) } }
    /// The bytes must be left as UTF-8.
    fn bytes_mut[](text: &mut String) -> &mut Vec<u8> { unsafe { text.as_mut_vec() } }
    /// Part of a text, between boundaries.
    fn text[](bytes: &[u8]) -> &str { std::str::from_utf8(bytes).unwrap() }
    fn array[T, const N: usize](items: Vec<T>) -> [T; N] { items.try_into().ok().unwrap() }
    /// The same sequence as another type.
    fn view[S: AsRef<R> + ?Sized, R: ?Sized](sequence: &S) -> &R { sequence.as_ref() }
    fn view_mut[S: AsMut<R> + ?Sized, R: ?Sized](sequence: &mut S) -> &mut R { sequence.as_mut() }
    fn recast[S: Into<R>, R](sequence: S) -> R { sequence.into() }

    /// Indices and ranges must be in bounds.
    fn len[T](items: &[T]) -> usize { items.len() }
    fn element[T](items: &[T], index: usize) -> &T { &items[index] }
    fn element_mut['a, T](items: &mut [T], index: usize) -> &'a mut T { unsafe { &mut *(&raw mut items[index]) } }
    fn window[T](items: &[T], start: usize, length: usize) -> &[T] { &items[start..start + length] }
    fn window_mut['a, T](items: &mut [T], start: usize, length: usize) -> &'a mut [T] { unsafe { &mut *(&raw mut items[start..start + length]) } }
    /// Leaves new elements unset, and old ones undropped.
    fn set_len[T](vector: &mut Vec<T>, length: usize) -> () { vector.reserve(length); unsafe { vector.set_len(length) } }
    /// Moves in as many elements as there are, without dropping the old ones.
    fn overwrite[T](target: &mut [T], source: Vec<T>) -> () { target.iter_mut().zip(source).for_each(|(old, new)| write(old, new)) }
    /// Gives up if `make` may panic, have an effect or change what it captures. So it does not
    /// matter for which indices, how often or in what order the real function runs that code.
    fn generate[T, F: FnMut(usize) -> T](length: usize, make: F) -> Vec<T> { (0..length).map(make).collect() }
    fn sorted[T: Int](items: &[T]) -> Vec<T> { let mut copy = items.to_vec(); copy.sort(); copy }
    /// A table with `none` in every slot.
    fn no_slots[T](none: Option<T>) -> Vec<Option<T>> { Vec::new() }
    /// The slot that a table has for a key. The prover's tables have one for every key at once.
    fn slot['a, Q: Builtin + ?Sized, T](slots: &'a Vec<Option<T>>, key: &Q) -> &'a Option<T> { slots.get(position(key)).unwrap_or(&None) }
    fn slot_mut['a, Q: Builtin + ?Sized, T](slots: &'a mut Vec<Option<T>>, key: &Q) -> &'a mut Option<T> {
        slots.resize_with(slots.len().max(position(key) + 1), || None);
        &mut slots[position(key)]
    }
    /// Each entry of a table once, in an order that depends on `order` alone. The prover also
    /// knows that a sorted table's integer keys rise.
    fn listing[K, V](slots: &Vec<Option<(K, V)>>, length: usize, order: Order, is_sorted: bool) -> &[&(K, V)] {
        let entries = Vec::from_iter(slots.iter().flatten());
        assert_eq!(entries.len(), length);
        entries.leak()
    }
    /// Tells the prover something that is true of every real value.
    fn known[](truth: bool) -> () { assert!(truth) }
    /// Any value at all, of which `example` gives one.
    fn arbitrary[T, F: FnOnce() -> T](example: F) -> T { example() }
    /// A function of the key, about which the prover knows only that it meets the specification.
    fn specified[K, R, F: FnOnce(K) -> R, S: Fn(&R) -> bool](key: K, real: F, specification: S) -> R {
        let result = real(key);
        assert!(specification(&result), "a model's specification is wrong");
        result
    }
    /// Gives up if dropping a `T` may run any of the user's code.
    fn demand_inert[T]() -> () { () }
    /// Notes that a value which was to be dropped will not be. That is an effect if it has a
    /// destructor, and leaves what it borrows in a state that is not known.
    fn keep_from_dropping[T](value: T) -> T { value }
    /// Whether a `T` is copied bit for bit out of a `Source` where the documentation says that it
    /// is cloned.
    fn copies_for_clone[T, Source]() -> bool { false }
    /// Stands for code of the user's that the model does not follow.
    fn run_unseen[]() -> () { () }
    /// Gives up, so that the call is unknown.
    fn unmodelled[]() -> ! { unimplemented!("the model does not cover this case") }
}
