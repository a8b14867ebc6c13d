//! What code may do, found without executing it. Whatever cannot be read may do anything.
//!
//! A piece of [`Code`] is scanned once for what it does itself and what it leads to. A [`Summary`]
//! is the union over all that it can call, and a [`Reach`] is all that can run, however it is called.
//! `docs/effects.md` has the arguments.

mod code;
mod conjuring;
pub mod containers;
mod contents;
mod effect;
mod panicking;
mod reach;
mod region;
mod scan;
pub mod standard;
mod summary;
mod targets;
mod trust;
mod uses;
mod widening;

use std::sync::{Arc, Mutex};

use contract_prof_ir::memo::Memo;
use contract_prof_ir::{BodyId, CrateId, ItemRef};
use contract_prof_reader::{Program, TraitImpls};

pub use code::{Cause, Code};
pub use effect::Effect;
pub use reach::Reach;
pub use region::{Footprint, Leak, Region};
pub use summary::Summary;
pub use targets::Targets;
pub use trust::handles_pointers;
pub use uses::Instance;

use code::Facts;
use uses::Uses;

/// Answers questions about the effects of one program's code. Threads can share it.
///
/// Each question names the crate from which the code is seen: only the impls that this crate links
/// to are searched.
pub struct Effects<'a> {
    program: &'a Program,
    is_mark: fn(&ItemRef) -> bool,
    impls: Memo<(), Arc<TraitImpls>>,
    facts: Memo<(CrateId, Code), Arc<Facts>>,
    summaries: Memo<(CrateId, Code), Arc<Summary>>,
    reaches: Memo<(CrateId, Code), Arc<Reach>>,
    panicking: Memo<BodyId, Arc<[bool]>>,
    pinning: Memo<(CrateId, BodyId), bool>,
    distrust: Memo<CrateId, Arc<trust::Distrust>>,
    hiding: Memo<CrateId, bool>,
    racing: Memo<CrateId, bool>,
    closed: Memo<CrateId, bool>,
    uses: Memo<(), Arc<Uses>>,
    /// Held while they are found, since every thread would otherwise do all of that work.
    finding_uses: Mutex<()>,
}

impl<'a> Effects<'a> {
    /// `is_mark` tells the calls that only mark a place in the code.
    pub fn new(program: &'a Program, is_mark: fn(&ItemRef) -> bool) -> Self {
        Effects {
            program,
            is_mark,
            impls: Memo::default(),
            facts: Memo::default(),
            summaries: Memo::default(),
            reaches: Memo::default(),
            panicking: Memo::default(),
            pinning: Memo::default(),
            distrust: Memo::default(),
            hiding: Memo::default(),
            racing: Memo::default(),
            closed: Memo::default(),
            uses: Memo::default(),
            finding_uses: Mutex::default(),
        }
    }

    fn impls(&self) -> Arc<TraitImpls> {
        (self.impls).get((), || Arc::new(TraitImpls::new(self.program)))
    }

    fn facts(&self, krate: CrateId, code: &Code) -> Arc<Facts> {
        let scan = || Arc::new(scan::Scan::new(self, krate).code(code));
        self.facts.get((krate, code.clone()), scan)
    }

    /// A crate and those that it links to.
    fn linked(&self, krate: CrateId) -> impl Iterator<Item = CrateId> + 'a {
        let below = self.program.krate(krate).dependencies.iter().copied();
        below.chain([krate])
    }

    /// Whether a crate is another, or links to it.
    fn links(&self, from: CrateId, to: CrateId) -> bool {
        self.linked(from).any(|it| it == to)
    }
}
