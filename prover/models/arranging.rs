// Functions on sequences that the prover knows by what holds of their results.

use std::ops::Range;

use super::prim::{self, Discrete, Int, Plain};
use super::slices::{self, Items, Slice, Span, every, len};
use super::sources::{Back, Counted, Quiet, Walk};
use super::{adaptors, vectors};

fn some<F: FnMut(usize) -> bool>(length: usize, mut test: F) -> bool {
    !every(0, length, |index| !test(index))
}

/// The position of the first least key, or of the last greatest. There must be a key.
fn extreme<K: Discrete>(keys: &[K], is_greatest: bool) -> usize {
    let (at, length) = (|index| *prim::element(keys, index), prim::len(keys));
    let is_extreme = |&index: &usize| {
        let after = prim::exact_add(index, 1u8);
        index < length
            && if is_greatest {
                every(0, index, |other| prim::at_most(at(other), at(index)))
                    && every(after, length, |other| prim::less(at(other), at(index)))
            } else {
                every(0, index, |other| prim::less(at(index), at(other)))
                    && every(after, length, |other| prim::at_most(at(index), at(other)))
            }
    };
    prim::specified(
        (keys, is_greatest),
        |_| (0..length).find(is_extreme).unwrap(),
        is_extreme,
    )
}

fn extreme_by_key<T, K: Discrete, I: Walk<Item = T>, F: FnMut(&T) -> K>(
    iterator: I,
    mut key: F,
    is_greatest: bool,
) -> Option<T> {
    prim::demand_inert::<T>();
    let keyed = vectors::collect(adaptors::map(iterator, |item| (key(&item), item)));
    if len(&keyed) == 0 {
        return None;
    }
    let keys = prim::generate(len(&keyed), |index| prim::element(keyed.items(), index).0);
    Some(prim::read(
        &prim::element(keyed.items(), extreme(keys.items(), is_greatest)).1,
    ))
}

#[doc(alias = "std::iter::Iterator::max_by_key")]
pub fn max_by_key<T, K: Discrete, I: Walk<Item = T>, F: FnMut(&T) -> K>(
    iterator: I,
    key: F,
) -> Option<T> {
    extreme_by_key(iterator, key, true)
}

#[doc(alias = "std::iter::Iterator::min_by_key")]
pub fn min_by_key<T, K: Discrete, I: Walk<Item = T>, F: FnMut(&T) -> K>(
    iterator: I,
    key: F,
) -> Option<T> {
    extreme_by_key(iterator, key, false)
}

#[doc(alias = "std::slice::is_sorted_by_key")]
pub fn is_sorted_by_key<'a, T, K: Discrete, F: FnMut(&'a T) -> K>(
    items: &'a [T],
    mut key: F,
) -> bool {
    slices::is_sorted(
        prim::generate(prim::len(items), |index| key(prim::element(items, index))).items(),
    )
}

/// Sorts by keys. Items with equal keys end in an order that is fixed for each algorithm and type.
fn sort_keyed<T, K: Discrete, F: FnMut(&T) -> K>(items: &mut [T], mut key: F, is_stable: bool) {
    let length = prim::len(items);
    let keys = prim::generate(length, |index| key(prim::element(items, index)));
    let key_at = |index| *prim::element(keys.items(), index);
    let natively = |_| {
        let mut sources = Vec::from_iter(0..length);
        sources.sort_by_key(|&index| key_at(index));
        let mut places = Vec::from_iter(0..length);
        places.sort_by_key(|&index| sources[index]);
        (sources, places)
    };
    let are_inverse = |one: &Vec<usize>, other: &Vec<usize>| {
        every(0, length, |index| {
            let image = *prim::element(one.items(), index);
            image < length && *prim::element(other.items(), image) == index
        })
    };
    let (sources, _) = prim::specified((keys.items(), is_stable), natively, |(sources, places)| {
        let at = |index| key_at(*prim::element(sources.items(), index));
        are_inverse(sources, places)
            && are_inverse(places, sources)
            && every(1, length, |index| {
                prim::at_most(at(prim::exact_sub(index, 1u8)), at(index))
            })
    });
    slices::rearrange(items, |index| *prim::element(sources.items(), index));
}

