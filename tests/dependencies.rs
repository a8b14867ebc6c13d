//! Checks in other people's crates.

use crate::project::{HALF, PRUNE_FILE, Project};

/// A program that takes `half` from a package outside its workspace, by way of another.
fn project(tables: &str) -> Project {
    let (library, main) = HALF.split_once("fn main").unwrap();
    let project = Project::with_main(&format!("use middle::half;\nfn main{main}"));
    project.write_manifest(&format!(
        "[dependencies]\nmiddle.path = \"../middle\"\n{tables}"
    ));
    let version = "version = \"1.2.3\"";
    project.write_library("../halves", version, &format!("pub {library}"));
    let dependency = "[dependencies]\nrenamed = { package = \"halves\", path = \"../halves\" }";
    let forwarder = "pub fn half(n: u32) -> u32 { renamed::half(n) }";
    project.write_library("../middle", &format!("{version}\n{dependency}"), forwarder);
    project
}

#[test]
fn they_are_profiled_and_pruned_in_place() {
    let project = project("");
    let checked = project.cargo("run --release -- 3").exits(101);
    let before = (project.users_files(), project.read("../halves/src/lib.rs"));
    project
        .tool("run --prune-all")
        .succeeds()
        .never_says("warning");
    let check = project.check("half <= n");
    assert_eq!(
        (&check["verdict"], &check["evaluations"]),
        (&"pruned".into(), &1.into())
    );
    assert_eq!(check["file"], "halves@1.2.3/src/lib.rs");
    assert!(
        !project
            .read(PRUNE_FILE)
            .contains(project.root.parent().unwrap().to_str().unwrap())
    );

    project
        .tool("run --pruned -- 3")
        .behaves_as(&checked)
        .says("with 1 skip")
        .never_says("warning");
    project
        .tool("build --bin demo")
        .succeeds()
        .never_says("Compiling");
    project.tool("check").succeeds();
    assert_eq!(
        (project.users_files(), project.read("../halves/src/lib.rs")),
        before
    );
}

#[test]
fn another_workspace_reuses_a_proof_about_one_while_its_code_is_the_same() {
    let [first, second] = [project(""), project("")];
    // All tests share one cache, and no other has this check.
    for project in [&first, &second] {
        project.edit("../halves/src/lib.rs", "half <= n", "n >= half");
    }
    first.tool("run --prune-all").succeeds();
    second.edit("src/main.rs", "fn main", "struct Unrelated;\nfn main");
    let again = second.tool("run -vv --prune-all").succeeds();
    again
        .never_says("Decided `n >= half`")
        .says("pruned (body)");

    second.edit("../halves/src/lib.rs", "half = n / 2", "half = n + 2");
    second.tool("run --pruned").exits(101).says("n >= half");
}

