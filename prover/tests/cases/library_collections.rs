// Maps, sets, queues and strings.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque, hash_map::Entry};

pub fn inserting(map: &mut HashMap<u32, u8>, key: u32, other: u32) {
    let (length, had, had_other) = (map.len(), map.contains_key(&key), map.contains_key(&other));
    map.insert(key, 7);
    assert!(map.contains_key(&key) && map[&key] == 7); //~ proved
    assert!(!map.is_empty()); //~ proved
    assert!(map.len() == length + usize::from(!had)); //~ proved
    assert!(other == key || map.contains_key(&other) == had_other); //~ proved
    assert!(map.contains_key(&other) == had_other); //~ partly
    assert!(map.len() == length + 1); //~ partly
}

pub fn removing(set: &mut BTreeSet<i64>, member: i64) {
    let length = set.len();
    let had = set.remove(&member);
    assert!(!set.contains(&member)); //~ proved
    assert!(set.len() <= length && (set.len() < length) == had); //~ proved
    assert!(set.len() < length); //~ partly
    set.clear();
    assert!(set.is_empty() && !set.contains(&0)); //~ proved
}

pub fn text_keys(map: &mut BTreeMap<String, u8>, key: &str, other: &str) {
    map.insert(other.to_owned(), 1);
    map.insert(key.to_owned(), 2);
    assert!(map.get(key) == Some(&2) && map.contains_key(other)); //~ proved
    assert!(map.get(other) == Some(&1)); //~ partly
}

pub fn tallying(map: &mut HashMap<char, u8>, key: char) {
    *map.entry(key).or_insert(0) |= 1;
    assert!(map[&key] > 0); //~ proved
    assert!(matches!(map.entry(key), Entry::Occupied(_))); //~ kept
    if let Entry::Occupied(entry) = map.entry(key) {
        entry.remove();
    }
    assert!(map.contains_key(&key)); //~ partly
}

pub fn all_values(map: &mut HashMap<u32, u8>, key: u32, value: u8) {
    assert!(map.values().all(|value| *value > 0));
    assert!(map.values().all(|value| *value > 0)); //~ proved
    assert!(map.get(&key) != Some(&0)); //~ proved
    assert!(map.keys().all(|key| map.contains_key(key))); //~ proved
    map.insert(key, 1);
    assert!(map.values().all(|value| *value > 0)); //~ proved
    map.insert(key, value);
    assert!(map.values().all(|value| *value > 0)); //~ partly
}

pub fn order(a: u8, b: u8, given: &HashSet<u8>, sorted: &BTreeSet<u8>) {
    assert!(given.iter().next() == given.iter().next()); //~ proved
    assert!(sorted.iter().is_sorted()); //~ proved
    assert!(given.iter().is_sorted()); //~ partly
    let make = || {
        let mut set = HashSet::new();
        set.insert(a);
        set.insert(b);
        set
    };
    let (one, other) = (make(), make());
    assert!(one.len() == other.len()); //~ proved
    assert!(one.iter().next() == other.iter().next()); //~ partly
}

pub fn collected_alike(items: &[u8]) {
    let (one, other) = (HashSet::<&u8>::from_iter(items), HashSet::<&u8>::from_iter(items));
    assert!(one.iter().next() == other.iter().next()); //~ partly
    assert!(Vec::from_iter(one).first() == Vec::from_iter(other).first()); //~ partly
}

pub fn converted_alike(a: u8, b: u8) {
    let (one, other) = (HashSet::from([a, b]), HashSet::from([a, b]));
    assert!(one.iter().next() == other.iter().next()); //~ partly
}

fn is_unique(items: &[u8]) -> bool {
    let mut seen = HashSet::new();
    items.iter().all(|item| seen.insert(*item))
}

pub fn a_set_inside_a_predicate(items: &[u8], others: &[u8]) {
    assert!(is_unique(items));
    assert!(is_unique(items)); //~ proved
    assert!(is_unique(others)); //~ partly
}

pub fn own_keys<K: Ord>(map: &mut BTreeMap<K, u8>, key: K) {
    assert!(map.len() == map.values().count()); //~ proved
    map.insert(key, 1);
    assert!(map.len() == 1); //~ partly
}

pub fn queueing(queue: &mut VecDeque<u8>, item: u8) {
    let length = queue.len();
    queue.push_front(item);
    queue.push_back(0);
    assert!(queue.len() == length + 2 && queue.contains(&item)); //~ proved
    assert!(queue.front() == Some(&item) && queue.iter().any(|it| *it == 0)); //~ proved
    assert!(queue.back() == Some(&item)); //~ partly
    let first = queue.pop_front();
    assert!(first == Some(item) && queue[length] == 0); //~ proved
    assert!(queue.len() > 1); //~ partly
}

pub fn layout(items: &[u8]) {
    let (mut one, mut other) = (VecDeque::from(items.to_vec()), VecDeque::with_capacity(64));
    one.clear();
    one.push_front(1u8);
    other.push_front(1u8);
    assert!(one.as_slices().0.len() == other.as_slices().0.len()); //~ partly
}

pub fn pushing(text: &mut String, tail: &str, letter: char) {
    let length = text.len();
    text.push_str(tail);
    assert!(text.len() == length + tail.len() && text.ends_with(tail)); //~ proved
    text.push(letter);
    assert!(text.len() > length && text.len() - length - tail.len() <= 4); //~ proved
    assert!(text.len() == length + tail.len() + 1); //~ partly
    let last = text.pop();
    assert!(last.is_some()); //~ proved
    assert!(text.is_empty()); //~ partly
}

pub fn characters(text: &str, at: usize) {
    assert!(text.chars().count() <= text.len()); //~ proved
    assert!(text.is_empty() == text.chars().next().is_none()); //~ proved
    if at <= text.len() {
        assert!(text[..at].len() == at); //~ partly
    }
    assert!(text.chars().count() == text.len()); //~ partly
}

pub fn digits(text: &str) {
    assert!(text.chars().all(|letter| letter.is_ascii_digit()));
    assert!(text.chars().all(|letter| letter.to_digit(10).is_some())); //~ proved
    assert!(text.bytes().all(|byte| byte.is_ascii_alphanumeric())); //~ proved
    assert!(text.is_ascii() && text.as_bytes().is_ascii()); //~ proved
    assert!(text.chars().all(|letter| letter.is_digit(8))); //~ partly
}
