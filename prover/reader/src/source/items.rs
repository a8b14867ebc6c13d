//! The tables of definitions and scopes.

use std::collections::BTreeSet;
use std::ops::Index;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lookup::{Namespace, Target};
use super::written::{Generics, Written, WrittenPath};
use crate::{AdtKind, CrateId, Name, unnumbered};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DefId(pub usize);

pub type ScopeId = usize;

/// The module inside which something can be named, or `None` if anywhere.
pub type Visibility = Option<DefId>;

/// The definitions of all crates. The models are the last crate.
#[derive(Default)]
pub struct Items {
    pub crates: Vec<Crate>,
    /// In source order.
    pub defs: Vec<Def>,
    pub scopes: Vec<Scope>,
    /// The models' types, by the path of the standard type that each one is.
    pub model_types: FxHashMap<Name, DefId>,
    /// The impls with a member that declares items of its own, by that member's name and, where
    /// that is a known one, the name of their type.
    pub(super) hosts: FxHashMap<(Name, Option<Name>), Vec<DefId>>,
    /// The other names under which functions and constants are imported, by their own.
    pub renamed: FxHashMap<Name, Vec<Name>>,
    /// The names by which a module may know a crate, other than the crate's own.
    pub(super) crate_aliases: BTreeSet<Name>,
    /// The names of all structs, enums and unions, and all names that an import gives.
    pub type_names: FxHashSet<Name>,
    /// The starts of the canonical paths of the foreign crates that export nothing but macros.
    pub(super) macro_crates: FxHashSet<String>,
    pub pointer_bits: u32,
}

pub struct Crate {
    pub name: Name,
    /// The start of its canonical paths: its name, numbered if a crate in its sight shares that.
    pub prefix: Name,
    pub root: DefId,
    pub dependencies: Vec<CrateId>,
    /// The crates that its source can name, by those names.
    pub externs: FxHashMap<Name, Link>,
    /// All the crates that it links to, by their own names, which are those that rustc prints.
    pub linked: FxHashMap<Name, Vec<Link>>,
    /// The starts of printed paths that stand for several crates, or for a crate and an item.
    pub shared_names: Vec<Name>,
    pub is_2015: bool,
    /// Whether it can use a macro of a foreign crate that may be of the 2015 edition.
    pub links_foreign_2015: bool,
    /// The words in its uses of `global_asm!`.
    pub assembly_words: FxHashSet<Name>,
    /// Why its source could not be read.
    pub failure: Option<String>,
    /// Definitions that share a path and a namespace are twins, which only MIR tells apart.
    pub by_path: FxHashMap<Name, Vec<DefId>>,
}

/// A crate that another links to.
#[derive(Clone, PartialEq)]
pub enum Link {
    Dump(CrateId),
    /// One without a dump, by the start of its canonical paths.
    Foreign(String),
}

pub struct Def {
    pub name: Name,
    /// Its canonical path, in which an impl is `{impl#n}`.
    pub path: Name,
    pub kind: DefKind,
    pub krate: CrateId,
    pub parent: Option<DefId>,
    pub children: Vec<DefId>,
    /// Where the names in its header are looked up.
    pub scope: ScopeId,
    pub visibility: Visibility,
    pub generics: Generics,
    /// Its `#[doc(alias)]`es, in the models.
    pub aliases: Vec<Name>,
    /// Tells the innermost left side of an assignment around it. The compiler visits these out of
    /// source order.
    pub island: Option<usize>,
    /// Whether `unsafe` occurs in it.
    pub has_unsafe: bool,
    /// Those of its attributes that may change what it does, a line for each.
    pub attributes: String,
}

pub enum DefKind {
    Module(ScopeId),
    ExternCrate(Name),
    /// Its children are its variants, if it is an enum. No variants: it could not be read.
    Adt(AdtKind, Option<Vec<WrittenVariant>>),
    Variant,
    Trait,
    Impl(Impl),
    Function(Function),
    Constant(Constant),
    /// A type alias or associated type.
    Alias(Option<Written>),
}

#[derive(Hash)]
pub struct Impl {
    pub self_ty: Written,
    /// An unreadable header has a trait with an empty path.
    pub of_trait: Option<WrittenPath>,
    /// For people: `Set` or `<Set as Clone>`.
    pub label: String,
    /// Whether it is negative, or can be specialised.
    pub is_tentative: bool,
}

#[derive(Hash)]
pub struct Function {
    pub has_body: bool,
    pub receiver: Option<Receiver>,
    /// Whether an attribute lets it be entered from outside.
    pub is_exported: bool,
    /// Whether it is the function that `panic!("{}", x)` declares before Rust 1.92, which only calls
    /// the standard library's.
    pub is_panic_display: bool,
}

#[derive(Clone, Copy, Hash)]
pub enum Receiver {
    Value,
    Reference,
}

/// A constant or static.
#[derive(Hash)]
pub struct Constant {
    pub has_body: bool,
    /// Whether an attribute lets it be read from outside.
    pub is_exported: bool,
    pub ty: Option<Written>,
    /// Its value, if that is a literal.
    pub literal: Option<u128>,
    /// Its contents, if it is a string literal.
    pub text: Option<Vec<u8>>,
}

pub struct WrittenVariant {
    pub name: Name,
    pub discriminant: Option<i128>,
    pub fields: Vec<(Name, Written, Visibility)>,
}

/// A module, or a block that declares items.
pub struct Scope {
    /// The scope around a block.
    pub outer: Option<ScopeId>,
    pub module: DefId,
    pub names: FxHashMap<Name, Vec<(Binding, Visibility)>>,
    pub globs: Vec<Glob>,
}

pub enum Binding {
    Def(DefId),
    Use(WrittenPath),
}

