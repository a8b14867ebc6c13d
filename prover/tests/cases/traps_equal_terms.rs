// Checks that replace a value with another of the same term, beside twins that replace only their own.

use std::cell::Cell;
use std::collections::VecDeque;
use std::rc::Rc;

pub struct Counter(Cell<u32>);

impl Counter {
    fn new() -> Self {
        Counter(Cell::new(0))
    }

    fn reset(&mut self) -> bool {
        *self = Counter::new();
        true
    }
}

pub fn reset_by_a_callee() -> u32 {
    let mut counter = Counter::new();
    counter.0.set(3);
    assert!(counter.reset()); //~ effectful
    counter.0.get()
}

pub fn reset_in_a_loop(rounds: u8) -> u32 {
    let mut counter = Counter::new();
    counter.0.set(3);
    assert!((0..rounds).all(|_| counter.reset())); //~ kept
    counter.0.get()
}

pub fn reset_of_its_own() {
    assert!(Counter::new().reset()); //~ proved
}

pub fn moved_cursor() -> usize {
    let zeros = [0u32; 4];
    let mut cursor = &zeros[0];
    assert!({ cursor = &zeros[3]; true }); //~ effectful
    std::ptr::from_ref(cursor).addr() - zeros.as_ptr().addr()
}

pub fn other_cell() -> u32 {
    let (first, second) = (Cell::new(0), Cell::new(0));
    let mut chosen = &first;
    assert!({ chosen = &second; true }); //~ effectful
    chosen.set(5);
    first.get()
}

pub fn swapped_owners() -> usize {
    let (mut first, mut second) = (Rc::new(1), Rc::new(1));
    let _third = first.clone();
    assert!({ (first, second) = (second, first); true }); //~ effectful
    Rc::strong_count(&first)
}

pub fn swapped_queues() -> usize {
    let (mut first, mut second) = (VecDeque::<u8>::new(), VecDeque::with_capacity(9));
    assert!({ std::mem::swap(&mut first, &mut second); true }); //~ effectful
    first.capacity()
}

#[contracts::ensures(1 ==
    old({ x = 5; 1 }) //~ effectful
)]
pub fn binding_overwritten_by_a_capture((mut x,): (u32,)) -> u32 {
    x
}
