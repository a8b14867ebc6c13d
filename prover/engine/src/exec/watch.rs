//! Follows the values of one type through code that can touch its private fields.
//!
//! Such code may break the type's invariant for a while. This records each moment at which other
//! code can get at the value, for the invariant to be proved there.

use std::collections::BTreeSet;
use std::sync::Arc;

use contract_prof_effects::Code;

use super::pointer::{Cell, cell, pointers_in, target};
use super::state::State;
use super::trace::Handover;
use super::{Executor, Frame, Run, unsupported};
use crate::index::CallPoint;
use crate::mir::{Aggregate, BlockId, Body, BodyId, Place, Projection, Rvalue, Terminator, Ty};
use crate::term::{Symbol, Term};

/// What to follow.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Watch {
    pub ty: Ty,
    /// The fields that the invariant reads.
    pub fields: BTreeSet<usize>,
    /// Private helpers, which may be given a broken value because they are followed into.
    pub helpers: BTreeSet<BodyId>,
    /// The functions whose proofs take the values that they are given to be whole.
    pub trusting: BTreeSet<BodyId>,
}

impl Watch {
    /// Whether a type may be the watched one.
    pub fn is_kind(&self, ty: &Ty) -> bool {
        let is_open = |ty: &Ty| {
            ty.any(&|it| {
                it.is_abstract() || matches!(it, Ty::FnPointer(_) | Ty::Closure(..) | Ty::FnItem(_))
            })
        };
        // A `Buffer<[u8; 2]>` can be borrowed as a `Buffer<[u8]>`.
        let is_open = |ty: &Ty| is_open(ty) || ty.any(&|it| matches!(it, Ty::Slice(_)));
        ty.adt_path() == self.ty.adt_path() && (*ty == self.ty || is_open(ty) || is_open(&self.ty))
    }

    /// The values of the type that an assignment makes, or may change in a watched field.
    pub fn touched_by(&self, body: &Body, place: &Place, value: &Rvalue) -> Vec<Place> {
        let mut touched = self.touched_through(body, place);
        match value {
            Rvalue::Unique(borrowed) | Rvalue::Raw(borrowed) => {
                touched.extend(self.touched_through(body, borrowed))
            }
            Rvalue::Aggregate(Aggregate::Product, _) if self.is_kind(&body.place_ty(place)) => {
                touched.push(place.clone())
            }
            _ => {}
        }
        touched
    }

    /// The values of the type in whose watched fields a place lies.
    pub fn touched_through(&self, body: &Body, place: &Place) -> Vec<Place> {
        let is_watched = |ty: &Ty, step: &Projection| {
            matches!(step, Projection::Field(index, _) if self.fields.contains(index))
                && self.is_kind(ty)
        };
        let steps = place
            .steps(body)
            .enumerate()
            .filter(|(_, (ty, step))| is_watched(ty, step));
        steps
            .map(|(count, _)| Place {
                local: place.local,
                projections: place.projections[..count].to_vec(),
            })
            .collect()
    }
}

