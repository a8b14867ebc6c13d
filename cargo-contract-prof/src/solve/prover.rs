//! The prover behind its cache. MIR is read only for a question that has no stored answer.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

use anyhow::Result;
use contract_prof_instrument::{CheckId, Inventory, Skip};
use contract_prof_prover::{
    Caller, Decision, Effort, Goal, LONGEST_VERIFICATION, Outcome, Program, Prover,
};
use serde::{Deserialize, Serialize};

use super::analysis::Analysis;
use crate::build::Builder;
use crate::digest::Digest;
use crate::files;
use crate::ui::{self, Verbosity};

const CRASHED: &str = "the prover crashed, which is a bug";

/// Answers questions about one analysed build. Threads can share it.
pub struct CachedProver<'a> {
    /// The build.
    pub analysis: &'a Analysis,
    /// Its checks.
    pub inventory: &'a Inventory,
    program: &'a OnceLock<Program>,
    prover: OnceLock<Result<Prover<'a>, String>>,
    reading: OnceLock<Duration>,
    answers: Mutex<Answers>,
}

/// What the prover has said about one build.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Answers {
    goals: BTreeMap<String, Progress>,
    verifications: BTreeMap<Digest, Verification>,
    callers: BTreeMap<CheckId, Vec<Caller>>,
    inactive: BTreeMap<CheckId, bool>,
    vacuity: BTreeMap<CheckId, Option<String>>,
}

/// How far the prover has got with a goal, over all runs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Progress {
    /// The latest answer.
    pub outcome: Outcome,
    /// The effort to try next, unless more would not help.
    pub next: Option<Effort>,
    /// The time that it has taken.
    pub spent: Duration,
}

/// Whether a decision holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verification {
    /// If not, why.
    pub result: Result<(), String>,
    /// The time that its proof took.
    pub spent: Duration,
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
            _ => &[],
        }
    }
}

/// Lends a solver for the build, and then stores what it has learnt.
pub fn with_prover<T>(
    builder: &Builder,
    analysis: &Analysis,
    work: impl FnOnce(&CachedProver) -> T,
) -> Result<T> {
    /// The number of builds whose answers are kept.
    const KEPT: usize = 100;
    analysis.announce();
    let folder: PathBuf = builder.workspace.scratch.join("proofs");
    let path = folder.join(format!("{}.json", analysis.identity));
    let program = OnceLock::new();
    let solver = CachedProver {
        analysis,
        inventory: &builder.sources.inventory,
        program: &program,
        prover: OnceLock::new(),
        reading: OnceLock::new(),
        answers: Mutex::new(files::load(&path).unwrap_or_default()),
    };
    let result = work(&solver);
    match solver.prover.get() {
        None => {}
        Some(Err(why)) => anyhow::bail!("cannot read MIR: {why}"),
        Some(Ok(_)) => {
            files::save(&path, &*solver.answers())?;
            files::keep_newest(&folder, KEPT)?;
        }
    }
    Ok(result)
}

impl<'a> CachedProver<'a> {
    /// How far a goal has got, without asking the prover.
    pub fn recall(&self, goal: Goal) -> Option<Progress> {
        self.answers().goals.get(&name_of(goal)).cloned()
    }

    /// Tries a goal, for at most `allowance` and until `deadline`. Also returns when it began.
    pub fn decide(
        &self,
        goal: Goal,
        effort: Effort,
        allowance: Duration,
        deadline: Instant,
    ) -> (Progress, Instant) {
        let _ = self.prover();
        let started = Instant::now();
        let deadline = started
            .checked_add(allowance)
            .map_or(deadline, |end| end.min(deadline));
        let outcome = self.ask(|prover| prover.decide(goal, effort, deadline));
        let outcome = self.applicable_part(outcome.unwrap_or_else(Outcome::Unknown));
        let took = started.elapsed();
        ui::status_at(
            Verbosity::Debug,
            "Decided",
            format_args!(
                "{} at {effort:?} in {took:.1?}: {outcome:?}",
                self.describe(goal)
            ),
        );
        let progress = Progress {
            next: match outcome {
                Outcome::OutOfEffort if Instant::now() >= deadline => Some(effort),
                Outcome::OutOfEffort => effort.doubled(),
                _ => None,
            },
            spent: took
                + self
                    .recall(goal)
                    .map_or(Duration::ZERO, |earlier| earlier.spent),
            outcome,
        };
        let mut answers = self.answers();
        for decision in progress.decisions() {
            let proved = Verification {
                result: Ok(()),
                spent: progress.spent,
            };
            answers.verifications.insert(Digest::of(decision), proved);
        }
        answers.goals.insert(name_of(goal), progress.clone());
        (progress, started)
    }

    /// Proves a stored decision again.
    pub fn verify(&self, decision: &Decision) -> Verification {
        self.remembered(
            |answers| &mut answers.verifications,
            Digest::of(decision),
            || {
                let _ = self.prover();
                let started = Instant::now();
                let result = self.ask(|prover| prover.verify(decision)).flatten();
                let spent = started.elapsed();
                ui::status_at(
                    Verbosity::Debug,
                    "Verified",
                    format_args!("{:?} in {spent:.1?}: {result:?}", decision.skip),
                );
                Verification { result, spent }
            },
        )
    }

    /// The direct calls of a check's function.
    pub fn callers(&self, check: CheckId) -> Vec<Caller> {
        self.remembered(
            |answers| &mut answers.callers,
            check,
            || self.ask(|prover| prover.callers(check)).unwrap_or_default(),
        )
    }

