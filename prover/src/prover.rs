//! The prover's front door.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use contract_prof_instrument::{CheckId, Inventory, Position};

use crate::index::Index;
use crate::mir::Terminator;
use crate::rules::{Rules, Traces};
use crate::solver::Limits;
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
const LONGEST_VERIFICATION: Duration = Duration::from_secs(120);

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
            let Terminator::Call(call) =
                &index.program.body(point.body).ok()?.blocks[point.block].terminator
            else {
                return None;
            };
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
        let rules = |check| self.rules(check, effort, deadline);
        match match goal {
            Goal::Check(check) => rules(check).decide(),
            Goal::Site(check, site) => rules(check).decide_site(site),
        } {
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

    /// Whether a check passes whoever calls its function.
    pub fn validity(&self, check: CheckId, deadline: Instant) -> Validity {
        std::iter::successors(Some(Effort::LEAST), |effort| effort.doubled())
            .find_map(|effort| self.rules(check, effort, deadline).validity())
            .unwrap_or(Validity::Open)
    }

    /// How a clause of a contract says less than it seems to, in a sentence.
    pub fn vacuity(&self, check: CheckId, deadline: Instant) -> Option<String> {
        self.rules(check, Effort::LEAST, deadline).vacuity()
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
        self.rules(check, effort, deadline)
            .telling_arguments(shapes)
    }

    fn rules(&self, check: CheckId, effort: Effort, deadline: Instant) -> Rules<'_> {
        let level = effort.level();
        Rules::new(
            &self.index,
            &self.traces,
            check,
            Limits { level, deadline },
            &[],
        )
    }

    /// Proves a stored decision again. Nothing in it is trusted. The error says why it fails.
    pub fn verify(&self, decision: &Decision) -> Result<(), String> {
        self.index.inventory.can_apply(&decision.skip)?;
        let deadline = Instant::now() + LONGEST_VERIFICATION;
        let mut efforts = std::iter::successors(Some(Effort::LEAST), |effort| effort.doubled());
        let at = |effort: Effort| {
            let limits = Limits {
                level: effort.level(),
                deadline,
            };
            Rules::new(
                &self.index,
                &self.traces,
                decision.skip.check,
                limits,
                &decision.invariants,
            )
            .verify(&decision.skip, decision.rule)
        };
        efforts
            .find_map(at)
            .unwrap_or_else(|| Err("the solver reached its limit".into()))
    }
}
