//! The right sides of assignments.

use super::codes::Code;
use super::state::State;
use super::{Executor, Frame, Run};
use crate::mir::{Aggregate, IntTy, Name, Operand, Place, Rvalue, Ty};
use crate::term::{Bounds, Handle, Key, Op, Term};

impl Executor<'_> {
    pub(super) fn rvalue(
        &mut self,
        frame: &Frame,
        state: &mut State,
        rvalue: &Rvalue,
        destination: &Place,
    ) -> Run<Term> {
        let operands = rvalue.operands();
        let values = operands
            .iter()
            .map(|operand| self.operand(frame, state, operand))
            .collect::<Run<Vec<_>>>()?;
        let type_of = |executor: &Self, operand: &Operand| {
            executor.ty(frame, &frame.body.operand_ty(operand))
        };
        let place_ty =
            |executor: &Self, place: &Place| executor.ty(frame, &frame.body.place_ty(place));
        Ok(match rvalue {
            Rvalue::Use(_) => values[0].clone(),
            Rvalue::Shared(place) => self.read(frame, state, place)?,
            Rvalue::Unique(place) => {
                let pointer = self.locate(frame, state, place)?;
                if pointer
                    .contains(|part| *part.op() == Op::Handle(Handle::Untracked { is_raw: true }))
                {
                    self.write_wildly(state)?;
                }
                pointer
            }
            Rvalue::Raw(place) => {
                // Pointer arithmetic can get from a field to its neighbours.
                let mut whole = self.locate(frame, state, place)?;
                while let Op::Handle(Handle::Field(_) | Handle::Element | Handle::Window) =
                    whole.op()
                {
                    whole = whole.args()[0].clone();
                }
                let contents = self.load(state, &whole);
                self.escape(state, &contents)?;
                self.expose(&whole, Vec::new());
                self.unknown("an address")
            }
            Rvalue::Len(place) => {
                let sequence = self.read(frame, state, place)?;
                state.refine(self.len(&sequence, &place_ty(self, place)))
            }
            Rvalue::Discriminant(place, int) => {
                let bounds = self.tag_bounds(&place_ty(self, place), *int);
                let tag = self
                    .read(frame, state, place)?
                    .field(&Key::Tag)
                    .as_int(&bounds);
                state.refine(tag).wrapped(&(*int).into())
            }
            Rvalue::Repeat(_, length) => {
                let length =
                    self.const_argument(&self.ty(frame, length), &Ty::Int(self.program.usize()));
                let element = self.storable(state, values[0].clone())?;
                Term::sequence(length, Term::lambda(|_| element))
            }
            Rvalue::Cast(kind, operand, ty) => self.cast(
                state,
                *kind,
                &values[0],
                &type_of(self, operand),
                &self.ty(frame, ty),
            )?,
            Rvalue::Binary(op, a, b) => self.binary(
                state,
                *op,
                [&values[0], &values[1]],
                [&type_of(self, a), &type_of(self, b)],
            ),
            Rvalue::Overflowing(op, a, _) => {
                self.overflowing(state, *op, &values[0], &values[1], &type_of(self, a))?
            }
            Rvalue::Not(operand) => self.not(&values[0], &type_of(self, operand)),
            Rvalue::Neg(operand) => self.neg(state, &values[0], &type_of(self, operand)),
            Rvalue::Aggregate(kind, _) => {
                self.aggregate(frame, state, kind, values, &place_ty(self, destination))?
            }
            Rvalue::Opaque(what, _) => self.opaque_result(state, &values, format!("`{what}`"))?,
        })
    }

    pub(super) fn opaque_result(
        &mut self,
        state: &mut State,
        operands: &[Term],
        what: impl Into<super::Cause>,
    ) -> Run<Term> {
        operands
            .iter()
            .try_for_each(|value| self.escape(state, value))?;
        Ok(self.unknown(what))
    }

    /// A value that can go into a sequence, where pointers are not tracked.
    pub(super) fn storable(&mut self, state: &mut State, value: Term) -> Run<Term> {
        match value.has_handle() {
            true => self.opaque_result(
                state,
                &[value],
                "a reference or closure that is stored in a collection",
            ),
            false => Ok(value),
        }
    }

    fn aggregate(
        &mut self,
        frame: &Frame,
        state: &mut State,
        kind: &Aggregate,
        values: Vec<Term>,
        ty: &Ty,
    ) -> Run<Term> {
        Ok(match kind {
            Aggregate::Product => Term::tuple(values),
            Aggregate::Variant(name) => self.variant(ty, name, values),
            Aggregate::Array => Term::list(
                &values
                    .into_iter()
                    .map(|value| self.storable(state, value))
                    .collect::<Run<Vec<_>>>()?,
            ),
            Aggregate::Closure(Some(body)) => {
                let code = self.codes.value(Code::Closure {
                    body: *body,
                    substitution: frame.substitution.clone(),
                    calls: frame.calls.clone(),
                });
                Term::tuple(values).with([(Key::Code, code)])
            }
            Aggregate::Closure(None) => {
                self.trace.unidentified.insert(frame.id);
                self.opaque_result(state, &values, "a closure that cannot be told from another")?
            }
        })
    }

    pub(super) fn variant(&mut self, ty: &Ty, name: &Name, fields: Vec<Term>) -> Term {
        let adt = self.program.adt(self.krate, ty);
        let known = adt.and_then(|adt| {
            adt.variants
                .iter()
                .find(|variant| variant.name == *name)?
                .discriminant
        });
        let with_tag = |tag| Term::record([(Key::Tag, tag)]);
        let base = match (known, ty) {
            (Some(discriminant), _) => with_tag(Term::int(discriminant)),
            (None, Ty::Adt(path, _)) if path.starts_with("std::") => {
                with_tag(Term::apply(format!("{path}::{name}"), Vec::new()))
            }
            // Another crate's variant may even be matched under another name.
            (None, _) => self.unknown(format!("the discriminant of `{name}`")),
        };
        let fields = fields
            .into_iter()
            .enumerate()
            .map(|(index, value)| (Key::Variant(name.clone(), index), value));
        base.with(fields)
    }

    fn tag_bounds(&self, ty: &Ty, int: IntTy) -> Bounds {
        let known = || {
            let adt = self.program.adt(self.krate, ty)?;
            let tags = adt
                .variants
                .iter()
                .map(|variant| variant.discriminant)
                .collect::<Option<Vec<_>>>()?;
            Some(Bounds::new(*tags.iter().min()?, *tags.iter().max()?))
        };
        // A literal that overflows the enum's `repr` wraps round.
        let whole = Bounds::from(int);
        known().filter(|tags| whole.contains(tags)).unwrap_or(whole)
    }
}
