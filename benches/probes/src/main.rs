//! Times one `assert!` under each profiler: `cargo run --release`.
//!
//! Each measurement is a fresh process, since the profilers have global state. They take turns,
//! and the least processor time of the evaluating threads counts. That leaves out the background
//! threads of hotpath and fastrace, in their favour.

mod profilers;

use std::hint::black_box;
use std::process::{Command, ExitCode};
use std::{env, thread};

use cpu_time::ThreadTime;
use profilers::*;

const ROUNDS: usize = 9;

#[derive(Clone, Copy)]
struct Load {
    name: &'static str,
    threads: u64,
    many_checks: bool,
}

#[rustfmt::skip]
const LOADS: [Load; 3] = [
    Load { name: "1 check", threads: 1, many_checks: false },
    Load { name: "1,000 checks", threads: 1, many_checks: true },
    Load { name: "8 threads", threads: 8, many_checks: false },
];

/// The time for one evaluation, in nanoseconds.
type Measurement = fn(Load) -> f64;

/// The report relies on this order.
const PROFILERS: [(&str, Measurement); 7] = [
    ("none", measure::<Unprofiled>),
    ("contract-prof", measure::<ContractProf>),
    ("hotpath, timing 1 in 1,000", measure::<Hotpath<1000>>),
    ("hotpath", measure::<Hotpath<1>>),
    ("fastrace", measure::<Fastrace>),
    ("`Instant` and hdrhistogram", measure::<InstantHistogram>),
    ("`tracing` span", measure::<TracingSpan>),
];

fn main() -> ExitCode {
    let index = |position| env::args().nth(position)?.parse::<usize>().ok();
    if let (Some(profiler), Some(load)) = (index(1), index(2)) {
        println!("{}", PROFILERS[profiler].1(LOADS[load]));
        return ExitCode::SUCCESS;
    }
    let mut least = [[f64::INFINITY; LOADS.len()]; PROFILERS.len()];
    for _ in 0..ROUNDS {
        for (profiler, row) in least.iter_mut().enumerate() {
            for (load, least) in row.iter_mut().enumerate() {
                *least = least.min(in_fresh_process(profiler, load));
            }
        }
    }
    report(least)
}

fn in_fresh_process(profiler: usize, load: usize) -> f64 {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let output = Command::new(env::current_exe().expect("this program's path"))
        .args([profiler, load].map(|index| index.to_string()))
        .env("HOTPATH_METRICS_SERVER_OFF", "1")
        .current_dir(&folder)
        .output()
        .expect("this program starts");
    let time = String::from_utf8_lossy(&output.stdout).trim().parse();
    time.unwrap_or_else(|_| panic!("a measurement failed: {output:?}"))
}

fn measure<P: Profiler>(load: Load) -> f64 {
    let _running = P::start();
    let batches = P::BATCHES / load.threads;
    let work = || {
        let start = ThreadTime::now();
        for _ in 0..batches {
            let _batch = P::batch();
            if load.many_checks {
                P::evaluate_each(black_box(1));
            } else {
                (1..=BATCH).for_each(|x| P::evaluate_first(black_box(x)));
            }
        }
        start.elapsed().as_nanos() as f64
    };
    let total_ns: f64 = thread::scope(|scope| {
        let threads: Vec<_> = (0..load.threads).map(|_| scope.spawn(work)).collect();
        threads.into_iter().map(|each| each.join().unwrap()).sum()
    });
    total_ns / (load.threads * batches * BATCH) as f64
}

/// Prints what each profiler adds, and fails if ours misses a target with one check.
fn report(times: [[f64; LOADS.len()]; PROFILERS.len()]) -> ExitCode {
    let added = |profiler: usize, load: usize| times[profiler][load] - times[0][load];
    let row = |name: &str, cell: &dyn Fn(usize) -> String| {
        let cells: Vec<_> = (0..LOADS.len()).map(cell).collect();
        println!("| {name} | {} |", cells.join(" | "));
    };
    row("ns added to an evaluation", &|load| LOADS[load].name.into());
    row("---", &|_| "---:".into());
    for (profiler, (name, _)) in PROFILERS.iter().enumerate().skip(1) {
        row(name, &|load| format!("{:.2}", added(profiler, load)));
    }
    let of_sampling = |load| added(2, load) / added(1, load);
    let of_cheapest = |load| {
        let at_defaults = (3..PROFILERS.len()).map(|profiler| added(profiler, load));
        at_defaults.fold(f64::INFINITY, f64::min) / added(1, load)
    };
    row("cheapest at its defaults / ours (target 20)", &|load| {
        format!("{:.1}", of_cheapest(load))
    });
    row("hotpath sampling / ours (target 2)", &|load| {
        format!("{:.1}", of_sampling(load))
    });
    ExitCode::from(u8::from(of_cheapest(0) < 20.0 || of_sampling(0) < 2.0))
}
