//! Walking, printing and substituting types.

use std::fmt::{self, Display, Write};
use std::sync::Arc;

use super::{IntTy, ItemRef, Name, Substitution, Ty};

/// In the name of an opaque type, a closure or a function pointer, these enclose each parameter
/// that the type depends on, so that substitution can reach it.
const OPEN: char = '‹';
const CLOSE: char = '›';

/// The hasher that rustc leaves out of the arguments of maps and sets.
pub(super) const DEFAULT_HASHER: &str = "std::hash::RandomState";

/// How many arguments precede the hasher of a standard map or set.
pub(super) fn hasher_position(name: &str) -> Option<usize> {
    match name {
        "std::collections::HashMap" => Some(2),
        "std::collections::HashSet" => Some(1),
        _ => None,
    }
}

impl Substitution {
    /// The type that stands for a parameter.
    pub fn get(&self, name: &str) -> Option<&Ty> {
        let binding = self.0.iter().find(|(bound, _)| &**bound == name);
        binding.map(|(_, ty)| ty)
    }

    fn apply_to_name(&self, name: &Name) -> Name {
        let mut parts = name.split(OPEN);
        let mut result = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let bound = part
                .split_once(CLOSE)
                .and_then(|(name, rest)| Some((self.get(name)?, rest)));
            match bound {
                Some((ty, rest)) => result.extend([&ty.key(), rest]),
                None => result.extend([OPEN.encode_utf8(&mut [0; 4]), part]),
            }
        }
        result.into()
    }
}

impl Ty {
    /// `()`.
    pub fn unit() -> Ty {
        Ty::Tuple(Arc::new([]))
    }

    /// A struct, enum or union, without a default hasher.
    pub fn adt(name: Name, mut args: Vec<Ty>) -> Ty {
        if let Some(position) = hasher_position(&name)
            && matches!(args.get(position), Some(Ty::Adt(hasher, _)) if &**hasher == DEFAULT_HASHER)
        {
            args.truncate(position);
        }
        Ty::Adt(name, args.into())
    }

    /// A type that is told by this text together with the values of these parameters.
    pub(super) fn opaque(text: &str, parameters: &[Name]) -> Ty {
        let mut name = text.to_owned();
        name.extend(parameters.iter().map(|it| format!(" {OPEN}{it}{CLOSE};")));
        Ty::Opaque(name.into())
    }

    pub(super) fn primitive(name: &str, pointer_bits: u32) -> Option<Ty> {
        let (kind, width) = name.split_at_checked(1)?;
        let bits = match width {
            "size" => Some(pointer_bits),
            "8" | "16" | "32" | "64" | "128" => width.parse().ok(),
            _ => None,
        };
        match (name, kind, bits) {
            ("bool", ..) => Some(Ty::Bool),
            ("char", ..) => Some(Ty::Char),
            ("str", ..) => Some(Ty::Str),
            ("f16" | "f32" | "f64" | "f128", _, Some(bits)) => Some(Ty::Float(bits)),
            (_, "i" | "u", Some(bits)) => Some(Ty::Int(IntTy {
                bits,
                signed: kind == "i",
                pointer_sized: width == "size",
            })),
            _ => None,
        }
    }

    /// Whether it is the struct or enum at this path.
    pub fn is_adt(&self, path: &str) -> bool {
        matches!(self, Ty::Adt(own, _) if &**own == path)
    }

    /// Whether it mentions a closure.
    pub fn has_closure(&self) -> bool {
        self.any(&|part| matches!(part, Ty::Closure(..)))
    }

    /// What is behind all of its references.
    pub fn peeled(&self) -> &Ty {
        match self {
            Ty::Shared(to) | Ty::Unique(to) => to.peeled(),
            _ => self,
        }
    }

    /// Whether it is a raw pointer, or one of the standard library's wrappers for one.
    pub fn is_pointer(&self) -> bool {
        matches!(self, Ty::Raw(..))
            || self.is_adt("std::ptr::NonNull")
            || self.is_adt("std::sync::atomic::AtomicPtr")
    }

