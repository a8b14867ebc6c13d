// Where the real library runs the user's code more or less often than one might think, or panics.

pub struct Lopsided(u8);

impl PartialEq for Lopsided {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }

    fn ne(&self, other: &Self) -> bool {
        assert!(self.0 > 0);
        self.0 != other.0
    }
}

pub fn an_option_never_runs_ne(a: u8, b: u8) {
    let _ = Some(Lopsided(a)) != Some(Lopsided(b));
    assert!(a > 0); //~ partly
}

pub fn a_slice_runs_ne(a: u8, b: u8) {
    let _ = [Lopsided(a)] == [Lopsided(b)];
    assert!(a > 0); //~ proved
}

pub fn a_search_skips_elements(items: &[u8]) {
    let _ = items.partition_point(|item| 100 / item > 3);
    assert!(items.iter().all(|item| *item > 0)); //~ partly
}

pub fn a_search_that_counts(items: &[u8]) {
    let mut calls = 0u8;
    let point = items.partition_point(move |_| {
        calls = calls.wrapping_add(1);
        calls > 1
    });
    assert!(point == 0); //~ partly
}

#[derive(PartialEq)]
pub struct Fussy(u8);

impl PartialOrd for Fussy {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        (self.0 / other.0).partial_cmp(&1)
    }
}

pub fn is_sorted_looks_past_the_first_fault(items: &[&Fussy]) {
    if items.len() > 2 && items[0].0 == 9 && items[1].0 == 1 {
        assert!(!items.is_sorted()); //~ partly
    }
}

pub fn a_count_overflows(last: u64, wide: u128) {
    assert!((1..=last).count() as u64 == last); //~ proved
    assert!((0..=last).count() > 0); //~ partly
    assert!((0..wide).enumerate().count() as u128 == wide); //~ partly
}

pub fn a_range_is_not_collected(end: u64) {
    assert!((0..end).max() == end.checked_sub(1)); //~ proved
    assert!(end < 1 << 63); //~ partly
}

pub fn nth_moves_an_inverted_range(start: u8) {
    let mut range = start..0;
    range.nth(0);
    assert!(range.start == 0); //~ proved
    assert!(range.start == start); //~ partly
}

pub fn unmodelled_functions_panic(items: &[u8]) {
    assert!({ [0u8; 2].clone_from_slice(items); true }); //~ partly
    assert!({ items.as_chunks::<0>(); true }); //~ partly
}

pub fn views_of_the_callers_choice<U>(items: &Vec<u8>)
where
    Vec<u8>: AsRef<U>,
{
    assert!({ AsRef::<U>::as_ref(items); true }); //~ kept
}

#[derive(Copy)]
pub struct Flipping(pub bool);

impl Clone for Flipping {
    fn clone(&self) -> Self {
        Flipping(!self.0)
    }
}

pub fn one_function_copies_and_another_clones(value: Flipping) {
    assert!(vec![value; 2][0].0 == [value].to_vec()[0].0); //~ kept
}

pub fn a_queue_is_not_cloned_as_a_vector_is(value: Flipping) {
    let queue = std::collections::VecDeque::from(vec![value]);
    assert!(queue.clone()[0].0 == vec![value].clone()[0].0); //~ kept
}
