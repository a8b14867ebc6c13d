//! A report with one check of each sort, and awkward text in one of them.

use contract_prof_instrument::{CheckId, CheckKind, Position, SiteId};

use crate::formats::decision::{Access, Decision, RangeTest, Rule, When};
use crate::formats::prune::{
    Configuration, PruneFile, PrunedBuild, StoredCall, StoredDecision, StoredFact,
};
use crate::formats::report::{
    Bucket, CheckReport, Cost, Fact, Finding, ListedCheck, ProvedDecision, Report, SiteReport,
    SourceFile, SourceFiles, TimelineSpan, Track, Verdict,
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
    let pruned = SOURCE.replace(
        "search(&table",
        "search/* skips `is_sorted(values)` */ (&table",
    );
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
        resolution_ns: 20,
        analysis_ns: 800_000_000,
        proving_ns: 870_000_000,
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

/// The sample, with a debug check in a dependency.
pub fn with_dependency() -> (Report, SourceFiles) {
    const FILE: &str = "rope@1.2.0/src/tree/node/internal.rs";
    let (mut report, mut files) = report();
    let mut check = check(
        3,
        "Node::push",
        CheckKind::Assert,
        "self.summary == self.summarize()",
    );
    check.source = ListedCheck {
        package: "rope".to_owned(),
        version: Some("1.2.0".to_owned()),
        macro_name: Some("debug_assert_eq".to_owned()),
        is_debug: true,
        ..check.source
    };
    check.source.position.file = FILE.to_owned();
    check.finding = finding(Verdict::Unknown, None, "it calls a vectorised counter");
    check.cost = cost(40_000, 3_000, 0);
    report.checks.insert(2, check);
    let original = "impl Node {\n    fn push(&mut self) {\n        debug_assert_eq!(self.summary, self.summarize());\n";
    let file = SourceFile {
        original: original.to_owned(),
        pruned: None,
    };
    files.insert(FILE.to_owned(), file);
    (report, files)
}

pub fn prune_file(report: &Report) -> PruneFile {
    let call = |_: &SiteId| StoredCall {
        file: FILE.to_owned(),
        caller: "main".to_owned(),
    };
    let fact = |fact: &Fact| StoredFact {
        text: fact.text.clone(),
        file: Some("src/my (odd) é.rs".to_owned()),
    };
    let decisions = report.checks.iter().flat_map(|check| {
        check.decisions.iter().map(|proved| StoredDecision {
            package: Some(check.source.package.clone()),
            version: None,
            file: FILE.to_owned(),
            function: check.source.function.clone(),
            kind: check.source.kind,
            condition: check.source.condition.clone(),
            decision: proved.decision.clone(),
            calls: proved.decision.route.iter().map(call).collect(),
            facts: proved.facts.iter().map(fact).collect(),
            needs: Default::default(),
        })
    });
    let build = PrunedBuild {
        configuration: report.configuration.clone(),
        command: Default::default(),
        targets: Default::default(),
        decisions: decisions.collect(),
    };
    PruneFile {
        builds: vec![build],
        ..PruneFile::default()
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
    check.decisions[0].decision.route = vec![SiteId(15)];
    check.decisions[0].facts = vec![Fact {
        text: "`main` sorts `table`".to_owned(),
        position: Some(position(14)),
    }];
    check.sites = [
        (15, proved, cost(90_000, 8_500, 100)),
        (16, missing, cost(10_000, 21_250, 0)),
    ]
    .map(|(line, finding, cost)| SiteReport {
        position: position(line),
        can_be_established: finding.rule.is_none(),
        finding,
        cost,
    })
    .into();
    // The sites add up to their check.
    let [hot, cold] = [0, 1].map(|at| check.sites[at].cost.clone());
    check.cost.total_ns = hot.total_ns + cold.total_ns;
    check.cost.histogram = [hot.histogram, cold.histogram].concat();
    check.cost.histogram.sort_by_key(|bucket| bucket.up_to_ns);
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
    check.decisions[0].decision.invariants = vec!["values[k] < target for all k < low".to_owned()];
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
    check.decisions = vec![decision(&check, &check.finding, When::InRange(vec![short]))];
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
    check.source.unprobed = Some("it is evaluated at compile time".to_owned());
    check.cost.solver_ns = 300_000;
    check
}

fn check(line: u32, function: &str, kind: CheckKind, condition: &str) -> CheckReport {
    CheckReport {
        source: ListedCheck {
            id: CheckId(line.into()),
            package: "demo".to_owned(),
            version: None,
            macro_name: None,
            is_debug: false,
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
        unplaced: None,
        vacuity: Vec::new(),
        hardening: None,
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

fn decision(check: &CheckReport, finding: &Finding, when: When) -> ProvedDecision {
    ProvedDecision {
        decision: Decision {
            check: check.source.id,
            route: Vec::new(),
            when,
            rule: finding.rule.expect("a finding with a proof"),
            reason: finding.reason.clone(),
            invariants: Vec::new(),
        },
        facts: Vec::new(),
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
        margin_ns: evaluations * each_ns / 20,
        below_resolution: false,
        saved_ns: evaluations * each_ns * percent_saved / 100,
        solver_ns,
        break_even_calls: (percent_saved > 0).then(|| solver_ns / each_ns),
        histogram: histogram.into(),
    }
}
