//! The hardened build is the release build, plus checks.

use serde_json::Value;

use crate::project::Project;

const PLAN: &str = "contract-prof/harden.json";
const PROGRAM: &str = "target/contract-prof/hardened/release/demo";

/// A comment after each check says what must become of it.
const DEBUG_STATE: &str = include_str!("programs/debug_state.rs");
const DEBUG_POINTERS: &str = include_str!("programs/debug_pointers.rs");
const LEDGER: &str = include_str!("programs/ledger.rs");

fn plan(project: &Project) -> Value {
    serde_json::from_str(&project.read(PLAN)).unwrap()
}

/// Gives every check of the plan the setting that `choose` picks by its condition.
fn edit_plan(project: &Project, choose: impl Fn(&str) -> Value) {
    let mut plan = plan(project);
    for entry in plan["checks"].as_array_mut().unwrap() {
        entry["setting"] = choose(entry["condition"].as_str().unwrap());
    }
    project.write(PLAN, &plan.to_string());
}

/// Holds the modes against the comments in `src/main.rs`, and then switches everything on.
fn keeps_the_promise(project: &Project) {
    let release = project.cargo("run --quiet --release").succeeds();
    project.cargo("run --quiet").succeeds();
    project
        .tool("harden --budget 0")
        .succeeds()
        .behaves_as(&release);
    let checks = project.checks();
    for (line, text) in (1..).zip(project.read("src/main.rs").lines()) {
        if let Some((_, mode)) = text.split_once("//~ ") {
            let is_it = |it: &&Value| it["line"] == line && it["macro"].is_string();
            let check = checks.iter().find(is_it).unwrap();
            let is_unsafe = check["mode_reason"].as_str().unwrap().contains("switch");
            assert_eq!(is_unsafe, mode == "off", "{text}\n{}", check["mode_reason"]);
        }
    }
    edit_plan(project, |_| "on".into());
    let hardened = project.tool("run --hardened").behaves_as(&release);
    hardened.says("stays off");
    project.tool("check").exits(1).says("stays off");
}

#[test]
fn a_check_with_an_effect_or_on_debug_state_stays_off_whatever_the_plan_says() {
    let project = Project::with_main(DEBUG_STATE);
    keeps_the_promise(&project);
    // Each is counted, though it is not evaluated.
    assert_eq!(project.check("self.count()")["evaluations"], 1);
    assert_eq!(project.check("self.count()")["mode"], "off");
}

#[test]
fn a_check_that_upsets_a_count_of_owners_stays_off() {
    keeps_the_promise(&Project::with_main(include_str!(
        "programs/debug_owners.rs"
    )));
}

#[test]
fn debug_code_is_followed_to_panics_and_exits() {
    keeps_the_promise(&Project::with_main(include_str!(
        "programs/debug_endings.rs"
    )));
}

#[test]
fn an_unseen_user_may_pass_a_constant_of_the_library_back_to_it() {
    let project = Project::with_main("fn main() { demo::half(std::hint::black_box(8)); }");
    project.write(
        "src/lib.rs",
        "pub const STEP: u32 = if cfg!(debug_assertions) { 2 } else { 3 };
        pub fn half(n: u32) -> u32 { debug_assert!(n % 2 == 0); n / 2 }",
    );
    project.write(
        "tests/step.rs",
        "#[test] fn step() { demo::half(demo::STEP); }",
    );
    project.tool("harden --budget 0 --overhead 100").succeeds();
    edit_plan(&project, |_| "on".into());
    project.tool("build --hardened").says("1 debug check on");
    let tested = project.tool("exec --hardened -- cargo test --release --test step");
    tested.succeeds().says("stays off");
}

