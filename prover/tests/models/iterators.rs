//! Sources and adaptors of iterators, each run by every consumer that applies to it.

use std::fmt::Debug;

use contract_prof_runtime::{exists, forall};

use crate::harness::{case, note};
use crate::inputs::{INDICES, Noisy, digest, edges, lists, pairs, test};
use crate::models::adaptors::{copied, enumerate, filter, map};
use crate::models::sources::{Back, Counted, Walk, inclusive, into_iter, iter};
use crate::models::{adaptors, consumers, vectors};

/// Compares a model that makes an iterator with the real one, under each of the named comparisons.
macro_rules! walk {
    ($module:ident::$model:ident($($arguments:tt)*), $real:expr $(; $($more:ident)*)?) => {{
        let (model, real) = (|| $crate::models::$module::$model($($arguments)*), || $real);
        same!(via $module::$model, $crate::models::vectors::collect(model()), Vec::from_iter($real));
        walks(model, real);
        $($($more(model, real);)*)?
    }};
}

/// Compares a consumer that leaves its iterator usable, and then what remains of that.
macro_rules! partly {
    ($model:ident $real:ident: $($name:ident($($argument:expr)?))*) => {$(
        same!(via consumers::$name, {
            let mut it = $model();
            (consumers::$name(&mut it $(, $argument)?), vectors::collect(it))
        }, {
            let mut it = $real();
            (it.$name($($argument)?), Vec::from_iter(it))
        });
    )*};
}

pub fn walks<M: Walk<Item: Debug>, R: Iterator<Item = M::Item>>(
    model: impl Fn() -> M,
    real: impl Fn() -> R,
) {
    let visit = |item| _ = test(item);
    let add = |sum: u8, item| digest(note((sum, item)));
    partly!(model real: next() all(test) any(test) position(test) find(|it| test(it))
        find_map(|it| test(&it).then_some(it)));
    same!(consumers::for_each(model(), visit), real().for_each(visit));
    same!(consumers::fold(model(), 0, add), real().fold(0, add));
    same!(consumers::count(model()), real().count());
}

pub fn backwards<M: Back<Item: Debug>, R: DoubleEndedIterator<Item = M::Item>>(
    model: impl Fn() -> M,
    real: impl Fn() -> R,
) {
    partly!(model real: next_back());
    walk!(adaptors::rev(model()), real().rev());
}

pub fn counted<
    M: Back<Item: Debug> + Counted,
    R: DoubleEndedIterator<Item = M::Item> + ExactSizeIterator,
>(
    model: impl Fn() -> M,
    real: impl Fn() -> R,
) {
    backwards(&model, &real);
    partly!(model real: rposition(test));
    same!(consumers::len(&model()), real().len());
    same!(consumers::last(model()), real().last());
    for count in [0, 1, 3, usize::MAX] {
        partly!(model real: nth(count));
        walk!(adaptors::skip(model(), count), real().skip(count));
    }
}

pub fn compare() {
    ranges();
    long_ranges();
    for list in lists() {
        case(&list);
        slices(&list);
        chains(&list);
        reductions(&list);
    }
    for (list, other) in pairs(&lists(), &[vec![], vec![0], vec![0, 1], vec![2, 1, 0]]) {
        case((&list, &other));
        two_sources(&list, &other);
    }
}

fn ranges() {
    let ends = [i8::MIN, i8::MIN + 2, 0, 1, 3, i8::MAX - 1, i8::MAX];
    for (a, b) in pairs(&ends, &ends) {
        case((a, b));
        same!(sources::range_is_empty(&(a..b)), (a..b).is_empty());
        for value in &ends {
            same!(
                sources::range_contains(&(a..b), value),
                (a..b).contains(value)
            );
            same!(
                sources::range_from_contains(&(a..), value),
                (a..).contains(value)
            );
            same!(
                sources::inclusive_contains(&inclusive(a, b), value),
                (a..=b).contains(value)
            );
        }
        for count in INDICES {
            same!(it = a..b => consumers::nth_in_range(it, count), it.nth(count));
        }
        same!(it = a..b => consumers::all(it, test), it.all(test));
        if a.abs_diff(b) < 4 {
            walk!(sources::already_an_iterator(a..b), IntoIterator::into_iter(a..b); counted);
            walk!(sources::inclusive(a, b), std::ops::RangeInclusive::new(a, b); backwards);
        }
        for step in [0, 100, 255, 256, usize::MAX] {
            walk!(adaptors::step_by(a..b, step), (a..b).step_by(step));
        }
    }
}

