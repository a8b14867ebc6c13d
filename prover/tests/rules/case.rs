//! Compiles one file of Rust as the command would, for the prover to read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use contract_prof_instrument::{
    Dependency, Flavour, Inventory, Target, TargetKind, discover, support,
};
use contract_prof_prover::mir::{BuildFacts, CrateId, ForeignCrate, Linked};
use contract_prof_prover::{
    CrateDump, Effort, Goal, MODELS_CRATE, MODELS_SOURCE, Outcome, Program, Prover, STACK_BYTES,
};

/// The sources of the version that the manifest pins.
const CONTRACTS_FOLDER: &str = "contracts-0.6.11";
const LIBRARY: &str = "contract_prof_runtime";

/// The folder that holds the support crates, and the dump of the models.
static SHARED: LazyLock<(PathBuf, CrateDump)> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(env!("CARGO_CRATE_NAME"));
    for each in [support::LIBRARY, support::MACROS] {
        let sources = folder.join(each.name);
        std::fs::create_dir_all(&sources).unwrap();
        each.files
            .iter()
            .for_each(|(name, text)| std::fs::write(sources.join(name), text).unwrap());
        rustc(
            &sources,
            &[
                each.files[0].0,
                "--crate-name",
                each.name,
                "--crate-type",
                each.crate_type,
                "--extern=proc_macro",
                "--out-dir=..",
            ],
        );
    }
    let library = concat!(env!("CARGO_MANIFEST_DIR"), "/../runtime/src/lib.rs");
    rustc(
        &folder,
        &[library, "--crate-name", LIBRARY, "--crate-type=lib"],
    );
    std::fs::write(folder.join("models.rs"), MODELS_SOURCE).unwrap();
    let models = dump(
        &folder,
        MODELS_CRATE,
        &["models.rs", "--crate-type=lib", "-Cdebug-assertions=off"],
    );
    (folder, models)
});

fn rustc(folder: &Path, arguments: &[&str]) -> String {
    let mut command = Command::new("rustc");
    command
        .current_dir(folder)
        .env("RUSTC_BOOTSTRAP", "1")
        .args(["--edition=2024", "--cap-lints=allow"]);
    let output = command.args(arguments).output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

fn dump(folder: &Path, name: &str, arguments: &[&str]) -> CrateDump {
    let with = |flags: &[&str]| {
        rustc(
            folder,
            &[arguments, &["--crate-name", name], flags].concat(),
        )
    };
    let mir = with(&[CrateDump::MIR_FLAGS, &["--emit=mir=-"]].concat());
    let dump = CrateDump {
        is_library: arguments.contains(&"--crate-type=lib"),
        overflow_checks: arguments.contains(&"-Coverflow-checks=on"),
        panic_aborts: arguments.contains(&"-Cpanic=abort"),
        ..CrateDump::library(name, mir, with(CrateDump::EXPANDED_FLAGS))
    };
    let link = |dump: CrateDump, name| dump.with_foreign(name, ForeignCrate::named(name));
    ["contracts", LIBRARY].into_iter().fold(dump, link)
}

/// The `contracts` crate, which cargo has built beside this program.
fn contracts() -> PathBuf {
    let beside = std::env::current_exe().unwrap().with_file_name("");
    // `scripts/other-compiler` has another compiler build it.
    let files = std::env::var_os("MACROS")
        .map_or(beside, PathBuf::from)
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let is_it = |path: &PathBuf| {
        let stem = path.file_stem().unwrap().to_string_lossy();
        let sources = path
            .with_file_name(stem.trim_start_matches("lib"))
            .with_extension("d");
        stem.contains("contracts-")
            && path.extension().unwrap_or_default() == std::env::consts::DLL_EXTENSION
            && std::fs::read_to_string(sources).is_ok_and(|it| it.contains(CONTRACTS_FOLDER))
    };
    files
        .filter(is_it)
        .max_by_key(|path| path.metadata().unwrap().modified().unwrap())
        .unwrap()
}

/// What stands above this line in a case is a dependency, `dep`, that only the rest uses.
const DIVIDER: &str = "// The program that uses it:\n";

/// One crate, with a dependency if it has the [`DIVIDER`]. It is a library unless it has a `main`,
/// and a line `//@ FLAG` adds a flag for rustc. With `//! dep is NAME@VERSION` as the first line, the
/// dependency passes for that published package.
pub struct Case {
    pub inventory: Inventory,
    pub program: Program,
}

fn has_main(source: &str) -> bool {
    source.contains("\nfn main()")
}

fn flags(source: &str) -> impl Iterator<Item = &str> {
    let own = source.lines().filter_map(|line| line.strip_prefix("//@ "));
    ["-Cdebug-assertions=off", "--extern", LIBRARY]
        .into_iter()
        .chain(own)
}

/// The flags that find the support crates and `contracts`.
fn links() -> [String; 2] {
    [
        format!("-L{}", SHARED.0.display()),
        format!("--extern=contracts={}", contracts().display()),
    ]
}

pub fn is_one_library(source: &str) -> bool {
    !has_main(source) && !source.contains(DIVIDER)
}

pub fn is_for_this_machine(name: &str) -> bool {
    !name.ends_with("_x86") || cfg!(target_arch = "x86_64")
}

/// Compiles a program as it is written.
pub fn native(source: &str) -> tempfile::TempPath {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("case.rs"), source).unwrap();
    let program = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let [search, contracts] = links();
    let mut arguments = vec![
        "case.rs",
        &search,
        &contracts,
        "-o",
        program.to_str().unwrap(),
    ];
    // A case may declare a foreign function that exists nowhere.
    arguments.push("-Clink-arg=-Wl,--unresolved-symbols=ignore-all");
    arguments.extend(flags(source));
    rustc(folder.path(), &arguments);
    program
}

