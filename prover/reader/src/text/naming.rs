//! From printed types to [`Ty`] and [`ItemRef`].

use std::cell::Cell;
use std::rc::Rc;

use super::Read;
use super::printed::{Function, Printed, Segment};
use crate::source::{DefId, DefKind, Items, Namespace, is_standard, only};
use crate::{CrateId, FnPointer, ItemRef, Name, Object, Ty, unnumbered};

/// What the names in one body mean.
#[derive(Clone)]
pub struct Naming<'a> {
    pub items: &'a Items,
    pub krate: CrateId,
    /// The text of the crate's dump.
    pub dump: &'a str,
    /// The parameters in scope, if they are known.
    pub parameters: Option<Vec<Name>>,
    /// The `impl Trait` arguments whose names tell them apart.
    pub impl_arguments: Vec<Name>,
    /// Whether other parameters may occur, as in the header of an impl around a nested item.
    pub is_lenient: bool,
    /// How often it, or a clone, has asked for a [`Naming::mention`].
    pub mentions: Rc<Cell<usize>>,
}

impl Naming<'_> {
    /// A type that its text tells, given the crate and the parameters in scope.
    pub fn opaque(&self, text: &str) -> Ty {
        let text = format!("{text} in {}", self.origin(text));
        Ty::opaque(&text, self.parameters.as_deref().unwrap_or_default())
    }

    /// What a piece of the dump must be known by, besides its text: its crate, and its very place
    /// if it mentions a name that stands for several things there.
    fn origin(&self, text: &str) -> String {
        let this = &self.items.crates[self.krate];
        match this.shared_names.iter().any(|name| text.contains(&**name)) {
            true => format!("{}@{}", this.prefix, self.mention(text)),
            false => this.prefix.to_string(),
        }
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
            Printed::Dyn(traits, text) => self.trait_object(traits, text)?,
            Printed::Binding(name, _) => {
                return Err(format!("its MIR binds `{name}` out of place"));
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
        self.mentions.update(|count| count + 1);
        let offset = text.as_ptr().addr().wrapping_sub(self.dump.as_ptr().addr());
        format!("{}:{offset}", self.krate.0)
    }

    fn function(&self, function: &Function) -> Read<Ty> {
        let signature = self.all(&function.signature)?;
        let Some(path) = &function.path else {
            if function.signature.last().is_some_and(Printed::ends_in_item) {
                return Err(
                    "a type in it could be a function, or a pointer that returns one".to_owned(),
                );
            }
            let is_plain =
                matches!(function.qualifiers, "" | "unsafe ") && !binds_lifetime(function.text);
            return Ok(Ty::FnPointer(Into::into(FnPointer {
                // One of another ABI may lead out of the program, whatever its type promises.
                is_unsafe: ["unsafe", "extern"]
                    .iter()
                    .any(|it| function.qualifiers.contains(it)),
                signature,
                rest: (!is_plain).then(|| self.opaque(function.text)),
            })));
        };
        Ok(Ty::FnItem(Into::into(ItemRef {
            signature,
            is_unsafe: function.qualifiers.contains("unsafe"),
            ..self.item(path)?
        })))
    }

    fn trait_object(&self, traits: &[Vec<Segment>], text: &str) -> Read<Ty> {
        let mut object = Object {
            rest: binds_lifetime(text).then(|| self.opaque(text)),
            ..Object::default()
        };
        for path in traits {
            let mut args = Vec::new();
            for arg in path.last().map_or(&[][..], Segment::args) {
                match arg {
                    Printed::Binding(name, ty) => {
                        object.bindings.push(((*name).into(), self.ty(ty)?))
                    }
                    _ => args.push(self.ty(arg)?),
                }
            }
            match self.trait_path(path) {
                Some(name) => object.traits.push((name, args)),
                None => object.rest = Some(self.opaque(text)),
            }
        }
        Ok(Ty::Dyn(object.into()))
    }

    fn trait_path(&self, path: &[Segment]) -> Option<Name> {
        Some(self.locate(path, Namespace::Type).ok()??.name)
    }

    /// A path that no other mention has. It still ends in the printed name.
    pub fn unknown_path(&self, path: &[Segment]) -> Name {
        let last = path.last().map_or("", Segment::name);
        format!("{{unknown at {}}}::{last}", self.mention(last)).into()
    }

    fn unknown_ty(&self, path: &[Segment]) -> Ty {
        self.opaque(&self.unknown_path(path))
    }

    fn own_args(&self, path: &[Segment]) -> Read<Vec<Ty>> {
        self.all(path.last().map_or(&[], Segment::args))
    }

    /// A text that tells a path and all its arguments.
    pub fn key(&self, path: &[Segment]) -> Read<String> {
        let mut key = self.origin(path.first().map_or("", Segment::name));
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
                let Some(trait_name) = self.trait_path(of_trait) else {
                    return Ok(self.unknown_ty(path));
                };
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
        let Some(found) = self.locate(path, Namespace::Type)? else {
            // Nothing would tie its values to the impls and the fields of the type that it is.
            let name = unnumbered(path.last().map_or("", Segment::name));
            return match self.items.type_names.contains(name) && !self.is_lenient {
                true => Err(format!("the type `{name}` cannot be found")),
                false => Ok(Ty::Opaque(self.key(path)?.into())),
            };
        };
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
        let within = |owner: &str| ItemRef::plain(format!("{owner}::{}", last.name()).into());
        let unknown = || ItemRef::plain(self.unknown_path(path));
        let item = match owner {
            [.., Segment::Impl(ty, Some(of_trait))] => ItemRef {
                self_ty: Some(self.ty(ty)?),
                trait_args: Some(self.own_args(of_trait)?),
                ..self
                    .trait_path(of_trait)
                    .map_or_else(unknown, |it| within(&it))
            },
            [module @ .., Segment::Impl(ty, None)] => {
                let ty = self.ty(ty)?;
                let owner = self.inherent_owner(module, &ty);
                ItemRef {
                    self_ty: Some(ty),
                    ..owner.map_or_else(unknown, |it| within(&it))
                }
            }
            _ => match (self.locate(path, Namespace::Value), self.may_be_type(owner)) {
                (Ok(Some(found)), false) if self.is_panic_display(&found.defs) => {
                    ItemRef::plain("std::rt::panic_display".into())
                }
                (Ok(Some(found)), false) => ItemRef::plain(found.name),
                // An item in a function prints as a method does, if a type has the function's name.
                (Ok(found), true) if !found.as_ref().is_some_and(|it| self.is_free(&it.defs)) => {
                    let ty = self.adt(owner)?;
                    ItemRef {
                        self_ty: Some(ty.clone()),
                        ..ty.adt_path().map_or_else(unknown, |it| within(it))
                    }
                }
                _ => unknown(),
            },
        };
        Ok(ItemRef {
            args: self.all(last.args())?,
            ..item
        })
    }

    /// What precedes the name of a method in `module::<impl T>`.
    fn inherent_owner(&self, module: &[Segment], ty: &Ty) -> Option<String> {
        if let Ty::Adt(name, _) = ty {
            return Some(name.to_string());
        }
        if ty.is_abstract() || module.is_empty() {
            return Some(format!("<{}>", ty.key()));
        }
        // Only the standard library can give a primitive type methods. Another crate may re-export it.
        let is_std = |it: &Segment| is_standard(it.name().trim_matches('_'));
        match module.iter().rposition(is_std) {
            Some(krate) => Some(
                (module[krate + 1..].iter())
                    .fold("std".to_owned(), |path, it| path + "::" + it.name()),
            ),
            None => Some(self.locate(module, Namespace::Type).ok()??.name.to_string()),
        }
    }

    /// Whether any of these is a function or constant, and so no variant.
    fn is_free(&self, defs: &[DefId]) -> bool {
        (defs.iter()).any(|&id| !matches!(self.items[id].kind, DefKind::Variant))
    }

    fn is_panic_display(&self, defs: &[DefId]) -> bool {
        let is_it = |&id: &DefId| matches!(&self.items[id].kind, DefKind::Function(it) if it.is_panic_display);
        !defs.is_empty() && defs.iter().all(is_it)
    }

    /// Whether what precedes the name of an item may be a type, which it then belongs to.
    fn may_be_type(&self, owner: &[Segment]) -> bool {
        let Some(last) = owner.last().filter(|it| !it.name().starts_with('{')) else {
            return false;
        };
        let readings = self.readings(owner, Namespace::Type);
        readings.iter().any(|reading| match reading {
            Some(found) if !found.defs.is_empty() => {
                (found.defs.iter()).any(|&id| matches!(self.items[id].kind, DefKind::Adt(..)))
            }
            _ => !last.args().is_empty() || last.name().starts_with(char::is_uppercase),
        })
    }
}

/// Whether a type mentions a lifetime of a `for<..>`. Such lifetimes are not erased: they make it
/// another type.
fn binds_lifetime(text: &str) -> bool {
    text.contains("'^")
}
