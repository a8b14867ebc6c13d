//! Systems where the probes map no file: a probed program runs, and leaves no profile.

use std::convert::Infallible;

use super::Path;
use crate::probe::layout::Word;

pub use monotonic_ns as process_cpu_ns;
pub use monotonic_ns as thread_cpu_ns;
pub use monotonic_ns as unix_time_ns;
pub use monotonic_ns as user_and_host;

pub fn monotonic_ns() -> u64 {
    0
}

pub fn on_fork_and_exit(_in_child: extern "C" fn(), _at_exit: extern "C" fn()) {}

pub fn profile_folder(_path: &mut Path, _default: &str) -> Option<()> {
    None
}

pub struct SavedErrno;

impl SavedErrno {
    pub fn new() -> Self {
        Self
    }
}

#[derive(Clone, Copy)]
pub struct ThreadId(pub u64);

impl ThreadId {
    pub fn current() -> Self {
        Self(0)
    }

    pub fn label(self) -> u64 {
        self.0
    }

    pub fn has_outlived(self, _other: Self) -> bool {
        false
    }
}

pub struct Pages<T>(Infallible, Box<T>);

impl<T> Pages<T> {
    pub unsafe fn zeroed() -> Option<Self> {
        None
    }
}

impl<T> std::ops::Deref for Pages<T> {
    type Target = T;

    fn deref(&self) -> &T {
        match self.0 {}
    }
}

impl<T> std::ops::DerefMut for Pages<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.1
    }
}

pub struct MappedFile {
    pub path: Path,
}

impl MappedFile {
    pub fn open(&mut self) -> Option<()> {
        None
    }

    pub fn extend(&self, _words: usize) -> Option<&[Word]> {
        None
    }

    pub unsafe fn words(&self, _length: usize) -> &[Word] {
        &[]
    }
}
