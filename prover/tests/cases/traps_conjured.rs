// Unsafe code that makes a value a second time: a closure from its type, or the owner of a buffer.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;

struct Trampoline<F>(PhantomData<F>);

fn trampoline<F>(_: &F) -> Trampoline<F> {
    Trampoline(PhantomData)
}

impl<F: Fn(u8)> Drop for Caller<F> {
    fn drop(&mut self) {
        unsafe { std::mem::zeroed::<F>()(self.1) }
    }
}

struct Caller<F: Fn(u8)>(Trampoline<F>, u8);

pub fn called_by_its_type(n: u8) {
    let small = |it: u8| assert!(it < 10); //~ partly
    small(1);
    Caller(trampoline(&small), n);
}

pub fn only_called_in_sight() {
    let small = |it: u8| assert!(it < 10); //~ proved
    small(1);
    trampoline(&small);
}

fn writes_to_the_other(one: &Vec<u8>, other: &mut Vec<u8>, count: &mut u8) {
    assert!(one[0] < 10);
    *count = 1;
    assert!(one[0] < 10); //~ proved
    other[0] = 50;
    assert!(one[0] < 10); //~ kept
}

pub fn two_owners(items: Vec<u8>) {
    let mut twin = ManuallyDrop::new(unsafe { std::ptr::read(&items) });
    writes_to_the_other(&items, &mut twin, &mut 0);
}
