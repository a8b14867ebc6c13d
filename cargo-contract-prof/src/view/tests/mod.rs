//! The views of a made-up report.

mod browser;
mod page;
mod sample;

use textwrap::core::display_width;

use super::distribution::{Axis, percentiles};
use super::*;
use crate::figures::{duration, exact_count, percent, short_count};
use crate::formats::plan::HardeningSummary;
use crate::formats::report::{Bucket, Hardening, Listing, Mode, Report};

/// Compares with a file in `expected/`, or rewrites that file if `UPDATE_EXPECT` is set.
fn assert_view(name: &str, text: &str) {
    let path = format!(
        "{}/src/view/tests/expected/{name}",
        env!("CARGO_MANIFEST_DIR")
    );
    expect_test::expect_file![path].assert_eq(&plain(text));
}

fn plain(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

fn terminal_views(width: usize) -> [(&'static str, String); 3] {
    let (report, files) = sample::report();
    let shown = report
        .checks
        .iter()
        .map(|check| show(&report, check, &files, width));
    let mut checks: Vec<_> = report.checks.iter().map(|it| it.source.clone()).collect();
    checks.sort_by_key(|check| check.position.clone());
    [
        ("summary.txt", summary(&report, width, Some(10))),
        ("show.txt", shown.collect::<Vec<_>>().join("\n")),
        ("list.txt", list(&Listing { format: 1, checks }, width)),
    ]
}

#[test]
fn terminal_views_read_as_expected() {
    for (name, text) in terminal_views(80) {
        assert_view(name, &text);
    }
    assert_view("summary-wide.txt", &summary(&sample::report().0, 140, None));
}

#[test]
fn terminal_views_fit_their_width() {
    for width in 80..160 {
        for (name, text) in terminal_views(width) {
            let widest = text.lines().map(display_width).max();
            assert!(widest <= Some(width), "{name} at {width} columns");
        }
    }
}

#[test]
fn a_condition_cannot_steer_the_terminal() {
    let (mut report, _) = sample::report();
    report.checks[0].source.condition = "s != \"\u{1b}[2J\"\r\n\t&& t".to_owned();
    report.checks[0].hardening = Some(Hardening {
        mode: Mode::Off,
        one_in: None,
        mode_reason: None,
    });
    let hardened = HardeningSummary {
        limit: 2.0,
        switches: [report.checks[0].source.id].into(),
        curve: Vec::new(),
    };
    for text in [
        summary(&report, 80, None),
        hardening(&report, &hardened, 80),
    ] {
        assert!(text.contains("s != \"\u{fffd}[2J\" && t"), "{text}");
    }
}

#[test]
fn a_run_without_checks_says_so() {
    let text = summary(&Report::default(), 0, Some(10));
    assert_eq!(
        plain(&text).replace('\n', " "),
        "This run evaluated no checks. "
    );
}

#[test]
fn the_prune_report_reads_as_expected() {
    let (report, _) = sample::report();
    assert_view("prune.md", &prune_markdown(&sample::prune_file(&report)));
}

#[test]
fn the_summary_tells_packages_and_debug_checks_apart() {
    let text = plain(&summary(&sample::with_dependency().0, 200, None));
    for part in [
        "debug_assert_eq self.summary == self.summarize()",
        "By package: demo 1.2 s, rope@1.2.0 120 ms.",
        "Debug checks took 120 ms, and those that a release build pays for 1.2 s.",
    ] {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

#[test]
fn no_payback_is_claimed_for_a_saving_within_its_margin() {
    let (mut report, _) = sample::report();
    for check in &mut report.checks {
        check.cost.margin_ns = 2 * check.cost.total_ns;
    }
    let text = plain(&summary(&report, 200, None));
    assert!(
        text.contains("took 870 ms, for a saving too small to tell from none."),
        "{text}"
    );
}

#[test]
fn the_trace_puts_the_solver_after_the_program() {
    let trace: serde_json::Value = chrome_trace(&sample::report().0).parse().unwrap();
    let spans: Vec<_> = (trace["traceEvents"].as_array().unwrap().iter())
        .filter(|event| event["ph"] == "X")
        .map(|event| {
            format!(
                "{} {} {} {}",
                event["cat"], event["name"], event["ts"], event["dur"]
            )
        })
        .collect();
    assert_eq!(
        spans,
        [
            r#""sample" "requires is_sorted(values)" 1.0 8.5"#,
            r#""solver" "requires is_sorted(values)" 9.5 4000.0"#,
        ]
    );
}

#[test]
fn figures_round_into_the_next_unit() {
    let times = [0.0, 0.604, 999.4, 999.6, 1_254e3, 59.9e9, 5e15].map(duration);
    assert_eq!(
        times,
        [
            "0 ns",
            "0.6 ns",
            "999 ns",
            "1 µs",
            "1.25 ms",
            "59.9 s",
            "5000000 s"
        ]
    );
    assert_eq!(
        [999, 46_250, u64::MAX].map(short_count),
        ["999", "46.3k", "18.4E"]
    );
    assert_eq!(exact_count(1_002_030), "1,002,030");
    let shares = [0, 1, 500, 9_999, 10_000, 10_500].map(|part| percent(part, 10_000));
    assert_eq!(shares, ["0%", "<0.1%", "5.0%", "99%", "100%", "100%"]);
}

#[test]
fn an_axis_holds_every_sample_however_far_apart() {
    let buckets = [(0, 90), (700, 9), (1 << 44, 1)].map(|(up_to_ns, evaluations)| Bucket {
        up_to_ns,
        samples: 1,
        evaluations,
    });
    for bins in 1..100 {
        let counts = Axis::covering(&buckets, bins).count(&buckets);
        assert!(counts.len() <= bins);
        assert_eq!(counts.iter().sum::<u64>(), 100);
    }
    assert_eq!(
        percentiles(&buckets),
        "p50 0 ns, p90 0 ns, p99 700 ns, max 17592 s"
    );
}
