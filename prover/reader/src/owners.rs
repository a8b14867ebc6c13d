//! What a function is declared in, and which types code outside their crate can build.

use rustc_hash::FxHashSet;

use super::source::{DefId, DefKind, TraitName};
use super::traits::impls::Header;
use super::{Adt, BodyId, CrateId, Name, Program, Ty};

impl Program {
    fn owner(&self, body: BodyId) -> Option<DefId> {
        self.items.container(self.entry(body).def?)
    }

    /// Whether a function is a trait's own method.
    pub fn is_declared_in_trait(&self, body: BodyId) -> bool {
        (self.owner(body)).is_some_and(|owner| matches!(self.items[owner].kind, DefKind::Trait))
    }

    /// For a function in an impl: `Type`, or `<Type as Trait>`.
    pub fn impl_label(&self, body: BodyId) -> Option<&str> {
        Some(&self.items[self.owner(body)?].as_impl()?.label)
    }

    /// The trait that a function implements a method of, if that can be told.
    pub fn trait_of(&self, body: BodyId) -> Option<Name> {
        let implemented = self.items.implemented(self.owner(body)?, Ty::unit())?;
        implemented.of_trait.path().cloned()
    }

    /// Whether a function implements a trait that may declare it `#[track_caller]` out of sight.
    pub fn may_track_caller(&self, krate: CrateId, body: BodyId) -> bool {
        let is_of_trait = (self.owner(body))
            .and_then(|owner| self.items[owner].as_impl())
            .is_some_and(|header| header.of_trait.is_some());
        is_of_trait
            && self
                .trait_of(body)
                .is_none_or(|path| match path.strip_prefix("std::") {
                    Some(path) => path.starts_with("ops::Index"),
                    None => self.items.crate_of(krate, &path).is_none(),
                })
    }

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
            let variants = self
                .adt(krate, &ty)
                .into_iter()
                .flat_map(|adt| adt.variants);
            pending.extend(variants.flat_map(|it| it.fields).map(|field| field.ty));
            match ty {
                Ty::Array(element, _) => pending.push((*element).clone()),
                _ => pending.extend(ty.parts().into_iter().cloned()),
            }
        }
        has_unread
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

    /// The types for which one crate vouches to another, with an `unsafe impl`.
    pub fn vouched_for(&self) -> impl Iterator<Item = &Ty> {
        let is_foreign = |header: &Header| match &header.of_trait {
            Some(TraitName::Path(path)) => {
                let own = self.items[header.def].krate;
                !path.starts_with("std::") && self.items.crate_of(own, path) != Some(own)
            }
            unknown => unknown.is_some(),
        };
        let headers = self
            .impls()
            .all()
            .filter(move |it| self.items[it.def].has_unsafe && is_foreign(it));
        headers.flat_map(|header| &header.args)
    }

    /// Whether a type that passes a test may be in a function's parameters or result.
    pub fn signature_mentions(&self, body: BodyId, test: impl Fn(&Ty) -> bool) -> bool {
        (self.signature(body)).is_none_or(|it| it.types.iter().any(|ty| ty.any(&test)))
    }

    /// [`Program::adt`], less the models, whose fields the real types do not have.
    pub fn public_adt(&self, krate: CrateId, ty: &Ty) -> Option<Adt> {
        let is_model = matches!(ty, Ty::Adt(path, _) if self.items.model_types.contains_key(path));
        self.adt(krate, ty).filter(|_| !is_model)
    }
}
