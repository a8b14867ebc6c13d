//! What the rules share while they work on one check.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

use contract_prof_instrument::{Check, Skip};

use crate::check::{Certificate, Step};
use crate::cover::{Coverage, Instance};
use crate::exec::Trace;
use crate::formula::Describer;
use crate::index::{CallPoint, Index};
use crate::invariants::{Attempt, Depth, InvariantSearch, Searches};
use crate::mir::BodyId;
use crate::proof::Reasoner;
use crate::smt::{Exhausted, Limits};
use crate::term::Term;
use crate::{Decision, Engine, Hindrance};

/// Whether more effort might change what has been found.
#[derive(Default)]
pub struct Meter(Cell<bool>);

impl Meter {
    /// An attempt's result, remembering if it ran out.
    pub fn note<T>(&self, attempt: Attempt<T>) -> Option<T> {
        self.0.set(self.0.get() || attempt.is_err());
        attempt.ok().flatten()
    }

    /// The same for a question of yes or no.
    pub fn affirms(&self, answer: Result<bool, Exhausted>) -> bool {
        self.note(answer.map(Some)) == Some(true)
    }

    pub fn has_run_out(&self) -> bool {
        self.0.get()
    }

    /// Runs something whose running out is no reason for more effort.
    pub fn aside<T>(&self, run: impl FnOnce() -> T) -> T {
        let before = self.0.get();
        let result = run();
        self.0.set(before);
        result
    }
}

/// What one question to the prover leaves behind, apart from its answer.
#[derive(Default)]
pub struct Log {
    /// Those of earlier questions too.
    pub searches: Arc<Searches>,
    pub meter: Meter,
    pub accepted: RefCell<Vec<(Decision, Certificate)>>,
}

/// The part of a certificate that says why evaluations pass.
#[derive(Clone, Default)]
pub struct Proof {
    pub unroll: Option<usize>,
    pub steps: Vec<Step>,
}

impl Proof {
    pub fn of(self, skip: Skip) -> Certificate {
        let Proof { unroll, steps } = self;
        Certificate {
            skip,
            unroll,
            steps,
        }
    }
}

impl FromIterator<Step> for Proof {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Proof {
        Proof {
            unroll: None,
            steps: steps.into_iter().collect(),
        }
    }
}

/// The search for one check's proofs.
pub struct Search<'a> {
    pub coverage: Coverage<'a>,
    pub limits: Limits,
    /// The invariants of a stored decision, as text, to be tried before any others.
    hints: &'a [String],
    pub log: &'a Log,
    /// What stands against the goal's own covers, once that is worked out.
    pub refutation: OnceCell<Hindrance>,
}

impl<'a> Search<'a> {
    pub fn new(coverage: Coverage<'a>, limits: Limits, hints: &'a [String], log: &'a Log) -> Self {
        Search {
            coverage,
            limits,
            hints,
            log,
            refutation: OnceCell::new(),
        }
    }

    /// The same search on other covers of the check.
    pub fn within(&self, coverage: Coverage<'a>) -> Search<'a> {
        Search::new(coverage, self.limits, self.hints, self.log)
    }

    pub fn engine(&self) -> &'a Engine<'a> {
        self.coverage.engine
    }

    pub fn index(&self) -> &'a Index<'a> {
        self.coverage.index()
    }

    pub fn check(&self) -> Option<&'a Check> {
        self.index().inventory.check(self.coverage.check)
    }

    pub fn meter(&self) -> &'a Meter {
        &self.log.meter
    }

    pub fn reasoner<'t>(&'t self, trace: &'t Trace, assumptions: &'t [Term]) -> Reasoner<'t> {
        self.engine().reasoner(trace, assumptions, self.limits)
    }

    pub fn names<'t>(&'t self, root: BodyId, trace: &'t Trace) -> Describer<'t> {
        Describer {
            program: self.index().program,
            krate: self.index().krate(root),
            trace,
        }
    }

    pub fn invariants<'t>(
        &'t self,
        (root, trace): (BodyId, &'t Trace),
        assumptions: &'t [Term],
        depth: Depth,
    ) -> InvariantSearch<'t> {
        InvariantSearch {
            reasoner: self.reasoner(trace, assumptions),
            names: self.names(root, trace),
            hints: self.hints,
            searches: &self.log.searches,
            depth,
        }
    }

    /// Whether the function that makes a call can be traced whole at little cost.
    pub fn is_small_caller(&self, call: CallPoint) -> bool {
        let function = self.index().function(call.body);
        self.engine().is_small(function, &Instance::default())
    }

    /// The function round a body, for a sentence.
    pub fn name(&self, body: BodyId) -> String {
        let (index, function) = (self.index(), self.index().function(body));
        format!("`{}`", crate::describe::function(index.program, function))
    }
}
