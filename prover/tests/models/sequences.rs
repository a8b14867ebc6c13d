//! Slices, vectors and strings.

use std::borrow::Borrow;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use crate::harness::{case, note};
use crate::inputs::{INDICES, Noisy, digest, lists, noisy, pairs, test};
use crate::iterators::{counted, walks};
use crate::models::{adaptors, arranging, consumers, sources};

pub fn compare() {
    for list in lists() {
        whole(&list);
        arranged(&list);
        for (a, b) in pairs(&INDICES, &INDICES) {
            case((&list, a, b));
            indexed(&list, a, b);
        }
    }
    for (list, other) in pairs(&lists(), &lists()) {
        case((&list, &other));
        joined(&list, &other);
    }
    constructors();
}

fn whole(list: &[u8]) {
    case(list);
    same_methods!(slices, list.to_vec() =>
        len() is_empty() as_slice() as_mut_slice() first() last() first_mut() last_mut()
        split_first() split_last() reverse() sort() fill(7) is_sorted()
        is_sorted_by(|a, b| test((a, b))));
    same_methods!(vectors, list.to_vec() => push(7) pop() clear() retain(|it| it % 2 == 0));
    same_methods!(vectors, noisy(list) => to_vec() clone());
    same!(it = list.to_vec() => slices::sort(it), it.sort_unstable());
    same!(it = list.to_vec() => slices::as_slice(it), Vec::deref(it));
    same!(it = list.to_vec() => slices::as_slice(it), AsRef::<[u8]>::as_ref(it));
    same!(it = list.to_vec() => slices::as_slice(it), <Vec<_> as Borrow<[u8]>>::borrow(it));
    same!(it = list.to_vec() => slices::as_mut_slice(it), Vec::deref_mut(it));
    same!(it = list.to_vec() => slices::as_mut_slice(it), AsMut::<[u8]>::as_mut(it));
    same!(it = noisy(list) => vectors::to_vec(it), it[..].to_owned());
    same!(it = noisy(list) => vectors::to_vec(it), Vec::from(&it[..]));
    same!(vectors::collect(list), Vec::from_iter(list));
    same!(vectors::collect(list), list.iter().collect::<Vec<_>>());
    for wanted in [0, 1, 2, 100] {
        same_methods!(slices, list.to_vec() =>
            contains(&wanted) binary_search(&wanted) partition_point(|it| *it < wanted)
            binary_search_by(|it| digest(it).cmp(&digest(wanted))));
        same_methods!(slices, noisy(list) => contains(&Noisy(wanted)));
    }
}

fn indexed(list: &[u8], a: usize, b: usize) {
    macro_rules! spans {
        ($($model:expr, $real:expr;)*) => {$(
            same!(slices::get_span(list, $model), list.get($real));
            same!(slices::index_span(list, $model), list.index($real));
            same!(it = list.to_vec() => slices::index_span_mut(it, $model), it.index_mut($real));
        )*};
    }
    same_methods!(slices, list.to_vec() => swap(a, b));
    spans!(a..b, a..b; sources::inclusive(a, b), a..=b;);
    if a <= b && b < list.len() {
        // SAFETY: the indices are in bounds.
        unsafe {
            same!(slices::index(list, a), list.get_unchecked(a));
            same!(slices::index_span(list, a..b), list.get_unchecked(a..b));
            same!(it = list.to_vec() => slices::index_mut(it, a), it.get_unchecked_mut(a));
            same!(it = list.to_vec() => slices::index_span_mut(it, a..b), it.get_unchecked_mut(a..b));
        }
    }
    if a != b {
        return;
    }
    spans!(a.., a..; ..a, ..a; ..=a, ..=a; .., ..;);
    same_methods!(slices, list.to_vec() =>
        get(a) get_mut(a) index(a) index_mut(a) split_at(a) split_at_mut(a) rotate_left(a) rotate_right(a));
    same_methods!(vectors, list.to_vec() =>
        insert(a, 7) remove(a) swap_remove(a) split_off(a) truncate(a) resize(a, 7) reserve(a));
    same!(it = list.to_vec() => vectors::reserve(it, a), it.reserve_exact(a));
}

fn joined(list: &[u8], other: &[u8]) {
    let others = noisy(other);
    same_methods!(slices, noisy(list) => starts_with(&others) ends_with(&others) copy_from_slice(&others));
    same_methods!(vectors, noisy(list) => extend_from_slice(&others));
    same!(it = (list.to_vec(), other.to_vec()) => vectors::append(&mut it.0, &mut it.1), it.0.append(&mut it.1));
    same!(it = list.to_vec() => vectors::extend_by_copying(it, other), it.extend(other));
    same!(it = vec![true] => vectors::extend(it, adaptors::map(sources::iter(other), test)), it.extend(other.iter().map(test)));
    same!(vectors::concat(&[list, other]), [list, other].concat());
}

fn constructors() {
    same!(vectors::new::<u8>(), Vec::<u8>::new());
    same!(vectors::new::<u8>(), Vec::<u8>::default());
    same!(vectors::from_array([1, 2]), Vec::from([1, 2]));
    same!(
        vectors::from_array([1, 2]),
        <[_]>::into_vec(Box::new([1, 2]))
    );
    for count in INDICES.into_iter().chain([1 << (usize::BITS - 2)]) {
        case(count);
        same!(
            vectors::with_capacity::<u16>(count),
            Vec::<u16>::with_capacity(count)
        );
        same!(
            vectors::with_capacity::<()>(count),
            Vec::<()>::with_capacity(count)
        );
        same!(
            vectors::from_elem(7u16, count),
            std::vec::from_elem(7u16, count)
        );
        same!(
            vectors::from_elem_by_cloning((Noisy(1), 0u8), count),
            std::vec::from_elem((Noisy(1), 0u8), count)
        );
    }
}

fn arranged(list: &[u8]) {
    const PAIR: usize = 2;
    same_methods!(arranging, list.to_vec() =>
        dedup() sort_by_key(|it| it % 2) sort_unstable_by_key(|it| !it) is_sorted_by_key(|it| it % 2));
    let key = |it: &(usize, &u8)| note(it).1 % 3;
    let numbered = || adaptors::enumerate(sources::iter(list));
    same!(
        arranging::min_by_key(numbered(), key),
        list.iter().enumerate().min_by_key(key)
    );
    same!(
        arranging::max_by_key(numbered(), key),
        list.iter().enumerate().max_by_key(key)
    );
    same!(
        arranging::to_array::<u8, PAIR>(list),
        <[u8; PAIR]>::try_from(list)
    );
    same!(
        arranging::to_array::<u8, PAIR>(list),
        TryInto::<[u8; PAIR]>::try_into(list)
    );
    if let Some(&array) = list.first_chunk::<3>() {
        same!(arranging::map(array, digest), array.map(digest));
        same!(
            arranging::from_fn::<u8, PAIR, _>(|at| array[at]),
            std::array::from_fn::<u8, PAIR, _>(|at| array[at])
        );
    }
    let leaked = || Box::leak(Box::new(list.to_vec()));
    walk!(arranging::drain(leaked(), ..), leaked().drain(..); counted);
    for (a, b) in pairs(&INDICES, &INDICES) {
        same!(via arranging::drain, it = list.to_vec() => consumers::next(&mut arranging::drain(it, a..b)), it.drain(a..b).next());
        for to in [0, 1, 2, usize::MAX] {
            same_methods!(arranging, list.to_vec() => copy_within(a..b, to));
        }
    }
}
