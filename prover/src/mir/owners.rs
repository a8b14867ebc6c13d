//! What a function is declared in, and which types code outside their crate can build.

use super::source::{DefId, DefKind};
use super::{Adt, BodyId, Name, Program, Ty};

impl Program {
    fn owner(&self, body: BodyId) -> Option<DefId> {
        self.items.container(self.entry(body).def?)
    }

    /// Whether a function is a trait's own method.
    pub(crate) fn is_declared_in_trait(&self, body: BodyId) -> bool {
        (self.owner(body)).is_some_and(|owner| matches!(self.items[owner].kind, DefKind::Trait))
    }

    /// For a function in an impl: `Type`, or `<Type as Trait>`.
    pub(crate) fn impl_label(&self, body: BodyId) -> Option<&str> {
        Some(&self.items[self.owner(body)?].as_impl()?.label)
    }

    /// The trait that a function implements a method of, if that can be told.
    pub(crate) fn trait_of(&self, body: BodyId) -> Option<Name> {
        self.items.implemented(self.owner(body)?, Ty::unit())?.path
    }

    /// Whether a type that passes a test may be in a function's parameters or result.
    pub(crate) fn signature_mentions(&self, body: BodyId, test: impl Fn(&Ty) -> bool) -> bool {
        (self.signature(body)).is_none_or(|it| it.types.iter().any(|ty| ty.any(&test)))
    }

    /// [`Program::adt`], less the models, whose fields the real types do not have.
    pub(crate) fn public_adt(&self, krate: usize, ty: &Ty) -> Option<Adt> {
        let is_model = matches!(ty, Ty::Adt(path, _) if self.items.model_types.contains_key(path));
        self.adt(krate, ty).filter(|_| !is_model)
    }
}
