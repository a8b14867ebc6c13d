//! The folder into which the programs of one run write.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

use super::watch::Watch;
use super::{Context, Profile};
use crate::files::{self, Lock};

/// The folder for the raw profiles of one run. It is emptied afterwards, unless the command is killed.
pub struct RawFolder {
    /// Where it is.
    pub path: PathBuf,
    _lock: Lock,
}

/// A folder whose programs are being looked at.
pub struct Watched<'a> {
    folder: &'a RawFolder,
    watch: Watch,
}

impl RawFolder {
    /// The usual one, or the first beside it that no other run is using. It is empty.
    pub fn claim(usual: PathBuf) -> Result<RawFolder> {
        let mut path = usual;
        for number in 1.. {
            if let Some(folder) = RawFolder::if_unused(&path)? {
                return folder.empty().map(|()| folder);
            }
            path.set_file_name(number.to_string());
        }
        unreachable!("only so many processes can hold locks")
    }

    /// Those in `parent` that hold a [note](Self::note), and whose commands were killed.
    pub fn abandoned(parent: &Path) -> Result<Vec<RawFolder>> {
        let mut paths = files::newest_first(parent);
        paths.retain(|path| path.join(NOTE).exists());
        let folders = paths.iter().rev().map(|path| RawFolder::if_unused(path));
        folders.filter_map(Result::transpose).collect()
    }

    /// Where to say what is being run, for whoever finds the folder abandoned.
    pub fn note(&self) -> PathBuf {
        self.path.join(NOTE)
    }

    /// Starts to look at the programs that write here. Call it just before they start.
    pub fn watch(&self) -> Result<Watched<'_>> {
        let watch = Watch::start(&self.path).context("cannot start a thread")?;
        Ok(Watched {
            folder: self,
            watch,
        })
    }

    fn if_unused(path: &Path) -> Result<Option<RawFolder>> {
        let path = path.to_owned();
        Ok(Lock::try_exclusive(&path)?.map(|_lock| RawFolder { path, _lock }))
    }

    fn empty(&self) -> Result<()> {
        files::keep_newest(&self.path, 0)
    }
}

const NOTE: &str = "run.json";

impl Watched<'_> {
    /// The profile of the programs, which have ended.
    pub fn finish(self, context: Context) -> Result<Profile> {
        Profile::collect_seen(&self.folder.path, &self.watch.finish(), context)
    }
}

impl Drop for RawFolder {
    fn drop(&mut self) {
        // What is left is removed by the next run.
        let _ = self.empty();
    }
}
