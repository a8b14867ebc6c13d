//! Closures that can be called by code which was never given them.
//!
//! A value of no size is nothing but its type, so unsafe code can make one from nothing. That is how
//! a closure is commonly passed through a C function that takes no data.

use contract_prof_ir::{BodyId, CrateId, Substitution, Ty};

use crate::{Cause, Code, Effects, handles_pointers, standard};

impl Effects<'_> {
    /// Whether a closure, which is written in this function, may be made from its type alone.
    pub fn may_conjure(&self, krate: CrateId, closure: BodyId, function: BodyId) -> bool {
        let program = self.program;
        let (Ok(own), Ok(outer)) = (program.body(closure), program.body(function)) else {
            return true;
        };
        let ty = own.locals[1].peeled();
        let has_size = |capture: &Ty| {
            matches!(
                capture,
                Ty::Shared(_) | Ty::Unique(_) | Ty::Int(_) | Ty::Bool
            )
        };
        if matches!(ty, Ty::Closure(_, captures, _) if captures.iter().any(has_size)) {
            return false;
        }
        let reach = self.reach_from(krate, Code::Body(function, program.open_types(function)));
        let is_unsafe = |(id, types): (BodyId, &Substitution)| {
            let may_name_it = |ty: &Ty| program.substitute(krate, ty, types).has_closure();
            (program.body(id)).map_or(true, |it| {
                it.locals.iter().any(may_name_it) && handles_pointers(it)
            })
        };
        let is_unread = |cause: &Cause| match cause {
            Cause::Call(item) => {
                !standard::is_standard(&item.path) && item.generic_args().any(Ty::has_closure)
            }
            Cause::Type(ty) => {
                ty.has_closure() && ty.adt_path().is_some_and(|it| !standard::is_standard(it))
            }
            Cause::Statement(_) => false,
            Cause::Unreadable(_) | Cause::TooLarge => true,
        };
        outer.locals[0].has_closure()
            || reach.bodies().any(is_unsafe)
            || reach.findings.iter().any(|(_, cause)| is_unread(cause))
    }
}
