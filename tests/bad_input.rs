//! Each mistake gets one clear message, and its own exit code.

use crate::project::{HALF, PRUNE_FILE, Project};

#[test]
fn compile_errors_are_cargos_own_at_the_users_paths() {
    let project = Project::with_main(HALF);
    project.tool("run --prune-all").succeeds();
    project.edit("src/main.rs", "n / 2;", "n / two;");
    for command in ["run", "build", "test", "check", "diff"] {
        let ran = project.tool(command).exits(3).says("--> src/main.rs:3:20");
        ran.never_says("contract_prof").never_says("warning");
    }
    project.edit("src/main.rs", "n / two;", "n / 2; let _ = 255u8 + 1;");
    project.tool("run").exits(3).says("arithmetic_overflow");
    project.edit("src/main.rs", "255u8 + 1;", "(;");
    project.tool("run").exits(3).says("--> src/main.rs:");
}

#[test]
fn mistakes_on_the_command_line_are_named() {
    Project::empty()
        .tool("run")
        .exits(2)
        .says("could not find `Cargo.toml`");
    let project = Project::fixture("sites");
    project.tool("run").exits(2).says("buckets, ranks");
    project
        .tool("run --frobnicate")
        .exits(2)
        .says("--frobnicate");
    project
        .tool("run --budget soon")
        .exits(2)
        .says("number of seconds");
    project.tool("run -p other").exits(2).says("`other`");
    project.tool("run --bin other").exits(3).says("`other`");
    project
        .tool("show src/lib.rs:11")
        .exits(2)
        .says("no profile yet");
    project
        .tool("merge missing.json")
        .exits(2)
        .says("missing.json");
}

#[test]
fn an_unknown_or_wrong_setting_is_an_error() {
    let project = Project::with_main(HALF);
    for (setting, complaint) in [
        ("horizn = 1", "`horizn`"),
        ("budget = -1", "`budget`"),
        ("exclude = [\"a**\"]", "`a**`"),
    ] {
        project.write_manifest(&format!("[package.metadata.contract-prof]\n{setting}"));
        project
            .tool("list")
            .exits(2)
            .says("[package.metadata.contract-prof]")
            .says(complaint);
    }
}

#[test]
fn a_damaged_or_newer_prune_file_is_named_and_left_as_it_is() {
    let project = Project::with_main(HALF);
    for text in ["<<<<<<< HEAD\n{", "", r#"{"format": 3, "builds": []}"#] {
        project.write(PRUNE_FILE, text);
        for command in ["run", "run --pruned", "build", "check", "diff"] {
            assert_eq!(project.tool(command).exits(2).says(PRUNE_FILE).stdout, "");
        }
        assert_eq!(project.read(PRUNE_FILE), text);
    }
}

#[test]
fn a_program_without_checks_runs_and_leaves_no_report() {
    let project = Project::with_main("fn main() { std::process::exit(7) }");
    let ran = project.tool("run").exits(7);
    assert!(
        ran.stderr.to_lowercase().contains("no checks"),
        "{}",
        ran.stderr
    );
    assert!(!project.root.join("contract-prof").exists());
}
