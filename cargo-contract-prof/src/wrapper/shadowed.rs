//! Turns cargo's call of rustc into one on the shadow's sources.

use std::path::{Path, PathBuf};

use anyhow::Result;
use contract_prof_instrument::support::{self, HARNESS, LIBRARY, MACROS};

use super::Job;
use super::invocation::{Invocation, PLAIN};
use crate::build::stage::Role;
use crate::build::toolchain::Toolchain;
use crate::files;
use crate::profile::build as probes;

/// The crates that rewritten code names. The others that it is given are their dependencies.
const NAMED_CRATES: [&str; 4] = [LIBRARY.name, MACROS.name, HARNESS.name, support::RUNTIME];

impl Job {
    /// The same call on the shadow's sources, and the libraries that it is given.
    pub(super) fn in_shadow(&self) -> Result<(Invocation, Vec<PathBuf>)> {
        let mut call = self.original.clone();
        self.move_to_shadow(&mut call);
        call.push("--cfg", support::CFG);
        call.push(PLAIN, format!("--check-cfg=cfg({})", support::CFG));
        let libraries = self.link_support(&mut call)?;
        Ok((call, libraries))
    }

    /// Panics and debug information still name the user's files.
    fn move_to_shadow(&self, call: &mut Invocation) {
        call.folder = Some(self.shadow.path(&self.orders.root));
        for (_, word) in &mut call.arguments {
            if *word == self.input && Path::new(word).is_absolute() {
                let mirrored = self.shadow.path(&files::normalize(word.as_ref()));
                *word = mirrored.display().to_string();
            }
        }
        // The last mapping that fits is used, so the user's own are repeated for the shadow.
        let (top, own) = (
            self.shadow.top.display(),
            self.original.values("--remap-path-prefix"),
        );
        for mapping in ["/=/"].into_iter().chain(own) {
            if mapping.starts_with('/') {
                call.push("--remap-path-prefix", format!("{top}{mapping}"));
            }
        }
    }

    fn link_support(&self, call: &mut Invocation) -> Result<Vec<PathBuf>> {
        let toolchain = Toolchain::new(&call.rustc, self.original.value("--target"))?;
        let mut libraries = toolchain.support()?;
        match self.orders.role {
            Role::Probe => {
                libraries.extend([toolchain.compile(probes::PROBES)?]);
                for flag in probes::probed_rustc_flags(&call.words(), &toolchain.target) {
                    call.push(PLAIN, flag);
                }
            }
            Role::Harness => libraries.extend([toolchain.compile(HARNESS)?]),
            _ => {}
        }
        let out_dir = self.original.out_dir();
        for (name, path) in &libraries {
            // Doctests, and other crates that never meet the wrapper, look for them there.
            files::link(path, &out_dir.join(path.file_name().unwrap_or_default()))?;
            if NAMED_CRATES.contains(&name.as_str()) {
                call.push("--extern", format!("{name}={}", path.display()));
            }
        }
        call.push("-L", format!("dependency={}", out_dir.display()));
        Ok(libraries.into_values().collect())
    }
}
