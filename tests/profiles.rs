//! Profiles from elsewhere, and the views of a run.

use crate::project::{HALF, Project, Ran};

#[test]
fn profiles_of_a_shipped_binary_are_brought_home() {
    let project = Project::with_main(HALF);
    let messages = project
        .tool("build --probed --message-format json")
        .succeeds()
        .stdout;
    let messages = messages
        .lines()
        .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let executable = messages
        .filter_map(|it| Some(it["executable"].as_str()?.to_owned()))
        .next()
        .unwrap();
    for _ in 0..3 {
        project.program(&executable, "").succeeds();
    }
    project
        .tool("merge contract-prof-profiles --output sum.json")
        .succeeds();
    let check = project.check("half <= n");
    assert_eq!(
        (&check["evaluations"], &check["sites"][0]["line"]),
        (&3.into(), &10.into())
    );
    project
        .tool("merge sum.json contract-prof-profiles")
        .succeeds();
    project.tool("prune --prune-all").succeeds();
    let check = project.check("half <= n");
    assert_eq!(
        (&check["evaluations"], &check["verdict"]),
        (&6.into(), &"pruned".into())
    );

    project.edit("src/main.rs", "8", "10");
    project.tool("merge sum.json").exits(2).says("sum.json");
    project.tool("prune").exits(2).says("as they are now");
    project
        .tool("show src/main.rs:4")
        .succeeds()
        .says("sources have changed");
}

#[test]
fn time_spent_before_the_program_was_loaded_is_not_part_of_the_run() {
    let project = Project::with_main(HALF);
    project.tool("build --probed").succeeds();
    let busy = "i=0; while [ $i -lt 500000 ]; do i=$((i + 1)); done";
    let script = format!("{busy}; exec target/contract-prof/probed/release/demo");
    Ran::from(project.command("sh", "-c").arg(script)).succeeds();
    project.tool("merge contract-prof-profiles").succeeds();
    let run_ns = project.tool("report --format json").json()["run_ns"].as_u64();
    assert!((1..100_000_000).contains(&run_ns.unwrap()), "{run_ns:?}");
}

#[test]
fn each_format_of_the_report_names_the_check() {
    let project = Project::with_main(HALF);
    project
        .tool("run --prune-all --quiet")
        .succeeds()
        .never_says("half");
    for format in ["text", "json", "html", "trace"] {
        project
            .tool(&format!("report --format {format}"))
            .succeeds()
            .prints("n % 2 == 0");
    }
    project
        .tool("report --color always")
        .succeeds()
        .prints("\u{1b}[");
    project
        .tool("report --color always --output out/report.txt")
        .succeeds();
    assert_eq!(
        project.read("out/report.txt"),
        project.tool("report").stdout
    );
    project.tool("clean --profiles").succeeds();
    project.tool("report").exits(2).says("no profile yet");
}

#[test]
fn the_profile_outlives_a_kill_of_the_command() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    let project = Project::with_main(HALF);
    let waits = "half(n)); std::io::stdin().lines().count();";
    project.edit("src/main.rs", "half(n));", waits);
    let mut command = project.command(crate::project::TOOL, "run");
    let mut tool = (command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()).unwrap();
    let mut lines = BufReader::new(tool.stdout.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "4");
    tool.kill().unwrap();
    tool.wait().unwrap();
    project.tool("prune").succeeds().says("killed");
    assert_eq!(project.check("half <= n")["evaluations"], 1);
}

#[test]
fn a_report_for_dev_stdout_joins_the_file_that_stdout_goes_to() {
    let project = Project::with_main(HALF);
    project.tool("run --budget 0").succeeds();
    project.write("log", "earlier\n");
    let mut options = std::fs::File::options();
    let log = options.append(true).open(project.root.join("log")).unwrap();
    let mut command = project.command(crate::project::TOOL, "report --format json -o /dev/stdout");
    Ran::from(command.stdout(log)).succeeds();
    let report = project.tool("report --format json").succeeds().stdout;
    assert_eq!(project.read("log"), format!("earlier\n{report}"));
}
