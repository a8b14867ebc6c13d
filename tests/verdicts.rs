//! A report says only what was measured, tried or proved.

use serde_json::Value;

use crate::project::{PRUNE_FILE, Project};

/// `lookup` is called by `main`, which never checks, and by `rare` and `unused`, which do. So few
/// evaluations are all sampled, which leaves no share to chance.
const ROUTES: &str = r#"use std::hint::black_box;
fn is_sorted(v: &[u32]) -> bool { v.windows(2).all(|w| w[0] <= w[1]) }
#[inline(never)]
fn rank(v: &[u32]) -> usize { assert!(is_sorted(v)); v.len() }
#[inline(never)]
fn lookup(v: &[u32]) -> usize { black_box(rank(v)) }
#[inline(never)]
fn rare(v: &[u32]) -> usize { if is_sorted(v) { black_box(lookup(v)) } else { 0 } }
#[inline(never)]
fn unused(v: &[u32]) -> usize { if is_sorted(v) { black_box(lookup(v)) } else { 1 } }
fn main() {
    let v: Vec<u32> = std::env::args().flat_map(|_| 0..1_000_000).collect();
    for round in 0..200 {
        black_box(lookup(black_box(&v[round % 8..])));
        if round % 4 == 0 { black_box(rare(black_box(&v))); }
    }
    if black_box(false) { unused(black_box(&v)); }
}
"#;

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn a_route_is_credited_with_its_own_evaluations_and_one_that_saves_nothing_is_not_recorded() {
    let project = Project::with_main(ROUTES);
    project.tool("run").succeeds();
    let check = project.check("is_sorted(v)");
    let share = number(&check["saved_ns"]) / number(&check["total_ns"]);
    assert!(
        (share - 0.2).abs() < 0.001,
        "a fifth came through `rare`, not {share}"
    );
    assert_eq!(check["sites"][0]["evaluations"], check["evaluations"]);
    let recorded = |caller| {
        project
            .read(PRUNE_FILE)
            .contains(&format!("\"caller\": \"{caller}\""))
    };
    assert_eq!(["rare", "unused"].map(recorded), [true, false]);
    project.tool("prune --prune-all").succeeds();
    assert_eq!(["rare", "unused"].map(recorded), [true, true]);
}

#[test]
fn a_call_that_was_not_tried_does_not_get_its_checks_counterexample() {
    let project = Project::with_main(
        "use std::hint::black_box;
        #[inline(never)]
        fn low(n: u64) -> u64 { assert!(n < 4); n }
        fn main() {
            for n in std::env::args().flat_map(|_| 0..30_000_000) { black_box(low(black_box(n >> 23))); }
            if black_box(false) { low(0); }
        }",
    );
    project.tool("run --horizon 1000000").succeeds();
    let check = project.check("n < 4");
    let sites = check["sites"].as_array().unwrap();
    let cold = sites.iter().find(|site| site["line"] == 6).unwrap();
    assert!(
        cold["reason"].as_str().unwrap().contains("not tried"),
        "{check:#}"
    );
    assert_eq!(cold["counterexample"], Value::Null);
}

#[test]
fn a_run_names_the_command_that_turns_debug_checks_on() {
    let project = Project::with_main("fn main() { debug_assert_eq!(std::env::args().count(), 1) }");
    let ran = project.tool("run").succeeds().says("1 debug check");
    assert_eq!(project.checks()[0]["verdict"], "inactive");
    let (_, command) = ran.stderr.split_once("`cargo").unwrap();
    let (_, command) = command
        .split_once('`')
        .unwrap()
        .0
        .split_once("contract-prof")
        .unwrap();
    (project.tool(command).succeeds().says("debug_assert_eq")).never_says("1 debug check");
    let check = &project.checks()[0];
    assert_eq!(
        (&check["evaluations"], &check["is_debug"]),
        (&1.into(), &true.into())
    );
}

#[test]
fn a_pruned_passage_is_credited_with_the_checks_that_run_inside_it() {
    let project = Project::with_main(
        "#[inline(never)]
        fn validate(v: &[u32]) {
            assert!(!v.is_empty());
            if !v.windows(2).all(|w| w[0] <= w[1]) { panic!() }
        }
        #[inline(never)]
        extern \"Rust\" fn tell_apart(v: &[u32]) { // With an ABI it gets no skip for one caller.
            assert!(!v.is_empty());
            if !v.windows(2).all(|w| w[0] != w[1]) { panic!() }
        }
        #[inline(never)]
        fn first(v: &[u32]) -> usize {
            validate(v);
            tell_apart(v);
            let length = std::hint::black_box(v.len());
            validate(v);
            tell_apart(v);
            length
        }
        fn main() {
            let v: Vec<u32> = std::env::args().flat_map(|_| 0..1_000_000).collect();
            (0..100).for_each(|n| _ = first(std::hint::black_box(&v[n % 8..])));
        }",
    );
    project.tool("run").succeeds();
    let times = |check: &Value| ["saved_ns", "total_ns"].map(|it| number(&check[it]));
    let enclosed = project.check("v.windows(2).all(|w| w[0] != w[1])");
    let [saved_ns, total_ns] = times(&enclosed);
    assert_eq!(saved_ns, (total_ns / 2.0).floor(), "{enclosed:#}");

    let plain = project.check("v.windows(2).all(|w| w[0] <= w[1])");
    let [saved_ns, total_ns] = times(&plain);
    let sites = plain["sites"].as_array().unwrap().iter();
    let most_ns = sites.map(|it| times(it)[1]).fold(total_ns / 2.0, f64::max);
    assert!(
        0.0 < saved_ns && saved_ns <= most_ns,
        "the repeat is saved once, though two decisions skip it: {plain:#}"
    );
}

#[test]
fn a_reason_names_things_as_the_source_does() {
    let project = Project::with_main(
        "trait Room { const SIZE: usize; fn used(&self) -> usize; fn fill(&self) { assert!(self.used() < Self::SIZE); } }
        struct Fixed<const N: usize>(usize);
        impl<const N: usize> Room for Fixed<N> { const SIZE: usize = N; fn used(&self) -> usize { self.0 } }
        fn first(bytes: &mut [u8]) {
            let view = unsafe { std::slice::from_raw_parts_mut(bytes.as_mut_ptr(), 1) };
            assert!(view.len() == 1);
        }
        fn main() { Fixed::<9>(9 * usize::from(std::process::id() == 0)).fill(); first(&mut [1]); }",
    );
    project.tool("run --prune-all").succeeds();
    let reason = |condition| project.check(condition)["reason"].to_string();
    let (generic, raw) = (
        reason("self.used() < Self::SIZE"),
        reason("view.len() == 1"),
    );
    assert!(generic.contains("Self = Fixed<N>"), "{generic}");
    assert!(
        raw.contains("from_raw_parts_mut") && !raw.contains("behind"),
        "{raw}"
    );
}
