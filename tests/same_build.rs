//! Rustc, macros and the linker see what they see under cargo.

mod macros;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::project::{HALF, Project, Ran, TOOL};

/// Writes down each call that it is given: the folder, the arguments, and the environment.
const SPY: &str = r#"#!/bin/sh
{ echo "folder $PWD"; printf 'argument %s\n' "$@"; env | sed 's/^/variable /'; } > "$CALLS/$$"
exec "$@"
"#;

/// All that may differ in a call of rustc, once the target folders are named alike.
const ALLOWED: &[&str] = &[
    // What rewritten code links to.
    "argument --cfg=contract_prof_",
    "argument --check-cfg=cfg(contract_prof_",
    "argument --extern=contract_prof_",
    // Warnings would quote generated code.
    "argument -Awarnings",
    // Keeps a compiler cache from answering for a rewritten crate.
    "argument --emit=dep-info",
    // Rustc removes these before any macro runs.
    "variable LD_PRELOAD=",
    "variable CONTRACT_PROF_OVERLAY=",
    // A pruned crate reads the values that the analysis saw. The second is the fixture's time stamp.
    "variable OUT_DIR=",
    "variable BUILT_AT=",
    // Of the shell and the jobserver, which differ from run to run.
    "variable CARGO_MAKEFLAGS=",
    "variable _=",
    "variable CALLS=",
];

/// What only a build with probes adds: where profiles go, and what finds call sites.
const ALLOWED_FOR_PROBES: &[&str] = &[
    "variable CONTRACT_PROF_BUILD=",
    "variable CONTRACT_PROF_DIR=",
    "argument -Cstrip=none",
    "argument -Csplit-debuginfo=off",
    "argument -Cdebuginfo=line-tables-only",
    "argument -Clink-arg=-Wl,--build-id",
];

type Calls = BTreeMap<String, BTreeSet<String>>;

/// The calls that compile a crate into `target`, by the crate's hash.
fn calls(project: &Project, program: &str, line: &str, target: &str) -> Calls {
    let folder = tempfile::tempdir().unwrap();
    Ran::from(
        project
            .command(program, line)
            .env("CALLS", folder.path())
            .env("CARGO", env!("CARGO")),
    )
    .succeeds();
    let target = format!("{}/", project.root.join(target).display());
    let read = |entry: fs::DirEntry| {
        let text = fs::read_to_string(entry.path()).unwrap();
        let compiles = text.contains(&target) && !text.contains("-Zunpretty=expanded");
        let text = compiles.then(|| text.replace(&target, "TARGET/"))?;
        let hash = text
            .lines()
            .find(|it| it.starts_with("argument metadata="))?;
        Some((hash.to_owned(), text.lines().map(String::from).collect()))
    };
    let entries = fs::read_dir(folder.path()).unwrap();
    entries.flatten().filter_map(read).collect()
}

#[test]
fn each_call_of_rustc_is_cargos_own_but_for_a_short_list() {
    let project = Project::fixture("awkward");
    project.tool("run --prune-all").succeeds();
    project.tool("clean").succeeds();
    project.write_script("spy", SPY);
    let own = fs::read_to_string(project.root.join(".cargo/config.toml")).unwrap_or_default();
    project.write(
        ".cargo/spy.toml",
        "build.rustc-wrapper = \"./spy\"\nenv.GREETING = \"hello\"",
    );
    assert!(!own.contains("rustc-wrapper"));

    let flags = "--release --config .cargo/spy.toml";
    let expected = calls(&project, env!("CARGO"), &format!("build {flags}"), "target");
    assert!(expected.len() >= 4, "{expected:#?}");
    for (switch, variant, more) in [
        ("", "pruned", &[][..]),
        ("--probed", "probed", ALLOWED_FOR_PROBES),
    ] {
        let target = format!("target/contract-prof/{variant}");
        let ours = calls(&project, TOOL, &format!("build {switch} {flags}"), &target);
        // A published crate may be copied from another variant.
        assert!(ours.len() >= 4, "{ours:#?}");
        let differences = (ours.iter()).flat_map(|(hash, call)| call ^ &expected[hash]);
        let (allowed, others): (Vec<String>, Vec<String>) =
            differences.partition(|line| ALLOWED.iter().chain(more).any(|it| line.starts_with(it)));
        assert!(
            allowed.iter().any(|it| it.contains("LD_PRELOAD")),
            "nothing is {variant}"
        );
        assert_eq!(others, [""; 0], "{variant}");
    }
}

