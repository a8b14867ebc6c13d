//! Holds the prover to the marks in a source.
//!
//! A comment `//~ WORD` says what must become of the checks on its line or, on a line with a call,
//! of the callee's checks at that call. The word is a rule, a reason to keep, or one of these:
//!
//! | word | the check is |
//! | --- | --- |
//! | `proved` | skipped completely, by any rule |
//! | `kept` | not skipped, though the prover got as far as looking at it |
//! | `partly` | either that, or skipped only sometimes |
//! | `uncovered` | not skipped, because of a construct or a size that the prover turns away |
//!
//! A remark may follow a comma.
//! An unreadable body can keep a check anywhere in its crate, so a source that has one must say
//! `//! Some of this cannot be read.`
//! Each decision must also verify without its certificate, as it would from a report.

use contract_prof_prover::{Outcome, Prover};

use crate::case::{self, Case};

const UNREADABLE: &str = "//! Some of this cannot be read.";

pub fn meets(outcome: &Outcome, expected: &str) -> bool {
    match outcome {
        Outcome::OutOfEffort => false,
        Outcome::Unknown(why) if why.is_limit() => expected == "uncovered",
        _ if case::verdict(outcome) == expected => true,
        Outcome::Skippable { completely, .. } => {
            expected == if *completely { "proved" } else { "partly" }
        }
        Outcome::Inactive => false,
        _ => matches!(expected, "kept" | "partly"),
    }
}

pub fn check(source: &str) {
    let faults = case::with_stack(|| faults(source));
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

fn faults(source: &str) -> Vec<String> {
    assert!(source.contains("//~ "), "it has no mark");
    let case = Case::compile(source);
    let program = &case.program;
    let unreadable =
        (program.bodies()).filter_map(|id| Some((&program.info(id).name, program.body(id).err()?)));
    let unreadable = Vec::from_iter(unreadable);
    assert_eq!(
        source.contains(UNREADABLE),
        !unreadable.is_empty(),
        "unreadable: {unreadable:?}"
    );
    let [prover, verifier] = [(); 2].map(|()| Prover::new(&case.program, &case.inventory));
    let goals = case.goals(&prover);
    let mut faults = Vec::new();
    for (text, line) in source.lines().zip(1..) {
        let Some((code, expected)) = text.split_once("//~ ") else {
            continue;
        };
        let expected = expected.split(',').next().unwrap_or_default();
        let mut own = goals.iter().filter(|(at, _)| *at == line).peekable();
        assert!(own.peek().is_some(), "line {line} has no check or call");
        for (_, goal) in own {
            let outcome = case::decide(&prover, *goal);
            if !meets(&outcome, expected) {
                faults.push(format!(
                    "{line}: {} should be {expected}, and is {outcome:?}",
                    code.trim()
                ));
            }
            if let Outcome::Skippable { decisions, .. } = outcome {
                let refusals = decisions
                    .iter()
                    .filter_map(|it| verifier.check(it, case::deadline()).err());
                faults.extend(refusals.map(|why| format!("{line}: does not verify: {why:?}")));
            }
        }
    }
    faults
}
