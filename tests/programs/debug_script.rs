//! A build script that gives a variable and a static library, both by the profile.

use std::env::var;
use std::process::Command;

fn main() {
    let (profile, folder) = (var("PROFILE").unwrap(), var("OUT_DIR").unwrap());
    let mode = u8::from(profile == "debug");
    let source = format!("int native_mode(void) {{ return {mode}; }}");
    std::fs::write(format!("{folder}/native.c"), source).unwrap();
    let mut compile = Command::new("sh");
    compile.args(["-c", "cc -c -fPIC native.c && ar rcs libnative.a native.o"]);
    assert!(compile.current_dir(&folder).status().unwrap().success());
    println!("cargo::rustc-link-search={folder}\ncargo::rustc-link-lib=native");
    println!("cargo::rustc-env=BUILT_AS={profile}");
}