#[test]
fn a_file_that_is_read_as_text_keeps_its_text() {
    let project = Project::with_main(&format!(
        "mod own;\n{}",
        HALF.replace("let n =", "own::print();\n let n =")
    ));
    project.write(
        "src/own.rs",
        r#"macro_rules! text { ($name:ident) => { $name!(concat!("o", "wn.rs")) } }
        pub fn print() { assert!(line!() > 0); println!("{}", text!(include_str)); }"#,
    );
    let checked = project.cargo("run --release").succeeds();
    project.tool("run --prune-all").behaves_as(&checked);
    project
        .tool("run --pruned")
        .behaves_as(&checked)
        .says("with 1 skip");
}

#[test]
fn a_source_that_a_build_script_writes_is_compiled_as_it_is_then() {
    let project = Project::with_main(
        "mod limit;
        fn main() {
            let n = std::env::args().count() % 8;
            assert!(n < limit::LIMIT);
            limit::print();
        }",
    );
    project.write(
        "build.rs",
        r#"fn main() {
            println!("cargo::rerun-if-changed=limit.txt");
            let limit = std::fs::read_to_string("limit.txt").unwrap();
            let print = "pub fn print() { assert!(LIMIT > 0); println!(\"limit {LIMIT}\") }";
            std::fs::write("src/limit.rs", format!("pub const LIMIT: usize = {limit};\n{print}")).unwrap();
        }"#,
    );
    project.write("limit.txt", "10");
    project
        .tool("run --prune-all")
        .succeeds()
        .prints("limit 10")
        .never_says("warning");
    assert_eq!(project.check("LIMIT > 0")["evaluations"], 1);
    assert_eq!(project.check("n < limit::LIMIT")["verdict"], "pruned");
    project.write("limit.txt", "1");
    project.tool("run --pruned").exits(101);
}

#[test]
fn a_crate_is_given_another_stages_variables_only_where_its_script_varies() {
    let main = HALF.replace("let n =", "println!(\"{}\", env!(\"OUT_DIR\"));\n let n =");
    let project = Project::with_main(&format!("const _: &str = env!(\"STAMP\");\n{main}"));
    let pruned_with = |stamp: &str, more: &str| {
        let script = format!(
            "fn main() {{ println!(\"cargo::rustc-env=STAMP={{:?}}\\n{more}\", {stamp}) }}"
        );
        project.write("build.rs", &script);
        project.tool("run --prune-all").succeeds();
        project.tool("run --pruned").succeeds()
    };
    let now = "std::time::SystemTime::now()";
    pruned_with("7", "").prints("/pruned/").says("with 1 skip");
    pruned_with(now, "").prints("/marked/").says("with 1 skip");
    let lent = project.tool("exec --pruned -- cargo run --release");
    lent.prints("/pruned/").says("keeps its checks");
    let linking = pruned_with(now, "cargo::rustc-link-arg=-lm");
    linking.prints("/pruned/").says("keeps its checks");

    let naming = "{ let out = std::env::var(\"OUT_DIR\").unwrap(); std::fs::write(format!(\"{out}/own\"), &out).unwrap() }";
    project.edit(
        "src/main.rs",
        "env!(\"STAMP\")",
        "include_str!(concat!(env!(\"OUT_DIR\"), \"/own\"))",
    );
    pruned_with(naming, "")
        .prints("/pruned/")
        .says("with 1 skip");
}

#[test]
fn the_users_workspace_wrapper_and_relative_linker_paths_apply() {
    let project = Project::with_main(&format!("#![cfg(wrapped)]{HALF}"));
    project.write_script(
        "wrap",
        "#!/bin/sh\nexec \"$@\" --cfg wrapped --check-cfg 'cfg(wrapped)'\n",
    );
    project.write(
        ".cargo/config.toml",
        "[build]\nrustc-workspace-wrapper = \"./wrap\"\nrustflags = [\"-Clink-arg=-Wl,-Map=app.map\"]",
    );
    project
        .tool("run --prune-all")
        .succeeds()
        .never_says("warning");
    fs::remove_file(project.root.join("app.map")).unwrap();
    project.tool("run --pruned").succeeds().says("with 1 skip");
    assert!(project.root.join("app.map").exists());
}

