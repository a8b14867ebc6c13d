//! Reading and writing places.
//!
//! A shared reference is the value that it points to: what is behind it cannot change, except in
//! cells, whose contents only unknown calls reach. A `&mut` is a pointer into a [`Cell`].

use super::state::{Cell, State};
use super::{Executor, Frame, Run, unsupported};
use crate::mir::{Operand, Place, Projection, Ty};
use crate::term::{Bounds, Handle, Key, Op, Term};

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
            state
                .memory
                .insert(Cell::Local(frame.depth, place.local), value);
            return Ok(());
        }
        let pointer = self.locate(frame, state, place)?;
        self.write(state, &pointer, value)
    }

    /// Stores a value where other code may find it.
    pub(super) fn write(&mut self, state: &mut State, pointer: &Term, value: Term) -> Run<()> {
        self.lose_closures(&value);
        self.store(state, pointer, value)
    }

    /// Reads a value as one of this type.
    pub(super) fn typed(&self, value: Term, ty: &Ty) -> Term {
        match ty {
            Ty::Bool => value.as_bool(),
            Ty::Shared(target) => self.typed(value, target),
            Ty::Raw(_) if self.is_thin_pointer(ty) && !value.has_handle() => {
                value.as_int(&self.addresses())
            }
            _ => match scalar_bounds(ty) {
                Some(bounds) => value.as_int(&bounds),
                None => value,
            },
        }
    }

    /// The length of a value of a sequence type.
    pub(super) fn len(&mut self, sequence: &Term, ty: &Ty) -> Term {
        let most = match ty {
            Ty::Array(_, length) => {
                return self.const_argument(length, &Ty::Int(self.program.usize()));
            }
            Ty::Shared(target) | Ty::Unique(target) => return self.len(sequence, target),
            Ty::Slice(element) => self.most_elements(element),
            _ => self.most_elements(&Ty::Bool),
        };
        sequence.field(&Key::Len).as_int(&most)
    }

    /// The lengths that a slice can have: no allocation is larger than `isize::MAX` bytes.
    pub(super) fn most_elements(&self, element: &Ty) -> Bounds {
        let bits = u64::from(self.program.facts.pointer_bits);
        Bounds::of_width(
            if self.has_size(element, 4) {
                bits - 1
            } else {
                bits
            },
            false,
        )
    }

    fn has_size(&self, ty: &Ty, depth: u32) -> bool {
        let is_sized = |part: &Ty| depth > 0 && self.has_size(part, depth - 1);
        match ty {
            Ty::Bool
            | Ty::Char
            | Ty::Int(_)
            | Ty::Float(_)
            | Ty::Shared(_)
            | Ty::Unique(_)
            | Ty::Raw(_) => true,
            Ty::Tuple(parts) => parts.iter().any(is_sized),
            Ty::Array(element, length) => matches!(**length, Ty::Value(1..)) && is_sized(element),
            Ty::Adt(path, _)
                if ["std::vec::Vec", "std::string::String", "std::boxed::Box"]
                    .contains(&&**path) =>
            {
                true
            }
            Ty::Adt(path, parts) if &**path == "std::option::Option" => parts.iter().any(is_sized),
            _ => self.program.adt(self.krate, ty).is_some_and(|adt| {
                adt.krate.is_some()
                    && adt
                        .variants
                        .iter()
                        .flat_map(|variant| &variant.fields)
                        .any(|field| is_sized(&field.ty))
            }),
        }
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
                    Ty::Unique(_) => target(&state.refine(self.load(state, &pointer))),
                    Ty::Raw(_) => Term::handle(Handle::Untracked { is_raw: true }, Vec::new()),
                    Ty::Adt(path, _) if &*path == "std::boxed::Box" => field(pointer, Key::Pointee),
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

    fn note_access(&mut self, reference: &Term) {
        self.follows_unknown_reference |=
            !(self.owns_parameters && matches!(reference.op(), Op::Symbol(_)));
    }

    pub(super) fn load(&mut self, state: &State, pointer: &Term) -> Term {
        match (pointer.op(), pointer.args()) {
            (Op::Handle(Handle::Local(depth, local)), _) => {
                state.read(&Cell::Local(*depth, *local))
            }
            (Op::Handle(Handle::Behind), [reference]) => {
                self.note_access(reference);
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
        if is_in_sequence && value.has_handle() {
            self.escape(state, &value)?;
            value = self.unknown("a reference or closure that is stored in a collection");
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
                if let Cell::Behind(reference) = &cell {
                    self.note_access(reference);
                }
                if matches!(&cell, Cell::Behind(reference) if self.is_made_in_check(reference)) {
                    self.effect(
                        state,
                        "a write through a reference of unknown origin",
                        false,
                    );
                }
                state.memory.insert(cell, value);
                return Ok(());
            }
        };
        self.store(state, whole, changed)
    }
}

/// The values of a type that is represented by an integer. A float is its bits.
pub(super) fn scalar_bounds(ty: &Ty) -> Option<Bounds> {
    match ty {
        Ty::Int(int) => Some((*int).into()),
        Ty::Char => Some(Bounds::new(0, u32::from(char::MAX))),
        Ty::Float(bits) => Some(Bounds::of_width((*bits).into(), false)),
        _ => None,
    }
}

/// The cell that a pointer is to, as a whole.
pub(super) fn cell(pointer: &Term) -> Option<Cell> {
    match pointer.op() {
        Op::Handle(Handle::Local(depth, local)) => Some(Cell::Local(*depth, *local)),
        Op::Handle(Handle::Behind) => Some(Cell::Behind(pointer.args()[0].clone())),
        _ => None,
    }
}

/// The pointers among a value's parts.
pub(super) fn pointers_in(value: &Term) -> Vec<Term> {
    let mut pointers = Vec::new();
    value.walk(&mut |part| match part.op() {
        Op::Handle(Handle::Code(_)) => false,
        Op::Handle(_) => {
            pointers.push(part.clone());
            false
        }
        _ => part.has_handle(),
    });
    pointers
}

/// A pointer to a part of a cell.
pub(super) fn pointer_to(cell: &Cell, keys: &[Key]) -> Term {
    let whole = match cell {
        Cell::Local(depth, local) => Term::handle(Handle::Local(*depth, *local), Vec::new()),
        Cell::Behind(reference) => Term::handle(Handle::Behind, vec![reference.clone()]),
    };
    keys.iter().cloned().fold(whole, field)
}

/// What a `&mut` points to. One of unknown origin gets a cell of its own, unless it comes out of
/// a sequence, where two terms can be the same reference.
pub(super) fn target(reference: &Term) -> Term {
    fn is_path(term: &Term) -> bool {
        match term.op() {
            Op::Symbol(_) => true,
            Op::Field(_) | Op::Scrambled => is_path(&term.args()[0]),
            Op::Apply(name) => &**name == super::BEHIND && is_path(&term.args()[0]),
            _ => false,
        }
    }
    match (reference.op(), reference.args()) {
        (Op::Handle(_), _) => reference.clone(),
        (Op::Ite, [test, then, otherwise]) => test.ite(&target(then), &target(otherwise)),
        _ if is_path(reference) => Term::handle(Handle::Behind, vec![reference.clone()]),
        _ => Term::handle(Handle::Untracked { is_raw: false }, Vec::new()),
    }
}

pub(super) fn field(whole: Term, key: Key) -> Term {
    Term::handle(Handle::Field(key), vec![whole])
}

pub(super) fn element(whole: &Term, index: &Term) -> Term {
    match (whole.op(), whole.args()) {
        (Op::Handle(Handle::Window), [outer, start, _]) => element(outer, &start.add(index)),
        _ => Term::handle(Handle::Element, vec![whole.clone(), index.clone()]),
    }
}

pub(super) fn window(whole: &Term, start: &Term, length: &Term) -> Term {
    match (whole.op(), whole.args()) {
        (Op::Handle(Handle::Window), [outer, offset, _]) => {
            window(outer, &offset.add(start), length)
        }
        _ => Term::handle(
            Handle::Window,
            vec![whole.clone(), start.clone(), length.clone()],
        ),
    }
}

fn is_whole(sequence: &Term, start: &Term, length: &Term) -> bool {
    *start == Term::int(0) && length.uncoerced() == sequence.field(&Key::Len).uncoerced()
}

/// Part of a sequence, as a value.
pub(super) fn slice(sequence: &Term, start: &Term, length: &Term) -> Term {
    if is_whole(sequence, start, length) {
        return sequence.clone();
    }
    Term::sequence(
        length.clone(),
        Term::lambda(|i| sequence.element(&i.add(start))),
    )
}