pub struct Glob {
    pub path: WrittenPath,
    pub visibility: Visibility,
    pub target: Target,
}

impl Index<DefId> for Items {
    type Output = Def;

    fn index(&self, id: DefId) -> &Def {
        &self.defs[id.0]
    }
}

impl Def {
    pub fn is_in(&self, namespace: Namespace) -> bool {
        match &self.kind {
            DefKind::Function(_) | DefKind::Constant(_) => namespace == Namespace::Value,
            DefKind::Variant => true,
            DefKind::Adt(AdtKind::Struct, Some(variants)) if namespace == Namespace::Value => {
                let mut fields = variants.iter().flat_map(|variant| &variant.fields);
                fields.next().is_none_or(|(name, ..)| &**name == "0")
            }
            _ => namespace == Namespace::Type,
        }
    }

    /// The name of the type or trait that it defines.
    pub fn type_name(&self) -> &Name {
        self.aliases.first().unwrap_or(&self.path)
    }

    pub fn as_impl(&self) -> Option<&Impl> {
        match &self.kind {
            DefKind::Impl(header) => Some(header),
            _ => None,
        }
    }
}

impl Items {
    pub fn ids(&self) -> impl Iterator<Item = DefId> + use<> {
        (0..self.defs.len()).map(DefId)
    }

    pub fn models(&self) -> CrateId {
        CrateId(self.crates.len() - 1)
    }

    /// A crate, its dependencies and the models.
    pub fn in_sight(&self, krate: CrateId) -> impl Iterator<Item = CrateId> {
        let dependencies = self.crates[krate].dependencies.iter().copied();
        let models = Some(self.models()).filter(|&models| models != krate);
        [krate].into_iter().chain(dependencies).chain(models)
    }

    pub fn sees(&self, krate: CrateId, other: CrateId) -> bool {
        self.in_sight(krate).any(|it| it == other)
    }

    /// The crate in sight that a canonical path belongs to.
    pub fn crate_of(&self, krate: CrateId, path: &str) -> Option<CrateId> {
        let prefix = path.split(':').next()?;
        self.in_sight(krate)
            .find(|&other| &*self.crates[other].prefix == prefix)
    }

    /// The definitions of one crate at a path.
    pub fn at(&self, krate: CrateId, path: &str, namespace: Namespace) -> Vec<DefId> {
        let found = self.crates[krate].by_path.get(path).into_iter().flatten();
        found
            .copied()
            .filter(|&id| self[id].is_in(namespace))
            .collect()
    }

    /// The one definition in sight with this canonical path.
    pub fn definition(&self, krate: CrateId, path: &str, namespace: Namespace) -> Option<DefId> {
        match self.crate_of(krate, path) {
            Some(owner) => only(self.at(owner, path, namespace)),
            None => self.model_types.get(path).copied(),
        }
    }

    /// Whether a crate declares something under this name at its root.
    pub fn is_at_root(&self, krate: CrateId, name: &str) -> bool {
        let this = &self.crates[krate];
        let plain = unnumbered(name);
        (this.by_path).contains_key(format!("{}::{plain}", this.prefix).as_str())
    }

    /// Whether a trait has no parameter but `Self`.
    pub fn has_only_self(&self, of_trait: DefId) -> bool {
        self.parameters(of_trait).iter().all(|it| &**it == "Self")
    }

    pub fn has_twin(&self, id: DefId, namespace: Namespace) -> bool {
        self.at(self[id].krate, &self[id].path, namespace).len() > 1
    }

    pub fn module_of(&self, id: DefId) -> DefId {
        self.scopes[self[id].scope].module
    }

    /// A definition and those around it, from the inside out.
    pub fn ancestors(&self, id: DefId) -> impl Iterator<Item = DefId> {
        std::iter::successors(Some(id), |&id| self[id].parent)
    }

    pub fn member(&self, owner: DefId, name: &str, namespace: Namespace) -> Option<DefId> {
        let path = format!("{}::{name}", self[owner].path);
        let found = self.at(self[owner].krate, &path, namespace);
        only(
            found
                .into_iter()
                .filter(|&id| self[id].parent == Some(owner)),
        )
    }

    /// The impl or trait that a definition is a member of.
    pub fn container(&self, id: DefId) -> Option<DefId> {
        let is_container = |id| matches!(self[id].kind, DefKind::Impl(_) | DefKind::Trait);
        let parent = self[id].parent.filter(|&parent| is_container(parent))?;
        (self[parent].scope == self[id].scope).then_some(parent)
    }

    /// Whether a definition is a member of a trait, or of an impl of one.
    pub fn is_trait_member(&self, id: DefId) -> bool {
        (self.container(id))
            .is_some_and(|owner| self[owner].as_impl().is_none_or(|it| it.of_trait.is_some()))
    }

    /// The generics in scope in a definition: its container's, then its own.
    pub fn generics(&self, id: DefId) -> impl Iterator<Item = &Generics> {
        let owners = self.container(id).into_iter().chain([id]);
        owners.map(|owner| &self[owner].generics)
    }

    /// The names of the type and const parameters in scope in a definition.
    pub fn parameters(&self, id: DefId) -> Vec<Name> {
        let parameters = self.generics(id).flat_map(|generics| &generics.parameters);
        parameters.map(|parameter| parameter.name.clone()).collect()
    }

    pub fn visible_in(&self, visibility: Visibility) -> Option<Name> {
        visibility.map(|module| self[module].path.clone())
    }
}

/// The sole element.
pub fn only<T>(elements: impl IntoIterator<Item = T>) -> Option<T> {
    let mut elements = elements.into_iter();
    elements.next().filter(|_| elements.next().is_none())
}
