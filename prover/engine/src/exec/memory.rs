//! Reading and writing places.
//!
//! A shared reference is the value that it points to: what is behind it cannot change, except in
//! cells, whose contents only unknown calls reach. A `&mut` is a pointer into a [`Cell`].

use super::pointer::{Cell, cell, element, field, is_whole, slice, target, window};
use super::state::State;
use super::{Executor, Frame, Run, unsupported};
use crate::mir::{Operand, Place, Projection, Ty};
use crate::term::{Handle, Key, Op, Term};

impl Executor<'_> {
    pub(super) fn operand(
        &mut self,
        frame: &Frame,
        state: &mut State,
        operand: &Operand,
    ) -> Run<Term> {
        match operand {
            Operand::Place(place) => self.read(frame, state, place),
            Operand::Constant(constant, ty) => self.constant(frame, constant, &self.ty(frame, ty)),
        }
    }

    pub(super) fn read(&mut self, frame: &Frame, state: &mut State, place: &Place) -> Run<Term> {
        let ty = self.ty(frame, &frame.body.place_ty(place));
        let value = match state.memory.get(&Cell::Local(frame.depth, place.local)) {
            Some(value) if place.projections.is_empty() => value.clone(),
            _ => {
                let pointer = self.locate(frame, state, place)?;
                self.load(state, &pointer)
            }
        };
        Ok(state.refine(self.typed(state.refine(value), &ty)))
    }

    pub(super) fn assign(
        &mut self,
        frame: &Frame,
        state: &mut State,
        place: &Place,
        value: Term,
    ) -> Run<()> {
        if place.projections.is_empty() {
            self.note_holder(&value, |executor| executor.variable(frame, place.local));
            let cell = Cell::Local(frame.depth, place.local);
            // The term of a `bool` is all there is to it, and rustc sets and resets its drop flags.
            if frame.body.locals[place.local] != Ty::Bool {
                self.checks.note_write(&cell);
            }
            state.memory.insert(cell, value);
            return Ok(());
        }
        if let Some(whole) = self.possible_union(frame, place) {
            let (pointer, cause) = (
                self.locate(frame, state, &whole)?,
                "a write to what may be a union",
            );
            let (old, new) = (self.load(state, &pointer), self.unknown(cause));
            self.escape(state, &old)?;
            self.store(state, &pointer, new)?;
        }
        let pointer = self.locate(frame, state, place)?;
        self.write(state, &pointer, value)
    }

    /// The value, of a crate without MIR, that a place lies in. Safe code can write to a field of a
    /// union, though not read one, and that changes the others.
    fn possible_union(&self, frame: &Frame, place: &Place) -> Option<Place> {
        let is_foreign = |ty: &Ty| {
            ty.adt_path().is_some_and(|path| {
                !frame.is_model
                    && !path.starts_with("std::")
                    && !self.program.defines(self.krate, path)
            })
        };
        let mut steps = place
            .steps(frame.body)
            .enumerate()
            .skip(place.first_direct_step());
        let (count, _) = steps
            .find(|(_, (ty, step))| matches!(step, Projection::Field(..)) && is_foreign(ty))?;
        Some(Place {
            local: place.local,
            projections: place.projections[..count].to_vec(),
        })
    }

    /// Stores a value where other code may find it.
    pub(super) fn write(&mut self, state: &mut State, pointer: &Term, value: Term) -> Run<()> {
        self.lose_closures(&value);
        let is_heap = |part: &Term| {
            matches!(
                part.op(),
                Op::Handle(Handle::Element | Handle::Window | Handle::Field(Key::Pointee))
            )
        };
        let may_hit_heap = !value.is_scalar() || pointer.contains(is_heap);
        self.store(state, pointer, value)?;
        if self.aliases.has_shared_owner()
            || (may_hit_heap && self.index.effects.may_share_owner(self.krate))
        {
            self.overwrite_heap(
                state,
                &"a write to memory that unsafe code has given two owners".into(),
            )?;
        }
        Ok(())
    }

    /// A pointer to a place.
    pub(super) fn locate(&mut self, frame: &Frame, state: &mut State, place: &Place) -> Run<Term> {
        let mut pointer = Term::handle(Handle::Local(frame.depth, place.local), Vec::new());
        let mut variant = None;
        for (ty, projection) in place.steps(frame.body) {
            let length = |executor: &mut Self| {
                let sequence = executor.load(state, &pointer);
                executor.len(&sequence, &executor.ty(frame, &ty))
            };
            pointer = match projection {
                Projection::Deref => match self.ty(frame, &ty) {
                    Ty::Shared(_) => Term::handle(Handle::Frozen, vec![self.load(state, &pointer)]),
                    Ty::Unique(_) => {
                        let target = target(&state.refine(self.load(state, &pointer)));
                        // From now on a wild write must be seen to change the heap behind it.
                        if let Some(behind @ Cell::Behind(_)) = cell(&target) {
                            state
                                .memory
                                .entry(behind)
                                .or_insert_with_key(Cell::unwritten);
                        }
                        target
                    }
                    Ty::Raw(..) => Term::handle(Handle::Untracked { is_raw: true }, Vec::new()),
                    ty if ty.is_adt("std::boxed::Box") => field(pointer, Key::Pointee),
                    _ => return unsupported("a dereference of an unknown type"),
                },
                Projection::Downcast(name) => {
                    variant = Some(name.clone());
                    continue;
                }
                Projection::Field(index, _) => field(
                    pointer,
                    variant
                        .take()
                        .map_or(Key::Field(*index), |name| Key::Variant(name, *index)),
                ),
                Projection::Overlay(..) => {
                    return unsupported(
                        "a field of a union, or a private one of the standard library",
                    );
                }
                Projection::Index(local) => {
                    let index = state
                        .read(&Cell::Local(frame.depth, *local))
                        .as_int(&self.program.usize().into());
                    element(&pointer, &state.refine(index))
                }
                Projection::FromStart(offset) => element(&pointer, &Term::int(*offset)),
                Projection::FromEnd(offset) => {
                    element(&pointer, &length(self).sub(&Term::int(*offset)))
                }
                Projection::Trim(start, end) => window(
                    &pointer,
                    &Term::int(*start),
                    &length(self).sub(&Term::int(start + end)),
                ),
            };
        }
        Ok(pointer)
    }

    pub(super) fn load(&mut self, state: &State, pointer: &Term) -> Term {
        match (pointer.op(), pointer.args()) {
            (Op::Handle(Handle::Local(depth, local)), _) => {
                state.read(&Cell::Local(*depth, *local))
            }
            (Op::Handle(Handle::Behind), [reference]) => {
                self.purity.note_unknown_reference();
                state.read(&Cell::Behind(reference.clone()))
            }
            (Op::Handle(Handle::Frozen), [value]) => value.clone(),
            (Op::Handle(Handle::Field(key)), [whole]) => self.load(state, whole).field(key),
            (Op::Handle(Handle::Element), [whole, index]) => self.load(state, whole).element(index),
            (Op::Handle(Handle::Window), [whole, start, length]) => {
                slice(&self.load(state, whole), start, length)
            }
            (Op::Ite, [test, then, otherwise]) => {
                test.ite(&self.load(state, then), &self.load(state, otherwise))
            }
            (Op::Handle(Handle::Untracked { is_raw: true }), _) => {
                self.unknown("a read of a raw pointer or mutable static")
            }
            _ => self.unknown("a reference that is stored in a collection"),
        }
    }

    pub(super) fn store(&mut self, state: &mut State, pointer: &Term, mut value: Term) -> Run<()> {
        let is_in_sequence = matches!(
            pointer.op(),
            Op::Handle(Handle::Element | Handle::Untracked { .. })
        );
        if is_in_sequence {
            value = self.storable(state, value)?;
        }
        let (whole, changed) = match (pointer.op(), pointer.args()) {
            (Op::Handle(Handle::Field(key)), [whole]) => {
                (whole, self.load(state, whole).with([(key.clone(), value)]))
            }
            (Op::Handle(Handle::Element), [whole, index]) => {
                let old = self.load(state, whole);
                (
                    whole,
                    old.with([(Key::Items, old.field(&Key::Items).store(index, &value))]),
                )
            }
            (Op::Handle(Handle::Window), [whole, start, length]) => {
                let old = self.load(state, whole);
                let items = match is_whole(&old, start, length) {
                    true => value.field(&Key::Items),
                    false => Term::lambda(|i| {
                        i.within(start, &start.add(length))
                            .ite(&value.element(&i.sub(start)), &old.element(i))
                    }),
                };
                (whole, old.with([(Key::Items, items)]))
            }
            (Op::Ite, [test, then, otherwise]) => {
                let chosen = test.ite(&value, &self.load(state, then));
                self.store(state, then, chosen)?;
                (otherwise, test.ite(&self.load(state, otherwise), &value))
            }
            (Op::Handle(Handle::Untracked { is_raw: true }), _) => return self.write_wildly(state),
            (Op::Handle(Handle::Untracked { .. }), _) => {
                self.effect(
                    state,
                    "a write through a reference that is stored in a collection",
                    true,
                );
                return Ok(());
            }
            _ => {
                let Some(cell) = cell(pointer) else {
                    return unsupported("a write through a shared reference");
                };
                if let Cell::Behind(_) = cell {
                    self.purity.note_unknown_reference();
                }
                if matches!(&cell, Cell::Behind(reference) if self.checks.is_made_inside(reference))
                {
                    self.effect(
                        state,
                        "a write through a reference of unknown origin",
                        false,
                    );
                }
                self.checks.note_write(&cell);
                state.memory.insert(cell, value);
                return Ok(());
            }
        };
        self.store(state, whole, changed)
    }
}
