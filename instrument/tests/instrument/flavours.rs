//! Each dialect's program, built in every flavour.
//!
//! Conditions call `seen(NAME)`, which prints `?NAME` and fails if NAME is the program's argument.
//! So the output shows which checks ran, and any of them can be made to fail.

use contract_prof_instrument::{Check, CheckKind, Flavour, When};
use serde_json::json;

use crate::workspace::{Workspace, always, in_range};

pub const COMMON: (&str, &str) = ("common.rs", include_str!("../programs/common.rs"));
const ASSERTS: &str = include_str!("../programs/asserts.rs");
const CONTRACTS: &str = include_str!("../programs/contracts.rs");
const ANODIZED: &str = include_str!("../programs/anodized.rs");

fn workspace(edition: u16, program: &str) -> Workspace {
    Workspace::new(edition, &[("main.rs", program), COMMON])
}

fn is_named(check: &Check, names: &[&str]) -> bool {
    names
        .iter()
        .any(|name| check.condition.contains(&format!("seen(\"{name}\")")))
}

/// The `inactive` checks are compiled out, and the unchecked flavour prints only `rest`.
fn assert_flavours_agree(workspace: &Workspace, flags: &[&str], inactive: &[&str], rest: &str) {
    let checked = workspace.build(None, flags);
    let probed = workspace.build(Some(Flavour::Probed), flags);
    let marked = workspace.build(Some(Flavour::Marked), flags);
    let words = checked.words();
    for argument in words
        .split(' ')
        .filter_map(|word| word.strip_prefix('?'))
        .chain([""])
    {
        assert_eq!(probed.run(argument), checked.run(argument));
        assert_eq!(marked.run(argument), checked.run(argument));
    }

    let (probes, mir) = (probed.probes(), marked.mir());
    for check in workspace.checks() {
        let is_active = !is_named(check, inactive);
        let count = |what| {
            probes
                .get(&format!("{what} {}", check.id))
                .copied()
                .unwrap_or(0)
        };
        assert_eq!(
            count("enter") > 0,
            is_active && check.unprobed.is_none(),
            "{check:?}"
        );
        assert_eq!(count("enter"), count("leave"), "{check:?}");
        let is_marked = mir.contains(&format!("begin(const {}_u64)", check.id.0));
        assert_eq!(
            is_marked,
            is_active && check.unprobed.is_none(),
            "{check:?}"
        );
    }
    assert_eq!(
        workspace.build(Some(Flavour::Unchecked), flags).words(),
        rest
    );
}

fn assert_asserts_agree(edition: u16, program: &str, flags: &[&str], inactive: &[&str]) {
    let workspace = workspace(edition, program);
    let rest = r#"~local 4 "assert!(seen(\"quoted\"))""#;
    assert_flavours_agree(&workspace, flags, inactive, rest);
}

#[test]
fn asserts_behave_alike_in_2015() {
    assert_asserts_agree(2015, ASSERTS, &[], &["configured_out"]);
}

#[test]
fn asserts_behave_alike_in_release_with_a_byte_order_mark_and_crlf() {
    let program = format!("\u{feff}{}", ASSERTS.replace('\n', "\r\n"));
    assert_asserts_agree(
        2021,
        &program,
        &["-Cdebug-assertions=no"],
        &["configured_out", "debug", "debug_exported"],
    );
}

#[test]
fn contracts_behave_alike() {
    let rest = "2 ~argument 1 6 1 4";
    assert_flavours_agree(
        &workspace(2021, CONTRACTS),
        &[],
        &["configured_out", "test"],
        rest,
    );
}

#[test]
fn debug_contracts_do_not_run_in_release() {
    let (inactive, rest) = (["configured_out", "test", "debug"], "2 ~argument 1 6 1 4");
    assert_flavours_agree(
        &workspace(2024, CONTRACTS),
        &["-Cdebug-assertions=no"],
        &inactive,
        rest,
    );
}

#[test]
fn anodized_behaves_alike() {
    let workspace = workspace(2021, ANODIZED);
    assert_flavours_agree(&workspace, &[], &[], "~argument 2 3");
    assert!(
        !workspace
            .build(Some(Flavour::Marked), &[])
            .mir()
            .contains("anodized::__::")
    );
}

#[test]
fn older_anodized_behaves_alike() {
    let program = ANODIZED.replace("use anodized::", "use anodized_0_6::");
    assert_flavours_agree(&workspace(2021, &program), &[], &[], "~argument 2 3");
}

