//! Each stage runs build scripts anew, so one that makes a time stamp gives another program each time.
//!
//! A pruned crate can then be compiled with what the script gave the analysis. That is decided for a
//! whole run of the script, so that no program is made of two.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::invocation::Invocation;
use crate::build::config::Approval;
use crate::build::stage::Stage;
use crate::digest::Digest;
use crate::files;

/// The starts of the directives that reach nothing but the package's own calls of rustc.
const CONFINED: [&str; 5] = [
    "rerun-if-",
    "rustc-cfg=",
    "rustc-check-cfg=",
    "rustc-env=",
    "warning=",
];

/// What one run of a script has left, less the name of its stage.
#[derive(PartialEq)]
struct Run {
    printed: String,
    files: BTreeMap<PathBuf, Digest>,
}

impl Run {
    /// There is none if the script has told the linker or another package anything.
    fn confined(out_dir: &Path, stage: &Stage) -> Option<Run> {
        let printed = stage.anonymous(&files::read(&out_dir.with_file_name("output")).ok()?);
        let mut directives = printed
            .lines()
            .filter_map(|it| it.trim().strip_prefix("cargo:"));
        let is_confined = |it: &str| {
            CONFINED
                .iter()
                .any(|start| it.trim_start_matches(':').starts_with(start))
        };
        directives.all(is_confined).then_some(())?;
        let entries = WalkDir::new(out_dir).into_iter().flatten();
        let files = entries.filter(|it| it.file_type().is_file()).map(|it| {
            let name = it.path().strip_prefix(out_dir).ok()?;
            Some((name.to_owned(), stage.digest_of_generated(it.path()).ok()?))
        });
        Some(Run {
            files: files.collect::<Option<_>>()?,
            printed,
        })
    }
}

/// Gives a call the variables of the analysis, if its package's script has left something else now.
pub fn use_analysed_run(call: &mut Invocation, approval: &Approval, stage: &Stage) {
    let run = |out_dir: Option<String>| Run::confined(out_dir?.as_ref(), stage);
    if let Some(analysed) = run(approval.environment.get("OUT_DIR").cloned().flatten())
        && run(call.variable("OUT_DIR")).is_some_and(|own| own != analysed)
    {
        call.environment.extend(approval.environment.clone());
    }
}
