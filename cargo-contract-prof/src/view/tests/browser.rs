//! Drives the HTML report in headless Chromium.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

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

/// How the page is opened.
pub struct Window {
    /// In pixels.
    pub width: u32,
    /// What follows the page's address.
    pub hash: &'static str,
}

/// Opens the page, runs the body of an async function in it, and gives back what that returns. The
/// body can use what `driver.js` defines.
pub fn visit((report, files): (Report, SourceFiles), window: Window, steps: &str) -> Option<Value> {
    let mut browser = Command::new(chromium()?);
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("report.html");
    let driver = include_str!("driver.js");
    let script = format!("<script>{driver}\nreportOn(async () => {{ {steps} }});</script>");
    std::fs::write(&page, html(&report, &files) + &script).unwrap();

    browser.arg(format!("--window-size={},900", window.width));
    browser.arg("--virtual-time-budget=60000");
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
    let address = format!("file://{}{}", page.display(), window.hash);
    let output = browser.arg("--dump-dom").arg(address).output().unwrap();
    let dom = String::from_utf8_lossy(&output.stdout);
    let seen = dom
        .split_once("<html lang=\"en\">")
        .and_then(|(_, rest)| rest.split_once("</html>"));
    let (seen, _) = seen.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    Some(
        seen.parse()
            .unwrap_or_else(|_| panic!("the steps did not end: {seen:.200}")),
    )
}
