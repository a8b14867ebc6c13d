//! A report with one check of each sort, and awkward text in one of them.

use contract_prof_instrument::{
    Access, CheckId, CheckKind, Guard, Position, RangeTest, SiteId, Skip, When,
};
use contract_prof_prover::{Decision, Rule};

use crate::formats::prune::{Configuration, PruneFile, PrunedBuild, StoredDecision};
use crate::formats::report::{
    Bucket, CheckReport, Cost, Finding, ListedCheck, Report, SiteReport, SourceFile, SourceFiles,
    TimelineSpan, Track, Verdict,
};

pub const AWKWARD: &str = r#"tag != "</script><img src=x>" || tag == "``|`<!--""#;

const FILE: &str = "src/main.rs";
const SOURCE: &str = r#"#[requires(is_sorted(values))]
#[ensures(ret.is_none_or(|at| values[..at].iter().all(|&value| value < target)))]
fn search(values: &[u32], target: u32) -> Option<usize> {
    first_index(values, target)
}

#[requires(n % 2 == 0)]
fn render(tag: &str, n: u64) {
    assert!(tag != "</script><img src=x>" || tag == "``|`<!--");
}

const fn half(n: u64) -> u64 { assert!(n > 0); n / 2 }

fn main() {
    search(&table, 7);
    search(&read_input(), 7);
}
"#;

pub fn report() -> (Report, SourceFiles) {
    let pruned = SOURCE.replace("search(&table", "search_unchecked(&table");
    let file = SourceFile {
        original: SOURCE.to_owned(),
        pruned: Some(pruned),
    };
    let span = |track, start_ns, duration_ns| TimelineSpan {
        track,
        check: CheckId(1),
        start_ns,
        duration_ns,
    };
    let report = Report {
        command: "run --bin demo".to_owned(),
        configuration: Configuration {
            profile: "release".to_owned(),
            ..Configuration::default()
        },
        run_ns: 1_400_000_000,
        horizon: 1_000,
        analysis_ns: 800_000_000,
        checks: vec![sorted(), first(), awkward(), even(), unprobed()],
        notes: vec!["one child process left no profile".to_owned()],
        timeline: vec![
            span(
                Track::Program {
                    process: 7,
                    thread: 0,
                },
                1_000,
                8_500,
            ),
            span(Track::Solver(0), 0, 4_000_000),
        ],
        ..Report::default()
    };
    (report, SourceFiles::from([(FILE.to_owned(), file)]))
}

/// The sample's checks over and over in one file, with their costs spread out.
pub fn large_report(checks: u64) -> (Report, SourceFiles) {
    let (mut report, mut files) = report();
    let (kinds, lines) = (report.checks.len() as u64, SOURCE.lines().count() as u64);
    for at in kinds..checks {
        let mut check = report.checks[(at % kinds) as usize].clone();
        check.source.id = CheckId(100 + at);
        check.source.position.line += (at / kinds * lines) as u32;
        check.cost.total_ns /= at * at;
        check.cost.saved_ns /= at * at;
        check.cost.solver_ns /= 1 + at * 7_919 % 61;
        report.checks.push(check);
    }
    for file in files.values_mut() {
        file.original = file.original.repeat(checks.div_ceil(kinds) as usize);
    }
    (report, files)
}

pub fn prune_file(report: &Report) -> PruneFile {
    let decisions = report.checks.iter().flat_map(|check| {
        check.decisions.iter().map(|decision| StoredDecision {
            file: FILE.to_owned(),
            function: check.source.function.clone(),
            kind: check.source.kind,
            condition: check.source.condition.clone(),
            decision: decision.clone(),
        })
    });
    let build = PrunedBuild {
        configuration: report.configuration.clone(),
        command: Default::default(),
        targets: Default::default(),
        decisions: decisions.collect(),
    };
    PruneFile {
        format: 1,
        builds: vec![build],
    }
}

