//! What a value of a type may hold.

use rustc_hash::FxHashSet;

use crate::{Adt, CrateId, Program, Ty};

impl Program {
    /// Whether a type that passes a test may be in a value of this type, or behind its pointers.
    /// A type that cannot be read may hold any.
    pub fn may_hold(&self, krate: CrateId, ty: &Ty, test: &dyn Fn(&Ty) -> bool) -> bool {
        /// A generic type can hold ever larger instances of itself.
        const MOST_TYPES: usize = 500;
        let (mut seen, mut pending) = (FxHashSet::default(), vec![ty.clone()]);
        let mut has_unread = false;
        while let Some(ty) = pending.pop() {
            if ty.is_large() || test(&ty) || seen.len() > MOST_TYPES {
                return true;
            }
            has_unread |= matches!(ty, Ty::Opaque(_) | Ty::Unsure(..));
            if matches!(ty, Ty::FnItem(_) | Ty::FnPointer(_)) || !seen.insert(ty.clone()) {
                continue;
            }
            let adt = self.adt(krate, &ty);
            has_unread |= adt.is_none()
                && ty
                    .adt_path()
                    .is_some_and(|it| self.is_out_of_sight(krate, it));
            let variants = adt.into_iter().flat_map(|adt| adt.variants);
            pending.extend(variants.flat_map(|it| it.fields).map(|field| field.ty));
            match ty {
                Ty::Array(element, _) => pending.push((*element).clone()),
                _ => pending.extend(ty.parts().into_iter().cloned()),
            }
        }
        has_unread
    }

    /// Whether a path is in a crate of the program that this one does not link to, but that may link to it.
    fn is_out_of_sight(&self, krate: CrateId, path: &str) -> bool {
        let is_its = |it: CrateId| path.split(':').next() == Some(&self.items.crates[it].prefix);
        self.items.crate_of(krate, path).is_none() && self.crate_ids().any(is_its)
    }

    /// Whether a value of this type may change behind a shared reference.
    pub fn may_hold_cell(&self, krate: CrateId, ty: &Ty) -> bool {
        let is_cell = |ty: &Ty| match ty {
            Ty::Adt(path, _) if path.starts_with("std::") => {
                path.starts_with("std::cell::") || path.starts_with("std::sync::")
            }
            Ty::Adt(..) => self.adt(krate, ty).is_none(),
            _ => ty.is_abstract(),
        };
        self.may_hold(krate, ty, &is_cell)
    }

    /// [`Program::adt`], less the models, whose fields the real types do not have.
    pub fn public_adt(&self, krate: CrateId, ty: &Ty) -> Option<Adt> {
        let is_model = matches!(ty, Ty::Adt(path, _) if self.items.model_types.contains_key(path));
        self.adt(krate, ty).filter(|_| !is_model)
    }
}