#[doc(alias = "std::slice::sort_by_key")]
pub fn sort_by_key<T, K: Discrete, F: FnMut(&T) -> K>(items: &mut [T], key: F) {
    sort_keyed(items, key, true)
}

#[doc(alias = "std::slice::sort_unstable_by_key")]
pub fn sort_unstable_by_key<T, K: Discrete, F: FnMut(&T) -> K>(items: &mut [T], key: F) {
    sort_keyed(items, key, false)
}

#[doc(alias = "std::vec::Vec::dedup")]
pub fn dedup<T: Discrete>(vector: &mut Vec<T>) {
    let old = vector.items();
    let is_drawn_from = |from: &[T], to: &[T]| {
        every(0, prim::len(to), |index| {
            some(prim::len(from), |other| {
                prim::equal(*prim::element(from, other), *prim::element(to, index))
            })
        })
    };
    let natively = |old: &[T]| {
        let mut new = old.to_vec();
        new.dedup();
        new
    };
    let new = prim::specified(old, natively, |new| {
        let (new, at) = (new.items(), |index| *prim::element(new.items(), index));
        prim::len(new) <= prim::len(old)
            && every(1, prim::len(new), |index| {
                !prim::equal(at(prim::exact_sub(index, 1u8)), at(index))
            })
            && (!slices::is_sorted(old) || slices::is_sorted(new))
            && is_drawn_from(old, new)
            && is_drawn_from(new, old)
    });
    prim::write(vector, new);
}

#[doc(alias = "std::slice::copy_within")]
pub fn copy_within<T: Copy, R: Span>(items: &mut [T], span: R, to: usize) {
    let Some((from, count)) = span.within(prim::len(items)) else {
        panic!()
    };
    assert!(to <= prim::exact_sub(prim::len(items), count));
    let copied = prim::generate(count, |index| {
        *prim::element(items, prim::exact_add(from, index))
    });
    prim::overwrite(prim::window_mut(items, to, count), copied);
}

/// The items are cut out at once. It holds on to the vector only so that leaking it, which leaves
/// the real one shorter, makes the vector unknown.
#[doc(alias = "std::vec::Drain")]
pub struct Drain<'a, T> {
    items: Vec<T>,
    indices: Range<usize>,
    vector: &'a mut Vec<T>,
}

indexed!([T] Drain<'_, T> => T, |own, index| prim::read(prim::element(own.items.items(), index)););
counted!([T: Plain] Drain<'_, T>;);

#[doc(alias = "std::vec::Vec::drain")]
pub fn drain<T, R: Span>(vector: &mut Vec<T>, span: R) -> Drain<'_, T> {
    let Some((start, count)) = span.within(len(vector)) else {
        panic!()
    };
    Drain {
        items: vectors::cut(vector, start, count),
        indices: 0..count,
        vector,
    }
}

#[doc(alias = "std::array::from_fn")]
pub fn from_fn<T, const N: usize, F: FnMut(usize) -> T>(mut make: F) -> [T; N] {
    prim::array(prim::generate(N, |index| make(index)))
}

#[doc(alias = "std::array::map")]
pub fn map<T, U, const N: usize, F: FnMut(T) -> U>(array: [T; N], mut change: F) -> [U; N] {
    let changed = from_fn(|index| change(prim::read(prim::element(array.items(), index))));
    prim::forget(array);
    changed
}

#[doc(
    alias = "std::convert::TryFrom::try_from",
    alias = "std::convert::TryInto::try_into"
)]
pub fn to_array<T: Copy, const N: usize>(
    items: &[T],
) -> Result<[T; N], std::array::TryFromSliceError> {
    if prim::len(items) == N {
        Ok(from_fn(|index| *prim::element(items, index)))
    } else {
        Err(prim::specified((), |_| prim::blank(), |_| true))
    }
}
