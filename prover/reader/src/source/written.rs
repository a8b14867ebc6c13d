//! Types and generics as the source writes them, before their names are resolved.

use quote::ToTokens;
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;

use crate::Name;

/// A type or const argument.
#[derive(Clone, Debug, Hash)]
pub enum Written {
    Path(WrittenPath),
    /// `<T as Trait>::Name`.
    Projection(Box<Written>, WrittenPath, Name),
    Shared(Box<Written>),
    Unique(Box<Written>),
    Raw(Box<Written>, bool),
    Slice(Box<Written>),
    Array(Box<Written>, Box<Written>),
    Tuple(Vec<Written>),
    Never,
    Value(u128),
    FnPointer(String),
    Dyn(String),
    Other(String),
}

#[derive(Clone, Debug, Default, Hash)]
pub struct WrittenPath {
    /// Whether it starts with `::`.
    pub is_global: bool,
    pub segments: Vec<Name>,
    pub args: Vec<Written>,
    /// `Item = T`.
    pub bindings: Vec<(Name, Written)>,
}

#[derive(Default, Hash)]
pub struct Generics {
    /// Without lifetimes. A trait's start with `Self`, and a function's end with one
    /// `impl#n` for each `impl Trait` argument.
    pub parameters: Vec<Parameter>,
    pub bounds: Vec<(Written, WrittenPath)>,
    /// Whether they could not be read.
    pub is_unknown: bool,
}

#[derive(Hash)]
pub struct Parameter {
    pub name: Name,
    pub default: Option<Written>,
    /// The type of a const parameter.
    pub ty: Option<Written>,
    pub is_sized: bool,
}

pub fn name_of(ident: &syn::Ident) -> Name {
    ident.unraw().to_string().into()
}

impl Written {
    pub fn named(name: &str) -> Written {
        Written::Path(WrittenPath {
            segments: vec![name.into()],
            ..WrittenPath::default()
        })
    }

    fn other(tokens: impl ToTokens) -> Written {
        Written::Other(tokens.to_token_stream().to_string())
    }

    pub fn of(ty: &syn::Type) -> Written {
        let boxed = |ty| Box::new(Written::of(ty));
        match ty {
            syn::Type::Paren(inner) => Written::of(&inner.elem),
            syn::Type::Reference(to) if to.mutability.is_some() => Written::Unique(boxed(&to.elem)),
            syn::Type::Reference(to) => Written::Shared(boxed(&to.elem)),
            syn::Type::Ptr(to) => Written::Raw(boxed(&to.elem), to.mutability.is_some()),
            syn::Type::Slice(of) => Written::Slice(boxed(&of.elem)),
            syn::Type::Array(of) => Written::Array(boxed(&of.elem), Written::value(&of.len).into()),
            syn::Type::Tuple(of) => Written::Tuple(of.elems.iter().map(Written::of).collect()),
            syn::Type::Never(_) => Written::Never,
            syn::Type::BareFn(_) => Written::FnPointer(ty.to_token_stream().to_string()),
            syn::Type::TraitObject(_) => Written::Dyn(ty.to_token_stream().to_string()),
            syn::Type::Path(path) => Written::path(path).unwrap_or_else(|| Written::other(ty)),
            _ => Written::other(ty),
        }
    }

    fn path(ty: &syn::TypePath) -> Option<Written> {
        let Some(qself) = &ty.qself else {
            let mut leading = ty.path.segments.iter().rev().skip(1);
            let is_plain = leading.all(|segment| segment.arguments.is_none());
            return is_plain.then(|| Written::Path(WrittenPath::of(&ty.path)));
        };
        let mut of_trait = ty.path.clone();
        let last = of_trait.segments.pop()?.into_value();
        let is_plain = qself.position == of_trait.segments.len() && last.arguments.is_none();
        (is_plain && qself.position > 0).then(|| {
            let self_ty = Written::of(&qself.ty).into();
            Written::Projection(self_ty, WrittenPath::of(&of_trait), name_of(&last.ident))
        })
    }

