//! Tries one function on inputs, and turns each failure into a small one that repeats.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use contract_prof_instrument::CheckId;
use contract_prof_prover::{Shape, Subject, Value};

use super::contract::{Contract, Refutation, Standing};
use super::generate::Generator;
use super::shrink::shrink;
use super::syntax::Caller;
use super::worker::{Event, Harness, LONGEST_CALL, Reply, Worker};
use crate::figures::counted;

/// The search gives up when the preconditions reject this many inputs for each that was wanted.
const MOST_REJECTIONS: u64 = 10;
/// So many repeats in a row mean that a function has few inputs, and that they are used up.
const MOST_REPEATS: u32 = 1000;
/// The search gives up after this many calls of either kind, since each is slow.
const MOST_HANGS: u64 = 4;
const MOST_DEATHS: u64 = 100;

/// How far one function's search goes.
#[derive(Clone, Copy)]
pub struct Limits {
    pub inputs: u64,
    pub time: Duration,
}

/// What calling a function has shown.
#[derive(Debug, Default)]
pub struct Trial {
    pub refutations: BTreeMap<CheckId, Refutation>,
    tallies: BTreeMap<CheckId, Tally>,
    tried: u64,
    rejected: u64,
    /// How often each happened, and its first case.
    mishaps: BTreeMap<Mishap, (u64, String)>,
}

/// For how many inputs a check passed, and in how many of those its quantifier met no item.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub passed: u64,
    pub idle: u64,
}

/// A call that went wrong, and yet refutes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Mishap {
    Panic,
    Hang,
    Death,
    Fluke,
}

impl Trial {
    pub fn tally(&self, check: CheckId) -> Tally {
        self.tallies.get(&check).copied().unwrap_or_default()
    }

    /// The standing of a postcondition that was neither refuted nor proved.
    pub fn standing(&self, check: CheckId) -> Standing {
        let tried = counted(self.tried, "input");
        match self.tally(check).passed {
            0 if self.tried > 0 && self.rejected == self.tried => {
                Standing::Untried(format!("none of {tried} passed the preconditions"))
            }
            0 => Standing::Untried(format!("none of {tried} got as far as this check")),
            inputs => Standing::Untouched(inputs),
        }
    }

    /// The mishaps, one sentence for each kind.
    pub fn notes(&self) -> Vec<String> {
        let note = |(mishap, (count, case)): (&Mishap, &(u64, String))| {
            let what = match mishap {
                Mishap::Panic => "passed the preconditions and panicked".into(),
                Mishap::Hang => format!("did not return within {LONGEST_CALL:?}"),
                Mishap::Death => "ended the process".into(),
                Mishap::Fluke => "broke a postcondition, but not again in a new process".into(),
            };
            format!("{} {what}, such as {case}", counted(*count, "call"))
        };
        self.mishaps.iter().map(note).collect()
    }

    fn count(&self, mishap: Mishap) -> u64 {
        self.mishaps.get(&mishap).map_or(0, |(count, _)| *count)
    }
}

/// One function's search.
pub struct Search<'a> {
    contract: &'a Contract<'a>,
    caller: Caller<'a>,
    harness: &'a Harness,
    /// That of the tuple of its arguments.
    shape: Shape,
    limits: Limits,
    worker: Worker<'a>,
    generator: Generator<'a>,
    /// Digests of the inputs so far, so that none is counted twice.
    seen: (RandomState, HashSet<u64>),
    trial: Trial,
}

impl<'a> Search<'a> {
    pub fn new(
        contract: &'a Contract,
        subject: &'a Subject,
        harness: &'a Harness,
        limits: Limits,
        seed: u64,
    ) -> Self {
        let shape = Shape::Tuple(
            subject
                .parameters
                .iter()
                .map(|it| it.shape.clone())
                .collect(),
        );
        Search {
            contract,
            caller: Caller {
                name: contract.name(),
                subject,
                naming: harness.naming,
            },
            harness,
            limits,
            worker: Worker::new(harness),
            generator: Generator::new(shape.clone(), &subject.reach.literals, seed),
            shape,
            seen: Default::default(),
            trial: Trial::default(),
        }
    }

    /// Tries these inputs. The error says why the function cannot be called.
    pub fn try_each(&mut self, inputs: Vec<Value>) -> Result<(), String> {
        inputs
            .into_iter()
            .try_for_each(|input| self.try_new(input).map(drop))
    }

    /// Tries generated inputs until a limit is reached, or nothing is left to refute.
    pub fn generate(mut self) -> Result<Trial, String> {
        let (deadline, mut repeats) = (Instant::now() + self.limits.time, 0);
        while repeats < MOST_REPEATS && Instant::now() < deadline && !self.is_done() {
            let input = self.generator.input();
            repeats = if self.try_new(input)? { 0 } else { repeats + 1 };
        }
        Ok(self.trial)
    }

