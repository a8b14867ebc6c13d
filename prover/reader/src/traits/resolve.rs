//! From the use of a function or constant to its code.

use super::solver::{Candidate, Solver};
use super::unify::{Fit, Unifier, compare};
use crate::source::{DefId, DefKind, Namespace, only};
use crate::{AdtKind, ItemRef, Resolution, Substitution, Ty, split_path};

/// Marks a model of a provided method, for types whose impl in the workspace does not define it.
const PROVIDED: &str = "provided";
/// The module of the models whose functions the executor implements.
const INTRINSICS: &str = "prim";

impl Solver<'_> {
    pub fn resolve(&self, item: &ItemRef) -> Option<Resolution> {
        match (&item.self_ty, &item.trait_args) {
            (Some(self_ty), _) if self_ty.is_abstract() => None,
            (Some(self_ty), Some(args)) => {
                self.trait_item(item, &[std::slice::from_ref(self_ty), args].concat())
            }
            (Some(self_ty), None) => self
                .variant(item, self_ty)
                .or_else(|| self.inherent_item(item, self_ty))
                .or_else(|| self.model(item, false)),
            (None, _) => self.free_item(item),
        }
    }

    fn free_item(&self, item: &ItemRef) -> Option<Resolution> {
        let items = self.items;
        let Some(krate) = items.crate_of(self.krate, &item.path) else {
            let built = item
                .signature
                .last()
                .filter(|ty| matches!(ty, Ty::Adt(name, _) if *name == item.path));
            return match built.and_then(|ty| self.adt(ty)) {
                Some(adt) => (adt.kind == AdtKind::Struct).then_some(Resolution::Constructor(None)),
                None => self.model(item, false),
            };
        };
        if krate == items.models() && item.path.split("::").nth(1) == Some(INTRINSICS) {
            return None;
        }
        let def = match self.program.links.twins.get(&(krate, item.path.clone())) {
            Some(twins) => only(twins.iter().copied()),
            None => only(items.at(krate, &item.path, Namespace::Value)),
        }?;
        match items[def].kind {
            DefKind::Adt(..) => Some(Resolution::Constructor(None)),
            DefKind::Variant => Some(Resolution::Constructor(Some(items[def].name.clone()))),
            _ => self.instantiate(def, Substitution::default(), item),
        }
    }

    fn variant(&self, item: &ItemRef, self_ty: &Ty) -> Option<Resolution> {
        let adt = self.adt(self_ty).filter(|adt| adt.kind == AdtKind::Enum)?;
        let variant = adt
            .variants
            .into_iter()
            .find(|it| &*it.name == item.name())?;
        Some(Resolution::Constructor(Some(variant.name)))
    }

    /// rustc has chosen one inherent impl, so it is the one that is not ruled out.
    fn inherent_item(&self, item: &ItemRef, self_ty: &Ty) -> Option<Resolution> {
        let inherent = self
            .headers(self_ty)
            .filter(|header| header.of_trait.is_none());
        let (header, member, mut unifier) = only(inherent.filter_map(|header| {
            let member = self
                .items
                .member(header.def, item.name(), Namespace::Value)?;
            let mut unifier = Unifier::default();
            // Only the crate that defines a type can give it methods.
            let Ty::Adt(name, _) = self_ty else {
                return None;
            };
            let is_modelled = self.items.model_types.contains_key(name);
            let owner = self
                .items
                .crate_of(self.krate, name)
                .or(is_modelled.then(|| self.items.models()));
            let fits = owner == Some(self.items[member].krate)
                && unifier.unify(&header.args[0], self_ty) != Fit::No;
            fits.then_some((header, member, unifier))
        }))?;
        // They hold, but may bind more parameters.
        self.bounds_hold(header.def, &header.bounds, &mut unifier);
        self.instantiate(member, unifier.bindings, item)
    }

    fn trait_item(&self, item: &ItemRef, args: &[Ty]) -> Option<Resolution> {
        let (path, name) = split_path(&item.path);
        let declaration = self.workspace_trait(path);
        let (modelled, real): (Vec<_>, Vec<_>) = self
            .candidates(path, args, Some(name))
            .into_iter()
            .partition(|it| declaration.is_none() && self.is_model(it.header.def));
        let defined =
            |chosen: &Candidate| self.items.member(chosen.header.def, name, Namespace::Value);
        if real.is_empty() {
            return self.model(item, false).or_else(|| {
                let chosen = (self.select(path, args, &modelled))
                    .filter(|_| !self.program.distrust.covers(item))?;
                self.instantiate(defined(chosen)?, chosen.bindings.clone(), item)
            });
        }
        let chosen = self.select(path, args, &real)?;
        match (defined(chosen), declaration) {
            (Some(member), _) => self.instantiate(member, chosen.bindings.clone(), item),
            (None, Some(declaration)) => {
                let bindings = self
                    .items
                    .bind(declaration, &self.complete(path, args.to_vec(), 0));
                self.instantiate(
                    self.items.member(declaration, name, Namespace::Value)?,
                    bindings,
                    item,
                )
            }
            (None, None) => self.model(item, true),
        }
    }

    /// Adds a definition's own parameters to those of its impl or trait.
    pub fn instantiate(
        &self,
        def: DefId,
        mut bindings: Substitution,
        item: &ItemRef,
    ) -> Option<Resolution> {
        let items = self.items;
        let body = self.program.body_of(def)?;
        let signature = self.program.signature(body)?;
        let own = &items[def].generics.parameters;
        if own.len() != item.args.len() || items.generics(def).any(|it| it.is_unknown) {
            return None;
        }
        bindings.0.extend(
            own.iter()
                .map(|it| it.name.clone())
                .zip(item.args.iter().cloned()),
        );
        let mut unifier = Unifier { bindings };
        let is_function = matches!(items[def].kind, DefKind::Function(_));
        if is_function && unifier.unify_all(&signature.types, &item.signature) == Fit::No {
            return None;
        }
        let bindings = self.completed(def, &signature.impl_arguments, unifier.bindings, || {
            usage(item)
        })?;
        Some(Resolution::Body(body, bindings))
    }

    fn model(&self, item: &ItemRef, provided: bool) -> Option<Resolution> {
        (!self.program.distrust.covers(item)).then_some(())?;
        let is_provided = |def: DefId| self.items[def].aliases.iter().any(|it| &**it == PROVIDED);
        let models = self.program.links.models.get(&item.path)?.iter().copied();
        models
            .filter(|&def| is_provided(def) == provided)
            .find_map(|def| self.apply_model(def, item))
    }

    fn apply_model(&self, def: DefId, item: &ItemRef) -> Option<Resolution> {
        let items = self.items;
        let body = self.program.body_of(def)?;
        let signature = self.program.signature(body)?;
        let types = &item.signature;
        let mut unifier = Unifier::default();

        (signature.types.len() == types.len()).then_some(())?;
        let bounds = items.bounds(def);
        // A model that takes any type is chosen by its result alone.
        let takes_any =
            bounds.is_empty() && signature.types.iter().all(|it| matches!(it, Ty::Param(_)));
        for (position, (pattern, ty)) in signature.types.iter().zip(types).enumerate() {
            // For the others, a projection in the result is settled by the parameters.
            let is_settled = position > 0 && position + 1 == types.len() && !takes_any;
            let fit =
                unifier.unify_around(pattern, ty, &|part| is_settled && is_associated(part, item));
            (fit >= if pattern.has_projection() {
                Fit::Maybe
            } else {
                Fit::Yes
            })
            .then_some(())?;
        }
        (self.bounds_hold(def, &bounds, &mut unifier) == Fit::Yes).then_some(())?;
        let bindings = self.completed(def, &signature.impl_arguments, unifier.bindings, || {
            usage(item)
        })?;
        let mut projected = signature
            .types
            .iter()
            .zip(types)
            .filter(|(pattern, _)| pattern.has_projection());
        let agrees = projected.all(|(pattern, ty)| {
            compare(&self.normalise(&pattern.replace(&bindings)), ty) != Fit::No
        });
        agrees.then_some(Resolution::Body(body, bindings))
    }
}

/// Whether a type is an associated type of the very impl that an item belongs to.
fn is_associated(ty: &Ty, item: &ItemRef) -> bool {
    matches!(ty, Ty::Projection(path, args)
        if split_path(path).0 == split_path(&item.path).0 && args.first() == item.self_ty.as_ref())
}

/// A text that tells one use of an item from all others.
fn usage(item: &ItemRef) -> String {
    let signature = Ty::Tuple(item.signature.as_slice().into());
    Ty::FnItem(item.clone().into()).key() + &signature.key()
}
