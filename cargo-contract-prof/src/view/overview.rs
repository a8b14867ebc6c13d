//! A run at a glance: what its checks cost, how much of that is gone, and what to do next.

use std::collections::BTreeMap;

use contract_prof_instrument::CheckKind;

use super::words;
use crate::figures::{counted, duration, estimate, exact_count, percent};
use crate::formats::decision::{Rule, When};
use crate::formats::report::{CheckReport, Cost, ProvedDecision, Report, Verdict};
use crate::profile::Measure;

/// Sums over some checks.
pub struct Totals {
    /// The time of all the checks.
    pub checks_ns: u64,
    /// The part of it that the pruned build does not spend.
    pub saved_ns: u64,
    margin_ns: u64,
    saved_margin_ns: u64,
    /// The part of the time that is only an upper bound.
    bounded_ns: u64,
    /// The part of the saving that rests on a test at run time, which no profile has counted.
    guarded_ns: u64,
    evaluations: u64,
    pub verdicts: BTreeMap<Verdict, u64>,
}

impl Totals {
    pub fn of<'a>(checks: impl IntoIterator<Item = &'a CheckReport>) -> Totals {
        let checks = Vec::from_iter(checks);
        let each = |figure: fn(&Cost) -> u64| checks.iter().map(move |it| figure(&it.cost));
        let mut verdicts = BTreeMap::new();
        for check in &checks {
            *verdicts.entry(check.finding.verdict).or_default() += 1;
        }
        let is_test = |it: &ProvedDecision| {
            matches!(it.decision.when, When::InRange(_) | When::AfterFirst(_))
        };
        let guarded = checks.iter().filter(|it| it.decisions.iter().any(is_test));
        Totals {
            checks_ns: each(|it| it.total_ns).sum(),
            saved_ns: each(|it| it.total_ns - it.remaining_ns()).sum(),
            margin_ns: Measure::margin_of_sum(each(|it| it.margin_ns)),
            saved_margin_ns: Measure::margin_of_sum(each(Cost::saved_margin_ns)),
            bounded_ns: each(|it| it.total_ns * u64::from(it.below_resolution)).sum(),
            guarded_ns: guarded.map(|it| it.cost.saved_ns).sum(),
            evaluations: each(|it| it.evaluations).sum(),
            verdicts,
        }
    }

    /// What the checks cost, and how much of it is gone.
    pub fn headline(&self, report: &Report) -> String {
        if self.evaluations == 0 {
            return "This run evaluated no checks.".to_owned();
        }
        let share = match report.run_ns {
            0 => String::new(),
            run_ns => format!(", {} of the run", percent(self.checks_ns, run_ns)),
        };
        let gone = match self.saved_ns {
            0 => "none".to_owned(),
            saved if self.guarded_ns * 10 > saved => {
                format!("up to {}", percent(saved, self.checks_ns))
            }
            saved => percent(saved, self.checks_ns),
        };
        // Bounds matter once they make up a tenth.
        let is_bound = self.bounded_ns * 10 > self.checks_ns;
        let time = estimate(self.checks_ns, self.margin_ns, is_bound);
        format!("Checks took {time}{share}. Pruning removes {gone} of that.")
    }

    /// The verdicts, whose checks took the time, and what the solver spent.
    pub fn details(&self, report: &Report) -> Vec<String> {
        let verdicts = self.verdicts.iter().map(|(&verdict, &count)| {
            format!("{} {}", exact_count(count), words::verdict(verdict))
        });
        let verdicts = verdicts.collect::<Vec<_>>().join(", ");
        let checks = counted(report.checks.len() as u64, "check");
        let verdicts = (!verdicts.is_empty()).then(|| format!("{checks}: {verdicts}."));
        let bounded = (self.bounded_ns > 0).then(|| {
            let time = duration(self.bounded_ns as f64);
            format!("{time} is an upper bound (≤), for checks too quick for the clock.")
        });
        let lines = [
            verdicts,
            costliest_packages(report),
            self.debug_part(report),
            bounded,
        ];
        lines
            .into_iter()
            .chain([self.proving(report)])
            .flatten()
            .collect()
    }

    fn debug_part(&self, report: &Report) -> Option<String> {
        let debug = report.checks.iter().filter(|it| it.source.is_debug);
        let debug_ns: u64 = debug.map(|it| it.cost.total_ns).sum();
        (debug_ns > 0).then(|| {
            let (debug, others) = (debug_ns as f64, (self.checks_ns - debug_ns) as f64);
            format!(
                "Debug checks took {}, and those that a release build pays for {}.",
                duration(debug),
                duration(others)
            )
        })
    }

    fn proving(&self, report: &Report) -> Option<String> {
        let payback = match self.saved_ns {
            0 => String::new(),
            saved if saved <= self.saved_margin_ns => {
                ", for a saving too small to tell from none".to_owned()
            }
            saved => {
                let runs = counted(report.proving_ns.div_ceil(saved), "run");
                format!(", paid back in about {runs}")
            }
        };
        let time = duration(report.proving_ns as f64);
        (report.proving_ns > 0).then(|| format!("Analysis and proofs took {time}{payback}."))
    }
}