    /// What a reference, a raw pointer or a `Box` points to.
    pub fn pointee(&self) -> Option<&Ty> {
        match self {
            Ty::Shared(to) | Ty::Unique(to) | Ty::Raw(to, _) => Some(to),
            Ty::Adt(_, args) if self.is_adt("std::boxed::Box") => args.first(),
            _ => None,
        }
    }

    /// Whether it could turn out to be any type.
    pub fn is_abstract(&self) -> bool {
        matches!(self, Ty::Param(_) | Ty::Projection(..) | Ty::Opaque(_))
    }

    pub(super) fn is_dyn(&self) -> bool {
        matches!(self, Ty::Opaque(name) if name.starts_with("dyn "))
    }

    /// What calling a closure or function of this type gives.
    pub fn call_result(&self) -> Option<&Ty> {
        match self {
            Ty::Closure(.., result) => Some(result),
            Ty::FnItem(item) => item.signature.last(),
            Ty::Shared(to) | Ty::Unique(to) => to.call_result(),
            _ => None,
        }
    }

    /// The types that it is directly made of.
    pub fn parts(&self) -> Vec<&Ty> {
        match self {
            Ty::Tuple(parts)
            | Ty::Adt(_, parts)
            | Ty::Projection(_, parts)
            | Ty::Closure(_, parts, _) => parts.iter().collect(),
            Ty::Array(element, length) => vec![element, length],
            Ty::Slice(to) | Ty::Shared(to) | Ty::Unique(to) | Ty::Raw(to, _) => vec![to],
            Ty::FnItem(item) => item.generic_args().chain(&item.signature).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether it, or any type inside it, passes a test.
    pub fn any(&self, test: &impl Fn(&Ty) -> bool) -> bool {
        test(self) || self.parts().into_iter().any(|part| part.any(test))
    }

    /// The same type with each of its [`Ty::parts`] changed.
    pub fn map(&self, mut change: impl FnMut(&Ty) -> Ty) -> Ty {
        match self {
            Ty::Tuple(parts) => Ty::Tuple(parts.iter().map(change).collect()),
            Ty::Adt(name, args) if !args.is_empty() => {
                Ty::adt(name.clone(), args.iter().map(change).collect())
            }
            Ty::Projection(name, args) => {
                Ty::Projection(name.clone(), args.iter().map(change).collect())
            }
            Ty::Closure(name, captures, result) => {
                let result = change(result).into();
                Ty::Closure(name.clone(), captures.iter().map(change).collect(), result)
            }
            Ty::Array(element, length) => Ty::Array(change(element).into(), change(length).into()),
            Ty::Slice(element) => Ty::Slice(change(element).into()),
            Ty::Shared(to) => Ty::Shared(change(to).into()),
            Ty::Unique(to) => Ty::Unique(change(to).into()),
            Ty::Raw(to, is_mutable) => Ty::Raw(change(to).into(), *is_mutable),
            Ty::FnItem(item) => Ty::FnItem(item.map(change).into()),
            _ => self.clone(),
        }
    }

    /// Replaces parameters, and leaves projections unresolved.
    pub(super) fn replace(&self, substitution: &Substitution) -> Ty {
        if substitution.0.is_empty() {
            return self.clone();
        }
        let rename = |name| substitution.apply_to_name(name);
        match self {
            Ty::Param(name) => substitution.get(name).unwrap_or(self).clone(),
            Ty::Opaque(name) => Ty::Opaque(rename(name)),
            Ty::FnPointer(name) => Ty::FnPointer(rename(name)),
            Ty::Closure(name, captures, result) => {
                let captures = captures.iter().map(|ty| ty.replace(substitution));
                Ty::Closure(
                    rename(name),
                    captures.collect(),
                    result.replace(substitution).into(),
                )
            }
            _ => self.map(|part| part.replace(substitution)),
        }
    }

    /// A text that no other type has, fit to be part of an opaque type's name.
    pub(super) fn key(&self) -> String {
        let mut key = String::new();
        self.write_key(&mut key).expect("a string takes any text");
        key
    }

    fn write_key(&self, out: &mut String) -> fmt::Result {
        match self {
            Ty::Bool => write!(out, "bool"),
            Ty::Char => write!(out, "char"),
            Ty::Str => write!(out, "str"),
            Ty::Never => write!(out, "!"),
            Ty::Int(int) => write!(out, "{int}"),
            Ty::Float(bits) => write!(out, "f{bits}"),
            Ty::Value(value) => write!(out, "{value}"),
            Ty::Param(name) => write!(out, "{OPEN}{name}{CLOSE}"),
            Ty::Tuple(parts) if parts.len() == 1 => write!(out, "({},)", parts[0].key()),
            Ty::Tuple(parts) => write!(out, "({})", keys(parts.iter())),
            Ty::Array(element, length) => write!(out, "[{}; {}]", element.key(), length.key()),
            Ty::Slice(element) => write!(out, "[{}]", element.key()),
            Ty::Shared(to) => write!(out, "&{}", to.key()),
            Ty::Unique(to) => write!(out, "&mut {}", to.key()),
            Ty::Raw(to, false) => write!(out, "*const {}", to.key()),
            Ty::Raw(to, true) => write!(out, "*mut {}", to.key()),
            Ty::Adt(name, args) if args.is_empty() => write!(out, "{name}"),
            Ty::Adt(name, args) | Ty::Projection(name, args) => {
                write!(out, "{name}<{}>", keys(args.iter()))
            }
            Ty::FnItem(item) => write!(out, "{{fn {}<{}>}}", item.path, keys(item.generic_args())),
            Ty::Closure(name, ..) | Ty::FnPointer(name) | Ty::Opaque(name) => {
                write!(out, "{{{name}}}")
            }
        }
    }
}

pub(super) fn keys<'a>(types: impl IntoIterator<Item = &'a Ty>) -> String {
    types
        .into_iter()
        .map(Ty::key)
        .collect::<Vec<_>>()
        .join(", ")
}

impl Display for Ty {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.key().replace([OPEN, CLOSE], ""))
    }
}

