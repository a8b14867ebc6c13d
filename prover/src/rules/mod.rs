//! The pruning rules. Each finds a [`Decision`], and can prove a stored one again.

mod arguments;
mod body;
mod counterexample;
mod coverage;
mod exhaustive;
mod inputs;
mod instances;
mod invariant;
mod model;
mod once;
mod range;
mod refute;
mod site;
mod vacuity;
mod wrap;

use std::cell::{Cell, OnceCell};

use contract_prof_instrument::{CheckId, Premises, SiteId, Skip, When};

pub use coverage::Traces;

use crate::describe::Describer;
use crate::exec::Trace;
use crate::index::Index;
use crate::mir::BodyId;
use crate::proof::{Attempt, Proof, Prover, Reach};
use crate::solver::Limits;
use crate::term::Term;
use crate::{Decision, Effort, Outcome, Rule};

/// Below this effort, a proof that ran out is tried again before a weaker one is settled for.
const PATIENCE: u32 = 2;

/// Why a decision does not hold in a build that lacks its check, or a call that it is about.
pub const NOT_COMPILED: &str = "it is not compiled in this build";

fn never_runs(covers: &[coverage::Cover]) -> bool {
    covers.iter().all(|cover| cover.evaluations.is_empty())
}

/// The rules at work on one check.
pub struct Rules<'a> {
    index: &'a Index<'a>,
    traces: &'a Traces,
    check: CheckId,
    /// What is taken to have happened before, if the check is a function contract's.
    premises: Premises,
    limits: Limits,
    hints: &'a [String],
    has_run_out: Cell<bool>,
    refutation: OnceCell<Outcome>,
}

impl<'a> Rules<'a> {
    pub fn new(
        index: &'a Index<'a>,
        traces: &'a Traces,
        check: CheckId,
        limits: Limits,
        hints: &'a [String],
    ) -> Self {
        Rules {
            index,
            traces,
            check,
            premises: Premises::default(),
            limits,
            hints,
            has_run_out: Cell::new(false),
            refutation: OnceCell::new(),
        }
    }

    /// Decides the check for all of its callers.
    pub fn decide(&self) -> Outcome {
        if self.index.inventory.is_predicate(self.check) {
            return self.decide_predicate();
        }
        let covers = match self.own_covers(None) {
            Ok(covers) if never_runs(&covers) => return Outcome::Inactive,
            Ok(covers) => covers,
            Err(why) => return Outcome::Unknown(why),
        };
        let skippable = |decision, completely| Outcome::Skippable {
            decisions: vec![decision],
            completely,
        };
        if let Some(decision) = self
            .by_body(&covers)
            .or_else(|| self.by_exhaustion(&covers))
            .or_else(|| self.by_type_invariant(&covers))
            .or_else(|| self.by_all_callers(&covers))
        {
            return skippable(decision, true);
        }
        if self.has_run_out.get() && self.limits.level < PATIENCE {
            return Outcome::OutOfEffort;
        }
        let scopes = self
            .index
            .inventory
            .check(self.check)
            .map_or(&[][..], |check| &check.scopes);
        match self
            .by_once(&covers, &[], scopes)
            .or_else(|| self.by_range(&covers))
        {
            Some(decision) => skippable(decision, false),
            None => self.explain(&covers, Effort::MOST.level()),
        }
    }

    /// Whether no execution evaluates the check.
    pub fn is_inactive(&self) -> bool {
        self.own_covers(None)
            .is_ok_and(|covers| never_runs(&covers))
    }

    /// Proves a stored skip again, unless that takes more effort.
    pub fn verify(&self, skip: &Skip, rule: Rule) -> Option<Result<(), String>> {
        let covers = match if skip.route.is_empty() {
            self.own_covers(None)
        } else {
            self.route_covers(&skip.route)
        } {
            // Finding nothing to prove is no proof: the pruned build may still have something to skip.
            Ok(covers) if covers.is_empty() => return Some(Err(NOT_COMPILED.into())),
            Ok(covers) => covers,
            Err(why) => return Some(Err(why)),
        };
        let holds = match (&skip.when, rule) {
            (When::AfterFirst(scope), _) => self.are_unchanging(&covers, *scope),
            (When::InRange(guard), _) => skip.route.is_empty() && self.guard_holds(&covers, guard),
            (When::Implied(premises), _) => self.implication_holds(premises),
            // The other rules look at the code round a check, and a predicate has none.
            (When::Always, _) if self.index.inventory.is_predicate(self.check) => {
                self.establish(&covers, Reach::AllLoops, || true).is_some()
            }
            (When::Always, Rule::Invariant) if skip.route.is_empty() => {
                self.by_type_invariant(&covers).is_some()
            }
            (When::Always, Rule::Loop)
                if skip.route.is_empty()
                    && self.hints.is_empty()
                    && self.by_exhaustion(&covers).is_some() =>
            {
                true
            }
            (When::Always, Rule::Site) if skip.route.is_empty() => {
                self.all_callers_establish(&covers).is_some()
            }
            (When::Always, _) => self
                .establish(
                    &covers,
                    if skip.route.is_empty() {
                        Reach::AllLoops
                    } else {
                        Reach::OwnLoops
                    },
                    || true,
                )
                .is_some(),
        };
        if holds || self.has_run_out.get() {
            return holds.then_some(Ok(()));
        }
        Some(Err(match self.refute(&covers) {
            _ if matches!(skip.when, When::Implied(_)) => "its premises do not imply it".into(),
            Outcome::Needed(input) => format!("it now fails for {input}"),
            Outcome::Effectful(why) | Outcome::Unknown(why) => why,
            _ => "no proof was found".into(),
        }))
    }

    /// Says why a check stays, or asks for more effort if that may help and this is not the last level.
    fn explain(&self, covers: &[coverage::Cover], last_level: u32) -> Outcome {
        let last_level = if self.is_refuted(covers) {
            0
        } else {
            last_level
        };
        match self.refute(covers) {
            _ if self.has_run_out.get() && self.limits.level < last_level => Outcome::OutOfEffort,
            Outcome::Unknown(_) if self.has_run_out.get() => {
                Outcome::Unknown("the solver reached its limit".into())
            }
            outcome => outcome,
        }
    }

    /// An attempt's result, remembering whether more effort might have changed it.
    fn note<T>(&self, attempt: Attempt<T>) -> Option<T> {
        attempt.unwrap_or_else(|_| {
            self.has_run_out.set(true);
            None
        })
    }

    fn prover<'t>(&'t self, root: BodyId, trace: &'t Trace, assumptions: &'t [Term]) -> Prover<'t> {
        let names = Describer {
            program: self.index.program,
            krate: self.index.krate(root),
            trace,
        };
        Prover {
            names,
            assumptions,
            hints: self.hints,
            limits: self.limits,
            reach: Reach::AllLoops,
        }
    }

    /// A decision, if the rewriter can carry it out.
    fn decision(
        &self,
        route: &[SiteId],
        when: When,
        rule: Rule,
        reason: String,
        proof: Proof,
    ) -> Option<Decision> {
        let skip = Skip {
            check: self.check,
            route: route.to_vec(),
            when,
        };
        self.index.inventory.can_apply(&skip).ok()?;
        Some(Decision {
            skip,
            rule,
            reason,
            invariants: proof.invariants,
        })
    }

    fn name(&self, body: BodyId) -> String {
        let name = &self.index.program.info(self.index.function(body)).name;
        format!(
            "`{}`",
            name.split_once("::")
                .map_or(&**name, |(_, in_crate)| in_crate)
        )
    }
}
