//! Puts a run's figures and the prover's answers together into its report.

mod cost;
mod nested;
mod reasons;
mod sites;

use std::cmp::Reverse;
use std::time::Duration;

use contract_prof_instrument::{Check, Inventory, When};
use contract_prof_prover::{Caller, Goal};

use super::goals::{Goals, Progress};
use super::prospects::Prospects;
use super::{Limits, nanoseconds, vacuity};
use crate::formats::report::{
    CheckReport, Finding, ListedCheck, ProvedDecision, Report, TimelineSpan, Track, Verdict,
};
use crate::runs::Run;
use crate::solve::proofs::{Proof, Proofs};
use crate::view::{self, words};
use crate::workspace::Workspace;
use cost::cost;
use reasons::Reasons;
use sites::Sites;

/// All that verdicts are drawn from.
pub struct Evidence<'a, 'p> {
    /// For its settings.
    pub workspace: &'a Workspace,
    /// The checks and calls.
    pub inventory: &'a Inventory,
    /// The profile.
    pub run: &'a Run,
    /// What the solver was allowed.
    pub limits: Limits,
    /// What it was offered.
    pub prospects: &'a Prospects<'a>,
    /// Its answers, or why it was not asked.
    pub goals: Result<Goals<'a, 'p>, Absence<'a>>,
    /// The decisions that hold.
    pub proofs: &'a Proofs,
}

/// Why a run had no prover.
#[derive(Clone, Copy, Debug)]
pub enum Absence<'a> {
    /// It was given no time.
    NoBudget,
    /// It would not have paid.
    NotWorthIt,
    /// The budget ran out before there was MIR.
    OutOfTime,
    /// There is no MIR, for this reason.
    Failed(&'a str),
}

impl Evidence<'_, '_> {
    /// The run's report, less the time and the timeline of the proving.
    pub fn report(&self) -> Report {
        let (request, profile) = (&self.run.build.request, &self.run.profile);
        let mut checks = Vec::from_iter(self.prospects.built.iter().map(|it| self.check(it)));
        nested::credit(&mut checks, &self.prospects.nesting);
        checks.sort_by(|a, b| {
            let weight = |it: &CheckReport| Reverse((it.cost.total_ns, it.cost.evaluations));
            (weight(a), &a.source.position).cmp(&(weight(b), &b.source.position))
        });
        // The probes that count idle quantifiers stand for no check.
        let spans = (profile.spans.iter()).filter(|it| self.inventory.check(it.check).is_some());
        let spans = spans.map(|span| TimelineSpan {
            track: Track::Program {
                process: span.process,
                thread: span.thread,
            },
            check: span.check,
            start_ns: span.start_ns,
            duration_ns: span.duration_ns,
        });
        let is_off =
            |it: &&&Check| !it.in_test_code && self.prospects.switched_off.contains(&it.id);
        let off = self.prospects.built.iter().filter(is_off).count();
        let off = (off > 0).then(|| {
            words::switched_off(
                off as u64,
                &request.describe(),
                &request.configuration.profile,
            )
        });
        Report {
            format: Report::FORMAT,
            hardened: None,
            command: request.describe(),
            configuration: request.configuration.clone(),
            run_ns: profile.run_ns(),
            resolution_ns: profile.resolution_ns,
            horizon: self.limits.horizon,
            budget_ns: nanoseconds(self.limits.budget),
            analysis_ns: 0,
            proving_ns: 0,
            checks,
            notes: profile.notes.iter().cloned().chain(off).collect(),
            timeline: spans.collect(),
        }
    }

    fn check(&self, check: &Check) -> CheckReport {
        let figures = self.run.profile.checks.get(&check.id);
        let measure = figures.map(|it| it.measure.clone()).unwrap_or_default();
        let progress = self.progress(Goal::Check(check.id));
        let proofs = self.proofs.of(check.id);
        let general = Vec::from_iter(proofs.iter().filter(|it| it.skip().route.is_empty()));
        let is_gone = self.proofs.drop_whole(check.id)
            || !proofs.is_empty() && progress.as_ref().is_some_and(Progress::is_complete);
        // The profile does not say which contracts met on one function value.
        let is_saved =
            is_gone || (general.iter()).any(|it| !matches!(it.skip().when, When::Implied(_)));
        let reasons = Reasons::new(self, check);
        let (sites, unplaced) = Sites {
            evidence: self,
            check,
            reasons: &reasons,
            general: general.first().copied(),
            is_gone,
            is_saved,
        }
        .reports();

        let unskipped = reasons.of_check(progress.as_ref());
        let costliest = (sites.iter().map(|site| &site.finding)).find(|it| it.rule.is_some());
        let finding = match (general.first().copied(), costliest, proofs.first()) {
            (None, Some(site), _) => Finding {
                verdict: verdict_of_skip(is_gone),
                counterexample: unskipped.counterexample,
                ..site.clone()
            },
            (Some(proof), ..) | (.., Some(proof)) => skipped(proof, is_gone),
            _ => unskipped,
        };
        let parts = || sites.iter().map(|site| &site.cost).chain(&unplaced);
        let saved_ns = match is_saved {
            true => measure.total_ns,
            false => parts().map(|it| it.saved_ns).sum(),
        };
        let solver = solver_time(progress.as_ref(), general.into_iter())
            + Duration::from_nanos(parts().map(|it| it.solver_ns).sum());
        CheckReport {
            source: ListedCheck {
                unprobed: reasons.why_unprobed(),
                ..check.into()
            },
            finding,
            cost: cost(&measure, saved_ns, solver),
            decisions: proofs.iter().map(|it| self.decision(it)).collect(),
            vacuity: Vec::from_iter(vacuity::in_profile(&self.run.profile, check.id)),
            hardening: None,
            sites,
            unplaced,
        }
    }

    fn decision(&self, proof: &Proof) -> ProvedDecision {
        ProvedDecision {
            decision: (&proof.decision).into(),
            facts: view::facts(self.inventory, proof.skip().check, proof.grounds()),
        }
    }

    fn progress(&self, goal: Goal) -> Option<Progress> {
        self.goals.ok()?.peek(goal)
    }

    fn callers(&self, check: &Check) -> Option<Vec<Caller>> {
        self.goals.ok()?.peek_callers(check.id)
    }
}

/// The time spent on a goal or, if it did not have to be tried, on verifying its decisions.
fn solver_time<'a>(
    progress: Option<&Progress>,
    proofs: impl Iterator<Item = &'a Proof>,
) -> Duration {
    progress.map_or_else(|| proofs.map(|it| it.spent).sum(), |it| it.spent)
}

fn skipped(proof: &Proof, is_gone: bool) -> Finding {
    Finding {
        verdict: verdict_of_skip(is_gone),
        rule: Some(proof.decision.rule.into()),
        reason: proof.decision.reason.clone(),
        counterexample: None,
    }
}

fn verdict_of_skip(is_gone: bool) -> Verdict {
    match is_gone {
        true => Verdict::Pruned,
        false => Verdict::Guarded,
    }
}
