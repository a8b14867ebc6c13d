//! What a crate declares, and what kind of item a body is.

use rustc_hash::FxHashSet;

use super::impls::Header;
use crate::source::{DefId, DefKind, Namespace, Target, TraitName};
use crate::{BodyId, CrateId, ItemRef, Name, Program, Ty, last_word, split_path};

impl Program {
    /// Whether a path is in one of the dumps in sight.
    pub fn defines(&self, krate: CrateId, path: &str) -> bool {
        (self.items.crate_of(krate, path)).is_some_and(|owner| owner != self.items.models())
    }

    /// The functions and constants in sight that have this name.
    pub fn named(&self, krate: CrateId, name: &str) -> Vec<BodyId> {
        let is_named = |&body: &BodyId| {
            let entry = self.entry(body);
            entry.root == body
                && (last_word(&entry.info.name) == name
                    || self.printed_names(body).any(|it| **it == *name))
                && self.items.sees(krate, entry.krate)
        };
        self.body_ids().filter(is_named).collect()
    }

    /// The names that a use of a function may be printed with.
    pub fn printed_names(&self, body: BodyId) -> impl Iterator<Item = &Name> {
        let own = self.entry(body).def.map(|def| &self.items[def].name);
        let aliases = own.and_then(|name| self.items.renamed.get(name));
        own.into_iter().chain(aliases.into_iter().flatten())
    }

    /// What is at the path of a free function or constant, whatever number that is printed with.
    fn definitions(&self, krate: CrateId, item: &ItemRef) -> Vec<&DefKind> {
        let plain = format!("{}::{}", split_path(&item.path).0, item.word());
        let owner = (self.items.crate_of(krate, &plain)).filter(|_| item.self_ty.is_none());
        let all = (owner.into_iter()).flat_map(|it| self.items.at(it, &plain, Namespace::Value));
        all.map(|def| &self.items[def].kind).collect()
    }

    /// Whether a function is surely one of an `extern` block.
    pub fn is_external(&self, krate: CrateId, item: &ItemRef) -> bool {
        matches!(self.definitions(krate, item)[..], [DefKind::Function(it)] if !it.has_body)
    }

    /// Whether a constant is one of several that the blocks of a function declare under one name.
    pub fn is_twin_constant(&self, krate: CrateId, item: &ItemRef) -> bool {
        let is_constant = |kind: &&DefKind| matches!(kind, DefKind::Constant(it) if it.has_body);
        let all = self.definitions(krate, item);
        all.len() > 1 && all.iter().all(is_constant)
    }

    /// The types of the fields of a crate's structs, enums and unions, opaque where they cannot be told.
    pub fn field_types(&self, krate: CrateId) -> Vec<Ty> {
        let items = &self.items;
        let fields = |def: DefId| match &items[def].kind {
            DefKind::Adt(_, Some(variants)) => {
                let written = variants.iter().flat_map(|variant| &variant.fields);
                written.map(|(_, ty, _)| items.ty(def, ty)).collect()
            }
            DefKind::Adt(_, None) => vec![Ty::Opaque(items[def].path.clone())],
            _ => Vec::new(),
        };
        items
            .ids()
            .filter(|&it| items[it].krate == krate)
            .flat_map(fields)
            .collect()
    }

    /// Each struct, enum and union of a crate, with its own parameters as arguments.
    pub fn declared_types(&self, krate: CrateId) -> impl Iterator<Item = Ty> {
        let items = &self.items;
        let is_type = move |&def: &DefId| {
            items[def].krate == krate && matches!(items[def].kind, DefKind::Adt(..))
        };
        items.ids().filter(is_type).map(|def| {
            let parameters = items.parameters(def).into_iter().map(Ty::Param);
            Ty::adt(items[def].path.clone(), parameters.collect())
        })
    }

