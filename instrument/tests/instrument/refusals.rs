//! Skips that could change behaviour are refused, with the reason.

use contract_prof_instrument::{Flavour, Skip, When};
use serde_json::json;

use crate::workspace::{Workspace, in_range};

#[track_caller]
fn assert_refused(workspace: &Workspace, skip: Skip, reason: &str) {
    let refusal = workspace.inventory.can_apply(&skip).unwrap_err();
    assert!(refusal.contains(reason), "{refusal}");
    assert!(workspace.rewrite(Flavour::Pruned(&[skip])).is_empty());
}

#[test]
fn some_checks_are_never_skipped() {
    for (program, reason) in [
        ("#[test] fn t() { assert!(c); }", "test code"),
        ("fn f() { m!(assert!(c)); }", "another macro"),
        ("const _: () = assert!(c);", "compile time"),
        (
            "macro_rules! assert { ($x:ident) => { let Some($x) = $x else { panic!() }; } } fn f() { assert!(c); }",
            "not the standard",
        ),
        ("fn f() { let a; assert_eq!(c, 1) }", "temporaries"),
        (
            "#[macro_export] macro_rules! m { () => { assert!(c) } }",
            "exported",
        ),
        ("#[spec(captures: (a, b) = c)] fn f() {}", "pattern"),
        (
            "macro_rules! m { ($c:expr) => { #[requires($c)] fn f() {} } }",
            "macro variable",
        ),
    ] {
        let workspace = Workspace::program(program);
        assert_refused(&workspace, workspace.skip("c", &[], When::Always), reason);
    }
}

#[test]
fn a_guard_needs_a_plain_parameter_of_the_checks_own_function() {
    let guard = json!([{"parameter": 0, "name": "n", "max": "1"}]);
    for (program, reason) in [
        ("fn f((n, m): (u8, u8)) { assert!(c); }", "plain binding"),
        ("fn f(m: u8) { assert!(c); }", "plain binding"),
        ("fn f(n: u8) { || { assert!(c); }; }", "closure"),
        ("async fn f(n: u8) { assert!(c); }", "async"),
        ("#[instrument] fn f(n: u8) { assert!(c); }", "#[instrument]"),
        (
            "macro_rules! m { () => { fn f(n: u8) { assert!(c); } } }",
            "macro",
        ),
        (
            "#[contract_trait] trait T { fn f(n: u8) { assert!(c); } }",
            "wrapped default",
        ),
    ] {
        let workspace = Workspace::program(program);
        assert_refused(
            &workspace,
            workspace.skip("c", &[], in_range(guard.clone())),
            reason,
        );
    }
}

#[test]
fn a_guard_cannot_smuggle_code() {
    let workspace = Workspace::program("fn f(n: u8) { assert!(c); }");
    for (guard, reason) in [
        (
            json!([{"parameter": 0, "name": "n", "max": "1 || true"}]),
            "not an integer",
        ),
        (
            json!([{"parameter": 0, "name": "n", "access": [{"field": "pop()"}], "max": "1"}]),
            "not the name",
        ),
    ] {
        assert_refused(
            &workspace,
            workspace.skip("c", &[], in_range(guard)),
            reason,
        );
    }
}

