//! The HTML report, used in headless Chromium.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use super::sample;
use crate::formats::report::{Report, SourceFiles};
use crate::view::html;

/// Outside CI, a machine without a browser skips these tests.
fn chromium() -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let names = ["chromium", "chromium-browser", "google-chrome"];
    let found = std::env::split_paths(&path)
        .flat_map(|folder| names.map(|name| folder.join(name)))
        .find(|program| program.is_file());
    if found.is_none() {
        assert!(std::env::var_os("CI").is_none(), "chromium is not on PATH");
        eprintln!("skipped: chromium is not on PATH");
    }
    found
}

/// Opens the page, runs the body of a function in it, and gives back what that returns.
fn visit((report, files): (Report, SourceFiles), steps: &str) -> Option<Value> {
    let mut browser = Command::new(chromium()?);
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("report.html");
    let driver = format!(
        r#"<script>
        const all = (selector) => [...document.querySelectorAll(selector)];
        const texts = (selector) => all(selector).map((element) => element.textContent);
        const choose = (id, value, event) => {{
          document.getElementById(id).value = value;
          document.getElementById(id).dispatchEvent(new Event(event));
        }};
        let seen;
        try {{ seen = (() => {{ {steps} }})(); }} catch (error) {{ seen = String(error); }}
        document.documentElement.textContent = JSON.stringify(seen).replace(/[<>&]/g,
          (letter) => "\\u00" + letter.charCodeAt(0).toString(16));
        </script>"#
    );
    std::fs::write(&page, html(&report, &files) + &driver).unwrap();

    browser.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
    ]);
    browser.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]);
    browser.arg(format!(
        "--user-data-dir={}",
        folder.path().join("profile").display()
    ));
    // Chromium's sandbox refuses to start as root.
    if page.metadata().unwrap().uid() == 0 {
        browser.arg("--no-sandbox");
    }
    let output = browser.arg("--dump-dom").arg(&page).output().unwrap();
    let dom = String::from_utf8_lossy(&output.stdout);
    let seen = dom
        .split_once("<html lang=\"en\">")
        .and_then(|(_, rest)| rest.split_once("</html>"));
    let (seen, _) = seen.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    Some(seen.parse().unwrap())
}

#[test]
fn the_page_sorts_filters_and_keeps_conditions_as_text() {
    let steps = r##"
        const seen = { split: texts(".legend li"), points: all("#plot circle").length };
        all("th button").find((button) => button.textContent === "Place").click();
        seen.byPlace = texts(".place");
        choose("verdict", "guarded", "input");
        all(".name button").forEach((button) => button.click());
        seen.histograms = all(".details .histogram").length;
        choose("filter", "IMG render", "input");
        all(".name button")[0].click();
        seen.filtered = texts(".name code");
        seen.images = all("img").length;
        choose("excerpt", "rewrites", "change");
        seen.diff = texts("#lines .line code");
        dispatchEvent(new KeyboardEvent("keydown", { key: "/" }));
        seen.focus = document.activeElement.id;
        return seen;"##;
    let Some(seen) = visit(sample::report(), steps) else {
        return;
    };
    let expected = json!({
        "split": ["Program323 ms23%", "Kept checks90 ms6.4%", "Pruned checks987 ms70%"],
        "points": 4,
        "byPlace": ([1, 2, 7, 9, 12].map(|line| format!("src/main.rs:{line}"))),
        "histograms": 4,
        "filtered": [sample::AWKWARD],
        "images": 0,
        "diff": ["    search(&table, 7);", "    search_unchecked(&table, 7);"],
        "focus": "filter",
    });
    assert_eq!(seen, expected);
}

#[test]
fn ten_thousand_checks_are_drawn_a_page_at_a_time() {
    let steps = r##"
        const seen = { small: all("*").length < 20000, matches: texts("#matches") };
        all("#more-rows")[0].click();
        seen.rows = all(".check").length;
        reveal(page.checks.at(-1).id);
        seen.opened = texts(".details h3 code");
        return seen;"##;
    let Some(seen) = visit(sample::large_report(10_000), steps) else {
        return;
    };
    let expected =
        json!({ "small": true, "matches": ["10,000 of 10,000"], "rows": 200, "opened": ["half"] });
    assert_eq!(seen, expected);
}
