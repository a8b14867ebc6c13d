//! The probes that a probed build puts around each check.
//!
//! ```
//! # use contract_prof_runtime as contract_prof_probes;
//! # fn half(n: u64) {
//! let token = contract_prof_probes::enter!(0x0123_4567_89ab_cdef_u64);
//! assert!(n % 2 == 0);
//! contract_prof_probes::leave!(token);
//! # }
//! ```
//!
//! An evaluation adds one to its thread's counter, in a file that is mapped into memory, so that
//! no way of ending the process loses it. The same word counts down to the next sample, which is
//! timed and recorded out of line. Another word says which check the thread is in, for the command
//! to look at. Only the writes to those two are compiled into the user's code.
//!
//! A check can stand anywhere: in an allocator, a signal handler or a thread-local's destructor.
//! So the probes never allocate, lock, panic or print, and register no destructor.

mod clock;
mod hash;
if_standalone!({
    // Naked functions came with Rust 1.88.
    #[cfg_attr(unstable, cfg_attr(not(version("1.88")), path = "hot_path_portable.rs"))]
    #[cfg_attr(
        not(all(target_os = "linux", target_arch = "x86_64", target_pointer_width = "64")),
        path = "hot_path_portable.rs"
    )]
    mod hot_path;
    pub mod in_const;
} else {
    #[cfg_attr(
        not(all(target_os = "linux", target_arch = "x86_64", target_pointer_width = "64")),
        path = "hot_path_portable.rs"
    )]
    mod hot_path;
});
pub mod layout;
mod nesting;
mod os;
mod pace;
mod process;
mod quick;
mod recorder;
mod slab;
mod store;
mod thread;

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use layout::Place;
use nesting::TimingId;
pub use process::{FOLDER_PREFIX, SOURCES_PREFIX};

/// Counts an evaluation of the check with this id, and yields the token for [`leave!`].
///
/// The token is `Copy` and `Send`, and need not reach `leave!`: the check may panic or return.
///
/// `enter!(id, by_call)` calls the probe rather than inlining it. That runs a little slower and
/// compiles several times faster, which suits a file with hundreds of checks. Code that is not
/// optimised always calls it. `enter!(id, in_const)` is for a `const fn`.
#[macro_export]
macro_rules! enter {
    ($id:literal) => {{
        #[allow(unexpected_cfgs)]
        let token = {
            #[cfg(contract_prof_unoptimised)]
            let token = $crate::enter!($id, by_call);
            #[cfg(not(contract_prof_unoptimised))]
            let token = $crate::enter!($id, inline);
            token
        };
        token
    }};
    ($id:literal, $how:ident) => {{
        static CHECK: $crate::probe::Check =
            $crate::probe::Check::new($id, $crate::probe::option_env!("CONTRACT_PROF_BUILD"));
        $crate::probe::$how::enter(&CHECK)
    }};
}

/// Ends the evaluation that [`enter!`] began.
#[macro_export]
macro_rules! leave {
    ($token:expr) => {
        $token.leave()
    };
}

// The user's crate may have shadowed it, or have no prelude.
pub use std::option_env;

/// One expansion of [`enter!`]. Several may share an id.
#[derive(Debug)]
pub struct Check {
    /// Its place among a thread's counters, in bytes. Out of range until its first evaluation.
    offset: AtomicU32,
    /// Where its record lies in the file. Zero until its first evaluation.
    record: AtomicU32,
    id: u64,
    /// What the command said about the build: a folder or a fingerprint, after its prefix.
    build: Option<&'static str>,
}

impl Check {
    /// A check that has not been evaluated.
    pub const fn new(id: u64, build: Option<&'static str>) -> Self {
        Self {
            offset: AtomicU32::new(u32::MAX),
            record: AtomicU32::new(0),
            id,
            build,
        }
    }

    /// Its place among a thread's counters.
    fn index(&self) -> u32 {
        self.offset.load(Relaxed) / size_of::<layout::Word>() as u32
    }
}

/// An evaluation that has begun. It holds its timing in the upper half, and in the lower the place
/// that the thread came from. Both are zero as a rule, so that one test tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Token(u64);

impl Token {
    #[inline(always)]
    const fn new(outer: Place, timing: TimingId) -> Self {
        Self((timing.0 as u64) << 32 | outer.0)
    }

    /// Ends the evaluation.
    #[inline]
    pub fn leave(self) {
        // Storing a constant keeps one evaluation from waiting for the load of the one before.
        quick::move_to(Place::OUTSIDE);
        if self.0 != 0 {
            rarely();
            let timing = TimingId((self.0 >> 32) as u32);
            if timing != TimingId::UNTIMED {
                quick::move_to(Place::PROBES);
                hot_path::leave(timing);
            }
            quick::move_to(Place((self.0 as u32).into()));
        }
    }
}

/// Tells the compiler to move the path that calls it out of the way.
#[cold]
#[inline]
fn rarely() {}

/// The probe that is compiled into the check's function.
pub mod inline {
    use super::{Check, Place, Relaxed, TimingId, Token, hot_path, quick};

    /// Begins an evaluation.
    #[inline]
    pub fn enter(check: &'static Check) -> Token {
        match quick::enter(check.offset.load(Relaxed)) {
            Ok(outer) => Token::new(outer, TimingId::UNTIMED),
            Err(unfinished) => {
                let token = hot_path::enter(check, unfinished.counted_in, unfinished.outer);
                quick::move_to(Place::in_check(check.offset.load(Relaxed)));
                token
            }
        }
    }
}

/// The same probe, compiled once.
pub mod by_call {
    use std::sync::atomic::{Ordering::SeqCst, compiler_fence};

    /// An evaluation that has begun.
    #[derive(Clone, Copy, Debug)]
    #[repr(transparent)]
    pub struct Token(super::Token);

    /// Begins an evaluation.
    #[inline(never)]
    pub extern "C" fn enter(check: &'static super::Check) -> Token {
        Token(super::inline::enter(check))
    }

    impl Token {
        /// Ends the evaluation.
        #[inline]
        pub fn leave(self) {
            leave(self);
            // As a tail call, that would drop the frame of the check's function from the stack.
            compiler_fence(SeqCst);
        }
    }

    #[inline(never)]
    extern "C" fn leave(token: Token) {
        token.0.leave();
    }
}
