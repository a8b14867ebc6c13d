//! The prover's front door.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use contract_prof_instrument::{CheckId, Inventory, Position};

use crate::index::Index;
use crate::rules::{Rules, Traces};
use crate::solver::Limits;
use crate::term;
use crate::{Caller, Decision, Effort, Goal, Outcome, Program, Shape, Subject, Validity, Value};

/// The name under which [`MODELS_SOURCE`] is compiled.
pub const MODELS_CRATE: &str = "contract_prof_models";

macro_rules! one_file {
    ($($module:literal),*) => {
        concat!(
            "#![allow(warnings)]\n",
            include_str!("../models/macros.rs"),
            $("pub mod ", $module, " {\n", include_str!(concat!("../models/", $module, ".rs")), "}\n"),*
        )
    };
}

/// Models of the standard library: a one-file, 2024-edition library. Dump it with the user's
/// compiler and target, with overflow checks and debug assertions off, for [`Program::read`].
pub const MODELS_SOURCE: &str = one_file!(
    "prim",
    "adaptors",
    "arranging",
    "characters",
    "compare",
    "consumers",
    "convert",
    "digits",
    "floats",
    "integers",
    "map_views",
    "maps",
    "nested",
    "options",
    "pointers",
    "provided",
    "queues",
    "slices",
    "sources",
    "text",
    "vectors",
    "wrappers"
);

/// Verifying one decision stops after this long, whatever the solver's own count says.
pub const LONGEST_VERIFICATION: Duration = Duration::from_secs(120);
/// Past a deadline no query is begun. This is the time to write down a proof that is already found.
const GRACE: Duration = Duration::from_millis(200);

/// Answers questions about one build. Threads can share it.
pub struct Prover<'a> {
    index: Index<'a>,
    traces: Traces,
}

impl<'a> Prover<'a> {
    /// A prover for the marked flavour of the inventory's sources.
    pub fn new(program: &'a Program, inventory: &'a Inventory) -> Self {
        Prover {
            index: Index::new(program, inventory),
            traces: Traces::default(),
        }
    }

    /// The direct calls of a check's function.
    pub fn callers(&self, check: CheckId) -> Vec<Caller> {
        let index = &self.index;
        let homes = index.homes(check).unwrap_or_default();
        let points = homes
            .iter()
            .flat_map(|&home| index.callers(index.function(home)));
        let callers = points.filter_map(|&point| {
            let is_recursive = index.callee(point) == Some(index.function(point.body));
            if let Some(site) = index
                .site(point)
                .and_then(|site| index.inventory.site(site))
            {
                return Some((site.position.clone(), Some(site.id), is_recursive));
            }
            let call = index.program.body(point.body).ok()?.blocks[point.block].call()?;
            call.callee_end.as_ref().map(|end| {
                (
                    Position {
                        file: end.file.to_string(),
                        line: end.line,
                    },
                    None,
                    is_recursive,
                )
            })
        });
        callers
            .collect::<BTreeSet<_>>()
            .into_iter()
            .map(|(position, site, is_recursive)| Caller {
                position,
                site,
                is_recursive,
            })
            .collect()
    }

    /// Looks for a proof, and gives up with [`Outcome::OutOfEffort`] past the effort or deadline.
    pub fn decide(&self, goal: Goal, effort: Effort, deadline: Instant) -> Outcome {
        let (Goal::Check(check) | Goal::Site(check, _)) = goal;
        let outcome = self.apply(check, effort, deadline, &[], |rules| match goal {
            Goal::Check(_) => rules.decide(),
            Goal::Site(_, site) => rules.decide_site(site),
        });
        match outcome.unwrap_or(Outcome::OutOfEffort) {
            // What was found in a hurry depends on the clock, and must not be taken as final.
            Outcome::Skippable {
                completely: false, ..
            }
            | Outcome::Unknown(_)
            | Outcome::Needed(_)
                if Instant::now() > deadline =>
            {
                Outcome::OutOfEffort
            }
            outcome => outcome,
        }
    }

    /// Whether a check is compiled out, unless finding out takes past the deadline.
    pub fn is_inactive(&self, check: CheckId, deadline: Instant) -> Option<bool> {
        self.apply(check, Effort::LEAST, deadline, &[], |rules| {
            rules.is_inactive()
        })
    }

    /// Whether a check passes whoever calls its function.
    pub fn validity(&self, check: CheckId, deadline: Instant) -> Validity {
        self.persist(check, deadline, &[], |rules| rules.validity())
            .unwrap_or(Validity::Open)
    }

    /// What a check reads, provided that evaluating it does nothing else unless it panics. It may
    /// read cells and make temporaries. The error says what else it may do. No solver runs.
    pub fn footprint(&self, check: CheckId) -> Result<crate::Footprint, String> {
        crate::footprint::footprint(&self.index, check)
    }

    /// How a clause of a contract says less than it seems to, in a sentence.
    pub fn vacuity(&self, check: CheckId, deadline: Instant) -> Option<String> {
        self.apply(check, Effort::LEAST, deadline, &[], |rules| rules.vacuity())?
    }

    /// The function that holds a check, or why no arguments can be made for it.
    pub fn subject(&self, check: CheckId) -> Result<Subject, String> {
        Subject::of(&self.index, check)
    }

    /// Tuples of arguments, of its [`Subject`]'s shapes, that may break a check or at least reach it.
    pub fn telling_arguments(
        &self,
        check: CheckId,
        shapes: &[Shape],
        deadline: Instant,
    ) -> Vec<Value> {
        let effort = Effort::LEAST.doubled().unwrap_or(Effort::MOST);
        self.apply(check, effort, deadline, &[], |rules| {
            rules.telling_arguments(shapes)
        })
        .unwrap_or_default()
    }

    /// Proves a stored decision again. Nothing in it is trusted. The error says why it fails.
    pub fn verify(&self, decision: &Decision) -> Result<(), String> {
        let Decision { skip, rule, .. } = decision;
        self.index.inventory.can_apply(skip)?;
        let deadline = Instant::now() + LONGEST_VERIFICATION;
        self.persist(skip.check, deadline, &decision.invariants, |rules| {
            rules.verify(skip, *rule)
        })
        .unwrap_or_else(|| Err("the solver reached its limit".into()))
    }

    /// Asks the rules with more and more effort, until they answer.
    fn persist<T>(
        &self,
        check: CheckId,
        deadline: Instant,
        hints: &[String],
        question: impl Fn(&Rules) -> Option<T>,
    ) -> Option<T> {
        std::iter::successors(Some(Effort::LEAST), |effort| effort.doubled())
            .map_while(|effort| self.apply(check, effort, deadline, hints, &question))
            .find_map(|answer| answer)
    }

    /// Asks the rules, and breaks off whatever they are doing shortly after the deadline.
    fn apply<T>(
        &self,
        check: CheckId,
        effort: Effort,
        deadline: Instant,
        hints: &[String],
        question: impl FnOnce(&Rules) -> T,
    ) -> Option<T> {
        let level = effort.level();
        let limits = Limits { level, deadline };
        let rules = Rules::new(&self.index, &self.traces, check, limits, hints);
        term::until(deadline + GRACE, || question(&rules))
    }
}
