//! The probes as a crate of their own, which the command builds with the user's toolchain.

/// The crate's name, and its `--extern` name in probed crates. It differs from this crate's name
/// because a probed crate may depend on this one too.
pub const CRATE: &str = "contract_prof_probes";

macro_rules! probe_files {
    ($($name:literal),*) => {
        &[
            ("Cargo.toml", MANIFEST),
            ("src/lib.rs", "pub mod probe;\n"),
            $((concat!("src/probe/", $name), include_str!(concat!("probe/", $name)))),*
        ]
    };
}

/// Each file of the package, by its path. Build it with `cargo build --release`.
pub const FILES: &[(&str, &str)] = probe_files![
    "clock.rs",
    "hot_path.rs",
    "hot_path_portable.rs",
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

const MANIFEST: &str = r#"[package]
name = "contract_prof_probes"
version = "0.0.0"
edition = "2024"
publish = false

[dependencies]
tracing = { version = "0.1.44", default-features = false }
tracing-subscriber = { version = "0.3", default-features = false }

[target.'cfg(unix)'.dependencies]
errno = { version = "0.3", default-features = false }
libc = { version = "0.2", default-features = false }

[profile.release]
# Code built to unwind links into programs that abort, but not the reverse.
panic = "unwind"
debug = false

[workspace]
"#;
