//! Without thread-local storage, all threads share their countdowns.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Declares one static for all threads.
#[macro_export]
macro_rules! per_thread {
    ($($static:tt)*) => {
        $($static)*
    };
}

/// Threads that share one may lose a step, and no more.
pub struct Word(AtomicU32);

impl Word {
    pub const fn new(value: u32) -> Self {
        Self(AtomicU32::new(value))
    }

    pub fn get(&self) -> u32 {
        self.0.load(Relaxed)
    }

    pub fn set(&self, value: u32) {
        self.0.store(value, Relaxed);
    }
}
