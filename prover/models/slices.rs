// Slices and arrays.

use std::cmp::Ordering;
use std::ops::{Range, RangeFrom, RangeFull, RangeTo, RangeToInclusive};

use super::prim::{self, Int, Plain};
use super::sources::RangeInclusive;

/// A type of the standard library that is a run of elements.
pub trait Items {
    type Item;
    fn items(&self) -> &[Self::Item];
}

/// One that is indexed as a slice is.
pub trait Slice: Items {
    fn items_mut(&mut self) -> &mut [Self::Item];
}

impl<T> Items for [T] {
    type Item = T;
    fn items(&self) -> &[T] {
        self
    }
}

impl<T> Slice for [T] {
    fn items_mut(&mut self) -> &mut [T] {
        self
    }
}

impl<T, const N: usize> Items for [T; N] {
    type Item = T;
    fn items(&self) -> &[T] {
        self
    }
}

impl<T, const N: usize> Slice for [T; N] {
    fn items_mut(&mut self) -> &mut [T] {
        self
    }
}

impl<T> Items for Vec<T> {
    type Item = T;
    fn items(&self) -> &[T] {
        prim::view(self)
    }
}

impl<T> Slice for Vec<T> {
    fn items_mut(&mut self) -> &mut [T] {
        prim::view_mut(self)
    }
}

impl<S: Items + ?Sized> Items for &S {
    type Item = S::Item;
    fn items(&self) -> &[S::Item] {
        S::items(*self)
    }
}

/// The first index in `from..to` that passes the test.
pub fn first_index<F: FnMut(usize) -> bool>(
    mut from: usize,
    to: usize,
    mut test: F,
) -> Option<usize> {
    while from < to {
        if test(from) {
            return Some(from);
        }
        from = prim::exact_add(from, 1u8);
    }
    None
}

pub fn every<F: FnMut(usize) -> bool>(from: usize, to: usize, mut test: F) -> bool {
    matches!(first_index(from, to, |index| !test(index)), None)
}

/// A range of indices.
pub trait Span {
    /// Its start and length, if it lies within a sequence of this length.
    fn within(self, length: usize) -> Option<(usize, usize)>;
}

impl Span for Range<usize> {
    fn within(self, length: usize) -> Option<(usize, usize)> {
        if self.start <= self.end && self.end <= length {
            Some((self.start, prim::exact_sub(self.end, self.start)))
        } else {
            None
        }
    }
}

impl Span for RangeFrom<usize> {
    fn within(self, length: usize) -> Option<(usize, usize)> {
        (self.start..length).within(length)
    }
}

impl Span for RangeTo<usize> {
    fn within(self, length: usize) -> Option<(usize, usize)> {
        (0..self.end).within(length)
    }
}

impl Span for RangeFull {
    fn within(self, length: usize) -> Option<(usize, usize)> {
        Some((0, length))
    }
}

impl Span for RangeToInclusive<usize> {
    fn within(self, length: usize) -> Option<(usize, usize)> {
        if self.end < length {
            Some((0, prim::exact_add(self.end, 1u8)))
        } else {
            None
        }
    }
}

impl Span for RangeInclusive<usize> {
    fn within(self, length: usize) -> Option<(usize, usize)> {
        let (start, end) = self.untouched();
        if end < length {
            (start..prim::exact_add(end, 1u8)).within(length)
        } else {
            None
        }
    }
}

#[doc(
    alias = "std::ops::Deref::deref",
    alias = "std::convert::AsRef::as_ref",
    alias = "std::borrow::Borrow::borrow"
)]
#[doc(alias = "std::vec::Vec::as_slice", alias = "std::array::as_slice")]
pub fn as_slice<T, S: Slice + Items<Item = T> + ?Sized>(sequence: &S) -> &[T] {
    sequence.items()
}

#[doc(
    alias = "std::ops::DerefMut::deref_mut",
    alias = "std::convert::AsMut::as_mut",
    alias = "std::vec::Vec::as_mut_slice"
)]
pub fn as_mut_slice<T, S: Slice + Items<Item = T> + ?Sized>(sequence: &mut S) -> &mut [T] {
    sequence.items_mut()
}

#[doc(
    alias = "std::slice::len",
    alias = "std::vec::Vec::len",
    alias = "std::str::len",
    alias = "std::string::String::len"
)]
pub fn len<S: Items + ?Sized>(sequence: &S) -> usize {
    prim::len(sequence.items())
}

#[doc(
    alias = "std::slice::is_empty",
    alias = "std::vec::Vec::is_empty",
    alias = "std::str::is_empty",
    alias = "std::string::String::is_empty"
)]
pub fn is_empty<S: Items + ?Sized>(sequence: &S) -> bool {
    len(sequence) == 0
}

