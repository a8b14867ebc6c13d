//! Walking and substituting types.

use std::sync::Arc;

use super::{FnPointer, IntTy, ItemRef, Name, Object, Substitution, Ty};

/// The hasher that rustc leaves out of the arguments of maps and sets.
const DEFAULT_HASHER: &str = "std::hash::RandomState";

/// How many arguments precede the hasher of a standard map or set.
fn hasher_position(name: &str) -> Option<usize> {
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
}

impl Ty {
    /// `()`.
    pub fn unit() -> Ty {
        Ty::Tuple(Arc::new([]))
    }

    /// A struct, enum or union, without a last argument that is the default.
    pub fn adt(name: Name, mut args: Vec<Ty>) -> Ty {
        if let Some(position) = hasher_position(&name)
            && matches!(args.get(position), Some(Ty::Adt(hasher, _)) if &**hasher == DEFAULT_HASHER)
        {
            args.truncate(position);
        }
        if &*name == "std::ops::ControlFlow" && args.get(1) == Some(&Ty::unit()) {
            args.truncate(1);
        }
        Ty::Adt(name, args.into())
    }

    /// The same type with the argument that rustc leaves out where it is the default.
    pub fn with_default_argument(&self) -> Ty {
        let Ty::Adt(name, args) = self else {
            return self.clone();
        };
        let default = match (&**name, args.len()) {
            (_, count) if hasher_position(name) == Some(count) => {
                Ty::adt(DEFAULT_HASHER.into(), Vec::new())
            }
            ("std::ops::ControlFlow", 1) => Ty::unit(),
            _ => return self.clone(),
        };
        Ty::Adt(
            name.clone(),
            args.iter().cloned().chain([default]).collect(),
        )
    }

    /// The primitive type of this name.
    pub fn primitive(name: &str, pointer_bits: u32) -> Option<Ty> {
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

    /// Whether it mentions an associated type that is not resolved.
    pub fn has_projection(&self) -> bool {
        self.any(&|part| matches!(part, Ty::Projection(..)))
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

    /// Whether a value of it could turn out to be of any type.
    pub fn is_abstract(&self) -> bool {
        matches!(self, Ty::Param(_) | Ty::Projection(..)) || self.is_doubtful()
    }

    /// Whether it stays abstract under every substitution.
    pub fn is_doubtful(&self) -> bool {
        matches!(self, Ty::Opaque(_) | Ty::Unsure(..) | Ty::Dyn(_))
    }

    /// Whether it is past the size to which types are followed. Generic code can double one at each step.
    pub fn is_large(&self) -> bool {
        const MOST_PARTS: usize = 300;
        /// An opaque type spells its parts in its name.
        const BYTES_PER_PART: usize = 100;
        let size = std::cell::Cell::new(0);
        self.any(&|part| {
            let spelt = match part {
                Ty::Opaque(name) => name.len() / BYTES_PER_PART,
                _ => 0,
            };
            size.update(|size| size + 1 + spelt);
            size.get() > MOST_PARTS
        })
    }

    /// The path of a struct, enum or union.
    pub fn adt_path(&self) -> Option<&Name> {
        match self {
            Ty::Adt(path, _) => Some(path),
            _ => None,
        }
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
            | Ty::Unsure(_, _, parts)
            | Ty::Closure(_, parts, _) => parts.iter().collect(),
            Ty::FnPointer(pointer) => pointer.signature.iter().collect(),
            Ty::Dyn(object) => {
                let args = object.traits.iter().flat_map(|(_, args)| args);
                args.chain(object.bindings.iter().map(|(_, ty)| ty))
                    .collect()
            }
            Ty::Array(element, length) => vec![element, length],
            Ty::Slice(to) | Ty::Shared(to) | Ty::Unique(to) | Ty::Raw(to, _) => vec![to],
            Ty::FnItem(item) => item.types().collect(),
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
            Ty::Unsure(doubt, name, args) => {
                Ty::Unsure(*doubt, name.clone(), args.iter().map(change).collect())
            }
            Ty::FnPointer(pointer) => Ty::FnPointer(Arc::new(FnPointer {
                is_unsafe: pointer.is_unsafe,
                signature: pointer.signature.iter().map(&mut change).collect(),
                rest: pointer.rest.as_ref().map(change),
            })),
            Ty::Dyn(object) => Ty::Dyn(Arc::new(Object {
                traits: (object.traits.iter())
                    .map(|(path, args)| (path.clone(), args.iter().map(&mut change).collect()))
                    .collect(),
                bindings: (object.bindings.iter())
                    .map(|(name, ty)| (name.clone(), change(ty)))
                    .collect(),
                rest: object.rest.as_ref().map(change),
            })),
            _ => self.clone(),
        }
    }

    /// Replaces parameters, and leaves projections unresolved.
    pub fn replace(&self, substitution: &Substitution) -> Ty {
        if substitution.0.is_empty() {
            return self.clone();
        }
        let rename = |name| substitution.apply_to_name(name);
        match self {
            Ty::Param(name) => substitution.get(name).unwrap_or(self).clone(),
            Ty::Opaque(name) => Ty::Opaque(rename(name)),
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

    /// The same, less the number that tells it from others of that name.
    pub fn word(&self) -> &str {
        last_word(&self.path)
    }

    /// Its self type, its trait's arguments and its own.
    pub fn generic_args(&self) -> impl Iterator<Item = &Ty> {
        let trait_args = self.trait_args.iter().flatten();
        self.self_ty.iter().chain(trait_args).chain(&self.args)
    }

    /// Its generic arguments, and then its signature.
    pub fn types(&self) -> impl Iterator<Item = &Ty> {
        self.generic_args().chain(&self.signature)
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
pub fn split_path(path: &str) -> (&str, &str) {
    path.rsplit_once("::").unwrap_or(("", path))
}

/// A segment of a path, less the number by which rustc tells twins apart.
pub fn unnumbered(segment: &str) -> &str {
    segment.split_once('#').map_or(segment, |it| it.0)
}

/// The same for the last segment of a path, less any `r#`.
pub fn last_word(path: &str) -> &str {
    unnumbered(split_path(path).1.trim_start_matches("r#"))
}
