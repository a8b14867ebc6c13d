//! Random programs behave the same checked and pruned. `docs/soundness.md` has the method.

mod generate;
mod lab;
mod mutants;

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::Path;

use crate::project::TOOL;
use lab::{Lab, Setup, rules};

/// Small, since the search for a fault ends with the batch that catches it.
const FAULT_BATCH: u64 = 16;

/// Where the checks that must stay come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Method {
    /// The generator fits them to a near miss.
    NearMisses,
    /// They deny executions that have been seen.
    Oracle,
}

impl Method {
    fn source(self, lab: &Lab, seeds: &[u64], setup: Setup) -> String {
        match self {
            Method::NearMisses => generate::program(seeds, None),
            Method::Oracle => lab.oracle(seeds, setup),
        }
    }
}

/// The sums of a campaign. A function counts once, though it is built with overflow checks on and
/// off. The other figures count both builds.
#[derive(Debug, Default)]
struct Tally {
    /// Those that have a check.
    functions: usize,
    /// Those that lose a check, or some of its evaluations, in both builds.
    pruned_functions: usize,
    inputs: u64,
    verdicts: BTreeMap<String, usize>,
    decisions: BTreeMap<String, usize>,
    /// The oracle's checks that were tried, and those of them for which the prover finds the execution.
    denials: usize,
    admitted: usize,
    findings: usize,
}

impl Tally {
    fn try_batch(&mut self, lab: &Lab, method: Method, seeds: &[u64], budget: u64) {
        let [on, off] = setups(seeds, budget).map(|setup| {
            let trial = lab.try_program(&method.source(lab, seeds, setup), setup);
            trial
                .findings
                .iter()
                .for_each(|it| println!("FINDING: {it}\n"));
            self.findings += trial.findings.len();
            self.inputs += trial.inputs;
            let (mut all, mut pruned) = (BTreeSet::new(), BTreeSet::new());
            for check in &trial.checks {
                let is_tried =
                    !["not-amortized", "unreached"].contains(&check["verdict"].as_str().unwrap());
                let is_denial = is_tried && check["function"].to_string().contains("oracle");
                let is_found = check["verdict"] == "needed"
                    || check["reason"].to_string().contains("fail for");
                self.denials += usize::from(is_denial);
                self.admitted += usize::from(is_denial && is_found);
                all.insert(check["function"].to_string());
                *self
                    .verdicts
                    .entry(check["verdict"].as_str().unwrap().into())
                    .or_default() += 1;
                for rule in rules(check) {
                    *self.decisions.entry(rule.into()).or_default() += 1;
                    pruned.insert(check["function"].to_string());
                }
            }
            (all.len(), pruned)
        });
        self.functions += on.0;
        self.pruned_functions += on.1.intersection(&off.1).count();
    }
}

#[test]
fn random_programs_behave_the_same_pruned() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("soundness");
    let (lab, mut tally) = (Lab::new(&folder, TOOL.into()), Tally::default());
    tally.try_batch(&lab, Method::NearMisses, &Vec::from_iter(0..50), 60);
    assert_eq!(tally.findings, 0);
    assert!(3 * tally.pruned_functions > tally.functions, "{tally:?}");
    // The unsafe and the unreadable code of other kinds rules out type invariants in its crate.
    let structures = Vec::from_iter(generate::seeds_of(&["structure"], 0).take(8));
    tally.try_batch(&lab, Method::NearMisses, &structures, 60);
    assert_eq!(tally.findings, 0);
    for rule in "body frame loop once range site invariant wrap".split(' ') {
        assert!(tally.decisions.contains_key(rule), "no `{rule}`: {tally:?}");
    }

    // One lab serves both, so that the dialects are compiled once.
    let mut tally = Tally::default();
    tally.try_batch(
        &lab,
        Method::Oracle,
        &Vec::from_iter((50..100).step_by(3)),
        120,
    );
    assert_eq!(tally.findings, 0);
    assert!(4 * tally.admitted > tally.denials, "{tally:?}");
}

#[test]
#[ignore = "scripts/soundness runs it"]
fn campaign() {
    run_campaign(Method::NearMisses, generate::BATCH);
}

#[test]
#[ignore = "scripts/soundness runs it"]
fn oracle() {
    run_campaign(Method::Oracle, generate::BATCH / 4);
}

