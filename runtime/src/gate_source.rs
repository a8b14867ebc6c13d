//! The gates of a hardened build as a crate of their own, which the command builds with the user's
//! compiler and `RUSTC_BOOTSTRAP=1`.

const SHARED: &str = include_str!("../gates/shared.rs");

/// Each file of the crate, by its path. The first is the root.
pub const FILES: &[(&str, &str)] = &files(include_str!("../gates/storage.rs"));

/// The same for a program without `std`, in which nothing may have set up thread-local storage.
pub const FREESTANDING_FILES: &[(&str, &str)] = &files(SHARED);

const fn files(storage: &'static str) -> [(&'static str, &'static str); 5] {
    [
        ("lib.rs", include_str!("../gates/lib.rs")),
        ("storage.rs", storage),
        ("shared.rs", SHARED),
        ("limit.rs", include_str!("../gates/limit.rs")),
        (
            "limit_by_count.rs",
            include_str!("../gates/limit_by_count.rs"),
        ),
    ]
}
