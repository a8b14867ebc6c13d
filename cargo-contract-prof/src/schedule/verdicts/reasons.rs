//! Why evaluations stay. A call site is never given an answer that was found for another question.

use contract_prof_instrument::{Check, Position, Skip};
use contract_prof_prover::{Decision, Outcome};

use super::{Absence, Evidence};
use crate::figures::duration;
use crate::formats::report::{Finding, Verdict};
use crate::hindrance::{self, hindrance};
use crate::schedule::credit;
use crate::schedule::goals::Progress;
use crate::schedule::limits::SHORTEST_PROOF;
use crate::solve::claim::protection;
use crate::solve::proofs::STILL_READ;
use crate::solve::prover::CachedProver;

/// The findings for one check's evaluations that no decision covers.
pub struct Reasons<'a, 'p> {
    evidence: &'a Evidence<'a, 'p>,
    check: &'a Check,
    /// Whether the prover has listed the direct calls of its function.
    knows_callers: bool,
}

impl<'a, 'p> Reasons<'a, 'p> {
    pub fn new(evidence: &'a Evidence<'a, 'p>, check: &'a Check) -> Self {
        Reasons {
            knows_callers: evidence.callers(check).is_some(),
            evidence,
            check,
        }
    }

    /// For the check as a whole.
    pub fn of_check(&self, progress: Option<&Progress>) -> Finding {
        (self.wherever_called())
            .or_else(|| self.answered(progress?))
            .or_else(|| self.unevaluated(progress))
            .unwrap_or_else(|| {
                self.undecided(
                    progress,
                    credit::run_ns(&self.evidence.prospects.at_stake, self.check.id),
                )
            })
    }

    /// For a call that could be sent past it.
    pub fn of_call(&self, progress: Option<&Progress>, line: &Position) -> Finding {
        let (limits, profile) = (self.evidence.limits, &self.evidence.prospects.at_stake);
        let mut sites = profile
            .checks
            .get(&self.check.id)
            .into_iter()
            .flat_map(|it| &it.sites);
        let run_ns = sites
            .find(|it| it.position == *line)
            .map_or(0, |it| it.measure.total_ns);
        let is_cold = progress.is_none() && !limits.pay_for_entry(run_ns, profile.run_ns());
        let cold = "this call was not tried: it takes too little of the run to pay for a rewrite";
        (self.wherever_called())
            .or_else(|| self.answered(progress?))
            .or_else(|| is_cold.then(|| plain(Verdict::NotAmortized, cold)))
            .unwrap_or_else(|| self.undecided(progress, run_ns))
    }

    /// For a call that cannot be.
    pub fn of_unwritable_call(&self) -> Finding {
        let why = "this call was not tried, since it cannot be rewritten to skip the check";
        self.wherever_called()
            .unwrap_or(plain(Verdict::Unknown, why))
    }

    /// For a line that only the samples name.
    pub fn of_indirect_call(&self, line: &Position) -> Finding {
        let why = "this line was not tried, since it does not call the function directly";
        match self.knows_callers {
            true => self
                .wherever_called()
                .unwrap_or(plain(Verdict::Unknown, why)),
            false => self.of_call(None, line),
        }
    }

    /// Why it has no figures.
    pub fn why_unprobed(&self) -> Option<String> {
        let lost = self
            .evidence
            .run
            .build
            .without_probes
            .get(&self.check.position.file);
        self.check.unprobed.as_ref().or(lost).cloned()
    }

    fn prover(&self) -> Option<&'a CachedProver<'p>> {
        Some(self.evidence.goals.ok()?.prover)
    }

    fn was_reached(&self) -> bool {
        self.evidence
            .run
            .profile
            .checks
            .contains_key(&self.check.id)
    }

    fn wherever_called(&self) -> Option<Finding> {
        let (evidence, check) = (self.evidence, self.check);
        if evidence.prospects.switched_off.contains(&check.id) {
            return Some(plain(
                Verdict::Inactive,
                "debug assertions are off in this build",
            ));
        }
        // A dependency that was not worth its MIR is unseen too, and that is no obstacle.
        let file = evidence.prospects.files.get(&check.position.file);
        let unseen = || self.prover()?.analysis.unseen.get(file?);
        let obstacle = protection(evidence.workspace, check).or_else(|| Some(unseen()?.as_str()));
        let dismissal = evidence.prospects.dismissed.get(&check.id);
        match (obstacle, dismissal.filter(|_| self.was_reached())) {
            (Some(why), _) => Some(plain(Verdict::Unknown, why)),
            (None, Some(why)) => Some(plain(
                Verdict::NotAmortized,
                format!("it was not tried, since {why}"),
            )),
            (None, None) => None,
        }
    }

