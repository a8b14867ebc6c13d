//! Raw pointers. A thin one is its address, and any other has its address as its integer value.

use super::Executor;
use super::memory::scalar_bounds;
use super::state::State;
use crate::mir::Ty;
use crate::term::{Bounds, Term};

/// A constant's fields are searched for pointers this deep, and then taken to hold one.
const DEEPEST_FIELD: u32 = 6;

impl Executor<'_> {
    pub(super) fn addresses(&self) -> Bounds {
        self.program.usize().into()
    }

    pub(super) fn is_thin_pointer(&self, ty: &Ty) -> bool {
        matches!(ty, Ty::Raw(target) if self.program.is_sized(self.krate, target))
    }

    /// A cast or transmute between pointers and integers, if it keeps just the address.
    pub(super) fn cast_address(
        &self,
        state: &State,
        value: &Term,
        from: &Ty,
        to: &Ty,
    ) -> Option<Term> {
        let is_narrow =
            |ty: &Ty| matches!(ty, Ty::Int(int) if int.bits <= self.program.facts.pointer_bits);
        let address = || value.as_int(&self.addresses());
        match from {
            _ if value.has_handle() => None,
            Ty::Raw(_) if self.is_thin_pointer(to) => Some(address()),
            Ty::Raw(_) if is_narrow(to) => Some(state.wrap(&address(), &scalar_bounds(to)?)),
            Ty::Int(_) if value.is_int() && self.is_thin_pointer(to) => {
                Some(state.wrap(value, &self.addresses()))
            }
            _ => None,
        }
    }

    /// Whether an address can be read out of a value of this type. Each use of a constant may
    /// have its own copy of what that points to.
    pub(super) fn may_hold_pointer(&self, ty: &Ty) -> bool {
        self.holds_pointer_within(ty, DEEPEST_FIELD)
    }

    fn holds_pointer_within(&self, ty: &Ty, depth: u32) -> bool {
        let is_in = |part: &Ty| depth == 0 || self.holds_pointer_within(part, depth - 1);
        match ty {
            Ty::Raw(_) => true,
            Ty::Adt(path, _) if &**path == "std::ptr::NonNull" => true,
            Ty::Adt(_, parts) => match self.program.adt(self.krate, ty) {
                Some(adt) => adt
                    .variants
                    .iter()
                    .flat_map(|it| &it.fields)
                    .any(|it| is_in(&it.ty)),
                None => parts.iter().any(is_in),
            },
            Ty::Tuple(parts) => parts.iter().any(is_in),
            Ty::Array(part, _) | Ty::Slice(part) | Ty::Shared(part) => is_in(part),
            _ => false,
        }
    }
}
