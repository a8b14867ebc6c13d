// A repeat of a pure predicate needs no formula.

pub union Halves {
    whole: u32,
    halves: [u16; 2],
}

fn low(whole: u32) -> u16 {
    unsafe { Halves { whole }.halves[0] }
}

pub fn through_a_union(x: u32, y: u32) {
    assert!(low(x) > 7);
    assert!(low(x) > 7); //~ frame
    assert!(low(y) > 7); //~ kept
}

fn words(bytes: &[u8]) -> usize {
    unsafe { std::str::from_utf8_unchecked(bytes) }.split_whitespace().count()
}

pub fn through_unsafe_code(bytes: &mut Vec<u8>, hits: &mut u32) {
    assert!(words(bytes) > 1);
    *hits = 1;
    assert!(words(bytes) > 1); //~ frame
    bytes.pop();
    assert!(words(bytes) > 1); //~ kept
}

pub fn through_a_transmute(bytes: [u8; 4], other: [u8; 4]) {
    let whole = |it| unsafe { std::mem::transmute::<[u8; 4], u32>(it) };
    assert!(whole(bytes) > 7);
    assert!(whole(bytes) > 7); //~ frame
    assert!(whole(other) > 7); //~ kept
}

fn spread(items: &[u32]) -> u32 {
    let mut heap: std::collections::BinaryHeap<u32> = items.iter().copied().collect();
    let largest = heap.pop().unwrap_or(0);
    largest - heap.into_sorted_vec().first().unwrap_or(&largest)
}

pub fn just_computed(items: &[u32], other: &[u32]) {
    let known = spread(items);
    assert!(known == spread(items)); //~ proved
    assert!(known == spread(other)); //~ kept
}

pub fn may_not_return(items: &[u32]) {
    assert!(spread(items) <= u32::MAX); //~ kept
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Clone)]
pub struct Version(u8, String);

pub fn through_own_impls(versions: &[Version]) {
    let is_distinct = || versions.rchunks(2).all(|it| it.first().cmp(&it.last()).is_ne());
    assert!(is_distinct());
    assert!(is_distinct()); //~ frame
}

fn reports(x: u32) -> bool {
    assert!(low(x) != 3, "failed at {:?}", std::time::Instant::now());
    x > 1
}

pub fn effect_only_on_the_way_to_a_panic(x: u32) {
    assert!(reports(x));
    assert!(reports(x)); //~ frame
}
