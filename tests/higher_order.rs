//! The library's function contracts and quantifiers, profiled and pruned.

use crate::project::{Project, repository};

fn higher_order() -> Project {
    let project = Project::fixture("higher-order");
    let runtime = repository().join("runtime");
    project.edit("Cargo.toml", "\"../../runtime\"", &format!("{runtime:?}"));
    project
}

/// Runs the checked and the pruned program on each number, and compares them.
fn assert_same_behaviour(project: &Project, numbers: &[u64]) {
    project.cargo("build --release").succeeds();
    project.tool("build").succeeds().never_says("warning");
    for number in numbers.iter().map(u64::to_string) {
        let checked = project.program("target/release/higher-order", &number);
        let pruned = project.program("target/contract-prof/pruned/release/higher-order", &number);
        let notes = |stderr: &str| stderr.split_once("note: `").map(|it| it.1.to_owned());
        assert_eq!(notes(&pruned.stderr), notes(&checked.stderr));
        pruned.behaves_as(&checked);
    }
}

#[test]
fn implied_predicates_are_skipped_and_blame_stays() {
    let project = higher_order();
    project.tool("run --prune-all").succeeds();
    let outcome = |condition| {
        let check = project.check(condition);
        format!(
            "{} {} {}",
            check["evaluations"], check["verdict"], check["rule"]
        )
    };
    let own = "|year, ret: &u64| ret % 4 == 1 && ret > year";
    assert_eq!(outcome(own), r#"5000000 "pruned" "wrap""#);
    assert_eq!(
        outcome("|n: &u64| n % 2 == 0"),
        r#"5000000 "guarded" "wrap""#
    );
    // Passing; breaking the outer, the inner and both preconditions; outside the guard.
    assert_same_behaviour(&project, &[4, 96, 3, 2, 1 << 32, u64::MAX, 100]);

    project.edit("src/main.rs", "    n + 1\n", "    n + 2\n");
    project.tool("check").exits(1).says("premises do not imply");
    let broken = project.tool("run --pruned 4").exits(101);
    broken.says("the result 6 for 4 fails the postcondition");
}

#[test]
fn a_panic_in_a_stronger_predicate_and_a_witness_come_as_before() {
    let project = higher_order();
    let main = r#"use contract_prof_runtime::{forall, Contract};
fn main() {
    let n: u64 = std::env::args().nth(1).map_or(4, |n| n.parse().unwrap());
    let weak = Contract::new(|n: &u64| n % 2 == 0, |_, _| true);
    let strong = Contract::new(|n: &u64| n % 4 == 0 || 8 / (n % 4 - 1) > 9, |_, _| true);
    let weights = vec![weak.wrap(strong.wrap(|n: u64| n)).call(n), 7];
    assert!(forall(&weights, |weight| *weight > 0));
    assert!(forall(&weights, |weight| *weight != 0));
}"#;
    project.write("src/main.rs", main);
    project.tool("run --prune-all").succeeds();
    assert_eq!(project.check("|n: &u64| n % 2 == 0")["rule"], "wrap");
    assert_same_behaviour(&project, &[4, 1, 2, 3, 0]);
    let failed = project.tool("run --pruned 0").exits(101);
    failed.says("`forall` at src/main.rs:7 is false for 0, at index 0");
}
