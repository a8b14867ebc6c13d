//! The files that a team commits lose a decision only when that is shown to be right.

use std::fs;

use crate::project::{HALF, PRUNE_FILE, Project};

const MARKDOWN: &str = "contract-prof/prune.md";

fn report(project: &Project) -> [String; 2] {
    [PRUNE_FILE, MARKDOWN].map(|file| project.read(file))
}

fn decisions(project: &Project) -> usize {
    project.read(PRUNE_FILE).matches("\"check\":").count()
}

/// The fixture, with the report that the first release wrote for it.
fn released() -> Project {
    let project = Project::fixture("format_1");
    fs::rename(
        project.root.join("released"),
        project.root.join("contract-prof"),
    )
    .unwrap();
    project
}

#[test]
fn a_report_of_format_1_opens_whole_and_its_decisions_follow_their_functions() {
    let project = released();
    project.tool("check").succeeds().says("9 of 9");
    // With no horizon nothing is worth a search, so every decision that is left was carried over.
    project.tool("run --horizon 0").succeeds();
    assert!(project.read(PRUNE_FILE).contains("\"format\": 2"));
    assert_eq!(decisions(&project), 9);
    let upgraded = report(&project);
    assert!(upgraded[1].contains("loop in `partition` keeps `split <= i` true. ([`src/main.rs`]"));

    let main = project.read("src/main.rs");
    let main = (main.replace("gather(", "collect_all(")).replace("find(", "contains(");
    let (before, half) = main.split_once("fn half").unwrap();
    let (half, after) = half.split_once("struct").unwrap();
    let after = after
        .replace("fn f(", "fn bump(")
        .replace("s.f()", "s.bump()");
    project.write("src/halving.rs", &format!("pub fn half{half}"));
    project.write(
        "src/main.rs",
        &format!("{before}mod halving;\nuse halving::half;\nstruct{after}"),
    );
    project
        .tool("check")
        .succeeds()
        .says("9 of 9")
        .says("has moved");
    project.tool("run --budget 0").succeeds();
    assert_eq!(decisions(&project), 9);
    project.tool("run --horizon 0").succeeds();
    assert_eq!(decisions(&project), 9);
    let markdown = project.read(MARKDOWN);
    for moved in [
        "`halving::half`",
        "`S::bump`",
        "`contains`",
        "called from `collect_all`",
    ] {
        assert!(markdown.contains(moved), "no {moved} in:\n{markdown}");
    }
    project
        .tool("check")
        .succeeds()
        .says("9 of 9")
        .never_says("has moved");
}

#[test]
fn a_decision_does_not_follow_a_check_to_where_it_fails() {
    let project = Project::with_main(HALF);
    project.tool("run --prune-all").succeeds();
    let broken = HALF
        .replace("half(", "halve(")
        .replace("n / 2", "n / 2 + 1");
    project.write("src/main.rs", &broken);
    project
        .tool("run --pruned 0")
        .exits(101)
        .says("assertion failed: half <= n");
    project.tool("run").succeeds();
    assert_eq!(decisions(&project), 0);
}

#[test]
fn a_file_that_cannot_be_parsed_costs_no_decision_behind_it() {
    let project = Project::with_main("fn main() { assert!(std::env::args().count() > 0) }");
    project.write(
        "src/bin/other/main.rs",
        "mod inner;\nfn main() { inner::main() }",
    );
    project.write(
        "src/bin/other/inner.rs",
        &HALF.replace("fn main", "pub fn main"),
    );
    project.tool("run --bin other --prune-all").succeeds();
    let decided = report(&project);
    project.write("src/bin/other/main.rs", "mod inner;\nfn main() { (");
    project.tool("run --bin demo").succeeds();
    assert_eq!(report(&project), decided);

    fs::remove_dir_all(project.root.join("src/bin")).unwrap();
    project.tool("run").succeeds().says("edited or removed");
    assert_eq!(decisions(&project), 0);
}

#[test]
fn builds_that_no_longer_exist_are_dropped_with_a_note() {
    let project = Project::with_main(HALF);
    let (feature, profile) = (
        "[features]\nold = []\n",
        "[profile.fast]\ninherits = \"release\"",
    );
    project.write_manifest(&format!("{feature}{profile}"));
    project.tool("run --prune-all -F old").succeeds();
    project.tool("run --prune-all --profile fast").succeeds();
    assert_eq!(decisions(&project), 2);

    project.write_manifest(profile);
    project
        .tool("check")
        .exits(1)
        .says("no feature `old`")
        .says("contract-prof prune");
    project.tool("prune").succeeds().says("no feature `old`");
    assert_eq!(decisions(&project), 1);
    project.write_manifest("");
    project.tool("prune").succeeds().says("no profile `fast`");
    assert_eq!(decisions(&project), 0);
    project.tool("check").succeeds();
}

