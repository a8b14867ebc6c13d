//! The main job on the first fixture, and the manual's commands.

use std::fs;

use crate::project::{PRUNE_FILE, Project, repository};

/// The lines of the README and the manual that run the command, each with whether it has a prompt.
fn documented_commands() -> Vec<(bool, String)> {
    let pages = fs::read_dir(repository().join("docs")).unwrap();
    let mut pages: Vec<_> = pages.map(|entry| entry.unwrap().path()).collect();
    pages.retain(|page| page.extension().is_some_and(|it| it == "md"));
    pages.sort();
    pages.push(repository().join("README.md"));
    let mut commands = Vec::new();
    for text in pages.iter().map(|page| fs::read_to_string(page).unwrap()) {
        for line in text.split("```").skip(1).step_by(2).flat_map(str::lines) {
            let Some((before, command)) = line.split_once("cargo contract-prof ") else {
                continue;
            };
            if !before.ends_with('`') {
                let command = command.split(['#', '>', '|', '&', ')']).next().unwrap();
                commands.push((before == "$ ", command.to_owned()));
            }
        }
    }
    commands
}

#[test]
fn every_command_in_the_manual_is_understood() {
    let commands = documented_commands();
    assert!(commands.len() > 10);
    for (_, command) in commands {
        let ours = command.split(" -- ").next().unwrap();
        Project::empty()
            .tool(&format!("{ours} --help"))
            .succeeds()
            .prints("Usage");
    }
}

/// One test, since most of its time goes on compiling the `contracts` crate.
#[test]
fn a_postcondition_is_pruned_in_release_and_guarded_with_overflow_checks() {
    let project = Project::fixture("even_plus_one");
    let before = project.users_files();
    project
        .tool("run")
        .succeeds()
        .prints("5000000000\n")
        .says("pruned (body)");
    let (pre, post) = (project.check("even(n)"), project.check("odd(ret)"));
    // The precondition may cost too little to be worth a try.
    assert!(pre["verdict"] == "needed" || pre["verdict"] == "not-amortized");
    assert_eq!(post["verdict"], "pruned");
    assert_eq!(post["evaluations"], 5_000_000);
    assert!(post["solver_ns"].as_u64() > Some(0));
    let committed = repository().join("fixtures/even_plus_one").join(PRUNE_FILE);
    assert_eq!(
        project.read(PRUNE_FILE),
        fs::read_to_string(committed).unwrap()
    );

    project
        .tool("run --pruned -- 3")
        .exits(101)
        .says("src/main.rs:16")
        .says("Pre-condition");
    project
        .tool("diff")
        .succeeds()
        .prints("-#[ensures(odd(ret))]");

    // The manual's commands with a prompt are a session in this fixture.
    for (_, command) in documented_commands()
        .iter()
        .filter(|(has_prompt, _)| *has_prompt)
    {
        project.tool(command).succeeds();
    }

    let checked = "--config profile.release.overflow-checks=true";
    let overflow = format!("run --pruned {checked} -- {}", u64::MAX - 1);
    project
        .tool(&overflow)
        .exits(101)
        .says("is not pruned as recorded")
        .says("with overflow");
    project
        .tool(&format!("run --prune-all {checked}"))
        .succeeds();
    let post = project.check("odd(ret)");
    assert_eq!(
        (&post["verdict"], &post["rule"]),
        (&"guarded".into(), &"range".into())
    );
    project
        .tool(&overflow)
        .exits(101)
        .never_says("warning")
        .says("with overflow");
    assert_eq!(project.users_files(), before);
}

#[test]
fn the_command_describes_itself() {
    let project = Project::empty();
    project
        .tool("contract-prof --help")
        .succeeds()
        .prints("Examples:")
        .prints("Exit codes:");
    project
        .tool("completions bash")
        .succeeds()
        .prints("--prune-all");
    for (format, field) in [
        ("report", "checks"),
        ("list", "checks"),
        ("prune", "builds"),
        ("plan", "overhead"),
        ("profile", "sources"),
        ("settings", "horizon"),
    ] {
        let schema = project.tool(&format!("schema {format}")).succeeds().json();
        assert!(schema["properties"][field].is_object(), "{format}");
    }
}

#[test]
fn every_path_in_the_architecture_page_exists() {
    let page = fs::read_to_string(repository().join("docs/architecture.md")).unwrap();
    let quoted = page.split('`').skip(1).step_by(2);
    let paths: Vec<_> = quoted
        .filter(|text| text.contains('/') && !text.contains(' ') && !text.starts_with('/'))
        .collect();
    assert!(paths.len() > 10);
    for path in paths {
        assert!(repository().join(path).exists(), "{path}");
    }
}
