//! What quantifiers print, seen from outside the process.

use std::process::Command;

use contract_prof_runtime::{exists, forall};

/// Runs the calling test again in a child, where it runs `program`, and returns the child's notes.
fn notes(program: fn()) -> Vec<String> {
    const CHILD: &str = "QUANTIFIER_TEST_CHILD";
    if std::env::var_os(CHILD).is_some() {
        let _ = std::panic::catch_unwind(program);
        std::process::exit(0);
    }
    let child = Command::new(std::env::current_exe().unwrap())
        .args([
            "--exact",
            "--nocapture",
            std::thread::current().name().unwrap(),
        ])
        .env(CHILD, "1")
        .output()
        .unwrap();
    assert!(child.status.success());
    String::from_utf8_lossy(&child.stderr)
        .lines()
        .filter_map(|line| {
            let (name, rest) = line.strip_prefix("note: `")?.split_once("` at ")?;
            Some(format!("{name} {}", rest.split_once(' ')?.1))
        })
        .collect()
}

#[test]
fn a_failure_shows_the_witness_and_its_index() {
    let notes = notes(|| assert!(forall(["a", "", "b"].map(String::from), |s| !s.is_empty())));
    assert_eq!(notes, [r#"forall is false for "", at index 1"#]);
}

#[test]
fn nested_quantifiers_each_say_their_part() {
    let notes = notes(|| assert!(forall([2, 9], |n| exists(0..4, |m| m == n))));
    assert_eq!(
        notes,
        [
            "forall is false for 9, at index 1",
            "exists is false for all 4 items"
        ]
    );
}

#[test]
fn a_quantifier_far_down_a_condition_is_found() {
    let notes = notes(|| {
        assert!(
            // The panic's place is three lines
            // above the quantifier's.
            exists(0..0, |n| n == 1)
        );
    });
    assert_eq!(notes, ["exists is false because there are no items"]);
}

#[test]
fn passing_checks_print_nothing_then_or_later() {
    let notes = notes(|| {
        assert!(!forall(0..3, |n| n < 2));
        assert!(exists(0..3, |n| n == 7) || std::hint::black_box(true));
        panic!("something else");
    });
    assert_eq!(notes, [""; 0]);
}

#[test]
fn an_earlier_evaluation_does_not_explain_a_later_one() {
    let notes = notes(|| {
        for bound in [2, 3] {
            assert!(!forall(0..3, |n| n < bound));
        }
    });
    assert_eq!(notes, [""; 0]);
}
