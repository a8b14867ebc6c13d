//! Tests the prover against the user's compiler before its first proof, and remembers the result.

mod examination;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use anyhow::Result;
use contract_prof_prover::mir::Distrust;
use contract_prof_qualify::{Finding, Qualification, qualify};

use crate::digest::Digest;
use crate::toolchain::Toolchain;
use crate::{cache, files, ui};

/// How many subjects the warning names.
const MOST_NAMED: usize = 12;

/// What must not be used with a compiler, which must be one for the host. The first call says so.
pub fn distrust(toolchain: &Toolchain) -> Result<Distrust> {
    let compiler = toolchain.name();
    // A wrapper round a compiler may give the same version, and print something else.
    let tag = Digest::of(&(
        toolchain,
        toolchain.command().get_program(),
        Digest::of_tool(),
    ));
    let folder = cache::entry("self-test", &tag, |folder| {
        files::create_folder(folder)?;
        let scratch = tempfile::tempdir_in(folder)?;
        let qualification = qualify(compiler, &examination::all(toolchain, scratch.path())?);
        let list = folder.join("failed.txt");
        files::write(&list, failures(&qualification))?;
        if let Some(warning) = warning(&qualification) {
            ui::warn(format_args!(
                "{warning}; the tests that failed are in {}",
                list.display()
            ));
        }
        let Distrust {
            everything,
            operations,
            paths,
            ..
        } = qualification.distrust;
        files::save(
            &folder.join("distrust.json"),
            &(everything, operations, paths),
        )
    })?;
    let (everything, operations, paths) =
        serde_json::from_str(&files::read(&folder.join("distrust.json"))?)?;
    Ok(Distrust {
        compiler: compiler.to_owned(),
        everything,
        operations,
        paths,
    })
}

fn warning(qualification: &Qualification) -> Option<String> {
    let compiler = &qualification.distrust.compiler;
    if qualification.distrust.everything {
        return Some(format!(
            "the prover misreads what {compiler} prints, so nothing is pruned with that compiler"
        ));
    }
    let failed = qualification
        .failed
        .iter()
        .flat_map(|(claim, _)| &claim.subjects);
    let untested = qualification.untested.iter().map(String::as_str);
    let mut named = BTreeSet::new();
    let subjects = (failed.map(|it| it.trim_matches(['[', ']'])).chain(untested))
        .filter(|&it| named.insert(it))
        .map(|it| format!("`{it}`"));
    let subjects = Vec::from_iter(subjects);
    let (first, more) = subjects.split_at(subjects.len().min(MOST_NAMED));
    let more = (!more.is_empty()).then(|| format!(" and {} more", more.len()));
    (!first.is_empty()).then(|| {
        let list = first.join(", ") + &more.unwrap_or_default();
        format!("with {compiler}, the prover has turned off {list}, so checks that need them stay")
    })
}

fn failures(qualification: &Qualification) -> String {
    let lines = qualification.failed.iter().map(|(claim, finding)| {
        let finding = match finding {
            Finding::Contradicted => "the prover proves what does not happen",
            Finding::Unexpected => "it does not do what Rust documents",
            Finding::Unread => "the prover cannot read it",
        };
        format!("{finding}: {}\n", claim.expression)
    });
    let untested = qualification.untested.iter();
    lines
        .chain(untested.map(|path| format!("no claim is seen to call {path}\n")))
        .collect()
}
