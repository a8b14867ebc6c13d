// `Vec`. Running out of memory as it grows is outside the promise.

use super::prim::{self, Plain};
use super::slices::{self, Items, Slice, Span, len};
use super::sources::{IntoWalk, Walk};

#[doc(alias = "std::vec::Vec::new", alias = "std::default::Default::default")]
pub fn new<T>() -> Vec<T> {
    prim::generate(0, |_| prim::unmodelled())
}

#[doc(alias = "std::vec::Vec::with_capacity")]
pub fn with_capacity<T>(capacity: usize) -> Vec<T> {
    assert!(prim::can_allocate::<T>(capacity));
    new()
}

#[doc(
    alias = "std::vec::Vec::reserve",
    alias = "std::vec::Vec::reserve_exact"
)]
pub fn reserve<T>(vector: &mut Vec<T>, more: usize) {
    let (total, overflowed) = prim::overflowing_add(len(vector), more);
    assert!(!overflowed && prim::can_allocate::<T>(total));
}

#[doc(alias = "std::vec::from_elem")]
pub fn from_elem<T: Plain>(value: T, count: usize) -> Vec<T> {
    assert!(prim::can_allocate::<T>(count));
    prim::generate(count, |_| super::convert::copy(&value))
}

/// The real one moves the value into the last place, and clones it for the others.
#[doc(alias = "std::vec::from_elem")]
pub fn from_elem_by_cloning<T: Clone>(value: T, count: usize) -> Vec<T> {
    assert!(prim::can_allocate::<T>(count));
    let vector = prim::generate(count, |index| {
        if prim::exact_add(index, 1u8) == count {
            prim::read(&value)
        } else {
            super::convert::duplicate::<T, T>(&value)
        }
    });
    if count > 0 {
        prim::forget(value);
    }
    vector
}

#[doc(alias = "std::slice::into_vec", alias = "std::convert::From::from")]
pub fn from_array<T, const N: usize>(array: [T; N]) -> Vec<T> {
    prim::recast(array)
}

#[doc(
    alias = "std::slice::to_vec",
    alias = "std::borrow::ToOwned::to_owned",
    alias = "std::convert::From::from"
)]
pub fn to_vec<T: Clone>(items: &[T]) -> Vec<T> {
    duplicates::<T, &[T]>(items)
}

pub fn duplicates<T: Clone, Source>(items: &[T]) -> Vec<T> {
    prim::generate(prim::len(items), |index| {
        super::convert::duplicate::<T, Source>(prim::element(items, index))
    })
}

#[doc(alias = "std::clone::Clone::clone")]
pub fn clone<T: Clone>(vector: &Vec<T>) -> Vec<T> {
    to_vec(vector.items())
}

#[doc(alias = "std::vec::Vec::push")]
pub fn push<T>(vector: &mut Vec<T>, value: T) {
    let length = len(vector);
    prim::set_len(vector, prim::exact_add(length, 1u8));
    prim::write(prim::element_mut(vector.items_mut(), length), value);
}

#[doc(alias = "std::vec::Vec::pop")]
pub fn pop<T>(vector: &mut Vec<T>) -> Option<T> {
    if len(vector) == 0 {
        return None;
    }
    let last = prim::exact_sub(len(vector), 1u8);
    let value = prim::read(prim::element(vector.items(), last));
    prim::set_len(vector, last);
    Some(value)
}

#[doc(alias = "std::vec::Vec::insert")]
pub fn insert<T>(vector: &mut Vec<T>, at: usize, value: T) {
    assert!(at <= len(vector));
    prim::set_len(vector, prim::exact_add(len(vector), 1u8));
    slices::rearrange(vector.items_mut(), |index| {
        if index <= at {
            index
        } else {
            prim::exact_sub(index, 1u8)
        }
    });
    prim::write(prim::element_mut(vector.items_mut(), at), value);
}

/// Takes out a range that is in bounds.
pub fn cut<T>(vector: &mut Vec<T>, start: usize, count: usize) -> Vec<T> {
    let old = vector.items();
    let moved = |index| prim::read(prim::element(old, index));
    let taken = prim::generate(count, |index| moved(prim::exact_add(index, start)));
    let kept = prim::generate(prim::exact_sub(prim::len(old), count), |index| {
        moved(if index < start {
            index
        } else {
            prim::exact_add(index, count)
        })
    });
    prim::write(vector, kept);
    taken
}

#[doc(alias = "std::vec::Vec::remove")]
pub fn remove<T>(vector: &mut Vec<T>, at: usize) -> T {
    let value = prim::read(slices::index(vector, at));
    prim::forget(cut(vector, at, 1));
    value
}