    pub fn value(expr: &syn::Expr) -> Written {
        let value = match expr {
            syn::Expr::Path(path) if path.qself.is_none() => {
                return Written::Path(WrittenPath::of(&path.path));
            }
            syn::Expr::Block(block) => match &block.block.stmts[..] {
                [syn::Stmt::Expr(inner, None)] => return Written::value(inner),
                _ => None,
            },
            syn::Expr::Lit(literal) => match &literal.lit {
                syn::Lit::Int(int) => int.base10_parse().ok(),
                syn::Lit::Bool(flag) => Some(flag.value.into()),
                syn::Lit::Char(letter) => Some(letter.value().into()),
                syn::Lit::Byte(byte) => Some(byte.value().into()),
                _ => None,
            },
            _ => None,
        };
        value.map_or_else(|| Written::other(expr), Written::Value)
    }
}

/// The name under which the `R` of `Fn(..) -> R` is bound.
pub const CALL_RESULT: &str = "->";

impl WrittenPath {
    pub fn of(path: &syn::Path) -> WrittenPath {
        let names = path.segments.iter().map(|segment| name_of(&segment.ident));
        let mut written = WrittenPath {
            is_global: path.leading_colon.is_some(),
            segments: names.collect(),
            ..WrittenPath::default()
        };
        match path.segments.last().map(|last| &last.arguments) {
            Some(syn::PathArguments::AngleBracketed(list)) => {
                list.args.iter().for_each(|arg| written.push(arg));
            }
            Some(syn::PathArguments::Parenthesized(list)) => {
                written.args.push(Written::other(list));
                if let syn::ReturnType::Type(_, result) = &list.output {
                    written
                        .bindings
                        .push((CALL_RESULT.into(), Written::of(result)));
                }
            }
            _ => {}
        }
        written
    }

    fn push(&mut self, argument: &syn::GenericArgument) {
        match argument {
            syn::GenericArgument::Lifetime(_) => {}
            syn::GenericArgument::Type(ty) => self.args.push(Written::of(ty)),
            syn::GenericArgument::Const(expr) => self.args.push(Written::value(expr)),
            syn::GenericArgument::AssocType(binding) => {
                let binding = (name_of(&binding.ident), Written::of(&binding.ty));
                self.bindings.push(binding);
            }
            // A binding of no associated type, so that the bound is never confirmed.
            other => self.bindings.push(("".into(), Written::other(other))),
        }
    }
}

impl Parameter {
    pub fn implicit(name: &str) -> Parameter {
        Parameter {
            name: name.into(),
            default: None,
            ty: None,
            is_sized: false,
        }
    }
}

impl Generics {
    pub fn unknown() -> Generics {
        Generics {
            is_unknown: true,
            ..Generics::default()
        }
    }

    pub fn of(written: &syn::Generics) -> Generics {
        let mut generics = Generics::default();
        for parameter in &written.params {
            match parameter {
                syn::GenericParam::Lifetime(_) => {}
                syn::GenericParam::Type(ty) => {
                    let name = name_of(&ty.ident);
                    generics.parameters.push(Parameter {
                        default: ty.default.as_ref().map(Written::of),
                        is_sized: true,
                        ..Parameter::implicit(&name)
                    });
                    generics.bound(&Written::named(&name), &ty.bounds);
                }
                syn::GenericParam::Const(constant) => generics.parameters.push(Parameter {
                    default: constant.default.as_ref().map(Written::value),
                    ty: Some(Written::of(&constant.ty)),
                    ..Parameter::implicit(&name_of(&constant.ident))
                }),
            }
        }
        for predicate in written.where_clause.iter().flat_map(|it| &it.predicates) {
            if let syn::WherePredicate::Type(predicate) = predicate {
                generics.bound(&Written::of(&predicate.bounded_ty), &predicate.bounds);
            }
        }
        generics
    }

    pub fn bound(
        &mut self,
        ty: &Written,
        bounds: &Punctuated<syn::TypeParamBound, syn::Token![+]>,
    ) {
        for bound in bounds {
            match (bound, ty) {
                (syn::TypeParamBound::Lifetime(_), _) => {}
                (syn::TypeParamBound::Trait(bound), Written::Path(path))
                    if matches!(bound.modifier, syn::TraitBoundModifier::Maybe(_)) =>
                {
                    for parameter in &mut self.parameters {
                        parameter.is_sized &= path.segments != [parameter.name.clone()];
                    }
                }
                (syn::TypeParamBound::Trait(bound), _) => {
                    self.bounds.push((ty.clone(), WrittenPath::of(&bound.path)));
                }
                _ => self.bounds.push((ty.clone(), WrittenPath::default())),
            }
        }
    }
}
