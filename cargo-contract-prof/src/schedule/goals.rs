//! The search for proofs, one try at a time. Each try goes on from those of earlier commands.

use std::time::{Duration, Instant};

use contract_prof_instrument::{CheckId, When};
use contract_prof_prover::{Caller, Decision, Effort, Goal, Hindrance, Outcome, Prover};
use cpu_time::ThreadTime;
use serde::{Deserialize, Serialize};

use crate::solve::prover::{CachedProver, Lasts};
use crate::solve::question::Question;
use crate::ui::{self, Verbosity};

/// How far the prover has got with a goal, over all runs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Progress {
    /// The latest answer.
    pub outcome: Outcome,
    /// The effort to try next, unless more would not help. A try that the clock ended is made again.
    pub next: Option<Effort>,
    /// The processor time that it has taken, which a pause or a busy machine does not add to.
    pub spent: Duration,
    /// What had been proved when a try was broken off.
    salvaged: Vec<Decision>,
}

impl Progress {
    /// Whether no evaluation that the goal covers is left.
    pub fn is_complete(&self) -> bool {
        matches!(
            self.outcome,
            Outcome::Skippable {
                completely: true,
                ..
            }
        )
    }

    /// The decisions that it has led to.
    pub fn decisions(&self) -> &[Decision] {
        match &self.outcome {
            Outcome::Skippable { decisions, .. } => decisions,
            _ => &self.salvaged,
        }
    }
}

/// The questions that the search puts to a prover.
#[derive(Clone, Copy)]
pub struct Goals<'a, 'p> {
    /// Who answers them.
    pub prover: &'a CachedProver<'p>,
}

impl Goals<'_, '_> {
    /// How far a goal has got, as far as is known without reading MIR.
    pub fn peek(&self, goal: Goal) -> Option<Progress> {
        self.prover.peek(Question::Decide(goal))
    }

    /// How far it has got in any earlier build whose answer still holds.
    pub fn recall(&self, goal: Goal) -> Option<Progress> {
        self.prover.recall(Question::Decide(goal))
    }

    /// Tries a goal, for at most `turn` and until `deadline`.
    pub fn decide(
        &self,
        goal: Goal,
        effort: Effort,
        turn: Duration,
        deadline: Instant,
    ) -> Progress {
        let earlier = self.peek(goal).map_or(Duration::ZERO, |it| it.spent);
        let decide = |prover: &Prover| {
            let (started, deadline) = (ThreadTime::now(), deadline.min(Instant::now() + turn));
            let outcome = prover.decide(goal, effort, deadline);
            let took = started.elapsed();
            ui::status_at(
                Verbosity::Debug,
                "Decided",
                format_args!(
                    "{} at {effort:?} in {took:.1?}: {outcome:?}",
                    self.describe(goal)
                ),
            );
            Progress {
                next: match outcome {
                    Outcome::OutOfEffort if Instant::now() >= deadline => Some(effort),
                    Outcome::OutOfEffort => effort.doubled(),
                    _ => None,
                },
                spent: earlier + took,
                salvaged: match outcome {
                    // The first range that is proved may be far narrower than the last.
                    Outcome::OutOfEffort => (prover.proved(goal).into_iter())
                        .filter(|it| matches!(it.skip.when, When::Always | When::AfterFirst(_)))
                        .collect(),
                    _ => Vec::new(),
                },
                outcome,
            }
        };
        let lasts = |progress: &Progress| match progress.outcome {
            // What the rewriter can do rests on the sources, which the prover does not record.
            Outcome::Unwritable(_) => Lasts::ThisBuild,
            _ => Lasts::WhileItsFactsHold,
        };
        let question = Question::Decide(goal);
        (self.prover.learn(question, decide, lasts)).unwrap_or_else(|why| {
            let given_up = Progress {
                outcome: Outcome::Unknown(Hindrance::Elsewhere(why)),
                next: None,
                spent: earlier,
                salvaged: Vec::new(),
            };
            self.prover.note(question, &given_up);
            given_up
        })
    }

    /// The direct calls of a check's function.
    pub fn callers(&self, check: CheckId) -> Vec<Caller> {
        let ask = || {
            self.prover.learn(
                Question::Callers(check),
                |it| it.callers(check),
                |_| Lasts::ThisBuild,
            )
        };
        self.peek_callers(check)
            .or_else(|| ask().ok())
            .unwrap_or_default()
    }

    /// Those calls, if they have been asked for.
    pub fn peek_callers(&self, check: CheckId) -> Option<Vec<Caller>> {
        self.prover.peek(Question::Callers(check))
    }

    /// Asks whether a call would be proved, if its caller made the same check just before it.
    pub fn ask_if_caller_can_establish(&self, check: CheckId, deadline: Instant) {
        let ask = |prover: &Prover| prover.caller_can_establish(check, deadline);
        // Without an answer no advice is given, which is all that a crash costs here.
        let _ = self.prover.answer(Question::Establish(check), ask, |_| {
            Lasts::if_fact(Instant::now() < deadline)
        });
    }

    /// Whether the prover has confirmed that.
    pub fn caller_can_establish(&self, check: CheckId) -> bool {
        self.prover.peek(Question::Establish(check)) == Some(true)
    }

    fn describe(&self, goal: Goal) -> String {
        let inventory = self.prover.inventory;
        let (Goal::Check(id) | Goal::Site(id, _)) = goal;
        let check = inventory.check(id);
        let check = check.map(|it| format!("`{}` ({})", it.condition, it.position));
        match goal {
            Goal::Check(_) => check,
            Goal::Site(_, site) => (check.zip(inventory.site(site)))
                .map(|(check, site)| format!("{check} from {}", site.position)),
        }
        .unwrap_or_else(|| Question::Decide(goal).to_string())
    }
}
