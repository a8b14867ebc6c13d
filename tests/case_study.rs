//! Quantified contracts at full strength: proved over correct code, kept over its broken twins.

use serde_json::Value;

use crate::project::Project;

fn postconditions<'a>(checks: &'a [Value], file: &'a str) -> impl Iterator<Item = &'a Value> {
    let is_wanted = move |check: &&Value| check["kind"] == "ensures" && check["file"] == file;
    checks.iter().filter(is_wanted)
}

/// A contract that says too little, on a function whose result is always empty.
const VACUOUS: &str = "
#[contracts::ensures(ret.iter().all(|size| *size >= 0))]
fn sizes(values: &[i32]) -> Vec<i32> {
    Vec::with_capacity(values.len())
}
";

#[test]
fn correct_postconditions_are_pruned_and_the_twins_still_fail() {
    let project = Project::fixture("case-study");
    project.write("src/main.rs", &(project.read("src/main.rs") + VACUOUS));
    project.edit(
        "src/main.rs",
        "    index.unwrap_or(0)",
        "    sizes(&merged).len() + index.unwrap_or(0)",
    );
    let ran = project.tool("run --prune-all --budget 600").succeeds();
    ran.says("its quantifier had no item to test in 200 evaluations");
    let checks = project.checks();
    let warnings = checks
        .iter()
        .flat_map(|it| it["vacuity"].as_array().unwrap());
    let warnings: Vec<_> = warnings.collect();
    assert_eq!(warnings.len(), 2, "{warnings:?}");
    assert!(warnings[1].as_str().unwrap().starts_with("an empty result"));

    let correct = postconditions(&checks, "src/correct.rs");
    // The rule `site` would prove it for these callers only.
    let is_proved = |check: &&Value| check["verdict"] == "pruned" && check["rule"] != "site";
    assert_eq!(correct.filter(is_proved).count(), 7, "{checks:#?}");
    let mut kept: Vec<_> = postconditions(&checks, "src/broken.rs")
        .filter(|check| check["verdict"] != "pruned")
        .map(|check| &check["condition"])
        .collect();
    kept.sort_by_key(|condition| condition.as_str());
    let false_ones = [
        "is_first_index(items, target, ret)",
        "is_permutation(&ret, left, right)",
        "ret != 0",
        "ret.iter().all(|&size| size >= 0)",
    ];
    assert_eq!(kept, false_ones);

    project.cargo("build --release").succeeds();
    project.tool("build").succeeds().never_says("warning");
    for (arguments, status) in [
        ("", 0),
        ("search 2 1 2", 101),
        ("absolutes 1 -1", 101),
        ("merge 1 2", 101),
        ("key 7", 0),
        ("key 1762427404172227295", 101),
    ] {
        let checked = project.program("target/release/case-study", arguments);
        let pruned = project.program("target/contract-prof/pruned/release/case-study", arguments);
        pruned.exits(status).behaves_as(&checked);
    }
}
