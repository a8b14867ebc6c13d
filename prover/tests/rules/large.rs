//! A function that is too large to trace whole, and a goal that takes too long.

use std::time::{Duration, Instant};

use contract_prof_prover::{Effort, Goal, Outcome, Prover};

use crate::case::{Case, decide};

/// More branches in a row than a trace can hold.
fn bulk() -> String {
    let step = |number| format!("if v[{number}] > total {{ return; }}\n");
    (0..1100).map(step).collect()
}

#[test]
fn what_comes_after_a_check_need_not_be_followed() {
    crate::check(&format!(
        "fn small(x: u32) {{ assert!(x < 10); }} //~ no-caller
        pub fn large(x: u32, v: &[u32], mut total: u32) {{
            assert!(x % 8 < 8); //~ body
            small(x % 8); //~ site
            for round in 0..x {{
                assert!(round == 0 || total != 7); //~ partly
                small(total); //~ partly
                total = 7;
            }}
            {}
        }}",
        bulk()
    ));
}

#[test]
fn a_trace_that_is_broken_off_is_made_again() {
    let case = Case::compile("pub fn f(v: &[u32]) { assert!(v.iter().all(|it| it / 2 <= *it)); }");
    let prover = Prover::new(&case.program, &case.inventory);
    let check = case.inventory.checks().next().unwrap().id;
    let past = Instant::now() - Duration::from_secs(1);
    assert_eq!(prover.is_inactive(check, past), None);
    let goal = Goal::Check(check);
    assert_eq!(
        prover.decide(goal, Effort::LEAST, past),
        Outcome::OutOfEffort
    );
    assert!(matches!(decide(&prover, goal), Outcome::Skippable { .. }));
}

#[test]
fn a_match_with_more_arms_than_a_path_can_hold_is_turned_away() {
    let arms: String = (0..2100)
        .map(|arm| format!("{arm} => {},", arm % 7))
        .collect();
    crate::check(&format!(
        "pub fn f(x: u32) {{ let r = match x {{ {arms} _ => 0u8 }};\nassert!(r < 7); //~ uncovered\n}}"
    ));
}
