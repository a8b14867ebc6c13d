//! A workspace in which a program is built checked, probed and pruned, and the builds compared.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use super::generate::{self, CRATES, Oracle, Sightings};
use crate::project::{PRUNE_FILE, Project, Ran, repository};

const HARNESS: &str = r#"
[package]
name = "harness"
version = "0.0.0"
edition = "2024"

[dependencies]
fastrand = "2"
"#;

const CASES: &str = r#"
[package]
name = "cases"
version = "0.0.0"
edition = "2021"
"#;

pub struct Lab {
    project: Project,
    tool: PathBuf,
}

/// How a program is built.
#[derive(Clone, Copy)]
pub struct Setup {
    pub overflow_checks: bool,
    pub debug_assertions: bool,
    pub is_optimised: bool,
    /// Whether the cases are inline functions of a library.
    pub is_split: bool,
    /// The solver's seconds.
    pub budget: u64,
    /// The fault to switch on, in a tool that has them planted.
    pub fault: &'static str,
}

/// What one program came to.
pub struct Trial {
    /// The checks of the report, with their decisions.
    pub checks: Vec<Value>,
    /// The number of inputs that the builds were compared on.
    pub inputs: u64,
    /// Each difference or crash, described.
    pub findings: Vec<String>,
}

impl Lab {
    /// The folder is kept, so that the dialects are compiled once.
    pub fn new(folder: &Path, tool: PathBuf) -> Lab {
        let project = Project::at(folder);
        let lab = Lab { project, tool };
        lab.update(
            ".cargo/config.toml",
            "build.rustflags = [\"--cfg=anodized_panic\"]",
        );
        lab.update("harness/Cargo.toml", HARNESS);
        lab.update("harness/src/lib.rs", include_str!("harness/lib.rs"));
        lab.update("harness/src/inputs.rs", include_str!("harness/inputs.rs"));
        for [folder, name, version, source] in CRATES {
            let manifest =
                format!("[package]\nname = {name:?}\nversion = {version:?}\nedition = \"2021\"\n");
            lab.update(&format!("{folder}/Cargo.toml"), &manifest);
            lab.update(&format!("{folder}/src/lib.rs"), source);
        }
        lab
    }

    /// Leaves a file that is already so alone, which spares compiling it again.
    fn update(&self, file: &str, text: &str) {
        if !fs::read_to_string(self.project.root.join(file)).is_ok_and(|old| old == text) {
            self.project.write(file, text);
        }
    }

    fn write_program(&self, source: &str, setup: Setup) {
        let Setup {
            overflow_checks,
            debug_assertions,
            fault,
            ..
        } = setup;
        let opt_level = if setup.is_optimised { 2 } else { 0 };
        let root = &self.project.root;
        let dependencies = CRATES.map(|[folder, name, ..]| {
            format!(
                "{folder} = {{ package = {name:?}, path = {:?} }}\n",
                root.join(folder)
            )
        });
        let dependencies = dependencies.concat() + &generate::published::dependencies(source);
        let (runtime, harness) = (repository().join("runtime"), root.join("harness"));
        let dependencies = format!(
            r#"[dependencies]
anodized = {{ version = "=0.8.0", default-features = false }}
contracts = "=0.6.11"
contract-prof-runtime.path = {runtime:?}
harness.path = {harness:?}
{dependencies}"#
        );
        // Cargo does not see a fault in the rewriter, and would keep the last build.
        let source = format!("{source}// {fault}\n");
        let (library, main) = match setup.is_split {
            true => (
                generate::inlined(&source),
                "fn main() { cases::main() }".into(),
            ),
            false => (String::new(), source),
        };
        let package = if setup.is_split { "cases" } else { "demo" };
        // A library's users may call all that it links to, and the harness has a wild write.
        let linked = if setup.is_split { &*dependencies } else { "" };
        self.update("cases/Cargo.toml", &format!("{CASES}{linked}"));
        self.update("cases/src/lib.rs", &library);
        self.update("src/main.rs", &main);
        self.project.write_manifest(&format!(
            r#"exclude = ["harness", "shadows", "units1", "units2"]
{dependencies}cases.path = "cases"
[profile.dev]
debug = false
incremental = false
overflow-checks = {overflow_checks}
build-override.overflow-checks = true
[profile.dev.package]
harness.opt-level = 2
{package}.debug-assertions = {debug_assertions}
{package}.opt-level = {opt_level}
"#
        ));
    }

    /// The program whose checks deny real executions of these cases.
    pub fn oracle(&self, seeds: &[u64], setup: Setup) -> String {
        self.write_program(&generate::program(seeds, Some(Oracle::Sighting)), setup);
        let printed = self.project.cargo("run").succeeds().stdout;
        generate::program(seeds, Some(Oracle::Denying(&Sightings::read(&printed))))
    }

