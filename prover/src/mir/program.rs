//! All the crates of one build, and the questions that the prover asks about them.

use std::sync::OnceLock;

use super::impls::Impls;
use super::link::{Entry, Links};
use super::source::{DefId, DefKind, Items};
use super::text::{Dump, Signature, read_body, read_signature};
use super::{Body, IntTy, ItemRef, Name, Substitution, Ty};
use crate::memo::Memo;

/// What one call of rustc printed about one crate.
#[derive(Clone, Debug)]
pub struct CrateDump {
    /// The crate's name. A package's library, binaries and test builds may share one.
    pub name: String,
    /// Whether other crates can link to it.
    pub is_library: bool,
    /// The other dumps that it links to, directly or not, by index.
    pub dependencies: Vec<usize>,
    /// The names of the crates outside the dumps that it may link to, directly or not. rustc
    /// prints their items like those of a local module of the same name.
    pub foreign_crates: Vec<String>,
    /// Whether it was built with overflow checks.
    pub overflow_checks: bool,
    /// Whether a panic aborts.
    pub panic_aborts: bool,
    /// The output of `--emit=mir` under [`CrateDump::MIR_FLAGS`].
    pub mir: String,
    /// The output of rustc under [`CrateDump::EXPANDED_FLAGS`].
    pub expanded: String,
}

impl CrateDump {
    /// Flags for the MIR dump. They need `RUSTC_BOOTSTRAP=1`.
    pub const MIR_FLAGS: &[&str] = &[
        "-Ztrim-diagnostic-paths=no",
        "-Zmir-opt-level=0",
        "-Zinline-mir=no",
        "-Zmir-include-spans=on",
        "-Zverbose-internals",
        // These checks fail on undefined behaviour only.
        "-Zmir-enable-passes=-CheckAlignment,-CheckNull,-CheckEnums",
    ];
    /// Flags that print the expanded source. They need `RUSTC_BOOTSTRAP=1`.
    pub const EXPANDED_FLAGS: &[&str] = &["-Zunpretty=expanded"];
}

/// What holds for a whole build.
#[derive(Clone, Copy, Debug)]
pub struct BuildFacts {
    /// The width of `usize` on the target.
    pub pointer_bits: u32,
    /// Whether overflow checks are on, if every crate of the build agrees, dependencies included.
    /// Generic code of the standard library takes the setting of whichever crate instantiates it.
    pub overflow_checks: Option<bool>,
}

/// Names a body of a [`Program`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyId(pub u32);

/// What is known about a body without reading its code.
#[derive(Debug)]
pub struct BodyInfo {
    /// Its path, for people. It holds no line numbers.
    pub name: Name,
    /// The index of its crate's dump, or `None` for a model.
    pub krate: Option<usize>,
    /// The canonical path of the enclosing module.
    pub module: Name,
    /// What it is the code of.
    pub kind: BodyKind,
    /// The canonical path of the module inside which it can be named, or `None` if anywhere.
    pub visible_in: Option<Name>,
    /// Whether it can be entered without a use of its own name: it implements a trait's method,
    /// is exported as a symbol, or is `main` or a test. Also if such a use may be unknown.
    pub called_implicitly: bool,
}

/// What a body is the code of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyKind {
    /// A function or method.
    Function,
    /// A closure, written in this body.
    Closure(BodyId),
    /// An `async` body or other coroutine.
    Coroutine,
    /// A constant or static.
    Constant,
}

/// What an [`ItemRef`] names.
#[derive(Clone, Debug)]
pub enum Resolution {
    /// Code of the workspace, or a model, with a type for every generic parameter that it has.
    Body(BodyId, Substitution),
    /// The constructor of a tuple struct, or of the variant of this name.
    Constructor(Option<Name>),
    /// Code that is not known, or not known for certain.
    Unknown,
}

