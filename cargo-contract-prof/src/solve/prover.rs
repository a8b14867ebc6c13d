//! The prover behind its cache. MIR is read only for a question that has no stored answer.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use contract_prof_instrument::{CheckId, Inventory, Skip};
use contract_prof_prover::{
    Decision, Facts, Hindrance, LONGEST_VERIFICATION, Program, Prover, Refusal,
};
use cpu_time::ThreadTime;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use super::answers::Lasts;
use super::answers::{Answers, json};
use super::earlier::Earlier;
use super::proofs::{Proof, Proofs, readers};
use super::question::Question;
use crate::build::Builder;
use crate::build::analysis::Analysis;
use crate::cache;
use crate::ui::{self, Verbosity};

const CRASHED: &str = "the prover crashed, which is a bug";

/// Answers questions about one analysed build. Threads can share it.
pub struct CachedProver<'a> {
    /// The build.
    pub analysis: &'a Analysis,
    /// Its checks.
    pub inventory: &'a Inventory,
    program: &'a OnceLock<Program>,
    /// The prover, and the time that reading MIR took.
    prover: OnceLock<(Result<Prover<'a>, String>, Duration)>,
    answers: Answers,
    of_members: Earlier,
    /// All of the user's workspaces share these.
    of_dependencies: Earlier,
}

/// Lends a prover for the build. Fails if the work needed MIR that could not be read.
pub fn with_prover<T>(
    builder: &Builder,
    analysis: &Analysis,
    work: impl FnOnce(&CachedProver) -> T,
) -> Result<T> {
    analysis.announce();
    let (program, scratch) = (OnceLock::new(), &builder.workspace.scratch);
    let prover = CachedProver {
        analysis,
        inventory: &builder.sources.inventory,
        program: &program,
        prover: OnceLock::new(),
        answers: Answers::open(&scratch.join("proofs"), analysis),
        of_members: Earlier::open(&scratch.join("facts"), &analysis.context),
        of_dependencies: Earlier::open(&cache::folder()?.join("facts"), &analysis.context),
    };
    let result = work(&prover);
    if let Some((Err(why), _)) = prover.prover.get() {
        bail!("cannot read MIR: {why}");
    }
    Ok(result)
}

impl<'a> CachedProver<'a> {
    /// Proves a decision, unless that takes past the deadline. Nothing in it is trusted.
    pub fn verify(&self, decision: &Decision, deadline: Option<Instant>) -> Result<Proof, Refusal> {
        let question = Question::Verify(decision);
        let given_up = |why| Refusal::CouldNotTell(Hindrance::Elsewhere(why));
        let out_of_time = || given_up("the budget ran out".to_owned());
        let is_late = || deadline.is_some_and(|deadline| Instant::now() > deadline);
        if is_late() {
            return self.peek(question).unwrap_or_else(|| Err(out_of_time()));
        }
        let verify = |prover: &Prover| {
            let (started, longest) = (ThreadTime::now(), Instant::now() + LONGEST_VERIFICATION);
            let result = prover.check(decision, deadline.map_or(longest, |it| it.min(longest)));
            let spent = started.elapsed();
            ui::status_at(
                Verbosity::Debug,
                "Verified",
                format_args!(
                    "{:?} in {spent:.1?}: {:?}",
                    decision.skip,
                    result.as_ref().map(drop)
                ),
            );
            match result {
                Ok(verified) => Ok(Proof::new(decision.clone(), verified, spent)),
                Err(Refusal::CouldNotTell(_)) if is_late() => Err(out_of_time()),
                Err(refusal) => Err(refusal),
            }
        };
        let lasts =
            |it: &Result<_, _>| Lasts::if_fact(!matches!(it, Err(Refusal::CouldNotTell(_))));
        (self.answer(question, verify, lasts)).unwrap_or_else(|why| Err(given_up(why)))
    }

    /// Whether a check is shown to be compiled out.
    pub fn is_inactive(&self, check: CheckId) -> bool {
        self.is_inactive_by(check, Instant::now() + LONGEST_VERIFICATION)
    }

    /// Whether that is shown before a deadline.
    pub fn is_inactive_by(&self, check: CheckId, deadline: Instant) -> bool {
        let question = Question::Inactive(check);
        let ask = |prover: &Prover| prover.is_inactive(check, deadline);
        let stored: Option<bool> = self.recall(question).flatten();
        let found = || {
            self.learn(question, ask, |it| Lasts::if_fact(it.is_some()))
                .ok()?
        };
        stored.or_else(found).unwrap_or(false)
    }

