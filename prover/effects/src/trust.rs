//! Which raw writes may be wild: hit memory that the writer was not given.
//!
//! A dependency is trusted to keep to its own memory, as the standard library is, if its users
//! have no raw pointers or unsafe calls and none of its types owns a `Vec`, a `Box` or the like: then there
//! is nothing that it could rightly write to whose contents are followed.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::sync::Arc;

use contract_prof_ir::reads::{self, Read};
use contract_prof_ir::{
    Block, Body, BodyId, BodyKind, CastKind, CrateId, ItemRef, Operand, Place, Projection,
    Resolution, Rvalue, Statement, Substitution, Ty,
};

use crate::{Code, Effect, Effects, Summary, standard};

/// The unsafe code that is not trusted when one crate is analysed.
#[derive(Default)]
pub(crate) struct Distrust {
    crates: BTreeSet<CrateId>,
    /// Their bodies that can run without being named at the call.
    unnamed: BTreeSet<BodyId>,
    /// Whether they make a cell out of a raw pointer. Safe code can then write wildly through it.
    conjures_cell: bool,
    /// Whether one of their functions cannot be read.
    has_unreadable: bool,
}

impl Effects<'_> {
    /// Whether code with this summary may write to memory that its arguments do not lead to, and
    /// that is no cell, when `subject` is the crate under analysis.
    pub fn may_write_wildly(&self, subject: CrateId, summary: &Summary) -> bool {
        let distrust = || self.distrust(subject);
        let writes_cells = (summary.all).intersects(Effect::WRITES_SHARED | Effect::UNSEEN);
        // It may wait for another thread, whose writes can be seen from then on.
        let may_wait = summary
            .all
            .intersects(!(Effect::PANICS | Effect::VARIES | Effect::READS_RAW));
        let may_matter = may_wait || !summary.raw_writers.is_empty();
        may_matter
            && reads::summed_up_as(Read::Trust(subject), || {
                self.is_wild_itself(subject, summary)
                    || (writes_cells && distrust().conjures_cell)
                    || (summary.all.intersects(Effect::UNSEEN) && self.hides_wild_code(subject))
                    || (may_wait && self.has_wild_thread(subject))
            })
    }

    /// All that [`Effects::may_write_wildly`] takes from the rest of the program.
    pub fn trust(&self, subject: CrateId) -> impl Hash {
        let distrust = self.distrust(subject);
        (
            distrust.crates.clone(),
            distrust.conjures_cell,
            self.hides_wild_code(subject),
            self.has_wild_thread(subject),
        )
    }

    /// Whether any code that is not trusted writes wildly, however it is called.
    pub fn has_wild_code(&self, subject: CrateId) -> bool {
        let (program, distrust) = (self.program, self.distrust(subject));
        let is_wild = |&krate: &CrateId| {
            let is_own = |&id: &BodyId| {
                program.info(id).krate == Some(krate)
                    && (program.krate(krate).is_member || self.may_run(id))
                    && program.body(id).map_or(true, handles_pointers)
            };
            let own = program
                .bodies()
                .filter(is_own)
                .map(|id| Code::Body(id, Substitution::default()));
            self.is_wild_itself(subject, &self.joint_summary(krate, &Vec::from_iter(own)))
        };
        distrust.conjures_cell || distrust.crates.iter().any(is_wild)
    }

    fn has_wild_thread(&self, subject: CrateId) -> bool {
        self.racing.get(subject, || {
            self.has_wild_code(subject) && self.may_outlive_panic(subject)
        })
    }

    fn is_wild_itself(&self, subject: CrateId, summary: &Summary) -> bool {
        // A pointer that has come out of shared state may be anyone's.
        !summary.raw_writers.is_empty()
            && (summary.all.contains(Effect::READS_SHARED)
                || !summary
                    .raw_writers
                    .is_disjoint(&self.distrust(subject).crates))
    }

    /// Whether a call of code that is not known may end up in wild code that is.
    pub fn hides_wild_code(&self, subject: CrateId) -> bool {
        self.hiding.get(subject, || {
            let distrust = self.distrust(subject);
            let is_wild = |&krate: &CrateId| {
                let own = (distrust.unnamed.iter())
                    .filter(|&&id| self.program.info(id).krate == Some(krate))
                    .map(|&id| Code::Body(id, Substitution::default()));
                self.is_wild_itself(subject, &self.joint_summary(krate, &Vec::from_iter(own)))
            };
            distrust.has_unreadable || distrust.conjures_cell || distrust.crates.iter().any(is_wild)
        })
    }

    fn distrust(&self, subject: CrateId) -> Arc<Distrust> {
        self.distrust.get(subject, || {
            let program = self.program;
            let is_related = |&other: &CrateId| {
                let links = |from, to| self.linked(from).any(|it| it == to);
                program.krate(other).is_member && (links(subject, other) || links(other, subject))
            };
            let mut pending: Vec<_> = program.crate_ids().filter(is_related).collect();
            pending.push(subject);
            let in_sight = BTreeSet::from_iter(pending.iter().flat_map(|&it| self.linked(it)));
            pending.extend(in_sight.into_iter().filter(|&it| self.has_owning_type(it)));
            let mut distrust = Distrust::default();
            while let Some(krate) = pending.pop() {
                if distrust.crates.insert(krate) {
                    let own =
                        (program.bodies()).filter(|&id| program.info(id).krate == Some(krate));
                    let may_run = |&id: &BodyId| program.krate(krate).is_member || self.may_run(id);
                    own.filter(may_run)
                        .for_each(|id| self.inspect(krate, id, &mut distrust, &mut pending));
                }
            }
            Arc::new(distrust)
        })
    }

    fn has_owning_type(&self, krate: CrateId) -> bool {
        let may_own = |ty: &Ty| {
            ty.any(&|it| matches!(it, Ty::Opaque(_) | Ty::Unsure(..)))
                || self.may_own_memory(krate, ty)
        };
        self.program.field_types(krate).iter().any(may_own)
    }

    /// Adds what one body does, and notes the crates that it may lend a pointer or a function of.
    fn inspect(
        &self,
        krate: CrateId,
        id: BodyId,
        distrust: &mut Distrust,
        lent: &mut Vec<CrateId>,
    ) {
        let (program, info) = (self.program, self.program.info(id));
        let is_constant = info.kind == BodyKind::Constant;
        let Ok(body) = program.body(id) else {
            distrust.has_unreadable |= !is_constant;
            return;
        };
        if !is_constant
            && !program.is_main(id)
            && (info.called_implicitly || info.kind != BodyKind::Function)
        {
            distrust.unnamed.insert(id);
        }
        // A pointer can be handed over in a call, a result, a field or as a number.
        if !is_constant && handles_pointers(body) {
            lent.extend(self.linked(krate));
        }
        let callee = |item| match program.resolve(krate, item) {
            Resolution::Body(callee, _) => Some((callee, program.info(callee).krate?)),
            _ => None,
        };
        for block in &body.blocks {
            let values = block
                .operands()
                .filter_map(Operand::item)
                .filter_map(callee);
            for (value, owner) in values {
                distrust.unnamed.insert(value);
                lent.push(owner);
            }
            distrust.conjures_cell |= self.conjures_cell(krate, body, block);
        }
    }

    fn conjures_cell(&self, krate: CrateId, body: &Body, block: &Block) -> bool {
        let is_raw = |place: &Place| {
            let mut steps = place.steps(body);
            steps.any(|step| {
                matches!(
                    step,
                    (Ty::Raw(..), Projection::Deref) | (_, Projection::Overlay(..))
                )
            })
        };
        let assigned = block.assignments().filter(|(_, value)| match value {
            Rvalue::Shared(place) | Rvalue::Use(Operand::Place(place)) => is_raw(place),
            Rvalue::Cast(CastKind::Other, _, to) => !matches!(to, Ty::Raw(..)),
            _ => false,
        });
        let called = block.call().filter(|call| {
            let is_risky = |path: &str| {
                let raw = Effect::READS_RAW | Effect::WRITES_RAW;
                standard::function(path).is_none_or(|claim| claim.effect.intersects(raw))
            };
            (call.callee.item()).is_some_and(|it| it.is_unsafe && is_risky(&it.path))
        });
        let mut made = (assigned.map(|(place, _)| place)).chain(called.map(|it| &it.destination));
        made.any(|place| self.program.may_hold_cell(krate, &body.place_ty(place)))
    }
}