#[doc(alias = "std::slice::get")]
pub fn get<T>(items: &[T], index: usize) -> Option<&T> {
    if index < prim::len(items) {
        Some(prim::element(items, index))
    } else {
        None
    }
}

#[doc(alias = "std::slice::get_mut")]
pub fn get_mut<T>(items: &mut [T], index: usize) -> Option<&mut T> {
    if index < prim::len(items) {
        Some(prim::element_mut(items, index))
    } else {
        None
    }
}

#[doc(alias = "std::slice::get")]
pub fn get_span<T, R: Span>(items: &[T], span: R) -> Option<&[T]> {
    let Some((start, length)) = span.within(prim::len(items)) else {
        return None;
    };
    Some(prim::window(items, start, length))
}

#[doc(alias = "std::ops::Index::index", alias = "std::slice::get_unchecked")]
pub fn index<S: Slice + ?Sized>(sequence: &S, index: usize) -> &S::Item {
    &sequence.items()[index]
}

#[doc(
    alias = "std::ops::IndexMut::index_mut",
    alias = "std::slice::get_unchecked_mut"
)]
pub fn index_mut<S: Slice + ?Sized>(sequence: &mut S, index: usize) -> &mut S::Item {
    &mut sequence.items_mut()[index]
}

#[doc(alias = "std::ops::Index::index", alias = "std::slice::get_unchecked")]
pub fn index_span<S: Slice + ?Sized, R: Span>(sequence: &S, span: R) -> &[S::Item] {
    let Some((start, length)) = span.within(len(sequence)) else {
        panic!()
    };
    prim::window(sequence.items(), start, length)
}

#[doc(
    alias = "std::ops::IndexMut::index_mut",
    alias = "std::slice::get_unchecked_mut"
)]
pub fn index_span_mut<S: Slice + ?Sized, R: Span>(sequence: &mut S, span: R) -> &mut [S::Item] {
    let Some((start, length)) = span.within(len(sequence)) else {
        panic!()
    };
    prim::window_mut(sequence.items_mut(), start, length)
}

#[doc(alias = "std::slice::first")]
pub fn first<T>(items: &[T]) -> Option<&T> {
    get(items, 0)
}

#[doc(alias = "std::slice::last")]
pub fn last<T>(items: &[T]) -> Option<&T> {
    if let [.., last] = items {
        Some(last)
    } else {
        None
    }
}

#[doc(alias = "std::slice::first_mut")]
pub fn first_mut<T>(items: &mut [T]) -> Option<&mut T> {
    get_mut(items, 0)
}

#[doc(alias = "std::slice::last_mut")]
pub fn last_mut<T>(items: &mut [T]) -> Option<&mut T> {
    if let [.., last] = items {
        Some(last)
    } else {
        None
    }
}

#[doc(alias = "std::slice::split_first")]
pub fn split_first<T>(items: &[T]) -> Option<(&T, &[T])> {
    if let [first, rest @ ..] = items {
        Some((first, rest))
    } else {
        None
    }
}

#[doc(alias = "std::slice::split_last")]
pub fn split_last<T>(items: &[T]) -> Option<(&T, &[T])> {
    if let [rest @ .., last] = items {
        Some((last, rest))
    } else {
        None
    }
}

#[doc(alias = "std::slice::split_at")]
pub fn split_at<T>(items: &[T], middle: usize) -> (&[T], &[T]) {
    (index_span(items, ..middle), index_span(items, middle..))
}

#[doc(alias = "std::slice::split_at_mut")]
pub fn split_at_mut<T>(items: &mut [T], middle: usize) -> (&mut [T], &mut [T]) {
    let length = prim::len(items);
    assert!(middle <= length);
    (
        prim::window_mut(items, 0, middle),
        prim::window_mut(items, middle, prim::exact_sub(length, middle)),
    )
}

#[doc(alias = "std::slice::contains")]
pub fn contains<T: PartialEq>(items: &[T], wanted: &T) -> bool {
    !every(0, prim::len(items), |index| {
        !(*prim::element(items, index) == *wanted)
    })
}

#[doc(alias = "std::slice::starts_with")]
pub fn starts_with<T: PartialEq>(items: &[T], start: &[T]) -> bool {
    prim::len(start) <= prim::len(items)
        && super::compare::eq_items(start, prim::window(items, 0, prim::len(start)))
}

#[doc(alias = "std::slice::ends_with")]
pub fn ends_with<T: PartialEq>(items: &[T], end: &[T]) -> bool {
    let (length, own) = (prim::len(items), prim::len(end));
    own <= length
        && super::compare::eq_items(end, prim::window(items, prim::exact_sub(length, own), own))
}

