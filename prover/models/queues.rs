// `VecDeque`, as a vector. Where its ring wraps round is not modelled.

use std::ops::Range;

use super::prim::{self, Plain};
use super::slices::{self, Items, Slice};
use super::sources::{Back, Counted, IntoWalk, Quiet, Walk};
use super::vectors;

#[doc(alias = "std::collections::VecDeque")]
pub struct Queue<T>(Vec<T>);

impl<T> Items for Queue<T> {
    type Item = T;
    fn items(&self) -> &[T] {
        self.0.items()
    }
}

impl<T> Slice for Queue<T> {
    fn items_mut(&mut self) -> &mut [T] {
        self.0.items_mut()
    }
}

/// Methods that do what those of a vector or slice do.
macro_rules! forward {
    ($($alias:literal $name:ident[$($bound:tt)*]($own:ident: $own_type:ty $(, $argument:ident: $type:ty)*) -> $result:ty = $body:expr;)*) => {$(
        #[doc(alias = $alias)]
        pub fn $name<T: $($bound)*>($own: $own_type $(, $argument: $type)*) -> $result {
            $body
        }
    )*};
}

forward! {
    "std::convert::From::from" from[](vector: Vec<T>) -> Queue<T> = Queue(vector);
    "std::collections::VecDeque::with_capacity" with_capacity[](capacity: usize) -> Queue<T> = Queue(vectors::with_capacity(capacity));
    "std::clone::Clone::clone" clone[Clone](it: &Queue<T>) -> Queue<T> = Queue(vectors::duplicates::<T, Queue<T>>(it.items()));
    "std::collections::VecDeque::len" len[](it: &Queue<T>) -> usize = slices::len(it);
    "std::collections::VecDeque::is_empty" is_empty[](it: &Queue<T>) -> bool = slices::is_empty(it);
    "std::collections::VecDeque::contains" contains[PartialEq](it: &Queue<T>, wanted: &T) -> bool = slices::contains(it.items(), wanted);
    "std::collections::VecDeque::get" get[](it: &Queue<T>, index: usize) -> Option<&T> = slices::get(it.items(), index);
    "std::collections::VecDeque::get_mut" get_mut[](it: &mut Queue<T>, index: usize) -> Option<&mut T> = slices::get_mut(it.items_mut(), index);
    "std::collections::VecDeque::front" front[](it: &Queue<T>) -> Option<&T> = slices::first(it.items());
    "std::collections::VecDeque::back" back[](it: &Queue<T>) -> Option<&T> = slices::last(it.items());
    "std::collections::VecDeque::front_mut" front_mut[](it: &mut Queue<T>) -> Option<&mut T> = slices::first_mut(it.items_mut());
    "std::collections::VecDeque::back_mut" back_mut[](it: &mut Queue<T>) -> Option<&mut T> = slices::last_mut(it.items_mut());
    "std::collections::VecDeque::push_back" push_back[](it: &mut Queue<T>, value: T) -> () = vectors::push(&mut it.0, value);
    "std::collections::VecDeque::push_front" push_front[](it: &mut Queue<T>, value: T) -> () = vectors::insert(&mut it.0, 0, value);
    "std::collections::VecDeque::pop_back" pop_back[](it: &mut Queue<T>) -> Option<T> = vectors::pop(&mut it.0);
    "std::collections::VecDeque::pop_front" pop_front[](it: &mut Queue<T>) -> Option<T> = remove(it, 0);
    "std::collections::VecDeque::insert" insert[](it: &mut Queue<T>, at: usize, value: T) -> () = vectors::insert(&mut it.0, at, value);
    "std::collections::VecDeque::swap" swap[](it: &mut Queue<T>, a: usize, b: usize) -> () = slices::swap(it.items_mut(), a, b);
    "std::collections::VecDeque::truncate" truncate[](it: &mut Queue<T>, length: usize) -> () = vectors::truncate(&mut it.0, length);
    "std::collections::VecDeque::clear" clear[](it: &mut Queue<T>) -> () = vectors::clear(&mut it.0);
}

#[doc(
    alias = "std::collections::VecDeque::new",
    alias = "std::default::Default::default"
)]
pub fn new<T>() -> Queue<T> {
    Queue(vectors::new())
}

#[doc(alias = "std::collections::VecDeque::remove")]
pub fn remove<T>(queue: &mut Queue<T>, at: usize) -> Option<T> {
    if at < len(queue) {
        Some(vectors::remove(&mut queue.0, at))
    } else {
        None
    }
}

#[doc(
    alias = "std::iter::Iterator::collect",
    alias = "std::iter::FromIterator::from_iter"
)]
pub fn collect<T, J: IntoWalk>(source: J) -> Queue<T>
where
    J::Walker: Walk<Item = T>,
{
    Queue(vectors::collect(source))
}

#[doc(alias = "std::collections::vec_deque::Iter")]
pub struct Iter<'a, T> {
    items: &'a [T],
    indices: Range<usize>,
}

indexed!(['a, T] Iter<'a, T> => &'a T, |own, index| prim::element(own.items, index););
counted!([T] Iter<'_, T>;);

#[doc(alias = "std::collections::VecDeque::iter")]
pub fn iter<T>(queue: &Queue<T>) -> Iter<'_, T> {
    Iter {
        items: queue.items(),
        indices: 0..len(queue),
    }
}

impl<'a, T> IntoWalk for &'a Queue<T> {
    type Walker = Iter<'a, T>;
    fn into_walk(self) -> Iter<'a, T> {
        iter(self)
    }
}
