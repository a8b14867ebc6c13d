//! The hardened build is the release build, plus checks.

mod planning;

use serde_json::Value;

use crate::project::Project;

const PLAN: &str = "contract-prof/harden.json";
const PROGRAM: &str = "target/contract-prof/hardened/release/demo";

/// A comment after each check says what must become of it.
const DEBUG_STATE: &str = include_str!("programs/debug_state.rs");
const DEBUG_POINTERS: &str = include_str!("programs/debug_pointers.rs");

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

/// Whether a check may be switched on, whatever it costs.
fn is_safe(check: &Value) -> bool {
    !check["mode_reason"].as_str().unwrap().contains("switch")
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
            assert_eq!(
                is_safe(check),
                mode == "on",
                "{text}\n{}",
                check["mode_reason"]
            );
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
    let is_safe_with = |visibility, export| {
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
        is_safe(&project.check("level == 1"))
    };
    assert!(is_safe_with("", "pub"));
    assert!(!is_safe_with("pub", "pub"));
    assert!(!is_safe_with("", "#[unsafe(no_mangle)] pub extern \"C\""));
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
    project.write_library(
        "below",
        "",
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
fn a_dependency_is_compared_by_its_texts_and_with_a_script_that_sees_debug_assertions() {
    let main = "const MODE: &str = below::MODE;
        fn main() {
            debug_assert!(MODE == \"test\"); //~ off
            debug_assert!(below::is_tracking()); //~ off
            debug_assert!(below::constant() == 7); //~ on
        }";
    let project = with_helpers(main, "fn main() {}");
    let more = "#[cfg(debug_assertions)] pub const MODE: &str = \"test\";
        #[cfg(not(debug_assertions))] pub const MODE: &str = \"prod\";
        pub fn is_tracking() -> bool { cfg!(track) }\npub fn mode";
    project.edit("below/src/lib.rs", "pub fn mode", more);
    let script = "fn main() { if std::env::var(\"CARGO_CFG_DEBUG_ASSERTIONS\").is_ok() { println!(\"cargo::rustc-cfg=track\") } }";
    project.write("below/build.rs", script);
    keeps_the_promise(&project);

    project.write(
        ".cargo/config.toml",
        "profile.dev.package.below.debug-assertions = false",
    );
    project.tool("run --hardened").succeeds();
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
    for (items, length) in [
        ("enum E { A, #[cfg(debug_assertions)] B, C } const fn at(e: E) -> usize { e as usize }", "at(E::C)"),
        ("trait T { type A; } const fn size<X: T>() -> usize { size_of::<X::A>() }
        impl T for u8 { #[cfg(debug_assertions)] type A = u16; #[cfg(not(debug_assertions))] type A = u8; }", "size::<u8>()"),
        ("#[repr(C)] struct T { #[cfg(debug_assertions)] a: u16, b: u8 }", "std::mem::offset_of!(T, b)"),
        ("#[cfg(debug_assertions)] const K: &std::ffi::CStr = c\"\\x02\";
        #[cfg(not(debug_assertions))] const K: &std::ffi::CStr = c\"\\x01\";", "K.to_bytes()[0] as usize"),
    ] {
        let items = format!("mod m {{ {items} pub struct S([u8; 1 + {length}]); }}");
        program(&items, "size_of::<m::S>() == 3", "off");
    }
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
fn a_check_that_breaks_the_link_is_given_up() {
    let main = "struct Guard;
        impl Drop for Guard { fn drop(&mut self) { extern \"C\" { fn may_panic() -> !; } unsafe { may_panic() } } }
        fn main() { let n = std::env::args().count(); let guard = Guard; demo::test(n); std::mem::forget(guard); }";
    let project = Project::with_main("fn main() { demo::test(1) }");
    project.write(
        "src/lib.rs",
        "#[inline] pub fn test(n: usize) { debug_assert!(n < 9); }",
    );
    project.tool("harden --budget 0").succeeds();
    edit_plan(&project, |_| "on".into());
    project.write("src/main.rs", main);
    let hardened = project.tool("run --hardened").succeeds();
    hardened.says("src/lib.rs is not hardened");
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn a_gate_works_where_nothing_has_set_up_thread_local_storage() {
    let project = Project::with_main("fn main() {}\nfn test(n: u32) { debug_assert!(n != 7); }");
    project.tool("harden --budget 0").succeeds();
    project.write("src/main.rs", include_str!("programs/freestanding.rs"));
    project.write_manifest("[profile]\ndev.panic = \"abort\"\nrelease.panic = \"abort\"");
    let flags = r#"["-Clink-arg=-nostartfiles", "-Crelocation-model=static", "-Ctarget-feature=+crt-static"]"#;
    project.write(".cargo/config.toml", &format!("build.rustflags = {flags}"));
    project.tool("run --hardened").exits(101);
}

#[test]
fn a_version_of_a_crate_may_be_chosen_by_profile() {
    let project = Project::with_main(
        "#[cfg(debug_assertions)] use one as chosen; #[cfg(not(debug_assertions))] use two as chosen;
        fn main() {
            let _ = (one::version(), two::version());
            debug_assert!(chosen::version() == 1); //~ off
        }",
    );
    let mut manifest = "[dependencies]\n".to_owned();
    for (version, name) in [(1, "one"), (2, "two")] {
        let (folder, source) = (
            format!("../{name}"),
            format!("pub fn version() -> u8 {{ {version} }}"),
        );
        project.write_library(&folder, &format!("version = \"{version}.0.0\""), &source);
        project.edit(&format!("{folder}/Cargo.toml"), name, "same");
        manifest += &format!("{name} = {{ package = \"same\", path = \"{folder}\" }}\n");
    }
    project.write_manifest(&manifest);
    keeps_the_promise(&project);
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