    pub fn try_program(&self, source: &str, setup: Setup) -> Trial {
        let Setup {
            overflow_checks,
            budget,
            fault,
            ..
        } = setup;
        self.write_program(source, setup);
        let _ = fs::remove_file(self.project.root.join(PRUNE_FILE));
        // A planted fault is no part of the key of a cached answer.
        for cache in ["proofs", "facts"] {
            let _ = fs::remove_dir_all(self.project.root.join("target/contract-prof").join(cache));
        }
        let tool = |line: &str| {
            Ran::from(self.project.command(&self.tool, line).env("FAULT", fault)).succeeds()
        };
        let probed = tool(&format!("run --profile dev --prune-all --budget {budget}"));
        let checks = tool("report --format json").json()["checks"].take();
        let mut checks: Vec<Value> = serde_json::from_value(checks).unwrap();
        let built = tool("build --profile dev");
        self.project.cargo("build").succeeds();

        let crashes = checks
            .iter()
            .filter(|check| check["reason"].to_string().contains("crashed"));
        let mut findings = Vec::from_iter(crashes.map(|check| format!("a crash: {check}")));
        for ran in [&probed, &built] {
            let lines = ran.stderr.lines();
            // Generated contracts are often vacuous, and the tool is right to say so.
            let is_vacuity = |line: &str| {
                let signs = [
                    "would satisfy every",
                    "no arguments satisfy",
                    "had no item to test",
                ];
                signs.iter().any(|sign| line.contains(sign))
            };
            let is_trouble = |line: &&str| {
                line.contains("panicked at") || line.starts_with("warning") && !is_vacuity(line)
            };
            findings.extend(
                lines
                    .filter(is_trouble)
                    .map(|line| format!("the tool said: {line}")),
            );
        }
        // The rest are those of the harness and the dependencies.
        checks.retain(|check| check["function"].to_string().contains("_of_"));
        let bounds = Vec::from_iter(guard_bounds(&checks)).join(" ");
        let run = |build: &str, arguments: &str| {
            self.project
                .command(self.project.root.join(build), arguments)
        };
        let [checked, pruned] = [
            "target/debug/demo",
            "target/contract-prof/pruned/debug/demo",
        ];
        let digests = |mut command: Command| Ran::from(&mut command).succeeds().stdout;
        let expected = digests(run(checked, &bounds));
        for (ours, _) in differences(&digests(run(pruned, &bounds)), &expected) {
            let case = ours.split(' ').next().unwrap();
            let [pruned, checked] = [pruned, checked]
                .map(|build| Ran::from(run(build, &bounds).env("SHOW", case)).stdout);
            let (pruned, checked) = differences(&pruned, &checked).next().unwrap();
            let own = checks.iter().filter(|check| case_of(check) == case);
            let skips = Vec::from_iter(
                own.filter(|check| rules(check).next().is_some())
                    .map(|it| format!("{} {}", it["condition"], it["decisions"])),
            );
            let text = source
                .split("\n\n")
                .find(|it| it.starts_with(&format!("mod {case} ")));
            findings.push(format!(
                "{case} differs, with overflow checks {overflow_checks}\nchecked: {checked}\npruned:  {pruned}\n{}\n{}",
                skips.join("\n"),
                text.unwrap(),
            ));
        }
        // The probed build ran before any guard was known, so on the same inputs only without one.
        let has_same_inputs = |(a, b): &(&str, &str)| a.split(' ').nth(1) == b.split(' ').nth(1);
        let probed = differences(&probed.stdout, &expected).filter(has_same_inputs);
        findings.extend(
            probed.map(|(ours, _)| {
                format!("{} differs, once probed", ours.split(' ').next().unwrap())
            }),
        );
        let counts = expected
            .lines()
            .map(|line| line.split(' ').nth(1).unwrap().parse::<u64>().unwrap());
        Trial {
            inputs: counts.sum(),
            checks,
            findings,
        }
    }
}

/// The rule of each decision about a check.
pub fn rules(check: &Value) -> impl Iterator<Item = &str> {
    let decisions = check["decisions"].as_array().into_iter().flatten();
    decisions.map(|decision| decision["rule"].as_str().unwrap())
}

fn differences<'a>(ours: &'a str, theirs: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    assert_eq!(ours.lines().count(), theirs.lines().count());
    ours.lines()
        .zip(theirs.lines())
        .filter(|(ours, theirs)| ours != theirs)
}

fn case_of(check: &Value) -> String {
    let function = check["function"].as_str().unwrap();
    let (_, seed) = function.rsplit_once("_of_").unwrap();
    format!("case{}", seed.split("::").next().unwrap())
}

/// Arguments that make the harness try both sides of every number in a range guard.
fn guard_bounds(checks: &[Value]) -> BTreeSet<String> {
    let mut bounds = BTreeSet::new();
    for check in checks {
        for decision in check["decisions"].as_array().into_iter().flatten() {
            let guard = decision["when"]["in-range"].to_string();
            let words = guard.split(|it: char| !it.is_ascii_digit() && it != '-');
            let numbers = words.filter_map(|word| {
                word.parse()
                    .or(word.parse::<i128>().map(|it| it as u128))
                    .ok()
            });
            bounds.extend(numbers.map(|number| format!("{}={number}", case_of(check))));
        }
    }
    bounds
}
