//! The rules, on the files in `tests/cases`.
//!
//! A comment `//~ WORD` says what must become of the checks on its line or, on a line with a call,
//! of the callee's checks at that call. The word is a rule or a reason to keep; `kept` is any reason
//! to keep, and `partly` anything but a complete skip. Each decision must also verify.

mod case;
mod forged_premises;
mod large;
mod mutants;

use contract_prof_prover::{Outcome, Prover};

use case::Case;

fn meets(outcome: &Outcome, expected: &str) -> bool {
    match (expected, outcome) {
        ("kept", _) => !matches!(outcome, Outcome::Skippable { .. } | Outcome::Inactive),
        ("partly", _) => !matches!(
            outcome,
            Outcome::Skippable {
                completely: true,
                ..
            } | Outcome::Inactive
        ),
        ("proved", _) => matches!(
            outcome,
            Outcome::Skippable {
                completely: true,
                ..
            }
        ),
        _ => case::verdict(outcome) == expected,
    }
}

fn check(source: &str) {
    let thread = std::thread::Builder::new().stack_size(case::STACK_BYTES);
    std::thread::scope(|threads| {
        drop(thread.spawn_scoped(threads, || check_here(source)).unwrap())
    });
}

#[test]
fn a_message_is_made_before_a_panic_aborts() {
    check(concat!(
        "//@ -Cpanic=abort\n",
        include_str!("../cases/traps_panic_message.rs")
    ));
}

#[test]
fn examples_in_the_manual() {
    let page =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/rules.md")).unwrap();
    let blocks = page
        .split("```rust")
        .skip(1)
        .filter_map(|rest| rest.split("```").next());
    check(&blocks.collect::<String>());
}

#[test]
#[cfg(target_arch = "x86_64")]
fn purity_x86() {
    check(include_str!("../cases/purity_x86.rs"));
}

fn check_here(source: &str) {
    let case = Case::compile(source);
    let prover = Prover::new(&case.program, &case.inventory);
    let goals = case.goals(&prover);
    let mut faults = Vec::new();
    for (text, line) in source.lines().zip(1..) {
        let Some((code, expected)) = text.split_once("//~ ") else {
            continue;
        };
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
                faults.extend(
                    decisions
                        .iter()
                        .filter_map(|decision| prover.check(decision, case::deadline()).err())
                        .map(|why| format!("{line}: does not verify: {why}")),
                );
            }
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

macro_rules! cases {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            let source = include_str!(concat!("../cases/", stringify!($name), ".rs"));
            check(source);
        }
    )*};
}

cases! {
    body
    calls
    classics
    effects
    instances
    invariants
    library_collections
    library_iterators
    library_limits
    library_pointers
    library_values
    loops
    panic_ends_program
    panic_is_caught
    purity
    quantifiers
    range
        tables
    traps_async
    traps_calls
    traps_cells
    traps_invariants
    traps_loops
    traps_memory
    traps_panic_message
    traps_pinned
    traps_purity
    traps_wild
    wrap
}
