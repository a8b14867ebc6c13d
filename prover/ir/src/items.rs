//! What is known of a program's crates, bodies and types without reading code.

use std::ops::{Index, IndexMut};

use super::{Name, Substitution, Ty};

/// Names a crate of a program, by its position among the dumps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CrateId(pub usize);

impl CrateId {
    /// The first so many.
    pub fn first(count: usize) -> impl Iterator<Item = CrateId> + Clone {
        (0..count).map(CrateId)
    }
}

impl From<usize> for CrateId {
    fn from(position: usize) -> CrateId {
        CrateId(position)
    }
}

impl<T> Index<CrateId> for Vec<T> {
    type Output = T;

    fn index(&self, krate: CrateId) -> &T {
        &self[krate.0]
    }
}

impl<T> IndexMut<CrateId> for Vec<T> {
    fn index_mut(&mut self, krate: CrateId) -> &mut T {
        &mut self[krate.0]
    }
}

/// What holds for a whole build.
#[derive(Clone, Copy, Debug, Hash)]
pub struct BuildFacts {
    /// The width of `usize` on the target.
    pub pointer_bits: u32,
    /// Whether overflow checks are on, if every crate of the build agrees, dependencies included.
    /// Generic code of the standard library takes the setting of whichever crate instantiates it.
    pub overflow_checks: Option<bool>,
}

/// Names a body of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BodyId(pub u32);

/// Nothing else in a body is hashed as an `i32`, so a hasher can put a lasting name in its place.
impl std::hash::Hash for BodyId {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_i32(self.0.cast_signed());
    }
}

/// What is known about a body without reading its code.
#[derive(Debug, Hash)]
pub struct BodyInfo {
    /// Its path, for people. It holds no line numbers.
    pub name: Name,
    /// Its crate, or `None` for a model.
    pub krate: Option<CrateId>,
    /// The canonical path of the enclosing module.
    pub module: Name,
    /// What it is the code of.
    pub kind: BodyKind,
    /// The canonical path of the module inside which it can be named, or `None` if anywhere.
    pub visible_in: Option<Name>,
    /// Whether it can be entered without a use of its own name: it implements a trait's method,
    /// is exported as a symbol, or is `main` or a test. Also if such a use may be unknown.
    pub called_implicitly: bool,
    /// Whether something other than Rust code may start it or read it: it is `main` or a test, has
    /// an attribute such as `no_mangle` or `used`, or may be named by `global_asm!`.
    pub is_entry: bool,
}

/// What a body is the code of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

/// What an [`ItemRef`](super::ItemRef) names.
#[derive(Clone, Debug, Hash)]
pub enum Resolution {
    /// Code of the workspace, or a model, with a type for every generic parameter that it has.
    Body(BodyId, Substitution),
    /// The constructor of a tuple struct, or of the variant of this name.
    Constructor(Option<Name>),
    /// Code that is not known, or not known for certain.
    Unknown,
}

/// The definition of a struct, enum or union.
#[derive(Clone, Debug, Hash)]
pub struct Adt {
    /// Which of the three it is.
    pub kind: AdtKind,
    /// Its crate, if that is one of the program's.
    pub krate: Option<CrateId>,
    /// One for a struct or union.
    pub variants: Vec<Variant>,
}

/// The kinds of [`Adt`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are Rust's")]
pub enum AdtKind {
    Struct,
    Enum,
    Union,
}

/// One variant of an [`Adt`].
#[derive(Clone, Debug, Hash)]
pub struct Variant {
    /// Its name.
    pub name: Name,
    /// Its discriminant, if that can be told.
    pub discriminant: Option<i128>,
    /// Its fields, in MIR's order.
    pub fields: Vec<Field>,
}

/// One field of a [`Variant`].
#[derive(Clone, Debug, Hash)]
pub struct Field {
    /// Its name or index.
    pub name: Name,
    /// Its type, opaque if that cannot be told.
    pub ty: Ty,
    /// The canonical path of the module inside which it can be named, or `None` if anywhere.
    pub visible_in: Option<Name>,
}