#[test]
fn an_exported_macro_drops_its_temporaries_when_it_did() {
    let main = "struct D(u8);
        impl Drop for D { fn drop(&mut self) { print!(\"{} \", self.0) } }
        fn bare() { let _local = D(0); below::bare!(D(1).0, 1) }
        fn ended() { let _local = D(2); below::ended!(D(3).0, 3) }
        fn repeated() { let _local = D(4); below::repeated!(D(5).0) }
        fn main() { bare(); ended(); repeated(); let n = std::env::args().count(); assert!(n % 2 < 2); _ = n }";
    let macros =
        "#[macro_export] macro_rules! bare { ($a:expr, $b:expr) => { assert_eq!($a, $b) } }
        #[macro_export] macro_rules! ended { ($a:expr, $b:expr) => { assert_eq!($a, $b); } }
        #[macro_export] macro_rules! repeated { ($($a:expr),*) => { $(assert_ne!($a, 9);)* } }";
    let project = Project::with_main(main);
    project.write_manifest("[dependencies]\nbelow.path = \"below\"");
    project.write_library("below", "", macros);
    project.edit("below/Cargo.toml", "2021", "2024");
    let checked = project.cargo("run --quiet --release").prints("0 1 2 3 4 5");
    project.tool("run --prune-all").behaves_as(&checked);
    project
        .tool("run --pruned")
        .behaves_as(&checked)
        .says("with 1 skip");
}

#[test]
fn an_exported_macro_with_a_check_costs_no_skip_beside_a_procedural_one() {
    const SMALL: &str = r#"#[macro_export]
        macro_rules! small { ($n:expr) => { assert!($n < 100); assert_ne!(*$n.to_string(), *"7"); } }"#;
    for membership in ["", "exclude = [\"small\"]"] {
        let main = "fn main() { let count = std::env::args().count(); small::small!(count);";
        let project = Project::with_main(&HALF.replace("fn main() {", main));
        project.write_manifest(&format!(
            "{membership}\n[dependencies]\nsmall.path = \"small\"\ncontracts = \"=0.6.11\""
        ));
        project.write_library("small", "", SMALL);
        project.tool("run --prune-all").succeeds();
        let built = project.tool("build").succeeds();
        built.says("with 1 skip").never_says("warning");
    }
}

#[test]
fn an_edit_to_one_brings_its_check_back() {
    let project = project("");
    project.tool("run --prune-all").succeeds();
    project.tool("build").succeeds().says("with 1 skip");
    project.edit(
        "../halves/src/lib.rs",
        "let half = n / 2",
        "let half = n + 2",
    );
    project.tool("run --pruned").exits(101).says("half <= n");
}

#[test]
fn a_new_version_of_one_is_named_at_once() {
    let project = project("");
    project.tool("run --prune-all").succeeds();
    project.edit("../halves/Cargo.toml", "1.2.3", "1.3.0");
    project.tool("run --prune-all").succeeds();
    assert_eq!(
        project.check("half <= n")["file"],
        "halves@1.3.0/src/lib.rs"
    );
}

#[test]
fn the_copy_that_a_build_script_uses_keeps_its_checks_and_has_no_probes() {
    let project = project("[build-dependencies]\nmiddle.path = \"../middle\"");
    project.write(
        "build.rs",
        "fn main() { middle::half(std::fs::read(\"n\").unwrap().len() as u32); }",
    );
    project.write("n", "even");
    for profile in ["release", "dev"] {
        project
            .tool(&format!("run --prune-all --profile {profile}"))
            .succeeds();
        assert_eq!(project.check("half <= n")["evaluations"], 1);
    }
    project.write("src/main.rs", "fn main() { middle::half(8); }");
    for profile in ["release", "dev"] {
        project.write("n", "even");
        project
            .tool(&format!("run --prune-all --profile {profile}"))
            .succeeds();
        project.write("n", "odd");
        project
            .tool(&format!("build --profile {profile}"))
            .exits(3)
            .says("n % 2 == 0");
    }
}

#[test]
fn a_doctest_may_call_one_with_anything() {
    let project = project("");
    project.write(
        "src/lib.rs",
        "//! ```should_panic\n//! middle::half(3);\n//! ```\n#[test] fn even() { middle::half(8); }",
    );
    project.write("src/main.rs", "fn main() {}");
    project.tool("test --prune-all").succeeds();
    project.tool("test --pruned").succeeds();
}

#[test]
fn one_with_nothing_at_stake_is_not_dumped() {
    let project = project("");
    project.write(
        "../halves/src/lib.rs",
        &format!(
            "pub fn half(n: u32) -> u32 {{ n / 2 }}\n//{}",
            "x".repeat(1 << 20)
        ),
    );
    project.edit("src/main.rs", "println!", "assert!(n / 2 <= n); println!");
    project
        .tool("run --prune-all -vv")
        .succeeds()
        .says("dumps/middle-")
        .never_says("dumps/halves-");
    project.tool("build").succeeds().says("with 1 skip");
}

#[test]
fn a_build_reads_one_that_only_a_proof_elsewhere_needs() {
    let project = project("");
    let half = "pub fn half(n: u32) -> u32 { assert!(std::env::args().count() < 9); n / 2 }";
    let padding = "x".repeat(1 << 20);
    project.write("../halves/src/lib.rs", &format!("{half}\n//{padding}"));
    project.write(
        "src/main.rs",
        "fn main() { let n = std::env::args().count() as u32; let h = middle::half(n); assert!(h <= n); }",
    );
    project.tool("run --prune-all").succeeds();
    assert_eq!(project.check("h <= n")["verdict"], "pruned");
    assert!(project.read(PRUNE_FILE).contains("\"needs\""));
    project.tool("check").succeeds();
    project
        .tool("build")
        .succeeds()
        .says("with 1 skip")
        .never_says("warning");
}