#[doc(alias = "std::vec::Vec::swap_remove")]
pub fn swap_remove<T>(vector: &mut Vec<T>, at: usize) -> T {
    assert!(at < len(vector));
    let last = prim::exact_sub(len(vector), 1u8);
    slices::swap(vector.items_mut(), at, last);
    super::options::unwrap(pop(vector))
}

#[doc(alias = "std::vec::Vec::split_off")]
pub fn split_off<T>(vector: &mut Vec<T>, at: usize) -> Vec<T> {
    let Some((start, count)) = (at..).within(len(vector)) else {
        panic!()
    };
    let tail = prim::generate(count, |index| {
        prim::read(prim::element(vector.items(), prim::exact_add(index, start)))
    });
    prim::set_len(vector, start);
    tail
}

#[doc(alias = "std::vec::Vec::truncate")]
pub fn truncate<T>(vector: &mut Vec<T>, length: usize) {
    if length < len(vector) {
        split_off(vector, length);
    }
}

#[doc(alias = "std::vec::Vec::clear")]
pub fn clear<T>(vector: &mut Vec<T>) {
    split_off(vector, 0);
}

pub fn join<T>(vector: &mut Vec<T>, tail: Vec<T>) {
    let (old, new) = (vector.items(), tail.items());
    let seam = prim::len(old);
    let source = |index| {
        if index < seam {
            prim::element(old, index)
        } else {
            prim::element(new, prim::exact_sub(index, seam))
        }
    };
    let joined = prim::generate(prim::exact_add(seam, prim::len(new)), |index| {
        prim::read(source(index))
    });
    prim::write(vector, joined);
    prim::forget(tail);
}

#[doc(alias = "std::vec::Vec::append")]
pub fn append<T>(vector: &mut Vec<T>, other: &mut Vec<T>) {
    join(vector, super::convert::replace(other, new()));
}

#[doc(alias = "std::vec::Vec::extend_from_slice")]
pub fn extend_from_slice<T: Clone>(vector: &mut Vec<T>, items: &[T]) {
    join(vector, to_vec(items));
}

#[doc(alias = "std::vec::Vec::resize")]
pub fn resize<T: Plain>(vector: &mut Vec<T>, length: usize, value: T) {
    assert!(prim::can_allocate::<T>(length));
    if length <= len(vector) {
        truncate(vector, length)
    } else {
        join(
            vector,
            from_elem(value, prim::exact_sub(length, len(vector))),
        )
    }
}

#[doc(alias = "std::iter::Extend::extend")]
pub fn extend<T, J: IntoWalk>(vector: &mut Vec<T>, source: J)
where
    J::Walker: Walk<Item = T>,
{
    super::consumers::for_each(source.into_walk(), |item| push(vector, item));
}

#[doc(alias = "std::iter::Extend::extend")]
pub fn extend_by_copying<'a, T: Copy + 'a, J: IntoWalk>(vector: &mut Vec<T>, source: J)
where
    J::Walker: Walk<Item = &'a T>,
{
    super::consumers::for_each(source.into_walk(), |item| push(vector, *item));
}

#[doc(
    alias = "std::iter::Iterator::collect",
    alias = "std::iter::FromIterator::from_iter"
)]
pub fn collect<T, J: IntoWalk>(source: J) -> Vec<T>
where
    J::Walker: Walk<Item = T>,
{
    let mut vector = new();
    extend(&mut vector, source);
    vector
}

#[doc(alias = "std::slice::concat")]
pub fn concat<T: Clone, S: Items<Item = T>>(parts: &[S]) -> Vec<T> {
    let mut vector = new();
    super::consumers::for_each(super::sources::iter(parts), |part| {
        extend_from_slice(&mut vector, part.items())
    });
    vector
}

/// A panic would leave the real vector half done, so `keeps` must be harmless.
#[doc(alias = "std::vec::Vec::retain")]
pub fn retain<T, F: FnMut(&T) -> bool>(vector: &mut Vec<T>, mut keeps: F) {
    prim::demand_inert::<T>();
    let verdicts = prim::generate(len(vector), |index| {
        keeps(prim::element(vector.items(), index))
    });
    let mut kept = new();
    super::consumers::for_each(0..len(vector), |index| {
        if *prim::element(verdicts.items(), index) {
            push(&mut kept, prim::read(prim::element(vector.items(), index)));
        }
    });
    prim::write(vector, kept);
}