/// What real ranges answer without stepping.
fn long_ranges() {
    let ends = [edges::<u128>(), vec![u128::from(u64::MAX) - 1]].concat();
    for (a, b) in pairs(&ends, &ends) {
        case((a, b));
        same!(consumers::count(a..b), (a..b).count());
        same!(consumers::count(inclusive(a, b)), (a..=b).count());
        same!(
            consumers::count(enumerate(a..b)),
            (a..b).enumerate().count()
        );
        same!(
            consumers::count(adaptors::chain(a..b, a..b)),
            (a..b).chain(a..b).count()
        );
        same!(consumers::min_in_range(a..b), (a..b).min());
        same!(consumers::max_in_range(a..b), (a..b).max());
        same!(consumers::min_in_range(inclusive(a, b)), (a..=b).min());
        same!(consumers::max_in_range(inclusive(a, b)), (a..=b).max());
    }
}

fn slices(list: &[u8]) {
    let leaked = || list.to_vec().leak();
    walk!(sources::iter(list), list.iter(); counted);
    walk!(sources::iter_mut(leaked()), leaked().iter_mut(); counted);
    walk!(sources::clone_iter(&iter(list)), list.iter().clone());
    walk!(sources::into_iter(list), IntoIterator::into_iter(list));
    walk!(sources::into_iter(list.to_vec()), Vec::from(list).into_iter(); counted);
    if let Some(&array) = list.first_chunk::<3>() {
        walk!(sources::into_iter(array), array.into_iter(); counted);
    }
    for size in [0, 1, 2, 3, usize::MAX]
        .into_iter()
        .filter(|_| list.is_sorted())
    {
        walk!(sources::windows(list, size), list.windows(size); counted);
        walk!(sources::chunks(list, size), list.chunks(size); counted);
        walk!(sources::chunks_exact(list, size), list.chunks_exact(size); counted);
    }
}

fn chains(list: &[u8]) {
    let (keeps, halves) = (|it: &&u8| test(it), |it: &u8| test(it).then_some(it / 2));
    walk!(adaptors::map(iter(list), test), list.iter().map(test); backwards);
    walk!(
        adaptors::map(into_iter(list.to_vec()), test),
        Vec::from(list).into_iter().map(test)
    );
    walk!(
        adaptors::filter(iter(list), keeps),
        list.iter().filter(keeps)
    );
    walk!(
        adaptors::filter_map(iter(list), halves),
        list.iter().filter_map(halves)
    );
    let running = |sum: &mut u8, it: &u8| {
        *sum = sum.wrapping_add(*it);
        test(it).then_some(*sum)
    };
    walk!(
        adaptors::scan(iter(list), 0, running),
        list.iter().scan(0, running)
    );
    walk!(adaptors::copied(iter(list)), list.iter().copied(); counted);
    walk!(adaptors::cloned(iter(list)), list.iter().cloned(); counted);
    walk!(adaptors::copied(map(iter(list), note)), list.iter().map(note).copied(); backwards);
    walk!(adaptors::enumerate(iter(list)), list.iter().enumerate(); counted);
    walk!(
        adaptors::enumerate(filter(iter(list), keeps)),
        list.iter().filter(keeps).enumerate()
    );
    for count in [0, 1, 2, usize::MAX] {
        walk!(
            adaptors::take(map(iter(list), test), count),
            list.iter().map(test).take(count)
        );
        walk!(
            adaptors::take(filter(iter(list), keeps), count),
            list.iter().filter(keeps).take(count)
        );
        same!(via adaptors::by_ref, it = 0..list.len() => consumers::count(adaptors::take(adaptors::by_ref(it), count)), it.by_ref().take(count).count());
    }
}

fn reductions(list: &[u8]) {
    let signed = |it: &u8| note(*it as i8);
    same!(consumers::sum(iter(list)), list.iter().sum::<u8>());
    same!(
        consumers::sum(map(iter(list), signed)),
        list.iter().map(signed).sum::<i8>()
    );
    same!(
        consumers::product(map(iter(list), signed)),
        list.iter().map(signed).product::<i8>()
    );
    same!(consumers::min(iter(list)), list.iter().min());
    same!(
        consumers::max(map(iter(list), signed)),
        list.iter().map(signed).max()
    );
    same!(
        consumers::is_sorted(copied(iter(list))),
        list.iter().copied().is_sorted()
    );
    same!(consumers::forall(list, test), forall(list, test));
    same!(consumers::exists(list, test), exists(list, test));
    let own: Vec<_> = list.iter().map(|it| Noisy(*it)).collect();
    same!(consumers::forall_printing(&own, test), forall(&own, test));
}

fn two_sources(list: &[u8], other: &[u8]) {
    let keeps = |it: &&u8| test(it);
    walk!(adaptors::zip(list, other), std::iter::zip(list, other));
    walk!(
        adaptors::zip(list, map(iter(other), test)),
        list.iter().zip(other.iter().map(test))
    );
    walk!(
        adaptors::zip(list, filter(iter(other), keeps)),
        list.iter().zip(other.iter().filter(keeps))
    );
    walk!(
        adaptors::chain(iter(list), map(iter(other), note)),
        list.iter().chain(other.iter().map(note))
    );
    same!(it = 0..other.len() => consumers::count(adaptors::zip(list, it)), list.iter().zip(it).count());
    same!(consumers::eq(iter(list), other), list.iter().eq(other));
}
