//! The text that comes out of the rewriter.

use std::process::Command;

use contract_prof_instrument::{Flavour, When};
use serde_json::json;

use crate::workspace::{Workspace, always, in_range, write};

#[test]
fn marks_have_the_documented_form() {
    let workspace = Workspace::program("fn f() {\nloop {\nassert!(a);\n}\n}");
    let check = workspace.check("a");
    let (id, scope) = (check.id, check.scopes[0]);
    let marked =
        workspace.rewrite(Flavour::Marked)["main.rs"].replace("::contract_prof_support::", "");
    let expected = [
        "fn f() {".to_owned(),
        format!("scope(0x{scope}_u64); loop {{"),
        format!(
            "{{ is_standard!(assert); if begin(0x{id}_u64) {{ assert!(a); end(0x{id}_u64, true); }} }};"
        ),
        "}".to_owned(),
        "}".to_owned(),
    ];
    assert_eq!(marked.lines().map(str::trim).collect::<Vec<_>>(), expected);
}

#[test]
fn a_column_of_the_unmarked_file_is_never_another_call() {
    let line = format!("fn f() {{ assert!(a); {} }}", "f(); ".repeat(60));
    let workspace = Workspace::program(&line);
    let found = |columns: std::ops::Range<u32>| {
        columns
            .filter_map(|column| workspace.inventory.site_ending_at("./main.rs", 1, column))
            .count()
    };
    assert_eq!((found(0..line.len() as u32 + 2), found(0..5000)), (0, 60));
}

#[test]
fn the_readable_form_says_what_is_left_out() {
    let workspace = Workspace::program(
        "#[requires(a, b)]\n#[ensures(c)]\nfn f(v: &[u8]) { assert!(d); }\nfn g() { loop { f(v); } } // call",
    );
    let guard =
        json!([{"parameter": 0, "name": "v", "access": ["deref", "len"], "min": "1", "max": "8"}]);
    let skips = [
        workspace.skip(
            "b",
            &["call"],
            When::AfterFirst(workspace.site("call").scopes[0]),
        ),
        workspace.skip("c", &[], in_range(guard)),
        always(workspace.check("d")),
    ];
    let expected = "#[requires(a, /* skipped from main.rs:4 once it has passed */ b)]
#[ensures(/* skipped if 1 <= v.len() <= 8 on entry */ c)]
fn f(v: &[u8]) { /* pruned */ assert!(d); }
fn g() { loop { f/* skips `b` in f once it has passed */ (v); } } // call";
    assert_eq!(workspace.inventory.readable(&skips)["main.rs"], expected);
}

#[test]
fn a_file_that_is_read_as_text_is_left_alone() {
    let program = r#"mod a; fn f() { assert!(include_str!("a.rs").len() > 1); }"#;
    let workspace = Workspace::new(
        2021,
        &[("main.rs", program), ("a.rs", "fn g() { assert!(zero); }")],
    );
    assert_eq!(
        workspace.check("zero").unprobed.as_deref(),
        Some("main.rs includes its file as text")
    );
    assert_eq!(
        workspace
            .rewrite(Flavour::Probed)
            .keys()
            .collect::<Vec<_>>(),
        ["main.rs"]
    );
}

#[test]
fn an_exported_macro_is_its_old_self_in_a_crate_without_the_support_crates() {
    let program =
        "#![deny(warnings)] #[macro_export] macro_rules! m { ($c:expr) => { assert!($c) } }
        const _: () = USE; fn main() { let () = m!(std::env::args().count() > 0); }";
    let workspace = Workspace::program(&program.replace("USE", "{ /* elsewhere */ }"));
    for flavour in [Flavour::Probed, Flavour::Marked, Flavour::Unchecked] {
        let text = &workspace.rewrite(flavour)["main.rs"];
        let path = workspace.root().join("outsider.rs");
        write(&path, &text.replace("{ /* elsewhere */ }", "m!(true)"));
        let mut rustc = Command::new("rustc");
        rustc.arg(&path).args([
            "--edition=2021",
            "--emit=metadata",
            "--check-cfg=cfg()",
            "--out-dir",
        ]);
        let output = rustc.arg(workspace.root()).output().unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}

#[test]
fn a_file_with_hundreds_of_checks_calls_its_probes() {
    for (checks, called) in [(256, 0), (257, 257)] {
        let workspace =
            Workspace::program(&format!("fn f() {{ {} }}", "assert!(a);".repeat(checks)));
        assert_eq!(
            workspace.rewrite(Flavour::Probed)["main.rs"]
                .matches("by_call")
                .count(),
            called
        );
    }
}
