//! Which raw writes may be wild: hit memory that the writer was not given.
//!
//! A dependency is trusted to keep to its own memory, as the standard library is, if its users have
//! no raw pointers or unsafe calls and none of its types can hide a `Vec`, a `Box` or the like. Then
//! there is nothing that it could rightly write to whose contents are followed: what it hands out
//! must not change while it is borrowed.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::sync::Arc;

use contract_prof_ir::reads::{self, Read};
use contract_prof_ir::{
    Block, Body, BodyId, BodyKind, Call, CastKind, CrateId, ItemRef, Operand, Place, Projection,
    Resolution, Rvalue, Statement, Substitution, Ty,
};

use crate::{Code, Effect, Effects, Summary, standard};

/// Nothing is ever known of what a value of one of these types holds.
const UNFOLLOWED: [&str; 2] = ["std::marker::PhantomData", "std::mem::MaybeUninit"];

/// The unsafe code that is not trusted when one crate is analysed.
#[derive(Default)]
pub(crate) struct Distrust {
    crates: BTreeSet<CrateId>,
    /// Their bodies that can run without being named at the call.
    unnamed: BTreeSet<BodyId>,
    /// Whether they make a cell out of a raw pointer. Safe code can then write wildly through it.
    conjures_cell: bool,
    /// Whether they make a `&mut` out of a raw pointer, and whether they make a cell out of a `&mut`.
    forges_unique: bool,
    wraps_unique: bool,
    /// Whether they make a value that may be a second owner of some memory.
    forges_owner: bool,
    /// Whether one of their functions cannot be read, or one of them has no dump.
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
            distrust.forges_owner,
            self.hides_wild_code(subject),
            self.has_wild_thread(subject),
        )
    }

    /// Whether a function may be given two values that own the same memory on the heap.
    pub fn may_share_owner(&self, subject: CrateId) -> bool {
        reads::summed_up_as(Read::Trust(subject), || self.distrust(subject).forges_owner)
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
        program.krate(subject).has_unsafe_users
            || distrust.conjures_cell
            || distrust.crates.iter().any(is_wild)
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
                self.links(other, subject)
                    || (program.krate(other).is_member && self.links(subject, other))
            };
            let mut pending: Vec<_> = program.crate_ids().filter(is_related).collect();
            pending.push(subject);
            let in_sight = BTreeSet::from_iter(pending.iter().flat_map(|&it| self.linked(it)));
            // A container is known to write only to those of its values that it is lent.
            let may_stray =
                |&it: &CrateId| self.container_in(it).is_none() && self.has_owning_type(it);
            let is_suspect = |it: &CrateId| program.krate(*it).is_member || may_stray(it);
            pending.extend(in_sight.into_iter().filter(is_suspect));
            let own = program.krate(subject);
            let mut distrust = Distrust {
                has_unreadable: own.has_unsafe_users || !own.is_member && own.has_unseen_users,
                ..Distrust::default()
            };
            while let Some(krate) = pending.pop() {
                if distrust.crates.insert(krate) {
                    let own =
                        (program.bodies()).filter(|&id| program.info(id).krate == Some(krate));
                    let may_run = |&id: &BodyId| program.krate(krate).is_member || self.may_run(id);
                    own.filter(may_run)
                        .for_each(|id| self.inspect(krate, id, &mut distrust, &mut pending));
                }
            }
            distrust.conjures_cell |= distrust.forges_unique && distrust.wraps_unique;
            Arc::new(distrust)
        })
    }

    /// Whether a type of a crate, or a closure that it hands out, may hide memory that is followed.
    fn has_owning_type(&self, krate: CrateId) -> bool {
        let program = self.program;
        let returns_closure = |id| {
            program.info(id).krate == Some(krate)
                && program.signature_mentions(id, |it| matches!(it, Ty::Closure(..)))
                && program.info(id).kind == BodyKind::Function
        };
        (program.field_types(krate).iter()).any(|ty| self.may_lead_to_heap(krate, ty))
            || program.bodies().any(returns_closure)
    }

    fn may_lead_to_heap(&self, krate: CrateId, field: &Ty) -> bool {
        let in_parts = || {
            field
                .parts()
                .iter()
                .any(|it| self.may_lead_to_heap(krate, it))
        };
        match field {
            _ if field.is_pointer() || UNFOLLOWED.iter().any(|it| field.is_adt(it)) => false,
            // Its own fields are asked about.
            Ty::Adt(..)
                if self
                    .program
                    .adt(krate, field)
                    .is_some_and(|it| it.krate == Some(krate)) =>
            {
                false
            }
            Ty::Adt(..) => {
                self.may_own_memory(krate, field)
                    || self.may_hold_unique(krate, field)
                    || in_parts()
            }
            Ty::Unique(target) if matches!(**target, Ty::Slice(_) | Ty::Str) => true,
            Ty::Array(item, _) => self.may_lead_to_heap(krate, item),
            _ => field.is_abstract() || in_parts(),
        }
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
            for (ty, is_owned) in forged_types(body, block) {
                distrust.conjures_cell |= program.may_hold_cell(krate, &ty);
                distrust.forges_owner |= is_owned && self.may_own_memory(krate, &ty);
                distrust.forges_unique |= self.may_hold_unique(krate, &ty);
            }
            distrust.wraps_unique |= block.items().any(shares_unique);
        }
    }
}

