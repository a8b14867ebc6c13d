//! The timeline as Chrome trace JSON, which Perfetto opens.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::words;
use crate::formats::report::{Report, Track};

/// No program has this process id.
const SOLVER_PROCESS: u32 = 0;

/// `report --format trace`.
pub fn chrome_trace(report: &Report) -> String {
    let checks: BTreeMap<_, _> = report.checks.iter().map(|it| (it.source.id, it)).collect();
    let tracks: BTreeSet<_> = report.timeline.iter().map(|span| span.track).collect();
    // Each side counts from its own start, and the solver works once the program has ended.
    let program_end = (report.timeline.iter())
        .filter(|span| matches!(span.track, Track::Program { .. }))
        .map(|span| span.start_ns + span.duration_ns)
        .max()
        .unwrap_or(0);

    let spans = report.timeline.iter().filter_map(|span| {
        let check = checks.get(&span.check)?;
        let (category, origin) = match span.track {
            Track::Program { .. } => ("sample", 0),
            Track::Solver(_) => ("solver", program_end),
        };
        let (pid, tid) = ids(span.track);
        Some(json!({
            "ph": "X",
            "cat": category,
            "name": words::title(&check.source),
            "pid": pid,
            "tid": tid,
            "ts": microseconds(origin + span.start_ns),
            "dur": microseconds(span.duration_ns),
            "args": {
                "place": words::place(&check.source.position),
                "function": check.source.function,
                "verdict": words::outcome(&check.finding),
            },
        }))
    });
    let names = tracks.into_iter().flat_map(|track| names(track, report));
    let events: Vec<String> = names.chain(spans).map(|event| event.to_string()).collect();
    format!(
        "{{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{}\n]}}\n",
        events.join(",\n")
    )
}

fn names(track: Track, report: &Report) -> [Value; 2] {
    let (pid, tid) = ids(track);
    let process = match track {
        Track::Program { .. } => format!("{} (sampled checks)", report.command),
        Track::Solver(_) => "solver".to_owned(),
    };
    [("process_name", process), ("thread_name", format!("thread {tid}"))].map(|(key, name)| {
        json!({ "ph": "M", "name": key, "pid": pid, "tid": tid, "args": { "name": name } })
    })
}

/// The solver's threads count from one: Perfetto takes thread zero for the kernel's idle task.
fn ids(track: Track) -> (u32, u32) {
    match track {
        Track::Program { process, thread } => (process, thread),
        Track::Solver(thread) => (SOLVER_PROCESS, thread + 1),
    }
}

fn microseconds(nanoseconds: u64) -> f64 {
    nanoseconds as f64 / 1e3
}
