//! Code that the prover does not see never costs a needed check.

use crate::project::Project;

#[test]
fn another_crate_can_rename_forge_and_track() {
    let project = Project::with_main(include_str!("programs/insider.rs"));
    project
        .write_manifest("exclude = [\"outsider\"]\n[dependencies]\noutsider.path = \"outsider\"");
    project.write_library("outsider", "", include_str!("programs/outsider.rs"));
    let checked = project.cargo("run --release").succeeds().stdout;
    assert_eq!(project.tool("run --prune-all").succeeds().stdout, checked);
    assert_eq!(checked.lines().count(), 4);
    assert_eq!(project.tool("run --pruned").succeeds().stdout, checked);
    assert_eq!(project.check("front.len() <= bytes.len()")["rule"], "body");
}

#[test]
fn a_macro_that_is_taken_for_a_check_keeps_its_value_and_its_declarations() {
    const MACROS: &str = "
        macro_rules! check { ($assert:ident, $n:expr) => { $assert!($n < 100) }; }
        macro_rules! holds { ($it:expr) => { $it }; }
        macro_rules! limited { ($it:expr) => { const LIMIT: usize = 9; if !$it { panic!() } }; }
        const LIMIT: usize = 1;";
    for body in [
        r#"println!("{:?}", [n].map(|it| { check!(holds, it) }));"#,
        r#"check!(limited, n); println!("{LIMIT}");"#,
    ] {
        let main = format!("fn main() {{ let n = std::env::args().count() % 100; {body} }}");
        let project = Project::with_main(&format!("{MACROS}\n{main}"));
        let checked = project.cargo("run").succeeds().stdout;
        for command in ["run --prune-all", "run --pruned"] {
            assert_eq!(project.tool(command).succeeds().stdout, checked, "{body}");
        }
    }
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

#[test]
#[cfg(target_arch = "x86_64")]
fn a_target_feature_that_only_a_nightly_compiler_sets_is_off_for_the_analysis() {
    let project = Project::with_main(
        "fn f(x: u32) { assert!(x % if cfg!(target_feature = \"x87\") { 4 } else { 8 } < 4); }
        fn main() { f(std::env::args().nth(1).unwrap().parse().unwrap()) }",
    );
    project.tool("run --prune-all -- 1").succeeds();
    assert_ne!(project.checks()[0]["verdict"], "pruned");
    project.tool("run --pruned -- 7").exits(101);
}

#[test]
fn a_capture_stays_for_a_debug_check_that_is_on_all_the_same() {
    let project = Project::fixture("even_plus_one");
    project.write(
        "src/main.rs",
        "macro_rules! debug_assert { ($($all:tt)*) => { assert!($($all)*) } }
        #[contracts::debug_ensures(ret == old(x) / 2)]
        fn half(x: usize) -> usize { x.div_ceil(2) }
        fn main() { half(std::env::args().count()); }",
    );
    project.tool("run --prune-all -- even").succeeds();
    project
        .tool("run --pruned")
        .exits(101)
        .says("Post-condition");
}

#[test]
fn generic_code_of_a_member_below_can_forge_a_value() {
    let project = Project::with_main(
        "mod header {
            #[derive(Clone, Copy)]
            pub struct Header(u8);
            impl Header {
                pub fn new() -> Header { Header(1) }
                pub fn check(&self) { assert!(self.0 < 10); }
            }
        }
        fn main() {
            let given = std::env::args().nth(1).map(|it| below::read(it.as_bytes()));
            given.unwrap_or_else(header::Header::new).check();
        }",
    );
    project.write_manifest("[dependencies]\nbelow.path = \"below\"");
    project.write_library(
        "below",
        "",
        "pub fn read<T: Copy>(bytes: &[u8]) -> T { unsafe { bytes.as_ptr().cast::<T>().read() } }",
    );
    project.tool("run --prune-all").succeeds();
    project.tool("run --pruned -- x").exits(101);
}

#[test]
fn a_destructor_is_seen_however_its_crate_is_exported() {
    let counted = "pub fn check(n: usize) { assert!(n < 2); } pub struct Counted(pub usize);
        impl Drop for Counted { fn drop(&mut self) { check(self.0) } }";
    let main = "fn main() { middle::go(); middle::alias::Counted(std::env::args().count()); }";
    for (flag, export) in [
        ("inner", "pub use inner as alias;"),
        ("inner", "pub extern crate inner as alias;"),
        ("alias", "pub use alias;"),
    ] {
        let project = Project::with_main(main);
        project.write_manifest("[dependencies]\nmiddle.path = \"../middle\"");
        project.write_library("../inner", "", counted);
        let dependency =
            format!("[dependencies]\n{flag} = {{ package = \"inner\", path = \"../inner\" }}");
        let source = format!("{export} pub fn go() {{ alias::check(1) }}");
        project.write_library("../middle", &dependency, &source);
        project.tool("run --prune-all").succeeds();
        let reason = project.check("n < 2")["reason"].to_string();
        assert!(!reason.contains("cannot be"), "{export} {reason}");
        project
            .tool("run --pruned -- more")
            .exits(101)
            .says("n < 2");
    }
}

