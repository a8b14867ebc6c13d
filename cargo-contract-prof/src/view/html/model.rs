//! The data that the page draws. `model.d.ts` describes it to the script.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::figures::{Columns, NONE, counted, duration, exact_count, percent};
use crate::formats::plan::HardeningSummary;
use crate::formats::report::{CheckReport, Cost, Finding, Mode, Report, SourceFile, SourceFiles};
use crate::view::distribution::{Axis, heights, landmarks, percentiles};
use crate::view::explanation::explanations;
use crate::view::overview::{Totals, advice, by_package, costliest_left};
use crate::view::words;

const SMALL_BINS: usize = 14;
const LARGE_BINS: usize = 16;

pub fn page(report: &Report, files: &SourceFiles) -> Value {
    let totals = Totals::of(&report.checks);
    let axis = Axis::covering(
        report.checks.iter().flat_map(|it| &it.cost.histogram),
        SMALL_BINS,
    );
    let verdicts = totals.verdicts.iter().map(|(&verdict, &count)| {
        json!({ "name": words::verdict(verdict), "count": exact_count(count) })
    });
    let packages = by_package(report).into_iter().map(|(name, totals)| {
        let checks = counted(totals.verdicts.values().sum(), "check");
        let (time, saved) = (
            duration(totals.checks_ns as f64),
            duration(totals.saved_ns as f64),
        );
        json!({ "name": name, "summary": format!("{checks}, {time}, of which {saved} pruned") })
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
        "resolution": time(report.resolution_ns),
        "decades": array((0..16).map(|power| duration(10_f64.powi(power)).into())),
        "extent": axis.extent(),
        "diffKey": words::DIFF_KEY,
        "hardened": report.hardened.as_ref().map(|it| hardened(report, it)),
        "verdicts": array(verdicts),
        "packages": array(packages),
        "checks": array(report.checks.iter().map(|it| check(it, &axis, report.run_ns))),
        "files": array(files.iter().map(|(path, source)| file(path, source))),
    })
}

fn array(items: impl Iterator<Item = Value>) -> Value {
    items.collect()
}

fn time(ns: u64) -> Value {
    json!([ns, duration(ns as f64)])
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

fn hardened(report: &Report, summary: &HardeningSummary) -> Value {
    let mut packages = BTreeMap::<String, BTreeMap<Mode, u64>>::new();
    for check in report
        .checks
        .iter()
        .filter(|it| summary.switches.contains(&it.source.id))
    {
        let modes = packages.entry(words::package(&check.source)).or_default();
        *modes.entry(check.mode()).or_default() += 1;
    }
    let limits = summary.curve.iter().map(|point| {
        let chosen = if point.limit == summary.limit {
            " (this plan)"
        } else {
            ""
        };
        json!({
            "name": format!("at most {}%{chosen}, adds about {:.1}%", point.limit, point.overhead),
            "modes": { "on": point.on, "sampled": point.sampled, "off": point.off },
        })
    });
    let packages = packages
        .into_iter()
        .map(|(name, modes)| json!({ "name": name, "modes": modes }));
    json!({ "packages": array(packages), "limits": array(limits) })
}

fn check(check: &CheckReport, overall: &Axis, run_ns: u64) -> Value {
    let (source, cost) = (&check.source, &check.cost);
    let own = Axis::covering(&cost.histogram, LARGE_BINS);
    let spread: Vec<_> = heights(&overall.count(&cost.histogram), 9).collect();
    let sites = check.sites.iter().map(|site| {
        json!({
            "file": site.position.file,
            "line": site.position.line,
            "measure": measure(&site.cost, &own, run_ns),
            "finding": finding(&site.finding),
        })
    });
    let samples = cost.histogram.iter().map(|bucket| bucket.samples).sum();
    json!({
        "id": source.id,
        "package": words::package(source),
        "file": source.position.file,
        "line": source.position.line,
        "function": source.function,
        "kind": words::role(source),
        "condition": words::one_line(&source.condition),
        "measure": measure(cost, &own, run_ns),
        "finding": finding(&check.finding),
        "mode": check.hardening.as_ref().map(|it| it.mode),
        "spread": spread,
        "bins": array(own.edges.iter().copied().map(time)),
        "landmarks": landmarks(&cost.histogram),
        "samples": counted(samples, "sample"),
        "overhead": words::overhead(cost, run_ns),
        "payoff": words::payoff(cost),
        "explanations": explanations(check),
        "advice": advice(check),
        "warnings": check.vacuity,
        "sites": array(sites),
        "unplaced": check.unplaced.as_ref().map(|it| measure(it, &own, run_ns)),
    })
}

fn finding(finding: &Finding) -> Value {
    json!({
        "verdict": words::verdict(finding.verdict),
        "outcome": words::outcome(finding),
        "grounds": words::grounds(finding),
    })
}

/// Each figure is a number to sort by, unless there is none, and its text.
fn measure(cost: &Cost, axis: &Axis, run_ns: u64) -> Value {
    let text = Columns::new(cost, run_ns);
    let figure = |number: u64, text: String| json!([(text != NONE).then_some(number), text]);
    json!({
        "evaluations": figure(cost.evaluations, text.evaluations),
        "time": figure(cost.total_ns, text.time),
        "share": figure(cost.total_ns, text.share),
        "solver": figure(cost.solver_ns, text.solver),
        "breakEven": figure(cost.break_even_calls.unwrap_or(0), text.break_even),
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
