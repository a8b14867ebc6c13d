//! The gates of a hardened build as a crate of their own, which the command builds with the user's
//! compiler and `RUSTC_BOOTSTRAP=1`.

/// Each file of the crate, by its path. The first is the root.
pub const FILES: &[(&str, &str)] = &[
    ("lib.rs", include_str!("../gates/lib.rs")),
    ("limit.rs", include_str!("../gates/limit.rs")),
    (
        "limit_by_count.rs",
        include_str!("../gates/limit_by_count.rs"),
    ),
];
