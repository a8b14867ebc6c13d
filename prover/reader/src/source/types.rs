//! From written types to [`Ty`].

use super::items::*;
use super::lookup::{Namespace, Target};
use super::std_names::{aliased_type, is_known_type};
use super::written::{Written, WrittenPath};
use crate::{Doubt, FnPointer, Name, Object, Substitution, Ty, split_path};

/// How deeply a type may nest, its aliases and defaults expanded. What lies deeper is opaque.
const MAX_DEPTH: usize = 64;

/// `T: Trait<A, Name = B>`.
#[derive(Clone)]
pub struct Bound {
    pub of_trait: TraitName,
    /// `T`, and then the trait's arguments.
    pub args: Vec<Ty>,
    pub bindings: Vec<(Name, Ty)>,
}

/// Which trait a source names.
#[derive(Clone)]
pub enum TraitName {
    /// The one at this path, which is canonical if it is in a dump.
    Path(Name),
    /// One that is called so.
    Namesake(Name),
    Unknown,
}

impl TraitName {
    pub fn path(&self) -> Option<&Name> {
        match self {
            TraitName::Path(path) => Some(path),
            TraitName::Namesake(_) | TraitName::Unknown => None,
        }
    }

    pub fn name(&self) -> Option<&str> {
        match self {
            TraitName::Path(path) | TraitName::Namesake(path) => Some(split_path(path).1),
            TraitName::Unknown => None,
        }
    }
}

/// How far up a chain of supertraits an associated type is looked for.
const MAX_SUPERTRAITS: u32 = 4;

/// Resolves what one definition's header writes.
#[derive(Clone, Copy)]
struct Resolver<'a> {
    items: &'a Items,
    owner: DefId,
    depth: usize,
}

impl Items {
    fn resolver(&self, owner: DefId) -> Resolver<'_> {
        Resolver {
            items: self,
            owner,
            depth: 0,
        }
    }

    /// A type for matching against. Parts of it may be [`Ty::Unsure`].
    pub fn pattern(&self, owner: DefId, written: &Written) -> Ty {
        self.resolver(owner).ty(written)
    }

    /// A type in which whatever is in doubt is opaque.
    pub fn ty(&self, owner: DefId, written: &Written) -> Ty {
        without_doubts(&self.pattern(owner, written))
    }

    /// The bounds in scope in a definition.
    pub fn bounds(&self, owner: DefId) -> Vec<Bound> {
        let resolver = self.resolver(owner);
        let bounds = self.generics(owner).flat_map(|generics| &generics.bounds);
        bounds
            .map(|(ty, path)| resolver.bound(resolver.ty(ty), path))
            .collect()
    }

    /// The trait that an impl implements for a type.
    pub fn implemented(&self, owner: DefId, self_ty: Ty) -> Option<Bound> {
        let path = self[owner].as_impl()?.of_trait.as_ref()?;
        Some(self.resolver(owner).bound(self_ty, path))
    }

    /// Adds the defaults that the arguments of a type or trait leave out.
    pub fn with_defaults(&self, owner: DefId, args: Vec<Ty>) -> Option<Vec<Ty>> {
        let given = args.len();
        let mut args = self.resolver(owner).with_defaults(owner, args)?;
        args[given..]
            .iter_mut()
            .for_each(|default| *default = without_doubts(default));
        Some(args)
    }

    pub(super) fn index_hosts(&mut self) {
        for id in self
            .ids()
            .filter(|&id| !self[id].children.is_empty())
            .collect::<Vec<_>>()
        {
            if let Some(host) = self.container(id)
                && let Some(header) = self[host].as_impl()
            {
                let key = (
                    self[id].name.clone(),
                    self.pattern(host, &header.self_ty).adt_path().cloned(),
                );
                self.hosts.entry(key).or_default().push(host);
            }
        }
    }

    /// The impls that could be for a type, and whose member of this name declares items.
    pub fn hosts_of(&self, member: &str, ty: &Ty) -> impl Iterator<Item = DefId> {
        let names = ty.adt_path().cloned().map(Some).into_iter().chain([None]);
        names
            .filter_map(move |name| self.hosts.get(&(member.into(), name)))
            .flatten()
            .copied()
    }

    /// Binds the parameters in scope in a definition, in order.
    pub fn bind(&self, owner: DefId, args: &[Ty]) -> Substitution {
        Substitution(
            self.parameters(owner)
                .into_iter()
                .zip(args.iter().cloned())
                .collect(),
        )
    }
}

/// The same type with whatever a name leaves in doubt made opaque.
fn without_doubts(ty: &Ty) -> Ty {
    match ty {
        Ty::Unsure(..) => Ty::Opaque(ty.key().into()),
        _ => ty.map(without_doubts),
    }
}

