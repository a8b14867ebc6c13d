//! Sending a call to a hidden entry changes nothing but the check.

use crate::project::{PRUNE_FILE, Project};

#[test]
fn locations_and_inferred_types_stay() {
    let project = Project::with_main(
        "#[track_caller]
        #[inline]
        fn first(v: &[u32]) -> u32 { assert!(v.is_sorted()); v[0] }
        fn careful(v: &[u32]) -> u32 { if v.is_sorted() { first(v) } else { 0 } }
        struct Tag<T>(T);
        impl<T> From<(T, u32)> for Tag<T> {
            fn from(pair: (T, u32)) -> Self { assert!(pair.1 % 7 == 3); Tag(pair.0) }
        }
        fn main() {
            let tag = <Tag<_> as From<(u8, u32)>>::from((200, 10));
            println!(\"{} {}\", tag.0 << 1, careful(std::hint::black_box(&[1, 2])));
            std::hint::black_box::<fn(&[u32]) -> u32>(first)(&[2, 1]);
        }",
    );
    for command in ["run --prune-all", "run --pruned"] {
        let ran = project.tool(command).exits(101).prints("144 1");
        ran.says("panicked at src/main.rs:3:");
    }
    assert_eq!(project.check("v.is_sorted()")["rule"], "site");
}

#[test]
fn a_call_that_means_something_else_in_another_crate_stays() {
    let modules = "#![allow(warnings)]\nmod shared;\nmod util;";
    let main = "fn main() { shared::go(); util::checked(std::env::args().count()); }";
    let project = Project::with_main(&format!("{modules}\nuse util::checked as report;\n{main}"));
    let pointer = "static report: fn(usize) = |_| println!(\"other\");";
    project.write("src/other.rs", &format!("{modules}\n{pointer}\n{main}"));
    project.write("src/shared.rs", "pub fn go() { crate::report(1); }");
    project.write(
        "src/util.rs",
        "pub fn checked(n: usize) { assert!(n < 3); }",
    );
    project.write_manifest("[[bin]]\nname = \"other\"\npath = \"src/other.rs\"");
    project.tool("run --bin demo --prune-all").succeeds();
    project.tool("build --bins").succeeds();
    let other = project.program("target/contract-prof/pruned/release/other", "");
    other.succeeds().prints("other");
}

#[test]
fn a_call_that_tests_replace_with_a_mock_stays() {
    let project = Project::with_main("fn main() {}");
    project.write(
        "src/lib.rs",
        "pub fn real(n: u32) -> u32 { assert!(n < 200); n }
        pub fn mock(n: u32) -> u32 { n + 1000 }
        pub fn mocked(n: u32) -> u32 { #[cfg(test)] let real = mock; real(n % 100) }
        pub fn plain(n: u32) -> u32 { real(n % 50) }
        #[test] fn uses_the_mock() { assert_eq!((mocked(7), plain(7)), (1007, 7)); }",
    );
    project.write(
        "tests/real.rs",
        "#[test] fn real() { assert_eq!(demo::mocked(7), 7); }",
    );
    project.tool("test --prune-all").succeeds();
    project.tool("test --pruned").succeeds();
    let is_skipped = |caller| {
        project
            .read(PRUNE_FILE)
            .contains(&format!("\"caller\": \"{caller}\""))
    };
    assert_eq!(["mocked", "plain"].map(is_skipped), [false, true]);
}
