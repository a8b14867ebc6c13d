// The methods that run an iterator.

use std::ops::Range;

use super::integers::{self, Numeric};
use super::prim::{self, Builtin, Int, Plain};
use super::slices::{self, Items};
use super::sources::{Back, Counted, IntoWalk, Quiet, RangeInclusive, Walk};
use super::vectors;

#[doc(alias = "std::iter::Iterator::next")]
pub fn next<I: Walk>(iterator: &mut I) -> Option<I::Item> {
    iterator.step()
}

#[doc(alias = "std::iter::DoubleEndedIterator::next_back")]
pub fn next_back<I: Back>(iterator: &mut I) -> Option<I::Item> {
    iterator.step_back()
}

#[doc(alias = "std::iter::ExactSizeIterator::len")]
pub fn len<I: Counted>(iterator: &I) -> usize {
    prim::exact(iterator.remaining())
}

#[doc(alias = "std::iter::Iterator::all")]
pub fn all<I: Walk, F: FnMut(I::Item) -> bool>(iterator: &mut I, mut test: F) -> bool {
    iterator.walk(&mut test)
}

#[doc(alias = "std::iter::Iterator::any")]
pub fn any<I: Walk, F: FnMut(I::Item) -> bool>(iterator: &mut I, mut test: F) -> bool {
    !iterator.walk(&mut |item| !test(item))
}

#[doc(alias = "contract_prof_runtime::forall")]
pub fn forall<T: Plain + Builtin, J: IntoWalk, F: FnMut(T) -> bool>(source: J, test: F) -> bool
where
    J::Walker: Walk<Item = T>,
{
    all(&mut source.into_walk(), test)
}

/// The real one prints the item that fails, with the user's own `Debug`.
#[doc(alias = "contract_prof_runtime::forall")]
pub fn forall_printing<T: Plain, J: IntoWalk, F: FnMut(T) -> bool>(source: J, test: F) -> bool
where
    J::Walker: Walk<Item = T>,
{
    let holds = all(&mut source.into_walk(), test);
    if !holds {
        prim::run_unseen();
    }
    holds
}

#[doc(alias = "contract_prof_runtime::exists")]
pub fn exists<T: Plain, J: IntoWalk, F: FnMut(T) -> bool>(source: J, test: F) -> bool
where
    J::Walker: Walk<Item = T>,
{
    any(&mut source.into_walk(), test)
}

#[doc(alias = "std::iter::Iterator::for_each")]
pub fn for_each<I: Walk, F: FnMut(I::Item)>(mut iterator: I, mut visit: F) {
    iterator.walk(&mut |item| {
        visit(item);
        true
    });
}

#[doc(alias = "std::iter::Iterator::find_map")]
pub fn find_map<I: Walk, B, F: FnMut(I::Item) -> Option<B>>(
    iterator: &mut I,
    mut change: F,
) -> Option<B> {
    let mut found = None;
    iterator.walk(&mut |item| {
        let Some(value) = change(item) else {
            return true;
        };
        prim::write(&mut found, Some(value));
        false
    });
    found
}

#[doc(alias = "std::iter::Iterator::find")]
pub fn find<I: Walk, F: FnMut(&I::Item) -> bool>(iterator: &mut I, mut test: F) -> Option<I::Item> {
    find_map(iterator, |item| if test(&item) { Some(item) } else { None })
}

#[doc(alias = "std::iter::Iterator::position")]
pub fn position<I: Walk, F: FnMut(I::Item) -> bool>(
    iterator: &mut I,
    mut test: F,
) -> Option<usize> {
    let mut passed = 0usize;
    find_map(iterator, |item| {
        if test(item) {
            return Some(passed);
        }
        passed = prim::exact_add(passed, 1u8);
        None
    })
}

#[doc(alias = "std::iter::Iterator::rposition")]
pub fn rposition<I: Back + Counted, F: FnMut(I::Item) -> bool>(
    iterator: &mut I,
    mut test: F,
) -> Option<usize> {
    while let Some(item) = iterator.step_back() {
        if test(item) {
            return Some(len(iterator));
        }
    }
    None
}

#[doc(alias = "std::iter::Iterator::fold")]
pub fn fold<I: Walk, B, F: FnMut(B, I::Item) -> B>(iterator: I, mut total: B, mut add: F) -> B {
    for_each(iterator, |item| {
        let sum = add(prim::read(&total), item);
        prim::write(&mut total, sum);
    });
    total
}

