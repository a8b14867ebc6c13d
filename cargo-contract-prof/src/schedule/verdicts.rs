//! Puts a check's figures and the solver's answers together into its part of the report.

use std::collections::BTreeMap;
use std::time::Duration;

use contract_prof_instrument::{Check, CheckKind, Position, SiteId, Skip, When};
use contract_prof_prover::{Decision, Goal, Outcome, Rule};

use super::savings::{LEAST_STAKE, Limits};
use super::vacuity;
use crate::formats::report::{
    Bucket, CheckReport, Cost, Finding, ListedCheck, SiteReport, Verdict,
};
use crate::profile::Measure;
use crate::runs::Run;
use crate::solve::decisions::Decisions;
use crate::solve::prover::{CachedProver, Progress};
use crate::solve::status::protection;
use crate::view::duration;
use crate::workspace::Workspace;

/// All that verdicts are drawn from.
pub struct Evidence<'a, 's> {
    /// For its settings.
    pub workspace: &'a Workspace,
    /// The profile.
    pub run: &'a Run,
    /// What the solver was allowed.
    pub limits: Limits,
    /// The solver, or why it was not asked.
    pub solver: Result<&'a CachedProver<'s>, Absence<'a>>,
    /// The decisions that hold.
    pub decisions: &'a Decisions,
}

/// Why a run had no solver.
#[derive(Clone, Copy, Debug)]
pub enum Absence<'a> {
    /// It would not have paid, or had no budget.
    NotWorthIt,
    /// There is no MIR, for this reason.
    Failed(&'a str),
}

impl Evidence<'_, '_> {
    /// What became of a check.
    pub fn report(&self, check: &Check) -> CheckReport {
        let figures = self.run.profile.checks.get(&check.id);
        let measure = figures.map(|it| it.measure.clone()).unwrap_or_default();
        let progress = self.recall(Goal::Check(check.id));
        let decisions = self.decisions.of(check.id);
        let is_gone = self.decisions.drop_whole(check.id)
            || !decisions.is_empty() && progress.as_ref().is_some_and(Progress::is_complete);
        let general = decisions.iter().find(|it| it.skip.route.is_empty());
        let without_skips = self.unskipped(check, progress.as_ref(), &measure);
        let sites = self.sites(check, is_gone, &without_skips);

        let costliest = sites
            .iter()
            .map(|site| &site.finding)
            .find(|it| it.rule.is_some());
        let finding = match (general, costliest, decisions.first()) {
            (None, Some(site), _) => Finding {
                verdict: verdict_of_skip(is_gone),
                counterexample: without_skips.counterexample,
                ..site.clone()
            },
            (Some(decision), ..) | (.., Some(decision)) => skipped(decision, is_gone),
            _ => without_skips,
        };
        // The profile does not say which contracts met on one function value.
        let may_not_apply = decisions.iter().all(|it| it.rule == Rule::Wrap);
        let saved_ns = match is_gone || general.is_some() {
            true if may_not_apply && !is_gone => 0,
            true => measure.total_ns,
            false => sites.iter().map(|site| site.cost.saved_ns).sum(),
        };
        let own_time = self.time(progress.as_ref(), general.into_iter());
        let sites_time = sites.iter().map(|site| site.cost.solver_ns).sum();
        CheckReport {
            source: ListedCheck {
                unprobed: self.why_unprobed(check),
                ..check.into()
            },
            finding,
            cost: cost(
                &measure,
                saved_ns,
                own_time + Duration::from_nanos(sites_time),
            ),
            decisions: decisions.to_vec(),
            sites,
            vacuity: Vec::from_iter(vacuity::in_profile(&self.run.profile, check.id)),
        }
    }