/// The definition of a struct, enum or union.
#[derive(Clone, Debug)]
pub struct Adt {
    /// Which of the three it is.
    pub kind: AdtKind,
    /// The index of its crate's dump, if it is the workspace's.
    pub krate: Option<usize>,
    /// One for a struct or union.
    pub variants: Vec<Variant>,
}

/// The kinds of [`Adt`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names are Rust's")]
pub enum AdtKind {
    Struct,
    Enum,
    Union,
}

/// One variant of an [`Adt`].
#[derive(Clone, Debug)]
pub struct Variant {
    /// Its name.
    pub name: Name,
    /// Its discriminant, if that can be told.
    pub discriminant: Option<i128>,
    /// Its fields, in MIR's order.
    pub fields: Vec<Field>,
}

/// One field of a [`Variant`].
#[derive(Clone, Debug)]
pub struct Field {
    /// Its name or index.
    pub name: Name,
    /// Its type, opaque if that cannot be told.
    pub ty: Ty,
    /// The canonical path of the module inside which it can be named, or `None` if anywhere.
    pub visible_in: Option<Name>,
}

/// The crates of one build. Threads can share it.
pub struct Program {
    /// What holds for all of it.
    pub facts: BuildFacts,
    /// Its crates.
    pub crates: Vec<CrateDump>,
    models: CrateDump,
    pub(super) items: Items,
    /// Where the parts of each dump are.
    pub(super) layouts: Vec<Dump>,
    pub(super) links: Links,
    impls: OnceLock<Impls>,
    resolved: Memo<(usize, ItemRef), Resolution>,
    normalised: Memo<(usize, Ty), Ty>,
    adts: Memo<(usize, Ty), Option<Adt>>,
    inert: Memo<(usize, Ty), bool>,
}

impl Program {
    /// Reads the workspace's crates and the models.
    pub fn read(crates: Vec<CrateDump>, models: CrateDump, facts: BuildFacts) -> Program {
        let dumps: Vec<_> = crates.iter().chain([&models]).collect();
        let items = Items::read(&dumps, facts.pointer_bits);
        let layouts: Vec<_> = dumps.iter().map(|dump| Dump::split(&dump.mir)).collect();
        let links = Links::new(&items, &dumps, &layouts);
        Program {
            facts,
            crates,
            models,
            items,
            layouts,
            links,
            impls: OnceLock::new(),
            resolved: Memo::default(),
            normalised: Memo::default(),
            adts: Memo::default(),
            inert: Memo::default(),
        }
    }

    /// Every body of the workspace.
    pub fn bodies(&self) -> impl Iterator<Item = BodyId> {
        let models = self.crates.len();
        let count = self.links.entries.partition_point(|it| it.krate < models);
        (0..count as u32).map(BodyId)
    }

    /// What is known about a body.
    pub fn info(&self, body: BodyId) -> &BodyInfo {
        &self.entry(body).info
    }

    /// A body's code, or why it cannot be read.
    pub fn body(&self, body: BodyId) -> Result<&Body, &str> {
        let code = self.entry(body).code.get_or_init(|| read_body(self, body));
        code.as_ref().map_err(String::as_str)
    }

    /// A body's text in the dump, for a cautious search when it cannot be read.
    pub fn text(&self, body: BodyId) -> &str {
        let entry = self.entry(body);
        &self.dump(entry.krate).mir[entry.range.clone()]
    }

    /// Whether a body may have generic parameters, its own or those of what it is written in.
    pub fn is_generic(&self, body: BodyId) -> bool {
        let root = self.entry(body).root;
        let has_named = self.entry(root).def.is_none_or(|def| {
            let container = self.items.container(def).map(|it| &self.items[it].kind);
            matches!(container, Some(DefKind::Trait)) || !self.items.parameters(def).is_empty()
        });
        has_named
            || self
                .signature(root)
                .is_none_or(|it| !it.impl_arguments.is_empty())
    }

