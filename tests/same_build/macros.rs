//! What procedural macros see and read.

use std::fs;

use crate::project::{HALF, Project, Ran, TOOL};

/// A workspace whose program prints what a procedural macro with this body returns.
fn with_macro(body: &str) -> Project {
    let project =
        Project::with_main(&HALF.replace("let n =", "println!(\"{}\", spy::look!());\n let n ="));
    project.write_manifest("[dependencies]\nspy.path = \"spy\"");
    let source = format!(
        "#[proc_macro]
        pub fn look(_: proc_macro::TokenStream) -> proc_macro::TokenStream {{
            format!(\"{{:?}}\", format!(\"{{:?}}\", {body})).parse().unwrap()
        }}"
    );
    project.write_library("spy", "[lib]\nproc-macro = true", &source);
    project
}

#[test]
fn a_macro_sees_the_real_files_folder_and_environment() {
    let project = with_macro(
        r#"(
            std::fs::read_to_string("src/main.rs").unwrap(),
            std::fs::symlink_metadata("src/main.rs").unwrap().is_file(),
            std::env::current_dir().unwrap(),
            ["LD_PRELOAD", "CONTRACT_PROF_OVERLAY", "RUSTC_BOOTSTRAP"].map(std::env::var_os),
        )"#,
    );
    let checked = project.cargo("run --release").succeeds();
    project.tool("run --prune-all").behaves_as(&checked);
    project
        .tool("run --pruned")
        .behaves_as(&checked)
        .says("with 1 skip");
}

#[test]
fn a_macro_cannot_tell_the_analysis_from_the_build() {
    let project = with_macro(r#"std::env::var_os("RUSTC_BOOTSTRAP").is_some()"#);
    project.write(
        "src/main.rs",
        "fn f(n: usize) { assert!(spy::look!().len() == 4 || n < 2); }
        fn main() { f(std::env::args().count()) }",
    );
    project.tool("run --prune-all").succeeds();
    project.tool("run --pruned -- more").exits(101);
}

#[test]
fn a_macro_that_goes_by_another_program_is_expanded_again() {
    let project = with_macro(
        r#"std::process::Command::new("cat").arg("text").output().unwrap().stdout.len()"#,
    );
    project.write(
        "src/main.rs",
        "fn main() { let length = spy::look!().len(); assert!(length < 2); }",
    );
    project.write("text", "short");
    project.tool("run --prune-all").succeeds();
    assert_eq!(project.check("length < 2")["verdict"], "pruned");
    project.write("text", "ten letters");
    project.tool("run --pruned").exits(101).says("length < 2");
}

#[test]
fn what_a_macro_reads_without_telling_rustc_is_part_of_the_program() {
    let project = with_macro(
        r#"(
            std::fs::read_to_string("data/text").unwrap().len(),
            std::fs::read_dir("data").unwrap().count(),
            std::env::var("SECRET").map_or(0, |it| it.len()),
        )"#,
    );
    project.write(
        "src/main.rs",
        "fn f(n: usize) { assert!(n % spy::look!().len() < 9); }
        fn main() { f(std::env::args().nth(1).unwrap().parse().unwrap()) }",
    );
    // Each change makes one of the three numbers longer, after the proof and before the first build.
    let changes = [("ten letters", 0, ""), ("", 10, ""), ("", 0, "ten letters")];
    for (text, more_files, secret) in changes {
        let _ = fs::remove_dir_all(project.root.join("data"));
        let _ = fs::remove_dir_all(project.root.join("target/contract-prof/pruned"));
        project.write("data/text", "");
        project.tool("run --prune-all -- 1").succeeds();
        assert_eq!(project.checks()[0]["verdict"], "pruned");
        project.write("data/text", text);
        (0..more_files).for_each(|it| project.write(format!("data/{it}"), ""));
        let mut pruned = project.command(TOOL, "run --pruned -- 9");
        Ran::from(pruned.env("SECRET", secret)).exits(101);
    }
}
