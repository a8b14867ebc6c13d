//! Holds what the prover says about claims against what they came to.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use contract_prof_instrument::{CheckId, Inventory};
use contract_prof_prover::mir::{
    Block, BodyId, CrateId, Distrust, ItemRef, Resolution, split_path,
};
use contract_prof_prover::{Program, Prover, Validity};

use crate::suite::{Claim, Seen, Suite, asserter, evaluator};

/// A claim takes milliseconds. This only keeps a broken one from holding up the command.
const PATIENCE: Duration = Duration::from_secs(10);

/// One suite, as one compiler ran it and printed it.
pub struct Examination<'a> {
    /// The suite.
    pub suite: &'a Suite,
    /// What each claim came to.
    pub seen: Vec<Seen>,
    /// The checks of its library.
    pub inventory: Inventory,
    /// Reads the marked flavour of that library anew.
    pub program: Box<dyn Fn() -> Program + Send + Sync + 'a>,
}

/// How a claim failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    /// The prover proves what did not happen.
    Contradicted,
    /// It did not come to what the documentation of Rust says.
    Unexpected,
    /// Its MIR cannot be read, or that of its model.
    Unread,
}

/// What can be used with a compiler.
#[derive(Debug)]
pub struct Qualification {
    /// What cannot.
    pub distrust: Distrust,
    /// The claims that failed.
    pub failed: Vec<(Claim, Finding)>,
    /// The functions with a model that no claim is seen to call, as when their path has changed.
    pub untested: BTreeSet<String>,
}

/// Turns off the models that no claim tests and the subjects of each claim that fails, and
/// everything if a contradiction remains.
///
/// Call it on a stack that is large enough for the prover.
pub fn qualify(compiler: &str, examinations: &[Examination]) -> Qualification {
    let mut distrust = Distrust {
        compiler: compiler.to_owned(),
        ..Distrust::default()
    };
    let (mut failed, mut contradicted) = (Vec::new(), Vec::new());
    let (mut modelled, mut tested) = (BTreeSet::new(), BTreeSet::new());
    for examination in examinations {
        let program = (examination.program)();
        let paths = program
            .modelled_functions()
            .filter(|it| it.starts_with("std::"));
        modelled.extend(paths.map(|it| it.to_string()));
        let sitting = Sitting::new(examination, &program);
        let mut numbers = Vec::new();
        for (number, claim) in examination.suite.claims().enumerate() {
            let calls = sitting.subject_calls(number, &claim);
            tested.extend(calls.iter().map(|it| it.path.to_string()));
            if let Some(finding) = sitting.finding(number, &claim) {
                sitting.turn_off(number, &claim, &mut distrust);
                numbers.extend((finding == Finding::Contradicted).then_some(number));
                failed.push((claim, finding));
            }
        }
        contradicted.push(numbers);
    }
    let untested = &modelled - &tested;
    distrust.paths.extend(untested.iter().cloned());
    distrust.everything = examinations
        .iter()
        .zip(contradicted)
        .any(|(examination, numbers)| {
            !numbers.is_empty() && {
                let program = (examination.program)().distrusting(distrust.clone());
                let sitting = Sitting::new(examination, &program);
                numbers
                    .into_iter()
                    .any(|number| sitting.is_contradicted(number))
            }
        });
    Qualification {
        distrust,
        failed,
        untested,
    }
}

impl Examination<'_> {
    /// For each claim, whether the prover proves what it came to. Only such a claim is sure to
    /// show a change of meaning.
    pub fn confirmed(&self) -> Vec<bool> {
        let program = (self.program)();
        let sitting = Sitting::new(self, &program);
        let confirms = |(number, seen): (usize, &Seen)| matches!(*seen, Seen::Value(value) if sitting.proves(number, value));
        self.seen.iter().enumerate().map(confirms).collect()
    }
}

