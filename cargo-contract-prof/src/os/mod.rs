//! All that is particular to one system.

#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(not(target_os = "macos"), path = "linux.rs")]
mod system;

use std::fs::{self, File, Permissions};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitStatus};

pub mod resources;
pub mod signals;

pub use std::os::unix::fs::symlink;
pub use system::Preloaded;

/// Makes this process the command's. It returns only if it cannot.
pub fn replace_process(command: &mut Command) -> io::Error {
    command.exec()
}

/// The status of a process that has exited with 1.
pub fn failure() -> ExitStatus {
    ExitStatus::from_raw(1 << 8)
}

/// Ends this process as another has ended.
pub fn exit_like(status: ExitStatus) -> ! {
    match status.signal() {
        Some(signal) => signals::die_of(signal),
        None => std::process::exit(status.code().unwrap_or(1)),
    }
}

/// What a new file may be used for, before the user's mask.
pub fn usual_permissions() -> Permissions {
    Permissions::from_mode(0o666)
}

/// Whether two paths lead to one file.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    File::open(a).is_ok_and(|file| is_at(&file, b))
}

/// This process's stdout, if a path leads to it.
pub fn stdout_at(path: &Path) -> Option<File> {
    let stdout = File::from(io::stdout().as_fd().try_clone_to_owned().ok()?);
    is_at(&stdout, path).then_some(stdout)
}

/// Whether a path leads to an open file.
pub fn is_at(file: &File, path: &Path) -> bool {
    let id = |it: io::Result<fs::Metadata>| it.ok().map(|it| (it.dev(), it.ino()));
    id(file.metadata()).is_some_and(|it| Some(it) == id(fs::metadata(path)))
}
