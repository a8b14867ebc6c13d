//! What gets proved, what the prune file keeps, and that nothing in it is trusted.

use serde_json::Value;

use crate::project::{HALF, PRUNE_FILE, Project};

fn proved_half() -> Project {
    let project = Project::with_main(HALF);
    project.tool("run --prune-all").succeeds();
    assert_eq!(project.check("half <= n")["verdict"], "pruned");
    project
}

#[test]
fn a_hot_call_is_proved_and_a_cold_one_keeps_its_check() {
    let project = Project::fixture("sites");
    project.tool("run --bin ranks").succeeds();
    let check = project.check("is_sorted(items)");
    let at = |line: u32| {
        check["sites"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["line"] == line)
            .unwrap()
    };
    assert_eq!(
        (&check["verdict"], &check["rule"]),
        (&"guarded".into(), &"site".into())
    );
    assert_eq!(
        (&at(11)["verdict"], &at(21)["verdict"]),
        (&"pruned".into(), &"not-amortized".into())
    );
    project
        .tool("show src/bin/ranks.rs:11")
        .succeeds()
        .prints("is_sorted(items)");
    project
        .tool("show lib.rs:1")
        .exits(2)
        .says("the nearest is at src/lib.rs:11");

    let checked = project
        .cargo("run --release --bin ranks reversed")
        .exits(101);
    project
        .tool("run --pruned --bin ranks reversed")
        .behaves_as(&checked);
    project
        .tool("compare --bin ranks --runs 2")
        .succeeds()
        .prints("the same output")
        .prints("predicted");
}

#[test]
fn runs_of_other_targets_add_up_and_each_build_verifies_for_itself() {
    let project = Project::fixture("sites");
    project.tool("run --bin ranks").succeeds();
    project.tool("run --bin buckets --prune-all").succeeds();
    let both = [PRUNE_FILE, "contract-prof/prune.md"].map(|file| project.read(file));
    assert!(
        both.iter()
            .all(|text| text.contains("bucket < 16") && text.contains("is_sorted(items)"))
    );
    project.tool("run --bin ranks").succeeds();
    assert_eq!(
        [PRUNE_FILE, "contract-prof/prune.md"].map(|file| project.read(file)),
        both
    );
    project
        .tool("build --bins")
        .succeeds()
        .says("with 2 skips")
        .never_says("warning");
    project
        .tool("build --bin buckets")
        .succeeds()
        .says("with 1 skip")
        .never_says("warning");
    project.tool("check").succeeds().says("2 of 2");

    let wide = project.tool("run --pruned --bin buckets --features wide 32");
    wide.exits(101)
        .says("is not pruned as recorded")
        .says("assertion failed: bucket < 16");
    project.tool("check --features wide").exits(1);
}

#[test]
fn the_solver_is_asked_only_where_it_pays_and_only_once() {
    let project = Project::with_main(HALF);
    project
        .tool("run -vv --horizon 10")
        .succeeds()
        .never_says("MIR");
    assert_eq!(project.check("half <= n")["verdict"], "not-amortized");
    project
        .tool("prune -vv --prune-all --budget 0")
        .succeeds()
        .never_says("MIR");
    project
        .tool("prune -vv --prune-all")
        .succeeds()
        .says("Decided");
    project
        .tool("run -vv --prune-all")
        .succeeds()
        .never_says("Decided")
        .never_says("Compiling");
    project
        .tool("build -vv")
        .succeeds()
        .says("with 1 skip")
        .never_says("Verified");
    project.tool("build -vv").succeeds().never_says("Compiling");
    project.tool("clean").succeeds();
    project
        .tool("build -vv")
        .succeeds()
        .says("with 1 skip")
        .says("Verified");
}

#[test]
fn an_edit_elsewhere_keeps_a_decision_and_one_that_breaks_it_brings_the_check_back() {
    let project = proved_half();
    let decided = project.read(PRUNE_FILE);
    project.write("src/main.rs", &format!("// A new first line.\n{HALF}"));
    project.tool("run").succeeds();
    assert_eq!(project.read(PRUNE_FILE), decided);
    project.tool("build").succeeds();

    project.edit("src/main.rs", "n / 2", "n / 2 + 1");
    let annotation = "::error file=src/main.rs,line=5,";
    project
        .tool("check --annotations github")
        .exits(1)
        .prints(annotation);
    project
        .tool("run --pruned 0")
        .exits(101)
        .says("assertion failed: half <= n");
    assert_eq!(project.read(PRUNE_FILE), decided);
    project.tool("run").succeeds();
    assert!(!project.read(PRUNE_FILE).contains("half <= n"));
    project.tool("check").succeeds();
}

