// A cell that is made from a raw pointer lets safe code write to the heap.

use std::sync::atomic::{AtomicU32, Ordering};

pub struct Buffer {
    words: Vec<u32>,
    first: *mut u32,
}

impl Buffer {
    pub fn run(&mut self) {
        let cell: &AtomicU32 = unsafe { &*self.first.cast() };
        let before = self.words[0];
        cell.store(7, Ordering::SeqCst);
        assert!(self.words[0] == before); //~ kept
    }
}
