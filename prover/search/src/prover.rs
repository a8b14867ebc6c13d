//! The prover's front door.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use contract_prof_instrument::{CheckId, Inventory, Position};

use crate::check::{self, Certificate, Rejection, Verified};
use crate::cover::Coverage;
use crate::index::{CallPoint, Index};
use crate::invariants::{Depth, Searches};
use crate::mir::Program;
use crate::rules::{self, never_runs};
use crate::search::{Log, Search};
use crate::smt::Limits;
use crate::{
    Caller, Decision, Effort, Engine, Facts, Goal, Hindrance, Outcome, Refusal, Shape, Subject,
    Validity, Value,
};
use crate::{explain, falsify, footprint, forms, term, vacuity};

/// Verifying one decision stops after this long, whatever the solver's own count says.
pub const LONGEST_VERIFICATION: Duration = Duration::from_secs(120);

/// Past a deadline no query is begun. This is the time to write down a proof that is already found.
const GRACE: Duration = Duration::from_millis(200);

/// Answers questions about one build. Threads can share it.
pub struct Prover<'a> {
    engine: Engine<'a>,
    /// The proofs of the decisions made here, with the effort that each took.
    certificates: Mutex<HashMap<Decision, (Certificate, Effort)>>,
    searches: Arc<Searches>,
}

impl<'a> Prover<'a> {
    /// A prover for the marked flavour of the inventory's sources.
    pub fn new(program: &'a Program, inventory: &'a Inventory) -> Self {
        Prover {
            engine: Engine::new(Index::new(program, inventory), forms::guess),
            certificates: Mutex::default(),
            searches: Arc::default(),
        }
    }

    /// Looks for a proof, and gives up with [`Outcome::OutOfEffort`] past the effort or deadline.
    pub fn decide(&self, goal: Goal, effort: Effort, deadline: Instant) -> Outcome {
        let (Goal::Check(check) | Goal::Site(check, _)) = goal;
        let outcome = self.ask(
            self.coverage(check),
            (effort, deadline),
            &[],
            |search| match goal {
                Goal::Check(_) => rules::decide(search),
                Goal::Site(_, site) => rules::site::decide(search, site, &self.proved(goal)),
            },
        );
        match outcome {
            Some(
                outcome @ (Outcome::Skippable {
                    completely: true, ..
                }
                | Outcome::Inactive),
            ) => outcome,
            // What was found in a hurry depends on the clock, and must not be taken as final.
            Some(outcome) if Instant::now() <= deadline => outcome,
            _ => Outcome::OutOfEffort,
        }
    }

    /// The decisions that tries at a goal have led to, also those of tries that were broken off.
    pub fn proved(&self, goal: Goal) -> Vec<Decision> {
        let is_for_goal = |decision: &&Decision| {
            let skip = &decision.skip;
            goal == (skip.route.last())
                .map_or(Goal::Check(skip.check), |&it| Goal::Site(skip.check, it))
        };
        let mut proved = Vec::from_iter(self.certificates().keys().filter(is_for_goal).cloned());
        proved.sort();
        proved
    }

    /// Has the engine prove a decision, stored or fresh. Nothing in it is trusted.
    pub fn check(&self, decision: &Decision, deadline: Instant) -> Result<Verified, Refusal> {
        let known = self.certificates().get(decision).cloned();
        let first = known.as_ref().map_or(Effort::LEAST, |(_, effort)| *effort);
        let known = known.as_ref().map(|(certificate, _)| certificate);
        let coverage = Coverage::of(&self.engine, &decision.skip);
        let answer = self.persist(
            &coverage,
            (first, deadline),
            &decision.invariants,
            |search| verify(search, decision, known),
        );
        match answer {
            Some(answer) if answer.is_ok() || Instant::now() <= deadline => answer,
            _ => Err(Refusal::CouldNotTell(Hindrance::SolverLimit)),
        }
    }