    fn answered(&self, progress: &Progress) -> Option<Finding> {
        let inventory = self.evidence.inventory;
        Some(match &progress.outcome {
            Outcome::Needed(input) => Finding {
                counterexample: Some(input.clone()),
                ..plain(Verdict::Needed, format!("it fails for {input}"))
            },
            Outcome::NoCaller(input) => plain(
                Verdict::Unknown,
                format!("it would fail for {input}, but no caller is seen to pass that"),
            ),
            Outcome::Unwritable(why) => plain(
                Verdict::Unknown,
                format!("the code cannot be rewritten to skip it: {why}"),
            ),
            Outcome::Effectful(effect) => plain(Verdict::Effectful, hindrance(effect, inventory)),
            Outcome::Unknown(obstacle) => plain(Verdict::Unknown, hindrance(obstacle, inventory)),
            Outcome::Skippable { decisions, .. } => self.unrecorded(decisions.first()?),
            Outcome::OutOfEffort if progress.next.is_none() => plain(
                Verdict::Unknown,
                "the solver found no answer within its greatest limit",
            ),
            Outcome::Inactive if self.was_reached() => plain(
                Verdict::Unknown,
                "it ran, but the prover does not find it in the MIR",
            ),
            Outcome::OutOfEffort | Outcome::Inactive => return None,
        })
    }

    fn unrecorded(&self, decision: &Decision) -> Finding {
        let obstacle = self.prover().and_then(|prover| {
            let refusal = || {
                Some(hindrance::refusal(
                    &prover.verify(decision, None).err()?,
                    prover.inventory,
                ))
            };
            prover.obstacle_to(&decision.skip).or_else(refusal)
        });
        match obstacle {
            Some(why) => plain(
                Verdict::Unknown,
                format!("a proof was found, but cannot be used: {why}"),
            ),
            None => plain(
                Verdict::NotAmortized,
                "it is proved, but the skip would not save clearly more than its rewrite costs",
            ),
        }
    }

    fn unevaluated(&self, progress: Option<&Progress>) -> Option<Finding> {
        let (evidence, check) = (self.evidence, self.check);
        let is_unmarked = check.unprobed.is_some()
            && evidence
                .inventory
                .can_apply(&Skip::total(check.id))
                .is_err();
        let is_inactive = progress.is_some_and(|it| it.outcome == Outcome::Inactive)
            || self.prover().is_some_and(|it| it.recall_inactive(check.id));
        let is_read = |prover: &CachedProver| prover.is_still_read(check.id, evidence.proofs);
        if is_inactive && !is_unmarked && !self.was_reached() {
            Some(plain(
                Verdict::Inactive,
                "it is compiled out in this configuration",
            ))
        } else if self.prover().is_some_and(is_read) {
            Some(plain(Verdict::Needed, STILL_READ))
        } else if !self.was_reached() && (progress.is_none() || is_inactive) {
            let why = self.why_unprobed();
            Some(plain(
                Verdict::Unreached,
                why.as_deref().unwrap_or("the run did not evaluate it"),
            ))
        } else {
            None
        }
    }

    fn undecided(&self, progress: Option<&Progress>, run_ns: u64) -> Finding {
        let Evidence {
            limits,
            goals,
            prospects,
            ..
        } = *self.evidence;
        let saving = limits.expected_saving(run_ns);
        let worth = format!(
            "{} over {} runs",
            duration(saving.as_nanos() as f64),
            limits.horizon
        );
        let was_offered = prospects.files.contains(&self.check.position.file);
        let why = match (goals, progress) {
            (Err(Absence::NoBudget), _) => {
                "the solver was given no time; `cargo contract-prof prune` gives it some".to_owned()
            }
            (_, None) if !was_offered || saving < SHORTEST_PROOF => {
                format!("it was not tried: it costs {worth}, less than a proof would")
            }
            (Err(Absence::Failed(why)), _) => return plain(Verdict::Unknown, why),
            (_, None) => "it was not tried: the budget ran out first".to_owned(),
            (_, Some(it)) if saving.saturating_sub(it.spent) < SHORTEST_PROOF => {
                format!("no proof was found in the time that it costs, {worth}")
            }
            (_, Some(_)) => "the solver's time ran out before it was decided".to_owned(),
        };
        plain(Verdict::NotAmortized, why)
    }
}

fn plain(verdict: Verdict, reason: impl Into<String>) -> Finding {
    Finding {
        verdict,
        rule: None,
        reason: reason.into(),
        counterexample: None,
    }
}
