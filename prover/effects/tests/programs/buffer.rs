// A dependency with unsafe code behind safe functions.

use std::sync::atomic::{AtomicPtr, Ordering};

pub struct Buffer(*mut u8);

impl Buffer {
    pub unsafe fn at(start: *mut u8) -> Buffer {
        Buffer(start)
    }

    pub fn push(&mut self, byte: u8) {
        unsafe { *self.0 = byte }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.push(0);
    }
}

pub static TARGET: AtomicPtr<u8> = AtomicPtr::new(std::ptr::null_mut());

pub fn poke() {
    unsafe { *TARGET.load(Ordering::Relaxed) = 1 }
}

pub fn run(code: impl Fn()) {
    code()
}
