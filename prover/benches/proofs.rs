//! Times each proof in the test cases and the case study, or in the files named on the command line.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/rules/case.rs"]
mod case;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use contract_prof_prover::{Goal, Outcome, Prover, Rule};

use case::Case;

fn main() {
    let mut files: Vec<PathBuf> = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with("--"))
        .map(PathBuf::from)
        .collect();
    if files.is_empty() {
        let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
        files.extend(cases.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        files.sort();
        // The fixtures are not part of the published crate.
        let case_study = cases.join("../../../fixtures/case-study/src/correct.rs");
        files.extend(case_study.exists().then_some(case_study));
    }
    let proofs = case::with_stack(|| Vec::from_iter(files.iter().flat_map(|file| time(file))));
    for (name, rules) in [
        ("loop-free", &[Rule::Body][..]),
        ("loop", &[Rule::Loop]),
        (
            "other",
            &[
                Rule::Range,
                Rule::Site,
                Rule::Once,
                Rule::Frame,
                Rule::Invariant,
            ],
        ),
    ] {
        let mut times: Vec<Duration> = proofs
            .iter()
            .filter(|(rule, _)| rules.contains(rule))
            .map(|(_, time)| *time)
            .collect();
        times.sort();
        if let Some(longest) = times.last() {
            println!(
                "{} {name} proofs: median {:.1?}, longest {longest:.1?}",
                times.len(),
                times[times.len() / 2]
            );
        }
    }
}

/// Prints each outcome, and gives the times of the proofs.
fn time(file: &Path) -> Vec<(Rule, Duration)> {
    let case = Case::compile(&std::fs::read_to_string(file).unwrap());
    let mut proofs = Vec::new();
    let mut skipped = Vec::new();
    for (line, goal) in case
        .goals(&Prover::new(&case.program, &case.inventory))
        .into_iter()
        .filter(|(_, goal)| matches!(goal, Goal::Check(_)))
        .chain(
            case.goals(&Prover::new(&case.program, &case.inventory))
                .into_iter()
                .filter(|(_, goal)| matches!(goal, Goal::Site(..))),
        )
    {
        let (Goal::Check(check) | Goal::Site(check, _)) = goal;
        if skipped.contains(&check) {
            continue;
        }
        // A prover of its own, so that no proof gains from another's trace.
        let prover = Prover::new(&case.program, &case.inventory);
        let start = Instant::now();
        let outcome = case::decide(&prover, goal);
        let time = start.elapsed();
        let detail = match &outcome {
            Outcome::Skippable {
                decisions,
                completely,
            } => {
                proofs.push((decisions[0].rule, time));
                skipped.extend((*completely && goal == Goal::Check(check)).then_some(check));
                format!("{} {:?}", decisions[0].reason, decisions[0].invariants)
            }
            Outcome::Needed(input) | Outcome::NoCaller(input) => input.clone(),
            Outcome::Effectful(why) | Outcome::Unknown(why) => format!("{why:?}"),
            _ => String::new(),
        };
        let kind = if goal == Goal::Check(check) {
            "check"
        } else {
            "site"
        };
        println!(
            "{}:{line} {kind} {time:.1?} {}: {detail}",
            file.file_name().unwrap().display(),
            case::verdict(&outcome)
        );
    }
    proofs
}
