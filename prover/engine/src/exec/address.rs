//! Raw pointers. A thin one is its address, and any other has its address as its integer value.

use super::Executor;
use super::state::State;
use super::typing::scalar_bounds;
use crate::mir::Ty;
use crate::term::{Bounds, Term};

impl Executor<'_> {
    pub(super) fn addresses(&self) -> Bounds {
        self.program.usize().into()
    }

    pub(super) fn is_thin_pointer(&self, ty: &Ty) -> bool {
        matches!(ty, Ty::Raw(target, _) if self.program.is_sized(self.krate, target))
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
            Ty::Raw(..) if self.is_thin_pointer(to) => Some(address()),
            Ty::Raw(..) if is_narrow(to) => Some(state.wrap(&address(), &scalar_bounds(to)?)),
            Ty::Int(_) if value.is_int() && self.is_thin_pointer(to) => {
                Some(state.wrap(value, &self.addresses()))
            }
            _ => None,
        }
    }
}
