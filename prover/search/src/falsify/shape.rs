//! Types that values can be made of from numbers alone, and such values.

use std::sync::Arc;

use crate::describe;
use crate::index::{Index, is_inside};
use crate::mir::{Adt, AdtKind, BodyId, CrateId, IntTy, Substitution, Ty, Variant};

/// What stands for a type parameter.
const ANY_TYPE: Ty = Ty::Int(IntTy {
    bits: 32,
    signed: true,
    pointer_sized: false,
});
/// What stands for an array's length where that is a parameter.
const ANY_LENGTH: u128 = 4;
const LONGEST_ARRAY: u128 = 4096;
/// A recursive type holds itself this many times over.
const MOST_RECURSION: usize = 2;
/// No value holds structs and enums deeper than this.
const DEEPEST: usize = 6;

/// How the values of a type are put together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// `bool`.
    Bool,
    /// `char`.
    Char,
    /// An integer.
    Int(IntTy),
    /// A float of this many bits.
    Float(u32),
    /// A `String`, whose parts are characters.
    Text,
    /// A tuple.
    Tuple(Vec<Shape>),
    /// An array of this length.
    Array(Box<Shape>, usize),
    /// A `Vec`.
    List(Box<Shape>),
    /// The standard collection at this path, made from a list. A map's items are pairs.
    Collection(String, Box<Shape>),
    /// A `Box`.
    Boxed(Box<Shape>),
    /// A reference.
    Borrowed {
        /// Whether it is `&mut`.
        is_unique: bool,
        /// Whether it is to the slice or `str` of its target.
        is_slice: bool,
        /// What it borrows.
        target: Box<Shape>,
    },
    /// A struct, or those of an enum's variants that can be made.
    Record(Vec<Case>),
}

/// A struct, or one variant of an enum.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    /// The type's path, from the function's own module.
    pub path: String,
    /// The variant's name and discriminant.
    pub variant: Option<(String, Option<i128>)>,
    /// Each field's name or index, and its shape.
    pub fields: Vec<(String, Shape)>,
}

/// A value of some [`Shape`]. References and boxes are their targets.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// The bits of a scalar, zero-extended.
    Bits(u128),
    /// The items of a tuple, a text or any sequence.
    Parts(Vec<Value>),
    /// The position of a [`Case`], and its fields.
    Case(usize, Vec<Value>),
}

/// Finds shapes as one function sees them.
pub(super) struct Shaper<'a> {
    index: &'a Index<'a>,
    krate: CrateId,
    module: &'a str,
}

impl<'a> Shaper<'a> {
    pub fn new(index: &'a Index<'a>, function: BodyId) -> Self {
        Shaper {
            index,
            krate: index.krate(function),
            module: &index.program.info(function).module,
        }
    }

    /// A type with something chosen for each of its parameters.
    pub fn instance(&self, ty: &Ty) -> Ty {
        let chosen = match ty {
            Ty::Param(_) => ANY_TYPE,
            Ty::Array(item, length) if length.is_abstract() => {
                Ty::Array(self.instance(item).into(), Arc::new(Ty::Value(ANY_LENGTH)))
            }
            _ => ty.map(|part| self.instance(part)),
        };
        (self.index.program).substitute(self.krate, &chosen, &Substitution::default())
    }

    /// A canonical path as the function's module would write it.
    pub fn path(&self, path: &str, home: Option<CrateId>) -> String {
        let own = self.index.program.crates[self.krate].name.as_str();
        let is_local = home.is_none_or(|home| home == self.krate);
        match (path.rsplit_once("::"), path.split_once("::")) {
            (Some((module, name)), _) if is_local && module == self.module => name.to_owned(),
            (_, Some((krate, rest))) if is_local && krate == own => format!("crate::{rest}"),
            _ => path.to_owned(),
        }
    }

