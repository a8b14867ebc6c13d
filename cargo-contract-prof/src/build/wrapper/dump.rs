//! Gets a crate's MIR and expanded source, in place of its machine code.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, ensure};
use contract_prof_instrument::{Expansion, bare_tokens};
use contract_prof_prover::CrateDump;

use super::cfg::Configuration;
use super::compilation::{Compilation, Until};
use super::dep_info::DepInfo;
use super::invocation::{Invocation, PLAIN};
use super::job::{Job, Outcome};
use super::overlay::Overlay;
use super::rejected::Rejected;
use super::rewritten::Rewritten;
use crate::build::record::{Dump, MacroReads};
use crate::digest::Digest;
use crate::{files, process};

const BOOTSTRAP: &str = "RUSTC_BOOTSTRAP";
const NOT_EXPANDED: &str = "rustc does not print its expanded source";

/// Compiles the marked sources, and stores their dumps.
pub fn analyse(marked: &Rewritten) -> Result<Outcome> {
    let job = marked.job;
    let configuration = Configuration::current(job, &marked.support.toolchain)?;
    let call = configuration.align(marked.call.clone()).without_lints();
    let call = call.without(&[], &["incremental"]);
    let [mir, expanded] = job.stage.dump_files(&job.name);
    files::write(&expanded, "")?;

    let started = SystemTime::now();
    if job.has_outside_help() {
        job.expansion()?;
    }
    let expansion_overlay = marked.overlay()?.for_analysis()?;
    let mut expansion = expand(call.clone(), &expansion_overlay, &expanded)?;
    let mut compile = match job.needs_code() {
        true => call,
        false => without_codegen(call),
    };
    compile.push("--emit", "mir");
    compile.extend(CrateDump::MIR_FLAGS);
    let overlay = marked.overlay()?.for_analysis()?;
    let compilation = overlay.run(compile, Until::Exit)?;
    ensure!(expansion.succeeds(Until::Exit)?, NOT_EXPANDED);
    expansion_overlay.confirm()?;
    let text = files::read(&expanded)?;
    let expansion = Expansion::of(&text);
    ensure!(
        !expansion.has_fenced_declaration,
        Rejected::Unfaithful("a macro that is named like a check declares a name".to_owned())
    );
    let printed = job.call.output("mir");
    files::write(&mir, CrateDump::condense(&files::read(&printed)?))?;
    files::remove(&printed)?;
    refuse_other_program(job, started)?;

    let mut outcome = Outcome::of(Some(compilation), stand_in_for_outputs(job)?);
    outcome.changes.macro_reads = MacroReads {
        has_expansion: job.has_outside_help(),
        ..overlay.macro_reads()?
    };
    outcome.changes.dump = Some(Dump {
        content: [Digest::of_file(&mir)?, Digest::of_file(&expanded)?],
        tokens: [
            marked.tokens()?,
            Digest::of(&expansion.bare_tokens.unwrap_or(text)),
        ],
        cfg: configuration.lines,
    });
    Ok(outcome)
}

/// A digest of what the user's own sources expand to at this moment, and under which `cfg`.
pub fn expansion(job: &Job) -> Result<Digest> {
    let configuration = Configuration::current(job, &job.call.toolchain()?)?;
    let (call, overlay) = as_written(job, job.call.clone())?;
    let output = tempfile::NamedTempFile::new_in(&job.stage.folder)?;
    let call = call.without_lints().without(&[], &["incremental"]);
    let mut expansion = expand(call, &overlay, output.path())?;
    let has_succeeded = expansion.succeeds(Until::Exit)?;
    overlay.confirm()?;
    ensure!(has_succeeded, NOT_EXPANDED);
    // Lines are broken by their length, which the name of a stage changes.
    let text = job.stage.anonymous(&files::read(output.path())?);
    Ok(Digest::of(&(
        configuration.lines,
        bare_tokens(&text).unwrap_or(text),
    )))
}

