// Ranges, and the iterators that chains start from. Each is a counter, so loops over it have a
// closed form.

use std::ops::{Range, RangeFrom};

use super::prim::{self, Int, Narrow, Scalar};
use super::slices::{Items, Slice};

/// An iterator that is modelled through and through. Once it has ended it stays so, since adaptors
/// differ in whether and how they step one after that.
pub trait Walk: Sized {
    #[doc(alias = "std::iter::Iterator::Item")]
    type Item;

    fn step(&mut self) -> Option<Self::Item>;

    /// Visits items until `visit` says no. True if it never did. An adaptor that skips items
    /// overrides this, so that the only loop is its source's.
    fn walk<F: FnMut(Self::Item) -> bool>(&mut self, visit: &mut F) -> bool {
        while let Some(item) = self.step() {
            if !visit(item) {
                return false;
            }
        }
        true
    }

    /// `Iterator::count`. The real one may answer without stepping, so it can overflow.
    fn total(self) -> usize {
        let count = super::consumers::fold(self, 0u128, |count, _| prim::exact_add(count, 1u8));
        if prim::fits::<usize, u128>(count) {
            prim::exact(count)
        } else {
            prim::arbitrary::<Option<usize>, _>(|| None).unwrap()
        }
    }
}

/// One that runs none of the user's code, so it does not matter how often it is stepped.
pub trait Quiet: Walk {}

/// One that can be stepped from its end.
pub trait Back: Walk {
    fn step_back(&mut self) -> Option<Self::Item>;
}

/// A quiet one that knows its length, which fits `usize`, and can pass over items at once.
pub trait Counted: Quiet {
    fn remaining(&self) -> u128;
    /// `count` is at most what remains.
    fn pass(&mut self, count: u128);
}

pub trait IntoWalk {
    #[doc(alias = "std::iter::IntoIterator::IntoIter")]
    type Walker: Walk;
    fn into_walk(self) -> Self::Walker;
}

#[doc(alias = "std::iter::IntoIterator::into_iter")]
pub fn already_an_iterator<I>(iterator: I) -> I {
    iterator
}

#[doc(alias = "std::iter::IntoIterator::into_iter")]
pub fn into_iter<J: IntoWalk>(source: J) -> J::Walker {
    source.into_walk()
}

impl<I: Walk> IntoWalk for I {
    type Walker = I;
    fn into_walk(self) -> I {
        self
    }
}

impl<I: Walk> Walk for &mut I {
    type Item = I::Item;
    fn step(&mut self) -> Option<I::Item> {
        I::step(*self)
    }
}

impl<T: Int> Walk for Range<T> {
    type Item = T;
    fn step(&mut self) -> Option<T> {
        let item = self.start;
        if !prim::less(item, self.end) {
            return None;
        }
        self.start = prim::exact_add(item, 1u8);
        Some(item)
    }

    fn total(self) -> usize {
        checked_count(extent(&self))
    }
}

impl<T: Int> Quiet for Range<T> {}

impl<T: Int> Back for Range<T> {
    fn step_back(&mut self) -> Option<T> {
        if !prim::less(self.start, self.end) {
            return None;
        }
        self.end = prim::exact_sub(self.end, 1u8);
        Some(self.end)
    }
}

/// How many values a range holds.
pub fn extent<T: Int>(range: &Range<T>) -> u128 {
    if prim::at_most(range.start, range.end) {
        prim::distance(range.start, range.end)
    } else {
        0
    }
}

fn checked_count(count: u128) -> usize {
    assert!(prim::fits::<usize, u128>(count));
    prim::exact(count)
}

impl<T: Narrow> Counted for Range<T> {
    fn remaining(&self) -> u128 {
        extent(self)
    }

    fn pass(&mut self, count: u128) {
        self.start = prim::exact_add(self.start, count);
    }
}

#[doc(alias = "std::ops::Range::contains")]
pub fn range_contains<T: Scalar>(range: &Range<T>, value: &T) -> bool {
    prim::at_most(range.start, *value) && prim::less(*value, range.end)
}