fn sorted() -> CheckReport {
    let proved = finding(
        Verdict::Pruned,
        Some(Rule::Site),
        "`main` has just checked `is_sorted(&table)`",
    );
    let missing = finding(
        Verdict::Unknown,
        None,
        "nothing is known of what `read_input` returns",
    );
    let mut check = check(1, "search", CheckKind::Requires, "is_sorted(values)");
    check.finding = finding(
        Verdict::Guarded,
        Some(Rule::Site),
        "one of its two callers establishes it",
    );
    check.cost = cost(100_000, 8_500, 90);
    check.decisions = vec![decision(&check, &proved, When::Always)];
    check.decisions[0].skip.route = vec![SiteId(15)];
    check.sites = [
        (15, proved, cost(90_000, 8_500, 100)),
        (16, missing, cost(10_000, 8_500, 0)),
    ]
    .map(|(line, finding, cost)| SiteReport {
        position: position(line),
        finding,
        cost,
    })
    .into();
    check
}

fn first() -> CheckReport {
    let condition = "ret.is_none_or(|at| values[..at].iter().all(|&value| value < target))";
    let mut check = check(2, "search", CheckKind::Ensures, condition);
    check.finding = finding(
        Verdict::Pruned,
        Some(Rule::Loop),
        "the loop's invariant implies it",
    );
    check.cost = cost(100_000, 2_100, 100);
    check.decisions = vec![decision(&check, &check.finding, When::Always)];
    check.decisions[0].invariants = vec!["values[k] < target for all k < low".to_owned()];
    check.vacuity = vec!["a result of `None` always satisfies it".to_owned()];
    check
}

fn awkward() -> CheckReport {
    let mut check = check(9, "render", CheckKind::Assert, AWKWARD);
    check.finding = finding(
        Verdict::Guarded,
        Some(Rule::Range),
        &format!("`{AWKWARD}` holds of short tags"),
    );
    check.cost = cost(250_000, 60, 80);
    let short = RangeTest {
        parameter: 0,
        name: "tag".to_owned(),
        access: vec![Access::Deref, Access::StrLen],
        min: None,
        max: Some("19".to_owned()),
    };
    check.decisions = vec![decision(
        &check,
        &check.finding,
        When::InRange(Guard(vec![short])),
    )];
    check
}

fn even() -> CheckReport {
    let mut check = check(7, "render", CheckKind::Requires, "n % 2 == 0");
    check.finding = finding(Verdict::Needed, None, "some arguments break it");
    check.finding.counterexample = Some("n = 1".to_owned());
    check.cost = Cost {
        below_resolution: true,
        ..cost(250_000, 8, 0)
    };
    check
}

fn unprobed() -> CheckReport {
    let mut check = check(12, "half", CheckKind::Assert, "n > 0");
    check.source.unprobed = Some("a `const fn` cannot call a probe".to_owned());
    check
}

fn check(line: u32, function: &str, kind: CheckKind, condition: &str) -> CheckReport {
    CheckReport {
        source: ListedCheck {
            id: CheckId(line.into()),
            position: position(line),
            function: function.to_owned(),
            kind,
            condition: condition.to_owned(),
            in_test_code: false,
            unprobed: None,
        },
        finding: finding(Verdict::Unreached, None, "the run did not evaluate it"),
        cost: Cost::default(),
        decisions: Vec::new(),
        sites: Vec::new(),
        vacuity: Vec::new(),
    }
}

fn position(line: u32) -> Position {
    Position {
        file: FILE.to_owned(),
        line,
    }
}

fn finding(verdict: Verdict, rule: Option<Rule>, reason: &str) -> Finding {
    Finding {
        verdict,
        rule,
        reason: reason.to_owned(),
        counterexample: None,
    }
}

fn decision(check: &CheckReport, finding: &Finding, when: When) -> Decision {
    Decision {
        skip: Skip {
            check: check.source.id,
            route: Vec::new(),
            when,
        },
        rule: finding.rule.expect("a finding with a proof"),
        reason: finding.reason.clone(),
        invariants: Vec::new(),
    }
}

fn cost(evaluations: u64, each_ns: u64, percent_saved: u64) -> Cost {
    let solver_ns = 4_000_000 + 5_000 * each_ns;
    let histogram =
        [(4, 40), (7, 310), (10, 520), (16, 120), (30, 9), (110, 1)].map(|(tenths, samples)| {
            Bucket {
                up_to_ns: each_ns * tenths / 10,
                samples,
                evaluations: evaluations * samples / 1_000,
            }
        });
    Cost {
        evaluations,
        total_ns: evaluations * each_ns,
        below_resolution: false,
        saved_ns: evaluations * each_ns * percent_saved / 100,
        solver_ns,
        break_even_calls: (percent_saved > 0).then(|| solver_ns / each_ns),
        histogram: histogram.into(),
    }
}
