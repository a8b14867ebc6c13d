//! Slices, vectors and strings.

use std::borrow::Borrow;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use crate::harness::case;
use crate::inputs::{INDICES, Noisy, TEXTS, digest, lists, noisy, pairs, test};
use crate::iterators::walks;
use crate::models::{adaptors, sources};

/// Compares models with the methods of the same names, each on its own copy of a value.
macro_rules! methods {
    ($module:ident, $start:expr => $($name:ident($($argument:expr),*))*) => {$(
        same!(it = $start => $module::$name(it $(, $argument)*), it.$name($($argument),*));
    )*};
}

pub fn compare() {
    for list in lists() {
        whole(&list);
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
    for text in TEXTS {
        case(text);
        strings(text);
    }
}

fn whole(list: &[u8]) {
    case(list);
    methods!(slices, list.to_vec() =>
        len() is_empty() as_slice() as_mut_slice() first() last() first_mut() last_mut()
        split_first() split_last() reverse() sort() fill(7) is_sorted()
        is_sorted_by(|a, b| test((a, b))));
    methods!(vectors, list.to_vec() => push(7) pop() clear() retain(|it| it % 2 == 0));
    methods!(vectors, noisy(list) => to_vec() clone());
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
        methods!(slices, list.to_vec() =>
            contains(&wanted) binary_search(&wanted) partition_point(|it| *it < wanted)
            binary_search_by(|it| digest(it).cmp(&digest(wanted))));
        methods!(slices, noisy(list) => contains(&Noisy(wanted)));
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
    methods!(slices, list.to_vec() => swap(a, b));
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
    methods!(slices, list.to_vec() =>
        get(a) get_mut(a) index(a) index_mut(a) split_at(a) split_at_mut(a) rotate_left(a) rotate_right(a));
    methods!(vectors, list.to_vec() =>
        insert(a, 7) remove(a) swap_remove(a) split_off(a) truncate(a) resize(a, 7) reserve(a));
    same!(it = list.to_vec() => vectors::reserve(it, a), it.reserve_exact(a));
}

fn joined(list: &[u8], other: &[u8]) {
    let others = noisy(other);
    methods!(slices, noisy(list) => starts_with(&others) ends_with(&others) copy_from_slice(&others));
    methods!(vectors, noisy(list) => extend_from_slice(&others));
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
    same!(text::new(), String::new());
    same!(text::new(), String::default());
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

fn strings(text: &str) {
    methods!(slices, text.to_owned() => len() is_empty());
    methods!(text, text.to_owned() => as_bytes() as_str() to_string());
    same!(it = text.to_owned() => text::as_str(it), String::deref(it));
    same!(it = text.to_owned() => text::as_str(it), AsRef::<str>::as_ref(it));
    same!(text::to_string(text), text.to_owned());
    same!(text::to_string(text), String::from(text));
    walk!(text::bytes(text), text.bytes());
}
