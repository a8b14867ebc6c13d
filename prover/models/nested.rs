// Iterators of at most one item, endless ones, and those that flatten or cut others short.

use std::ops::RangeFrom;

use super::adaptors::Map;
use super::convert::{copy, replace};
use super::prim::{self, Int, Plain};
use super::sources::{IntoWalk, Quiet, Walk};
use super::{consumers, integers, options};

macro_rules! at_most_one {
    ($([$($generics:tt)*] $name:ident $alias:literal: $item:ty;)*) => {$(
        #[doc(alias = $alias)]
        pub struct $name<$($generics)*>(Option<$item>);

        impl<$($generics)*> Walk for $name<$($generics)*> {
            type Item = $item;
            fn step(&mut self) -> Option<$item> {
                replace(&mut self.0, None)
            }

            fn walk<V: FnMut($item) -> bool>(&mut self, visit: &mut V) -> bool {
                options::is_none_or(self.step(), visit)
            }
        }

        impl<$($generics)*> Quiet for $name<$($generics)*> where $item: Plain {}
    )*};
}

at_most_one! {
    [T] Once "std::iter::Once": T;
    [T] OptionIntoIter "std::option::IntoIter": T;
    ['a, T] OptionIter "std::option::Iter": &'a T;
}

#[doc(alias = "std::iter::once")]
pub fn once<T>(item: T) -> Once<T> {
    Once(Some(item))
}

#[doc(alias = "std::option::Option::iter")]
pub fn option_iter<T>(option: &Option<T>) -> OptionIter<'_, T> {
    OptionIter(options::as_ref(option))
}

impl<T> IntoWalk for Option<T> {
    type Walker = OptionIntoIter<T>;
    fn into_walk(self) -> OptionIntoIter<T> {
        OptionIntoIter(self)
    }
}

impl<'a, T> IntoWalk for &'a Option<T> {
    type Walker = OptionIter<'a, T>;
    fn into_walk(self) -> OptionIter<'a, T> {
        option_iter(self)
    }
}

#[doc(alias = "std::iter::Repeat")]
pub struct Repeat<T>(T);

#[doc(alias = "std::iter::repeat")]
pub fn repeat<T>(item: T) -> Repeat<T> {
    Repeat(item)
}

impl<T: Plain> Walk for Repeat<T> {
    type Item = T;
    fn step(&mut self) -> Option<T> {
        Some(copy(&self.0))
    }

    fn total(self) -> usize {
        prim::unmodelled()
    }
}

impl<T: Int> Walk for RangeFrom<T> {
    type Item = T;
    fn step(&mut self) -> Option<T> {
        let next = integers::add(self.start, integers::number::<T>(1));
        Some(replace(&mut self.start, next))
    }
}

#[doc(alias = "std::iter::TakeWhile")]
pub struct TakeWhile<I, F> {
    inner: I,
    test: F,
    has_ended: bool,
}

#[doc(alias = "std::iter::Iterator::take_while")]
pub fn take_while<I: Walk, F: FnMut(&I::Item) -> bool>(inner: I, test: F) -> TakeWhile<I, F> {
    TakeWhile {
        inner,
        test,
        has_ended: false,
    }
}

impl<I: Walk, F: FnMut(&I::Item) -> bool> Walk for TakeWhile<I, F> {
    type Item = I::Item;
    fn step(&mut self) -> Option<I::Item> {
        if self.has_ended {
            return None;
        }
        let item = self.inner.step()?;
        if (self.test)(&item) {
            return Some(item);
        }
        self.has_ended = true;
        None
    }

    fn walk<V: FnMut(I::Item) -> bool>(&mut self, visit: &mut V) -> bool {
        let TakeWhile {
            inner,
            test,
            has_ended,
        } = self;
        *has_ended
            || inner.walk(&mut |item| {
                if test(&item) {
                    return visit(item);
                }
                *has_ended = true;
                false
            })
            || *has_ended
    }
}

#[doc(alias = "std::iter::SkipWhile")]
pub struct SkipWhile<I, F> {
    inner: I,
    test: F,
    has_begun: bool,
}