/// The real one looks at whole blocks at a time, so comparing any pair must be harmless.
#[doc(alias = "std::slice::is_sorted")]
pub fn is_sorted<T: PartialOrd>(items: &[T]) -> bool {
    let is_in_order =
        |index| *prim::element(items, prim::exact_sub(index, 1u8)) <= *prim::element(items, index);
    prim::generate(prim::len(items), |index| index == 0 || is_in_order(index));
    every(1, prim::len(items), is_in_order)
}

#[doc(alias = "std::slice::is_sorted_by")]
pub fn is_sorted_by<'a, T, F: FnMut(&'a T, &'a T) -> bool>(
    items: &'a [T],
    mut are_in_order: F,
) -> bool {
    every(1, prim::len(items), |index| {
        are_in_order(
            prim::element(items, prim::exact_sub(index, 1u8)),
            prim::element(items, index),
        )
    })
}

/// What a binary search finds, given how each element compares with its target.
fn search(orderings: Vec<Ordering>) -> Result<usize, usize> {
    let (at, length) = (
        |index| *prim::element(orderings.items(), index) as i8,
        len(&orderings),
    );
    prim::specified(
        orderings.items(),
        |orderings| orderings.binary_search_by(|ordering| *ordering),
        |found| match *found {
            Ok(index) => index < length && at(index) == 0,
            Err(index) => {
                index <= length
                    && (index == 0 || at(index - 1) < 0)
                    && (index == length || at(index) > 0)
            }
        },
    )
}

#[doc(alias = "std::slice::binary_search")]
pub fn binary_search<T: super::compare::Ordered>(items: &[T], target: &T) -> Result<usize, usize> {
    search(prim::generate(prim::len(items), |index| {
        prim::element(items, index).order(target)
    }))
}

/// Like any closure given to `generate`, `compare` must turn out not to panic or have effects.
#[doc(alias = "std::slice::binary_search_by")]
pub fn binary_search_by<'a, T, F: FnMut(&'a T) -> Ordering>(
    items: &'a [T],
    mut compare: F,
) -> Result<usize, usize> {
    search(prim::generate(prim::len(items), |index| {
        compare(prim::element(items, index))
    }))
}

#[doc(alias = "std::slice::partition_point")]
pub fn partition_point<T, F: FnMut(&T) -> bool>(items: &[T], mut is_before: F) -> usize {
    let (Ok(index) | Err(index)) = binary_search_by(items, |item| {
        if is_before(item) {
            Ordering::Less
        } else {
            Ordering::Greater
        }
    });
    index
}

/// Moves the elements about: the one at each index comes from where `source` says.
pub fn rearrange<T, F: Fn(usize) -> usize>(items: &mut [T], source: F) {
    let old: &[T] = items;
    let new = prim::generate(prim::len(old), |index| {
        prim::read(prim::element(old, source(index)))
    });
    prim::overwrite(items, new);
}

#[doc(alias = "std::slice::swap")]
pub fn swap<T>(items: &mut [T], a: usize, b: usize) {
    let (first, second) = (prim::read(&items[a]), prim::read(&items[b]));
    prim::write(prim::element_mut(items, a), second);
    prim::write(prim::element_mut(items, b), first);
}

#[doc(alias = "std::slice::reverse")]
pub fn reverse<T>(items: &mut [T]) {
    let length = prim::len(items);
    rearrange(items, |index| {
        prim::exact_sub(prim::exact_sub(length, index), 1u8)
    });
}

#[doc(alias = "std::slice::rotate_left")]
pub fn rotate_left<T>(items: &mut [T], by: usize) {
    assert!(by <= prim::len(items));
    let seam = prim::exact_sub(prim::len(items), by);
    rearrange(items, |index| {
        if index < seam {
            prim::exact_add(index, by)
        } else {
            prim::exact_sub(index, seam)
        }
    });
}

#[doc(alias = "std::slice::rotate_right")]
pub fn rotate_right<T>(items: &mut [T], by: usize) {
    assert!(by <= prim::len(items));
    rotate_left(items, prim::exact_sub(prim::len(items), by));
}

#[doc(alias = "std::slice::sort", alias = "std::slice::sort_unstable")]
pub fn sort<T: Int>(items: &mut [T]) {
    let sorted = prim::sorted(items);
    prim::overwrite(items, sorted);
}

#[doc(alias = "std::slice::copy_from_slice")]
pub fn copy_from_slice<T: Copy>(items: &mut [T], source: &[T]) {
    assert!(prim::len(items) == prim::len(source));
    prim::overwrite(
        items,
        prim::generate(prim::len(source), |index| *prim::element(source, index)),
    );
}

#[doc(alias = "std::slice::fill")]
pub fn fill<T: Plain>(items: &mut [T], value: T) {
    prim::overwrite(
        items,
        prim::generate(prim::len(items), |_| super::convert::copy(&value)),
    );
}
