//! Lets the command find a Z3 that is installed outside the system's library path, and says
//! plainly when there is none, which the linker would not.

use std::env;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-env-changed=Z3_LIBRARY_PATH_OVERRIDE");
    let brings_its_own = ["VENDORED", "GH_RELEASE"]
        .iter()
        .any(|feature| env::var_os(format!("CARGO_FEATURE_{feature}")).is_some());
    let is_native = env::var_os("HOST") == env::var_os("TARGET");
    if let Ok(folder) = env::var("Z3_LIBRARY_PATH_OVERRIDE") {
        println!("cargo::rustc-link-arg=-Wl,-rpath,{folder}");
    } else if cfg!(target_os = "linux") && is_native && !brings_its_own && z3_is_missing() {
        println!(
            "cargo::error=Z3 is not installed. Install it (`libz3-dev` on Debian and Ubuntu), set \
             Z3_LIBRARY_PATH_OVERRIDE to the folder of libz3.so, or pass `--features vendored`. \
             In a checkout, put `scripts/with-z3` before the cargo command."
        );
    }
}

fn z3_is_missing() -> bool {
    let known = Command::new("pkg-config").args(["--exists", "z3"]).status();
    // The compiler prints the bare name of a library that it cannot find.
    let found = Command::new("cc").arg("-print-file-name=libz3.so").output();
    !known.is_ok_and(|status| status.success())
        && found.is_ok_and(|found| found.stdout.trim_ascii() == b"libz3.so")
}