#[test]
fn some_functions_get_no_hidden_entry() {
    let caller = "\nfn g() { T::f(); } // call";
    for (callee, reason) in [
        ("#[no_mangle] fn f() { assert!(c); }", "#[no_mangle]"),
        ("fn f() { #![track_caller] assert!(c); }", "inner attribute"),
        (
            "struct S; trait U { declare!(f); } impl U for S { fn f() { assert!(c); } }",
            "track_caller",
        ),
        (
            "struct S; impl dep::Read for S { fn f() { assert!(c); } }",
            "track_caller",
        ),
        (
            "use dep::io; struct S; impl io::Read for S { fn f() { assert!(c); } }",
            "track_caller",
        ),
        (
            "use dep::*; struct S; impl Read for S { fn f() { assert!(c); } }",
            "track_caller",
        ),
        (
            "mod m { trait U {} } use dep::U; struct S; impl U for S { fn f() { assert!(c); } }",
            "track_caller",
        ),
        (
            "macro_rules! m { ($n:ident) => { trait $n { #[track_caller] fn f(); } } }
            m!(Read); struct S; impl Read for S { fn f() { assert!(c); } }",
            "track_caller",
        ),
        (
            "struct S; trait U {} impl U for S { fn f<X>(_: X) { assert!(c); } }",
            "bounds",
        ),
        (
            "struct S<X>(X); trait U {} impl<X> U for S<X> { fn f() { assert!(c); } }",
            "bounds",
        ),
        (
            "struct S; trait U {} impl U for S { fn f(_: impl Sized) { assert!(c); } }",
            "bounds",
        ),
        (
            "struct S; trait U {} impl U for S { fn f() { assert!(c); fn g() {} } }",
            "holds items",
        ),
        (
            "struct S; trait U {} impl U for S { type K = u8; fn f() { assert!(c); impl V for S { type B = Self::K; } } }",
            "holds items",
        ),
        (
            "struct S; trait U {} impl U for S { type K = u8; fn f() { assert!(c); Self::K; } }",
            "named like an associated type",
        ),
        (
            "struct S; trait U {} impl U for S { fn f() { assert!(c); defer!(g()); } }",
            "a macro that may",
        ),
        (
            "struct S; trait U {} impl U for S { fn f() { assert!(c); macro_rules! m { () => {} } } }",
            "holds items",
        ),
        ("extern \"C\" fn f() { assert!(c); }", "ABI"),
        ("fn other() { assert!(c); } fn f() {}", "does not name"),
        (
            "struct S; impl Foreign for S { fn f() { assert!(c); } }",
            "not the workspace's",
        ),
        (
            "struct S; trait U { #[track_caller] fn f(); } impl U for S { fn f() { assert!(c); } }",
            "track_caller",
        ),
        (
            "trait U {} impl U for u8 { fn f() { assert!(c); } }",
            "its type",
        ),
        (
            "struct S; trait U {} impl<X> U<X> for S { fn f() { assert!(c); } }",
            "parameter",
        ),
        (
            "struct S; trait T {} impl T for S { fn f() { assert!(c); } }",
            "names the trait",
        ),
    ] {
        let workspace = Workspace::program(&format!("{callee}{caller}"));
        assert_refused(
            &workspace,
            workspace.skip("c", &["call"], When::Always),
            reason,
        );
    }
}

#[test]
fn a_free_function_that_two_crates_compile_is_ambiguous() {
    let program = "mod shared; fn main() { demo::shared::f(); } // call";
    let files = [
        ("lib.rs", "pub mod shared;"),
        ("main.rs", program),
        ("shared.rs", "pub fn f() { assert!(c); }"),
    ];
    let workspace = Workspace::new(2021, &files);
    assert_refused(
        &workspace,
        workspace.skip("c", &["call"], When::Always),
        "several",
    );
}

#[test]
fn tickets_and_flags_stay_out_of_closures_that_could_keep_them() {
    let workspace = Workspace::program(
        "fn f() { assert!(c); }
        fn g() { || f(); } // inner
        fn h() { g(); } // outer
        fn i() { loop { move || f(); } } // moved",
    );
    assert_refused(
        &workspace,
        workspace.skip("c", &["outer", "inner"], When::Always),
        "closure",
    );
    let scope = When::AfterFirst(workspace.site("moved").scopes[0]);
    assert_refused(
        &workspace,
        workspace.skip("c", &["moved"], scope.clone()),
        "`move`",
    );
    assert_refused(
        &workspace,
        workspace.skip("c", &["inner"], scope),
        "does not enclose",
    );
}
