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

/// Counts an evaluation, if there is a counter at `offset` bytes. If there is more to do, the error
/// holds that counter.
#[inline]
pub fn count(offset: usize) -> Result<(), Option<&'static Word>> {
    QUICK.with(|quick| {
        if offset >= quick.bytes.get() {
            return Err(None);
        }
        // SAFETY: `offer` keeps `bytes` within `counters`, and the file is never unmapped.
        let counter = unsafe { &*hot_path::opaque(quick.counters.get().byte_add(offset)) };
        if slab::count(counter) {
            Err(Some(counter))
        } else {
            Ok(())
        }
    })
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
