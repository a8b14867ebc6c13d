//! What follows where a value is taken for one of another type.

use std::collections::HashSet;

use contract_prof_effects::Code;
use contract_prof_prover::mir::{CastKind, Ty};

use super::access::Access;
use super::facts::{Fact, Holder};
use super::statements::{Linker, granted};
use crate::harden::bodies::own_fields;

impl Linker<'_, '_> {
    /// The step may read and write a value of this type as bytes, and so all the fields in it.
    pub fn exposes(&mut self, ty: &Ty) {
        let site = self.site();
        for field in self.function.fields_in(ty).into_iter().map(Holder::Field) {
            self.add(Fact::Differs(field.clone()), Fact::Differs(site.clone()));
            let written = Fact::Written(site.clone(), Access::Shared);
            self.add(written, Fact::Written(field, Access::Shared));
        }
    }

    /// The step may give a view of what it is given. A write to a field that only the view has
    /// then changes the original.
    pub fn views(&mut self, given: &[Ty], view: &Ty) {
        if granted(self.function, view).is_none() && !matches!(view, Ty::Shared(_) | Ty::Adt(..)) {
            return;
        }
        let mut fields = self.function.fields_in(view);
        for own in given.iter().map(|it| self.function.fields_in(it)) {
            fields.retain(|it| !own.contains(it));
        }
        let written = Fact::Written(self.site(), Access::Shared);
        for field in fields {
            self.add(Fact::Differs(Holder::Field(field)), written.clone());
        }
    }

    /// The step takes a value of one type for the other. Where only one can hold a reference or a function,
    /// that may travel as a number, which is not followed. So it counts as a raw pointer.
    pub fn may_launder(&mut self, types: [&Ty; 2]) {
        let (function, site) = (self.function, self.site());
        let holds = |ty: &Ty, test: &dyn Fn(&Ty) -> bool| {
            let mut uses = function.types(ty).into_iter();
            uses.any(|(krate, ty)| function.program.may_hold(krate, &ty, test))
        };
        let (whole, bare) = match types.map(|it| granted(function, it).is_some()) {
            [true, false] => (types[0], types[1]),
            [false, true] => (types[1], types[0]),
            _ => return,
        };
        let is_function = |it: &Ty| matches!(it, Ty::FnPointer(_));
        let is_address = |it: &Ty| matches!(it, Ty::Shared(_) | Ty::Unique(_)) || is_function(it);
        if !whole.is_pointer() && holds(whole, &is_address) && *bare != Ty::Bool {
            (self.implications).share([&site, &Holder::Raw], Some(Access::Shared));
            // The system may call it, as it does the handler of a signal.
            if holds(whole, &is_function) {
                self.add(
                    Fact::Differs(Holder::World),
                    Fact::Written(site, Access::Shared),
                );
            }
        }
    }

    /// The step makes a pointer to a struct that ends in a `dyn` value, which is used by its field.
    pub fn shares_with_tails(&mut self, ty: &Ty) {
        let (program, site) = (self.function.program, self.site());
        let (mut pending, mut seen) = (self.function.types(ty), HashSet::new());
        while let Some((krate, ty)) = pending.pop() {
            let Some(mut fields) = own_fields(program, krate, &ty) else {
                pending.extend(ty.parts().into_iter().map(|it| (krate, it.clone())));
                continue;
            };
            if let Some((tail, ty)) = fields.pop()
                && ty.any(&|it| matches!(it, Ty::Dyn(_)))
                && seen.insert(tail.clone())
            {
                let tail = Holder::Field(tail);
                (self.implications).share([&tail, &site], Some(Access::Unique));
                self.add(Fact::Differs(site.clone()), Fact::Differs(tail));
                pending.push((krate, ty));
            }
        }
    }
}

/// The code that a `dyn` value or a function pointer can run, given what it was made of.
pub fn hidden_by_cast(kind: CastKind, from: &Ty, to: &Ty) -> Vec<Code> {
    let parts = || from.parts().into_iter().zip(to.parts());
    match (from, to) {
        _ if kind == CastKind::ToFnPointer => vec![Code::of_function(from.clone())],
        (Ty::Dyn(_), _) => Vec::new(),
        (_, Ty::Dyn(object)) => vec![
            Code::of_object(object, from.clone()),
            Code::Drop(from.clone()),
        ],
        (Ty::Shared(_) | Ty::Unique(_), _) => {
            let all = parts().flat_map(|(from, to)| hidden_by_cast(kind, from, to));
            all.filter(|it| !matches!(it, Code::Drop(_))).collect()
        }
        _ => parts()
            .flat_map(|(from, to)| hidden_by_cast(kind, from, to))
            .collect(),
    }
}