    /// Those calls, if they have been asked for.
    pub fn recall_callers(&self, check: CheckId) -> Vec<Caller> {
        self.answers()
            .callers
            .get(&check)
            .cloned()
            .unwrap_or_default()
    }

    /// Whether a check is compiled out.
    pub fn is_inactive(&self, check: CheckId) -> bool {
        self.is_inactive_by(check, Instant::now() + LONGEST_VERIFICATION)
    }

    /// Whether a check is found to be compiled out before a deadline.
    pub fn is_inactive_by(&self, check: CheckId, deadline: Instant) -> bool {
        let decided = self.recall(Goal::Check(check));
        if let Some(progress) = decided.filter(|it| it.outcome != Outcome::OutOfEffort) {
            return progress.outcome == Outcome::Inactive;
        }
        let stored = self.answers().inactive.get(&check).copied();
        let found = || {
            let answer = self.ask(|it| it.is_inactive(check, deadline)).ok()??;
            self.answers().inactive.insert(check, answer);
            Some(answer)
        };
        stored.or_else(found).unwrap_or(false)
    }

    /// How a clause of a contract is vacuous. No new question is begun after `last_start`.
    pub fn vacuity(&self, check: CheckId, last_start: Instant) -> Option<String> {
        /// The solver's count of steps ends the question long before this.
        const LONGEST: Duration = Duration::from_secs(5);
        if Instant::now() > last_start {
            return self.answers().vacuity.get(&check).cloned().flatten();
        }
        let vacuity = |prover: &Prover| prover.vacuity(check, Instant::now() + LONGEST);
        self.remembered(
            |answers| &mut answers.vacuity,
            check,
            || self.ask(vacuity).ok()?,
        )
    }

    /// Whether a check has been found to be compiled out.
    pub fn recall_inactive(&self, check: CheckId) -> bool {
        self.answers().inactive.get(&check) == Some(&true)
            || self
                .recall(Goal::Check(check))
                .is_some_and(|it| it.outcome == Outcome::Inactive)
    }

    /// The time that reading MIR took, if this run has needed to.
    pub fn reading_time(&self) -> Option<Duration> {
        self.reading.get().copied()
    }

    /// Why the prover cannot see into a file that a skip changes.
    pub fn blind_spot(&self, skip: &Skip) -> Option<&'a String> {
        let own = self
            .inventory
            .check(skip.check)
            .map(|check| check.position.file.as_str());
        let mut files = own.into_iter().chain(self.inventory.files_changed_by(skip));
        files.find_map(|file| self.analysis.unseen.get(file))
    }

    /// An outcome without the decisions that the pruned flavour cannot carry out.
    fn applicable_part(&self, outcome: Outcome) -> Outcome {
        let Outcome::Skippable {
            mut decisions,
            completely,
        } = outcome
        else {
            return outcome;
        };
        let mut obstacle = None;
        decisions.retain(|Decision { skip, .. }| {
            let refusal = self
                .blind_spot(skip)
                .cloned()
                .or(self.inventory.can_apply(skip).err());
            refusal.map(|why| obstacle = Some(why)).is_none()
        });
        match obstacle {
            Some(why) if decisions.is_empty() => {
                Outcome::Unknown(format!("it is proved, but cannot be left out: {why}"))
            }
            _ => Outcome::Skippable {
                decisions,
                completely: completely && obstacle.is_none(),
            },
        }
    }

    fn remembered<K: Ord, V: Clone>(
        &self,
        table: impl Fn(&mut Answers) -> &mut BTreeMap<K, V>,
        key: K,
        compute: impl FnOnce() -> V,
    ) -> V {
        let stored = table(&mut self.answers()).get(&key).cloned();
        stored.unwrap_or_else(|| {
            let value = compute();
            table(&mut self.answers()).insert(key, value.clone());
            value
        })
    }

    /// A crash of the prover costs one answer, and never the run.
    pub fn ask<T>(&self, question: impl FnOnce(&Prover<'a>) -> T) -> Result<T, String> {
        let prover = self.prover().as_ref()?;
        catch_unwind(AssertUnwindSafe(|| question(prover))).map_err(|_| CRASHED.to_owned())
    }

    fn prover(&self) -> &Result<Prover<'a>, String> {
        let read = || {
            let program = self
                .analysis
                .program()
                .map_err(|error| format!("{error:#}"))?;
            Ok(Prover::new(
                self.program.get_or_init(|| program),
                self.inventory,
            ))
        };
        self.prover.get_or_init(|| {
            let started = Instant::now();
            let prover = catch_unwind(AssertUnwindSafe(read)).unwrap_or(Err(CRASHED.to_owned()));
            self.reading.get_or_init(|| started.elapsed());
            prover
        })
    }

    fn answers(&self) -> MutexGuard<'_, Answers> {
        self.answers
            .lock()
            .expect("nothing panics while it is held")
    }

    fn describe(&self, goal: Goal) -> String {
        let check = |id| {
            self.inventory
                .check(id)
                .map(|it| format!("`{}` ({})", it.condition, it.position))
        };
        match goal {
            Goal::Check(id) => check(id),
            Goal::Site(id, site) => (check(id).zip(self.inventory.site(site)))
                .map(|(check, site)| format!("{check} from {}", site.position)),
        }
        .unwrap_or_else(|| name_of(goal))
    }
}

fn name_of(goal: Goal) -> String {
    match goal {
        Goal::Check(check) => check.to_string(),
        Goal::Site(check, site) => format!("{check}@{site}"),
    }
}
