//! What generic code of the standard library may run for a type: its trait impls and destructors.

use contract_prof_ir::{Name, Ty};
use contract_prof_reader::{Member, TraitImpl};

use super::Scan;
use crate::code::Demand;
use crate::standard::{self, Shape, Traits};
use crate::{Cause, Code, Effect};

/// Stands for the `F` of a `fold` or the `H` of a `hash` that the standard library calls. What is
/// run for it is the library's own, or comes from the types of the outer call and is counted there.
const PASSED_ON: &str = "a type that the standard library passes on";

/// What the outer call has counted, if it passes on a closure, a hasher or an iterator.
const COUNTED_OUTSIDE: Traits = Traits::FN
    .union(Traits::HASH)
    .union(Traits::ITERATOR)
    .union(Traits::LENGTH)
    .union(Traits::COLLECT)
    .union(Traits::CLONE)
    .union(Traits::DROP);

/// The types whose `deref` gives what they hold, and calls nothing of it.
const HOLDERS: &[&str] = &[
    "std::boxed::Box",
    "std::cell::Ref",
    "std::cell::RefMut",
    "std::mem::ManuallyDrop",
    "std::rc::Rc",
    "std::sync::Arc",
    "std::vec::Vec",
];

fn passed_on(parameter: Ty) -> Ty {
    Ty::Projection(PASSED_ON.into(), [parameter].into())
}

pub(crate) fn is_passed_on(ty: &Ty) -> bool {
    matches!(ty, Ty::Projection(name, parts)
        if &**name == PASSED_ON || parts.first().is_some_and(is_passed_on))
}

impl Scan<'_, '_> {
    /// Notes that the impls of some traits may be called for a type.
    pub(super) fn calls(&mut self, traits: Traits, ty: &Ty) {
        let is_scalar = matches!(ty, Ty::Bool | Ty::Char | Ty::Int(_) | Ty::Float(_));
        if !(traits - Traits::MODIFIERS).is_empty() && !is_scalar {
            self.edge(Code::Impls(traits, ty.clone()));
        }
    }

    pub(super) fn impls(&mut self, traits: Traits, ty: &Ty) {
        let cause = || Cause::Type(ty.clone());
        if traits.contains(Traits::CLONE | Traits::DROP) {
            self.drops(ty);
        }
        match ty {
            Ty::Bool
            | Ty::Char
            | Ty::Int(_)
            | Ty::Float(_)
            | Ty::Str
            | Ty::Never
            | Ty::Value(_) => {}
            Ty::Shared(target) | Ty::Unique(target) => self.calls(traits, target),
            Ty::Array(part, _) | Ty::Slice(part) => self.calls(traits.for_data(), part),
            // Arguments are passed to a closure as a tuple.
            Ty::Tuple(parts) => parts
                .iter()
                .for_each(|it| self.calls(traits.for_data(), it)),
            Ty::Raw(..) => self.note(Effect::VARIES, cause()),
            Ty::FnPointer(pointer) if traits.contains(Traits::FN) => {
                self.given(traits.for_data(), pointer.signature.last());
                self.note(Effect::of_pointer_call(ty), cause());
            }
            Ty::FnPointer(_) => self.note(Effect::VARIES, cause()),
            Ty::FnItem(item) if traits.contains(Traits::FN) => {
                self.edge(Code::Call(item.clone()));
                self.given(traits.for_data(), ty.call_result());
            }
            Ty::FnItem(_) => {}
            Ty::Closure(_, captures, result) => {
                if traits.contains(Traits::FN) {
                    self.facts.closures_called.push((ty.clone(), self.when));
                    self.given(traits.for_data(), Some(result));
                }
                (captures.iter()).for_each(|it| self.calls(traits & Traits::CLONE, it));
            }
            Ty::Adt(path, parts) if standard::is_standard(path) => {
                self.standard_impls(traits, ty, path, parts);
            }
            Ty::Adt(path, _) if self.effects.program.defines(self.krate, path) => {
                self.own_impls(traits, ty);
            }
            Ty::Adt(..) => self.foreign(ty),
            _ if is_passed_on(ty) && COUNTED_OUTSIDE.contains(traits) => {}
            Ty::Param(_) | Ty::Projection(..) | Ty::Opaque(_) | Ty::Unsure(..) | Ty::Dyn(_) => {
                self.note(Effect::INDIRECT, cause());
                self.facts.demands.push(Demand::Standard(traits));
            }
        }
        // An impl whose header is in doubt may be for any type.
        let doubtful =
            self.effects
                .impls()
                .in_doubt(self.effects.program, self.krate, ty, &passed_on);
        self.members(traits, ty, doubtful);
    }

    /// The standard library goes on with a value that a callback has given it.
    fn given(&mut self, traits: Traits, result: Option<&Ty>) {
        let Some(result) = result else {
            (self.facts.demands).extend([traits, Traits::DESTRUCTOR].map(Demand::Standard));
            return self.note(Effect::INDIRECT, Cause::TooLarge);
        };
        self.calls(traits, result);
        // To hash makes a hasher, and drops it.
        if traits.intersects(Traits::DROP | Traits::HASH) {
            self.drops(result);
        }
    }

