//! Builds and runs the scenarios as the command would: from the embedded sources of the probes.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::{env, fs};

use contract_prof_instrument::{CheckId, Inventory, Target, TargetKind, discover};
use tempfile::TempDir;

use crate::profile::build::{self, Destination};
use crate::profile::{CheckProfile, Context, Profile};

pub const SOURCES: &str = "fingerprint";
const FILE: &str = "examples/scenarios.rs";
const SCENARIOS: &str = include_str!("scenarios.rs");

pub struct Program {
    pub executable: PathBuf,
    inventory: Inventory,
}

pub static PROGRAM: LazyLock<Program> = LazyLock::new(|| {
    let root = env::current_exe()
        .unwrap()
        .with_file_name("probe-scenarios");
    for (name, text) in build::PROBES.files.iter().chain(&[(FILE, SCENARIOS)]) {
        fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        fs::write(root.join(name), text).unwrap();
    }
    let target = Target {
        package: "scenarios".to_owned(),
        name: "scenarios".to_owned(),
        root: root.join(FILE),
        edition: 2024,
        kind: TargetKind::Program,
        dependencies: Vec::new(),
    };
    let inventory = discover(&root, &[target]);
    fs::write(root.join(FILE), with_probes(&inventory)).unwrap();
    let compile = |arguments: &[&str]| {
        let mut rustc = Command::new("rustc");
        rustc
            .args(["--edition=2024", "-O", "--cap-lints=allow"])
            .args(arguments);
        rustc.envs([Destination::Elsewhere { sources: SOURCES }.variable()]);
        crate::process::output(rustc.env("RUSTC_BOOTSTRAP", "1").current_dir(&root)).unwrap();
    };
    let name = build::PROBES.name;
    compile(&[
        "lib.rs",
        "--crate-type=rlib",
        "--cfg=unstable",
        "--crate-name",
        name,
    ]);
    let flags = build::probed_rustc_flags(&["-O"], "any-linux-gnu");
    compile(&[&[FILE, "-L.", "--extern", name], &flags[..]].concat());
    Program {
        executable: root.join("scenarios"),
        inventory,
    }
});

fn with_probes(inventory: &Inventory) -> String {
    let mut lines: Vec<_> = SCENARIOS.lines().map(str::to_owned).collect();
    for check in inventory.checks().filter(|it| !inventory.is_passage(it.id)) {
        let line = &mut lines[check.position.line as usize - 1];
        let (statement, _) = line.split_once("//").unwrap();
        let (probes, id) = (build::PROBES.name, check.id);
        let how = if line.ends_with("// in closure") {
            "by_call"
        } else if line.ends_with("// in const fn") {
            "in_const"
        } else {
            "inline"
        };
        *line =
            format!("let t = {probes}::enter!(0x{id}u64, {how}); {statement} {probes}::leave!(t);");
    }
    lines.join("\n")
}

/// The line that ends with this comment.
pub fn line(comment: &str) -> u32 {
    let ending = format!(" // {comment}");
    SCENARIOS
        .lines()
        .position(|line| line.ends_with(&ending))
        .unwrap() as u32
        + 1
}

impl Program {
    pub fn context(&self) -> Context<'_> {
        Context {
            inventory: &self.inventory,
            sources: SOURCES,
            executables: &[],
        }
    }

    pub fn id(&self, comment: &str) -> CheckId {
        let mut checks = self.inventory.checks();
        checks
            .find(|check| check.position.line == line(comment))
            .unwrap()
            .id
    }
}

/// A scenario that has run, in a folder of its own.
pub struct Run {
    folder: TempDir,
    pub output: Output,
    pub profile: Profile,
}

impl Run {
    pub fn new(arguments: &str) -> Self {
        Self::of(&PROGRAM.executable, arguments)
    }

    pub fn of(executable: &Path, arguments: &str) -> Self {
        let folder = TempDir::with_prefix("pr\u{f6}be run").unwrap();
        let output = Command::new(executable)
            .args(arguments.split(' '))
            .env_remove(build::FOLDER_VARIABLE)
            .current_dir(&folder)
            .output()
            .unwrap();
        let profiles = folder.path().join("contract-prof-profiles");
        let profile = Profile::collect(&profiles, PROGRAM.context()).unwrap();
        Self {
            folder,
            output,
            profile,
        }
    }

    pub fn check(&self, comment: &str) -> &CheckProfile {
        &self.profile.checks[&PROGRAM.id(comment)]
    }

    pub fn evaluations(&self, comment: &str) -> u64 {
        self.check(comment).measure.evaluations
    }

    pub fn stdout(&self) -> &str {
        assert!(self.output.status.success(), "{:?}", self.output);
        str::from_utf8(&self.output.stdout).unwrap()
    }

    /// The one raw profile that it left.
    pub fn file(&self) -> PathBuf {
        let files = fs::read_dir(self.folder.path().join("contract-prof-profiles")).unwrap();
        let [file] = files.collect::<Vec<_>>().try_into().unwrap();
        file.unwrap().path()
    }
}
