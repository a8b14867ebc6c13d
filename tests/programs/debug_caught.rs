//! As `debug_state.rs`, for a program that goes on after a panic.

use std::hint::black_box;
use std::panic::catch_unwind;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

static BEFORE: AtomicU8 = AtomicU8::new(0);
static AFTER: AtomicU8 = AtomicU8::new(0);

fn writes_and_panics(n: u8) {
    if n > 1 {
        if cfg!(debug_assertions) {
            BEFORE.store(1, Relaxed);
        }
        panic!("too large");
    }
}

fn overflows(n: u8) {
    AFTER.store(n + 2, Relaxed);
}

fn main() {
    std::panic::set_hook(Box::new(|_| {}));
    _ = catch_unwind(|| writes_and_panics(black_box(2)));
    debug_assert!(BEFORE.load(Relaxed) == 1); //~ off
    let has_failed = catch_unwind(|| overflows(black_box(255))).is_err();
    debug_assert!(has_failed); //~ off
    debug_assert!(AFTER.load(Relaxed) == 0); //~ off
    let has_died = std::thread::spawn(|| black_box(255u8) + 1).join().is_err();
    debug_assert!(has_died); //~ off
    let thread = Some(std::thread::spawn(|| black_box(255u8) + 1));
    let is_dead = thread.map(std::thread::JoinHandle::join).is_some_and(|it| it.is_err());
    debug_assert!(is_dead); //~ off
    debug_assert!(black_box(2) == 2); //~ on
}
