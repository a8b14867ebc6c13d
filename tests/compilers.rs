//! Compilers that print something else than the one that the prover was written for.

use crate::project::{Project, Ran, TOOL};

/// Two checks are redundant. The quotient's only looks so if `/` is taken for `%`.
const MAIN: &str = r#"
fn sum(a: u8) { assert!(u32::from(a) + 1 != 0) }
fn quotient(a: u8) { assert!(a / 4 <= 3) }
fn mask(a: u8) { assert!(a & 3 != 4) }
fn main() {
    let a = std::env::args().nth(1).map_or(1, |it| it.parse().unwrap());
    [sum, mask, quotient].map(|check| check(a));
}
"#;

/// A project whose compiler edits each MIR dump with a `sed` script.
struct Shimmed(Project);

impl Shimmed {
    fn new(edit: &str) -> Shimmed {
        let project = Project::with_main(MAIN);
        // The models are left alone, since all tests share their dump.
        let shim = format!(
            r#"#!/bin/sh
rustc "$@" || exit
for argument; do
    [ "$before" = --out-dir ] && find "$argument" -name '*.mir' -exec sed -i '{edit}' {{}} +
    before=$argument
done
exit 0
"#
        );
        project.write_script("shim", &shim);
        Shimmed(project)
    }

    fn tool(&self, line: &str) -> Ran {
        let shim = self.0.root.join("shim");
        Ran::from(self.0.command(TOOL, line).env("RUSTC", shim))
    }

    /// The conditions of the checks that are pruned outright.
    fn pruned(&self) -> Vec<String> {
        let checks = self.0.checks().into_iter();
        let pruned = checks.filter(|check| check["verdict"] == "pruned");
        let mut conditions =
            Vec::from_iter(pruned.map(|it| it["condition"].as_str().unwrap().to_owned()));
        conditions.sort();
        conditions
    }
}

#[test]
fn a_new_spelling_turns_off_what_has_it_and_is_told_once() {
    let project = Shimmed::new("s/= BitAnd(/= And(/");
    let ran = project.tool("run --prune-all").succeeds();
    ran.says("warning: with rustc 1.")
        .says("`BitAnd`, `BitOr`, `BitXor`, so checks that need them stay");
    assert_eq!(project.pruned(), ["u32::from(a) + 1 != 0"]);
    project.0.edit("src/main.rs", "a / 4", "a / 2");
    project
        .tool("run --prune-all")
        .succeeds()
        .never_says("turned off");
}

#[test]
fn a_new_meaning_turns_off_the_operation() {
    let project = Shimmed::new("s/= Div(/= Was(/; s/= Rem(/= Div(/; s/= Was(/= Rem(/");
    project
        .tool("run --prune-all")
        .succeeds()
        .says("has turned off `Div`, `Rem`");
    assert_eq!(project.pruned(), ["a & 3 != 4", "u32::from(a) + 1 != 0"]);
    project
        .tool("run --pruned -- 16")
        .exits(101)
        .says("a / 4 <= 3");
}

#[test]
fn a_change_that_cannot_be_pinned_down_turns_off_everything() {
    let project = Shimmed::new("s/= Div(/= BitAnd(/");
    project
        .tool("run --prune-all")
        .succeeds()
        .says("nothing is pruned with that compiler");
    assert_eq!(project.pruned(), [""; 0]);
}
