//! What a plan switches on, samples and proves, and from which workload.

use super::{PLAN, PROGRAM, edit_plan};
use crate::project::Project;

const LEDGER: &str = include_str!("../programs/ledger.rs");

#[test]
fn cheap_checks_are_on_and_a_costly_one_is_sampled() {
    let project = Project::with_main(LEDGER);
    project
        .tool("build --hardened")
        .exits(2)
        .says("harden` makes it");
    project
        .tool("harden --budget 0")
        .succeeds()
        .says("--overhead");
    assert_eq!(project.check("size.is_power_of_two()")["mode"], "on");
    let costly = project.check("self.sum() == self.total");
    assert_eq!(costly["mode"], "sampled");
    assert!(costly["one_in"].as_u64().unwrap() > 1);

    project.tool("build --hardened").succeeds();
    let release = project.cargo("run --quiet --release");
    project.program(PROGRAM, "").behaves_as(&release);
    for fault in ["size", "drift", "unlucky", "rare"] {
        let debug = project.cargo(&format!("run --quiet -- {fault}")).exits(101);
        project.program(PROGRAM, fault).behaves_as(&debug);
    }
    // Evaluated every time, the check that the profile never reached would take hours here.
    project.program(PROGRAM, "flood").succeeds();
    project.tool("check").succeeds();
    project
        .tool("compare --hardened --runs 2")
        .succeeds()
        .prints("the same output");

    // No edit of the plan reaches a check of the release build, and `keep` outranks the plan.
    edit_plan(&project, |_| "off".into());
    project.write_manifest("[workspace.metadata.contract-prof]\nkeep = [\"open\"]");
    project.tool("build --hardened").succeeds();
    project.program(PROGRAM, "drift").succeeds();
    project.program(PROGRAM, "unlucky").exits(101);
    project.program(PROGRAM, "size").exits(101);

    project.edit(
        "src/main.rs",
        "let mut state = 1u64;",
        "let mut state = 1u64; debug_assert!(mode != \"new\");",
    );
    project.tool("check").succeeds().says("no measurement");
    project.tool("run --hardened -- new").exits(101);
    project.write(PLAN, "<<<<<<< HEAD\n");
    project.tool("build --hardened").exits(2).says(PLAN);
}

#[test]
fn a_proof_never_rests_on_a_sampled_check() {
    let project = Project::with_main(include_str!("../programs/repeated.rs"));
    project.tool("harden --overhead 0").succeeds();
    assert_eq!(project.check("half <= n")["mode"], "proved");
    assert_ne!(project.check("n % 4 != 3")["mode"], "proved");
    let first = project.read(PLAN);
    project.tool("harden").succeeds();
    assert_eq!(project.read(PLAN), first);

    // With the first check kept on, the second follows from it.
    let id = &project.check("n % 2 == 0")["id"];
    project.write_manifest(&format!(
        "[workspace.metadata.contract-prof]\nkeep = [{id}]"
    ));
    project.tool("harden").succeeds();
    assert_eq!(project.check("n % 4 != 3")["mode"], "proved");
    project.write_manifest("");
    edit_plan(&project, |condition| match condition {
        "n % 2 == 0" => serde_json::json!({ "one-in": 1_000_000 }),
        _ => "on".into(),
    });
    project
        .tool("run --hardened -- odd")
        .exits(101)
        .says("no longer proved")
        .says("n % 4 != 3");
}

#[test]
fn the_workload_can_be_tests_or_a_run_elsewhere() {
    let project = Project::with_main("fn main() { println!(\"{}\", demo::half(8)); }");
    project.write(
        "src/lib.rs",
        "#![no_std]\n#![forbid(unsafe_code)]\n\
         pub const fn half(n: u32) -> u32 {\n    debug_assert!(n % 2 == 0);\n    n / 2\n}\n\
         pub const TWO: u32 = half(4);\n\
         #[test]\nfn halves() { assert_eq!(half(core::hint::black_box(6)), 3); }\n",
    );
    project.tool("harden --test").succeeds();
    assert_eq!(project.check("n % 2 == 0")["evaluations"], 1);
    edit_plan(&project, |_| serde_json::json!({ "one-in": 4 }));
    project
        .tool("test --hardened")
        .succeeds()
        .prints("1 passed");

    project.tool("harden --probed").succeeds();
    for _ in 0..2 {
        project
            .program("target/contract-prof/hardening-probed/release/demo", "")
            .succeeds();
    }
    project
        .tool("harden --from contract-prof-profiles")
        .succeeds();
    assert_eq!(project.check("n % 2 == 0")["evaluations"], 2);
}
