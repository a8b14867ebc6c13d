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

/// The starts of the directives that reach the package's own calls of rustc, and nothing else.
const FOR_RUSTC: [&str; 2] = ["rustc-cfg=", "rustc-env="];
/// Those that change no program.
const IDLE: [&str; 3] = ["rerun-if-", "rustc-check-cfg=", "warning="];

/// What one run of a script has left, less the name of its stage.
#[derive(PartialEq)]
struct Run {
    directives: Vec<String>,
    files: BTreeMap<PathBuf, Digest>,
}

impl Run {
    /// There is none if the script has told the linker or another package anything.
    fn confined(out_dir: &Path, stage: &Stage) -> Option<Run> {
        let printed = stage.anonymous(&files::read(&out_dir.with_file_name("output")).ok()?);
        let starts = |directive: &str, any: &[&str]| any.iter().any(|it| directive.starts_with(it));
        let directives = (printed.lines())
            .filter_map(|it| Some(it.trim().strip_prefix("cargo:")?.trim_start_matches(':')))
            .filter(|it| !starts(it, &IDLE))
            .map(|it| starts(it, &FOR_RUSTC).then(|| it.to_owned()));
        let directives = directives.collect::<Option<_>>()?;
        let entries = WalkDir::new(out_dir).into_iter().flatten();
        let files = entries.filter(|it| it.file_type().is_file()).map(|it| {
            let name = it.path().strip_prefix(out_dir).ok()?;
            Some((name.to_owned(), stage.digest_of_generated(it.path()).ok()?))
        });
        Some(Run {
            files: files.collect::<Option<_>>()?,
            directives,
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