#[test]
fn a_forged_decision_removes_nothing() {
    let project = proved_half();
    let id = |condition| project.check(condition)["id"].as_str().unwrap().to_owned();
    project.edit(PRUNE_FILE, &id("half <= n"), &id("n % 2 == 0"));
    project.edit(
        PRUNE_FILE,
        "--bin=demo",
        "--config=build.rustc=\\\"false\\\"",
    );
    project
        .tool("check")
        .exits(1)
        .says("is not pruned as recorded");
    project
        .tool("run --pruned 3")
        .exits(101)
        .says("assertion failed: n % 2 == 0");
}

#[test]
fn a_proof_follows_files_and_variables_that_the_crate_reads() {
    let main = HALF.replace("n / 2", r#"n / 2 + include!("extra.txt")"#);
    let project = Project::with_main(&main);
    project.write("src/extra.txt", "0");
    project.tool("run --prune-all").succeeds();
    project
        .tool("run --pruned 0")
        .succeeds()
        .says("with 1 skip");
    project.write("src/extra.txt", "1");
    project
        .tool("run --pruned 0")
        .exits(101)
        .says("assertion failed: half <= n");
}

#[test]
fn settings_keep_checks_and_leave_files_alone() {
    let project = proved_half();
    project.write_manifest("[package.metadata.contract-prof]\nkeep = [\"half\"]\nhorizon = 7");
    project.tool("build").succeeds().says("`keep`");
    project.tool("run --prune-all").succeeds();
    assert!(
        project.check("half <= n")["reason"]
            .as_str()
            .unwrap()
            .contains("`keep`")
    );
    assert!(!project.read(PRUNE_FILE).contains("half <= n"));
    assert_eq!(project.tool("report --format json").json()["horizon"], 7);

    project.write_manifest("[workspace.metadata.contract-prof]\nexclude = [\"./src/*.rs\"]");
    project.tool("run").succeeds().prints("4");
    assert_eq!(project.checks(), Vec::<Value>::new());
}

#[test]
fn overhead_is_gated_on_a_current_profile() {
    let project = Project::fixture("sites");
    project
        .tool("check --max-overhead 5")
        .exits(2)
        .says("no profile");
    project.tool("run --bin ranks --budget 0").succeeds();
    project
        .tool("check --max-overhead 5")
        .exits(1)
        .says("show src/lib.rs:11");
    project.tool("check --max-overhead 100").succeeds();
    project.edit("src/lib.rs", "32", "64");
    project
        .tool("check --max-overhead 5")
        .exits(2)
        .says("run --bin ranks");
}

#[test]
fn a_capture_goes_when_its_reader_is_compiled_out() {
    let project = Project::fixture("even_plus_one");
    let main = "#[contracts::debug_ensures(*n > old(*n))]
        fn odd(n: &mut usize) { *n |= 1 }
        fn main() { let mut n = std::env::args().count(); odd(&mut n); println!(\"{n}\") }";
    project.write("src/main.rs", main);
    project.tool("run --prune-all").succeeds();
    assert_eq!(project.check("*n")["verdict"], "pruned");
    project
        .tool("diff --exact")
        .succeeds()
        .prints("Capture::Skipped");
    project
        .tool("run --pruned")
        .succeeds()
        .prints("1")
        .never_says("warning");

    let checked = project.cargo("run").exits(101);
    project
        .tool("run --pruned --profile dev")
        .behaves_as(&checked);
}

#[test]
fn a_check_that_was_taken_back_is_not_pruned_again() {
    let project = Project::with_main(HALF);
    project.tool("run --prune-all").succeeds();
    let mut file: Value = serde_json::from_str(&project.read(PRUNE_FILE)).unwrap();
    let stored = file["builds"][0]["decisions"][0].clone();
    let fields = ["file", "function", "condition", "check"].map(|it| (it, stored[it].clone()));
    file["losses"] = Value::from_iter([Value::from_iter(fields)]);
    file["builds"] = Value::Array(Vec::new());
    project.write(PRUNE_FILE, &file.to_string());

    project.tool("run --prune-all").succeeds();
    let condition = stored["condition"].as_str().unwrap();
    let reason = project.check(condition)["reason"].to_string();
    assert!(reason.contains("slower without it"), "{reason}");
    assert!(!project.read(PRUNE_FILE).contains("decisions"));
    assert!(project.read("contract-prof/prune.md").contains(condition));
    project.tool("check").succeeds();

    project.write("src/main.rs", &HALF.replace("half(", "halved("));
    project.tool("run --prune-all").succeeds();
    assert_ne!(project.check(condition)["id"], stored["check"]);
    assert!(!project.read(PRUNE_FILE).contains("decisions"));
}
