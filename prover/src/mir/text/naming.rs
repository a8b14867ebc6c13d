//! From printed types to [`Ty`] and [`ItemRef`].

use super::Read;
use super::printed::{Function, Printed, Segment};
use crate::mir::source::{DefId, DefKind, Items, Namespace, is_standard, only};
use crate::mir::ty_ops::keys;
use crate::mir::{ItemRef, Name, Ty};

/// What the names in one body mean.
#[derive(Clone)]
pub struct Naming<'a> {
    pub items: &'a Items,
    pub krate: usize,
    /// The text of the crate's dump.
    pub dump: &'a str,
    /// The parameters in scope, if they are known.
    pub parameters: Option<Vec<Name>>,
    /// The `impl Trait` arguments whose names tell them apart.
    pub impl_arguments: Vec<Name>,
    /// Whether other parameters may occur, as in the header of an impl around a nested item.
    pub is_lenient: bool,
}

impl Naming<'_> {
    /// A type that its text tells, given the crate and the parameters in scope.
    pub fn opaque(&self, text: &str) -> Ty {
        let text = format!("{text} in {}", self.items.crates[self.krate].prefix);
        Ty::opaque(&text, self.parameters.as_deref().unwrap_or_default())
    }

    pub fn all(&self, printed: &[Printed]) -> Read<Vec<Ty>> {
        printed.iter().map(|printed| self.ty(printed)).collect()
    }

    pub fn ty(&self, printed: &Printed) -> Read<Ty> {
        let inner = |printed| self.ty(printed).map(Into::into);
        Ok(match printed {
            Printed::Path(path) => self.path(path)?,
            Printed::Tuple(parts) => Ty::Tuple(self.all(parts)?.into()),
            Printed::Array(element, length) => Ty::Array(inner(element)?, inner(length)?),
            Printed::Slice(element) => Ty::Slice(inner(element)?),
            Printed::Shared(to) => Ty::Shared(inner(to)?),
            Printed::Unique(to) => Ty::Unique(inner(to)?),
            Printed::Raw(to, is_mutable) => Ty::Raw(inner(to)?, *is_mutable),
            Printed::Never => Ty::Never,
            Printed::Value(value) => Ty::Value(*value),
            Printed::ConstParam(name) => self.parameter(name)?,
            Printed::ImplArgument(name) => self.impl_argument(name),
            Printed::Function(function) => self.function(function)?,
            Printed::Closure(path, captures, result) => {
                let name = self.key(path)?;
                let result = result.as_ref().and_then(|result| self.ty(result).ok());
                let result =
                    result.unwrap_or_else(|| Ty::Opaque(format!("the result of {name}").into()));
                Ty::Closure(name.into(), self.all(captures)?.into(), result.into())
            }
            Printed::Dyn(traits) => self.trait_object(traits)?,
            Printed::Binding(name, ty) => {
                Ty::Opaque(format!("{name} = {}", self.ty(ty)?.key()).into())
            }
            Printed::Other(text) => self.opaque(text),
        })
    }

    pub fn parameter(&self, name: &str) -> Read<Ty> {
        match self.declares(name) {
            Some(false) if !self.is_lenient => {
                Err(format!("`{name}` is neither a known type nor a parameter"))
            }
            _ => Ok(Ty::Param(name.into())),
        }
    }

    fn declares(&self, name: &str) -> Option<bool> {
        Some(self.parameters.as_ref()?.iter().any(|it| &**it == name))
    }

    fn impl_argument(&self, name: &str) -> Ty {
        if self.impl_arguments.iter().any(|it| &**it == name) {
            return Ty::Param(name.into());
        }
        // Two arguments may share the name, so no two mentions are taken for one type.
        self.opaque(&format!("{name} at {}", self.mention(name)))
    }

    /// Tells where a piece of the dump stands in it.
    pub fn mention(&self, text: &str) -> String {
        let offset = text.as_ptr().addr().wrapping_sub(self.dump.as_ptr().addr());
        format!("{}:{offset}", self.krate)
    }

    fn function(&self, function: &Function) -> Read<Ty> {
        let signature = self.all(&function.signature)?;
        let Some(path) = &function.path else {
            let (result, inputs) = signature.split_last().ok_or("a signature is empty")?;
            let name = format!(
                "{}fn({}) -> {}",
                function.qualifiers,
                keys(inputs),
                result.key()
            );
            return Ok(Ty::FnPointer(name.into()));
        };
        Ok(Ty::FnItem(Into::into(ItemRef {
            signature,
            is_unsafe: function.qualifiers.contains("unsafe"),
            ..self.item(path)?
        })))
    }

    fn trait_object(&self, traits: &[Vec<Segment>]) -> Read<Ty> {
        let mut names = Vec::new();
        for path in traits {
            let name = self.locate(path, Namespace::Type)?.name;
            names.push(Ty::Adt(name, self.own_args(path)?.into()).key());
        }
        Ok(Ty::Opaque(format!("dyn {}", names.join(" + ")).into()))
    }

    fn own_args(&self, path: &[Segment]) -> Read<Vec<Ty>> {
        self.all(path.last().map_or(&[], Segment::args))
    }

    /// A text that tells a path and all its arguments.
    pub fn key(&self, path: &[Segment]) -> Read<String> {
        let mut key = self.items.crates[self.krate].prefix.to_string();
        let lenient = Naming {
            is_lenient: true,
            ..self.clone()
        };
        for segment in path {
            key += "::";
            key += &match segment {
                Segment::Name(name, args) => {
                    Ty::Adt((*name).into(), lenient.all(args)?.into()).key()
                }
                Segment::Impl(ty, None) => format!("<{}>", lenient.ty(ty)?.key()),
                Segment::Impl(ty, Some(path)) => {
                    format!("<{} as {}>", lenient.ty(ty)?.key(), self.key(path)?)
                }
            };
        }
        Ok(key)
    }

    fn path(&self, path: &[Segment]) -> Read<Ty> {
        match path {
            [Segment::Name(name, args)] if args.is_empty() => self.lone_name(name, path),
            [Segment::Impl(ty, Some(of_trait)), Segment::Name(name, args)] => {
                let trait_name = self.locate(of_trait, Namespace::Type)?.name;
                let args = [
                    vec![self.ty(ty)?],
                    self.own_args(of_trait)?,
                    self.all(args)?,
                ];
                Ok(Ty::Projection(
                    format!("{trait_name}::{name}").into(),
                    args.concat().into(),
                ))
            }
            [.., Segment::Name(name, _)] if name.starts_with('{') => {
                Ok(Ty::Opaque(self.key(path)?.into()))
            }
            _ => self.adt(path),
        }
    }

    /// A primitive, a parameter, or a type at the crate's root: all three print alike.
    fn lone_name(&self, name: &str, path: &[Segment]) -> Read<Ty> {
        let items = self.items;
        let at_root = format!("{}::{name}", items.crates[self.krate].prefix);
        let is_adt = items
            .at(self.krate, &at_root, Namespace::Type)
            .iter()
            .any(|&id| {
                let needs_args = items[id]
                    .generics
                    .parameters
                    .iter()
                    .any(|it| it.default.is_none());
                matches!(items[id].kind, DefKind::Adt(..)) && !needs_args
            });
        match (
            Ty::primitive(name, items.pointer_bits),
            is_adt,
            self.declares(name),
        ) {
            (Some(primitive), false, None | Some(false)) => Ok(primitive),
            (None, true, Some(false)) => self.adt(path),
            (None, false, _) => self.parameter(name),
            _ => Err(format!("`{name}` could be either of two types")),
        }
    }

    pub fn adt(&self, path: &[Segment]) -> Read<Ty> {
        let found = self.locate(path, Namespace::Type)?;
        let mut args = self.own_args(path)?;
        if let Some(&id) = only(&found.defs) {
            if !matches!(self.items[id].kind, DefKind::Adt(..)) {
                return Err(format!("`{}` is not a type", found.name));
            }
            args = self.items.with_defaults(id, args.clone()).unwrap_or(args);
        }
        Ok(Ty::adt(found.name, args))
    }

    /// A function or constant, without its signature.
    pub fn item(&self, path: &[Segment]) -> Read<ItemRef> {
        let (last, owner) = path.split_last().ok_or("a path is empty")?;
        let member = |owner: &str, self_ty| ItemRef {
            self_ty: Some(self_ty),
            ..ItemRef::plain(format!("{owner}::{}", last.name()).into())
        };
        let item = match owner {
            [.., Segment::Impl(ty, Some(of_trait))] => ItemRef {
                trait_args: Some(self.own_args(of_trait)?),
                ..member(&self.locate(of_trait, Namespace::Type)?.name, self.ty(ty)?)
            },
            [module @ .., Segment::Impl(ty, None)] => {
                let ty = self.ty(ty)?;
                member(&self.inherent_owner(module, &ty)?, ty)
            }
            _ => match self.locate(path, Namespace::Value) {
                Err(_) => ItemRef::plain(self.unknown(path).name),
                Ok(found) => match self.owning_type(owner, &found.defs)? {
                    Some(Ty::Adt(name, args)) => member(&name, Ty::Adt(name.clone(), args)),
                    _ => ItemRef::plain(found.name),
                },
            },
        };
        Ok(ItemRef {
            args: self.all(last.args())?,
            ..item
        })
    }

    /// What precedes the name of a method in `module::<impl T>`.
    fn inherent_owner(&self, module: &[Segment], ty: &Ty) -> Read<String> {
        // Only the standard library can give a primitive type methods. Another crate may re-export it.
        let standard = module
            .iter()
            .rposition(|it| is_standard(it.name().trim_matches('_')));
        Ok(match (ty, module, standard) {
            (Ty::Adt(name, _), ..) => name.to_string(),
            (Ty::Opaque(_), ..) | (_, [], _) => format!("<{ty}>"),
            (.., Some(krate)) => (module[krate + 1..].iter())
                .fold("std".to_owned(), |path, it| path + "::" + it.name()),
            _ => self.locate(module, Namespace::Type)?.name.to_string(),
        })
    }

    /// The type that a method, associated constant or variant belongs to, if it is one.
    fn owning_type(&self, owner: &[Segment], item: &[DefId]) -> Read<Option<Ty>> {
        let is_free = item
            .iter()
            .any(|&id| !matches!(self.items[id].kind, DefKind::Variant));
        let Some(last) = owner.last().filter(|_| !is_free) else {
            return Ok(None);
        };
        let is_type = match self.locate(owner, Namespace::Type) {
            Ok(found) if !found.defs.is_empty() => found
                .defs
                .iter()
                .any(|&id| matches!(self.items[id].kind, DefKind::Adt(..))),
            _ => !last.args().is_empty() || last.name().starts_with(char::is_uppercase),
        };
        is_type.then(|| self.adt(owner)).transpose()
    }
}
