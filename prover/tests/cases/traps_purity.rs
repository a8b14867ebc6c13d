// Predicates that look pure, and give another answer or have an effect the second time.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

fn is_aligned(bytes: &[u8]) -> bool {
    unsafe { bytes.align_to::<u64>() }.0.is_empty()
}

pub fn copy_lies_elsewhere(bytes: &[u8]) {
    let copy = bytes.to_vec();
    assert!(is_aligned(bytes));
    assert!(is_aligned(&copy)); //~ kept
}

pub union Pun<'a> {
    target: &'a u8,
    address: usize,
}

pub fn union_shows_an_address(byte: u8) {
    let address = |target| unsafe { Pun { target }.address };
    let copy = byte;
    assert!(address(&byte) % 2 == 0);
    assert!(address(&copy) % 2 == 0); //~ kept
}

fn parts(items: &Vec<u8>) -> [usize; 3] {
    *unsafe { std::mem::transmute::<&Vec<u8>, &[usize; 3]>(items) }
}

pub fn transmute_shows_a_capacity(items: &mut Vec<u8>) {
    assert!(parts(items).contains(&8));
    items.reserve(100);
    assert!(parts(items).contains(&8)); //~ kept
}

fn first(set: &HashSet<u8>) -> Option<u8> {
    set.into_iter().copied().reduce(|first, _| first)
}

pub fn order_of_a_hashed_set(items: &[u8]) {
    assert!(first(&items.iter().copied().collect()) == Some(1));
    assert!(first(&items.iter().copied().collect()) == Some(1)); //~ kept
}

pub fn cell_is_taken_apart() {
    let (changed, fresh) = (RefCell::new(1), RefCell::new(1));
    *changed.borrow_mut() = 2;
    assert!(fresh.into_inner() == 1);
    assert!(changed.into_inner() == 1); //~ kept
}

pub struct Counted(Cell<u8>);

impl PartialEq for Counted {
    fn eq(&self, _: &Counted) -> bool {
        self.0.replace(1) == 0
    }
}

pub fn library_calls_an_impl(items: &[Counted], prefix: &[Counted]) {
    assert!(items.strip_prefix(prefix).is_some());
    assert!(items.strip_prefix(prefix).is_some()); //~ kept
}

pub struct Loud;

impl Drop for Loud {
    fn drop(&mut self) {
        println!("dropped");
    }
}

pub fn library_drops_a_result(items: &[u8]) {
    assert!(items.rchunks(2).map(|_| Loud).count() > 0);
    assert!(items.rchunks(2).map(|_| Loud).count() > 0); //~ kept
}

impl std::fmt::Display for Loud {
    fn fmt(&self, _: &mut std::fmt::Formatter) -> std::fmt::Result {
        Ok(println!("shown"))
    }
}

pub fn message_is_made_later(loud: &Loud) {
    let message = format_args!("{loud}");
    assert!(std::fmt::format(message).is_empty());
    assert!(std::fmt::format(message).is_empty()); //~ kept
}

fn bump(counters: std::slice::ChunksMut<u8>) -> usize {
    counters.map(|chunk| chunk[0] += 1).count()
}

pub fn writes_through_an_iterator(counters: &mut [u8]) {
    assert!(counters[0] == 1);
    bump(counters.chunks_mut(2));
    assert!(counters[0] == 1); //~ kept
}

fn peek(at: *const u8) -> u8 {
    unsafe { at.read() }
}

pub fn raw_read_of_changed_memory(bytes: &mut Vec<u8>, at: *const u8) {
    assert!(peek(at) == 1);
    bytes[0] = 2;
    assert!(peek(at) == 1); //~ kept
}

#[derive(Copy)]
pub struct Noisy;

impl Clone for Noisy {
    fn clone(&self) -> Noisy {
        println!("cloned");
        Noisy
    }
}

fn converts(items: &[Noisy], depth: u8) -> Result<(), Vec<Noisy>> {
    if depth > 0 { converts(items, depth - 1) } else { Err(items)? }
}

fn extends(items: &[Noisy], depth: u8) -> usize {
    let mut all = Vec::<Noisy>::new();
    all.extend(items.iter().step_by(2));
    if depth > 0 { extends(items, depth - 1) } else { all.len() }
}

pub fn library_clones_on_the_way(items: &[Noisy], depth: u8) {
    assert!(converts(items, depth).is_err() && extends(items, depth) > 0);
    assert!(converts(items, depth).is_err()); //~ kept
    assert!(extends(items, depth) > 0); //~ kept
}

pub struct Echo;

impl Clone for Echo {
    fn clone(&self) -> Echo {
        println!("clone");
        Echo
    }
}

fn repeats<T: Clone>(n: usize, item: T) -> bool {
    if n == 0 { std::iter::repeat(item).next().is_some() } else { repeats(n / 2, item) }
}

pub fn an_iterator_that_clones(n: usize) {
    assert!(repeats(n, 7));
    assert!(repeats(n, 7)); //~ proved
    assert!(repeats(n, Echo));
    assert!(repeats(n, Echo)); //~ kept
}

pub fn an_emptied_tree_is_not_its_clone(map: &std::collections::BTreeMap<u8, u8>, from: u8) {
    assert!(map.clone().range(from..1).count() < 5);
    assert!(map.range(from..1).count() < 5); //~ kept
}

pub fn a_precision_that_is_left_open(angle: f64) {
    assert!(angle.to_degrees() < 90.0);
    assert!(angle.to_degrees() < 90.0); //~ kept
}
