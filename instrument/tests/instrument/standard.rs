//! A macro that is only named like an assertion is never wrapped.

use contract_prof_instrument::Flavour;

use crate::workspace::Workspace;

#[test]
fn discovery_tells_the_standard_macros_from_others() {
    for (program, is_standard) in [
        ("fn f() { ::core::assert!(c); }", true),
        ("use std::assert as check; fn f() { check!(c); }", true),
        (
            "#[cfg(test)] use other::assert; fn f() { assert!(c); }",
            true,
        ),
        ("use other::{a, b::assert}; fn f() { assert!(c); }", false),
        ("use other::assert as check; fn f() { check!(c); }", false),
        ("fn f() { other::assert!(c); }", false),
        ("macro_rules! m { () => { $crate::assert!(c) } }", false),
        (
            "macro_rules! assert { ($c:expr) => { span!(); } } fn f() { assert!(c); }",
            false,
        ),
    ] {
        let workspace = Workspace::program(program);
        assert_eq!(
            workspace.check("c").unprobed.is_none(),
            is_standard,
            "{program}"
        );
    }
}

#[test]
fn a_crates_own_debug_assert_is_not_taken_to_be_off_in_release() {
    let workspace = Workspace::program(
        "macro_rules! debug_assert { ($c:expr) => { if !$c { panic!() } } }
        fn main() { debug_assert!(1 < 2); }",
    );
    let probed = workspace.build(Some(Flavour::Probed), &["-Cdebug-assertions=no"]);
    assert_eq!(
        probed.probes()[&format!("leave {}", workspace.check("1 < 2").id)],
        1
    );
}

#[test]
fn the_compiler_refuses_what_discovery_cannot_see() {
    let library = "#[macro_export] macro_rules! assert_eq { ($a:expr, $b:expr) => {} }";
    for edition in [2015, 2021] {
        let program = "#[macro_use] extern crate demo; fn main() { assert_eq!(1, 2); }";
        let workspace = Workspace::new(edition, &[("lib.rs", library), ("main.rs", program)]);
        let error = workspace
            .try_build(Some(Flavour::Marked), &[])
            .err()
            .unwrap();
        assert!(error.contains("`assert_eq` is ambiguous"), "{error}");
    }
}
