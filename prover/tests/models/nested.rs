//! Short, endless and flattened iterators, and the provided methods on a user's own.

use crate::harness::{case, note};
use crate::inputs::{digest, lists, test};
use crate::iterators::walks;
use crate::models::adaptors::{map, take, zip};
use crate::models::sources::{inclusive, iter};
use crate::models::{consumers, nested};

pub fn compare() {
    for option in [None, Some(0), Some(1)] {
        walk!(nested::once(option), std::iter::once(option));
        walk!(nested::option_iter(&option), option.iter());
        walk!(sources::into_iter(option), option.into_iter());
        same!(via nested::repeat, consumers::count(zip(0..3, nested::repeat(option))), (0..3).zip(std::iter::repeat(option)).count());
    }
    for (start, count) in [(0u8, 3), (253, 2), (253, 3), (255, 0), (255, 1)] {
        case((start, count));
        walk!(adaptors::take(start.., count), (start..).take(count));
        walk!(adaptors::zip(0..count, start..), (0..count).zip(start..));
        walks(
            || take(nested::repeat(start), count),
            || std::iter::repeat_n(start, count),
        );
    }
    for list in lists() {
        case(&list);
        adapted(&list);
        provided(&list);
    }
    let whole = |_| inclusive(1, usize::MAX);
    for count in 0..3 {
        same!(
            consumers::count(nested::flat_map(0..count, whole)),
            (0..count).flat_map(|_| 1..=usize::MAX).count()
        );
    }
}

fn adapted(list: &[u8]) {
    let passes = |it: &&u8| test(it);
    walk!(
        nested::take_while(iter(list), passes),
        list.iter().take_while(passes)
    );
    walk!(
        nested::skip_while(iter(list), passes),
        list.iter().skip_while(passes)
    );
    let below = |it: &u8| 0..note(it) % 4;
    walk!(
        nested::flat_map(iter(list), below),
        list.iter().flat_map(below)
    );
    walk!(
        nested::flat_map(iter(list), |it| map(below(it), test)),
        list.iter().flat_map(|it| below(it).map(test))
    );
    let rows: Vec<Vec<u8>> = list.iter().map(|it| (0..it % 4).collect()).collect();
    walk!(nested::flatten(iter(&rows)), rows.iter().flatten());
    let options: Vec<_> = list.iter().map(|it| it.checked_sub(1)).collect();
    walk!(nested::flatten(iter(&options)), options.iter().flatten());
}

/// An iterator that goes on after its first `None`.
#[derive(Debug)]
struct Own<'a>(&'a [u8]);

impl Iterator for Own<'_> {
    type Item = u8;
    fn next(&mut self) -> Option<u8> {
        note(self.0.split_off_first())
            .copied()
            .filter(|it| *it != 2)
    }
}

/// One with a `fold` of its own.
struct Folding<'a>(Own<'a>);

impl Iterator for Folding<'_> {
    type Item = u8;
    fn next(&mut self) -> Option<u8> {
        self.0.next()
    }

    fn fold<B, F: FnMut(B, u8) -> B>(self, start: B, add: F) -> B {
        self.0.0.iter().rev().copied().fold(start, add)
    }
}

fn provided(list: &[u8]) {
    use crate::models::provided;

    same_methods!(provided, Own(list) =>
        by_ref() all(test) any(test) position(test) find(|it| test(it)) find_map(|it| test(it).then_some(it)));
    same!(it = &mut Own(list) => provided::next_through(it), it.next());
    let (mut model, mut real) = (provided::enumerate(Own(list)), Own(list).enumerate());
    same!(via provided::enumerate, provided::next_enumerated(&mut provided::enumerate(Own(list))), Own(list).enumerate().next());
    for _ in 0..=list.len() {
        same!(provided::next_enumerated(&mut model), real.next());
    }
    let (mut model, mut real) = (provided::map(Own(list), test), Own(list).map(test));
    same!(via provided::map, provided::next_mapped(&mut provided::map(Own(list), test)), Own(list).map(test).next());
    for _ in 0..=list.len() {
        same!(provided::next_mapped(&mut model), real.next());
    }
    let add = |sum, item| digest(note((sum, item)));
    same!(provided::fold(Own(list), 0, add), Own(list).fold(0, add));
    let (own, visit) = (|| Folding(Own(list)), |item| _ = test(item));
    same!(provided::for_each(own(), visit), own().for_each(visit));
    same!(provided::count(own()), own().count());
    same!(provided::last(own()), own().last());
    same!(provided::sum(own()), own().sum::<u8>());
}
