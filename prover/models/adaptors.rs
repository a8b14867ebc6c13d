// Iterator adaptors. The real ones take short cuts that change how often closures run, so those
// that would are modelled over quiet iterators only.

use std::ops::Range;

use super::prim::{self, Int, Plain};
use super::sources::{Back, Counted, IntoWalk, Quiet, Walk};

#[doc(alias = "std::iter::Iterator::by_ref")]
pub fn by_ref<I: Walk>(iterator: &mut I) -> &mut I {
    iterator
}

#[doc(alias = "std::iter::Map")]
pub struct Map<I, F> {
    pub(super) inner: I,
    pub(super) change: F,
}

#[doc(alias = "std::iter::Iterator::map")]
pub fn map<I: Walk, B, F: FnMut(I::Item) -> B>(inner: I, change: F) -> Map<I, F> {
    Map { inner, change }
}

impl<I: Walk, B, F: FnMut(I::Item) -> B> Walk for Map<I, F> {
    type Item = B;
    fn step(&mut self) -> Option<B> {
        let Some(item) = self.inner.step() else {
            return None;
        };
        Some((self.change)(item))
    }

    fn walk<V: FnMut(B) -> bool>(&mut self, visit: &mut V) -> bool {
        let change = &mut self.change;
        self.inner.walk(&mut |item| visit(change(item)))
    }
}

impl<I: Back, B, F: FnMut(I::Item) -> B> Back for Map<I, F> {
    fn step_back(&mut self) -> Option<B> {
        let Some(item) = self.inner.step_back() else {
            return None;
        };
        Some((self.change)(item))
    }
}

#[doc(alias = "std::iter::Filter")]
pub struct Filter<I, F> {
    inner: I,
    test: F,
}

#[doc(alias = "std::iter::Iterator::filter")]
pub fn filter<I: Walk, F: FnMut(&I::Item) -> bool>(inner: I, test: F) -> Filter<I, F> {
    Filter { inner, test }
}

impl<I: Walk, F: FnMut(&I::Item) -> bool> Walk for Filter<I, F> {
    type Item = I::Item;
    fn step(&mut self) -> Option<I::Item> {
        super::consumers::find(&mut self.inner, &mut self.test)
    }

    fn walk<V: FnMut(I::Item) -> bool>(&mut self, visit: &mut V) -> bool {
        let test = &mut self.test;
        self.inner.walk(&mut |item| !test(&item) || visit(item))
    }
}

#[doc(alias = "std::iter::FilterMap")]
pub struct FilterMap<I, F> {
    inner: I,
    change: F,
}

#[doc(alias = "std::iter::Iterator::filter_map")]
pub fn filter_map<I: Walk, B, F: FnMut(I::Item) -> Option<B>>(
    inner: I,
    change: F,
) -> FilterMap<I, F> {
    FilterMap { inner, change }
}

impl<I: Walk, B, F: FnMut(I::Item) -> Option<B>> Walk for FilterMap<I, F> {
    type Item = B;
    fn step(&mut self) -> Option<B> {
        super::consumers::find_map(&mut self.inner, &mut self.change)
    }

    fn walk<V: FnMut(B) -> bool>(&mut self, visit: &mut V) -> bool {
        let change = &mut self.change;
        self.inner.walk(&mut |item| {
            if let Some(changed) = change(item) {
                visit(changed)
            } else {
                true
            }
        })
    }
}

