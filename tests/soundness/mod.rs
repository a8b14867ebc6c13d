//! Random programs behave the same checked and pruned. `docs/soundness.md` has the method.

mod generate;
mod lab;
mod mutants;

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::Path;

use crate::project::TOOL;
use lab::{Lab, Setup, rules};

/// Small, since the search for a fault ends with the batch that catches it.
const FAULT_BATCH: u64 = 16;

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
    findings: usize,
}

impl Tally {
    fn try_batch(&mut self, lab: &Lab, seeds: &[u64], budget: u64) {
        let source = generate::program(seeds);
        let [on, off] = setups(seeds, budget).map(|setup| {
            let trial = lab.try_program(&source, setup);
            trial
                .findings
                .iter()
                .for_each(|it| println!("FINDING: {it}\n"));
            self.findings += trial.findings.len();
            self.inputs += trial.inputs;
            let (mut all, mut pruned) = (BTreeSet::new(), BTreeSet::new());
            for check in &trial.checks {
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
    let mut tally = Tally::default();
    tally.try_batch(&Lab::new(&folder, TOOL.into()), &Vec::from_iter(0..50), 60);
    assert_eq!(tally.findings, 0);
    assert!(3 * tally.pruned_functions > tally.functions, "{tally:?}");
    let used = Vec::from_iter(tally.decisions.keys());
    let all = "body frame invariant loop once range site wrap";
    assert_eq!(used, Vec::from_iter(all.split(' ')));
}

#[test]
#[ignore = "scripts/soundness runs it"]
fn campaign() {
    let (lab, mut tally) = (scripts_lab(), Tally::default());
    let kinds = env::var("SOUNDNESS_KINDS").unwrap_or_default();
    for seeds in batches(
        &Vec::from_iter(kinds.split_terminator(',')),
        generate::BATCH,
    ) {
        tally.try_batch(&lab, &seeds, setting("BUDGET", 45));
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
fn uncaught(lab: &Lab, kind: &str, mut faults: Vec<&'static str>) -> Vec<&'static str> {
    for seeds in batches(&[kind], FAULT_BATCH) {
        let source = generate::program(&seeds);
        for setup in setups(&seeds, setting("BUDGET", 45)) {
            let differing = |fault| {
                let findings = lab.try_program(&source, Setup { fault, ..setup }).findings;
                let cases = findings.iter().filter_map(|it| it.split_once(" differs, "));
                Vec::from_iter(cases.map(|(case, _)| case.to_owned()))
            };
            // A case that differs without any fault catches none.
            let anyway = LazyCell::new(|| differing(""));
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

/// Overflow checks on and off. Half of the batches have debug assertions.
fn setups(seeds: &[u64], budget: u64) -> [Setup; 2] {
    [true, false].map(|overflow_checks| Setup {
        overflow_checks,
        debug_assertions: fastrand::Rng::with_seed(seeds[0]).bool(),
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
