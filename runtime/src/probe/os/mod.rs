//! All that the probes ask of the operating system.

mod path;
pub use path::Path;

/// Keeps the first items on the systems whose C library the probes know, and else the second.
macro_rules! by_system {
    ($systems:meta, { $($known:item)* }, { $($other:item)* }) => {
        $(#[cfg($systems)] $known)*
        $(#[cfg(not($systems))] $other)*
    };
}

by_system!(
    any(
        target_os = "linux",
        target_os = "android",
        target_os = "freebsd",
        target_os = "netbsd",
        target_os = "openbsd",
        target_vendor = "apple"
    ),
    {
        mod file;
        mod unix;
        pub use {file::*, unix::*};
    },
    {
        mod unsupported;
        pub use unsupported::*;
    }
);

#[cfg_attr(
    not(all(target_os = "linux", target_pointer_width = "64")),
    path = "anonymous.rs"
)]
mod executable;
pub use executable::Executable;
