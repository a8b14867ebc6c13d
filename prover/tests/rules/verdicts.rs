//! What is said of a check that stays.

use contract_prof_prover::{Effort, Goal, Outcome, Prover};

use crate::case::{Case, deadline};

/// Each check's outcome at the least effort, and whether a caller could establish it.
fn outcomes(source: &str) -> Vec<(Outcome, bool)> {
    let case = Case::compile(source);
    let prover = Prover::new(&case.program, &case.inventory);
    let mut checks: Vec<_> = case.inventory.checks().collect();
    checks.sort_by_key(|check| check.position.line);
    let outcome = |id| prover.decide(Goal::Check(id), Effort::LEAST, deadline());
    (checks.iter().map(|it| {
        (
            outcome(it.id),
            prover.caller_can_establish(it.id, deadline()),
        )
    }))
    .collect()
}

#[test]
fn only_input_from_outside_makes_a_check_needed() {
    let found = outcomes(
        "fn read(n: u8) { assert!(n != 200); }
        fn hidden(n: u8) { assert!(n != 100); }
\nfn main() {
            read(std::env::args().nth(1).map_or(4, |it| it.parse().unwrap()));
            [1, 2].into_iter().for_each(hidden);
        }",
    );
    let needed = Outcome::Needed("n = 200, by way of `main`".into());
    assert_eq!(
        found,
        [(needed, true), (Outcome::NoCaller("n = 100".into()), true)]
    );
}

#[test]
fn all_unknown_calls_are_named_at_once_and_ask_for_no_more_effort() {
    let found = outcomes(
        "pub trait Judge { fn likes(&self, n: u64) -> bool; fn allows(&self, n: u64) -> bool; }
        pub fn f(judge: &dyn Judge, v: &[u64]) {
            let mut n = 1u64;
            for it in v { n = n.wrapping_mul(*it ^ n); }
            assert!(judge.likes(n) && judge.allows(n));
        }",
    );
    let [.., (Outcome::Unknown(why), false)] = &found[..] else {
        panic!("{found:?}");
    };
    assert!(
        why.contains("::likes`") && why.contains("::allows`"),
        "{why}"
    );
}