#[test]
fn an_unseen_user_may_read_the_fields_that_it_is_shown() {
    let mode_with = |visibility, export| {
        let project = Project::with_main("fn main() { demo::start(std::hint::black_box(1)); }");
        let library = format!(
            "#[repr(C)] pub struct Options {{ {visibility} level: u32 }}
            {export} fn defaults() -> Options {{ Options {{ level: cfg!(debug_assertions) as u32 }} }}
            {export} fn start(level: u32) {{ debug_assert!(level == 1); }}"
        );
        project.write("src/lib.rs", &library);
        project
            .tool("harden --budget 0 --overhead 100 --exec -- cargo run --release")
            .succeeds();
        project.check("level == 1")["mode"].clone()
    };
    assert_eq!(mode_with("", "pub"), "on");
    assert_eq!(mode_with("pub", "pub"), "off");
    assert_eq!(
        mode_with("", "#[unsafe(no_mangle)] pub extern \"C\""),
        "off"
    );
}

#[test]
fn debug_code_is_followed_past_a_caught_panic() {
    keeps_the_promise(&Project::with_main(include_str!(
        "programs/debug_caught.rs"
    )));
}

#[test]
fn declarations_and_functions_that_give_the_same_are_compared() {
    keeps_the_promise(&Project::with_main(include_str!(
        "programs/debug_declarations.rs"
    )));
}

#[test]
fn what_only_fails_sooner_in_a_debug_build_is_no_debug_code() {
    keeps_the_promise(&Project::with_main(include_str!(
        "programs/debug_branches.rs"
    )));
}

#[test]
fn debug_code_is_seen_behind_calls_that_do_not_resolve_and_types_that_are_not_known() {
    let project = Project::with_main("");
    for scenario in include_str!("programs/debug_unknowns.rs").split("\n// ---\n") {
        project.write("src/main.rs", scenario);
        keeps_the_promise(&project);
    }
}

#[test]
fn the_debug_clauses_of_contracts_are_switched_on() {
    let project = Project::with_main(include_str!("programs/debug_clauses.rs"));
    project.write_manifest(
        "[dependencies]\ncontracts = \"=0.6.11\"\n\
         anodized = { version = \"=0.8.0\", default-features = false }",
    );
    project.write(
        ".cargo/config.toml",
        "build.rustflags = [\"--cfg=anodized_panic\"]",
    );
    project.tool("harden --budget 0").succeeds();
    edit_plan(&project, |_| "on".into());
    project.tool("build --hardened").succeeds();
    project.program(PROGRAM, "").succeeds();
    for (fault, message) in [
        ("a", "n != 2"),
        ("a b", "precondition"),
        ("a b c", "n != 4"),
    ] {
        project.program(PROGRAM, fault).exits(101).says(message);
    }
}

#[test]
fn a_members_generic_check_is_on_whatever_the_profiles_and_flags_say() {
    let main =
        "fn main() { let n = std::env::args().count() + 1; demo::is(n, below::constant().into()) }";
    let project = with_helpers(main, "fn main() {}");
    project.edit("below/src/lib.rs", "7", "std::hint::black_box(1) + 1");
    project.write(
        "src/lib.rs",
        "pub fn is<T: PartialEq>(a: T, b: T) { debug_assert!(a == b); }",
    );
    project.write_manifest(
        "[dependencies]\nbelow.path = \"below\"\n\
         [profile.dev.package.\"below@0.0.0\"]\nopt-level = 1\n\
         [profile.release.package.below]\noverflow-checks = true",
    );
    project.write(
        ".cargo/config.toml",
        "build.rustflags = [\"-Cdebug-assertions=off\"]",
    );
    project.tool("harden --budget 0").succeeds();
    edit_plan(&project, |_| "on".into());
    project
        .tool("run --hardened -- more")
        .exits(101)
        .says("a == b");

    let refusal = "#[cfg(debug_assertions)] compile_error!(\"only for release\"); fn main";
    project.edit("src/main.rs", "fn main", refusal);
    project
        .tool("run --hardened -- more")
        .succeeds()
        .says("only for release");
}