    /// Asks some questions on this thread, and gives with their answer all that it rests on.
    pub fn recording<T>(&self, questions: impl FnOnce() -> T) -> (T, Facts) {
        self.engine.recording(questions)
    }

    /// Whether an answer that was recorded in another build is true of this one. A
    /// [`Caller`]'s position may have moved.
    pub fn still_hold(&self, facts: &Facts) -> bool {
        self.engine.still_hold(facts)
    }

    /// The direct calls of a check's function.
    pub fn callers(&self, check: CheckId) -> Vec<Caller> {
        let index = &self.engine.index;
        let bodies = index.bodies_with(check).unwrap_or_default();
        let points = bodies
            .iter()
            .flat_map(|&body| index.callers(index.function(body)));
        let callers: BTreeSet<Caller> = points.filter_map(|&point| caller(index, point)).collect();
        callers.into_iter().collect()
    }

    /// Whether a check is compiled out, unless finding out takes past the deadline.
    pub fn is_inactive(&self, check: CheckId, deadline: Instant) -> Option<bool> {
        self.ask_briefly(check, deadline, |search| {
            let covers = search.coverage.own(None);
            covers.is_ok_and(|it| never_runs(&it))
        })
    }

    /// Whether a call would be proved if its caller made the same check just before: the check is
    /// a formula of its function's arguments as they were given, and has no effect.
    pub fn caller_can_establish(&self, check: CheckId, deadline: Instant) -> bool {
        let answer = self.ask_briefly(check, deadline, |search| {
            let covers = search.coverage.own(None).unwrap_or_default();
            !never_runs(&covers)
                && covers.iter().all(|cover| {
                    let is_input = |symbol| cover.trace.is_input(symbol);
                    (cover.evaluations.iter()).all(|each| {
                        each.effects.is_empty() && each.returns.symbols().into_iter().all(is_input)
                    })
                })
        });
        answer == Some(true)
    }

    /// Whether a check passes whoever calls its function.
    pub fn validity(&self, check: CheckId, deadline: Instant) -> Validity {
        let answer = self.persist(
            &self.coverage(check),
            (Effort::LEAST, deadline),
            &[],
            |search| {
                Some(match search.coverage.own(None) {
                    Err(_) => Validity::Open,
                    Ok(covers) if never_runs(&covers) => Validity::Inactive,
                    Ok(covers) => {
                        match rules::body::establish(search, &covers, Depth::AllLoops, || true) {
                            Some(_) => Validity::Proved,
                            None => (!search.meter().has_run_out()).then_some(Validity::Open)?,
                        }
                    }
                })
            },
        );
        answer.unwrap_or(Validity::Open)
    }

    /// What a check reads, provided that evaluating it does nothing else unless it panics. It may
    /// read cells and make temporaries. The error says what else it may do. A check that is not
    /// compiled has none. No solver runs.
    pub fn footprint(&self, check: CheckId) -> Result<Option<footprint::Footprint>, String> {
        footprint::footprint(&self.engine.index, check)
    }

    /// How a clause of a contract says less than it seems to, in a sentence.
    pub fn vacuity(&self, check: CheckId, deadline: Instant) -> Option<String> {
        self.ask_briefly(check, deadline, vacuity::vacuity)?
    }

    /// The function that holds a check, or why no arguments can be made for it.
    pub fn subject(&self, check: CheckId) -> Result<Subject, String> {
        Subject::of(&self.engine.index, check)
    }

    /// Tuples of arguments, of its [`Subject`]'s shapes, that may break a check or at least reach it.
    pub fn telling_arguments(
        &self,
        check: CheckId,
        shapes: &[Shape],
        deadline: Instant,
    ) -> Vec<Value> {
        let effort = Effort::LEAST.doubled().unwrap_or(Effort::MOST);
        let arguments = |search: &Search| falsify::telling_arguments(search, shapes);
        (self.ask(self.coverage(check), (effort, deadline), &[], arguments)).unwrap_or_default()
    }

