//! Builds that cargo is set up for in unusual ways.

use std::fs;

use crate::project::{HALF, Project, Ran, TOOL};

/// Proves the redundant check, and sees the other fail as it does under cargo.
#[track_caller]
fn does_the_main_job(project: &Project, flags: &str) {
    project
        .tool(&format!("run --prune-all {flags}"))
        .succeeds()
        .never_says("warning");
    let check = project.check("half <= n");
    assert_eq!(
        (&check["verdict"], &check["evaluations"]),
        (&"pruned".into(), &1.into()),
        "{check:#}"
    );
    let checked = project
        .cargo(&format!("run --release {flags} -- 3"))
        .exits(101);
    let pruned = project.tool(&format!("run --pruned {flags} -- 3"));
    pruned
        .behaves_as(&checked)
        .says("with 1 skip")
        .never_says("warning");
}

fn with_library(manifest: &str) -> Project {
    let (library, main) = HALF.split_once("fn main").unwrap();
    let project = Project::with_main(&format!("use halves::half;\nfn main{main}"));
    project.write_manifest(manifest);
    project.write("src/lib.rs", &format!("pub {library}"));
    project
}

#[test]
fn files_as_windows_saves_them_give_the_same_result() {
    let project = Project::with_main(HALF);
    for file in ["Cargo.toml", "src/main.rs"] {
        project.write(
            file,
            &format!("\u{feff}{}", project.read(file).replace('\n', "\r\n")),
        );
    }
    does_the_main_job(&project, "");
    assert_eq!(project.check("half <= n")["line"], 4);
}

#[test]
fn a_library_that_is_also_dynamic_keeps_its_flavours_apart() {
    let project = with_library("[lib]\nname = \"halves\"\ncrate-type = [\"cdylib\", \"rlib\"]");
    does_the_main_job(&project, "");
    project.tool("run").succeeds().never_says("Compiling");
}

#[test]
fn a_program_on_two_dylibs_is_pruned_outside_them() {
    let main = HALF.replace("fn main() {", "fn main() { left::f(1); right::f(1);");
    let project = Project::with_main(&main);
    project.write_manifest("[dependencies]\nleft.path = \"left\"\nright.path = \"right\"");
    for name in ["left", "right"] {
        let library = "pub fn f(n: u8) { assert!(n % 2 < 2); }";
        project.write_library(name, "[lib]\ncrate-type = [\"dylib\"]", library);
    }
    let checked = project.cargo("run --quiet --release").succeeds();
    let probed = project.tool("run --prune-all").behaves_as(&checked);
    probed.says("several `dylib` crates");
    let pruned = project.tool("run --pruned").behaves_as(&checked);
    pruned.says("with 1 skip");
}

#[test]
fn a_member_and_a_file_may_lie_outside_the_workspace_root() {
    let project =
        with_library("members = [\"../halves\"]\n[dependencies]\nhalves.path = \"../halves\"");
    let workspace = "workspace = \"../my café\"";
    project.write_library("../halves", workspace, &project.read("src/lib.rs"));
    project.write("../notes.txt", "A library.");
    project.write("src/lib.rs", "#![doc = include_str!(\"../../notes.txt\")]");
    does_the_main_job(&project, "");
}

#[test]
fn an_explicit_target_and_a_shared_target_folder_work() {
    let project = Project::with_main(HALF);
    let version = Ran::from(&mut project.command("rustc", "--print host-tuple"));
    project.write(".cargo/config.toml", "build.target-dir = \"../shared\"");
    does_the_main_job(&project, &format!("--target {}", version.stdout));
    assert!(!project.root.join("target").exists());
}

#[test]
fn the_users_flags_and_wrapper_are_kept() {
    let project = Project::with_main(&format!("#![cfg(from_config)]{HALF}"));
    let remap = "--remap-path-prefix=src=elsewhere";
    let flags = format!("[\"--cfg=from_config\", \"--check-cfg=cfg(from_config)\", \"{remap}\"]");
    project.write(
        ".cargo/config.toml",
        &format!("[build]\nrustflags = {flags}\nrustc-wrapper = \"./log\""),
    );
    project.write_script("log", "#!/bin/sh\necho \"$@\" >> \"$0.txt\"\nexec \"$@\"\n");
    does_the_main_job(&project, "");
    assert!(project.read("log.txt").contains("contract-prof/pruned"));
}

#[test]
fn a_file_that_does_not_compile_once_rewritten_is_left_as_it_is() {
    let project = Project::with_main(&format!("{HALF}mod clash;"));
    let clash = "mod contract_prof_probes {}\nmod contract_prof_support {}\n\
                 const _: () = assert!(column!() > 0);\n\
                 pub fn f(n: u8) { assert!(n > 0); const { [()][column!() as usize / 60] } }";
    project.write("src/clash.rs", clash);
    project
        .tool("run --prune-all")
        .succeeds()
        .prints("4")
        .says("src/clash.rs has no probes");
    assert!(project.check("n > 0")["unprobed"].is_string());
    let check = project.check("half <= n");
    assert_eq!(
        (&check["verdict"], &check["evaluations"]),
        (&"pruned".into(), &1.into())
    );
    project
        .tool("run")
        .succeeds()
        .says("src/clash.rs has no probes")
        .never_says("Compiling");
}

