// The provided methods of `Iterator`, for the user's own iterators.
//
// Those that stop early are built on `try_fold`, which no stable code can override. The rest are
// built on `fold`, which it can.

use super::adaptors::{Enumerate, Map};
use super::prim::{self, Int};
use super::sources::Walk;
use super::{consumers, integers};

struct Own<'a, I>(&'a mut I);

impl<I: Iterator> Walk for Own<'_, I> {
    type Item = <I as Iterator>::Item;
    fn step(&mut self) -> Option<I::Item> {
        I::next(self.0)
    }
}

#[doc(alias = "std::iter::Iterator::next")]
pub fn next_through<I: Iterator>(iterator: &mut &mut I) -> Option<I::Item> {
    I::next(*iterator)
}

#[doc(alias = "std::iter::Iterator::by_ref", alias = "provided")]
pub fn by_ref<I>(iterator: &mut I) -> &mut I {
    iterator
}

#[doc(alias = "std::iter::Iterator::enumerate", alias = "provided")]
pub fn enumerate<I: Iterator>(inner: I) -> Enumerate<I> {
    Enumerate { inner, count: 0 }
}

#[doc(alias = "std::iter::Iterator::next")]
pub fn next_enumerated<I: Iterator>(iterator: &mut Enumerate<I>) -> Option<(usize, I::Item)> {
    let (Some(item), index) = (I::next(&mut iterator.inner), iterator.count) else {
        return None;
    };
    iterator.count = integers::add(index, 1usize);
    Some((index, item))
}

#[doc(alias = "std::iter::Iterator::map", alias = "provided")]
pub fn map<I: Iterator, B, F: FnMut(I::Item) -> B>(inner: I, change: F) -> Map<I, F> {
    Map { inner, change }
}

#[doc(alias = "std::iter::Iterator::next")]
pub fn next_mapped<I: Iterator, B, F: FnMut(I::Item) -> B>(iterator: &mut Map<I, F>) -> Option<B> {
    let Some(item) = I::next(&mut iterator.inner) else {
        return None;
    };
    Some((iterator.change)(item))
}

#[doc(alias = "std::iter::Iterator::all", alias = "provided")]
pub fn all<I: Iterator, F: FnMut(I::Item) -> bool>(iterator: &mut I, test: F) -> bool {
    consumers::all(&mut Own(iterator), test)
}

#[doc(alias = "std::iter::Iterator::any", alias = "provided")]
pub fn any<I: Iterator, F: FnMut(I::Item) -> bool>(iterator: &mut I, test: F) -> bool {
    consumers::any(&mut Own(iterator), test)
}

#[doc(alias = "std::iter::Iterator::find", alias = "provided")]
pub fn find<I: Iterator, F: FnMut(&I::Item) -> bool>(iterator: &mut I, test: F) -> Option<I::Item> {
    consumers::find(&mut Own(iterator), test)
}

#[doc(alias = "std::iter::Iterator::find_map", alias = "provided")]
pub fn find_map<I: Iterator, B, F: FnMut(I::Item) -> Option<B>>(
    iterator: &mut I,
    change: F,
) -> Option<B> {
    consumers::find_map(&mut Own(iterator), change)
}

#[doc(alias = "std::iter::Iterator::position", alias = "provided")]
pub fn position<I: Iterator, F: FnMut(I::Item) -> bool>(
    iterator: &mut I,
    test: F,
) -> Option<usize> {
    consumers::position(&mut Own(iterator), test)
}

#[doc(alias = "std::iter::Iterator::fold", alias = "provided")]
pub fn fold<I: Iterator, B, F: FnMut(B, I::Item) -> B>(mut iterator: I, start: B, add: F) -> B {
    consumers::fold(Own(&mut iterator), start, add)
}

#[doc(alias = "std::iter::Iterator::for_each", alias = "provided")]
pub fn for_each<I: Iterator, F: FnMut(I::Item)>(iterator: I, mut visit: F) {
    iterator.fold((), move |(), item| visit(item))
}

#[doc(alias = "std::iter::Iterator::count", alias = "provided")]
pub fn count<I: Iterator>(iterator: I) -> usize {
    iterator.fold(0, |count: usize, _| integers::add(count, 1usize))
}

#[doc(alias = "std::iter::Iterator::last", alias = "provided")]
pub fn last<I: Iterator>(iterator: I) -> Option<I::Item> {
    iterator.fold(None, |_, item| Some(item))
}

#[doc(alias = "std::iter::Iterator::sum", alias = "provided")]
pub fn sum<T: Int, I: Iterator>(iterator: I) -> T
where
    I::Item: integers::Numeric<Int = T>,
{
    iterator.fold(integers::number(0), |total: T, item| {
        integers::add(total, item)
    })
}
