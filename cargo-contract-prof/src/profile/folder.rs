//! The folder into which the programs of one run write.

use std::path::PathBuf;

use anyhow::Result;

use crate::files::{self, Lock};

/// An empty folder for the raw profiles of one run, emptied again afterwards.
pub struct RawFolder {
    /// Where it is.
    pub path: PathBuf,
    _lock: Lock,
}

impl RawFolder {
    /// The usual one, or the first beside it that no other run is using.
    pub fn claim(usual: PathBuf) -> Result<RawFolder> {
        let mut path = usual;
        for number in 1.. {
            if let Some(lock) = Lock::try_exclusive(&path)? {
                let folder = RawFolder { path, _lock: lock };
                return folder.empty().map(|()| folder);
            }
            path.set_file_name(number.to_string());
        }
        unreachable!("only so many processes can hold locks")
    }

    fn empty(&self) -> Result<()> {
        files::keep_newest(&self.path, 0)
    }
}

impl Drop for RawFolder {
    fn drop(&mut self) {
        // What is left is removed by the next run.
        let _ = self.empty();
    }
}