#[doc(alias = "std::iter::Iterator::count")]
pub fn count<I: Walk>(iterator: I) -> usize {
    iterator.total()
}

#[doc(alias = "std::iter::Iterator::sum")]
pub fn sum<T: Int, N: Numeric<Int = T>, I: Walk<Item = N>>(iterator: I) -> T {
    fold(iterator, integers::number(0), |total: T, item| {
        integers::add(total, item)
    })
}

#[doc(alias = "std::iter::Iterator::product")]
pub fn product<T: Int, N: Numeric<Int = T>, I: Walk<Item = N>>(iterator: I) -> T {
    fold(iterator, integers::number(1), |total: T, item| {
        integers::mul(total, item)
    })
}

#[doc(alias = "std::iter::Iterator::last")]
pub fn last<I: Back + Counted>(mut iterator: I) -> Option<I::Item> {
    iterator.step_back()
}

/// A range's ends can be seen afterwards, and the real one moves even a start that is past the end.
#[doc(alias = "std::iter::Iterator::nth")]
pub fn nth_in_range<T: Int>(range: &mut Range<T>, index: usize) -> Option<T> {
    range.start = if (index as u128) < super::sources::extent(range) {
        prim::exact_add(range.start, index)
    } else {
        range.end
    };
    range.step()
}

#[doc(alias = "std::iter::Iterator::nth")]
pub fn nth<I: Counted>(iterator: &mut I, index: usize) -> Option<I::Item> {
    iterator.pass(super::compare::min(index as u128, iterator.remaining()));
    iterator.step()
}

/// A range, which finds its extremes at once however long it is.
pub trait Ascending: Back {}

impl<T: Int> Ascending for Range<T> {}
impl<T: Int> Ascending for RangeInclusive<T> {}

#[doc(alias = "std::iter::Iterator::max")]
pub fn max_in_range<I: Ascending>(mut range: I) -> Option<I::Item> {
    range.step_back()
}

#[doc(alias = "std::iter::Iterator::min")]
pub fn min_in_range<I: Ascending>(mut range: I) -> Option<I::Item> {
    range.step()
}

/// An item that none is beyond. Equal integers cannot be told apart, so any such item will do.
fn extreme<N: Numeric, I: Walk<Item = N>>(iterator: I, is_greatest: bool) -> Option<N> {
    let items = vectors::collect(iterator);
    let (at, length) = (
        |index| *prim::element(items.items(), index),
        slices::len(&items),
    );
    if length == 0 {
        return None;
    }
    let is_extreme = |index: &usize| {
        let bounds = |other| {
            if is_greatest {
                prim::at_most(at(other).value(), at(*index).value())
            } else {
                prim::at_most(at(*index).value(), at(other).value())
            }
        };
        *index < length && slices::every(0, length, bounds)
    };
    Some(at(prim::specified(
        (items.items(), is_greatest),
        |_| (0..length).find(is_extreme).unwrap(),
        is_extreme,
    )))
}

#[doc(alias = "std::iter::Iterator::max")]
pub fn max<N: Numeric, I: Walk<Item = N>>(iterator: I) -> Option<N> {
    extreme(iterator, true)
}

#[doc(alias = "std::iter::Iterator::min")]
pub fn min<N: Numeric, I: Walk<Item = N>>(iterator: I) -> Option<N> {
    extreme(iterator, false)
}

#[doc(alias = "std::iter::Iterator::is_sorted")]
pub fn is_sorted<N: Plain + PartialOrd, I: Quiet + Walk<Item = N>>(iterator: I) -> bool {
    slices::is_sorted(vectors::collect(iterator).items())
}

/// Whether the real one compares any items of runs of unequal length depends on their types.
#[doc(alias = "std::iter::Iterator::eq")]
pub fn eq<A, B, I, J, W>(iterator: I, other: J) -> bool
where
    A: PartialEq<B> + Plain,
    I: Quiet + Walk<Item = A>,
    J: IntoWalk<Walker = W>,
    W: Quiet + Walk<Item = B>,
{
    let (a, b) = (vectors::collect(iterator), vectors::collect(other));
    let is_same = |index| *prim::element(a.items(), index) == *prim::element(b.items(), index);
    let (length, other_length) = (slices::len(&a), slices::len(&b));
    prim::generate(super::compare::min(length, other_length), is_same);
    length == other_length && slices::every(0, length, is_same)
}