    /// `usize` on the build's target.
    pub fn usize(&self) -> IntTy {
        IntTy {
            bits: self.facts.pointer_bits,
            signed: false,
            pointer_sized: true,
        }
    }

    /// Applies a substitution, and resolves the projections that this settles. `krate`, here and
    /// below, is the crate under analysis: only it, its dependencies and the models are searched.
    pub fn substitute(&self, krate: usize, ty: &Ty, substitution: &Substitution) -> Ty {
        let ty = ty.replace(substitution);
        match ty.any(&|part| matches!(part, Ty::Projection(..))) {
            true => {
                (self.normalised).get((krate, ty.clone()), || self.solver(krate).normalise(&ty))
            }
            false => ty,
        }
    }

    /// [`Program::substitute`] on every type of an item.
    pub fn substitute_item(
        &self,
        krate: usize,
        item: &ItemRef,
        substitution: &Substitution,
    ) -> ItemRef {
        item.map(|ty| self.substitute(krate, ty, substitution))
    }

    /// The code that a function or constant stands for, whatever its remaining parameters become.
    pub fn resolve(&self, krate: usize, item: &ItemRef) -> Resolution {
        let resolve = || {
            self.solver(krate)
                .resolve(item)
                .unwrap_or(Resolution::Unknown)
        };
        self.resolved.get((krate, item.clone()), resolve)
    }

    /// The definition of a type of the workspace or the models, or of a common type of the
    /// standard library whose parts are public, with its arguments filled in.
    pub fn adt(&self, krate: usize, ty: &Ty) -> Option<Adt> {
        self.adts
            .get((krate, ty.clone()), || self.solver(krate).adt(ty))
    }

    /// Whether dropping any value of the type does nothing but free memory.
    pub fn drop_is_inert(&self, krate: usize, ty: &Ty) -> bool {
        self.inert.get((krate, ty.clone()), || {
            self.solver(krate).drop_is_inert(ty, &mut Vec::new())
        })
    }

    /// Whether a type surely has a size.
    pub fn is_sized(&self, krate: usize, ty: &Ty) -> bool {
        self.solver(krate).is_sized(ty)
    }

    /// Whether a type may have a `Drop` of its own, even one that [`Program::drop_impl`] cannot find.
    pub fn may_have_destructor(&self, krate: usize, ty: &Ty) -> bool {
        !self.solver(krate).drop_impls(ty).is_empty()
    }

    /// The `Drop::drop` that the workspace gives a type.
    pub fn drop_impl(&self, krate: usize, ty: &Ty) -> Option<(BodyId, Substitution)> {
        self.solver(krate).drop_impl(ty)
    }

    pub(super) fn entry(&self, body: BodyId) -> &Entry {
        &self.links.entries[body.0 as usize]
    }

    pub(super) fn dump(&self, krate: usize) -> &CrateDump {
        self.crates.get(krate).unwrap_or(&self.models)
    }

    pub(super) fn signature(&self, body: BodyId) -> Option<&Signature> {
        let signature = &self.entry(body).signature;
        signature
            .get_or_init(|| read_signature(self, body).ok())
            .as_ref()
    }

    pub(super) fn body_of(&self, def: DefId) -> Option<BodyId> {
        self.links.of_def.get(&def).copied()
    }

    /// The closure, inline constant or promoted constant that a body calls by this name.
    pub(super) fn nested(&self, body: BodyId, name: &str) -> Option<BodyId> {
        let owner = self.entry(body).promoted_from.unwrap_or(body);
        self.links.nested.get(&(owner, name.to_owned())).copied()
    }

    /// The constant that is written after a variant.
    pub(super) fn discriminant(&self, variant: DefId) -> Option<BodyId> {
        self.links.discriminants.get(&variant).copied()
    }

    pub(super) fn impls(&self) -> &Impls {
        self.impls.get_or_init(|| Impls::new(self))
    }
}
