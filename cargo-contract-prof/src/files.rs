//! Files that are replaced whole or not at all, and locks between processes.

use std::cmp::Reverse;
use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
pub use contract_prof_instrument::normalize;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{os, ui};

/// Replaces a file atomically, making its folder if need be.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let _deferred = os::signals::defer_signals();
    let replace = || -> std::io::Result<()> {
        let folder = path.parent().filter(|folder| *folder != Path::new(""));
        let folder = folder.unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::Builder::new()
            .permissions(os::usual_permissions())
            .tempfile_in(folder)?;
        if let Some(old) = path.symlink_metadata().ok().filter(|it| it.is_file()) {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.as_file_mut().write_all(contents.as_ref())?;
        draft.persist(path)?;
        Ok(())
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}

/// Like [`write`], but a file that is already right keeps its time stamp, which cargo watches.
pub fn write_if_changed(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let is_right = !path.is_symlink() && fs::read(path).is_ok_and(|old| old == contents.as_ref());
    if is_right {
        Ok(())
    } else {
        write(path, contents)
    }
}

/// Writes a file that the user names, which may be a link or a device such as `/dev/stdout`.
pub fn write_output(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let written = match (os::stdout_at(path), path.canonicalize()) {
        // To replace the file behind stdout would lose what else is written there.
        (Some(mut stdout), _) => stdout.write_all(contents.as_ref()),
        (None, Ok(real)) if real.is_file() => return write(&real, contents),
        _ if path.exists() => fs::write(path, contents),
        _ => return write(path, contents),
    };
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Stores a value of our own.
pub fn save(path: &Path, value: &impl Serialize) -> Result<()> {
    write_if_changed(path, serde_json::to_vec(value)?)
}

/// Reads what [`save`] stored. A missing or damaged file is as good as none: it can be made again.
pub fn load<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_str(&fs::read_to_string(path).ok()?).ok()
}

/// Stores a value of our own with a checksum, for this very executable to read.
pub fn seal(path: &Path, value: &impl Serialize) -> Result<()> {
    let mut bytes = postcard::to_stdvec(value)?;
    bytes.extend(blake3::hash(&bytes).as_bytes());
    write_if_changed(path, bytes)
}

/// Reads what [`seal`] stored, unless it is missing or any of it has changed.
pub fn unseal<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let bytes = fs::read(path).ok()?;
    let (value, checksum) = bytes.split_last_chunk()?;
    (blake3::hash(value) == *checksum).then(|| postcard::from_bytes(value).ok())?
}

/// Reads a whole text file.
pub fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Makes a folder and those above it.
pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("cannot create {}", path.display()))
}

/// Removes a file, link or folder, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    let removed = fs::symlink_metadata(path).and_then(|entry| match entry.is_dir() {
        true => fs::remove_dir_all(path),
        false => fs::remove_file(path),
    });
    match removed {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        other => other.with_context(|| format!("cannot remove {}", path.display())),
    }
}

/// Makes `link` a symbolic link to `original`. Two processes may do so at once.
pub fn link(original: &Path, link: &Path) -> Result<()> {
    let is_right = || fs::read_link(link).is_ok_and(|target| target == original);
    if is_right() {
        return Ok(());
    }
    let draft = link.with_added_extension(format!("{}.link", std::process::id()));
    remove(&draft)?;
    os::symlink(original, &draft)
        .and_then(|()| fs::rename(&draft, link))
        .with_context(|| format!("cannot create the link {}", link.display()))
}

/// The entries of a folder, in no order. A folder that cannot be read has none.
pub fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}

/// The same, newest first.
pub fn newest_first(folder: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::from_iter(entries(folder));
    paths.sort_by_cached_key(|path| Reverse(fs::metadata(path).and_then(|m| m.modified()).ok()));
    paths
}

/// Removes all entries of a folder but the `count` newest.
pub fn keep_newest(folder: &Path, count: usize) -> Result<()> {
    let entries = newest_first(folder);
    entries.iter().skip(count).try_for_each(|old| remove(old))
}

/// A path as short as it can be from the current folder, for messages.
pub fn from_here(path: &Path) -> &Path {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path)
}

/// A lock that the system releases when it is dropped, or its process dies.
#[derive(Debug)]
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Waits to be the only holder of a folder, which is made if need be.
    pub fn exclusive(folder: &Path) -> Result<Lock> {
        if let Some(lock) = Lock::try_exclusive(folder)? {
            return Ok(lock);
        }
        let message = format_args!("waiting for the lock on {}", folder.display());
        ui::status("Blocking", message);
        Lock::wait(folder, File::lock)
    }

    /// Waits until the folder has no exclusive holder.
    pub fn shared(folder: &Path) -> Result<Lock> {
        Lock::wait(folder, File::lock_shared)
    }

    /// Becomes the only holder, unless there is one already.
    pub fn try_exclusive(folder: &Path) -> Result<Option<Lock>> {
        let file = Lock::open(folder)?;
        match file.try_lock() {
            Ok(()) => Ok(os::is_at(&file, folder).then_some(Lock { _file: file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).with_context(|| cannot_lock(folder)),
        }
    }

    fn wait(folder: &Path, lock: fn(&File) -> std::io::Result<()>) -> Result<Lock> {
        loop {
            let file = Lock::open(folder)?;
            lock(&file).with_context(|| cannot_lock(folder))?;
            // The last holder may have removed the folder.
            if os::is_at(&file, folder) {
                return Ok(Lock { _file: file });
            }
        }
    }

    fn open(folder: &Path) -> Result<File> {
        create_folder(folder)?;
        File::open(folder).with_context(|| cannot_lock(folder))
    }
}

fn cannot_lock(folder: &Path) -> String {
    format!("cannot lock {}", folder.display())
}
