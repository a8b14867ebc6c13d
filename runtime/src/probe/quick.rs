//! The path that nearly every evaluation takes: one count, with no call.

use std::cell::Cell;
use std::sync::atomic::{Ordering::SeqCst, compiler_fence};

use super::layout::Word;
use super::{hot_path, slab};

thread_local! {
    static QUICK: Quick = const {
        Quick { bytes: Cell::new(0), counters: Cell::new(std::ptr::null()) }
    };
}

/// The counters that this path may use: none while evaluations are trapped.
struct Quick {
    bytes: Cell<usize>,
    counters: Cell<*const Word>,
}

/// Counts an evaluation, if there is a counter at `offset` bytes. Returns whether there
/// is nothing more to do for it.
#[inline]
pub fn count(offset: usize) -> bool {
    QUICK.with(|quick| {
        if offset >= quick.bytes.get() {
            return false;
        }
        // SAFETY: `offer` keeps `bytes` within `counters`, and the file is never unmapped.
        let counter = unsafe { &*hot_path::opaque(quick.counters.get().byte_add(offset)) };
        !slab::count(counter)
    })
}

/// Whether [`count`] counts at this offset.
pub fn reaches(offset: usize) -> bool {
    offset < QUICK.with(|quick| quick.bytes.get())
}

/// Replaces the counters. The order of the stores is for a signal handler that runs between them.
pub fn offer(counters: &'static [Word]) {
    QUICK.with(|quick| {
        quick.bytes.set(0);
        compiler_fence(SeqCst);
        if !counters.is_empty() {
            quick.counters.set(counters.as_ptr());
            compiler_fence(SeqCst);
            quick.bytes.set(size_of_val(counters));
        }
    });
}