#[test]
fn check_fails_if_the_two_files_disagree_and_prune_mends_that_without_a_profile() {
    let project = Project::with_main(HALF);
    project.tool("run --prune-all").succeeds();
    let decided = report(&project);
    project.tool("clean").succeeds();
    for (text, complaint) in [
        (
            decided[1].replace("half <= n", "half < n"),
            "does not say what prune.json says",
        ),
        (format!("<<<<<<< HEAD\n{}", decided[1]), "merge conflict"),
    ] {
        project.write(MARKDOWN, &text);
        project.tool("check").exits(1).says(complaint);
        project.tool("prune").succeeds();
        assert_eq!(report(&project), decided);
    }
    for (file, text) in [PRUNE_FILE, MARKDOWN].into_iter().zip(&decided) {
        project.write(file, &format!("\u{feff}{}", text.replace('\n', "\r\n")));
    }
    project.tool("check").succeeds();
}

#[test]
fn branches_that_add_decisions_merge_into_what_one_run_would_write() {
    let function = |name: &str| {
        format!("pub fn {name}(x: u32) -> u32 {{ let r = x % 10; assert!(r < 10); r }}\n")
    };
    let project = Project::with_main("mod a;\nmod b;\nfn main() { a::last(1); b::last(2); }");
    let reports = [[false, false], [true, false], [false, true], [true, true]].map(|adds| {
        for (file, adds) in ["src/a.rs", "src/b.rs"].into_iter().zip(adds) {
            let added = if adds {
                function("added")
            } else {
                String::new()
            };
            project.write(file, &(added + &function("last")));
        }
        project.tool("run --prune-all").succeeds();
        report(&project)
    });
    assert_eq!(decisions(&project), 4);
    for file in 0..2 {
        for (name, report) in ["base", "ours", "theirs"].into_iter().zip(&reports) {
            project.write(name, &report[file]);
        }
        let mut git = project.command("git", "merge-file --stdout ours base theirs");
        assert_eq!(
            crate::project::Ran::from(&mut git).succeeds().stdout,
            reports[3][file]
        );
    }
}

#[test]
fn a_decision_in_a_dependency_names_its_version_and_survives_an_upgrade() {
    let project = Project::with_main(
        "fn main() { println!(\"{}\", halves::half(7 + std::env::args().count() as u32)) }",
    );
    let library = HALF.replace("fn half", "pub fn half");
    let publish = |version: &str| {
        let source = library.split("fn main").next().unwrap();
        project.write_library("../halves", &format!("version = \"{version}\""), source);
    };
    let depend = |settings: &str| {
        let dependency = "[dependencies]\nhalves = { path = \"../halves\" }";
        project.write_manifest(&format!(
            "{dependency}\n[package.metadata.contract-prof]\n{settings}"
        ));
    };
    publish("1.0.0");
    depend("");
    project.tool("run --prune-all").succeeds();
    let json = project.read(PRUNE_FILE);
    assert!(
        json.contains("\"version\": \"1.0.0\"") && json.contains("\"halves@1.0.0/src/lib.rs\"")
    );
    assert!(!json.contains(project.root.parent().unwrap().to_str().unwrap()));
    for command in [
        "list -p halves",
        "show halves",
        "show halves@1/src/lib.rs:4",
        "diff halves",
    ] {
        project.tool(command).succeeds().prints("half <= n");
    }
    assert_eq!(project.tool("diff demo").succeeds().stdout, "");
    project.tool("list -p wholes").exits(2).says("`wholes`");

    publish("1.1.0");
    project.cargo("update --offline").succeeds();
    project.tool("run --horizon 0").succeeds();
    assert_eq!(decisions(&project), 1);
    assert!(!project.read(PRUNE_FILE).contains("1.0.0"));
    depend("keep = [\"halves\"]");
    project.tool("build").succeeds().says("`keep`");
    depend("exclude = [\"halves/src\"]");
    project.tool("run").succeeds().says("`exclude`");
    assert_eq!((decisions(&project), project.checks().len()), (0, 0));
}
