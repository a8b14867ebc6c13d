//! Finds the checks that depend on code which only a debug build runs.
//!
//! Such a check could fail in a release build where a debug build would pass it. The two builds'
//! MIR is compared function by function, and all that follows from a difference is traced through
//! variables, fields, calls and branches. The order of statements is ignored, and a field is one
//! place for all values of its type, so a doubt keeps a check off.

mod branches;
mod flow;
mod shapes;
mod storage;

use std::collections::BTreeSet;

use contract_prof_effects::Footprint;
use contract_prof_instrument::CheckId;
use contract_prof_prover::Program;

use flow::Flow;
use shapes::Census;
use storage::Cell;

/// The debug checks that are switched on in the release program.
pub struct Switched<'a> {
    /// Those that have no effect.
    pub harmless: &'a BTreeSet<CheckId>,
    /// The others. They will stay off, and so are debug code like any other.
    pub refused: &'a BTreeSet<CheckId>,
}

/// All that may differ between the two builds.
pub struct Divergence {
    cells: [BTreeSet<Cell>; 2],
    in_debug_build: BTreeSet<CheckId>,
}

impl Divergence {
    /// Compares the marked flavours of a release and a debug build.
    pub fn between(release: &Program, debug: &Program, switched: &Switched) -> Self {
        let [ours, theirs] = [release, debug].map(|program| Census::of(program, switched));
        Self {
            cells: [
                Flow::new(release, &ours, &theirs).spread(),
                Flow::new(debug, &theirs, &ours).spread(),
            ],
            in_debug_build: theirs.checks(),
        }
    }

    /// Why a check with this footprint may not see in a release build what it sees in a debug one.
    pub fn objection_to(&self, check: CheckId, footprint: &Footprint) -> Option<String> {
        let differs = |cell: Cell| self.cells.iter().any(|cells| cells.contains(&cell));
        let mut fields = footprint.fields.iter().cloned();
        if !self.in_debug_build.contains(&check) {
            Some("a debug build does not evaluate it".to_owned())
        } else if let Some((_, field)) = fields.find(|it| differs(Cell::Field(it.clone()))) {
            Some(format!("it reads `{field}`, which debug code keeps up"))
        } else if differs(Cell::Verdict(check)) {
            Some("it depends on code that differs in a debug build".to_owned())
        } else if footprint.reads_shared && differs(Cell::SharedState) {
            Some("it reads shared state, which debug code may keep up".to_owned())
        } else {
            None
        }
    }
}
