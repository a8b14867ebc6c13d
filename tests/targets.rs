//! Programs for other machines. `.ci/run` has what these need, and runs them.

use crate::project::{HALF, PRUNE_FILE, Project, Ran, TOOL, repository};

/// The release whose standard libraries are fetched.
const RUST: &str = "1.94.0";

/// Runs a command line with a Rust that can build for the target.
fn with_target(project: &Project, target: &str, program: &str, line: &str) -> Ran {
    let mut command = project.command(repository().join("scripts/with-rust"), RUST);
    command.args(["--target", target, program]);
    Ran::from(command.args(line.split_whitespace()))
}

fn rules(project: &Project) -> Vec<String> {
    let report = project.read(PRUNE_FILE);
    let lines = report
        .lines()
        .filter(|it| it.contains("\"check\"") || it.contains("\"rule\""));
    lines.map(From::from).collect()
}

#[test]
#[ignore = "needs qemu-user, gcc-aarch64-linux-gnu and micromamba"]
fn an_aarch64_program_is_probed_and_pruned_as_the_hosts_is() {
    const TARGET: &str = "aarch64-unknown-linux-gnu";
    let [host, project] = [(); 2].map(|()| Project::with_main(HALF));
    host.tool("run --prune-all").succeeds();
    project.write(
        ".cargo/config.toml",
        &format!(
            "[target.{TARGET}]\nlinker = \"aarch64-linux-gnu-gcc\"\n\
             runner = \"qemu-aarch64 -L /usr/aarch64-linux-gnu\""
        ),
    );
    let run = |program, flags| {
        let line = format!("run --release --target {TARGET} {flags}");
        with_target(&project, TARGET, program, &line)
    };
    run(TOOL, "--prune-all")
        .succeeds()
        .prints("4")
        .never_says("warning");
    assert_eq!(project.check("half <= n")["evaluations"], 1);
    assert_eq!(rules(&project), rules(&host));
    let checked = run("cargo", "-- 3").exits(101);
    run(TOOL, "--pruned -- 3")
        .behaves_as(&checked)
        .says("with 1 skip");
}

#[test]
#[ignore = "needs node and micromamba"]
fn a_wasm32_library_is_pruned_by_its_own_pointer_width() {
    const TARGET: &str = "wasm32-unknown-unknown";
    let project = Project::with_main(
        r#"#[no_mangle]
        pub extern "C" fn scaled(n: u32) -> u32 {
            assert!(n / 2 <= n, "holds anywhere");
            assert!((n as usize).wrapping_add(1) > 0, "holds with 64 bits");
            n / 2
        }
        fn main() { scaled(std::env::args().count() as u32); }"#,
    );
    project.tool("run --prune-all").succeeds();
    project.tool("build").succeeds().says("with 2 skips");
    with_target(&project, TARGET, TOOL, &format!("build --target {TARGET}"))
        .succeeds()
        .says("with 1 skip");
    let module = format!("target/contract-prof/pruned/{TARGET}/release/demo.wasm");
    let bytes = std::fs::read(project.root.join(&module)).unwrap();
    assert!(!String::from_utf8_lossy(&bytes).contains("holds anywhere"));
    project.write(
        "call.js",
        "const [, , path, n] = process.argv;
        const code = new WebAssembly.Module(require('fs').readFileSync(path));
        console.log(new WebAssembly.Instance(code).exports.scaled(Number(n)));",
    );
    let call = |n: u32| Ran::from(&mut project.command("node", &format!("call.js {module} {n}")));
    call(8).succeeds().prints("4");
    call(u32::MAX).exits(1).says("unreachable");
}