/// Whether a body may make or use a raw pointer, or take a value for one of another type.
pub fn handles_pointers(body: &Body) -> bool {
    let has_pointer = |types: &[Ty]| types.iter().any(|ty| ty.any(&Ty::is_pointer));
    let is_raw = |place: &Place| {
        let has_steps = place.projections.contains(&Projection::Deref);
        place.has_overlay()
            || (has_steps && place.steps(body).any(|it| matches!(it.0, Ty::Raw(..))))
    };
    let casts = |statement: &Statement| match statement {
        Statement::Assign(_, value) => {
            matches!(value, Rvalue::Raw(_) | Rvalue::Cast(CastKind::Other, ..))
        }
        Statement::RawWrite => true,
    };
    let is_risky = |item: &ItemRef| {
        let is_harmless = standard::function(&item.path).is_some_and(|claim| {
            let may_forge = item.signature.last().is_some_and(standard::may_carry_code);
            !claim.effect.contains(Effect::WRITES_RAW) && !may_forge
        });
        has_pointer(&item.signature) || (item.is_unsafe && !is_harmless)
    };
    has_pointer(&body.locals[..=body.parameters])
        || body.blocks.iter().any(|block| {
            block.statements.iter().any(casts)
                || block.places().any(is_raw)
                || block.items().any(is_risky)
        })
}