#[test]
fn a_skip_leaves_out_its_own_check_only() {
    for (program, names) in [
        (
            CONTRACTS,
            &["second", "line", "default", "defined", "post"][..],
        ),
        (ANODIZED, &["second", "upper", "trait", "fourth"]),
    ] {
        let workspace = workspace(2021, program);
        let skips: Vec<_> = workspace
            .checks()
            .into_iter()
            .filter(|check| is_named(check, names))
            .map(always)
            .collect();
        let checked = workspace.build(None, &[]).words();
        let rest: Vec<_> = checked
            .split(' ')
            .filter(|word| !names.contains(&word.trim_start_matches('?')))
            .collect();
        assert_eq!(workspace.pruned(&skips).words(), rest.join(" "));
    }
}

#[test]
fn an_invariant_is_skipped_on_entry_or_on_exit() {
    let workspace = workspace(2021, CONTRACTS);
    let find = |name, kind| {
        let checks = workspace.checks().into_iter();
        always(
            checks
                .filter(|check| check.function == "Counter::get")
                .find(|check| check.kind == kind && is_named(check, &[name]))
                .unwrap(),
        )
    };
    let skips = [
        find("outer", CheckKind::InvariantEntry),
        find("inner", CheckKind::InvariantExit),
    ];
    assert!(
        workspace
            .pruned(&skips)
            .words()
            .contains("?constructor ?inner ?outer ?inner ?outer ?inner ?outer ?default")
    );
}

#[test]
fn a_capture_goes_only_with_all_that_read_it() {
    let workspace = workspace(2021, ANODIZED);
    let skips =
        ["\"capture\"", "\"third\"", "\"fourth\""].map(|name| always(workspace.check(name)));
    assert!(workspace.pruned(&skips[..2]).words().contains("?capture"));
    assert!(!workspace.pruned(&skips).words().contains("?capture"));
}

#[test]
fn guards_test_the_values_on_entry() {
    let workspace = Workspace::program(
        r#"struct Pair { r#type: (i8, Vec<u8>) }
        fn seen(name: impl std::fmt::Display) -> bool { println!("{name}"); true }
        #[contracts::requires({ n = 0; true })]
        #[contracts::ensures(seen(ret))]
        fn bytes(mut n: u8, name: u8) -> u8 { name }
        impl Pair {
            fn nested(&self, text: &String) { assert!(seen(text)); }
        }
        fn main() {
            for n in [2, 3, 255] { bytes(n, n); }
            for (n, length, text) in [(-6, 0, "a"), (-5, 2, "b"), (-1, 0, "c"), (0, 0, "d"), (-3, 3, "e"), (-3, 0, "ff")] {
                Pair { r#type: (n, vec![0; length]) }.nested(&text.to_owned());
            }
        }"#,
    );
    let wider_than_its_type = json!([{"parameter": 0, "name": "n", "min": "3", "max": "300"}]);
    let nested = json!([
        {"parameter": 0, "name": "self", "access": ["deref", {"field": "type"}, {"field": "0"}], "min": "-5", "max": "-1"},
        {"parameter": 0, "name": "self", "access": ["deref", {"field": "type"}, {"field": "1"}, "len"], "max": "2"},
        {"parameter": 1, "name": "text", "access": ["deref", "str-len"], "max": "1"},
    ]);
    let skips = [
        workspace.skip("seen(ret)", &[], in_range(wider_than_its_type)),
        workspace.skip("seen(text)", &[], in_range(nested)),
    ];
    assert_eq!(workspace.pruned(&skips).words(), "2 a d e ff");
}

#[test]
fn a_flag_is_lowered_each_time_its_scope_is_entered() {
    let program = r#"mod common; use common::seen;
        fn main() {
            for round in 0..2 {
                println!("{round}");
                for _ in 0..2 { assert!(seen("outer")); (0..2).for_each(|_| assert!(seen("inner"))); }
            }
        }"#;
    let workspace = workspace(2021, program);
    let skip = |name, depth: usize| {
        workspace.skip(
            name,
            &[],
            When::AfterFirst(workspace.check(name).scopes[depth]),
        )
    };
    assert_eq!(
        workspace
            .pruned(&[skip("outer", 0), skip("inner", 1)])
            .words(),
        "0 ?outer ?inner 1 ?inner"
    );
}

#[test]
fn a_check_in_an_exported_macro_is_skipped_once_all_its_users_are_known() {
    let mut workspace = workspace(2021, ASSERTS);
    workspace.inventory.assume_all_users_are_proved();
    let words = workspace
        .pruned(&[always(workspace.check("debug_exported"))])
        .words();
    assert!(words.contains("?local ?exported"), "{words}");
}

#[test]
fn a_function_whose_dialect_is_off_is_not_taken_apart() {
    let workspace = Workspace::program(
        "macro_rules! m { ($e:expr) => { #[cfg_attr(any(), requires(true))] fn f() -> u8 { $e * 2 } } }
        m!(1 + 2);
        fn main() { println!(\"{}\", f()) }",
    );
    assert_eq!(workspace.build(Some(Flavour::Probed), &[]).words(), "6");
}
