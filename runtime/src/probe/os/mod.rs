//! All that the probes ask of the operating system.

mod path;
pub use path::Path;

#[cfg(unix)]
mod file;
#[cfg(unix)]
mod unix;
#[cfg(unix)]
pub use {file::*, unix::*};

#[cfg(not(unix))]
mod unsupported;
#[cfg(not(unix))]
pub use unsupported::*;

#[cfg_attr(
    not(all(target_os = "linux", target_pointer_width = "64")),
    path = "anonymous.rs"
)]
mod executable;
pub use executable::Executable;
