// A dependency's own unsafe code: a raw read is never a repeat, and a raw write keeps to its own memory.

use std::ptr::NonNull;

pub struct Bytes {
    start: NonNull<u8>,
    length: usize,
}

unsafe impl Sync for Bytes {}

impl Bytes {
    pub fn first(&self) -> u8 {
        assert!(self.length > 0);
        unsafe { *self.start.as_ptr() }
    }

    pub fn set_first(&mut self, byte: u8) {
        unsafe { *self.start.as_ptr() = byte }
    }
}

/// Clones share their byte, so it cannot be `Sync`.
pub struct Handle<Threads>(*mut u8, std::marker::PhantomData<Threads>);

pub trait Atomic {}

unsafe impl<Threads: Atomic> Sync for Handle<Threads> {}

impl<Threads> Handle<Threads> {
    pub fn get(&self) -> u8 {
        unsafe { *self.0 }
    }

    pub fn set(&self, byte: u8) {
        unsafe { *self.0 = byte }
    }
}

pub fn is_aligned(bytes: &[u8]) -> bool {
    bytes.as_ptr().addr() % 8 == 0
}

// The program that uses it:

use dep::*;

fn reads(bytes: &mut Bytes, other: &mut Bytes, items: Vec<u8>) {
    assert!(bytes.first() > 0 && items[0] > 0);
    other.set_first(0);
    assert!(items[0] > 0); //~ proved
    bytes.set_first(0);
    assert!(bytes.first() > 0); //~ kept
}

fn shares(handle: &Handle<()>, clone: &Handle<()>) {
    assert!(handle.get() > 0);
    clone.set(0);
    assert!(handle.get() > 0); //~ kept
}

fn copies(bytes: &[u8]) {
    assert!(is_aligned(bytes));
    assert!(is_aligned(&bytes.to_vec())); //~ kept
}

fn main() {
    std::hint::black_box((reads as fn(_, _, _), shares as fn(_, _), copies as fn(_)));
}