#[test]
#[ignore = "scripts/soundness runs it"]
fn crates() {
    let (seeds, mut tally) = (
        Vec::from_iter(generate::published::seeds()),
        Tally::default(),
    );
    tally.try_batch(
        &scripts_lab(),
        Method::Oracle,
        &seeds,
        setting("BUDGET", 45),
    );
    println!("{tally:?}");
    assert_eq!(tally.findings, 0);
}

fn run_campaign(method: Method, batch: u64) {
    let (lab, mut tally) = (scripts_lab(), Tally::default());
    let kinds = env::var("SOUNDNESS_KINDS").unwrap_or_default();
    for seeds in batches(&Vec::from_iter(kinds.split_terminator(',')), batch) {
        tally.try_batch(&lab, method, &seeds, setting("BUDGET", 45));
        println!("after seed {}: {tally:?}", seeds[seeds.len() - 1]);
    }
    assert_eq!(tally.findings, 0);
}

#[test]
#[ignore = "scripts/soundness runs it"]
fn faults() {
    let only = env::var("SOUNDNESS_FAULTS").unwrap_or_default();
    let mut by_kind = BTreeMap::<_, Vec<_>>::new();
    for line in include_str!("faults.txt").lines() {
        if let [name, kind, ..] = Vec::from_iter(line.split(" @@ "))[..]
            && !name.starts_with('#')
            && only.split(',').any(|start| name.starts_with(start))
        {
            by_kind.entry(kind).or_default().push(name);
        }
    }
    assert!(!by_kind.is_empty(), "no fault's name starts with `{only}`");
    let lab = scripts_lab();
    let hidden = (by_kind.into_iter()).flat_map(|(kind, faults)| uncaught(&lab, kind, faults));
    let hidden = Vec::from_iter(hidden);
    assert!(hidden.is_empty(), "not caught: {hidden:#?}");
}

/// Looks for each fault in cases of one kind until it is caught, and returns those that never are.
fn uncaught(lab: &Lab, search: &str, mut faults: Vec<&'static str>) -> Vec<&'static str> {
    let (manner, kind) = search.split_once(' ').unwrap_or(("", search));
    let method = match manner {
        "oracle" => Method::Oracle,
        _ => Method::NearMisses,
    };
    for seeds in batches(&[kind], FAULT_BATCH) {
        for setup in setups(&seeds, setting("BUDGET", 45)) {
            let source = method.source(lab, &seeds, setup);
            let differing = |fault| {
                let findings = lab.try_program(&source, Setup { fault, ..setup }).findings;
                let cases = findings.iter().filter_map(|it| it.split_once(" differs, "));
                Vec::from_iter(cases.map(|(case, _)| case.to_owned()))
            };
            // A case that differs without any fault catches none. This also has the compiler's
            // self-test pass, which would otherwise turn off what is faulty.
            let anyway = differing("");
            faults.retain(|&fault| {
                let case = differing(fault).into_iter().find(|it| !anyway.contains(it));
                case.inspect(|case| println!("caught \"{fault}\" in {case}"))
                    .is_none()
            });
            if faults.is_empty() {
                return faults;
            }
        }
    }
    faults
}

/// Overflow checks on and off. Half of the batches have debug assertions, half are optimised where
/// overflow checks are off, and a quarter are split into two crates where they are on.
fn setups(seeds: &[u64], budget: u64) -> [Setup; 2] {
    let mut random = fastrand::Rng::with_seed(seeds[0]);
    let (debug_assertions, is_optimised) = (random.bool(), random.bool());
    let is_split = seeds[0] > 0 && random.u8(..4) == 0;
    [true, false].map(|overflow_checks| Setup {
        overflow_checks,
        debug_assertions,
        is_optimised: is_optimised && !overflow_checks,
        is_split: is_split && overflow_checks,
        budget,
        fault: "",
    })
}

fn setting(name: &str, default: u64) -> u64 {
    let name = format!("SOUNDNESS_{name}");
    env::var(&name).map_or(default, |it| it.parse().expect(&name))
}

fn batches(kinds: &[&str], usual_size: u64) -> Vec<Vec<u64>> {
    let seeds = generate::seeds_of(kinds, setting("FIRST", 0));
    let seeds = Vec::from_iter(seeds.take(setting("CASES", 20 * usual_size) as usize));
    let batches = seeds.chunks(setting("BATCH", usual_size) as usize);
    batches.map(Vec::from).collect()
}

fn scripts_lab() -> Lab {
    let [folder, tool] =
        ["SOUNDNESS_FOLDER", "SOUNDNESS_TOOL"].map(|it| env::var_os(it).expect(it));
    Lab::new(folder.as_ref(), tool.into())
}
