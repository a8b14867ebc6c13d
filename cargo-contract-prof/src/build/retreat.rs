//! Gives up rewritten files that compile themselves, but make a crate above them fail.
//!
//! Added calls count towards the limits on evaluating a constant, an exported macro may meet a
//! `forbid`, and a check that is switched on may need a symbol that the linker lacks.

use std::collections::BTreeMap;
use std::path::PathBuf;

use cargo_metadata::diagnostic::Diagnostic;
use serde::{Deserialize, Serialize};

use super::config::{Role, WrapperConfig};
use super::messages::{CompilerError, Heard};
use super::wrapper::{ALLOW_UNDER_FORBID, with_macro_calls};

/// The errors that probes are known to cause. Any other is taken for the user's own, since to find out
/// would compile the dependencies twice more.
const CAUSED_BY_PROBES: [&str; 3] = ["E0080", ALLOW_UNDER_FORBID, "long_running_const_eval"];

/// The files that are compiled as they are, each with the error that it led to.
#[derive(Default, Serialize, Deserialize)]
pub struct Retreat {
    /// By absolute path.
    pub files: BTreeMap<PathBuf, String>,
    /// Whether no error named them, so that the cause may be a passing one.
    pub is_guess: bool,
}

impl Retreat {
    /// Takes in the files that a failed build may be due to. Returns whether there are any.
    pub fn widen(&mut self, heard: &Heard, config: &WrapperConfig) -> bool {
        // The analysis has compiled the same program, so the user's own errors are out of the way.
        let is_ours = matches!(config.role, Role::Prune(_));
        let suspect = heard.errors.iter().filter(|it| {
            let is_probed = matches!(config.role, Role::Probe(..));
            is_ours || is_probed && CAUSED_BY_PROBES.iter().any(|code| it.has_code(code))
        });
        let rewritten = || config.crates.values().flat_map(|it| it.rewritten.keys());
        let blame = |file: &PathBuf, error: &CompilerError| {
            let message = error.diagnostic.message.lines().next().unwrap_or_default();
            (
                file.clone(),
                format!("once it is rewritten, the build fails: {message}"),
            )
        };
        let count = self.files.len();
        for error in suspect {
            let (names, own) = (files_in(&error.diagnostic), config.crates.get(&error.root));
            let is_named = |file: &&PathBuf| {
                names.iter().any(|name| file.ends_with(name))
                    && own.is_none_or(|it| !it.rewritten.contains_key(*file))
            };
            (self.files).extend(rewritten().filter(is_named).map(|it| blame(it, error)));
        }
        if let Some(error) = heard
            .errors
            .first()
            .filter(|_| is_ours && self.files.len() == count)
        {
            self.files.extend(rewritten().map(|it| blame(it, error)));
            self.is_guess = true;
        }
        self.files.len() > count
    }

    /// Has the wrapper leave them alone.
    pub fn apply(&self, config: &mut WrapperConfig) {
        for sources in config.crates.values_mut() {
            (sources.rewritten).retain(|file, _| !self.files.contains_key(file));
        }
    }
}

/// Those that an error points at, in its notes and through macros too.
fn files_in(diagnostic: &Diagnostic) -> Vec<&str> {
    let own = diagnostic.spans.iter().flat_map(with_macro_calls);
    let of_notes = diagnostic.children.iter().flat_map(files_in);
    own.map(|it| it.file_name.as_str())
        .chain(of_notes)
        .collect()
}
