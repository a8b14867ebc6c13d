//! The crates that rewritten code links to, as sources for the driver to compile.
//!
//! None has a dependency, so one call of `rustc` builds each. Every rewritten crate must be compiled
//! with `--extern` for [`LIBRARY`] and [`MACROS`], with `--cfg` [`CFG`] and with `--cap-lints allow`.
//! The probed flavour also needs [`RUNTIME`], and the harnessed one [`HARNESS`].

/// The crate that defines the probes.
pub const RUNTIME: &str = "contract_prof_probes";

/// Set for each crate that is given the support crates. An exported macro expands to its original
/// code wherever this is not set, as in doctests and in crates outside the workspace.
pub const CFG: &str = "contract_prof_rewritten";

/// The edition of each [`SupportCrate`].
pub const EDITION: &str = "2024";

/// The sources of one crate.
#[derive(Clone, Copy, Debug)]
pub struct SupportCrate {
    /// Its name, for `--crate-name` and `--extern`.
    pub name: &'static str,
    /// Its `--crate-type`. A `proc-macro` is built for the host, with `--extern proc_macro`.
    pub crate_type: &'static str,
    /// The name and text of each file, all in one folder. The first is the root.
    pub files: &'static [(&'static str, &'static str)],
}

/// The marks, and the flags and tickets of pruned code. It is `no_std`.
pub const LIBRARY: SupportCrate = SupportCrate {
    name: crate::marks::CRATE,
    crate_type: "rlib",
    files: &[("lib.rs", include_str!("../support/library/lib.rs"))],
};

/// The attributes that edit a function after its dialect has expanded it.
pub const MACROS: SupportCrate = SupportCrate {
    name: "contract_prof_macros",
    crate_type: "proc-macro",
    files: &[
        ("lib.rs", include_str!("../support/macros/lib.rs")),
        (
            "expansion.rs",
            include_str!("../support/macros/expansion.rs"),
        ),
        ("function.rs", include_str!("../support/macros/function.rs")),
        (
            "quantifiers.rs",
            include_str!("../support/macros/quantifiers.rs"),
        ),
        ("request.rs", include_str!("../support/macros/request.rs")),
        ("tokens.rs", include_str!("../support/macros/tokens.rs")),
        ("wrap.rs", include_str!("../support/macros/wrap.rs")),
    ],
};

/// What the harnessed flavour needs as well. It uses `std`.
pub const HARNESS: SupportCrate = SupportCrate {
    name: "contract_prof_harness",
    crate_type: "rlib",
    files: &[("lib.rs", include_str!("../support/harness/lib.rs"))],
};

/// Holds the [name](crate::FunctionId::harness_name) of the harness that an executable is to run.
pub const HARNESS_VARIABLE: &str = "CONTRACT_PROF_HARNESS";
