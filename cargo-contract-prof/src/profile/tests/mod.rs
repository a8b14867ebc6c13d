//! The probes and the reader together, on a real program.

mod program;
mod reading;

use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use super::build::FOLDER_VARIABLE;
use super::*;
use program::{PROGRAM, Run, line};

#[test]
fn counts_survive_every_ending() {
    let codes = [("return", 0), ("exit", 3), ("panic", 101)].map(|(how, code)| (how, code << 8));
    for (how, status) in codes
        .into_iter()
        .chain([("abort", 6), ("2", 2), ("9", 9), ("15", 15)])
    {
        let run = Run::new(&format!("ending {how}"));
        const CORE_DUMPED: i32 = 0x80;
        assert_eq!(run.output.status.into_raw() & !CORE_DUMPED, status, "{how}");
        assert_eq!(run.evaluations("plain"), 400_000, "{how}");
    }
}

#[test]
fn threads_that_race_to_a_new_check_lose_no_count() {
    assert_eq!(Run::new("race").evaluations("raced"), 512);
}

#[test]
fn forked_children_count_apart_from_their_parent() {
    assert_eq!(Run::new("forks").evaluations("plain"), 20_001_000);
}

#[test]
fn short_lived_threads_and_processes_share_one_small_file() {
    for (scenario, evaluations) in [("threads", 20_000), ("children", 300)] {
        let run = Run::new(scenario);
        assert_eq!(run.evaluations("plain"), evaluations);
        assert!(
            run.file().metadata().unwrap().len() <= 160 << 10,
            "{scenario}"
        );
    }
}

#[test]
fn the_program_sees_no_allocation_errno_descriptor_or_register_change() {
    let run = Run::new("unseen");
    assert_eq!(run.stdout(), "true\ntrue\n");
    assert_eq!(run.evaluations("in allocator"), 1);
    assert_eq!(run.evaluations("plain"), 1_000_007);
}

#[test]
fn a_signal_handler_may_interrupt_the_probes() {
    let run = Run::new("handler");
    assert_eq!(
        run.stdout().trim().parse(),
        Ok(run.evaluations("in handler"))
    );
    assert_eq!(run.evaluations("plain"), 50_000_000);
}

#[test]
fn checks_that_never_finish_are_counted_and_spoil_nothing() {
    let run = Run::new("unfinished");
    assert_eq!(run.evaluations("returns"), 100);
    assert_eq!(run.evaluations("awaits"), 100);
    assert_eq!(run.evaluations("plain"), 1_000_100);
    assert!(!run.check("plain").measure.histogram.bars().is_empty());
}

#[test]
fn a_file_that_cannot_grow_stops_neither_the_program_nor_the_count() {
    let run = Run::new("limited");
    assert_eq!(run.stdout(), "");
    assert_eq!(run.evaluations("plain"), 50_001);
    assert!(run.profile.notes[0].contains("could not write all"));
}

#[test]
fn the_environment_names_the_folder_and_a_bad_one_does_no_harm() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("file"), "").unwrap();
    for (name, checks) in [("new/deep", 1), ("file/inside", 0)] {
        let mut command = Command::new(&PROGRAM.executable);
        command
            .arg("once")
            .env(FOLDER_VARIABLE, name)
            .current_dir(&folder);
        let output = command.output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty());
        let profile = Profile::collect(&folder.path().join(name), PROGRAM.context()).unwrap();
        assert_eq!(profile.checks.len(), checks);
    }
}

#[test]
fn call_sites_are_found_through_inlining_closures_and_tail_calls() {
    let run = Run::new("sites");
    let sites = |check| -> BTreeMap<_, _> {
        let sites = run.check(check).sites.iter();
        sites
            .map(|site| (site.position.line, site.measure.evaluations))
            .collect()
    };
    assert_eq!(
        Vec::from_iter(sites("inlined")),
        [(line("calls inlined"), 50)]
    );
    assert_eq!(
        Vec::from_iter(sites("in closure")),
        [(line("calls closure's function"), 50)]
    );
    assert_eq!(
        Vec::from_iter(sites("plain")),
        [(line("tail call"), 50), (line("often"), 150)]
    );
    assert_eq!(
        run.check("plain").sites[0].position.file,
        "examples/scenarios.rs"
    );
}

