//! Chooses one of the bugs that are planted in a crate, so that one build serves for all.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

static CHOSEN: AtomicU32 = AtomicU32::new(0);

/// Takes the bug's number from the variable `BUG`. Without it there is none.
pub fn choose() {
    let number = std::env::var("BUG").map_or(0, |it| it.parse().expect("BUG is a number"));
    CHOSEN.store(number, Relaxed);
}

/// Whether this bug is the chosen one.
#[inline]
pub fn is(bug: u32) -> bool {
    CHOSEN.load(Relaxed) == bug
}