#[doc(alias = "std::ops::RangeFrom::contains")]
pub fn range_from_contains<T: Scalar>(range: &RangeFrom<T>, value: &T) -> bool {
    prim::at_most(range.start, *value)
}

#[doc(alias = "std::ops::Range::is_empty")]
pub fn range_is_empty<T: Scalar>(range: &Range<T>) -> bool {
    !prim::less(range.start, range.end)
}

/// It counts the items taken from each end, since its start cannot move past the type's last value.
#[doc(alias = "std::ops::RangeInclusive")]
pub struct RangeInclusive<T> {
    start: T,
    end: T,
    taken: (u128, u128),
}

impl<T: Copy> RangeInclusive<T> {
    /// Its ends, if it has never been stepped.
    pub fn untouched(&self) -> (T, T) {
        if self.taken.0 != 0 || self.taken.1 != 0 {
            prim::unmodelled()
        } else {
            (self.start, self.end)
        }
    }
}

#[doc(alias = "std::ops::RangeInclusive::new")]
pub fn inclusive<T>(start: T, end: T) -> RangeInclusive<T> {
    RangeInclusive {
        start,
        end,
        taken: (0, 0),
    }
}

#[doc(alias = "std::ops::RangeInclusive::contains")]
pub fn inclusive_contains<T: Scalar>(range: &RangeInclusive<T>, value: &T) -> bool {
    let (start, end) = range.untouched();
    prim::at_most(start, *value) && prim::at_most(*value, end)
}

impl<T: Int> RangeInclusive<T> {
    fn has_more(&self) -> bool {
        prim::at_most(self.start, self.end)
            && prim::exact_add(self.taken.0, self.taken.1) <= prim::distance(self.start, self.end)
    }
}

impl<T: Int> Walk for RangeInclusive<T> {
    type Item = T;
    fn step(&mut self) -> Option<T> {
        if !self.has_more() {
            return None;
        }
        let item = prim::exact_add(self.start, self.taken.0);
        self.taken.0 = prim::exact_add(self.taken.0, 1u8);
        Some(item)
    }

    fn total(self) -> usize {
        if !self.has_more() {
            return 0;
        }
        let taken = prim::exact_add(self.taken.0, self.taken.1);
        let steps = prim::exact_sub(prim::distance(self.start, self.end), taken);
        assert!(steps < usize::MAX as u128);
        prim::exact_add(prim::exact(steps), 1u8)
    }
}

impl<T: Int> Quiet for RangeInclusive<T> {}

impl<T: Int> Back for RangeInclusive<T> {
    fn step_back(&mut self) -> Option<T> {
        if !self.has_more() {
            return None;
        }
        let item = prim::exact_sub(self.end, self.taken.1);
        self.taken.1 = prim::exact_add(self.taken.1, 1u8);
        Some(item)
    }
}

#[doc(alias = "std::slice::Iter")]
pub struct Iter<'a, T> {
    items: &'a [T],
    indices: Range<usize>,
}

#[doc(alias = "std::slice::IterMut")]
pub struct IterMut<'a, T> {
    items: &'a mut [T],
    indices: Range<usize>,
}

#[doc(alias = "std::slice::Windows")]
pub struct Windows<'a, T> {
    items: &'a [T],
    size: usize,
    indices: Range<usize>,
}

#[doc(alias = "std::slice::Chunks")]
pub struct Chunks<'a, T> {
    items: &'a [T],
    size: usize,
    indices: Range<usize>,
}

#[doc(alias = "std::slice::ChunksExact")]
pub struct ChunksExact<'a, T> {
    items: &'a [T],
    size: usize,
    indices: Range<usize>,
}

/// Dropping it counts as dropping all of the items, which can only add effects.
#[doc(alias = "std::vec::IntoIter")]
pub struct IntoIter<T> {
    items: Vec<T>,
    indices: Range<usize>,
}

#[doc(alias = "std::array::IntoIter")]
pub struct ArrayIntoIter<T, const N: usize> {
    items: [T; N],
    indices: Range<usize>,
}

