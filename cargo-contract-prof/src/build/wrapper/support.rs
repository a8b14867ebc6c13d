//! Links rewritten code to the crates that it calls.

use anyhow::Result;
use contract_prof_instrument::support::{self, HARNESS, LIBRARY, MACROS};

use super::invocation::{Invocation, PLAIN};
use super::job::Job;
use crate::build::Storage;
use crate::build::config::Role;
use crate::files;
use crate::profile::build as probes;
use crate::toolchain::{Libraries, Toolchain};

/// What one stage's rewritten code needs.
pub struct Support {
    /// The compiler of the call.
    pub toolchain: Toolchain,
    /// The crates, compiled with it.
    pub libraries: Libraries,
}

impl Support {
    /// Compiles the crates, unless they are in the user's cache.
    pub fn of(job: &Job) -> Result<Support> {
        let toolchain = job.call.toolchain()?;
        let mut crates = vec![LIBRARY, MACROS];
        match job.config.role {
            Role::Probe(..) => crates.push(probes::PROBES),
            Role::Harness => crates.push(HARNESS),
            Role::Analyse(_) | Role::Prune(_) | Role::Substitute => {}
        }
        crates.extend(job.config.gates.map(Storage::gates));
        let compiled = crates.into_iter().map(|it| toolchain.compile(it));
        Ok(Support {
            libraries: compiled.collect::<Result<_>>()?,
            toolchain,
        })
    }

    /// Cargo's call, with the crates added.
    pub fn add_to(&self, job: &Job) -> Result<Invocation> {
        let mut call = job.call.clone();
        call.push("--cfg", support::CFG);
        call.push(PLAIN, format!("--check-cfg=cfg({})", support::CFG));
        if let Role::Probe(variable, value) = &job.config.role {
            call.set_variable(variable, value);
            let words: Vec<String> = call.words().collect();
            for flag in probes::probed_rustc_flags(&words, &self.toolchain.target) {
                call.push(PLAIN, flag);
            }
        }
        for (name, path) in &self.libraries {
            // Doctests, and the crates above this one that are not rewritten, look for them there.
            let link = job
                .call
                .out_dir()
                .join(path.file_name().unwrap_or_default());
            files::link(path, &link)?;
            call.push("--extern", format!("{name}={}", path.display()));
        }
        Ok(call)
    }
}
