//! Compiles and runs a workspace's programs, with rustc alone.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use contract_prof_instrument::support::{self, SupportCrate};
use contract_prof_instrument::{Flavour, Skip};
use tempfile::TempDir;

use crate::workspace::{Workspace, write};

/// Probes that say on stderr what they are given.
const PROBES: SupportCrate = SupportCrate {
    name: support::RUNTIME,
    crate_type: "rlib",
    files: &[(
        "lib.rs",
        r#"#![feature(core_intrinsics, const_eval_select)]
        fn print(what: &str, id: u64) { eprintln!("{what} {id:016x}") }
        const fn ignore(_: &str, _: u64) {}
        pub const fn note(what: &str, id: u64) -> u64 { std::intrinsics::const_eval_select((what, id), ignore, print); id }
        #[macro_export] macro_rules! enter { ($id:expr $(, $how:ident)?) => { $crate::note("enter", $id) } }
        #[macro_export] macro_rules! leave { ($id:expr) => {{ $crate::note("leave", $id); }} }"#,
    )],
};

static SUPPORT: LazyLock<Vec<String>> = LazyLock::new(|| {
    let mut flags = vec![
        format!("--cfg={}", support::CFG),
        format!("-L{}", scratch("support").display()),
    ];
    for source in [support::LIBRARY, support::MACROS, PROBES] {
        let folder = scratch(source.name);
        source
            .files
            .iter()
            .for_each(|(name, text)| write(&folder.join(name), text));
        let mut rustc = Command::new("rustc");
        rustc
            .env("RUSTC_BOOTSTRAP", "1")
            .arg(folder.join(source.files[0].0))
            .arg("--out-dir")
            .arg(scratch("support"));
        succeed(rustc.args([
            "--edition",
            support::EDITION,
            "--crate-name",
            source.name,
            "--crate-type",
            source.crate_type,
        ]));
        flags.push(format!("--extern={}", source.name));
    }
    flags
});

static DIALECTS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/dialects"));
    cargo
        .env("RUSTFLAGS", "--cfg anodized_panic")
        .env_remove("CARGO_ENCODED_RUSTFLAGS");
    cargo
        .args(["build", "--locked", "--message-format=json", "--target-dir"])
        .arg(scratch("dialects"));
    let names = [
        ("#anodized@0.8.0", "anodized"),
        ("#anodized-macros@0.6.0", "anodized_0_6"),
        ("#contracts@0.6.11", "contracts"),
        ("#contracts@0.4.0", "contracts_0_4"),
    ];
    let mut flags = vec![format!(
        "-Ldependency={}",
        scratch("dialects/debug/deps").display()
    )];
    for line in succeed(&mut cargo).lines() {
        let message: serde_json::Value = serde_json::from_str(line).unwrap();
        if let (Some(id), Some(file)) = (
            message["package_id"].as_str(),
            message["filenames"][0].as_str(),
        ) && let Some((_, name)) = names.iter().find(|(suffix, _)| id.ends_with(suffix))
        {
            flags.push(format!("--extern={name}={file}"));
        }
    }
    flags
});

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join("instrument")
        .join(name)
}

fn succeed(command: &mut Command) -> String {
    run(command).unwrap_or_else(|error| panic!("{error}"))
}

fn run(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap();
    match output.status.success() {
        true => Ok(String::from_utf8(output.stdout).unwrap()),
        false => Err(String::from_utf8_lossy(&output.stderr).into_owned()),
    }
}

pub struct Program(TempDir);

/// What the promise covers.
#[derive(Debug, PartialEq)]
pub struct Behaviour {
    pub stdout: String,
    pub status: Option<i32>,
    /// The file, line and message.
    pub panic: Option<String>,
}

impl Workspace {
    /// With no flavour, the checked build.
    pub fn build(&self, flavour: Option<Flavour>, flags: &[&str]) -> Program {
        self.try_build(flavour, flags)
            .unwrap_or_else(|error| panic!("{error}"))
    }

    pub fn try_build(&self, flavour: Option<Flavour>, flags: &[&str]) -> Result<Program, String> {
        let folder = TempDir::new().unwrap();
        let changed = flavour
            .map(|flavour| self.rewrite(flavour))
            .unwrap_or_default();
        for (path, original) in self.inventory.files() {
            let text = changed.get(path).map_or(original, String::as_str);
            write(&folder.path().join(path), text);
        }
        let has_library = folder.path().join("lib.rs").exists();
        let rustc = |root: &str| {
            let mut rustc = Command::new("rustc");
            rustc
                .current_dir(folder.path())
                .env("RUSTC_BOOTSTRAP", "1")
                .args(flags);
            rustc.args([
                root,
                "--cap-lints=allow",
                "--emit=link,mir",
                "-Zmir-include-spans=on",
                "-Zmir-opt-level=0",
            ]);
            rustc
                .arg(format!("--edition={}", self.edition))
                .args(&*SUPPORT)
                .args(&*DIALECTS);
            rustc
        };
        if has_library {
            run(rustc("lib.rs").args(["--crate-type=rlib", "--crate-name=demo"]))?;
        }
        run(rustc("main.rs").args(has_library.then_some("--extern=demo=libdemo.rlib")))?;
        Ok(Program(folder))
    }

    /// Every one of the skips must be accepted.
    pub fn pruned(&self, skips: &[Skip]) -> Program {
        for skip in skips {
            assert_eq!(
                self.inventory.can_apply(skip),
                Ok(()),
                "{:?}",
                self.inventory.check(skip.check)
            );
        }
        self.build(Some(Flavour::Pruned(skips)), &[])
    }
}

impl Program {
    pub fn run(&self, argument: &str) -> Behaviour {
        let (stdout, stderr, status) = self.output(argument);
        let panic = stderr.split_once("panicked at ").map(|(_, report)| {
            let (place, message) = report.split_once(":\n").unwrap();
            format!(
                "{} {}",
                place.rsplit_once(':').unwrap().0,
                message.lines().next().unwrap()
            )
        });
        Behaviour {
            stdout,
            status,
            panic,
        }
    }

    /// The words that it prints when nothing fails.
    pub fn words(&self) -> String {
        let behaviour = self.run("");
        assert_eq!(behaviour.panic, None);
        behaviour
            .stdout
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// How often each probe was entered, and left.
    pub fn probes(&self) -> BTreeMap<String, usize> {
        let mut counts = BTreeMap::new();
        self.output("")
            .1
            .lines()
            .for_each(|line| *counts.entry(line.to_owned()).or_default() += 1);
        counts
    }

    pub fn mir(&self) -> String {
        self.file("main.mir") + &self.file("demo.mir")
    }

    /// One that the compiler has written, if it has.
    pub fn file(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap_or_default()
    }

    fn output(&self, argument: &str) -> (String, String, Option<i32>) {
        let output = Command::new(self.0.path().join("main"))
            .arg(argument)
            .output()
            .unwrap();
        (
            String::from_utf8(output.stdout).unwrap(),
            String::from_utf8(output.stderr).unwrap(),
            output.status.code(),
        )
    }
}
