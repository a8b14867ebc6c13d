//! The probes as a crate of their own, which the command builds with the user's compiler.
//!
//! It takes one call of `rustc`, with `RUSTC_BOOTSTRAP=1`, and needs no other crate: its `libc` is
//! the one that comes with the standard library. `--cfg unstable` adds what a later compiler might
//! refuse; without it, checks in a `const fn` go uncounted.

macro_rules! probe_files {
    ($($name:literal),*) => {
        &[
            ("lib.rs", ROOT),
            $((concat!("probe/", $name), include_str!(concat!("probe/", $name)))),*
        ]
    };
}

/// Each file of the crate, by its path. The first is the root.
pub const FILES: &[(&str, &str)] = probe_files![
    "clock.rs",
    "hash.rs",
    "hot_path.rs",
    "hot_path_portable.rs",
    "in_const.rs",
    "layout.rs",
    "mod.rs",
    "nesting.rs",
    "os/anonymous.rs",
    "os/executable.rs",
    "os/file.rs",
    "os/mod.rs",
    "os/path.rs",
    "os/unix.rs",
    "os/unsupported.rs",
    "pace.rs",
    "process.rs",
    "quick.rs",
    "recorder.rs",
    "slab.rs",
    "store.rs",
    "thread.rs"
];

const ROOT: &str = "\
#![feature(integer_sign_cast, rustc_private)]
#![cfg_attr(unstable, feature(cfg_version, const_eval_select, core_intrinsics))]

#[cfg(unix)]
extern crate libc;

/// Keeps the first items, which need a compiler's unstable features.
macro_rules! if_standalone {
    ({ $($standalone:tt)* } else { $($other:tt)* }) => { $($standalone)* };
}

pub mod probe;
";
