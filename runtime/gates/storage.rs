//! Each thread has its own countdowns.

/// Declares a static for each thread.
#[macro_export]
#[allow_internal_unstable(thread_local)]
macro_rules! per_thread {
    ($($static:tt)*) => {
        #[thread_local]
        $($static)*
    };
}

pub type Word = core::cell::Cell<u32>;