impl Resolver<'_> {
    fn enter(self, owner: DefId) -> Self {
        Resolver { owner, ..self }
    }

    fn ty(mut self, written: &Written) -> Ty {
        self.depth += 1;
        let inner = |written| self.ty(written).into();
        let known = match written {
            _ if self.depth > MAX_DEPTH => None,
            Written::Shared(to) => Some(Ty::Shared(inner(to))),
            Written::Unique(to) => Some(Ty::Unique(inner(to))),
            Written::Raw(to, is_mutable) => Some(Ty::Raw(inner(to), *is_mutable)),
            Written::Slice(of) => Some(Ty::Slice(inner(of))),
            Written::Array(of, length) => Some(Ty::Array(inner(of), inner(length))),
            Written::Tuple(parts) => Some(Ty::Tuple(self.all(parts).into())),
            Written::Never => Some(Ty::Never),
            Written::Value(value) => Some(Ty::Value(*value)),
            Written::Path(path) => self.path(path),
            Written::Projection(ty, path, name) => projection(self.bound(self.ty(ty), path), name),
            Written::Other(_) | Written::FnPointer(_) | Written::Dyn(_) => None,
        };
        known.unwrap_or_else(|| {
            let text = match written {
                Written::Other(text) | Written::FnPointer(text) | Written::Dyn(text) => {
                    text.clone()
                }
                Written::Path(path) if path.args.is_empty() && !path.is_global => {
                    path.segments.join("::")
                }
                _ => format!("{written:?}"),
            };
            let place = format!("{text} in {}#{}", self.items[self.owner].name, self.owner.0);
            let opaque = Ty::opaque(&place, &self.items.parameters(self.owner));
            match written {
                Written::FnPointer(_) => Ty::FnPointer(Into::into(FnPointer {
                    is_unsafe: true,
                    signature: Vec::new(),
                    rest: Some(opaque),
                })),
                Written::Dyn(_) => Ty::Dyn(Into::into(Object {
                    rest: Some(opaque),
                    ..Object::default()
                })),
                _ => opaque,
            }
        })
    }

    fn all(self, written: &[Written]) -> Vec<Ty> {
        written.iter().map(|written| self.ty(written)).collect()
    }

    fn path(self, path: &WrittenPath) -> Option<Ty> {
        let items = self.items;
        let (first, rest) = path.segments.split_first()?;
        let is_parameter = !path.is_global && items.parameters(self.owner).contains(first);
        match rest {
            [] if is_parameter => return Some(Ty::Param(first.clone())),
            [] if &**first == "Self" => return self.self_ty(),
            [name] if is_parameter || &**first == "Self" => return self.associated(first, name),
            _ if is_parameter || &**first == "Self" => return None,
            _ => {}
        }
        let scope = items[self.owner].scope;
        let args = self.all(&path.args);
        let target = items.lookup(scope, path, Namespace::Type);
        let is_type = |id: DefId| matches!(items[id].kind, DefKind::Adt(..) | DefKind::Alias(_));
        if let Some(Target::Def(id)) = target
            && is_type(id)
        {
            return self.defined(id, args);
        }
        let name = path.segments.last()?;
        let is_builtin = match &target {
            Some(Target::Foreign(path)) => {
                path.starts_with("std::") && split_path(path).1 == &**name
            }
            // A module may have the name of a primitive type, and does not hide it.
            Some(Target::Def(_)) | None => rest.is_empty(),
            Some(Target::Presumed(_) | Target::Unknown) => false,
        };
        if let Some(primitive) = Ty::primitive(name, items.pointer_bits).filter(|_| is_builtin) {
            return Some(primitive);
        }
        if let Some(Target::Def(id)) = items.lookup(scope, path, Namespace::Value)
            && let DefKind::Constant(constant) = &items[id].kind
        {
            // A type of the same name would have been preferred, and `std` has none in capitals.
            let is_value = match &target {
                Some(Target::Foreign(path) | Target::Presumed(path)) => {
                    path.starts_with("std::") && name.to_uppercase() == **name
                }
                other => other.is_none(),
            };
            return constant.literal.filter(|_| is_value).map(Ty::Value);
        }
        let is_models = items[self.owner].krate == items.models();
        match target? {
            Target::Presumed(path) if is_models => Some(Ty::adt(path.into(), args)),
            Target::Foreign(path) if let Some(ty) = aliased_type(&path, items.pointer_bits) => {
                Some(ty)
            }
            Target::Foreign(path) if is_models || is_known_type(&path, args.len()) => {
                Some(Ty::adt(path.into(), args))
            }
            Target::Foreign(path) => Some(Ty::Unsure(Doubt::Foreign, path.into(), args.into())),
            Target::Presumed(path) => {
                Some(Ty::Unsure(Doubt::Hidden(scope), path.into(), args.into()))
            }
            Target::Def(_) | Target::Unknown => None,
        }
    }

    fn defined(self, id: DefId, args: Vec<Ty>) -> Option<Ty> {
        let items = self.items;
        let args = self.with_defaults(id, args)?;
        match &items[id].kind {
            DefKind::Alias(written) => {
                let ty = self.enter(id).ty(written.as_ref()?);
                Some(ty.replace(&items.bind(id, &args)))
            }
            _ if items.has_twin(id, Namespace::Type) => {
                let name = items[id].name.clone();
                Some(Ty::Unsure(Doubt::Twin(id.0), name, args.into()))
            }
            _ => Some(Ty::adt(items[id].type_name().clone(), args)),
        }
    }

    fn with_defaults(self, id: DefId, mut args: Vec<Ty>) -> Option<Vec<Ty>> {
        let generics = &self.items[id].generics;
        for parameter in generics.parameters.get(args.len()..)? {
            let default = self.enter(id).ty(parameter.default.as_ref()?);
            args.push(default.replace(&self.items.bind(id, &args)));
        }
        (!generics.is_unknown).then_some(args)
    }

    fn self_ty(self) -> Option<Ty> {
        let items = self.items;
        let owner = items.container(self.owner).unwrap_or(self.owner);
        match &items[owner].kind {
            DefKind::Impl(header) => Some(self.enter(owner).ty(&header.self_ty)),
            DefKind::Adt(..) => self.defined(
                owner,
                items.parameters(owner).into_iter().map(Ty::Param).collect(),
            ),
            _ => None,
        }
    }

    /// `T::Name`, whose trait is one of those that bound `T`.
    fn associated(self, base: &Name, name: &Name) -> Option<Ty> {
        let items = self.items;
        let container = items.container(self.owner).unwrap_or(self.owner);
        if &**base == "Self"
            && let Some(member) = items.member(container, name, Namespace::Type)
            && let (DefKind::Impl(_), DefKind::Alias(written)) =
                (&items[container].kind, &items[member].kind)
        {
            return Some(self.enter(member).ty(written.as_ref()?));
        }
        let bounds = items
            .generics(self.owner)
            .flat_map(|generics| &generics.bounds);
        let is_base =
            |ty: &Written| matches!(ty, Written::Path(it) if it.segments == [base.clone()]);
        let bounds: Vec<_> = bounds.filter(|(ty, _)| is_base(ty)).collect();
        let Some((ty, path)) = bounds.iter().find(|(_, path)| self.declares(path, name)) else {
            let inherited = |(ty, path): &&(Written, WrittenPath)| {
                Some(Ty::Projection(
                    self.inherited(path, name, MAX_SUPERTRAITS)?,
                    [self.ty(ty)].into(),
                ))
            };
            return bounds.iter().find_map(inherited);
        };
        let plain = WrittenPath {
            bindings: Vec::new(),
            ..path.clone()
        };
        projection(self.bound(self.ty(ty), &plain), name)
    }

    /// The path of an associated type that a trait has from a supertrait without parameters.
    fn inherited(self, of_trait: &WrittenPath, name: &str, depth: u32) -> Option<Name> {
        let items = self.items;
        let Target::Def(id) = items.lookup(items[self.owner].scope, of_trait, Namespace::Type)?
        else {
            return None;
        };
        if items.member(id, name, Namespace::Type).is_some() {
            return items
                .has_only_self(id)
                .then(|| format!("{}::{name}", items[id].path).into());
        }
        let is_self =
            |ty: &Written| matches!(ty, Written::Path(it) if it.segments == ["Self".into()]);
        let mut supertraits = items
            .generics(id)
            .flat_map(|generics| &generics.bounds)
            .filter(|(ty, _)| is_self(ty));
        supertraits.find_map(|(_, path)| {
            items
                .resolver(id)
                .inherited(path, name, depth.checked_sub(1)?)
        })
    }

    fn declares(self, of_trait: &WrittenPath, name: &str) -> bool {
        match self
            .items
            .lookup(self.items[self.owner].scope, of_trait, Namespace::Type)
        {
            Some(Target::Def(id)) => self.items.member(id, name, Namespace::Type).is_some(),
            Some(Target::Foreign(path)) => matches!(
                (path.as_str(), name),
                ("std::iter::Iterator", "Item")
                    | ("std::iter::IntoIterator", "Item" | "IntoIter")
                    | ("std::ops::Deref", "Target")
            ),
            _ => false,
        }
    }

    fn bound(self, self_ty: Ty, path: &WrittenPath) -> Bound {
        let items = self.items;
        let mut args = [vec![self_ty], self.all(&path.args)].concat();
        let of_trait = match items.lookup(items[self.owner].scope, path, Namespace::Type) {
            Some(Target::Def(id)) if items.has_twin(id, Namespace::Type) => {
                TraitName::Namesake(items[id].name.clone())
            }
            Some(Target::Def(id)) => {
                args = self.with_defaults(id, args.clone()).unwrap_or(args);
                TraitName::Path(items[id].path.clone())
            }
            Some(Target::Foreign(path)) => TraitName::Path(path.into()),
            Some(Target::Presumed(path)) => TraitName::Namesake(split_path(&path).1.into()),
            Some(Target::Unknown) | None => TraitName::Unknown,
        };
        let bindings = path.bindings.iter();
        Bound {
            of_trait,
            args,
            bindings: bindings
                .map(|(name, ty)| (name.clone(), self.ty(ty)))
                .collect(),
        }
    }
}

fn projection(bound: Bound, name: &str) -> Option<Ty> {
    let of_trait = bound.of_trait.path()?;
    let path = format!("{of_trait}::{name}");
    Some(Ty::Projection(path.into(), bound.args.into()))
}