/// The totals of each package that has checks, costliest first.
pub fn by_package(report: &Report) -> Vec<(String, Totals)> {
    let mut checks = BTreeMap::<_, Vec<_>>::new();
    for check in &report.checks {
        let package = (&check.source.package, &check.source.version);
        checks.entry(package).or_default().push(check);
    }
    let total = |checks: Vec<&CheckReport>| (words::package(&checks[0].source), Totals::of(checks));
    let mut packages = Vec::from_iter(checks.into_values().map(total));
    packages.sort_by_key(|(_, totals)| std::cmp::Reverse(totals.checks_ns));
    packages
}

fn costliest_packages(report: &Report) -> Option<String> {
    const MOST: usize = 5;
    let mut packages = by_package(report);
    packages.retain(|(_, totals)| totals.evaluations > 0);
    let named = packages.iter().take(MOST);
    let named = named.map(|(name, it)| format!("{name} {}", duration(it.checks_ns as f64)));
    let more = (packages.len() > MOST).then(|| format!("{} more", packages.len() - MOST));
    let list = Vec::from_iter(named.chain(more)).join(", ");
    (packages.len() > 1).then(|| format!("By package: {list}."))
}

/// The check that the pruned build spends most on, if that is a thousandth of the run.
pub fn costliest_left(report: &Report) -> Option<&CheckReport> {
    let left = report.checks.iter().filter(|check| {
        check.finding.verdict != Verdict::Pruned
            && !check.source.in_test_code
            && check.cost.remaining_ns() > report.run_ns / 1000
    });
    left.max_by_key(|check| check.cost.remaining_ns())
}

/// What the user can do about a check that stays. An edit is suggested only if the prover has
/// confirmed that it would lead to a proof.
pub fn advice(check: &CheckReport) -> Option<String> {
    let sites = check
        .sites
        .iter()
        .filter(|it| it.can_be_established && it.cost.remaining_ns() > 0);
    let Some(site) = sites.max_by_key(|it| it.cost.remaining_ns()) else {
        return remark(check).map(From::from);
    };
    Some(format!(
        "The call at {} can skip it, if its caller makes the same check first and then leaves the \
         arguments alone. That pays where the caller's check runs less often, as outside a loop.",
        words::place(&site.position)
    ))
}

fn remark(check: &CheckReport) -> Option<&'static str> {
    let is_promise = matches!(
        check.source.kind,
        CheckKind::Ensures | CheckKind::InvariantExit
    );
    match check.finding.verdict {
        _ if check.source.in_test_code || check.cost.remaining_ns() == 0 => None,
        Verdict::Guarded if check.finding.rule == Some(Rule::Wrap) => Some(
            "It stays on function values that do not imply it. The profile cannot tell those from \
             the others, so no saving is claimed: `compare` measures it.",
        ),
        Verdict::Needed if is_promise => Some("If those arguments are valid, that is a bug."),
        Verdict::NotAmortized => {
            Some("To try it anyway, raise `--horizon` or `--budget`, or pass `--prune-all`.")
        }
        _ => None,
    }
}
