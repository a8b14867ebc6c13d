//! The search for counterexamples.

use contract_prof_runtime::{Contract, Finding, Search, find_counterexample};
use proptest::prelude::*;

#[test]
fn a_broken_contract_is_found_and_shrunk() {
    let halve = Contract::new(|_| true, |n: &u32, half: &u32| half * 2 == *n).wrap(|n| n / 2);
    let odd_numbers = (0..1_000_u32).prop_map(|n| 2 * n + 1);
    let finding = find_counterexample(|&n| halve.call(n) <= n, odd_numbers);
    assert_eq!(finding.counterexample(), Some(&1));
    assert!(
        finding
            .to_string()
            .ends_with("the result 0 for 1 fails the postcondition")
    );
}

#[test]
fn finding_none_is_only_evidence() {
    let finding = Search {
        inputs: 50,
        seed: 7,
    }
    .run(|n| n / 2 <= *n, any::<u8>());
    assert_eq!(
        finding.to_string(),
        "no counterexample among 50 inputs (evidence, not proof)"
    );
}

#[test]
fn a_generator_that_yields_nothing_is_not_evidence() {
    let finding = find_counterexample(|_| true, any::<u8>().prop_filter("never", |_| false));
    assert!(matches!(finding, Finding::GaveUp { inputs: 0, .. }));
}
