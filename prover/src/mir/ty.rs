//! Types, without lifetimes.

use std::sync::Arc;

/// A path or identifier.
pub type Name = Arc<str>;

/// A type, or a const generic argument. Equal values are the same type; unequal ones may be too,
/// if either holds a parameter, a projection or something opaque.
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
    FnPointer(Name),
    /// Anything else, such as `dyn Trait` or a coroutine, as printed.
    Opaque(Name),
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
