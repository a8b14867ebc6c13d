//! What a value of a type may hold, in itself or behind its pointers.

use contract_prof_ir::{BodyId, CrateId, Ty};

use crate::containers::CONTAINERS;
use crate::standard::{self, Shape};
use crate::{Effect, Effects};

/// The marker that makes a type `!Unpin`.
const PINNED: &str = "std::marker::PhantomPinned";
/// The wrappers whose contents are never dropped. A union can hold a destructor only in one of them.
const UNDROPPING: [&str; 2] = ["std::mem::ManuallyDrop", "std::mem::MaybeUninit"];

impl Effects<'_> {
    /// Whether nothing is known of what is in a struct, enum or union.
    fn is_unknown_adt(&self, krate: CrateId, ty: &Ty) -> bool {
        ty.adt_path()
            .is_some_and(|path| match standard::is_standard(path) {
                true => standard::ty(path).is_none(),
                false => self.program.adt(krate, ty).is_none(),
            })
    }

    fn shape(ty: &Ty) -> Option<Shape> {
        Some(standard::ty(ty.adt_path()?)?.shape)
    }

    fn lends(&self, krate: CrateId, part: &Ty) -> bool {
        matches!(part, Ty::Unique(_))
            || part.is_doubtful()
            || Self::shape(part) == Some(Shape::Lends)
            || self.is_unknown_adt(krate, part)
    }

    /// Whether a value may hold a `&mut`. Generic code cannot use one that is in a parameter.
    pub fn may_hold_unique(&self, krate: CrateId, ty: &Ty) -> bool {
        (self.program).may_hold(krate, ty, &|part| self.lends(krate, part))
    }

    /// Whether a body may have a `&mut` to a value that is not `Unpin`. Such a value may be written
    /// to through other pointers while the `&mut` lives.
    pub fn may_borrow_pinned(&self, krate: CrateId, body: BodyId) -> bool {
        let program = self.program;
        let is_pin = |part: &Ty| {
            part.is_adt(PINNED) || part.is_abstract() || self.is_unknown_adt(krate, part)
        };
        let borrows = |part: &Ty| self.lends(krate, part) && program.may_hold(krate, part, &is_pin);
        self.pinning.get((krate, body), || {
            let locals = program.body(body).map(|it| &it.locals);
            locals.map_or(true, |all| {
                all.iter().any(|ty| program.may_hold(krate, ty, &borrows))
            })
        })
    }

    /// What a transmute or a pointer cast may do.
    pub fn of_transmute(&self, krate: CrateId, from: &Ty, to: &Ty) -> Effect {
        let is_bytes = |ty| self.is_bytes(krate, ty);
        let reinterpreting = match (from, to) {
            (Ty::Shared(from), Ty::Shared(to)) if is_bytes(from) && is_bytes(to) => Effect::empty(),
            _ if is_bytes(from) && (is_bytes(to) || matches!(to, Ty::Float(_))) => Effect::empty(),
            _ if is_bytes(to) || matches!(to, Ty::Raw(..)) => Effect::VARIES,
            _ if self.may_grant_writes(krate, to) => Effect::VARIES | Effect::WRITES_RAW,
            _ => Effect::VARIES | Effect::READS_RAW,
        };
        reinterpreting | self.of_upsetting(krate, from) | self.of_upsetting(krate, to)
    }

    /// What it may do to lose or to repeat a value's destructor. To clone an `Rc` or a `Ref` only
    /// reads, as long as each clone is dropped once.
    pub(crate) fn of_upsetting(&self, krate: CrateId, ty: &Ty) -> Effect {
        let is_counted = |part: &Ty| {
            let claim = part.adt_path().and_then(|it| standard::ty(it));
            part.is_abstract() || claim.is_some_and(|it| it.effect.contains(Effect::READS_SHARED))
        };
        let program = self.program;
        match !program.drop_is_inert(krate, ty) && program.may_hold(krate, ty, &is_counted) {
            true => Effect::WRITES_SHARED,
            false => Effect::empty(),
        }
    }

    /// The same for making, filling or unwrapping a value, if it is a wrapper that drops nothing.
    pub(crate) fn of_wrapper(&self, krate: CrateId, ty: &Ty) -> Effect {
        match ty {
            Ty::Unique(target) => self.of_wrapper(krate, target),
            Ty::Adt(path, parts) if UNDROPPING.contains(&&**path) => parts
                .iter()
                .map(|it| self.of_upsetting(krate, it))
                .collect(),
            _ => Effect::empty(),
        }
    }

    fn owns_memory(part: &Ty) -> bool {
        let path = part.adt_path().filter(|it| standard::is_standard(it));
        path.is_some_and(|it| standard::ty(it).is_none_or(|claim| claim.has_heap))
            || CONTAINERS.iter().any(|it| it.names(part))
    }

    /// Whether a value may hold an owner of memory whose contents are followed, such as a `Vec`.
    pub fn may_own_memory(&self, krate: CrateId, ty: &Ty) -> bool {
        (self.program).may_hold(krate, ty, &Self::owns_memory)
    }

    /// Whether whoever has a copy of a value's bytes may write to or free other memory with it.
    pub(crate) fn may_grant_writes(&self, krate: CrateId, ty: &Ty) -> bool {
        let grants =
            |part: &Ty| part.is_abstract() || self.lends(krate, part) || Self::owns_memory(part);
        match ty {
            Ty::Adt(_, parts) if ty.is_adt("std::option::Option") => {
                parts.iter().any(|it| self.may_grant_writes(krate, it))
            }
            // What is done through a pointer is counted where it is done.
            Ty::Shared(_) => false,
            _ => !ty.is_pointer() && self.program.may_hold(krate, ty, &grants),
        }
    }

    /// Whether a value is nothing but its bytes, and they are known from it: no address, no
    /// capacity, and no float, whose NaNs have bits that are left open.
    pub(crate) fn is_bytes(&self, krate: CrateId, ty: &Ty) -> bool {
        !self.program.may_hold(krate, ty, &|part| match part {
            Ty::Bool | Ty::Char | Ty::Int(_) | Ty::Str | Ty::Never | Ty::Value(_) => false,
            Ty::Tuple(_) | Ty::Array(..) | Ty::Slice(_) => false,
            Ty::Adt(..) => {
                Self::shape(part) != Some(Shape::Bytes)
                    && self.program.public_adt(krate, part).is_none()
            }
            _ => true,
        })
    }
}