#[doc(alias = "std::iter::Iterator::skip_while")]
pub fn skip_while<I: Walk, F: FnMut(&I::Item) -> bool>(inner: I, test: F) -> SkipWhile<I, F> {
    SkipWhile {
        inner,
        test,
        has_begun: false,
    }
}

impl<I: Walk, F: FnMut(&I::Item) -> bool> Walk for SkipWhile<I, F> {
    type Item = I::Item;
    fn step(&mut self) -> Option<I::Item> {
        if self.has_begun {
            return self.inner.step();
        }
        let test = &mut self.test;
        let first = consumers::find(&mut self.inner, |item| !test(item));
        self.has_begun = matches!(first, Some(_));
        first
    }

    fn walk<V: FnMut(I::Item) -> bool>(&mut self, visit: &mut V) -> bool {
        match self.step() {
            Some(first) => visit(first) && self.inner.walk(visit),
            None => true,
        }
    }
}

/// The items of each of the outer iterator's items in turn. The real one can be stepped from its
/// end too, which is why only one that a model has made is covered.
pub struct Nested<I, W> {
    outer: I,
    current: Option<W>,
    is_begun_here: bool,
}

impl<W: Walk, U: IntoWalk<Walker = W>, I: Walk<Item = U>> Walk for Nested<I, W> {
    type Item = W::Item;
    fn step(&mut self) -> Option<W::Item> {
        consumers::find_map(self, Some)
    }

    fn walk<V: FnMut(W::Item) -> bool>(&mut self, visit: &mut V) -> bool {
        if !self.is_begun_here {
            prim::unmodelled()
        }
        let Nested { outer, current, .. } = self;
        if let Some(inner) = current {
            if !inner.walk(visit) {
                return false;
            }
            *current = None;
        }
        outer.walk(&mut |source| {
            let mut inner = source.into_walk();
            let goes_on = inner.walk(visit);
            if !goes_on {
                prim::write(current, Some(inner));
            }
            goes_on
        })
    }

    fn total(self) -> usize {
        if !self.is_begun_here {
            prim::unmodelled()
        }
        let begun = options::map_or(self.current, 0, |inner| inner.total());
        consumers::fold(self.outer, begun, |count, source| {
            integers::add(count, source.into_walk().total())
        })
    }
}

#[doc(alias = "std::iter::FlatMap")]
pub struct FlatMap<I, U: IntoWalk, F>(Nested<Map<I, F>, U::Walker>);

#[doc(alias = "std::iter::Flatten")]
pub struct Flatten<I: Walk<Item: IntoWalk>>(Nested<I, <I::Item as IntoWalk>::Walker>);

fn nested<I, W>(outer: I) -> Nested<I, W> {
    Nested {
        outer,
        current: None,
        is_begun_here: true,
    }
}

/// The real ones never step the outer iterator after its end, which a quiet one would not notice.
#[doc(alias = "std::iter::Iterator::flat_map")]
pub fn flat_map<I: Quiet, U: IntoWalk, F: FnMut(I::Item) -> U>(
    outer: I,
    change: F,
) -> FlatMap<I, U, F> {
    FlatMap(nested(super::adaptors::map(outer, change)))
}

#[doc(alias = "std::iter::Iterator::flatten")]
pub fn flatten<U: IntoWalk, I: Quiet + Walk<Item = U>>(outer: I) -> Flatten<I> {
    Flatten(nested(outer))
}

macro_rules! flat {
    ($([$($generics:tt)*] $iterator:ty;)*) => {$(
        impl<T, W: Walk<Item = T>, U: IntoWalk<Walker = W>, $($generics)*> Walk for $iterator {
            type Item = <<U as IntoWalk>::Walker as Walk>::Item;
            fn step(&mut self) -> Option<T> {
                self.0.step()
            }

            fn walk<V: FnMut(T) -> bool>(&mut self, visit: &mut V) -> bool {
                self.0.walk(visit)
            }

            fn total(self) -> usize {
                self.0.total()
            }
        }
    )*};
}

flat! {
    [I: Walk, F: FnMut(I::Item) -> U] FlatMap<I, U, F>;
    [I: Walk<Item = U>] Flatten<I>;
}
