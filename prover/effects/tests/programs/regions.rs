// What each check reads, or how it leaves something behind.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

fn begin() -> bool {
    true
}

fn end() {}

macro_rules! check {
    ($($condition:tt)*) => {
        if begin() {
            assert!($($condition)*);
            end();
        }
    };
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Id(u32);

struct Store<'a> {
    items: Vec<u8>,
    limit: usize,
    hits: Cell<u8>,
    names: HashMap<Id, String>,
    borrowed: &'a mut u8,
}

impl Store<'_> {
    fn fits(&self) -> bool {
        self.items.len() <= self.limit
    }

    fn hit(&self) -> bool {
        self.hits.replace(1) == 0
    }
}

struct Heap<T>(Vec<T>);
struct Loud;

impl Drop for Loud {
    fn drop(&mut self) {
        std::process::id();
    }
}

impl PartialEq for Loud {
    fn eq(&self, _: &Loud) -> bool {
        std::process::id() == 1
    }
}

fn calls(store: &mut Store) { check!(store.fits(), "{:?}", store.names) } //~ reads items limit
fn nested_borrow(store: &mut Store) { check!(*store.borrowed > 0) } //~ reads borrowed
fn looks_up(store: &Store, id: Id) { check!(store.names.contains_key(&id)) } //~ reads 0 names
fn reads_cell(store: &Store) { check!(store.hits.get() > 0) } //~ reads hits shared
fn borrows_cell(cell: &Rc<RefCell<Vec<u8>>>) { check!(cell.clone().borrow().is_empty()) } //~ reads shared
fn allocates(items: &[u8]) { check!({ let mut all = items.to_vec(); all.sort(); all == items }) } //~ reads
fn sometimes_allocates(items: &[u8]) { check!(items.is_empty() || items.to_vec().len() > 0) } //~ reads
fn loops(items: &[u8]) { check!({ let mut sum = 0; for it in items { sum += it } sum > 0 }) } //~ reads
fn never_passes() { check!(false) } //~ reads
fn used_plainly<T: PartialEq>(heap: &Heap<T>) { check!(heap.0[0] == heap.0[1]) } //~ reads 0 0
fn given_closure(test: impl Fn(u8) -> bool) { check!(test(1)) } //~ reads
fn own_closure(limit: u8) { let test = |it| it < limit; check!(test(1)) } //~ reads

fn used_loudly<T: PartialEq>(heap: &Heap<T>) { check!(heap.0[0] == heap.0[1]) } //~ process
fn given_loud_closure(test: impl Fn(u8) -> bool) { check!(test(1)) } //~ process
fn own_loud_closure() { let test = || Loud == Loud; check!(test()) } //~ process
fn sets_cell(store: &Store) { check!(store.hit()) } //~ writes_shared
fn leaks_guard(cell: &RefCell<u8>) { check!({ std::mem::forget(cell.borrow()); true }) } //~ writes_shared
fn pops(store: &mut Store) { check!(store.items.pop().is_some()) } //~ changes
fn writes_nested(store: &mut Store) { check!({ *store.borrowed = 1; true }) } //~ changes
fn advances(mut items: std::slice::Iter<u8>) { check!(items.next().is_some()) } //~ changes
fn fills(items: std::slice::IterMut<u8>) { check!(items.map(|it| *it = 1).count() > 0) } //~ changes
fn counts() { let mut seen = 0; for _ in 0..2 { check!({ seen += 1; seen < 2 }) } } //~ changes
fn toggles() { let mut seen = false; for _ in 0..2 { check!({ seen = !seen; seen }) } } //~ changes
fn moves(loud: Loud) { check!({ let _kept = std::hint::black_box(loud); true }) } //~ changes
fn before_a_panic(store: &Store) { check!(store.hit()); panic!() } //~ writes_shared
fn pops_before_a_panic() { let mut all = vec![1]; check!(all.pop().is_some()); panic!("{all:?}") } //~ changes
fn breaks_to_a_panic(items: &[u8]) { for it in items { check!({ if *it == 0 { break } true }) } panic!() } //~ jumps
fn returns(it: Option<u8>) -> Option<u8> { check!(it? > 0); None } //~ jumps
fn continues(items: &[u8]) { for it in items { check!({ if *it == 0 { continue } true }) } } //~ jumps

fn main() {
    used_plainly(&Heap(vec![Id(1)]));
    used_loudly(&Heap(vec![1]));
    used_loudly(&Heap(vec![Loud]));
    given_closure(|it| it > 0);
    given_loud_closure(|_| Loud == Loud);
}