    /// `within` holds the structs and enums that the value is a part of.
    pub fn shape(&self, ty: &Ty, within: &[&Ty]) -> Result<Shape, String> {
        let boxed = |ty| self.shape(ty, within).map(Box::new);
        let tuple = |parts: &[Ty]| {
            let shapes = parts.iter().map(|part| self.shape(part, within));
            shapes.collect::<Result<_, _>>().map(Shape::Tuple)
        };
        let unknown = || format!("`{}` is not generated", describe::ty(ty));
        Ok(match ty {
            Ty::Bool => Shape::Bool,
            Ty::Char => Shape::Char,
            Ty::Int(int) => Shape::Int(*int),
            Ty::Float(bits @ (32 | 64)) => Shape::Float(*bits),
            Ty::Tuple(parts) => tuple(parts)?,
            Ty::Array(item, length) => match **length {
                Ty::Value(length @ ..=LONGEST_ARRAY) => Shape::Array(boxed(item)?, length as usize),
                _ => return Err(unknown()),
            },
            Ty::Shared(target) | Ty::Unique(target) => Shape::Borrowed {
                is_unique: matches!(ty, Ty::Unique(_)),
                is_slice: matches!(**target, Ty::Str | Ty::Slice(_)),
                target: match &**target {
                    Ty::Str => Box::new(Shape::Text),
                    Ty::Slice(item) => Box::new(Shape::List(boxed(item)?)),
                    sized => boxed(sized)?,
                },
            },
            Ty::Adt(path, arguments) => match (path.strip_prefix("std::"), &arguments[..]) {
                (Some("string::String"), _) => Shape::Text,
                (Some("vec::Vec"), [item]) => Shape::List(boxed(item)?),
                (Some("boxed::Box"), [target]) => match target {
                    Ty::Slice(item) => Shape::Collection(path.to_string(), boxed(item)?),
                    sized => Shape::Boxed(boxed(sized)?),
                },
                (Some("collections::HashMap" | "collections::BTreeMap"), [_, _]) => {
                    Shape::Collection(path.to_string(), Box::new(tuple(arguments)?))
                }
                (
                    Some(
                        "collections::VecDeque"
                        | "collections::LinkedList"
                        | "collections::BinaryHeap"
                        | "collections::HashSet"
                        | "collections::BTreeSet",
                    ),
                    [item],
                ) => Shape::Collection(path.to_string(), boxed(item)?),
                _ => {
                    let adt = self.index.program.public_adt(self.krate, ty);
                    let adt = adt.filter(|adt| adt.kind != AdtKind::Union);
                    self.record(ty, path, &adt.ok_or_else(unknown)?, within)?
                }
            },
            _ => return Err(unknown()),
        })
    }

    fn record(&self, ty: &Ty, path: &str, adt: &Adt, within: &[&Ty]) -> Result<Shape, String> {
        let name = describe::ty(ty);
        let recursion = within.iter().filter(|outer| **outer == ty).count();
        if within.len() > DEEPEST || (adt.krate.is_some() && recursion > MOST_RECURSION) {
            return Err(format!("`{name}` is nested too deeply"));
        }
        let within = [within, &Vec::from_iter(adt.krate.map(|_| ty))].concat();
        let is_visible =
            |scope: &str| adt.krate == Some(self.krate) && is_inside(self.module, scope);
        let case = |variant: &Variant| {
            let mut fields = Vec::new();
            for field in &variant.fields {
                if !field.visible_in.as_deref().is_none_or(is_visible) {
                    return Err(format!("`{name}` has the private field `{}`", field.name));
                }
                fields.push((field.name.to_string(), self.shape(&field.ty, &within)?));
            }
            Ok(Case {
                path: self.path(path, adt.krate),
                variant: (adt.kind == AdtKind::Enum)
                    .then(|| (variant.name.to_string(), variant.discriminant)),
                fields,
            })
        };
        let mut obstacle = format!("`{name}` has no values");
        let cases: Vec<Case> = (adt.variants.iter())
            .filter_map(|variant| case(variant).map_err(|why| obstacle = why).ok())
            .collect();
        match cases.is_empty() {
            true => Err(obstacle),
            false => Ok(Shape::Record(cases)),
        }
    }
}

impl Shape {
    /// The shape without the references and boxes round it, which leave no trace in a [`Value`].
    pub fn plain(&self) -> &Shape {
        match self {
            Shape::Boxed(target) | Shape::Borrowed { target, .. } => target.plain(),
            other => other,
        }
    }

    /// The shape of each item, if there can be any number of them.
    pub fn item(&self) -> Option<&Shape> {
        match self.plain() {
            Shape::Text => Some(&Shape::Char),
            Shape::List(item) | Shape::Collection(_, item) => Some(item),
            _ => None,
        }
    }

    /// Each of a value's parts, with its shape.
    pub fn parts<'a>(&'a self, value: &'a Value) -> impl Iterator<Item = (&'a Shape, &'a Value)> {
        let shape_at = move |position: usize| match (self.plain(), value) {
            (Shape::Tuple(parts), _) => &parts[position],
            (Shape::Array(item, _), _) => &**item,
            (Shape::Record(cases), Value::Case(case, _)) => &cases[*case].fields[position].1,
            _ => self.item().expect("a scalar has no parts"),
        };
        let parts = value.parts().iter().enumerate();
        parts.map(move |(position, part)| (shape_at(position), part))
    }
}

impl Value {
    /// Its items or fields.
    pub fn parts(&self) -> &[Value] {
        match self {
            Value::Bits(_) => &[],
            Value::Parts(parts) | Value::Case(_, parts) => parts,
        }
    }

    /// The same value with another in place of one of its parts.
    pub fn with_part(&self, position: usize, part: Value) -> Value {
        let mut whole = self.clone();
        if let Value::Parts(parts) | Value::Case(_, parts) = &mut whole {
            parts[position] = part;
        }
        whole
    }
}
