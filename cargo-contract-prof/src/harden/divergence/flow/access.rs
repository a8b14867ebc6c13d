//! What a value lets its holder change.

use contract_prof_effects::Effect;
use contract_prof_effects::standard::{self, Shape};
use contract_prof_prover::Program;
use contract_prof_prover::mir::{CrateId, Ty};

use crate::harden::bodies::own_fields;

/// A way to write, from the weaker to the stronger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Access {
    /// By calling a function pointer, which itself stays as it is.
    Call,
    /// Through a cell or a raw pointer, or by running code that the value hides.
    Shared,
    /// Through a `&mut`.
    Unique,
}

/// The fields of the program's own types are holders in their own right, so they do not count.
pub fn granted_by(program: &Program, krate: CrateId, ty: &Ty) -> Option<Access> {
    let of_parts = || {
        (ty.parts().into_iter())
            .filter_map(|it| granted_by(program, krate, it))
            .max()
    };
    match ty {
        Ty::Bool | Ty::Char | Ty::Int(_) | Ty::Float(_) | Ty::Str | Ty::Never => None,
        Ty::Value(_) | Ty::FnItem(_) => None,
        Ty::Tuple(_) | Ty::Slice(_) => of_parts(),
        Ty::Array(element, _) => granted_by(program, krate, element),
        Ty::Closure(_, captures, _) => granted_by(program, krate, &Ty::Tuple(captures.clone())),
        Ty::Shared(_) => of_parts().min(Some(Access::Shared)),
        Ty::FnPointer(_) => Some(Access::Call),
        Ty::Dyn(_) => Some(Access::Shared),
        _ if ty.is_pointer() => Some(Access::Shared),
        Ty::Adt(..) if own_fields(program, krate, ty).is_some() => None,
        Ty::Adt(path, _) => {
            let Some(claim) = standard::ty(path) else {
                return Some(Access::Unique);
            };
            let is_plain = (Effect::PANICS | Effect::VARIES).contains(claim.effect);
            let inner = match claim.shape {
                Shape::Lends => Some(Access::Unique),
                Shape::Borrows => of_parts().min(Some(Access::Shared)),
                Shape::Owns | Shape::Wraps | Shape::Bytes => of_parts(),
            };
            inner.max((!is_plain).then_some(Access::Shared))
        }
        _ => Some(Access::Unique),
    }
}