    fn is_done(&self) -> bool {
        let (trial, wanted) = (&self.trial, self.limits.inputs);
        trial.tried - trial.rejected >= wanted
            || trial.rejected >= wanted.saturating_mul(MOST_REJECTIONS)
            || trial.refutations.len() == self.contract.postconditions.len()
            || trial.count(Mishap::Hang) >= MOST_HANGS
            || trial.count(Mishap::Death) >= MOST_DEATHS
    }

    /// Returns whether the input was new.
    fn try_new(&mut self, input: Value) -> Result<bool, String> {
        if !self.seen.1.insert(self.seen.0.hash_one(&input)) {
            return Ok(false);
        }
        self.trial.tried += 1;
        match self.worker.call(&self.shape, &input)? {
            Reply::Hung => {
                self.generator.hold_back();
                self.note(Mishap::Hang, &input, None);
            }
            Reply::Died(status) => self.note(Mishap::Death, &input, Some(status.to_string())),
            Reply::Ended(events, _) if self.is_rejected(&events) => self.trial.rejected += 1,
            Reply::Ended(events, panic) => {
                self.tally(&events);
                let broken: Vec<CheckId> = self.broken(&events).map(|(_, id)| id).collect();
                if broken.is_empty() && panic.is_some() {
                    self.note(Mishap::Panic, &input, panic);
                }
                for check in broken {
                    self.refute(check, &input)?;
                }
                self.generator.keep(input);
            }
        }
        Ok(true)
    }

    /// Whether a precondition failed on entry, and not in a call that the function made of itself.
    fn is_rejected(&self, events: &[(Event, CheckId)]) -> bool {
        self.contract.preconditions.iter().any(|check| {
            let first = events.iter().find(|(_, id)| *id == check.id);
            matches!(first, Some((Event::False | Event::Open, _)))
        })
    }

    fn broken(&self, events: &[(Event, CheckId)]) -> impl Iterator<Item = (Event, CheckId)> {
        events.iter().copied().filter(|&(event, id)| {
            matches!(event, Event::False | Event::Open) && self.contract.is_postcondition(id)
        })
    }

    fn tally(&mut self, events: &[(Event, CheckId)]) {
        for check in self.contract.clauses() {
            let [met, idle] =
                [Event::Passed, Event::Idle].map(|it| events.contains(&(it, check.id)));
            let tally = self.trial.tallies.entry(check.id).or_default();
            tally.passed += u64::from(met || idle);
            tally.idle += u64::from(idle && !met);
        }
    }

    fn note(&mut self, mishap: Mishap, input: &Value, detail: Option<String>) {
        let case = || {
            let detail = detail.map(|detail| format!(" ({detail})"));
            (
                0,
                self.caller.arguments(input) + &detail.unwrap_or_default(),
            )
        };
        self.trial.mishaps.entry(mishap).or_insert_with(case).0 += 1;
    }

    /// Shrinks a failure, and records it once it has come again in a new process.
    fn refute(&mut self, check: CheckId, input: &Value) -> Result<(), String> {
        if self.trial.refutations.contains_key(&check) {
            return Ok(());
        }
        let Some(panic) = self.replay(&mut Worker::new(self.harness), check, input)? else {
            self.note(Mishap::Fluke, input, None);
            return Ok(());
        };
        let (mut worker, deadline) = (Worker::new(self.harness), Instant::now() + self.limits.time);
        let smallest = shrink(&self.shape, input.clone(), |candidate| {
            (Instant::now() < deadline).then_some(())?;
            Some(self.replay(&mut worker, check, candidate).ok()?.is_some())
        });
        let (input, panic) = match self.replay(&mut Worker::new(self.harness), check, &smallest)? {
            Some(panic) => (&smallest, panic),
            None => (input, panic),
        };
        let refutation = Refutation {
            arguments: self.caller.arguments(input),
            test: self.caller.test(input, self.trial.refutations.len() + 1),
            panic,
        };
        self.trial.refutations.insert(check, refutation);
        Ok(())
    }

    /// If the input breaks the check, the message of any panic inside its condition.
    fn replay(
        &self,
        worker: &mut Worker,
        check: CheckId,
        input: &Value,
    ) -> Result<Option<Option<String>>, String> {
        let Reply::Ended(events, panic) = worker.call(&self.shape, input)? else {
            return Ok(None);
        };
        let is_broken = !self.is_rejected(&events) && self.broken(&events).any(|it| it.1 == check);
        // A dialect's own panic quotes the condition, and so adds nothing.
        let quotes_check = |message: &String| {
            let squeezed = |text: &str| text.split_whitespace().collect::<String>();
            events.contains(&(Event::False, check))
                || (self.contract.postconditions.iter())
                    .any(|it| squeezed(message).ends_with(&squeezed(&it.condition)))
        };
        Ok(is_broken.then(|| panic.filter(|message| !quotes_check(message))))
    }
}
