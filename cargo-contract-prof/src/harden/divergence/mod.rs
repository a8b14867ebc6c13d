//! Finds the checks that depend on code which only a debug build runs.
//!
//! Such a check could fail in a release build where a debug build would pass it. The two builds'
//! MIR is compared function by function, and all that follows from a difference is traced through
//! variables, fields, calls and branches. The order of statements is ignored, and a field is one
//! place for all values of its type, so a doubt keeps a check off.

mod branches;
mod census;
mod flow;
mod links;
mod shapes;
mod storage;

use std::collections::{BTreeMap, BTreeSet};

use contract_prof_effects::Footprint;
use contract_prof_instrument::CheckId;
use contract_prof_prover::Program;

use crate::ui::{self, Verbosity};
use census::Census;
pub use census::extends;
use flow::Flow;
use storage::{Cell, Field};

/// The debug checks that are switched on in the release program.
pub struct Switched<'a> {
    /// Those that have no effect.
    pub harmless: &'a BTreeSet<CheckId>,
    /// The others. They will stay off, and so are debug code like any other.
    pub refused: &'a BTreeSet<CheckId>,
}

/// All that may differ between the two builds.
pub struct Divergence<'a> {
    /// For each program, what differs in it and what that follows from.
    sides: [(&'a Program, BTreeMap<Cell, Option<Cell>>); 2],
    in_debug_build: BTreeSet<CheckId>,
}

impl<'a> Divergence<'a> {
    /// Compares the marked flavours of a release and a debug build.
    pub fn between(release: &'a Program, debug: &'a Program, switched: &Switched) -> Self {
        let [ours, theirs] = [release, debug].map(|program| Census::of(program, switched));
        Self {
            sides: [
                (debug, Flow::new(debug, &theirs, &ours, false).spread()),
                (release, Flow::new(release, &ours, &theirs, true).spread()),
            ],
            in_debug_build: theirs.checks(),
        }
    }

    /// Why a check with this footprint may not see in a release build what it sees in a debug one.
    pub fn objection_to(&self, check: CheckId, footprint: &Footprint) -> Option<String> {
        if !self.in_debug_build.contains(&check) {
            return Some("a debug build does not evaluate it".to_owned());
        }
        let field = |it: &Field| {
            (
                Cell::Field(it.clone()),
                format!("it reads `{}`, which depends on", it.1),
            )
        };
        let shared = (
            Cell::Unknown,
            "it reads shared state, which may be changed by".to_owned(),
        );
        let mut reads = (footprint.fields.iter().map(field))
            .chain([(Cell::Verdict(check), "it depends on".to_owned())])
            .chain(footprint.reads_shared.then_some(shared));
        reads.find_map(|(cell, what)| Some(format!("{what} {}", self.origin_of(&cell)?)))
    }

    /// Where a difference starts, if there is one.
    fn origin_of(&self, cell: &Cell) -> Option<String> {
        let (program, causes) = self.sides.iter().find(|it| it.1.contains_key(cell))?;
        let chain = std::iter::successors(Some(cell), |it| causes[*it].as_ref());
        let name = |it: &Cell| Some(&program.info(it.body()?).name);
        for step in chain.clone() {
            let place = name(step).map_or("", |it| it);
            ui::status_at(
                Verbosity::Debug,
                "Differs",
                format_args!("{step:?} {place}"),
            );
        }
        Some(match chain.filter_map(name).last() {
            Some(function) => format!("debug code in `{function}`"),
            None => "debug code".to_owned(),
        })
    }
}