/// The prover, at work on one suite.
struct Sitting<'a> {
    seen: &'a [Seen],
    program: &'a Program,
    krate: CrateId,
    prover: Prover<'a>,
    /// By the name of their function.
    checks: BTreeMap<&'a str, CheckId>,
    /// Each function of the library with its closures and constants, by its name.
    bodies: BTreeMap<&'a str, Vec<BodyId>>,
}

impl<'a> Sitting<'a> {
    fn new(examination: &'a Examination, program: &'a Program) -> Self {
        let checks = examination
            .inventory
            .checks()
            .filter(|it| it.within.is_none());
        let mut bodies = BTreeMap::<_, Vec<_>>::new();
        for id in program.bodies() {
            let function = program.info(id).name.split("::").nth(1);
            bodies
                .entry(function.unwrap_or_default())
                .or_default()
                .push(id);
        }
        Sitting {
            seen: &examination.seen,
            program,
            krate: program.crate_ids().next().expect("the library is a crate"),
            prover: Prover::new(program, &examination.inventory),
            checks: checks
                .map(|it| (split_path(&it.function).1, it.id))
                .collect(),
            bodies,
        }
    }

    fn finding(&self, number: usize, claim: &Claim) -> Option<Finding> {
        if self.is_contradicted(number) {
            Some(Finding::Contradicted)
        } else if claim
            .expected
            .map_or(self.seen[number] == Seen::Panic, |it| {
                it != self.seen[number]
            })
        {
            Some(Finding::Unexpected)
        } else {
            (!self.is_read(number, claim)).then_some(Finding::Unread)
        }
    }

    fn is_contradicted(&self, number: usize) -> bool {
        let mut values = [true, false].into_iter();
        values.any(|value| self.seen[number] != Seen::Value(value) && self.proves(number, value))
    }

    fn proves(&self, number: usize, value: bool) -> bool {
        let check = self.checks[asserter(number, value).as_str()];
        self.prover.validity(check, Instant::now() + PATIENCE) != Validity::Open
    }

    fn bodies_of(&self, function: &str) -> &[BodyId] {
        self.bodies.get(function).map_or(&[], Vec::as_slice)
    }

    fn is_read(&self, number: usize, claim: &Claim) -> bool {
        let is_readable = |&id: &BodyId| self.program.body(id).is_ok();
        let has_code = |function: String| {
            let bodies = self.bodies_of(&function);
            !bodies.is_empty() && bodies.iter().all(is_readable)
        };
        let mut calls = self.subject_calls(number, claim).into_iter();
        [evaluator(number), asserter(number, false)]
            .into_iter()
            .all(has_code)
            && calls.all(|item| match self.program.resolve(self.krate, item) {
                Resolution::Body(id, _) => is_readable(&id),
                Resolution::Constructor(_) | Resolution::Unknown => true,
            })
    }

    fn subject_calls(&self, number: usize, claim: &Claim) -> Vec<&'a ItemRef> {
        let bodies = self.bodies_of(&evaluator(number)).iter();
        let blocks = bodies
            .filter_map(|&id| self.program.body(id).ok())
            .flat_map(|it| &it.blocks);
        let items = blocks.flat_map(Block::items);
        items
            .filter(|it| claim.subjects.contains(&it.name()))
            .collect()
    }

    fn turn_off(&self, number: usize, claim: &Claim, distrust: &mut Distrust) {
        let operations = claim
            .subjects
            .iter()
            .filter(|it| it.starts_with(char::is_uppercase));
        distrust
            .operations
            .extend(operations.map(|&it| it.to_owned()));
        for item in self.subject_calls(number, claim) {
            distrust.paths.insert(item.path.to_string());
            // An adaptor does its work in the model of the type that it returns.
            let is_model = |ty: &&_| {
                self.program.adt(self.krate, ty).is_some()
                    && self.program.public_adt(self.krate, ty).is_none()
            };
            let made = item
                .signature
                .last()
                .filter(is_model)
                .and_then(|ty| ty.adt_path());
            distrust.paths.extend(made.map(|path| path.to_string()));
        }
    }
}
