//! Types, without lifetimes.

use std::sync::Arc;

/// A path or identifier.
pub type Name = Arc<str>;

/// A type, or a const generic argument. Equal values are the same type; unequal ones may be too,
/// if either holds a function pointer or something abstract.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    /// `bool`.
    Bool,
    /// `char`.
    Char,
    /// An integer type.
    Int(IntTy),
    /// A float of this many bits.
    Float(u32),
    /// `str`.
    Str,
    /// `!`.
    Never,
    /// A tuple or `()`.
    Tuple(Arc<[Ty]>),
    /// An element type and a length.
    Array(Arc<Ty>, Arc<Ty>),
    /// `[T]`.
    Slice(Arc<Ty>),
    /// `&T`.
    Shared(Arc<Ty>),
    /// `&mut T`.
    Unique(Arc<Ty>),
    /// `*const T`, or with true `*mut T`.
    Raw(Arc<Ty>, bool),
    /// A struct, enum or union by its canonical path: `std::…` for all of the standard library,
    /// and starting with the crate's name for the rest.
    Adt(Name, Arc<[Ty]>),
    /// A type or const parameter.
    Param(Name),
    /// A const argument: its bits, zero-extended.
    Value(u128),
    /// `<T as Trait<..>>::Name`: the trait's path and the name, then `T` and the trait's arguments.
    Projection(Name, Arc<[Ty]>),
    /// A closure, by a name for people, with the types of what it captures and returns.
    Closure(Name, Arc<[Ty]>, Arc<Ty>),
    /// The type of one function or tuple constructor.
    FnItem(Arc<ItemRef>),
    /// A function pointer.
    FnPointer(Arc<FnPointer>),
    /// `dyn Trait`.
    Dyn(Arc<Object>),
    /// A type that a source names, with its arguments, where the name may not mean what it says.
    Unsure(Doubt, Name, Arc<[Ty]>),
    /// Anything else, such as a coroutine, by a text that no other type has.
    Opaque(Name),
}

/// Why a written name does not settle a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Doubt {
    /// It is in a crate without a dump, where it may be an alias or a second name.
    Foreign,
    /// A glob import in the scope of this number may hide it.
    Hidden(usize),
    /// The definition of this number shares its path with another.
    Twin(usize),
}

/// The type of a function pointer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FnPointer {
    /// Whether a call may be unsafe.
    pub is_unsafe: bool,
    /// Its parameter types and then its result type, or nothing if they are not known.
    pub signature: Vec<Ty>,
    /// An opaque type for all else that tells it apart, such as an ABI or bound lifetimes.
    pub rest: Option<Ty>,
}

/// The type of a trait object.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Object {
    /// The paths of its traits, as far as they are known, each with the arguments after `Self`.
    pub traits: Vec<(Name, Vec<Ty>)>,
    /// The associated types that it fixes.
    pub bindings: Vec<(Name, Ty)>,
    /// An opaque type for all else that tells it apart, such as bound lifetimes.
    pub rest: Option<Ty>,
}

/// An integer type on the build's target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntTy {
    /// Its width.
    pub bits: u32,
    /// Whether it has negative values.
    pub signed: bool,
    /// Whether it is `usize` or `isize`.
    pub pointer_sized: bool,
}

/// A use of a function or constant, before trait resolution.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ItemRef {
    /// The canonical path without generics: `std::vec::Vec::len`, `std::slice::len`,
    /// `std::num::checked_add`, `std::cmp::PartialEq::eq`, `app::set::SortedSet::insert`.
    pub path: Name,
    /// `T` in `<T as Trait>::m`, `T::m` and `<impl T>::m`.
    pub self_ty: Option<Ty>,
    /// For a trait's item, the trait's arguments after `Self`.
    pub trait_args: Option<Vec<Ty>>,
    /// The item's own generic arguments.
    pub args: Vec<Ty>,
    /// For a function, its parameter types and then its result type.
    pub signature: Vec<Ty>,
    /// Whether it is an `unsafe fn`.
    pub is_unsafe: bool,
}

/// The types that stand for a body's generic parameters. The empty one leaves them all as they are.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Substitution(pub Vec<(Name, Ty)>);