    fn standard_impls(&mut self, traits: Traits, ty: &Ty, path: &Name, parts: &[Ty]) {
        let Some(claim) = standard::ty(path) else {
            return self.unlisted(ty, path, parts);
        };
        if !(claim.exceptions | Traits::MODIFIERS).contains(traits) {
            self.note(claim.effect, Cause::Type(ty.clone()));
        }
        if traits.intersects(Traits::CLONE | Traits::DEFAULT) {
            let effect = self.effects.of_wrapper(self.krate, ty);
            self.note(effect, Cause::Type(ty.clone()));
        }
        let inner = match claim.shape {
            _ if traits == Traits::DEREF && HOLDERS.contains(&&**path) => return,
            Shape::Wraps if claim.traits.contains(Traits::NESTED) => {
                (traits | claim.traits) - Traits::LENGTH
            }
            Shape::Wraps if traits.contains(Traits::LENGTH) => traits,
            Shape::Wraps => traits | claim.traits,
            // To iterate over a collection does not look its items up.
            _ if (traits.for_data() - Traits::MODIFIERS).is_empty() => {
                traits.for_data() | (claim.traits - Traits::KEY - Traits::ORD - Traits::HASH)
            }
            _ => traits.for_data() | claim.traits,
        };
        parts.iter().for_each(|part| self.calls(inner, part));
    }

    fn unlisted(&mut self, ty: &Ty, path: &Name, parts: &[Ty]) {
        let effect = standard::unlisted(path, &[ty]);
        self.note(effect, Cause::Type(ty.clone()));
        for part in parts {
            self.calls(Traits::ANY, part);
            self.drops(part);
        }
    }

    fn foreign(&mut self, ty: &Ty) {
        self.note(Effect::FOREIGN, Cause::Type(ty.clone()));
        self.facts.demands.push(Demand::Foreign);
        for part in ty.parts() {
            self.calls(Traits::FN | Traits::NESTED, part);
            self.drops(part);
        }
    }

    fn own_impls(&mut self, traits: Traits, ty: &Ty) {
        let (impls, program) = (self.effects.impls(), self.effects.program);
        let is_wanted = |path: &str| traits.includes(path);
        let found = impls.about(program, (self.krate, ty), &is_wanted, &passed_on);
        self.members(traits, ty, found);
    }

    fn members(&mut self, traits: Traits, ty: &Ty, impls: Vec<TraitImpl>) {
        for found in impls.into_iter().filter(|it| traits.may_include(it)) {
            // A search among keys that break their laws ends as the collection happens to lie.
            if traits.contains(Traits::KEY) {
                self.note(Effect::VARIES, Cause::Type(ty.clone()));
            }
            let is_asked = |name: &str| {
                !traits.contains(Traits::LENGTH) || ["len", "size_hint"].contains(&name)
            };
            for (_, member) in found.members.iter().filter(|it| is_asked(&it.0)) {
                match member {
                    Member::Code {
                        body,
                        types,
                        result,
                        ..
                    } => {
                        self.edge(Code::Body(*body, types.clone()));
                        self.given(traits, result.as_ref());
                    }
                    Member::Type(named) => self.calls(traits.for_data(), named),
                    Member::Lost => self.note(Effect::FOREIGN, Cause::Type(ty.clone())),
                }
            }
        }
    }

    pub(super) fn drop_glue(&mut self, ty: &Ty) {
        let program = self.effects.program;
        match ty {
            Ty::Adt(path, parts) if standard::is_standard(path) => {
                let Some(claim) = standard::ty(path) else {
                    return self.unlisted(ty, path, parts);
                };
                let effect = match claim.exceptions.contains(Traits::DROP) {
                    true => Effect::INDIRECT_DROP,
                    false => claim.effect,
                };
                self.note(effect, Cause::Type(ty.clone()));
                for part in parts.iter().filter(|_| claim.shape != Shape::Borrows) {
                    self.drops(part);
                    if claim.traits.contains(Traits::DROP) {
                        self.calls(claim.traits, part);
                    }
                }
            }
            Ty::Adt(..) => {
                let Some(adt) = program.adt(self.krate, ty) else {
                    return self.foreign(ty);
                };
                self.edge(Code::Impls(Traits::DESTRUCTOR, ty.clone()));
                let fields = adt.variants.iter().flat_map(|variant| &variant.fields);
                fields.for_each(|field| self.drops(&field.ty));
            }
            // The standard library's name for it, or another crate's, is not confirmed.
            Ty::Unsure(..) => self.foreign(ty),
            _ if is_passed_on(ty) => {}
            _ if ty.is_abstract() => {
                self.note(Effect::INDIRECT_DROP, Cause::Type(ty.clone()));
                self.facts
                    .demands
                    .push(Demand::Standard(Traits::DESTRUCTOR));
            }
            _ => ty.parts().into_iter().for_each(|part| self.drops(part)),
        }
    }
}
