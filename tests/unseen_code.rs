//! Code that the prover does not see never costs a needed check.

use crate::project::Project;

#[test]
fn another_crate_can_rename_forge_and_track() {
    let project = Project::with_main(include_str!("programs/insider.rs"));
    project
        .write_manifest("exclude = [\"outsider\"]\n[dependencies]\noutsider.path = \"outsider\"");
    let manifest = "[package]\nname = \"outsider\"\nedition = \"2021\"";
    project.write("outsider/Cargo.toml", manifest);
    project.write("outsider/src/lib.rs", include_str!("programs/outsider.rs"));
    let checked = project.tool("run --prune-all").succeeds().stdout;
    assert_eq!(checked.lines().count(), 4);
    assert_eq!(project.tool("run --pruned").succeeds().stdout, checked);
    assert_eq!(project.check("front.len() <= bytes.len()")["rule"], "body");
}

#[test]
fn a_decision_does_not_hold_where_its_check_has_no_marks() {
    let project = Project::with_main(
        "macro_rules! debug_assert { ($holds:expr) => { if !$holds { panic!(\"always on\") } } }
        fn next(x: u8) -> u8 { let y = x + 1; debug_assert!(y > x); y }
        fn main() { next(std::env::args().nth(1).unwrap().parse().unwrap()); }",
    );
    project
        .tool("run --profile dev --prune-all -- 1")
        .succeeds();
    assert_eq!(project.check("y > x")["verdict"], "pruned");
    project
        .tool("run --pruned -- 255")
        .exits(101)
        .says("always on");
}
