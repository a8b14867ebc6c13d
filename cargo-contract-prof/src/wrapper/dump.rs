//! Gets a crate's MIR and expanded source, in place of its machine code.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};
use contract_prof_prover::CrateDump;

use super::compilation::{Compilation, Until};
use super::dep_info::DepInfo;
use super::identity::{Ingredients, content_of};
use super::invocation::{Invocation, PLAIN};
use super::{Job, Rejected};
use crate::build::stage::Dump;
use crate::digest::Digest;
use crate::{files, process};

/// Lets a stable rustc take `-Z` flags. Only these calls see it, and never a build script.
const BOOTSTRAP: &str = "RUSTC_BOOTSTRAP";

fn with_unstable(mut invocation: Invocation, flags: &[&str]) -> Invocation {
    invocation
        .environment
        .insert(BOOTSTRAP.into(), Some("1".into()));
    flags.iter().for_each(|&flag| invocation.push(PLAIN, flag));
    invocation
}

/// The same call, stopping once the crate has been understood.
pub fn without_codegen(invocation: Invocation) -> Invocation {
    let is_library = invocation.is_library();
    let flags: &[&str] = if is_library {
        &["--emit", "--crate-type"]
    } else {
        &["--emit"]
    };
    let mut invocation = invocation.without(flags, &["incremental", "lto", "linker-plugin-lto"]);
    invocation.push("--emit", "dep-info,metadata");
    if is_library {
        invocation.push("--crate-type", "rlib");
        invocation.push("--emit", "link");
    }
    with_unstable(invocation, &["-Zno-codegen"])
}

/// Makes empty files for the outputs that were not built, or cargo would never find them fresh.
pub fn stand_in_for_outputs(original: &Invocation) -> Result<()> {
    for name in process::output(original.command().arg("--print=file-names"))?.lines() {
        let path = original.out_dir().join(name);
        if !name.ends_with(".rlib") {
            files::write(&path, "")?;
        }
    }
    Ok(())
}

/// Compiles the marked sources, and stores their dumps.
pub fn analyse(job: &Job, marked: Invocation, codegen: bool) -> Result<(Compilation, Dump)> {
    let Ingredients { key, members } = Ingredients::of(&job.original, &job.stage);
    let key = key.context("it links to a crate that could not be analysed")?;
    let mut marked = marked.without(&["--cap-lints"], &["incremental"]);
    marked.push("--cap-lints", "allow");
    let [mir, expanded] = job.stage.dump_files(&job.record);
    files::write(&expanded, "")?;

    let started = SystemTime::now();
    let silent = marked.clone().without(&["--emit", "--out-dir"], &[]);
    let mut expansion = with_unstable(silent.clone(), CrateDump::EXPANDED_FLAGS).command();
    expansion.arg("-o").arg(&expanded).stdout(Stdio::null());
    let mut expansion = expansion.stderr(Stdio::null()).spawn()?;
    let needs_code = codegen && marked.is_library();
    let mut main = if needs_code {
        marked
    } else {
        without_codegen(marked)
    };
    main.push("--emit", "mir");
    let compiled = Compilation::start(&with_unstable(main, CrateDump::MIR_FLAGS))
        .and_then(|mut compilation| Ok((compilation.succeeds(Until::Exit)?, compilation)));
    let is_expanded = expansion.wait()?.success();
    let (succeeded, compilation) = compiled?;
    ensure!(succeeded, Rejected(compilation.errors()));
    ensure!(is_expanded, "rustc does not print its expanded source");
    std::fs::rename(job.original.output("mir"), &mir)?;
    if !needs_code {
        stand_in_for_outputs(&job.original)?;
    }

    let dep_info = DepInfo::read(&job.original.output("d"))?;
    let cfg = configuration(&with_unstable(silent.clone(), &[]))?;
    let inputs = inputs(job, &dep_info, started)?;
    refuse_unstable_features(job, inputs.keys(), &cfg, &silent)?;
    let dump = Dump {
        key,
        content: Dump::content_of(&job.stage.read_dump(&job.record)?),
        record: job.stage.record(&job.record),
        dependencies: members,
        rustc: job.original.rustc.clone(),
        target: job.original.value("--target").map(From::from),
        is_library: job.original.is_library(),
        cfg,
        inputs,
        environment: environment(&dep_info)?,
    };
    Ok((compilation, dump))
}

fn configuration(invocation: &Invocation) -> Result<BTreeSet<String>> {
    let printed = process::output(invocation.command().arg("--print=cfg"))?;
    Ok(printed.lines().map(From::from).collect())
}

/// A compiler that takes `-Z` flags also shows the unstable target features, which the real build
/// takes to be off. Code that tests one would be analysed as another program.
fn refuse_unstable_features<'a>(
    job: &Job,
    files: impl Iterator<Item = &'a PathBuf>,
    analysed: &BTreeSet<String>,
    real: &Invocation,
) -> Result<()> {
    let mut testing = Vec::new();
    for file in files {
        let text = String::from_utf8_lossy(&std::fs::read(file)?).into_owned();
        testing.extend(text.contains("target_feature").then_some((file, text)));
    }
    // Most crates test none, and need no further call of rustc.
    if testing.is_empty() {
        return Ok(());
    }
    let unstable = analysed - &configuration(real)?;
    let features = unstable
        .iter()
        .filter_map(|it| it.strip_prefix("target_feature="));
    for (file, text) in testing {
        if let Some(name) = features.clone().find(|name| text.contains(name)) {
            bail!(
                "{} tests the unstable target feature {name}, which the analysis would see as set",
                job.users_path(file).display()
            );
        }
    }
    Ok(())
}

fn inputs(job: &Job, dep_info: &DepInfo, started: SystemTime) -> Result<BTreeMap<PathBuf, Digest>> {
    let read = |file: PathBuf| {
        let path = job.shadow.path(&job.orders.root).join(file);
        let content =
            content_of(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let modified = File::open(&path)?.metadata()?.modified()?;
        if (started..=SystemTime::now()).contains(&modified) {
            bail!(
                "{} changed while it was being read",
                job.users_path(&path).display()
            );
        }
        Ok((path, content))
    };
    dep_info.files().into_iter().map(read).collect()
}

fn environment(dep_info: &DepInfo) -> Result<BTreeMap<String, Option<String>>> {
    let mut names: BTreeSet<&str> = dep_info.variables().collect();
    ensure!(
        !names.contains(BOOTSTRAP),
        "it reads {BOOTSTRAP}, which the analysis has to set"
    );
    // These name a stage's own outputs, and only tests are given them.
    names.retain(|name| !name.starts_with("CARGO_BIN_EXE_") && *name != "CARGO_TARGET_TMPDIR");
    // A procedural macro may read it without telling rustc.
    names.insert("OUT_DIR");
    Ok((names
        .into_iter()
        .map(|name| (name.to_owned(), std::env::var(name).ok())))
    .collect())
}