    /// The standard traits that a struct or an enum implements without any member, such as `FusedIterator`.
    pub fn markers(&self, ty: &Ty) -> impl Iterator<Item = &Name> {
        let headers = self.impls().candidates(ty).map(|it| &self.impls()[it]);
        let is_marker = |it: &&Header| {
            it.args[0].adt_path() == ty.adt_path() && self.items[it.def].children.is_empty()
        };
        let paths = (headers.filter(is_marker)).filter_map(|it| it.of_trait.as_ref()?.path());
        paths.filter(|it| it.starts_with("std::"))
    }

    /// The associated types of a crate's impls, each by a label such as `<Type as Trait>` and its name.
    pub fn associated_types(&self, krate: CrateId) -> impl Iterator<Item = (&str, &Name, Ty)> {
        let items = &self.items;
        (items.ids().filter(move |&def| items[def].krate == krate)).filter_map(|def| {
            let DefKind::Alias(Some(written)) = &items[def].kind else {
                return None;
            };
            let label = &items[items.container(def)?].as_impl()?.label;
            Some((&**label, &items[def].name, items.pattern(def, written)))
        })
    }

    /// Whether a body is the function that starts a binary, and nothing else can name it unseen.
    pub fn is_main(&self, body: BodyId) -> bool {
        let (entry, items) = (self.entry(body), &self.items);
        let main = items.lookup_in(items.crates[entry.krate].root, "main", Namespace::Value);
        let is_exported =
            |def: DefId| matches!(&items[def].kind, DefKind::Function(it) if it.is_exported);
        entry.root == body
            && !self.krate(entry.krate).is_library
            && !self.has_global_assembly(entry.krate)
            && entry
                .def
                .is_some_and(|def| main == Some(Target::Def(def)) && !is_exported(def))
    }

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

    /// The types for which one crate vouches to another, with an `unsafe impl`, and the
    /// associated types that they lead to. Each comes with the crate that names it.
    pub fn vouched_for(&self) -> Vec<(CrateId, Ty)> {
        let is_foreign = |header: &Header| match &header.of_trait {
            Some(TraitName::Path(path)) => {
                let own = self.items[header.def].krate;
                !path.starts_with("std::") && self.items.crate_of(own, path) != Some(own)
            }
            unknown => unknown.is_some(),
        };
        let items = &self.items;
        let vouching = (self.impls().all()).filter(|it| items[it.def].has_unsafe && is_foreign(it));
        let mut types = Vec::new();
        for header in vouching {
            let krate = items[header.def].krate;
            types.extend(header.args.iter().map(|it| (krate, it.clone())));
        }
        let subjects = FxHashSet::from_iter(types.iter().map(|it| it.1.adt_path().cloned()));
        let of_subjects = (self.impls().all()).filter(|it| {
            it.args
                .first()
                .is_some_and(|own| subjects.contains(&own.adt_path().cloned()))
        });
        let impls = FxHashSet::from_iter(of_subjects.map(|it| it.def));
        for def in items.ids().filter(|_| !impls.is_empty()) {
            if let DefKind::Alias(Some(written)) = &items[def].kind
                && items.container(def).is_some_and(|it| impls.contains(&it))
            {
                types.push((items[def].krate, items.pattern(def, written)));
            }
        }
        types
    }

    /// Whether a type that passes a test may be in a function's parameters or result.
    pub fn signature_mentions(&self, body: BodyId, test: impl Fn(&Ty) -> bool) -> bool {
        (self.signature(body)).is_none_or(|it| it.types.iter().any(|ty| ty.any(&test)))
    }

    /// Whether a body is a member of a trait, or of an impl of one.
    pub fn is_trait_member(&self, body: BodyId) -> bool {
        (self.entry(body).def).is_some_and(|def| self.items.is_trait_member(def))
    }

    /// Whether a body may be a `Drop::drop`.
    pub fn is_destructor(&self, body: BodyId) -> bool {
        let def = self.entry(body).def;
        def.is_none_or(|def| &*self.items[def].name == "drop" && self.is_trait_member(body))
    }
}