#[test]
fn the_skips_of_a_file_that_does_not_compile_once_pruned_are_counted_as_lost() {
    let project = Project::with_main(&format!("{HALF}pub mod clash;"));
    let clash =
        "pub fn f(n: u8) { assert!(n / 2 < 128); let [] = [(); (column!() == 0) as usize]; }";
    project.write("src/clash.rs", clash);
    project.tool("run --prune-all").succeeds();
    let diff = project.tool("diff --exact").succeeds().stdout;
    let added = diff.lines().filter(|line| line.starts_with('+'));
    let pruned_column = added
        .filter_map(|line| line.find("column!"))
        .next()
        .unwrap();
    project.edit("src/clash.rs", "== 0", &format!("== {pruned_column}"));
    project
        .tool("run --pruned")
        .succeeds()
        .prints("4")
        .says("src/clash.rs keeps its checks: it does not compile once rewritten")
        .says("with 1 of 2 skips");
}

#[test]
fn a_file_that_breaks_the_crate_above_once_rewritten_is_left_as_it_is() {
    let with_user = |library: &str, user: &str| {
        let project = Project::with_main(&format!("{user}\n{HALF}"));
        project.write("src/lib.rs", library);
        project
    };
    let steps = "pub const fn step(n: u32) -> u32 { assert!(n < 1 << 30); n + 1 }
        pub const fn advance(to: u32) -> u32 { let mut n = 0; while n < to { n = step(n) } n }";
    let exported = "#[macro_export] macro_rules! small { ($n:expr) => { assert!($n < 9) } }";
    for project in [
        with_user(steps, "pub const FAR: u32 = demo::advance(400_000);"),
        with_user(
            exported,
            "#![forbid(unexpected_cfgs)] pub fn f(n: u8) { demo::small!(n); }",
        ),
    ] {
        let first = project.tool("run --budget 0").succeeds();
        first.says("src/lib.rs has no probes");
        assert_eq!(project.check("half <= n")["evaluations"], 1);
        let second = project.tool("run --budget 0").succeeds();
        second
            .says("src/lib.rs has no probes")
            .never_says("Compiling");
    }

    let recursive = "pub const fn depth(n: u32, v: &[u8]) -> u32 {
        assert!(!v.is_empty()); if n == 0 { 0 } else { depth(n - 1, v) + 1 } }";
    let project = with_user(recursive, "pub const DEEP: u32 = demo::depth(60, &[1]);");
    project.tool("run --prune-all").succeeds();
    let pruned = project.tool("run --pruned").succeeds().prints("4");
    pruned
        .says("src/lib.rs keeps its checks")
        .says("with 1 of 2 skips");
}

#[test]
fn what_a_cache_trimmer_removes_is_made_again() {
    let project = Project::with_main(HALF);
    does_the_main_job(&project, "");
    for part in [
        "marked/units",
        "marked/dumps",
        "pruned/texts",
        "profiled/units",
    ] {
        for folder in [&format!("stages/{part}"), "proofs"] {
            fs::remove_dir_all(project.root.join("target/contract-prof").join(folder)).unwrap();
        }
        does_the_main_job(&project, "");
    }
}

#[test]
fn a_compiler_that_gives_no_mir_still_profiles() {
    let project = Project::with_main(HALF);
    project.tool("run --prune-all").succeeds();
    project.tool("clean").succeeds();
    project.write_script("rustc", "#!/bin/sh\ncase \"$*\" in *-Zmir*) echo no MIR here >&2; exit 1;; esac\nexec rustc \"$@\"\n");
    let tool = |line| {
        Ran::from(
            project
                .command(TOOL, line)
                .env("RUSTC", project.root.join("rustc")),
        )
    };
    tool("run --prune-all").succeeds().prints("4");
    let check = project.check("half <= n");
    assert_eq!(
        (&check["verdict"], &check["evaluations"]),
        (&"unknown".into(), &1.into())
    );
    assert!(
        check["reason"].as_str().unwrap().contains("no MIR here"),
        "{check:#}"
    );
    tool("run --pruned")
        .succeeds()
        .prints("4")
        .says("no MIR here");
    tool("check").exits(1);
}

#[test]
fn overflow_checks_must_agree_only_among_crates_that_are_linked_together() {
    let rule = |tables: &str| {
        let project = Project::with_main(
            "fn f(n: &u8) { assert!(n / 2 < 128); }
            fn main() { f(&std::hint::black_box(1)) }",
        );
        project.write_manifest(&format!("exclude = [\"helper\"]\n{tables}"));
        project.write("build.rs", "fn main() {}");
        project.write_library("helper", "", "");
        project.tool("run --prune-all").succeeds();
        project.check("n / 2 < 128")["rule"].clone()
    };
    let for_build_script = "[build-dependencies]\nhelper.path = \"helper\"\n\
                            [profile.release.build-override]\noverflow-checks = true";
    assert_eq!(rule(for_build_script), "body");
    let linked = "[dependencies]\nhelper.path = \"helper\"\n\
                  [profile.release.package.helper]\noverflow-checks = true";
    assert_ne!(rule(linked), "body");
}
