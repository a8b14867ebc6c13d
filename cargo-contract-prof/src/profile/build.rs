//! What a build must do for its programs to leave a profile.
//!
//! 1. Compile [`PROBES`], with `RUSTC_BOOTSTRAP=1`.
//! 2. Give each probed crate `--extern` for it, and [`probed_rustc_flags`].
//! 3. Set [`Destination::variable`] in cargo's own environment, so that cargo tracks it.

use std::path::Path;

use contract_prof_instrument::support::{RUNTIME, SupportCrate};
use contract_prof_runtime::probe::{FOLDER_PREFIX, SOURCES_PREFIX};
use contract_prof_runtime::probe_source;

/// The probes. They use `std`.
pub const PROBES: SupportCrate = SupportCrate {
    name: RUNTIME,
    crate_type: "rlib",
    files: probe_source::FILES,
};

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

/// Flags to append to cargo's own `arguments` for rustc, so that the probes suit the code and call
/// sites can be found. `target` is the triple being built for.
pub fn probed_rustc_flags(arguments: &[impl AsRef<str>], target: &str) -> Vec<&'static str> {
    let option = |name| {
        let mut last_first = arguments.iter().rev();
        last_first.find_map(|it| it.as_ref().trim_start_matches("-C").strip_prefix(name))
    };
    let has = |flag| arguments.iter().any(|argument| argument.as_ref() == flag);
    let mut flags = Vec::new();
    if !has("-O") && matches!(option("opt-level="), None | Some("0")) {
        flags.push("--cfg=contract_prof_unoptimised");
    }
    if target.contains("-linux-") {
        flags.extend([
            "-Cstrip=none",
            "-Csplit-debuginfo=off",
            "-Clink-arg=-Wl,--build-id",
        ]);
        let level = option("debuginfo=");
        if !has("-g") && matches!(level, None | Some("0" | "none" | "line-directives-only")) {
            flags.push("-Cdebuginfo=line-tables-only");
        }
    }
    flags
}
