//! One test for each file in `tests/cases`. `rules/marks.rs` says how a file is written.

#[allow(dead_code, reason = "the oracle uses the rest")]
#[path = "rules/case.rs"]
mod case;
#[path = "rules/marks.rs"]
mod marks;

use std::path::Path;

use libtest_mimic::{Arguments, Trial};

fn main() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let mut files = Vec::from_iter(
        folder
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().path()),
    );
    files.sort();
    let trial = |file: std::path::PathBuf| {
        let name = file.file_stem().unwrap().display().to_string();
        let is_for_another_machine = !case::is_for_this_machine(&name);
        let run = move || {
            marks::check(&std::fs::read_to_string(file)?);
            Ok(())
        };
        Trial::test(name, run).with_ignored_flag(is_for_another_machine)
    };
    libtest_mimic::run(
        &Arguments::from_args(),
        files.into_iter().map(trial).collect(),
    )
    .exit()
}
