//! The models of the standard library, as one source text.

macro_rules! one_file {
    ($($module:literal),*) => {
        concat!(
            "#![allow(warnings)]\n",
            include_str!("../models/macros.rs"),
            $("pub mod ", $module, " {\n", include_str!(concat!("../models/", $module, ".rs")), "}\n"),*
        )
    };
}

/// Models of the standard library: a one-file, 2024-edition library. Dump it with the user's
/// compiler and target, with overflow checks and debug assertions off, for [`crate::Program::read`].
pub const MODELS_SOURCE: &str = one_file!(
    "prim",
    "adaptors",
    "arranging",
    "characters",
    "compare",
    "consumers",
    "convert",
    "digits",
    "floats",
    "integers",
    "map_views",
    "maps",
    "nested",
    "options",
    "pointers",
    "provided",
    "queues",
    "slices",
    "sources",
    "text",
    "vectors",
    "wrappers"
);