/// The checks spin on the thread's processor clock, so their true times are known.
#[test]
fn nesting_descheduling_growth_and_periods_do_not_skew_times() {
    let run = Run::new("times");
    let ms = |check| run.check(check).measure.total_ns as f64 / 1e6;
    for (check, truth, factor) in [
        ("outer", 20.0, 1.5),
        ("inner", 40.0, 1.5),
        ("growing", 100.0, 1.5),
        ("periodic", 50.0, 3.0),
    ] {
        let range = truth / factor..truth * factor;
        assert!(range.contains(&ms(check)), "{check}: {} ms", ms(check));
    }
    let inside = Vec::from_iter(run.profile.inside[&PROGRAM.id("inner")].clone());
    assert_eq!(inside, [(PROGRAM.id("outer"), 400)]);
    assert!(!run.profile.inside.contains_key(&PROGRAM.id("outer")));
    assert!(ms("descheduled") < 10.0, "it slept for 40 ms");
    let bars = run.check("inner").measure.histogram.bars();
    let usual = bars.iter().max_by_key(|bar| bar.samples).unwrap();
    assert!((95_000..130_000).contains(&usual.up_to_ns), "{bars:?}");
    assert!(run.profile.cpu_ns >= 200_000_000 && run.profile.wall_ns >= 240_000_000);
    assert!(
        run.profile
            .spans
            .iter()
            .all(|span| span.start_ns <= run.profile.wall_ns)
    );
}

/// The same arithmetic runs inside and outside the check, one step after another.
#[test]
fn looks_find_the_share_of_a_check_that_is_quicker_than_the_clock() {
    let folder = tempfile::tempdir().unwrap();
    let raw = RawFolder::claim(folder.path().join("raw")).unwrap();
    let watched = raw.watch().unwrap();
    let mut program = Command::new(&PROGRAM.executable);
    program.arg("shares").env(FOLDER_VARIABLE, &raw.path);
    assert!(program.status().unwrap().success());
    let profile = watched.finish(PROGRAM.context()).unwrap();
    let ns = |check| profile.checks[&PROGRAM.id(check)].measure.total_ns as f64;
    assert!(profile.probe_ns > 0);
    let share = ns("a third") / profile.run_ns() as f64;
    assert!((0.15..0.55).contains(&share), "{share}");
    assert!(ns("empty") < ns("a third") / 4.0);
}

#[test]
fn the_probe_of_a_const_fn_counts_only_at_run_time() {
    assert_eq!(Run::new("constant").evaluations("in const fn"), 3);
}

#[test]
fn sites_add_up_to_their_check() {
    let run = Run::new("sites");
    let check = run.check("plain");
    let sum = |of: fn(&Measure) -> u64| check.sites.iter().map(|it| of(&it.measure)).sum::<u64>();
    assert_eq!(sum(|it| it.evaluations), check.measure.evaluations);
    assert_eq!(sum(|it| it.total_ns), check.measure.total_ns);
}

#[test]
fn every_file_of_the_probes_is_embedded() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../runtime/src/probe");
    let rust_files = |folder| {
        let entries = std::fs::read_dir(folder).unwrap();
        entries
            .filter(|entry| entry.as_ref().unwrap().path().is_file())
            .count()
    };
    let embedded = build::PROBES
        .files
        .iter()
        .filter(|(name, _)| name.starts_with("probe/"));
    assert_eq!(
        embedded.count(),
        rust_files(folder.join("os")) + rust_files(folder)
    );
}
