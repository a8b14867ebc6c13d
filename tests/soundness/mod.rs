//! Random programs behave the same checked and pruned. `docs/soundness.md` has the method.

mod generate;
mod lab;
mod mutants;

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::ops::Range;
use std::path::Path;

use crate::project::TOOL;
use lab::{Lab, Setup, rules};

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
    fn try_batch(&mut self, lab: &Lab, seeds: Range<u64>, budget: u64) {
        let source = generate::program(seeds.clone());
        let [on, off] = setups(&seeds, budget).map(|setup| {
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
    tally.try_batch(&Lab::new(&folder, TOOL.into()), 0..50, 60);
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
    for seeds in batches() {
        tally.try_batch(&lab, seeds.clone(), setting("BUDGET", 45));
        println!("after seeds {seeds:?}: {tally:?}");
    }
    assert_eq!(tally.findings, 0);
}

#[test]
#[ignore = "scripts/soundness runs it"]
fn faults() {
    let lab = scripts_lab();
    let faults = include_str!("faults.txt")
        .lines()
        .filter_map(|it| it.split_once(" @@ "));
    let mut hidden = Vec::from_iter(
        faults
            .map(|(name, _)| name)
            .filter(|it| !it.starts_with('#')),
    );
    if let Ok(only) = env::var("SOUNDNESS_FAULTS") {
        hidden.retain(|name| only.split(',').any(|start| name.starts_with(start)));
        assert!(!hidden.is_empty(), "no fault's name starts with `{only}`");
    }
    for seeds in batches() {
        let source = generate::program(seeds.clone());
        for setup in setups(&seeds, setting("BUDGET", 45)) {
            hidden.retain(|&fault| {
                let findings = lab.try_program(&source, Setup { fault, ..setup }).findings;
                let found = findings.iter().find(|it| it.starts_with("case"));
                let first_line = found.and_then(|it| it.lines().next());
                first_line
                    .inspect(|it| println!("caught \"{fault}\": {it}"))
                    .is_none()
            });
            if hidden.is_empty() {
                return;
            }
        }
    }
    panic!("not caught: {hidden:#?}");
}

/// Overflow checks on and off. Half of the batches have debug assertions.
fn setups(seeds: &Range<u64>, budget: u64) -> [Setup; 2] {
    [true, false].map(|overflow_checks| Setup {
        overflow_checks,
        debug_assertions: fastrand::Rng::with_seed(seeds.start).bool(),
        budget,
        fault: "",
    })
}

fn setting(name: &str, default: u64) -> u64 {
    let name = format!("SOUNDNESS_{name}");
    env::var(&name).map_or(default, |it| it.parse().expect(&name))
}

fn batches() -> impl Iterator<Item = Range<u64>> {
    let (first, size) = (setting("FIRST", 0), setting("BATCH", 200));
    let end = first + setting("CASES", 4000);
    (first..end)
        .step_by(size as usize)
        .map(move |start| start..end.min(start + size))
}

fn scripts_lab() -> Lab {
    let [folder, tool] =
        ["SOUNDNESS_FOLDER", "SOUNDNESS_TOOL"].map(|it| env::var_os(it).expect(it));
    Lab::new(folder.as_ref(), tool.into())
}