impl Display for IntTy {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let kind = if self.signed { 'i' } else { 'u' };
        match self.pointer_sized {
            true => write!(out, "{kind}size"),
            false => write!(out, "{kind}{}", self.bits),
        }
    }
}

impl ItemRef {
    /// An item without generics or signature.
    pub fn plain(path: Name) -> ItemRef {
        ItemRef {
            path,
            self_ty: None,
            trait_args: None,
            args: Vec::new(),
            signature: Vec::new(),
            is_unsafe: false,
        }
    }

    /// The last segment of its path.
    pub fn name(&self) -> &str {
        split_path(&self.path).1
    }

    fn generic_args(&self) -> impl Iterator<Item = &Ty> {
        let trait_args = self.trait_args.iter().flatten();
        self.self_ty.iter().chain(trait_args).chain(&self.args)
    }

    /// The same item with each of its types changed.
    pub fn map(&self, mut change: impl FnMut(&Ty) -> Ty) -> ItemRef {
        ItemRef {
            path: self.path.clone(),
            self_ty: self.self_ty.as_ref().map(&mut change),
            trait_args: self
                .trait_args
                .as_ref()
                .map(|args| args.iter().map(&mut change).collect()),
            args: self.args.iter().map(&mut change).collect(),
            signature: self.signature.iter().map(&mut change).collect(),
            is_unsafe: self.is_unsafe,
        }
    }
}

/// A path without its last segment, and that segment.
pub(crate) fn split_path(path: &str) -> (&str, &str) {
    path.rsplit_once("::").unwrap_or(("", path))
}
