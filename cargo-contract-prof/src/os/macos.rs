//! What differs on macOS.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

/// A library that children can be made to load.
pub struct Preloaded(PathBuf);

impl Preloaded {
    /// It can be loaded while this lives.
    pub fn open(path: &Path) -> io::Result<Preloaded> {
        path.canonicalize().map(Preloaded)
    }

    /// What the loader is to call it.
    pub fn name(&self) -> String {
        self.0.display().to_string()
    }
}

/// The processes whose parents are among these.
pub fn children_of(parents: &BTreeSet<i32>) -> BTreeSet<i32> {
    let children = |&parent: &i32| {
        let mut list = vec![0_i32; 4096];
        let bytes = size_of_val(&list[..]) as i32;
        // SAFETY: the call writes at most `bytes` into the list.
        unsafe { libc::proc_listchildpids(parent, list.as_mut_ptr().cast(), bytes) };
        list.into_iter().take_while(|&it| it != 0)
    };
    parents.iter().flat_map(children).collect()
}
