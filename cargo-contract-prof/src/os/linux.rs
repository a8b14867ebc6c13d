//! What differs on Linux.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::Path;

/// A library that children can be made to load.
pub struct Preloaded(File);

impl Preloaded {
    /// It can be loaded while this lives.
    pub fn open(path: &Path) -> io::Result<Preloaded> {
        File::open(path).map(Preloaded)
    }

    /// The loader splits its list at spaces, which the library's own path may hold.
    pub fn name(&self) -> String {
        format!("/proc/{}/fd/{}", std::process::id(), self.0.as_raw_fd())
    }
}

/// The processes whose parents are among these.
pub fn children_of(parents: &BTreeSet<i32>) -> BTreeSet<i32> {
    let child = |entry: std::fs::DirEntry| {
        let process = entry.file_name().to_str()?.parse().ok()?;
        let stat = std::fs::read_to_string(entry.path().join("stat")).ok()?;
        let parent = stat.rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok()?;
        parents.contains(&parent).then_some(process)
    };
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(child).collect()
}