/// Readies a call to take `-Z` flags, and to read the user's own sources under the real build's `cfg`.
fn as_written(job: &Job, call: Invocation) -> Result<(Invocation, Overlay)> {
    let toolchain = job.call.toolchain()?;
    let call = Configuration::of(job, &toolchain)?.align(call);
    let overlay = Overlay::new(job, &toolchain, &BTreeMap::new())?.for_analysis()?;
    Ok((call, overlay))
}

fn expand(call: Invocation, overlay: &Overlay, output: &Path) -> Result<Compilation> {
    let mut call = call.without(&["--emit", "--out-dir"], &[]);
    call.extend(CrateDump::EXPANDED_FLAGS);
    call.extend(&["-o", &output.to_string_lossy()]);
    Compilation::start(&overlay.over(call))
}

/// Compiles the user's own sources only as far as the crates above need for their dumps.
pub fn check(job: &Job) -> Result<Outcome> {
    let lightly = || {
        let (mut call, overlay) = as_written(job, without_codegen(job.call.clone()))?;
        call.push(PLAIN, "-Zmir-opt-level=0");
        let started = SystemTime::now();
        let compilation = overlay.run(call, Until::Metadata)?;
        refuse_other_program(job, started)?;
        let mut outcome = Outcome::of(Some(compilation), stand_in_for_outputs(job)?);
        outcome.changes.macro_reads = overlay.macro_reads()?;
        anyhow::Ok(outcome)
    };
    // Whatever is wrong, the compiler's ordinary `check` shows whether the user's code is.
    lightly().or_else(|_| {
        let mut call = job.call.clone().without(&["--emit"], &[]);
        call.push("--emit", "dep-info,metadata");
        if job.call.is_library() {
            call.push("--emit", "link");
        }
        let mut compilation = Compilation::start(&call)?;
        compilation.succeeds(Until::Metadata)?;
        Ok(Outcome::of(Some(compilation), stand_in_for_outputs(job)?))
    })
}

/// The same call, stopping once the crate has been understood.
fn without_codegen(call: Invocation) -> Invocation {
    let is_library = call.is_library();
    let flags: &[&str] = match is_library {
        true => &["--emit", "--crate-type"],
        false => &["--emit"],
    };
    let mut call = call.without(flags, &["incremental", "lto", "linker-plugin-lto"]);
    call.push("--emit", "dep-info,metadata");
    if is_library {
        call.push("--crate-type", "rlib");
        call.push("--emit", "link");
    }
    call.push(PLAIN, "-Zno-codegen");
    call
}

/// Makes the outputs that were not built, or cargo would never find them fresh.
fn stand_in_for_outputs(job: &Job) -> Result<Vec<PathBuf>> {
    let is_rlib = |kind| matches!(kind, "lib" | "rlib");
    if job.needs_code() || job.call.is_library() && job.call.values("--crate-type").all(is_rlib) {
        return Ok(Vec::new());
    }
    let mut call = job.call.clone();
    call.push(PLAIN, "--print=file-names");
    let names = process::output(&mut call.command()?)?;
    let names = names.lines().filter(|name| !name.ends_with(".rlib"));
    let paths: Vec<PathBuf> = names.map(|name| job.call.out_dir().join(name)).collect();
    (paths.iter()).try_for_each(|path| files::write(path, &job.name))?;
    Ok(paths)
}

/// Fails unless the compilation read what an ordinary one would read now.
fn refuse_other_program(job: &Job, started: SystemTime) -> Result<()> {
    let dep_info = DepInfo::read(&job.call.output("d"))?;
    let reads_it = format!("it reads {BOOTSTRAP}, which the analysis has to set");
    ensure!(
        !dep_info.variables().any(|name| name == BOOTSTRAP),
        Rejected::Unfaithful(reads_it)
    );
    for path in dep_info.files() {
        let modified = path.metadata()?.modified()?;
        ensure!(
            !(started..=SystemTime::now()).contains(&modified),
            "{} changed while it was being read",
            path.display()
        );
    }
    Ok(())
}
