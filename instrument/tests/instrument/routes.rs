//! Skips that are limited to some calls.

use contract_prof_instrument::{Flavour, Skip, When};

use crate::flavours::COMMON;
use crate::workspace::Workspace;

fn workspace() -> Workspace {
    let (callees, callers) = (
        include_str!("../programs/callees.rs"),
        include_str!("../programs/callers.rs"),
    );
    Workspace::new(2021, &[("lib.rs", callees), ("main.rs", callers), COMMON])
}

fn skips(workspace: &Workspace) -> Vec<Skip> {
    let always: [(_, &[_]); 12] = [
        ("\"recursive\"", &["recursion"]),
        ("\"free\"", &["alias"]),
        ("\"drops\"", &["drops"]),
        ("n > 0", &["constant"]),
        ("\"associated\"", &["associated"]),
        ("\"method\"", &["method"]),
        ("\"provided\"", &["provided"]),
        ("\"wrapped\"", &["wrapped"]),
        ("\"implementation\"", &["implementation"]),
        ("\"implementation\"", &["cast"]),
        ("\"spec\"", &["spec"]),
        ("\"free\"", &["spec", "from spec", "middle"]),
    ];
    let once = ["looped", "closure"].map(|root| {
        workspace.skip(
            "\"free\"",
            &[root, "middle"],
            When::AfterFirst(workspace.site(root).scopes[0]),
        )
    });
    always
        .into_iter()
        .map(|(check, route)| workspace.skip(check, route, When::Always))
        .chain(once)
        .collect()
}

#[test]
fn only_the_calls_on_a_route_skip_the_check() {
    let workspace = workspace();
    let (checked, pruned) = (
        workspace.build(None, &[]),
        workspace.pruned(&skips(&workspace)),
    );
    let drops = "~d ~c ~b ~a";
    let expected = format!(
        "?recursive 1 ?free 2 ?free 3 4 5 ?free 6 {drops} ?drops {drops} ?method ?provided ?provided \
         ?implementation ?provided 7"
    );
    assert_eq!(pruned.words(), expected);
    let effects = |words: String| {
        words
            .split(' ')
            .filter(|word| !word.starts_with('?'))
            .collect::<String>()
    };
    assert_eq!(effects(pruned.words()), effects(checked.words()));
    for failing in ["free", "method", "provided", "implementation"] {
        assert_eq!(
            pruned.run(failing).panic.unwrap(),
            checked.run(failing).panic.unwrap()
        );
    }
    assert_eq!(
        pruned.run("drops").panic.unwrap(),
        r#"main.rs:25 assertion failed: seen("drops")"#
    );
}

#[test]
fn the_wider_of_two_skips_on_one_route_holds() {
    let workspace = workspace();
    let once = When::AfterFirst(workspace.site("looped").scopes[0]);
    let skips =
        [once, When::Always].map(|when| workspace.skip("\"free\"", &["looped", "middle"], when));
    assert!(
        workspace
            .pruned(&skips)
            .words()
            .contains("?free 1 2 ?free 3 4 ?free 5")
    );
}

#[test]
fn a_skip_is_dropped_whole_if_one_of_its_files_is_left_out() {
    let workspace = workspace();
    let skips = [workspace.skip("\"free\"", &["alias"], When::Always)];
    for file in ["main.rs", "lib.rs"] {
        assert!(
            workspace
                .inventory
                .rewrite(Flavour::Pruned(&skips), &[file.to_owned()].into())
                .is_empty()
        );
    }
}

#[test]
fn calls_are_found_by_the_spans_in_marked_mir() {
    let workspace = workspace();
    let mir = workspace.build(Some(Flavour::Marked), &[]).mir();
    let found: Vec<_> = mir
        .lines()
        .filter_map(|line| {
            let (start, end) = line.split_once("+ span: ")?.1.split_once(": ")?;
            let (line, column) = end.split_once(':')?;
            workspace.inventory.site_ending_at(
                start.split(':').next()?,
                line.parse().ok()?,
                column.parse().ok()?,
            )
        })
        .map(|site| site.id)
        .collect();
    for site in workspace.inventory.sites() {
        assert!(found.contains(&site.id), "{site:?}");
    }
}