#[test]
fn a_crate_without_mir_runs_code_that_no_call_shows() {
    const CHECKED: &str = "pub fn small(n: u32) { assert!(n < 500) }
        pub struct Loud; impl Default for Loud { fn default() -> Loud { small(777); Loud } }
        pub struct One(u32);
        impl One {
            pub fn new() -> One { One(1) }
            pub fn look(&self) { assert!(self.0 == 1) }
            pub fn touch(&mut self, at: usize) { self.0 = 0; let _ = [1u8][at]; self.0 = 1; }
        }";
    const UNREAD: &str = "use std::{panic::*, process::*};
        pub struct Exit<T>(pub Option<T>);
        impl<T: Default> Termination for Exit<T> { fn report(self) -> ExitCode { T::default(); 0.into() } }
        pub static RUN: fn(&mut dyn FnMut()) = |it| _ = catch_unwind(AssertUnwindSafe(it));
        pub unsafe trait Plain: Sized { type Raw; fn zeroed() -> Self { unsafe { std::mem::zeroed() } } }
        pub fn blank<T: Plain>() -> T::Raw { unsafe { std::mem::zeroed() } }";
    let project = Project::with_main("");
    project.write_manifest(
        "[dependencies]\nchecked.path = \"../checked\"\nunread.path = \"../unread\"",
    );
    project.write_library("../checked", "", CHECKED);
    project.write_library(
        "../unread",
        "",
        &format!("{UNREAD}\n//{}", "x".repeat(1 << 20)),
    );
    for (main, failure) in [
        (
            "fn main() -> Exit<Loud> { small(1); Exit(None) }",
            "n < 500",
        ),
        (
            "fn main() { let mut it = One::new(); RUN(&mut || it.touch(std::env::args().count())); it.look() }",
            "self.0 == 1",
        ),
        (
            "struct Outer(One); unsafe impl Plain for Outer { type Raw = (); } fn main() { Outer::zeroed().0.look() }",
            "self.0 == 1",
        ),
        (
            "struct Tag; unsafe impl Plain for Tag { type Raw = One; } fn main() { blank::<Tag>().look() }",
            "self.0 == 1",
        ),
    ] {
        project.write(
            "src/main.rs",
            &format!("use checked::*; use unread::*; {main}"),
        );
        project.tool("run --prune-all").exits(101).says(failure);
        project.tool("prune --prune-all").succeeds();
        project.tool("run --pruned").exits(101).says(failure);
    }
}

/// A type with an invariant, and a function that repeats a check after a call.
const GUARDED: &str = "#[repr(C)] pub struct One(u32);
    impl One { pub fn new() -> One { One(1) } pub fn look(&self) { assert!(self.0 == 1) } }
    pub fn twice(v: &Vec<u8>, between: &dyn Fn()) { assert!(v[0] == 1); between(); assert!(1 == v[0]); }";

#[test]
fn the_workspaces_unsafe_code_counts_wherever_it_is() {
    let sibling = "pub fn spoil(run: fn(&Vec<u8>, &dyn Fn())) {
        let mut v = vec![1]; let first = v.as_mut_ptr(); run(&v, &|| unsafe { *first = 2 }) }";
    let maker = "pub fn maker<T>() -> unsafe fn() -> T { std::mem::zeroed::<T> }";
    let zeroed = "unsafe { std::mem::zeroed::<One>() }.look()";
    let unread = format!("option_env!(\"RUSTC_BOOTSTRAP\"); {zeroed}");
    let project = Project::with_main("");
    project.write_library("guarded", "", GUARDED);
    project.write_library("../outside", "", maker);
    project.write_manifest("[dependencies]\nguarded.path = \"guarded\"\nsibling.path = \"sibling\"\noutside.path = \"../outside\"");
    for (sibling, main, failure) in [
        (sibling, "sibling::spoil(twice)", "1 == v[0]"),
        (
            "",
            "unsafe { outside::maker::<One>()() }.look()",
            "self.0 == 1",
        ),
        ("", &unread, "self.0 == 1"),
    ] {
        project.write_library("sibling", "", sibling);
        project.write(
            "src/main.rs",
            &format!("use guarded::*; fn main() {{ {main} }}"),
        );
        project.tool("run --prune-all").exits(101).says(failure);
        project.tool("prune --prune-all").succeeds();
        project.tool("run --pruned").exits(101).says(failure);
    }
}

#[test]
fn a_doctest_can_forge_a_value() {
    let project = Project::with_main("fn main() {}");
    project.write("src/lib.rs", GUARDED);
    project.tool("test --prune-all").succeeds();
    assert_eq!(project.check("self.0 == 1")["rule"], "invariant");
    let doctest =
        "//! ```should_panic\n//! unsafe { std::mem::zeroed::<demo::One>() }.look();\n//! ```";
    project.write("src/lib.rs", &format!("{doctest}\n{GUARDED}"));
    project.tool("test --pruned").succeeds().prints("1 passed");
}

#[test]
fn a_crate_without_mir_may_export_a_variant_under_its_siblings_name() {
    let project = Project::with_main(
        "use renaming as _; fn main() { let order = std::cmp::Ordering::Less; assert!(order.is_gt()); }",
    );
    project.write_manifest("[dependencies]\nrenaming.path = \"../renaming\"");
    let export = format!(
        "pub use std::cmp::Ordering::Less as Greater;\n//{}",
        "x".repeat(1 << 20)
    );
    project.write_library("../renaming", "", &export);
    project.tool("run --prune-all").exits(101);
    project.tool("prune --prune-all").succeeds();
    project.tool("run --pruned").exits(101);
}
