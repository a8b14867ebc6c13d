//! Statements that only check.

use contract_prof_instrument::{Check, Flavour, When};

use crate::flavours::COMMON;
use crate::workspace::{Workspace, always};

pub fn workspace(edition: u16) -> Workspace {
    let program = include_str!("../programs/passages.rs");
    Workspace::new(edition, &[("main.rs", program), COMMON])
}

fn passages(workspace: &Workspace) -> Vec<&Check> {
    let mut checks = workspace.checks();
    checks.retain(|check| workspace.inventory.is_passage(check.id));
    checks
}

/// The passages in the body of a function, beside some helpers.
fn found(body: &str) -> Vec<String> {
    let workspace = Workspace::program(&format!(
        "impl S {{ fn sum(&self) -> u8 {{ 0 }} fn take(&mut self) -> u8 {{ 0 }} }}
        fn bare(n: u8) {{ assert!(n > 0); }}
        #[cold] fn fail() -> ! {{ panic!() }}
        macro_rules! binds {{ ($c:expr) => {{ let _guard = g(); assert!($c); }} }}
        macro_rules! all {{ ($($c:expr),*) => {{ $(debug_assert!($c);)* }} }}
        fn f() {{ let other = 0; {body} }}"
    ));
    let found = passages(&workspace).into_iter();
    found.map(|check| check.condition.clone()).collect()
}

#[test]
fn what_only_checks_is_a_passage() {
    for (body, condition) in [
        ("if !s.is_ok() { log(); panic!(); }", "s.is_ok()"),
        ("if a > b { fail() }", "!(a > b)"),
        ("all!(a, b);", "all!(a, b)"),
    ] {
        assert_eq!(found(body), [condition]);
    }
    for body in [
        "let n = s.sum(); let m = n + 1; assert!(m > n)",
        "let mut set = Set::new(); for x in v { assert!(set.insert(x)); }",
        "match s.kind { A => {} _ => unreachable!() }",
        "for x in v { if x == 0 { continue; } assert!(x > 1); }",
        "if cfg!(debug_assertions) && big { other.check().unwrap(); }",
    ] {
        assert_eq!(found(&format!("{body};")), [body]);
    }
}

#[test]
fn the_programs_own_work_is_no_passage() {
    for body in [
        "let n = s.take(); assert!(n > 0);",
        "let old = map.insert(k, v); debug_assert!(old.is_none());",
        "let n = read(&mut file); assert!(n > 0);",
        "let n = s.sum(); assert!(n > 0); n",
        r#"let n = s.sum(); assert!(n > 0); println!("{n}");"#,
        "let n = s.sum()?; assert!(n > 0);",
        "let s = s.sum(); assert!(s > 0);",
        "let n = &s.sum(); assert!(*n > 0);",
        "let n = v.len(); assert!(n > 0);",
        "for x in v { total += x; assert!(x > 0); }",
        "for x in v { if x == 0 { return; } assert!(x > 0); }",
        "loop { if s.sum() > 0 { continue; } else { panic!() } }",
        "if s.take() > 0 { panic!() }",
        "if a { panic!() } else { work() }",
        "if a { panic!() } else { unreachable!() }",
        "if cfg!(debug_assertions) { enable_logging(); }",
        "if cfg!(debug_assertions) { checked().unwrap() } else { unchecked() }",
        "#[cfg(debug_assertions)] { checked().unwrap() } #[cfg(not(debug_assertions))] { 1 }",
        "if let Some(n) = s.sum() { assert!(n > 0); }",
        "if let Some(n) = s.sum() { assert!(n > 0); } #[cfg(windows)] return;",
        "if let Some(n) = s.sum() { assert!(n > 0); } trace!();",
        "bare(1);",
        "binds!(a);",
    ] {
        assert_eq!(found(body), [""; 0], "{body}");
    }
}

/// Any of them may expand to nothing, and so leave the one before it as the block's value.
#[test]
fn a_long_run_of_macros_is_read_in_linear_time() {
    assert_eq!(found(&"all!(a);".repeat(5_000)).len(), 5_000);
}

#[test]
fn an_assertion_keeps_its_id_inside_a_passage() {
    let alone = Workspace::program("fn f() { assert!(n > 0); }");
    let workspace =
        Workspace::program("fn f() { if !(n > 0) { panic!() } for n in v { assert!(n > 0); } }");
    let inner = workspace.inventory.check(alone.check("n > 0").id).unwrap();
    assert_eq!(inner.within, Some(workspace.check("for n").id));
}

#[test]
fn passages_behave_alike_in_every_flavour() {
    for (edition, flags) in [(2015, &[][..]), (2024, &["-Cdebug-assertions=no"])] {
        let workspace = workspace(edition);
        assert_eq!(passages(&workspace).len(), 12);
        let [checked, probed, marked] = [None, Some(Flavour::Probed), Some(Flavour::Marked)]
            .map(|it| workspace.build(it, flags));
        let words = checked.words();
        let failures = words.split(' ').filter_map(|word| word.strip_prefix('?'));
        for argument in failures.chain([""]) {
            assert_eq!(probed.run(argument), checked.run(argument));
            assert_eq!(marked.run(argument), checked.run(argument));
        }
        let probes = probed.probes();
        for check in [passages(&workspace), vec![workspace.check("Some(1)")]].concat() {
            let count = probes.get(&format!("leave {}", check.id)).copied();
            let is_live = flags.is_empty() || !check.is_debug;
            assert_eq!(count, is_live.then_some(1), "{check:?}");
        }
    }
}

#[test]
fn a_passage_is_skipped_whole_and_only_where_it_was_marked() {
    let workspace = workspace(2021);
    let mut skips: Vec<_> = passages(&workspace).into_iter().map(always).collect();
    skips.retain(|skip| skip.check != workspace.check("require!(seen(\"second").id);
    let rest = "?field ?attribute ?value 1 ?second_use ~local";
    assert_eq!(
        workspace.pruned(&skips).words(),
        format!("between development {rest}")
    );
    let release = workspace.build(Some(Flavour::Pruned(&skips)), &["-Cdebug-assertions=no"]);
    assert_eq!(
        release.words(),
        "?fed between ~counted 1 ?second_use ~local"
    );
}

#[test]
fn a_passage_that_is_sometimes_skipped_drops_its_variables_when_it_did() {
    let program = r#"mod common; use common::{seen, Noisy};
        fn make() -> Noisy { Noisy("made") }
        fn main() {
            for _ in 0..2 {
                let made = make();
                assert!(seen(made.0));
                println!("after");
            }
        }"#;
    let workspace = Workspace::new(2021, &[("main.rs", program), COMMON]);
    let once = When::AfterFirst(workspace.check("let made").scopes[0]);
    let pruned = workspace.pruned(&[workspace.skip("let made", &[], once)]);
    assert_eq!(pruned.words(), "?made after ~made after");
}

#[test]
fn a_value_that_a_release_build_computes_otherwise_is_never_skipped() {
    let workspace = workspace(2021);
    let value = workspace.check("Some(1)");
    assert!(workspace.inventory.can_apply(&always(value)).is_err());
    assert!(workspace.inventory.can_switch_on(value.id).is_err());
    let unchecked = workspace.build(Some(Flavour::Unchecked), &[]).words();
    assert!(unchecked.contains("development 1"), "{unchecked}");
}