    /// Whether that has been shown already.
    pub fn recall_inactive(&self, check: CheckId) -> bool {
        self.peek(Question::Inactive(check)) == Some(true)
    }

    /// Whether a check that runs despite some proofs reads this one's value. Only a capture has readers.
    pub fn is_still_read(&self, check: CheckId, proofs: &Proofs) -> bool {
        readers(self.inventory, check).any(|it| !proofs.drop_whole(it) && !self.is_inactive(it))
    }

    /// Why a skip could not be carried out, even with a proof.
    pub fn obstacle_to(&self, skip: &Skip) -> Option<String> {
        let unwritable = || self.inventory.can_apply(skip).err();
        self.blind_spot(skip).cloned().or_else(unwritable)
    }

    /// Why the prover cannot see into a file that a skip changes.
    pub fn blind_spot(&self, skip: &Skip) -> Option<&'a String> {
        let mut files = self.inventory.files_changed_by(skip).into_iter();
        files.find_map(|file| self.analysis.unseen.get(file))
    }

    /// The answer that is at hand, without reading MIR.
    pub fn peek<A: DeserializeOwned>(&self, question: Question) -> Option<A> {
        self.answers.get(&question.to_string())
    }

    /// An answer about this build, or about another in which all that it read was the same.
    pub fn recall<A: DeserializeOwned>(&self, question: Question) -> Option<A> {
        self.peek(question).or_else(|| {
            let hold = |facts: &Facts| self.ask(|it| it.still_hold(facts)) == Ok(true);
            let name = question.to_string();
            let answer = self.earlier(question).find(&name, hold)?;
            self.answers
                .keep(&name, answer.to_owned(), Lasts::WhileItsFactsHold);
            self.peek(question)
        })
    }

    /// Recalls an answer, or else learns it.
    pub fn answer<A: Serialize + DeserializeOwned>(
        &self,
        question: Question,
        ask: impl FnOnce(&Prover<'a>) -> A,
        lasts: impl FnOnce(&A) -> Lasts,
    ) -> Result<A, String> {
        self.recall(question)
            .map_or_else(|| self.learn(question, ask, lasts), Ok)
    }

    /// Asks the prover, and keeps the answer for as long as it lasts. A crash is not kept at all.
    pub fn learn<A: Serialize>(
        &self,
        question: Question,
        ask: impl FnOnce(&Prover<'a>) -> A,
        lasts: impl FnOnce(&A) -> Lasts,
    ) -> Result<A, String> {
        let (answer, facts) = self.ask(|prover| prover.recording(|| ask(prover)))?;
        let (name, text, lasts) = (question.to_string(), json(&answer), lasts(&answer));
        if lasts == Lasts::WhileItsFactsHold {
            self.earlier(question).add(&name, &text, &facts);
        }
        self.answers.keep(&name, text, lasts);
        Ok(answer)
    }

    /// Stands in for an answer until the command ends.
    pub fn note(&self, question: Question, answer: &impl Serialize) {
        self.answers
            .keep(&question.to_string(), json(answer), Lasts::ThisCommand);
    }

    /// Asks without the cache. A crash of the prover costs one answer, and never the run.
    pub fn ask<T>(&self, question: impl FnOnce(&Prover<'a>) -> T) -> Result<T, String> {
        let prover = self.prover().as_ref()?;
        catch_unwind(AssertUnwindSafe(|| question(prover))).map_err(|_| CRASHED.to_owned())
    }

    /// The time that reading MIR took, if this command has needed to.
    pub fn reading_time(&self) -> Option<Duration> {
        self.prover.get().map(|(_, time)| *time)
    }

    fn earlier(&self, question: Question) -> &Earlier {
        match self.inventory.check(question.check()) {
            Some(check) if check.package.is_dependency() => &self.of_dependencies,
            _ => &self.of_members,
        }
    }

    fn prover(&self) -> &Result<Prover<'a>, String> {
        let read = || {
            let program = (self.analysis.program()).map_err(|error| format!("{error:#}"))?;
            let program = self.program.get_or_init(|| program);
            Ok(Prover::new(program, self.inventory))
        };
        let (prover, _) = self.prover.get_or_init(|| {
            let started = Instant::now();
            let prover = catch_unwind(AssertUnwindSafe(read)).unwrap_or(Err(CRASHED.to_owned()));
            let spent = started.elapsed();
            ui::status_at(
                Verbosity::Debug,
                "Read",
                format_args!("the MIR in {spent:.1?}"),
            );
            (prover, spent)
        });
        prover
    }
}
