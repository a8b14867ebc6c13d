//! A workspace of everything that makes rebuilding hard.

use crate::project::{Project, Ran};

fn passed(ran: &Ran) -> Vec<&str> {
    let mut lines: Vec<&str> = ran
        .stdout
        .lines()
        .filter(|it| it.ends_with("... ok"))
        .collect();
    lines.sort();
    lines
}

fn behaves_as_checked(project: &Project, profile: &str) {
    let flags = format!("--profile {profile}");
    project
        .tool(&format!("run --prune-all {flags}"))
        .succeeds()
        .never_says("warning");
    for condition in ["half <= n", "digit <= 9", "slot < 16"] {
        let check = project.check(condition);
        assert_eq!(
            (&check["verdict"], &check["evaluations"]),
            (&"pruned".into(), &3000.into()),
            "{check:#}"
        );
    }
    project
        .tool(&format!("build {flags}"))
        .succeeds()
        .never_says("warning");
    for argument in ["", "odd", "empty"] {
        let checked = project.cargo(&format!("run {flags} -- {argument}"));
        project
            .tool(&format!("run --budget 0 {flags} -- {argument}"))
            .behaves_as(&checked);
        project
            .program(
                &format!("target/contract-prof/pruned/{profile}/app"),
                argument,
            )
            .behaves_as(&checked);
    }
    let binary = std::fs::read(
        project
            .root
            .join(format!("target/contract-prof/pruned/{profile}/app")),
    )
    .unwrap();
    assert!(binary.windows(7).any(|bytes| bytes == b" is odd"));
}

#[test]
fn programs_behave_as_checked_when_probed_and_pruned() {
    let project = Project::fixture("awkward");
    let before = project.users_files();
    behaves_as_checked(&project, "release");

    project.tool("run --prune-all").succeeds();
    assert_eq!(project.check("half + half == n")["verdict"], "inactive");
    assert_eq!(project.check("n < 1 << 31")["evaluations"], 1);
    project.tool("run --example digits").succeeds().prints("21");
    assert_eq!(project.check("digit <= 9")["evaluations"], 7);
    project
        .tool("bench --bench halves")
        .succeeds()
        .prints("halves 124750");
    assert_eq!(project.check("half <= n")["evaluations"], 500);
    project
        .tool("bench --bench halves --pruned")
        .succeeds()
        .prints("halves 124750");
    project.tool("check").succeeds();
    assert_eq!(project.users_files(), before);
}

#[test]
fn link_time_optimisation_and_aborting_panics_are_kept() {
    behaves_as_checked(&Project::fixture("awkward"), "small");
}

#[test]
fn tests_and_doctests_pass_probed_and_pruned() {
    let project = Project::fixture("awkward");
    let checked = project.cargo("test --workspace").succeeds();
    assert_eq!(passed(&checked).len(), 4);
    for (flags, kept) in [
        ("--prune-all", &[][..]),
        ("--pruned", &["app", "generated"]),
    ] {
        let ours = project
            .tool(&format!("test --workspace {flags}"))
            .succeeds();
        assert_eq!(passed(&ours), passed(&checked));
        // A doctest would see another time stamp than the crate that makes one, which `app` links to.
        let warnings = ours.stderr.lines().filter(|it| it.starts_with("warning"));
        let crates = Vec::from_iter(warnings.map(|it| it.split('`').nth(1).unwrap()));
        assert_eq!(crates, kept, "{}", ours.stderr);
    }
    let check = project.check("digit <= 9");
    assert_eq!(
        (&check["verdict"], &check["evaluations"]),
        (&"pruned".into(), &2.into())
    );
    assert!(
        project
            .checks()
            .iter()
            .all(|check| check["in_test_code"] == false)
    );
    project
        .tool("report --include-tests")
        .succeeds()
        .prints("last_digit(10)");
    project.tool("check").succeeds();

    assert_eq!(
        passed(&project.tool("test -p old --doc").succeeds()).len(),
        2
    );
    assert_eq!(passed(&project.tool("test -p old ten").succeeds()).len(), 1);
    let listed = project.tool("list -p bare --format json").succeeds().json();
    assert_eq!(listed["checks"].as_array().unwrap().len(), 5);
}
