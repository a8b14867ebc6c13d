//! Debug checks that are switched on in a release build.

use std::collections::BTreeMap;

use contract_prof_instrument::{Flavour, Gate};

use crate::flavours::COMMON;
use crate::passages;
use crate::workspace::Workspace;

const RELEASE: &[&str] = &["-Cdebug-assertions=no"];

fn with_all_on(mut workspace: Workspace) -> Workspace {
    let checks: Vec<_> = workspace.inventory.checks().map(|check| check.id).collect();
    workspace.inventory.switch_on(checks);
    workspace
}

fn gates(workspace: &Workspace, test: &str) -> BTreeMap<contract_prof_instrument::CheckId, Gate> {
    let gate = Gate {
        test: test.into(),
        after: r#"println!("!")"#.into(),
    };
    let checks = workspace.inventory.checks();
    checks.map(|check| (check.id, gate.clone())).collect()
}

#[test]
fn checks_are_switched_on_and_other_debug_code_is_not() {
    let workspace = with_all_on(passages::workspace(2015));
    let debug = workspace.build(None, &[]);
    let expected = debug
        .words()
        .replace(" development", "")
        .replace(" ?field", "")
        .replace(" ?value", "");
    for flavour in [Flavour::Probed, Flavour::Marked, Flavour::Pruned(&[])] {
        let switched = workspace.build(Some(flavour), RELEASE);
        assert_eq!(switched.words(), expected);
        for name in [
            "fed",
            "if_let",
            "block",
            "in_block",
            "audit",
            "guarded",
            "attribute",
        ] {
            assert_eq!(switched.run(name).panic, debug.run(name).panic);
        }
    }
    let refusal = workspace
        .inventory
        .can_switch_on(workspace.check("audits").id);
    assert_eq!(
        refusal.unwrap_err(),
        "it names `audits`, which a release build lacks"
    );
    let blamed = |line| workspace.inventory.switched_on_at("main.rs", line);
    assert_eq!(blamed(29), [workspace.check("ledger.audit()").id]);
    assert_eq!(blamed(24), []);
}

#[test]
fn a_shut_gate_leaves_the_release_build() {
    let workspace = with_all_on(passages::workspace(2021));
    let gates = gates(&workspace, "false");
    let gated = Flavour::Gated {
        skips: &[],
        gates: &gates,
    };
    for flags in [RELEASE, &[]] {
        let expected = workspace.build(None, flags).words();
        assert_eq!(workspace.build(Some(gated), flags).words(), expected);
    }
}

#[test]
fn an_option_that_is_named_after_debug_assertions_keeps_its_name() {
    let program = r#"mod common; use common::seen;
        fn main() {
            #[cfg(all(debug_assertions, feature = "debug_assertions", more_debug_assertions))]
            { assert!(seen("slow")); }
        }"#;
    let workspace = with_all_on(Workspace::new(2021, &[("main.rs", program), COMMON]));
    let flavour = Flavour::Gated {
        skips: &[],
        gates: &gates(&workspace, "true"),
    };
    let options = [
        r#"--cfg=feature="debug_assertions""#,
        "--cfg=more_debug_assertions",
    ];
    let gated = workspace.build(Some(flavour), &[RELEASE, &options].concat());
    assert_eq!(gated.words(), "?slow !");
}

#[test]
fn the_debug_modes_of_contracts_are_switched_on() {
    let program = r#"mod common; use common::seen;
        #[contracts::debug_requires(seen("contracts"))]
        #[contracts::requires(seen("always"))]
        fn f() {}
        #[anodized::spec(#[cfg(debug_assertions)] requires: seen("anodized"))]
        fn g() {}
        fn main() { f(); g(); }"#;
    let workspace = with_all_on(Workspace::new(2021, &[("main.rs", program), COMMON]));
    let gates = gates(&workspace, "true");
    let flavour = Flavour::Gated {
        skips: &[],
        gates: &gates,
    };
    let gated = workspace.build(Some(flavour), RELEASE);
    assert_eq!(gated.words(), "?contracts ! ?always ?anodized !");
    let debug = workspace.build(None, &[]);
    for name in ["contracts", "anodized"] {
        assert_eq!(gated.run(name).panic, debug.run(name).panic);
    }
}

#[test]
fn a_check_stays_off_if_a_release_build_would_give_it_another_meaning() {
    for (program, reason) in [
        (
            "fn f() { let old = if cfg!(debug_assertions) { g() } else { 0 };
            let next = old + 1; work(); debug_assert!(c == next); }",
            "`next`",
        ),
        (
            "fn f() { #[cfg(debug_assertions)] let old = g(); work();
            #[cfg(debug_assertions)] assert!(c == old); }",
            "`old`",
        ),
        (
            "impl Iterator for S { #[cfg(debug_assertions)] fn last(self) {} }
            fn f() { #[cfg(debug_assertions)] assert!(c.last()); }",
            "`last`",
        ),
        (
            "#[cfg(debug_assertions)] fn is_ok() {} #[cfg(not(debug_assertions))] fn is_ok() {}
            fn f() { #[cfg(debug_assertions)] assert!(c(is_ok())); }",
            "`is_ok`",
        ),
        (
            "#[macro_export] macro_rules! m { () => { debug_assert!(c) } }",
            "exported",
        ),
        (
            "impl S { #[cfg(debug_assertions)] fn is_sorted(&self) {} }
            fn f() { #[cfg(debug_assertions)] assert!(c.is_sorted()); v.is_sorted(); }",
            "`is_sorted`",
        ),
        (
            "fn f() { let x = 1; let c = x; #[cfg(debug_assertions)] assert!(c < 2u8); }",
            "type",
        ),
        (
            "fn f() { move || { #[cfg(debug_assertions)] assert!(c); }; }",
            "captures",
        ),
        (
            "fn f() { let a; match g() { _ => h() } #[cfg(debug_assertions)] assert!(c); }",
            "temporaries",
        ),
        (
            "fn f() { debug_assert!(c == cfg!(debug_assertions)); }",
            "stay false",
        ),
        (
            "use other::cfg; fn f() { if cfg!(debug_assertions) { g().unwrap(); } }",
            "standard",
        ),
        ("fn f() { assert!(c); }", "already"),
    ] {
        let workspace = Workspace::program(program);
        let refusal = workspace.inventory.can_switch_on(workspace.check("c").id);
        assert!(
            refusal.as_ref().is_err_and(|it| it.contains(reason)),
            "{program}: {refusal:?}"
        );
    }
}
