//! The data that the page draws. `model.d.ts` describes it to the script.

use serde_json::{Value, json};

use crate::formats::report::{
    CheckReport, Cost, Finding, Report, SiteReport, SourceFile, SourceFiles,
};
use crate::view::distribution::{Axis, heights, percentiles};
use crate::view::figures::{Columns, counted, duration, exact_count, percent};
use crate::view::overview::{Totals, advice, costliest_left};
use crate::view::words;

const SMALL_BINS: usize = 14;
const LARGE_BINS: usize = 24;

pub fn page(report: &Report, files: &SourceFiles) -> Value {
    let totals = Totals::of(report);
    let axis = Axis::covering(
        report.checks.iter().flat_map(|it| &it.cost.histogram),
        SMALL_BINS,
    );
    let verdicts = totals.verdicts.iter().map(|(&verdict, &count)| {
        json!({ "name": words::verdict(verdict), "count": exact_count(count) })
    });
    json!({
        "command": format!("cargo contract-prof {}", report.command),
        "build": words::build_flags(&report.configuration),
        "headline": totals.headline(report),
        "details": totals.details(report),
        "notes": report.notes,
        "split": split(report, &totals),
        "costliestLeft": costliest_left(report).map(|check| check.source.id),
        "horizon": report.horizon,
        "horizonText": counted(report.horizon, "run"),
        "decades": array((0..16).map(|power| duration(10_f64.powi(power)).into())),
        "extent": axis.extent(),
        "verdicts": array(verdicts),
        "checks": array(report.checks.iter().map(|it| check(it, &axis, report.run_ns))),
        "files": array(files.iter().map(|(path, source)| file(path, source))),
    })
}

fn array(items: impl Iterator<Item = Value>) -> Value {
    items.collect()
}

fn split(report: &Report, totals: &Totals) -> Value {
    let whole = report.run_ns.max(totals.checks_ns);
    let parts = [
        ("program", "Program", whole - totals.checks_ns),
        ("kept", "Kept checks", totals.checks_ns - totals.saved_ns),
        ("gone", "Pruned checks", totals.saved_ns),
    ];
    let known = parts.into_iter().skip(usize::from(report.run_ns == 0));
    array(known.map(|(key, name, ns)| {
        let (time, share) = (duration(ns as f64), percent(ns, whole));
        json!({ "key": key, "name": name, "ns": ns, "time": time, "share": share })
    }))
}

fn check(check: &CheckReport, overall: &Axis, run_ns: u64) -> Value {
    let (source, cost) = (&check.source, &check.cost);
    let own = Axis::covering(&cost.histogram, LARGE_BINS);
    let spread: Vec<_> = heights(&overall.count(&cost.histogram), 9).collect();
    json!({
        "id": source.id,
        "file": source.position.file,
        "line": source.position.line,
        "function": source.function,
        "kind": words::role(source),
        "condition": words::one_line(&source.condition),
        "measure": measure(cost, &check.finding, &own, run_ns),
        "spread": spread,
        "bins": own.labels(),
        "overhead": words::overhead(cost, run_ns),
        "payoff": words::payoff(cost),
        "explanations": words::explanations(check),
        "advice": advice(check),
        "warnings": check.vacuity,
        "sites": array(check.sites.iter().map(|it| site(it, &own, run_ns))),
    })
}

fn site(site: &SiteReport, axis: &Axis, run_ns: u64) -> Value {
    json!({
        "file": site.position.file,
        "line": site.position.line,
        "measure": measure(&site.cost, &site.finding, axis, run_ns),
        "grounds": words::grounds(&site.finding),
    })
}

/// Each figure is a number to sort by, and its text.
fn measure(cost: &Cost, finding: &Finding, axis: &Axis, run_ns: u64) -> Value {
    let text = Columns::new(cost, run_ns);
    json!({
        "evaluations": [cost.evaluations, text.evaluations],
        "time": [cost.total_ns, text.time],
        "share": text.share,
        "solver": [cost.solver_ns, text.solver],
        "breakEven": [cost.break_even_calls.unwrap_or(0), text.break_even],
        "verdict": words::verdict(finding.verdict),
        "outcome": words::outcome(finding),
        "counts": axis.count(&cost.histogram),
        "percentiles": (!cost.histogram.is_empty()).then(|| percentiles(&cost.histogram)),
    })
}

/// A rewrite keeps every line in place, so its diff is the lines that differ.
fn file(path: &str, source: &SourceFile) -> Value {
    let lines = |text: &str| text.lines().map(words::printable).collect::<Vec<_>>();
    let original = lines(&source.original);
    let pruned = source.pruned.as_deref().map(lines).unwrap_or_default();
    let rewritten: Vec<_> = (1_usize..)
        .zip(pruned)
        .filter(|(number, line)| original.get(number - 1) != Some(line))
        .collect();
    json!({ "path": path, "lines": original, "rewritten": rewritten })
}