    /// One for each line that calls the check's function, whether samples or MIR say so.
    fn sites(&self, check: &Check, is_gone: bool, without_skips: &Finding) -> Vec<SiteReport> {
        let mut lines = BTreeMap::<Position, (Measure, Vec<SiteId>)>::new();
        for site in (self.run.profile.checks.get(&check.id).iter()).flat_map(|it| &it.sites) {
            lines.entry(site.position.clone()).or_default().0 = site.measure.clone();
        }
        let mut by_call = BTreeMap::<Option<SiteId>, Vec<&Decision>>::new();
        for decision in self.decisions.of(check.id) {
            by_call
                .entry(decision.skip.route.last().copied())
                .or_default()
                .push(decision);
        }
        if let Ok(solver) = self.solver {
            let callers = solver
                .recall_callers(check.id)
                .into_iter()
                .map(|it| (it.position, it.site));
            let skipped = by_call
                .keys()
                .flatten()
                .filter_map(|&id| solver.inventory.site(id));
            for (position, site) in
                callers.chain(skipped.map(|it| (it.position.clone(), Some(it.id))))
            {
                let calls = &mut lines.entry(position).or_default().1;
                calls.extend(site.filter(|site| !calls.contains(site)));
            }
        }
        let decisions_for = |call| by_call.get(&call).into_iter().flatten().copied();
        let report = |(position, (measure, calls)): (Position, (Measure, Vec<SiteId>))| {
            let progress = |call| self.recall(Goal::Site(check.id, call));
            let is_dropped = |&call: &SiteId| {
                decisions_for(Some(call))
                    .any(|it| it.skip.route.len() == 1 && it.skip.when == When::Always)
            };
            let is_gone = is_gone || !calls.is_empty() && calls.iter().all(is_dropped);
            let own = calls.iter().flat_map(|&call| decisions_for(Some(call)));
            let finding = match (own.chain(decisions_for(None)).next(), calls.first()) {
                (Some(decision), _) => skipped(decision, is_gone),
                (None, Some(&call)) => self.unskipped(check, progress(call).as_ref(), &measure),
                (None, None) => without_skips.clone(),
            };
            let saved_ns = if finding.rule.is_some() {
                measure.total_ns
            } else {
                0
            };
            let times = calls
                .iter()
                .map(|&call| self.time(progress(call).as_ref(), decisions_for(Some(call))));
            let cost = cost(&measure, saved_ns, times.sum());
            SiteReport {
                position,
                finding,
                cost,
            }
        };
        let mut sites: Vec<SiteReport> = lines.into_iter().map(report).collect();
        sites.sort_by_key(|site| std::cmp::Reverse((site.cost.total_ns, site.cost.evaluations)));
        sites
    }

    /// The finding for evaluations that no decision covers.
    fn unskipped(&self, check: &Check, progress: Option<&Progress>, measure: &Measure) -> Finding {
        let solver = self.solver.ok();
        let blind_spot = solver.and_then(|it| it.analysis.unseen.get(&check.position.file));
        let whole = Skip::total(check.id);
        let is_unmarked = || {
            check.unprobed.is_some()
                && solver.is_some_and(|it| it.inventory.can_apply(&whole).is_err())
        };
        let was_reached = self.run.profile.checks.contains_key(&check.id);
        let is_inactive = || !was_reached && solver.is_some_and(|it| it.recall_inactive(check.id));
        let is_read = || {
            check.kind == CheckKind::Capture
                && solver.is_some_and(|it| !self.decisions.leave_unread(it, check.id))
        };
        let (verdict, reason) = match progress.map(|it| (&it.outcome, it.next)) {
            _ if let Some(why) = protection(self.workspace, check) => {
                (Verdict::Unknown, why.to_owned())
            }
            _ if let Some(why) = blind_spot => (Verdict::Unknown, why.clone()),
            Some((Outcome::Needed(input), _)) => {
                return Finding {
                    counterexample: Some(input.clone()),
                    ..plain(Verdict::Needed, format!("it fails for {input}"))
                };
            }
            Some((Outcome::Effectful(effect), _)) => (Verdict::Effectful, effect.clone()),
            Some((Outcome::Unknown(obstacle), _)) => (Verdict::Unknown, obstacle.clone()),
            Some((Outcome::OutOfEffort, None)) => (
                Verdict::Unknown,
                "the solver found no answer within its greatest limit".to_owned(),
            ),
            Some((Outcome::Inactive, _)) if was_reached => (
                Verdict::Unknown,
                "it ran, but the prover does not find it in the MIR".to_owned(),
            ),
            _ if is_inactive() && !is_unmarked() => (
                Verdict::Inactive,
                "it is compiled out in this configuration".to_owned(),
            ),
            _ if is_read() => (
                Verdict::Needed,
                "a check that stays reads the captured value".to_owned(),
            ),
            None | Some((Outcome::Inactive, _)) if !was_reached => (
                Verdict::Unreached,
                self.why_unprobed(check)
                    .unwrap_or("the run did not evaluate it".to_owned()),
            ),
            _ if let Err(Absence::Failed(why)) = self.solver => (Verdict::Unknown, why.to_owned()),
            _ => (
                Verdict::NotAmortized,
                self.why_not_amortized(progress, measure),
            ),
        };
        plain(verdict, reason)
    }