    fn coverage(&self, check: CheckId) -> Coverage<'_> {
        Coverage::new(&self.engine, check)
    }

    fn certificates(&self) -> MutexGuard<'_, HashMap<Decision, (Certificate, Effort)>> {
        self.certificates
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// Asks once, with the least effort.
    fn ask_briefly<T>(
        &self,
        check: CheckId,
        deadline: Instant,
        question: impl FnOnce(&Search) -> T,
    ) -> Option<T> {
        self.ask(
            self.coverage(check),
            (Effort::LEAST, deadline),
            &[],
            question,
        )
    }

    /// Asks with more and more effort, until there is an answer.
    fn persist<T>(
        &self,
        coverage: &Coverage,
        (first, deadline): (Effort, Instant),
        hints: &[String],
        question: impl Fn(&Search) -> Option<T>,
    ) -> Option<T> {
        std::iter::successors(Some(first), |effort| effort.doubled())
            .map_while(|effort| self.ask(coverage.clone(), (effort, deadline), hints, &question))
            .find_map(|answer| answer)
    }

    /// Runs a search, and breaks off whatever it is doing shortly after the deadline.
    fn ask<T>(
        &self,
        coverage: Coverage,
        (effort, deadline): (Effort, Instant),
        hints: &[String],
        question: impl FnOnce(&Search) -> T,
    ) -> Option<T> {
        let level = effort.level();
        let log = Log {
            searches: self.searches.clone(),
            ..Log::default()
        };
        let answer = term::until(deadline + GRACE, || {
            let search = Search::new(coverage, Limits { level, deadline }, hints, &log);
            term::within(u64::MAX, || question(&search))
        });
        let accepted = log.accepted.into_inner().into_iter();
        (self.certificates()).extend(accepted.map(|(decision, proof)| (decision, (proof, effort))));
        answer?
    }
}

/// The engine's verdict on a decision, unless that takes more effort.
fn verify(
    search: &Search,
    decision: &Decision,
    known: Option<&Certificate>,
) -> Option<Result<Verified, Refusal>> {
    let skip = &decision.skip;
    let accept = |certificate: &Certificate| {
        let verified = check::check(search.engine(), certificate, search.limits)?;
        Ok(verified.explained_by(explain::grounds(search, certificate)))
    };
    let recalled = || {
        let covers = check::covers(&search.coverage, skip, None)?;
        let proof = rules::recall(search, decision, &covers).ok_or(Rejection::Unproved)?;
        accept(&proof.of(skip.clone()))
    };
    Some(Err(match known.map_or_else(recalled, accept) {
        Ok(verified) => return Some(Ok(verified)),
        Err(Rejection::NotCompiled) => Refusal::NotCompiled,
        Err(Rejection::Unwritable(why)) => Refusal::DoesNotHold(Hindrance::Elsewhere(why)),
        Err(Rejection::Blocked(obstacle)) if obstacle.is_limit() => {
            Refusal::CouldNotTell(Hindrance::Uncovered(obstacle))
        }
        Err(Rejection::Blocked(obstacle)) => Refusal::DoesNotHold(Hindrance::Uncovered(obstacle)),
        Err(Rejection::Exhausted) => return None,
        Err(Rejection::Unproved) => return explain::why_refused(search, skip).map(Err),
    }))
}

fn caller(index: &Index, point: CallPoint) -> Option<Caller> {
    let site = index
        .site(point)
        .and_then(|site| index.inventory.site(site));
    let position = site.map(|site| site.position.clone()).or_else(|| {
        index.call(point)?.callee_end.as_ref().map(|end| Position {
            file: end.file.to_string(),
            line: end.line,
        })
    })?;
    Some(Caller {
        position,
        site: site.map(|site| site.id),
        is_recursive: index.callee(point) == Some(index.function(point.body)),
    })
}
