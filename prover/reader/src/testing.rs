//! Dumps made by calling rustc, for tests. Each function panics if that fails.

use std::path::Path;
use std::process::Command;

use super::{BodyId, BuildFacts, CrateDump, Program};

/// The name of a crate of models.
pub const MODELS_CRATE: &str = "contract_prof_models";

/// Those of a build for this machine.
pub const FACTS: BuildFacts = BuildFacts {
    pointer_bits: usize::BITS,
    overflow_checks: None,
};

/// Dumps one file, as a 2024-edition library unless the arguments say otherwise.
pub fn dump(name: &str, source: &str, arguments: &[&str]) -> CrateDump {
    dump_in(tempfile::tempdir().unwrap().path(), name, source, arguments)
}

/// The same in a folder, where `--extern NAME` finds the libraries that were dumped before.
pub fn dump_in(folder: &Path, name: &str, source: &str, arguments: &[&str]) -> CrateDump {
    let file = format!("{name}.rs");
    std::fs::write(folder.join(&file), source).unwrap();
    let has = |start: &str| arguments.iter().any(|it| it.starts_with(start));
    let is_library = !has("--test") && !has("--crate-type");
    let rustc = |flags: &[&str]| {
        let mut rustc = Command::new("rustc");
        rustc.current_dir(folder).env("RUSTC_BOOTSTRAP", "1");
        rustc
            .args([&file, "-L.", "--cap-lints=allow"])
            .args(arguments)
            .args(flags);
        rustc.args((!has("--edition")).then_some("--edition=2024"));
        let output = rustc
            .args(is_library.then_some("--crate-type=lib"))
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    };
    let emit = if is_library {
        "--emit=mir=-,metadata"
    } else {
        "--emit=mir=-"
    };
    let joined = arguments.join(" ").replace("-C ", "-C");
    let says = |option: &str, values: [&str; 2]| {
        values
            .iter()
            .any(|it| joined.contains(&format!("{option}={it}")))
    };
    let is_optimised = has("-O") || says("debug-assertions", ["off", "no"]);
    let mir = rustc(&[CrateDump::MIR_FLAGS, &[emit]].concat());
    CrateDump {
        is_library,
        overflow_checks: says("overflow-checks", ["on", "yes"])
            || !(is_optimised || says("overflow-checks", ["off", "no"])),
        panic_aborts: joined.contains("panic=abort"),
        ..CrateDump::library(name, mir, rustc(CrateDump::EXPANDED_FLAGS))
    }
}

/// A crate of models that has none.
pub fn no_models() -> CrateDump {
    CrateDump::library(MODELS_CRATE, String::new(), String::new())
}

/// The one body of the workspace whose name ends so.
pub fn find(program: &Program, name: &str) -> BodyId {
    let is_it =
        |&body: &BodyId| format!("::{}", program.info(body).name).ends_with(&format!("::{name}"));
    super::source::only(program.bodies().filter(is_it))
        .unwrap_or_else(|| panic!("no one body is `{name}`"))
}
