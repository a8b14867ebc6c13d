//! Has the compiler run each suite of claims, and print it.

use std::collections::BTreeSet;
use std::panic::resume_unwind;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use contract_prof_instrument::{Flavour, Inventory, Target, TargetKind, discover, support};
use contract_prof_prover::mir::BuildFacts;
use contract_prof_prover::{CrateDump, Program};
use contract_prof_qualify::{Examination, SUITES, Seen, Suite};

use crate::toolchain::Toolchain;
use crate::{files, process};

const CRATE: &str = "claims";
const FILE: &str = "claims.rs";

/// Every suite, with a compiler for the host. Programs are written to the folder and run there.
pub fn all(toolchain: &Toolchain, folder: &Path) -> Result<Vec<Examination<'static>>> {
    let models = toolchain.models()?;
    let examine = |(number, suite): (usize, &'static Suite)| {
        let folder = folder.join(number.to_string());
        let (seen, printed) = std::thread::scope(|threads| {
            let seen = threads.spawn(|| run(toolchain, suite, &folder.join("program")));
            let printed = print(toolchain, suite, &folder.join("library"));
            (
                seen.join().unwrap_or_else(|panic| resume_unwind(panic)),
                printed,
            )
        });
        let ((inventory, dump), models) = (printed?, models.clone());
        let facts = BuildFacts {
            pointer_bits: usize::BITS,
            overflow_checks: Some(suite.overflow_checks),
        };
        Ok(Examination {
            suite,
            seen: seen?,
            inventory,
            program: Box::new(move || Program::read(vec![dump.clone()], models.clone(), facts)),
        })
    };
    SUITES.iter().enumerate().map(examine).collect()
}

fn rustc(toolchain: &Toolchain, suite: &Suite, folder: &Path) -> Command {
    let mut rustc = toolchain.command();
    rustc.arg(folder.join(FILE)).arg("--out-dir").arg(folder);
    rustc.args([
        "--edition=2024",
        "--cap-lints=allow",
        "-Cdebug-assertions=off",
    ]);
    rustc.arg(format!("-Coverflow-checks={}", suite.overflow_checks));
    rustc
}

/// What the claims come to.
fn run(toolchain: &Toolchain, suite: &Suite, folder: &Path) -> Result<Vec<Seen>> {
    files::write(&folder.join(FILE), suite.program())?;
    process::output(&mut rustc(toolchain, suite, folder))?;
    let printed = process::output(&mut Command::new(folder.join(CRATE)))?;
    suite
        .seen(&printed)
        .context("the self-test printed something unforeseen")
}

/// The checks of a suite's library, and the dump of its marked flavour.
fn print(toolchain: &Toolchain, suite: &Suite, folder: &Path) -> Result<(Inventory, CrateDump)> {
    files::write(&folder.join(FILE), suite.library())?;
    let target = Target {
        package: CRATE.into(),
        name: CRATE.into(),
        root: FILE.into(),
        edition: 2024,
        kind: TargetKind::Library,
        dependencies: Vec::new(),
    };
    let inventory = discover(folder, &[target]);
    for (file, text) in inventory.rewrite(Flavour::Marked, &BTreeSet::new()) {
        files::write(&folder.join(file), text)?;
    }
    let libraries = [
        toolchain.compile(support::LIBRARY)?,
        toolchain.compile(support::MACROS)?,
    ];
    let print = |flags: &[&str], emit: &[&str]| {
        let mut rustc = rustc(toolchain, suite, folder);
        for (name, file) in &libraries {
            rustc.arg(format!("--extern={name}={}", file.display()));
        }
        rustc.args(["--crate-type=lib", "--cfg", support::CFG]);
        process::output(rustc.env("RUSTC_BOOTSTRAP", "1").args(flags).args(emit))
    };
    print(CrateDump::MIR_FLAGS, &["-Zno-codegen", "--emit=mir"])?;
    let mir = CrateDump::condense(&files::read(&folder.join(CRATE).with_extension("mir"))?);
    let dump = CrateDump {
        overflow_checks: suite.overflow_checks,
        ..CrateDump::library(CRATE, mir, print(CrateDump::EXPANDED_FLAGS, &[])?)
    };
    Ok((inventory, dump))
}