/// Does some work on as much stack as the prover needs.
pub fn with_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    std::thread::scope(|threads| thread.spawn_scoped(threads, work).unwrap().join().unwrap())
}

fn target(name: &str, source: &str) -> Target {
    let dependency = |name: &str| Dependency {
        name: name.into(),
        package: name.replace('_', "-"),
    };
    Target {
        package: name.into(),
        name: name.into(),
        root: format!("{name}.rs").into(),
        edition: 2024,
        kind: match has_main(source) {
            true => TargetKind::Program,
            false => TargetKind::Library,
        },
        dependencies: ["contracts", LIBRARY, "dep"].map(dependency).into(),
    }
}

impl Case {
    pub fn compile(source: &str) -> Case {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        // Each line keeps its number.
        let crates = match source.split_once(DIVIDER) {
            Some((above, below)) => {
                let blank = "\n".repeat(above.lines().count() + 1);
                vec![("dep", above.to_owned()), ("case", blank + below)]
            }
            None => vec![("case", source.to_owned())],
        };
        for (name, text) in &crates {
            std::fs::write(folder.join(format!("{name}.rs")), text).unwrap();
        }
        let targets = Vec::from_iter(crates.iter().map(|(name, text)| target(name, text)));
        let inventory = discover(folder, &targets);
        for (file, text) in inventory.rewrite(Flavour::Marked, &BTreeSet::new()) {
            std::fs::write(folder.join(file), text).unwrap();
        }
        let [search, contracts] = links();
        let release = (source.lines().next()).and_then(|it| it.strip_prefix("//! dep is "));
        let package = release.and_then(|it| it.split('@').next());
        let package = package.unwrap_or("dep");
        let link = format!("--extern=dep=lib{package}.rmeta");
        let mut dumps: Vec<CrateDump> = Vec::new();
        for target in &targets {
            let file = format!("{}.rs", target.name);
            let mut arguments = vec![&*file, &search, &contracts];
            arguments.extend(["--cfg", support::CFG]);
            for name in [support::LIBRARY.name, support::MACROS.name] {
                arguments.extend(["--extern", name]);
            }
            arguments.extend((target.kind == TargetKind::Library).then_some("--crate-type=lib"));
            arguments.extend(dumps.first().map(|_| &*link));
            arguments.extend(flags(source));
            let is_dependency = target.name == "dep";
            let name = if is_dependency { package } else { &target.name };
            let mut own = dump(folder, name, &arguments);
            if is_dependency {
                arguments.extend([
                    "--emit=metadata",
                    "-Zalways-encode-mir",
                    "--crate-name",
                    name,
                ]);
                rustc(folder, &arguments);
                own.release = release.map(String::from);
                (own.is_member, own.has_unseen_users) = (false, false);
            } else if !dumps.is_empty() {
                own.dependencies.push(CrateId(0));
                own.externs.push(("dep".into(), Linked::Dump(CrateId(0))));
            }
            dumps.push(own);
        }
        let facts = BuildFacts {
            pointer_bits: usize::BITS,
            overflow_checks: (!source.contains("//! crates differ in overflow checks"))
                .then_some(dumps[0].overflow_checks),
        };
        Case {
            inventory,
            program: Program::read(dumps, SHARED.1.clone(), facts),
        }
    }

    /// Each check and each of its call sites, by line.
    pub fn goals(&self, prover: &Prover) -> Vec<(u32, Goal)> {
        let mut goals = Vec::new();
        for check in self.inventory.checks() {
            goals.push((check.position.line, Goal::Check(check.id)));
            let callers = prover.callers(check.id).into_iter();
            goals.extend(callers.filter_map(|caller| {
                Some((caller.position.line, Goal::Site(check.id, caller.site?)))
            }));
        }
        goals.sort_by_key(|(line, _)| *line);
        goals
    }
}

/// Later than the solver's own count of steps allows.
pub fn deadline() -> Instant {
    Instant::now() + Duration::from_secs(300)
}

/// Doubles the effort until the goal is decided.
pub fn decide(prover: &Prover, goal: Goal) -> Outcome {
    let efforts = std::iter::successors(Some(Effort::LEAST), |effort| effort.doubled());
    let deadline = deadline();
    let mut outcomes = efforts.map(|effort| prover.decide(goal, effort, deadline));
    outcomes
        .find(|outcome| *outcome != Outcome::OutOfEffort)
        .unwrap_or(Outcome::OutOfEffort)
}

/// The word for an outcome: the rule that skips the check, or why it stays.
pub fn verdict(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Skippable { decisions, .. } => format!("{:?}", decisions[0].rule).to_lowercase(),
        Outcome::Needed(_) => "needed".into(),
        Outcome::Effectful(_) => "effectful".into(),
        Outcome::NoCaller(_) => "no-caller".into(),
        Outcome::Unknown(_) | Outcome::Unwritable(_) | Outcome::OutOfEffort => "unknown".into(),
        Outcome::Inactive => "inactive".into(),
    }
}
