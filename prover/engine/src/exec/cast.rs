//! Casts and transmutes.

use contract_prof_effects::Effect;

use super::pointer::{target, window};
use super::state::State;
use super::typing::scalar_bounds;
use super::{Executor, Run};
use crate::mir::{AdtKind, CastKind, Ty, Variant};
use crate::term::{Bounds, Key, Term, identity};

impl Executor<'_> {
    pub(super) fn cast(
        &mut self,
        state: &mut State,
        kind: CastKind,
        value: &Term,
        from: &Ty,
        to: &Ty,
    ) -> Run<Term> {
        if kind == CastKind::Other
            && let Some(address) = self.cast_address(state, value, from, to)
        {
            return Ok(address);
        }
        let is_slice = |ty: &Ty| matches!(ty, Ty::Slice(_));
        Ok(match (kind, from, to, scalar_bounds(to)) {
            (CastKind::IntToInt, Ty::Bool, ..) => value.as_bool().indicator(),
            (CastKind::IntToInt, _, _, Some(bounds)) if value.is_int() => match scalar_bounds(from)
            {
                Some(source) if bounds.contains(&source) => value.clone(),
                _ => state.wrap(value, &bounds),
            },
            (CastKind::Float, _, _, Some(bounds)) => Term::apply(
                identity(&format!("{from} as {to}"), (from, to)),
                vec![value.clone()],
            )
            .as_int(&bounds),
            (CastKind::Unsize, Ty::Shared(array), Ty::Shared(slice), _) if is_slice(slice) => {
                value.with([(Key::Len, self.len(value, array))])
            }
            (CastKind::Unsize, Ty::Unique(array), Ty::Unique(slice), _) if is_slice(slice) => {
                window(&target(value), &Term::int(0), &self.len(value, array))
            }
            (CastKind::ToFnPointer, Ty::FnItem(_), ..) => value.clone(),
            (CastKind::Unsize, ..) => {
                self.opaque_result(state, std::slice::from_ref(value), "a `dyn` value")?
            }
            (CastKind::Other, ..) => self.transmute(state, value, from, to)?,
            _ => self.opaque_result(state, std::slice::from_ref(value), "a cast")?,
        })
    }

    /// A cast or transmute between pointers and integers, if it keeps just the address.
    fn cast_address(&self, state: &State, value: &Term, from: &Ty, to: &Ty) -> Option<Term> {
        let is_narrow =
            |ty: &Ty| matches!(ty, Ty::Int(int) if int.bits <= self.program.facts.pointer_bits);
        let address = || value.as_int(&self.addresses());
        match from {
            _ if value.has_handle() => None,
            Ty::Raw(..) if self.is_thin_pointer(to) => Some(address()),
            Ty::Raw(..) if is_narrow(to) => Some(state.wrap(&address(), &scalar_bounds(to)?)),
            Ty::Int(_) if value.is_int() && self.is_thin_pointer(to) => {
                Some(state.wrap(value, &self.addresses()))
            }
            _ => None,
        }
    }

    /// A transmute, or a cast of a pointer that is more than its address.
    fn transmute(&mut self, state: &mut State, value: &Term, from: &Ty, to: &Ty) -> Run<Term> {
        if let Some(exact) = self.transmute_number(state, value, from, to) {
            return Ok(exact);
        }
        let effect = self.index.effects.of_transmute(self.krate, from, to);
        if effect.is_empty() && !value.has_handle() {
            return Ok(Term::apply(
                identity("transmute", (from, to)),
                vec![value.clone()],
            ));
        }
        self.escape(state, value)?;
        if effect.contains(Effect::WRITES_RAW) {
            self.note_forged(to);
            self.write_wildly(state)?;
        }
        Ok(self.unknown("a pointer cast or transmute"))
    }

    /// An integer as another, or a byte as an enum without fields, which is stored as its discriminant.
    /// A wider enum may have padding. If the byte is no variant's, the behaviour is undefined.
    fn transmute_number(&self, state: &State, value: &Term, from: &Ty, to: &Ty) -> Option<Term> {
        let &Ty::Int(source) = from else { return None };
        let value = value.as_int(&source.into());
        match to {
            &Ty::Int(target) => Some(state.wrap(&value, &target.into())),
            _ if source.bits > 8 => None,
            _ => {
                let adt = self.program.public_adt(self.krate, to)?;
                let is_plain = |variant: &Variant| {
                    let tag = variant.discriminant.map(|it| Bounds::new(it, it));
                    variant.fields.is_empty()
                        && tag.is_some_and(|it| Bounds::from(source).contains(&it))
                };
                (adt.kind == AdtKind::Enum && adt.variants.len() > 1)
                    .then(|| Term::record([(Key::Tag, value)]))
                    .filter(|_| adt.variants.iter().all(is_plain))
            }
        }
    }
}