macro_rules! copying {
    ($($adaptor:ident $type_alias:literal, $make:ident $alias:literal: $bound:ident;)*) => {$(
        #[doc(alias = $type_alias)]
        pub struct $adaptor<I>(I);

        #[doc(alias = $alias)]
        pub fn $make<I: Walk>(inner: I) -> $adaptor<I> {
            $adaptor(inner)
        }

        impl<'a, T: $bound + 'a, I: Walk<Item = &'a T>> Walk for $adaptor<I> {
            type Item = T;
            fn step(&mut self) -> Option<T> {
                let Some(item) = self.0.step() else { return None };
                Some(prim::read(item))
            }

            fn walk<V: FnMut(T) -> bool>(&mut self, visit: &mut V) -> bool {
                self.0.walk(&mut |item| visit(prim::read(item)))
            }
        }

        impl<'a, T: $bound + 'a, I: Quiet + Walk<Item = &'a T>> Quiet for $adaptor<I> {}

        impl<'a, T: $bound + 'a, I: Back + Walk<Item = &'a T>> Back for $adaptor<I> {
            fn step_back(&mut self) -> Option<T> {
                let Some(item) = self.0.step_back() else { return None };
                Some(prim::read(item))
            }
        }

        impl<'a, T: $bound + 'a, I: Counted + Walk<Item = &'a T>> Counted for $adaptor<I> {
            fn remaining(&self) -> u128 {
                self.0.remaining()
            }

            fn pass(&mut self, count: u128) {
                self.0.pass(count)
            }
        }
    )*};
}

copying! {
    Copied "std::iter::Copied", copied "std::iter::Iterator::copied": Copy;
    Cloned "std::iter::Cloned", cloned "std::iter::Iterator::cloned": Plain;
}

#[doc(alias = "std::iter::Enumerate")]
pub struct Enumerate<I> {
    pub(super) inner: I,
    pub(super) count: usize,
}

#[doc(alias = "std::iter::Iterator::enumerate")]
pub fn enumerate<I: Walk>(inner: I) -> Enumerate<I> {
    Enumerate { inner, count: 0 }
}

impl<I: Walk> Walk for Enumerate<I> {
    type Item = (usize, I::Item);
    fn step(&mut self) -> Option<Self::Item> {
        let (Some(item), index) = (self.inner.step(), self.count) else {
            return None;
        };
        self.count = prim::exact_add(index, 1u8);
        Some((index, item))
    }

    fn total(self) -> usize {
        self.inner.total()
    }
}

impl<I: Quiet> Quiet for Enumerate<I> {}

impl<I: Back + Counted> Back for Enumerate<I> {
    fn step_back(&mut self) -> Option<Self::Item> {
        let Some(item) = self.inner.step_back() else {
            return None;
        };
        Some((prim::exact_add(self.count, self.inner.remaining()), item))
    }
}

impl<I: Counted> Counted for Enumerate<I> {
    fn remaining(&self) -> u128 {
        self.inner.remaining()
    }

    fn pass(&mut self, count: u128) {
        self.inner.pass(count);
        self.count = prim::exact_add(self.count, count);
    }
}

#[doc(alias = "std::iter::Zip")]
pub struct Zip<A, B>(A, B);

#[doc(alias = "std::iter::Iterator::zip", alias = "std::iter::zip")]
pub fn zip<A: IntoWalk, B: IntoWalk>(a: A, b: B) -> Zip<A::Walker, B::Walker> {
    Zip(a.into_walk(), b.into_walk())
}

impl<A: Quiet, B: Walk> Walk for Zip<A, B> {
    type Item = (A::Item, B::Item);
    fn step(&mut self) -> Option<Self::Item> {
        let Some(a) = self.0.step() else { return None };
        let Some(b) = self.1.step() else { return None };
        Some((a, b))
    }
}

impl<A: Quiet, B: Quiet> Quiet for Zip<A, B> {}

#[doc(alias = "std::iter::Rev")]
pub struct Rev<I>(I);

#[doc(alias = "std::iter::Iterator::rev")]
pub fn rev<I: Back>(inner: I) -> Rev<I> {
    Rev(inner)
}

impl<I: Back> Walk for Rev<I> {
    type Item = I::Item;
    fn step(&mut self) -> Option<I::Item> {
        self.0.step_back()
    }
}

impl<I: Back + Quiet> Quiet for Rev<I> {}

