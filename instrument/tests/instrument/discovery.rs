//! What is found, and where.

use contract_prof_instrument::{CheckId, MAX_FILE_BYTES, MAX_NESTING};

use crate::workspace::{Workspace, write};

/// One line for each check.
fn listing(workspace: &Workspace) -> Vec<String> {
    let lines = workspace.checks().into_iter().map(|check| {
        let unprobed = check
            .unprobed
            .as_ref()
            .map(|reason| format!(" [{reason}]"))
            .unwrap_or_default();
        format!(
            "{} {} {:?} {}{unprobed}",
            check.position.line, check.function, check.kind, check.condition
        )
    });
    lines.collect()
}

#[track_caller]
fn assert_lists(program: &str, expected: &[&str]) {
    assert_eq!(listing(&Workspace::program(program)), expected);
}

#[test]
fn each_condition_is_a_check_on_its_own_line() {
    assert_lists(
        "#[contracts::requires(
            a > 0, // why
            b.iter()
                .all(|x| x > 0), \"described\")]
        #[ensures(ret == old(a) && m!(old(b)) && x.old(c))]
        fn f() { assert_eq!(g::<A, B>(), 2, \"message\"); }",
        &[
            "2 f Requires a > 0",
            "3 f Requires b.iter().all(|x| x > 0)",
            "5 f Capture a",
            "5 f Ensures ret == old(a) && m!(old(b)) && x.old(c)",
            "6 f Assert g::<A, B>() == 2",
        ],
    );
}

#[test]
fn an_invariant_is_two_checks_for_each_method_that_takes_self() {
    assert_lists(
        "mod m { #[invariant(ok)] impl T for S { fn new() {} fn get(&self) {} } }",
        &[
            "1 m::<S as T>::get InvariantEntry ok",
            "1 m::<S as T>::get InvariantExit ok",
        ],
    );
}

#[test]
fn a_capture_serves_the_exit_checks_that_mention_it() {
    let workspace = Workspace::program(
        "#[spec(requires: n > 0, captures: n = zero, ensures: [|r| r > n, other])] fn f() {}",
    );
    assert_eq!(
        workspace.check("zero").serves,
        [workspace.check("r > n").id]
    );
}

#[test]
fn what_cannot_be_probed_is_listed_with_the_reason() {
    assert_lists(
        "const fn f() { assert!(a); }
        static S: Lazy = Lazy::new(|| assert!(b));
        fn g() { const { assert!(c) }; assert!({ assert!(d); true }); }
        cfg_if! { if #[cfg(unix)] { #[requires(e)] fn h() {} } }
        macro_rules! inner { () => { assert!(f) } }
        macro_rules! outer { () => { inner!(); fn i() { assert!(g) } const J: S = S { a: 1 }.b({ assert!(h) }); } }
        const K: () = outer!();
        #[spec(maintains: i)] struct L;
        #[shown] mod m { fn n() { assert!(j) } } #[shown] fn o() { assert!(k) } #[tokio::main] async fn p() { assert!(l) }
        macro_rules! passed { (#[$given:meta]) => { #[$given] fn q() { assert!(m) } } }",
        &[
            "1 f Assert a",
            "2 S Assert b",
            "3 g Assert c [it runs at compile time]",
            "3 g Assert d [it is inside another check, whose message quotes it]",
            "3 g Assert { assert!(d); true }",
            "4 h Requires e [it is in the arguments of another macro, which may quote them]",
            "5 inner! Assert f",
            "6 outer! Assert h [it runs at compile time]",
            "6 outer!::i Assert g",
            "8 L InvariantEntry i [it belongs to a type or a loop, and not to a function]",
            "8 L InvariantExit i [it belongs to a type or a loop, and not to a function]",
            "9 m::n Assert j [it is under an attribute macro, which may quote it]",
            "9 o Assert k [it is under an attribute macro, which may quote it]",
            "9 p Assert l",
            "10 passed!::q Assert m [it is under an attribute macro, which may quote it]",
        ],
    );
}

#[test]
fn a_call_under_an_attribute_macro_is_never_rewritten() {
    let workspace = Workspace::program(
        "fn low(n: u8) { assert!(n < 9) }
        fn plain() { low(1) }
        #[shown] fn quoted() { low(2); println!(\"{:?}\", low(3)) }
        #[shown] impl S { fn method() { low(4) } }",
    );
    let lines = workspace.inventory.sites().map(|it| it.position.line);
    assert_eq!(Vec::from_iter(lines), [2]);
}

#[test]
fn other_crates_attributes_are_not_contracts() {
    assert_lists(
        r#"#[post("/a")] fn a() {} #[post("/b", data = "<b>")] fn b() {} #[contract(name)] fn c() {}"#,
        &[],
    );
}

#[test]
fn test_code_is_flagged() {
    let program = "#[cfg(test)] mod outer; mod inner;
        #[tokio::test] async fn a() { assert!(yes1); }
        #[cfg(all(test, unix))] impl S { fn b() { assert!(yes2); } }
        #[cfg(any(test, unix))] fn c() { assert!(no1); #[cfg(test)] assert!(yes3); }
        #[cfg(not(test))] fn d() { assert!(no2); }";
    let files = [
        ("main.rs", program),
        ("outer.rs", "fn e() { assert!(yes4); }"),
        ("inner.rs", "#![cfg(test)] fn f() { assert!(yes5); }"),
    ];
    let workspace = Workspace::new(2021, &files);
    assert_eq!(workspace.checks().len(), 7);
    for check in workspace.checks() {
        assert_eq!(
            check.in_test_code,
            check.condition.starts_with("yes"),
            "{check:?}"
        );
    }
}

#[test]
fn modules_are_found_where_rustc_looks() {
    let root = r#"mod a; mod b; mod inline { mod c; } #[path = "x/y.rs"] mod d; mod missing;
        #[cfg_attr(unix, path = "unix.rs")] mod system;
        cfg_if! { if #[cfg(unix)] { mod e; } } include!("x/included.rs");"#;
    let declaring = [
        ("main.rs", root),
        (
            "a.rs",
            r#"mod f; #[path = "g.rs"] mod g; mod h { #[path = "i.rs"] mod i; }"#,
        ),
        ("b/mod.rs", r#"mod j; #[path = "../main.rs"] mod cycle;"#),
        ("x/y.rs", "mod k;"),
    ];
    let leaves = [
        "inline/c.rs",
        "unix.rs",
        "system.rs",
        "e.rs",
        "x/included.rs",
        "a/f.rs",
        "g.rs",
        "a/h/i.rs",
        "b/j.rs",
        "x/k.rs",
    ];
    let mut files = [
        &declaring[..],
        &leaves.map(|path| (path, "fn f() { assert!(c); }")),
    ]
    .concat();
    let workspace = Workspace::new(2021, &[&files[..], &[("stray.rs", "")]].concat());
    files.sort();
    assert_eq!(workspace.inventory.files().collect::<Vec<_>>(), files);
    assert!(
        workspace
            .checks()
            .iter()
            .any(|check| check.function == "a::h::i::f")
    );

    assert!(workspace.inventory.is_current(workspace.root()));
    write(&workspace.root().join("missing.rs"), "");
    assert!(!workspace.inventory.is_current(workspace.root()));
}

#[test]
fn an_edit_makes_the_inventory_stale() {
    let workspace = Workspace::program("fn main() {}");
    write(&workspace.root().join("main.rs"), "fn main() { }");
    assert!(!workspace.inventory.is_current(workspace.root()));
}

#[test]
fn ids_survive_edits_elsewhere_and_formatting() {
    let ids = |program| -> Vec<CheckId> {
        Workspace::program(program)
            .checks()
            .iter()
            .filter(|check| check.function == "f")
            .map(|check| check.id)
            .collect()
    };
    let before = ids("fn f() {\nassert!(a>1);\nassert!(a>1); }");
    assert_eq!(
        before,
        ids(
            "fn g() { assert!(a > 1); }\r\nfn f() {\r\nlet b;\nassert!(a > 1);\nassert!(\na > 1); }"
        )
    );
    assert_ne!(before[0], before[1]);
}

#[test]
fn syntax_that_only_2015_allows_hides_no_check() {
    let program = "impl<T> S<T> { fn f(&self, g: &Fn(u8)) { let async = 1; assert!(a); } }";
    assert_eq!(
        listing(&Workspace::new(2015, &[("main.rs", program)])),
        ["1 S::f Assert a"]
    );
}

#[test]
fn a_file_that_cannot_be_read_is_a_warning_and_the_rest_go_on() {
    let deep = format!("fn f() {}{}", "{".repeat(100_000), "}".repeat(100_000));
    let files = [
        ("main.rs", "mod deep; mod broken; fn f() { assert!(a); }"),
        ("deep.rs", &deep),
        ("broken.rs", "\nfn f() { \""),
    ];
    let workspace = Workspace::new(2021, &files);
    let warnings: Vec<_> = workspace
        .inventory
        .warnings()
        .iter()
        .map(|each| format!("{}: {}", each.file, each.message))
        .collect();
    assert!(
        matches!(&warnings[..], [deep, broken] if deep.contains("more than 256 deep") && broken.contains("line 2")),
        "{warnings:?}"
    );
    assert_eq!(workspace.checks().len(), 1);
}

#[test]
fn long_chains_do_not_overflow_the_stack() {
    let brackets = format!(
        "{}1{}",
        "(".repeat(MAX_NESTING - 1),
        ")".repeat(MAX_NESTING - 1)
    );
    let mut expressions = vec![brackets];
    for (start, link, end) in [
        ("", "!", "a"),
        ("", "a + ", "a"),
        ("", "|a, b| ", "a"),
        ("", "if a {} else ", "{}"),
        ("a as ", "&", "T"),
        ("", "return ", "a"),
    ] {
        expressions.extend(
            [3900 / link.split(' ').count(), 50_000]
                .map(|count| format!("{start}{}{end}", link.repeat(count))),
        );
    }
    expressions.extend(
        [900, 50_000].map(|count| format!("a as {}T{}", "A<B, ".repeat(count), ">".repeat(count))),
    );
    for expression in expressions {
        assert_lists(
            &format!("fn f() {{ {expression}; assert!(a); }}"),
            &["1 f Assert a"],
        );
    }
}

#[test]
fn a_file_past_the_size_limit_is_a_warning() {
    let workspace = Workspace::program(&" ".repeat(MAX_FILE_BYTES as usize + 1));
    assert!(
        workspace.inventory.warnings()[0]
            .message
            .contains("larger than 32 MiB")
    );
}

#[test]
fn a_function_is_found_by_its_path_unless_that_is_ambiguous() {
    let workspace = Workspace::program(
        "#[cfg(unix)] fn twice() {} #[cfg(windows)] fn twice() {}\nmod m { impl S { fn f() {} } }",
    );
    let line = |path| {
        Some(
            workspace
                .inventory
                .position_of_function(path, "main.rs")?
                .line,
        )
    };
    assert_eq!(["m::S::f", "twice", "f"].map(line), [Some(2), None, None]);
}
