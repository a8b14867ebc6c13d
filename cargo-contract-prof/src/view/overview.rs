//! A run at a glance: what its checks cost, how much of that is gone, and what to do next.

use std::collections::BTreeMap;

use contract_prof_instrument::CheckKind;
use contract_prof_prover::Rule;

use super::figures::{counted, duration, exact_count, percent, time};
use super::words;
use crate::formats::report::{CheckReport, Report, Verdict};

/// Sums over a report's checks.
#[derive(Default)]
pub struct Totals {
    /// The time of all the checks.
    pub checks_ns: u64,
    /// The part of it that the pruned build does not spend.
    pub saved_ns: u64,
    /// The part of it that is only an upper bound, and the number of those checks.
    bounded_ns: u64,
    bounded_checks: u64,
    evaluations: u64,
    solver_ns: u64,
    pub verdicts: BTreeMap<Verdict, u64>,
}

impl Totals {
    pub fn of(report: &Report) -> Totals {
        let mut totals = Totals::default();
        for CheckReport { cost, finding, .. } in &report.checks {
            *totals.verdicts.entry(finding.verdict).or_default() += 1;
            totals.checks_ns += cost.total_ns;
            totals.saved_ns += cost.total_ns - cost.remaining_ns();
            totals.evaluations += cost.evaluations;
            totals.solver_ns += cost.solver_ns;
            if cost.below_resolution && cost.evaluations > 0 {
                totals.bounded_ns += cost.total_ns;
                totals.bounded_checks += 1;
            }
        }
        totals
    }

    /// Whether upper bounds make up enough of the totals to matter: a tenth.
    fn is_upper_bound(&self) -> bool {
        self.bounded_ns * 10 >= self.checks_ns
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
            saved => percent(saved, self.checks_ns),
        };
        let time = time(self.checks_ns, self.is_upper_bound());
        format!("Checks took {time}{share}. Pruning removes {gone} of that.")
    }

    /// The verdicts, the solver's time, and how sure the headline is.
    pub fn details(&self, report: &Report) -> Vec<String> {
        let mut details = Vec::new();
        let verdicts = self.verdicts.iter().map(|(&verdict, &count)| {
            format!("{} {}", exact_count(count), words::verdict(verdict))
        });
        let verdicts = verdicts.collect::<Vec<_>>().join(", ");
        if !verdicts.is_empty() {
            details.push(format!(
                "{}: {verdicts}.",
                counted(report.checks.len() as u64, "check")
            ));
        }
        if self.bounded_checks > 0 {
            details.push(format!(
                "{} is an upper bound (≤), for {} too quick for the clock.",
                duration(self.bounded_ns as f64),
                counted(self.bounded_checks, "check"),
            ));
        }
        let proving_ns = self.solver_ns + report.analysis_ns;
        if proving_ns > 0 {
            let payback = match self.saved_ns {
                0 => String::new(),
                saved => format!(
                    ", paid back in {}{}",
                    if self.is_upper_bound() {
                        "at least "
                    } else {
                        ""
                    },
                    counted(proving_ns.div_ceil(saved), "run")
                ),
            };
            details.push(format!(
                "Analysis and proofs took {}{payback}.",
                duration(proving_ns as f64)
            ));
        }
        details
    }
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

/// What the user can do about a check that stays.
pub fn advice(check: &CheckReport) -> Option<String> {
    let sites = check
        .sites
        .iter()
        .filter(|site| site.finding.verdict != Verdict::Pruned);
    let hottest = sites.max_by_key(|site| site.cost.remaining_ns());
    let caller = hottest.map(|site| words::place(&site.position));
    let is_promise = matches!(
        check.source.kind,
        CheckKind::Ensures | CheckKind::InvariantExit
    );

    Some(match (check.finding.verdict, caller) {
        _ if check.source.in_test_code || check.cost.remaining_ns() == 0 => return None,
        (Verdict::Pruned | Verdict::Unreached | Verdict::Inactive, _) => return None,
        (Verdict::Guarded, _) if check.finding.rule == Some(Rule::Wrap) => {
            "It stays on function values that do not imply it. The profile cannot tell those from \
             the others, so no saving is claimed: `compare` measures it."
                .to_owned()
        }
        (Verdict::Needed | Verdict::Guarded | Verdict::Unknown, Some(caller)) if !is_promise => {
            format!(
                "Establish it before the call at {caller}, with a check outside the loop or a \
             precondition on that caller, and the call can skip it."
            )
        }
        (Verdict::Needed, _) if !is_promise => {
            "It does its job. Only a cheaper condition, or a type that cannot hold a bad value, \
             would save its time."
                .to_owned()
        }
        (Verdict::Needed, _) => {
            "If those arguments are valid, that is a bug. If not, rule them out with a \
             precondition, and the check may be proved."
                .to_owned()
        }
        (Verdict::Guarded, _) => {
            "A precondition that rules out the remaining cases would let it go altogether."
                .to_owned()
        }
        (Verdict::Effectful, _) => {
            "Move the effect out of the condition, and what is left may be proved.".to_owned()
        }
        (Verdict::Unknown, _) => {
            "Restate it without what blocked the proof, or split off the part that can be proved."
                .to_owned()
        }
        (Verdict::NotAmortized, _) => {
            "To try it anyway, raise `--horizon` or `--budget`, or pass `--prune-all`.".to_owned()
        }
    })
}