#[test]
fn a_wrapper_whose_flags_change_gets_no_stale_proof() {
    let project = Project::with_main(
        "fn main() {
            let n = 200 * std::env::args().count();
            if n < if cfg!(wide) { 900 } else { 100 } { assert!(n < 100) }
        }",
    );
    project.write_script(
        "wrap",
        "#!/bin/sh\nexec \"$@\" $(cat \"$(dirname \"$0\")/flags\")\n",
    );
    project.write(".cargo/config.toml", "build.rustc-wrapper = \"./wrap\"");
    project.write("flags", "");
    project.tool("run --prune-all").succeeds();
    assert_eq!(project.check("n < 100")["verdict"], "pruned");
    project.write("flags", "--cfg wide");
    project.tool("run --pruned").exits(101).says("n < 100");
}

#[test]
fn a_wrapper_that_drops_the_overlay_costs_the_skips_only_while_it_does() {
    let project = Project::with_main(HALF);
    project.tool("run --prune-all").succeeds();
    project.write_script(
        "wrap",
        "#!/bin/sh\n[ -e drop ] && unset LD_PRELOAD\nexec \"$@\"\n",
    );
    project.write(".cargo/config.toml", "build.rustc-wrapper = \"./wrap\"");
    project.write("drop", "");
    project
        .tool("run --pruned")
        .succeeds()
        .prints("4")
        .says("LD_PRELOAD");
    fs::remove_file(project.root.join("drop")).unwrap();
    project
        .tool("run --pruned")
        .succeeds()
        .says("with 1 skip")
        .never_says("warning");
}

#[test]
fn the_pruned_program_is_the_same_in_any_folder() {
    let [first, second] = [(); 2].map(|()| Project::with_main(HALF));
    let program = |project: &Project| {
        project.tool("run --prune-all").succeeds();
        project.tool("build").succeeds().says("with 1 skip");
        fs::read(
            project
                .root
                .join("target/contract-prof/pruned/release/demo"),
        )
        .unwrap()
    };
    assert!(program(&first) == program(&second));
}

#[test]
fn a_variable_that_a_command_under_exec_sets_reaches_the_program() {
    let project = Project::with_main(&HALF.replace(
        "let n =",
        "println!(\"{:?}\", option_env!(\"TAG\"));\n let n =",
    ));
    project.tool("run --prune-all").succeeds().prints("None");
    project
        .tool("exec --pruned -- env TAG=v2 cargo run --release")
        .succeeds()
        .prints("v2")
        .says("keeps its checks");
}

#[test]
fn exec_profiles_and_ships_through_any_command() {
    let project =
        Project::with_main(&HALF.replace("half <= n", "half <= n, \"only when checked\""));
    project.write_script(
        "script",
        "#!/bin/sh\ncargo run -q --release && cargo run -q --release\n",
    );
    project.tool("exec --prune-all -- ./script").succeeds();
    let check = project.check("half <= n");
    assert_eq!(
        (&check["verdict"], &check["evaluations"]),
        (&"pruned".into(), &2.into())
    );
    let install = "exec --pruned -- cargo install --offline --path . --root ../installed";
    project
        .tool(install)
        .succeeds()
        .never_says("keeps its checks");
    let program = fs::read(project.root.join("../installed/bin/demo")).unwrap();
    assert!(!String::from_utf8_lossy(&program).contains("only when checked"));

    project
        .tool("exec --pruned -- cargo run -- 3")
        .exits(101)
        .says("not built as it was analysed");
    project
        .tool("exec --pruned -- cargo build --target-dir own")
        .succeeds()
        .says("leave the target folder");
}

#[test]
fn a_copy_of_a_workspace_with_its_target_folder_builds_its_own_sources() {
    let (original, copy) = (Project::with_main(HALF), Project::empty());
    original.tool("run --prune-all").succeeds();
    original.tool("run --pruned").succeeds().prints("4");
    let mut command = original.command("cp", "-a .");
    assert!(command.arg(&copy.root).status().unwrap().success());

    copy.write("contract-prof/prune.json", r#"{"format": 2, "builds": []}"#);
    copy.tool("run --prune-all").succeeds();
    copy.edit("src/main.rs", "n / 2", "n + 2");
    copy.tool("run --pruned").exits(101);
    original.tool("run --pruned").succeeds().prints("4");
}