impl Executor<'_> {
    /// The watch, if the frame is the root's or a helper's that the root reaches through helpers.
    fn watch_in(&self, frame: &Frame) -> Option<Arc<Watch>> {
        let watch = self.options.watch.as_ref()?;
        self.stack[1..=frame.depth]
            .iter()
            .all(|frame| watch.helpers.contains(&frame.id))
            .then(|| watch.clone())
    }

    pub(super) fn watch_assignment(
        &mut self,
        frame: &Frame,
        state: &mut State,
        place: &Place,
        value: &Rvalue,
    ) -> Run<()> {
        let Some(watch) = self.watch_in(frame) else {
            return Ok(());
        };
        self.check_touches(
            frame,
            state,
            &watch,
            &watch.touched_by(frame.body, place, value),
        )?;
        let stays_here = place.projections.is_empty()
            && matches!(
                value,
                Rvalue::Use(_) | Rvalue::Shared(_) | Rvalue::Unique(_)
            );
        if self.stays_unseen(frame, &watch, place, value) {
            return Ok(());
        }
        let is_read_in_place = matches!(value, Rvalue::Shared(_) | Rvalue::Unique(_));
        for used in value.places() {
            let is_reference =
                is_read_in_place || !watch.is_kind(&self.ty(frame, &frame.body.place_ty(used)));
            if !(stays_here && is_reference) {
                self.hand_over(frame, state, &watch, used)?;
            }
        }
        Ok(())
    }

    pub(super) fn watch_terminator(
        &mut self,
        frame: &Frame,
        block: BlockId,
        state: &mut State,
    ) -> Run<()> {
        let Some(watch) = self.watch_in(frame) else {
            return Ok(());
        };
        let terminator = &frame.body.blocks[block].terminator;
        let (written, read) = terminator.places();
        let touched = written
            .map(|place| watch.touched_through(frame.body, place))
            .unwrap_or_default();
        self.check_touches(frame, state, &watch, &touched)?;
        let is_followed = match terminator {
            Terminator::Call(call) => {
                let callee = self.index.callee(CallPoint {
                    body: frame.id,
                    block,
                });
                callee.is_some_and(|it| watch.helpers.contains(&it))
                    || matches!(self.ty(frame, &frame.body.operand_ty(&call.callee)), Ty::FnItem(item)
                        if self.only_looks(&watch, &item.signature, || Code::Call(item.clone())))
            }
            Terminator::Return => frame.depth > 0,
            Terminator::Drop { place, .. } => {
                let ty = self.ty(frame, &frame.body.place_ty(place));
                self.program.drop_is_inert(self.krate, &ty)
                    || (watch.is_kind(&ty) && !self.program.may_have_destructor(self.krate, &ty))
            }
            _ => true,
        };
        read.into_iter()
            .filter(|_| !is_followed)
            .try_for_each(|place| self.hand_over(frame, state, &watch, place))
    }

    /// Whether code that is given a watched value only looks at it: it cannot keep it or pass it on,
    /// and cannot reach a function that takes it to be whole. `types` are those of what it is
    /// given and then of its result.
    fn only_looks(&self, watch: &Watch, types: &[Ty], code: impl FnOnce() -> Code) -> bool {
        let (effects, krate) = (&self.index.effects, self.krate);
        let may_be_it =
            |ty: &Ty| matches!(ty, Ty::Param(_) | Ty::Projection(..)) || watch.is_kind(ty);
        let may_hold = |ty: &Ty| self.program.may_hold(krate, ty, &may_be_it);
        let Some((result, given)) = types.split_last() else {
            return false;
        };
        let is_plain = |ty: &Ty| !ty.has_closure() && !effects.may_hold_unique(krate, ty);
        given.iter().any(|ty| watch.is_kind(ty.peeled()))
            && given.iter().all(is_plain)
            && !may_hold(result)
            && {
                let reach = effects.reach_from(krate, code());
                !reach.may_pass_on(&may_hold)
                    && reach.bodies().all(|(id, _)| !watch.trusting.contains(&id))
            }
    }

    /// Whether an assignment puts a watched value where nothing can come of it: in a closure that
    /// only looks, or in a tuple that is only taken apart again, as `format_args!` makes.
    fn stays_unseen(&self, frame: &Frame, watch: &Watch, place: &Place, value: &Rvalue) -> bool {
        let Rvalue::Aggregate(kind, _) = value else {
            return false;
        };
        match (kind, self.ty(frame, &frame.body.place_ty(place))) {
            (Aggregate::Closure(Some(body)), Ty::Closure(_, captures, result)) => {
                let parameters = self
                    .program
                    .body(*body)
                    .map(|it| &it.locals[2..=it.parameters]);
                // What it owns is also dropped with it, and cloned.
                let may_own_it = |ty: &Ty| {
                    !matches!(ty, Ty::Shared(_))
                        && (self.program).may_hold(self.krate, ty, &|it| watch.is_kind(it))
                };
                !captures.iter().any(may_own_it)
                    && parameters.is_ok_and(|written| {
                        let given = written.iter().map(|ty| self.ty(frame, ty));
                        let types = captures
                            .iter()
                            .cloned()
                            .chain(given)
                            .chain([(*result).clone()]);
                        let code = || Code::Body(*body, frame.substitution.clone());
                        self.only_looks(watch, &Vec::from_iter(types), code)
                    })
            }
            (Aggregate::Product, Ty::Tuple(parts)) => {
                let uses = frame.body.blocks.iter().flat_map(|block| block.places());
                let whole = uses.filter(|it| it.local == place.local && it.projections.is_empty());
                place.local > frame.body.parameters
                    && place.projections.is_empty()
                    && parts.iter().all(|it| matches!(it, Ty::Shared(_)))
                    && whole.count() == 1
            }
            _ => false,
        }
    }

    /// Only a local, or what a parameter of the root points to, is followed to its last use.
    fn check_touches(
        &mut self,
        frame: &Frame,
        state: &mut State,
        watch: &Watch,
        places: &[Place],
    ) -> Run<()> {
        for place in places {
            let pointer = self.locate(frame, state, place)?;
            let is_followed = match cell(&pointer) {
                Some(Cell::Local(..)) => true,
                behind => self
                    .watched_parameters()
                    .into_iter()
                    .any(|parameter| Some(parameter) == behind),
            };
            let ty = self.ty(frame, &frame.body.place_ty(place));
            if watch.is_kind(&ty) && (!is_followed || ty != watch.ty) {
                return unsupported("a change to a value that is part of another");
            }
        }
        Ok(())
    }

    /// Notes the values that a place is, refers to at any depth, or has a pointer to among its parts.
    fn hand_over(
        &mut self,
        frame: &Frame,
        state: &mut State,
        watch: &Watch,
        place: &Place,
    ) -> Run<()> {
        let whole = self.read(frame, state, place)?;
        let mut values = self.reachable_from(state, watch, &whole);
        let (mut ty, mut loads) = (self.ty(frame, &frame.body.place_ty(place)), 0);
        while let Ty::Shared(inner) | Ty::Unique(inner) = &ty {
            loads += usize::from(matches!(ty, Ty::Unique(_)));
            ty = (**inner).clone();
        }
        if watch.is_kind(&ty) {
            values.insert((0..loads).fold(whole, |value, _| self.load(state, &target(&value))));
        }
        for value in values {
            self.trace.handovers.push(Handover {
                at: self.moment(state),
                value,
                by_unwinding: false,
            });
        }
        Ok(())
    }

    /// The followed values that a value's pointers lead to, in any number of steps.
    fn reachable_from(&mut self, state: &State, watch: &Watch, value: &Term) -> BTreeSet<Term> {
        let (mut found, mut seen) = (BTreeSet::new(), BTreeSet::new());
        let mut pending = pointers_in(value);
        while let Some(pointer) = pending.pop() {
            if !seen.insert(pointer.clone()) {
                continue;
            }
            let contents = self.load(state, &pointer);
            pending.extend(pointers_in(&contents));
            if cell(&pointer).is_some_and(|cell| {
                self.is_watched_local(watch, &cell) || self.watched_parameters().contains(&cell)
            }) {
                found.insert(contents);
            }
        }
        found
    }

    fn is_watched_local(&self, watch: &Watch, cell: &Cell) -> bool {
        let &Cell::Local(depth, local) = cell else {
            return false;
        };
        self.stack.get(depth).is_some_and(|frame| {
            let ty = frame.body.locals.get(local);
            ty.is_some_and(|ty| watch.is_kind(&self.ty(frame, ty)))
        })
    }

    fn watched_parameters(&self) -> Vec<Cell> {
        let (Some(watch), Some(root)) = (&self.options.watch, self.stack.first()) else {
            return Vec::new();
        };
        let types = root.body.locals[1..=root.body.parameters].iter().zip(0..);
        let watched = types.filter(
            |(ty, _)| matches!(ty, Ty::Unique(target) if watch.is_kind(&self.ty(root, target))),
        );
        watched
            .map(|(_, position)| Cell::Behind(Term::symbol(Symbol(position))))
            .collect()
    }

    /// Notes that the root may be left now.
    pub(super) fn watch_exit(&mut self, state: &State, by_unwinding: bool) {
        for cell in self.watched_parameters() {
            self.trace.handovers.push(Handover {
                at: self.moment(state),
                value: state.read(&cell),
                by_unwinding,
            });
        }
    }
}
