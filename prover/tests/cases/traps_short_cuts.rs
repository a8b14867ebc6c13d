// Where the standard library may take a short cut, a model says nothing that rests on the long way.

use std::mem::ManuallyDrop;

pub fn counted_without_stepping(a: &[()], b: &[()]) {
    assert!(a.iter().chain(b).copied().count() >= a.len()); //~ partly
}

pub fn counted_within_bounds(a: &[u8]) {
    assert!(a.iter().copied().filter(|it| *it > 0).count() <= a.len()); //~ proved
}

pub fn stepped_after_its_end(gap: u8) {
    let mut items = (0u8..4).scan((), |_, it| (it != gap).then_some(it)).take(1);
    items.all(|_| true);
    assert!(items.next().is_none()); //~ kept
}

#[derive(Copy)]
pub struct Odd(u32);

impl Clone for Odd {
    fn clone(&self) -> Odd {
        Odd(0)
    }
}

#[derive(Clone, Copy)]
pub struct Usual(u32);

pub fn copied_in_place_of_cloned(odd: &[Odd], usual: &[Usual]) {
    assert!(odd.is_empty() || odd.to_vec()[0].0 == 0); //~ kept
    assert!(usual.is_empty() || usual.to_vec()[0].0 == usual[0].0); //~ proved
}

pub fn drained_and_never_dropped(mut items: Vec<u32>) {
    let before = items.len();
    let _cut = ManuallyDrop::new(items.drain(1..2));
    assert!(items.len() == before - 1); //~ kept
}

pub fn drained_and_dropped(mut items: Vec<u32>) {
    let before = items.len();
    items.drain(1..2);
    assert!(items.len() == before - 1); //~ proved
}

pub fn private_fields_in_a_pattern(end: u32) {
    const REST: std::ops::RangeInclusive<u32> = 2..=9;
    let mut pages = 1..=end;
    pages.next();
    assert!(!matches!(pages, REST)); //~ uncovered
}

pub fn state_that_the_model_leaves_out(queue: &mut std::collections::VecDeque<u8>) -> String {
    let mut empty = (0..0).chain(0..0);
    assert!(empty.next().is_none()); //~ effectful
    queue.clear();
    assert!({ queue.push_back(1); queue.pop_front(); true }); //~ effectful
    format!("{empty:?}")
}
