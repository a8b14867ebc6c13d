//! What a build must do for its programs to leave a profile.
//!
//! 1. Write [`FILES`] to a folder, and build it with `cargo build --release` and [`RUNTIME_RUSTFLAGS`].
//! 2. Give each probed crate `--extern` [`CRATE`], `-L dependency=` and [`probed_rustc_flags`].
//! 3. Set [`Destination::variable`] in cargo's own environment, so that cargo tracks it.

use std::path::Path;

use contract_prof_runtime::probe::{FOLDER_PREFIX, SOURCES_PREFIX};
pub use contract_prof_runtime::probe_source::{CRATE, FILES};

/// For the probes and their dependencies. LTO needs the bitcode, and the tag keeps our `tracing`
/// and `libc` apart from the user's.
pub const RUNTIME_RUSTFLAGS: &[&str] = &["-Cembed-bitcode=yes", "-Cmetadata=contract-prof-probes"];

/// Read when a probed program starts: the folder for its raw profiles. It outranks [`Destination`].
pub const FOLDER_VARIABLE: &str = "CONTRACT_PROF_DIR";

/// Where the programs of a probed build will run.
#[derive(Clone, Copy, Debug)]
pub enum Destination<'a> {
    /// Under this command. The folder is built in, so that a child process with an empty
    /// environment is still counted; keep it the same from run to run, or cargo rebuilds.
    Here {
        /// An absolute path.
        folder: &'a Path,
    },
    /// Anywhere. Raw profiles go to `contract-prof-profiles` in the working directory, and carry
    /// the fingerprint of the sources.
    Elsewhere {
        /// At most 64 bytes.
        sources: &'a str,
    },
}

impl Destination<'_> {
    /// The name and value of the variable that the probes read when they are compiled.
    pub fn variable(self) -> (&'static str, String) {
        let value = match self {
            Self::Here { folder } => format!("{FOLDER_PREFIX}{}", folder.display()),
            Self::Elsewhere { sources } => format!("{SOURCES_PREFIX}{sources}"),
        };
        ("CONTRACT_PROF_BUILD", value)
    }
}

/// Flags to append to cargo's own `arguments` for rustc, so that call sites can be found. `target`
/// is the triple being built for.
pub fn probed_rustc_flags(arguments: &[impl AsRef<str>], target: &str) -> Vec<&'static str> {
    if !target.contains("-linux-") {
        return Vec::new();
    }
    let mut flags = vec![
        "-Cstrip=none",
        "-Csplit-debuginfo=off",
        "-Clink-arg=-Wl,--build-id",
    ];
    let level = arguments.iter().rev().find_map(|argument| {
        let argument = argument.as_ref().trim_start_matches("-C");
        argument.strip_prefix("debuginfo=")
    });
    let has_short_form = arguments.iter().any(|argument| argument.as_ref() == "-g");
    if !has_short_form && matches!(level, None | Some("0" | "none" | "line-directives-only")) {
        flags.push("-Cdebuginfo=line-tables-only");
    }
    flags
}
