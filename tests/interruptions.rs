//! Signals, full disks and other runs at the same time never cost the user anything.

mod caches;

use std::io::{BufRead, BufReader};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::project::{HALF, PRUNE_FILE, Project, Ran, TOOL};

/// Starts the command in a process group of its own, which has the command's id.
fn start(project: &Project, line: &str) -> Child {
    let mut command = project.command(TOOL, line);
    command
        .process_group(0)
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    command.spawn().unwrap()
}

fn signal(process: i32, signal: i32) -> bool {
    // SAFETY: `kill` touches no memory.
    unsafe { libc::kill(process, signal) == 0 }
}

#[track_caller]
fn wait_until(done: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(200);
    while !done() {
        assert!(Instant::now() < deadline, "gave up waiting");
        sleep(Duration::from_millis(10));
    }
}

/// Whether a process is gone, or only waits to be reaped.
fn has_ended(process: &str) -> bool {
    std::fs::read_to_string(format!("/proc/{process}/stat"))
        .map_or(true, |stat| stat.contains(") Z "))
}

#[test]
fn an_interrupted_server_leaves_its_profile_and_blocks_no_other_run() {
    let serve = "half(n));\nif n == 8 { loop { std::thread::park() } }";
    let project = Project::with_main(&HALF.replace("half(n));", serve));
    // The terminal signals the whole group, and a supervisor only the command.
    for whom in [-1, 1] {
        let mut server = start(&project, "run");
        BufReader::new(server.stdout.take().unwrap())
            .read_line(&mut String::new())
            .unwrap();
        project.tool("run 2").succeeds();
        project.tool("clean --profiles").succeeds();
        signal(whom * server.id() as i32, libc::SIGINT);
        assert_eq!(server.wait().unwrap().signal(), Some(libc::SIGINT));
        assert_eq!(project.check("half <= n")["evaluations"], 1);
    }
}

#[test]
fn an_interrupted_build_leaves_no_child() {
    let project = Project::with_main(HALF);
    let hang = r#"fn main() {
        std::fs::write("draft", std::process::id().to_string()).unwrap();
        std::fs::rename("draft", "process").unwrap();
        std::thread::sleep(std::time::Duration::from_secs(300));
    }"#;
    project.write("build.rs", hang);
    // Whether cargo ends before its own children have the signal is a matter of luck.
    for _ in 0..10 {
        let mut build = start(&project, "build --probed");
        wait_until(|| project.root.join("process").exists());
        signal(build.id() as i32, libc::SIGTERM);
        assert_eq!(build.wait().unwrap().signal(), Some(libc::SIGTERM));
        wait_until(|| has_ended(&project.read("process")));
        std::fs::remove_file(project.root.join("process")).unwrap();
    }
}

#[test]
fn a_run_that_is_killed_at_any_moment_damages_nothing() {
    const MOMENTS: u32 = 8;
    let project = Project::with_main(HALF);
    project.tool("run --prune-all").succeeds();
    let (sources, decided) = (project.users_files(), project.read(PRUNE_FILE));
    let forget = || {
        project.tool("clean").succeeds();
        std::fs::remove_file(project.root.join(PRUNE_FILE)).unwrap();
    };
    forget();
    let started = Instant::now();
    project.tool("run --prune-all").succeeds();
    let whole = started.elapsed();
    for moment in 1..=MOMENTS {
        forget();
        let mut run = start(&project, "run --prune-all");
        sleep(whole * moment / MOMENTS);
        signal(-(run.id() as i32), libc::SIGKILL);
        run.wait().unwrap();
        project
            .tool("run --prune-all")
            .succeeds()
            .prints("4")
            .never_says("warning");
        assert_eq!(
            (project.users_files(), project.read(PRUNE_FILE)),
            (sources.clone(), decided.clone())
        );
    }
}

#[test]
fn runs_at_the_same_time_all_succeed_and_all_count() {
    let project = Project::fixture("sites");
    let lines = [
        "run --bin ranks",
        "run --bin buckets --prune-all",
        "build --bins",
        "run --bin ranks",
    ];
    for run in lines.map(|line| start(&project, line)) {
        assert!(run.wait_with_output().unwrap().status.success());
    }
    project.tool("check").succeeds().says("2 of 2");
}

#[test]
fn a_write_that_fails_leaves_the_old_files() {
    let project = Project::with_main(HALF);
    project.tool("run --prune-all").succeeds();
    let decided = project.read(PRUNE_FILE);
    std::fs::remove_file(project.root.join("contract-prof/prune.md")).unwrap();
    for command in ["prune --prune-all", "run --prune-all"] {
        let mut limited = project.command("sh", "-c");
        limited
            .arg(format!("ulimit -f 1; exec \"$0\" {command}"))
            .arg(TOOL);
        assert!(!Ran::from(&mut limited).says("error").status.success());
        assert_eq!(project.read(PRUNE_FILE), decided);
        let entries = std::fs::read_dir(project.root.join("contract-prof")).unwrap();
        assert!(
            entries
                .flatten()
                .all(|entry| entry.file_name().to_string_lossy().starts_with("prune."))
        );
    }
    project.tool("run").succeeds().never_says("warning");
    assert!(project.read("contract-prof/prune.md").contains("half <= n"));
}