indexed! {
    ['a, T] Iter<'a, T> => &'a T, |own, index| prim::element(own.items, index);
    ['a, T] IterMut<'a, T> => &'a mut T, |own, index| prim::element_mut(own.items, index);
    ['a, T] Windows<'a, T> => &'a [T], |own, index| prim::window(own.items, index, own.size);
    ['a, T] ChunksExact<'a, T> => &'a [T], |own, index| prim::window(own.items, prim::exact_mul(index, own.size), own.size);
    ['a, T] Chunks<'a, T> => &'a [T], |own, index| {
        let start = prim::exact_mul(index, own.size);
        prim::window(own.items, start, super::compare::min(own.size, prim::exact_sub(prim::len(own.items), start)))
    };
    [T] IntoIter<T> => T, |own, index| prim::read(prim::element(own.items.items(), index));
    [T, const N: usize] ArrayIntoIter<T, N> => T, |own, index| prim::read(prim::element(own.items.items(), index));
}

counted! {
    [T] Iter<'_, T>;
    [T] IterMut<'_, T>;
    [T] Windows<'_, T>;
    [T] Chunks<'_, T>;
    [T] ChunksExact<'_, T>;
    [T: prim::Plain] IntoIter<T>;
    [T: prim::Plain, const N: usize] ArrayIntoIter<T, N>;
}

#[doc(alias = "std::slice::iter")]
pub fn iter<T>(items: &[T]) -> Iter<'_, T> {
    Iter {
        items,
        indices: 0..prim::len(items),
    }
}

#[doc(alias = "std::slice::iter_mut")]
pub fn iter_mut<T>(items: &mut [T]) -> IterMut<'_, T> {
    IterMut {
        indices: 0..prim::len(items),
        items,
    }
}

#[doc(alias = "std::slice::windows")]
pub fn windows<T>(items: &[T], size: usize) -> Windows<'_, T> {
    assert!(size > 0);
    let overlap = prim::exact_sub(size, 1u8);
    Windows {
        items,
        size,
        indices: 0..if overlap <= prim::len(items) {
            prim::exact_sub(prim::len(items), overlap)
        } else {
            0
        },
    }
}

#[doc(alias = "std::slice::chunks")]
pub fn chunks<T>(items: &[T], size: usize) -> Chunks<'_, T> {
    Chunks {
        items,
        size,
        indices: 0..super::integers::div_ceil(prim::len(items), size),
    }
}

#[doc(alias = "std::slice::chunks_exact")]
pub fn chunks_exact<T>(items: &[T], size: usize) -> ChunksExact<'_, T> {
    ChunksExact {
        items,
        size,
        indices: 0..prim::len(items) / size,
    }
}

#[doc(alias = "std::clone::Clone::clone")]
pub fn clone_iter<'a, T>(iterator: &Iter<'a, T>) -> Iter<'a, T> {
    prim::read(iterator)
}

macro_rules! borrowed {
    ($([$($generics:tt)*] $sequence:ty;)*) => {$(
        impl<'a, $($generics)*> IntoWalk for &'a $sequence {
            type Walker = Iter<'a, T>;
            fn into_walk(self) -> Iter<'a, T> {
                iter(<$sequence>::items(self))
            }
        }

        impl<'a, $($generics)*> IntoWalk for &'a mut $sequence {
            type Walker = IterMut<'a, T>;
            fn into_walk(self) -> IterMut<'a, T> {
                iter_mut(self.items_mut())
            }
        }
    )*};
}

borrowed! {
    [T] [T];
    [T] Vec<T>;
    [T, const N: usize] [T; N];
}

impl<T> IntoWalk for Vec<T> {
    type Walker = IntoIter<T>;
    fn into_walk(self) -> IntoIter<T> {
        IntoIter {
            indices: 0..super::slices::len(&self),
            items: self,
        }
    }
}

impl<T, const N: usize> IntoWalk for [T; N] {
    type Walker = ArrayIntoIter<T, N>;
    fn into_walk(self) -> ArrayIntoIter<T, N> {
        ArrayIntoIter {
            items: self,
            indices: 0..N,
        }
    }
}