/// A package whose build script and dependency go by the profile.
fn with_helpers(main: &str, script: &str) -> Project {
    let project = Project::with_main(main);
    project.write("build.rs", script);
    project.write_manifest("[dependencies]\nbelow.path = \"below\"");
    project.write(
        "below/Cargo.toml",
        "[package]\nname = \"below\"\nedition = \"2021\"\n",
    );
    project.write(
        "below/src/lib.rs",
        "pub fn mode() -> u8 { cfg!(debug_assertions).into() }\npub fn constant() -> u8 { 7 }\n",
    );
    project
}

#[test]
fn debug_code_is_seen_through_pointers_declarations_dependencies_and_build_scripts() {
    let script = include_str!("programs/debug_script.rs");
    keeps_the_promise(&with_helpers(DEBUG_POINTERS, script));
}

#[test]
fn debug_code_is_seen_where_no_call_names_it() {
    let project = with_helpers(include_str!("programs/debug_callees.rs"), "fn main() {}");
    let asker = "pub fn asker() -> impl Fn() -> bool { || cfg!(debug_assertions) }\npub fn mode";
    project.edit("below/src/lib.rs", "pub fn mode", asker);
    keeps_the_promise(&project);
}

#[test]
fn constants_in_twin_statics_declarations_and_assembly_are_compared() {
    let project = Project::with_main("");
    let program = |items: &str, condition: &str, mode: &str| {
        let source = format!(
            "const N: usize = if cfg!(debug_assertions) {{ 8 }} else {{ 2 }};\n{items}\n\
             fn main() {{\ndebug_assert!({condition}); //~ {mode}\n}}"
        );
        project.write("src/main.rs", &source);
        keeps_the_promise(&project);
    };
    program(
        "macro_rules! lazily { ($value:expr) => {{\n\
         static IT: std::sync::LazyLock<usize> = std::sync::LazyLock::new(|| $value); *IT }} }\n\
         fn sum() -> usize { lazily!(1) + lazily!(N) }",
        "sum() == 9",
        "off",
    );
    program("struct Padded([u8; N]);", "size_of::<Padded>() == 8", "off");
    program(
        "enum Tag { First = N as isize, Second }",
        "std::hint::black_box(Tag::Second) as u8 == 9",
        "off",
    );
    program(
        "extern \"C\" { static BYTE: u8; }\n\
         std::arch::global_asm!(\".data\", \"BYTE: .byte {}\", \".globl BYTE\", \".text\", const N);",
        "unsafe { BYTE } == 8",
        "off",
    );
}

#[test]
fn a_shared_library_and_a_check_that_fails_in_a_constant_do_not_stop_the_build() {
    let main = "const N: u8 = below::one(cfg!(debug_assertions) as u8);\n\
                fn main() { debug_assert!(std::env::args().count() == 1); println!(\"{N}\"); }";
    let project = with_helpers(main, "fn main() {}");
    let one = "pub const fn one(n: u8) -> u8 { debug_assert!(n == 1); n }";
    project.write("below/src/lib.rs", one);
    project.edit(
        "below/Cargo.toml",
        "[package]",
        "[lib]\ncrate-type = [\"dylib\"]\n[package]",
    );
    let release = project.cargo("run --quiet --release").succeeds();
    project.tool("harden --budget 0").behaves_as(&release);
    assert_eq!(project.check("n == 1")["mode"], "off");
}

#[test]
fn a_crate_that_cannot_be_read_keeps_every_check_off() {
    let main = "fn main() { debug_assert!(below::constant() == 7); }";
    let project = with_helpers(main, "fn main() {}");
    let reads_it = "pub const B: Option<&str> = option_env!(\"RUSTC_BOOTSTRAP\"); pub fn mode";
    project.edit("below/src/lib.rs", "pub fn mode", reads_it);
    let hardening = project.tool("harden --budget 0").succeeds();
    hardening.says("`below`").says("has 0 of 1");
}

#[test]
fn a_check_that_would_change_a_type_stays_off() {
    keeps_the_promise(&Project::with_main(include_str!("programs/debug_types.rs")));
}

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
    let project = Project::with_main(include_str!("programs/repeated.rs"));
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