/// Whether a function of the standard library lends the target of a `&mut` as a cell or an atomic.
fn shares_unique(item: &ItemRef) -> bool {
    let is_cell = |ty: &Ty| {
        (ty.adt_path())
            .is_some_and(|it| it.starts_with("std::cell::") || it.starts_with("std::sync::"))
    };
    matches!(&item.signature[..], [Ty::Unique(from), to] if !from.any(&is_cell) && to.any(&is_cell))
        && standard::is_standard(&item.path)
}

/// Whether a call is through a function pointer that is `unsafe`, or is handed a raw pointer.
fn is_by_risky_pointer(body: &Body, call: &Call) -> bool {
    match body.operand_ty(&call.callee) {
        Ty::FnItem(item) => item.is_unsafe && call.callee.item().is_none(),
        pointer => Effect::of_pointer_call(&pointer).contains(Effect::WRITES_RAW),
    }
}

/// Whether a place lies behind a raw pointer, or in a field that may not be apart from the rest.
fn is_raw(body: &Body, place: &Place) -> bool {
    let is_indirect = place.projections.contains(&Projection::Deref);
    place.has_overlay() || (is_indirect && place.steps(body).any(|it| matches!(it.0, Ty::Raw(..))))
}

/// The types of the values that a block makes in a way that the compiler does not vouch for, and
/// whether each is more than a pointer.
fn forged_types(body: &Body, block: &Block) -> Vec<(Ty, bool)> {
    let assigned = block.assignments().filter(|(_, value)| match value {
        Rvalue::Shared(place) | Rvalue::Unique(place) | Rvalue::Use(Operand::Place(place)) => {
            is_raw(body, place)
        }
        Rvalue::Cast(CastKind::Other, _, to) => !matches!(to, Ty::Raw(..)),
        _ => false,
    });
    let called = block.call().filter(|call| {
        let is_risky = |path: &str| {
            let raw = Effect::READS_RAW | Effect::WRITES_RAW;
            standard::function(path).is_none_or(|claim| claim.effect.intersects(raw))
        };
        (call.callee.item()).is_some_and(|it| it.is_unsafe && is_risky(&it.path))
            || is_by_risky_pointer(body, call)
    });
    let made = (assigned.map(|(place, _)| place)).chain(called.map(|it| &it.destination));
    let is_owned = |ty: &Ty| !matches!(ty, Ty::Shared(_) | Ty::Unique(_)) && !ty.is_pointer();
    made.map(|place| body.place_ty(place))
        .map(|ty| (ty.clone(), is_owned(&ty)))
        .collect()
}

/// Whether a body may make or use a raw pointer, or take a value for one of another type.
pub fn handles_pointers(body: &Body) -> bool {
    let has_pointer = |types: &[Ty]| types.iter().any(|ty| ty.any(&Ty::is_pointer));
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
                || block.places().any(|it| is_raw(body, it))
                || block.items().any(is_risky)
                || block.call().is_some_and(|it| is_by_risky_pointer(body, it))
        })
}
