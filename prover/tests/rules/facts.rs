//! An answer's facts hold after an edit that cannot change it, and after no edit that can.

use contract_prof_prover::{Facts, Goal, Outcome, Prover};

use crate::case::{Case, decide};

const SOURCE: &str = "
pub fn unrelated(n: u32) -> u32 { n / 3 }
fn limit() -> u32 { 10 }
fn digit(n: u32) -> u32 { assert!(n < limit()); n }
pub fn last(n: u32) -> u32 { digit(n % 10) }
pub fn other(n: u32) -> u32 { n }
pub struct Token(pub u32);
pub fn all_small(v: &[u32], token: Token) {
    assert!(v.iter().all(|it| *it < 5));
    println!(\"{}\", token.0);
    assert!(v.iter().all(|it| *it < 6));
}";

/// The facts of the proofs by all callers and within a body, each asked for a second time, so
/// that all which they read comes out of memory.
fn facts() -> [Facts; 2] {
    let case = Case::compile(SOURCE);
    let prover = Prover::new(&case.program, &case.inventory);
    ["limit()", "< 6"].map(|text| {
        let check = case
            .inventory
            .checks()
            .find(|it| it.condition.contains(text));
        let ask = || prover.recording(|| decide(&prover, Goal::Check(check.unwrap().id)));
        let (_, (outcome, facts)) = (ask(), ask());
        assert!(
            matches!(
                outcome,
                Outcome::Skippable {
                    completely: true,
                    ..
                }
            ),
            "{outcome:?}"
        );
        facts
    })
}

#[test]
fn an_edit_spoils_just_the_answers_that_read_it() {
    let facts = facts();
    for (old, new, expected) in [
        (
            "pub fn unrelated",
            "// A comment.\n\npub fn unrelated",
            [true, true],
        ),
        (
            "n / 3",
            "[1, 2].iter().map(|it| it + n).sum()",
            [true, true],
        ),
        ("{ 10 }", "{ 9 }", [false, true]),
        ("n % 10", "n % 11", [false, true]),
        ("u32 { n }", "u32 { digit(n) }", [false, true]),
        (
            "u32 { n }",
            "u32 { Some(n).map_or(0, digit) }",
            [false, true],
        ),
        ("*it < 5", "*it < 7", [true, false]),
        (
            "pub struct",
            "impl Drop for Token { fn drop(&mut self) {} } pub struct",
            [false, false],
        ),
    ] {
        let case = Case::compile(&SOURCE.replace(old, new));
        let prover = Prover::new(&case.program, &case.inventory);
        assert_eq!(
            facts.each_ref().map(|it| prover.still_hold(it)),
            expected,
            "{new}"
        );
    }
}
