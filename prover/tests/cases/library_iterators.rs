// Iterators, and functions that rearrange sequences.

pub fn flattened(rows: &[Vec<u8>], limit: u8) {
    assert!(rows.iter().all(|row| row.iter().all(|item| *item < limit)));
    assert!(rows.iter().flatten().all(|item| *item < limit)); //~ proved
    assert!(rows.iter().flat_map(|row| row.iter()).all(|item| *item <= limit)); //~ proved
    assert!(rows.iter().flatten().all(|item| *item > 0)); //~ partly
}

pub fn optional(slots: &[Option<u8>]) {
    assert!(slots.iter().all(|slot| *slot != Some(0)));
    assert!(slots.iter().flatten().all(|item| *item > 0)); //~ proved
    assert!(slots.iter().flatten().any(|item| *item > 0)); //~ partly
}

pub fn prefixes(items: &[u8]) {
    assert!(items.iter().take_while(|item| **item < 9).all(|item| *item < 9)); //~ proved
    assert!(items.iter().take_while(|item| **item < 9).count() <= items.len()); //~ proved
    assert!(items.iter().skip_while(|item| **item < 9).next() != Some(&0)); //~ proved
    assert!(items.iter().skip_while(|item| **item < 9).all(|item| *item >= 9)); //~ partly
}

pub fn extremes(pairs: &[(u8, i32)]) {
    let Some(best) = pairs.iter().max_by_key(|pair| pair.1) else { return };
    assert!(pairs.iter().all(|pair| pair.1 <= best.1)); //~ proved
    assert!(pairs.iter().min_by_key(|pair| pair.1).is_some_and(|least| least.1 <= best.1)); //~ proved
    assert!(pairs.iter().all(|pair| pair.0 <= best.0)); //~ partly
}

pub fn endless(count: usize, item: u8) {
    assert!(std::iter::repeat(item).take(count).all(|each| each == item)); //~ proved
    assert!(std::iter::once(item).chain(0..3).any(|each| each == item)); //~ proved
    assert!((0usize..).take(count).all(|each| each < count)); //~ proved
    assert!((0u8..).take(count).any(|each| each == item)); //~ partly
}

pub fn sorting(pairs: &mut Vec<(u8, u8)>) {
    assert!(pairs.iter().all(|pair| pair.1 > 0));
    pairs.sort_by_key(|pair| pair.0);
    assert!(pairs.is_sorted_by_key(|pair| pair.0)); //~ proved
    assert!(pairs.iter().all(|pair| pair.1 > 0)); //~ proved
    assert!(pairs.is_sorted_by_key(|pair| pair.1)); //~ partly
}

pub fn deduplicating(items: &mut Vec<u8>, is_sorted: bool) {
    let length = items.len();
    if is_sorted {
        items.sort();
    }
    items.dedup();
    assert!(items.len() <= length && items.is_empty() == (length == 0)); //~ proved
    assert!(!is_sorted || items.windows(2).all(|pair| pair[0] < pair[1])); //~ proved
    assert!(items.len() < 3 || items[0] != items[2]); //~ partly
}

pub fn draining(items: &mut Vec<u8>, count: usize) {
    let length = items.len();
    let taken: Vec<u8> = items.drain(..count).collect();
    assert!(taken.len() == count && items.len() + count == length); //~ proved
    std::mem::forget(items.drain(..0));
    assert!(items.len() + count == length); //~ partly
}

pub fn copying(items: &mut [u8; 8]) {
    let (first, second) = (items[0], items[1]);
    items.copy_within(0..4, 1);
    assert!(items[1] == first && items[2] == second); //~ proved
    assert!(items[2] == first); //~ partly
}

pub fn arrays(items: [u8; 40], slice: &[u8]) {
    assert!(items.map(|item| item / 2).iter().all(|item| *item < 128)); //~ proved
    assert!(std::array::from_fn::<usize, 50, _>(|index| index).is_sorted()); //~ proved
    assert!(<[u8; 2]>::try_from(slice).is_ok() == (slice.len() == 2)); //~ proved
    assert!(items.map(|item| item / 2).is_sorted()); //~ partly
}

pub struct Countdown(u8);

impl Iterator for Countdown {
    type Item = u8;
    fn next(&mut self) -> Option<u8> {
        self.0 = self.0.checked_sub(1)?;
        Some(self.0)
    }
}

pub struct Miscounted(u8);

impl Iterator for Miscounted {
    type Item = u8;
    fn next(&mut self) -> Option<u8> {
        None
    }

    fn fold<B, F: FnMut(B, u8) -> B>(self, start: B, mut add: F) -> B {
        add(start, self.0)
    }
}

pub fn own_iterators(start: u8) {
    assert!(Countdown(start).all(|item| item < start)); //~ proved
    assert!(Countdown(start).count() == usize::from(start)); //~ proved
    assert!(Countdown(start).any(|item| item == 3)); //~ partly
    assert!(Miscounted(start).count() == 1); //~ proved
    assert!(Miscounted(start).last().is_none()); //~ kept
}

pub fn own_iterators_adapted(start: u8) {
    for (at, item) in Countdown(start).enumerate() {
        assert!(at + usize::from(item) < usize::from(start)); //~ proved
        assert!(item > 0); //~ partly
    }
}

pub fn own_iterator_mapped(start: u8) {
    for half in Countdown(start).map(|item| item / 2) {
        assert!(half < 128); //~ proved
        assert!(half < 127); //~ partly
    }
}

pub fn running_and_kept(values: &[i64]) {
    let running = |most: &mut i64, &it: &i64| { *most = it.max(*most); Some(*most) };
    let highs: Vec<i64> = values.iter().scan(i64::MIN, running).collect();
    assert!(highs.len() == values.len() && highs.is_sorted()); //~ loop
    let kept: Vec<i64> = values.iter().filter_map(|&it| (it > 0).then_some(it)).collect();
    assert!(kept.iter().all(|&it| it > 0)); //~ loop
    assert!(kept.len() == values.len()); //~ needed
}
