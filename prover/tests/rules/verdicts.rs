//! What is said of a check that stays.

use contract_prof_prover::{Cause, Effort, Goal, Hindrance, Outcome, Prover, Unknown};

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
        fn allowed(judge: &dyn Judge, n: u64) -> bool { judge.allows(n) }
        pub fn f(judge: &dyn Judge, v: &[u64]) {
            let mut n = 1u64;
            for it in v { n = n.wrapping_mul(*it ^ n); }
            assert!(judge.likes(n) && allowed(judge, n));
        }",
    );
    let [
        ..,
        (Outcome::Unknown(Hindrance::UnknownCode { code, .. }), false),
    ] = &found[..]
    else {
        panic!("{found:?}");
    };
    let calls = code.iter().map(|it| match &it.what {
        Unknown::Opaque(Cause::Call { path, .. }) => {
            (&**path, it.span.as_ref().map(|it| &*it.function))
        }
        other => panic!("{other:?}"),
    });
    let expected = [
        ("case::Judge::likes", None),
        ("case::Judge::allows", Some("allowed")),
    ];
    assert_eq!(Vec::from_iter(calls), expected);
}
