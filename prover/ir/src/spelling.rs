//! Types as text.

use std::fmt::{self, Display, Write};

use super::{IntTy, Name, Substitution, Ty};

/// In the name of an opaque type or a closure, these enclose each parameter that the
/// type depends on, so that substitution can reach it.
const OPEN: char = '‹';
const CLOSE: char = '›';

impl Substitution {
    pub(crate) fn apply_to_name(&self, name: &Name) -> Name {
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
    /// A type that is told by this text together with the values of these parameters.
    pub fn opaque(text: &str, parameters: &[Name]) -> Ty {
        let mut name = text.to_owned();
        name.extend(parameters.iter().map(|it| format!(" {OPEN}{it}{CLOSE};")));
        Ty::Opaque(name.into())
    }

    /// A text that no other type has, fit to be part of an opaque type's name.
    pub fn key(&self) -> String {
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
            Ty::FnPointer(pointer) => {
                let safety = if pointer.is_unsafe { "unsafe " } else { "" };
                let (signature, rest) = (keys(&pointer.signature), keys(&pointer.rest));
                write!(out, "{safety}fn({signature}){rest}")
            }
            Ty::Dyn(object) => {
                out.write_str("(dyn")?;
                for (path, args) in &object.traits {
                    write!(out, " {path}<{}>", keys(args))?;
                }
                for (name, ty) in &object.bindings {
                    write!(out, " {name} = {}", ty.key())?;
                }
                write!(out, "{})", keys(&object.rest))
            }
            Ty::Unsure(doubt, name, args) => {
                write!(out, "{{{doubt:?} {name}<{}>}}", keys(args.iter()))
            }
            Ty::Closure(name, ..) | Ty::Opaque(name) => write!(out, "{{{name}}}"),
        }
    }
}

fn keys<'a>(types: impl IntoIterator<Item = &'a Ty>) -> String {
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