#[test]
fn routes_work_in_2015() {
    let library = "pub mod a { pub trait T { fn m(&self); } pub struct S;
        impl T for S { fn m(&self) { assert!(false, \"m\"); } } }
        pub fn f() { assert!(1 > 2); }";
    let program = "extern crate demo; mod inner { use demo::a::T; pub fn run() {
        ::demo::f(); // free
        ::demo::a::S.m(); // method
        println!(\"done\"); } } fn main() { inner::run() }";
    let workspace = Workspace::new(2015, &[("lib.rs", library), ("main.rs", program)]);
    let skips = [
        workspace.skip("1 > 2", &["free"], When::Always),
        workspace.skip("false", &["method"], When::Always),
    ];
    assert_eq!(workspace.pruned(&skips).words(), "done");
}

#[test]
fn a_moved_body_keeps_its_messages() {
    let workspace = Workspace::program(
        "struct S;
        impl Iterator for S {
            type Item = u8;
            fn next(&mut self) -> Option<Self::Item> { assert!(matches!(Some(1),Some(2)) && cfg!(unix)); None }
        }
        fn main() {
            S.next(); // call
            println!(\"skipped\");
            S.next();
        }",
    );
    let pruned = workspace
        .pruned(&[workspace.skip("matches", &["call"], When::Always)])
        .run("");
    assert_eq!(pruned.stdout, "skipped\n");
    assert_eq!(pruned.panic, workspace.build(None, &[]).run("").panic);
}

#[test]
fn tickets_are_settled_at_compile_time_and_export_nothing() {
    let library = "fn inner(n: u8) -> u8 { assert!(n != 77); n }
        #[inline(never)] fn middle(n: u8) -> u8 {
            inner(n) // inner
        }
        pub fn proved(n: u8) -> u8 {
            middle(n) // proved
        }
        pub fn checked(n: u8) -> u8 { middle(n) }";
    let program = "fn main() { println!(\"{}\", demo::proved(77)); demo::checked(77); }";
    let workspace = Workspace::new(2021, &[("lib.rs", library), ("main.rs", program)]);
    let skips = [workspace.skip("77", &["proved", "inner"], When::Always)];
    let pruned = workspace.build(Some(Flavour::Pruned(&skips)), &["-O", "--emit=llvm-ir"]);
    let behaviour = pruned.run("");
    assert_eq!((&*behaviour.stdout, behaviour.status), ("77\n", Some(101)));

    let code = pruned.file("demo.ll");
    let defined = Vec::from_iter(code.lines().filter(|line| line.starts_with("define")));
    let exported = defined.iter().filter(|it| !it.contains("internal"));
    assert_eq!(exported.count(), 2, "{defined:#?}");
    let is_left_over = |line: &&str| {
        ["_body", "_entry", "ticket"]
            .iter()
            .any(|it| line.contains(it))
    };
    assert!(!defined.iter().any(is_left_over), "{defined:#?}");
}

#[test]
fn a_function_that_returns_an_opaque_type_can_skip_after_its_first_pass() {
    let program = r#"mod common; use common::seen;
        fn digits() -> impl Iterator<Item = u8> { assert!(seen("digits")); 0..2 }
        fn main() {
            for _ in 0..2 {
                let all = digits(); // call
                println!("{}", all.count());
            }
        }"#;
    let workspace = Workspace::new(2021, &[("main.rs", program), COMMON]);
    let once = When::AfterFirst(workspace.site("call").scopes[0]);
    let pruned = workspace.pruned(&[workspace.skip("digits", &["call"], once)]);
    assert_eq!(pruned.words(), "?digits 2 2");
}