    fn why_not_amortized(&self, progress: Option<&Progress>, measure: &Measure) -> String {
        let stake = self.limits.stake(measure.total_ns);
        let spent = progress.map_or(Duration::ZERO, |it| it.spent);
        let worth = || {
            format!(
                "{} over {} runs",
                duration(stake.as_nanos() as f64),
                self.limits.horizon
            )
        };
        if self.limits.budget.is_zero() {
            "the solver was given no time; `cargo contract-prof prune` gives it some".to_owned()
        } else if self.solver.is_err() || stake < LEAST_STAKE {
            format!("it costs {}, less than a proof would", worth())
        } else if stake.saturating_sub(spent) < LEAST_STAKE {
            format!("no proof was found in the time that it costs, {}", worth())
        } else {
            "the solver's time ran out before it was decided; `--budget` gives more".to_owned()
        }
    }

    fn why_unprobed(&self, check: &Check) -> Option<String> {
        let lost = self.run.build.without_probes.get(&check.position.file);
        check.unprobed.as_ref().or(lost).cloned()
    }

    fn recall(&self, goal: Goal) -> Option<Progress> {
        self.solver.ok()?.recall(goal)
    }

    /// The time spent on a goal or, if it did not have to be tried, on verifying its decisions.
    fn time<'d>(
        &self,
        progress: Option<&Progress>,
        decisions: impl Iterator<Item = &'d Decision>,
    ) -> Duration {
        match (progress, self.solver) {
            (Some(progress), _) => progress.spent,
            (None, Ok(solver)) => decisions.map(|it| solver.verify(it).spent).sum(),
            (None, Err(_)) => Duration::ZERO,
        }
    }
}

fn plain(verdict: Verdict, reason: String) -> Finding {
    Finding {
        verdict,
        rule: None,
        reason,
        counterexample: None,
    }
}

fn skipped(decision: &Decision, is_gone: bool) -> Finding {
    Finding {
        rule: Some(decision.rule),
        ..plain(verdict_of_skip(is_gone), decision.reason.clone())
    }
}

fn verdict_of_skip(is_gone: bool) -> Verdict {
    match is_gone {
        true => Verdict::Pruned,
        false => Verdict::Guarded,
    }
}

fn cost(measure: &Measure, saved_ns: u64, solver: Duration) -> Cost {
    let saved_ns = saved_ns.min(measure.total_ns);
    let calls =
        || (solver.as_nanos() * u128::from(measure.evaluations)).div_ceil(u128::from(saved_ns));
    let bars = measure.histogram.bars().iter();
    Cost {
        evaluations: measure.evaluations,
        total_ns: measure.total_ns,
        below_resolution: measure.below_resolution,
        saved_ns,
        solver_ns: solver.as_nanos() as u64,
        break_even_calls: (saved_ns > 0).then(|| u64::try_from(calls()).unwrap_or(u64::MAX)),
        histogram: bars
            .map(|bar| Bucket {
                up_to_ns: bar.up_to_ns,
                samples: bar.samples,
                evaluations: bar.weight,
            })
            .collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proof_breaks_even_once_the_saving_equals_its_time() {
        let measure = Measure {
            evaluations: 1000,
            total_ns: 50_000,
            ..Measure::default()
        };
        let calls = |saved_ns| cost(&measure, saved_ns, Duration::from_millis(1)).break_even_calls;
        assert_eq!(
            [calls(50_000), calls(25_000), calls(0)],
            [Some(20_000), Some(40_000), None]
        );
    }
}