#[doc(alias = "std::iter::Skip")]
pub struct Skip<I>(I);

#[doc(alias = "std::iter::Iterator::skip")]
pub fn skip<I: Counted>(mut inner: I, count: usize) -> Skip<I> {
    inner.pass(super::compare::min(count as u128, inner.remaining()));
    Skip(inner)
}

impl<I: Counted> Walk for Skip<I> {
    type Item = I::Item;
    fn step(&mut self) -> Option<I::Item> {
        self.0.step()
    }
}

impl<I: Counted> Quiet for Skip<I> {}

#[doc(alias = "std::iter::Take")]
pub struct Take<I> {
    inner: I,
    indices: Range<usize>,
}

#[doc(alias = "std::iter::Iterator::take")]
pub fn take<I: Walk>(inner: I, count: usize) -> Take<I> {
    Take {
        inner,
        indices: 0..count,
    }
}

impl<I: Walk> Walk for Take<I> {
    type Item = I::Item;
    fn step(&mut self) -> Option<I::Item> {
        if let Some(_) = self.indices.step() {
            self.inner.step()
        } else {
            None
        }
    }
}

impl<I: Quiet> Quiet for Take<I> {}

#[doc(alias = "std::iter::StepBy")]
pub struct StepBy<I> {
    inner: I,
    step: usize,
    indices: Range<u128>,
}

#[doc(alias = "std::iter::Iterator::step_by")]
pub fn step_by<T: Int>(inner: Range<T>, step: usize) -> StepBy<Range<T>> {
    StepBy {
        indices: 0..super::integers::div_ceil(super::sources::extent(&inner), step as u128),
        inner,
        step,
    }
}

impl<T: Int> Walk for StepBy<Range<T>> {
    type Item = T;
    fn step(&mut self) -> Option<T> {
        let Some(index) = self.indices.step() else {
            return None;
        };
        Some(prim::exact_add(
            self.inner.start,
            prim::exact_mul(index, self.step),
        ))
    }
}

impl<T: Int> Quiet for StepBy<Range<T>> {}

#[doc(alias = "std::iter::Chain")]
pub struct Chain<A, B>(A, B);

#[doc(alias = "std::iter::Iterator::chain")]
pub fn chain<A: Quiet, B: IntoWalk>(a: A, b: B) -> Chain<A, B::Walker> {
    Chain(a, b.into_walk())
}

impl<T, A: Quiet + Walk<Item = T>, B: Walk<Item = T>> Walk for Chain<A, B> {
    type Item = T;
    fn step(&mut self) -> Option<A::Item> {
        if let Some(item) = self.0.step() {
            Some(item)
        } else {
            self.1.step()
        }
    }

    fn walk<V: FnMut(A::Item) -> bool>(&mut self, visit: &mut V) -> bool {
        self.0.walk(visit) && self.1.walk(visit)
    }

    fn total(self) -> usize {
        super::integers::add(self.0.total(), self.1.total())
    }
}

#[doc(alias = "std::iter::Scan")]
pub struct Scan<I, S, F> {
    inner: I,
    state: S,
    change: F,
}

#[doc(alias = "std::iter::Iterator::scan")]
pub fn scan<I: Walk, S, B, F>(inner: I, state: S, change: F) -> Scan<I, S, F>
where
    F: FnMut(&mut S, I::Item) -> Option<B>,
{
    Scan {
        inner,
        state,
        change,
    }
}

impl<I: Walk, S, B, F: FnMut(&mut S, I::Item) -> Option<B>> Walk for Scan<I, S, F> {
    type Item = B;
    fn step(&mut self) -> Option<B> {
        let Some(item) = self.inner.step() else {
            return None;
        };
        let Some(changed) = (self.change)(&mut self.state, item) else {
            // It could go on after this end.
            prim::unmodelled()
        };
        Some(changed)
    }
}
