//! What the header of each kind of item says.

use proc_macro2::{Delimiter, Group, TokenTree};
use quote::{ToTokens, quote};
use rustc_hash::FxHashSet;
use syn::visit::Visit;

use super::items::*;
use super::split::{RawItem, group, is_word, tokens_of};
use super::written::{Generics, Parameter, Written, WrittenPath, name_of};
use crate::Name;

/// Attributes that do not let anything use an item behind the program's back.
const INERT_ATTRIBUTES: &str = "allow automatically_derived cfg cfg_attr cold coverage deny \
    deprecated doc expect forbid inline must_use rustfmt clippy target_feature track_caller warn";

fn is_exported(item: &RawItem) -> bool {
    let is_inert = |attribute: &Group| {
        let name = attribute.stream().into_iter().next();
        INERT_ATTRIBUTES
            .split(' ')
            .any(|it| is_word(name.as_ref(), it))
    };
    !item.attributes.iter().all(is_inert)
}

/// The attributes of an item that may change what it does, a line for each.
pub fn telling_attributes(item: &RawItem) -> String {
    let tells = |attribute: &&Group| {
        let name = attribute.stream().into_iter().next();
        let is = |word| is_word(name.as_ref(), word);
        is("track_caller") || !INERT_ATTRIBUTES.split(' ').any(is)
    };
    let telling = item.attributes.iter().filter(tells);
    telling.map(|it| format!("{}\n", it.stream())).collect()
}

pub fn function(item: &RawItem) -> (Function, Generics) {
    let rest = item.header[2..].iter();
    let signature = syn::parse2::<syn::Signature>(quote!(fn name #(#rest)*)).ok();
    let mut generics = generics_of(signature.as_ref().map(|it| &it.generics));
    for input in signature.iter().flat_map(|signature| &signature.inputs) {
        ImplArguments(&mut generics).visit_fn_arg(input);
    }
    let receiver = signature.as_ref().and_then(syn::Signature::receiver);
    let mut attributes = item
        .attributes
        .iter()
        .map(|it| it.stream().into_iter().next());
    let is_panic_display = attributes.any(|name| is_word(name.as_ref(), "rustc_const_panic_str"));
    let function = Function {
        has_body: !item.body.is_empty(),
        receiver: receiver
            .filter(|receiver| receiver.colon_token.is_none())
            .map(|it| {
                it.reference
                    .as_ref()
                    .map_or(Receiver::Value, |_| Receiver::Reference)
            }),
        is_exported: !is_panic_display && is_exported(item),
        is_panic_display,
    };
    (function, generics)
}

pub fn constant(item: &RawItem) -> Constant {
    let is_colon = |it: &&TokenTree| matches!(it, TokenTree::Punct(it) if it.as_char() == ':');
    let ty = item.header.iter().skip_while(|it| !is_colon(it)).skip(1);
    let literal = match item.body {
        [TokenTree::Literal(literal)] => syn::parse2(literal.to_token_stream()).ok(),
        _ => None,
    };
    Constant {
        has_body: !item.body.is_empty(),
        is_exported: is_exported(item),
        ty: syn::parse2(ty.cloned().collect())
            .ok()
            .map(|ty| Written::of(&ty)),
        literal: match &literal {
            Some(syn::Lit::Int(value)) => value.base10_parse().ok(),
            _ => None,
        },
        text: match &literal {
            Some(syn::Lit::Str(text)) => Some(text.value().into_bytes()),
            Some(syn::Lit::ByteStr(bytes)) => Some(bytes.value()),
            Some(syn::Lit::CStr(text)) => Some(text.value().into_bytes()),
            _ => None,
        },
    }
}

pub fn variants(
    adt: &syn::DeriveInput,
    visibility: impl Fn(&[TokenTree]) -> Visibility,
) -> Vec<WrittenVariant> {
    let variant = |name, discriminant, fields: Vec<&syn::Field>| {
        let field = |(index, field): (usize, &syn::Field)| {
            let written: Vec<_> = field.vis.to_token_stream().into_iter().collect();
            let is_enum = matches!(adt.data, syn::Data::Enum(_));
            (
                field
                    .ident
                    .as_ref()
                    .map_or_else(|| index.to_string().into(), name_of),
                Written::of(&field.ty),
                visibility(&written).filter(|_| !is_enum),
            )
        };
        WrittenVariant {
            name: name_of(name),
            discriminant,
            fields: fields.into_iter().enumerate().map(field).collect(),
        }
    };
    match &adt.data {
        syn::Data::Struct(it) => vec![variant(&adt.ident, Some(0), it.fields.iter().collect())],
        syn::Data::Union(it) => {
            vec![variant(&adt.ident, None, it.fields.named.iter().collect())]
        }
        syn::Data::Enum(it) => {
            let mut next = Some(0);
            let variants = it.variants.iter().map(|it| {
                let value = it.discriminant.as_ref().map_or(next, |(_, it)| integer(it));
                next = value.and_then(|value| value.checked_add(1));
                variant(&it.ident, value, it.fields.iter().collect())
            });
            variants.collect()
        }
    }
}

pub fn generics_of(parsed: Option<&syn::Generics>) -> Generics {
    parsed.map_or_else(Generics::unknown, Generics::of)
}

pub fn impl_header(parsed: Option<&syn::ItemImpl>) -> Impl {
    let Some(parsed) = parsed else {
        return Impl {
            self_ty: Written::Other(String::new()),
            of_trait: Some(WrittenPath::default()),
            label: "<impl>".to_owned(),
            is_tentative: true,
        };
    };
    let last = |path: &syn::Path| path.segments.last().map(|last| last.ident.to_string());
    let ty = match &*parsed.self_ty {
        syn::Type::Path(ty) => last(&ty.path).unwrap_or_default(),
        other => other.to_token_stream().to_string(),
    };
    let of_trait = parsed.trait_.as_ref();
    Impl {
        self_ty: Written::of(&parsed.self_ty),
        of_trait: of_trait.map(|(_, path, _)| WrittenPath::of(path)),
        label: match of_trait.and_then(|(_, path, _)| last(path)) {
            Some(name) => format!("<{ty} as {name}>"),
            None => ty,
        },
        is_tentative: of_trait.is_some_and(|(negation, ..)| negation.is_some()),
    }
}

/// Adds a parameter for each `impl Trait` argument.
struct ImplArguments<'a>(&'a mut Generics);

impl Visit<'_> for ImplArguments<'_> {
    fn visit_type_impl_trait(&mut self, ty: &syn::TypeImplTrait) {
        let name = format!("impl#{}", self.0.parameters.len());
        self.0.parameters.push(Parameter::implicit(&name));
        self.0.bound(&Written::named(&name), &ty.bounds);
        syn::visit::visit_type_impl_trait(self, ty);
    }
}

fn integer(expr: &syn::Expr) -> Option<i128> {
    match expr {
        syn::Expr::Unary(it) if matches!(it.op, syn::UnOp::Neg(_)) => {
            integer(&it.expr)?.checked_neg()
        }
        _ => match Written::value(expr) {
            Written::Value(value) => value.try_into().ok(),
            _ => None,
        },
    }
}

/// The words in the arguments of each `global_asm!` among some tokens, however deep.
pub fn assembly_words(tokens: &[TokenTree], is_inside: bool, words: &mut FxHashSet<Name>) {
    for (at, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Group(group) => {
                let called = at.checked_sub(2).and_then(|at| tokens.get(at));
                let is_call = is_word(called, "global_asm");
                words.extend(is_call.then(|| "global_asm".into()));
                assembly_words(&tokens_of(group), is_inside || is_call, words);
            }
            TokenTree::Ident(word) if is_inside => drop(words.insert(name_of(word))),
            _ => {}
        }
    }
}

pub fn mentions_unsafe(tokens: &[TokenTree]) -> bool {
    tokens.iter().any(|token| match token {
        TokenTree::Group(group) => mentions_unsafe(&tokens_of(group)),
        _ => is_word(Some(token), "unsafe"),
    })
}

/// The names in `doc(alias = "…")` or `doc(alias("…", "…"))`.
pub fn aliases(attribute: &Group) -> Vec<Name> {
    let tokens = tokens_of(attribute);
    let list = group(tokens.get(1), Delimiter::Parenthesis).map_or_else(Vec::new, tokens_of);
    if !is_word(tokens.first(), "doc") || !is_word(list.first(), "alias") {
        return Vec::new();
    }
    let list = group(list.get(1), Delimiter::Parenthesis).map_or_else(|| list.clone(), tokens_of);
    let literals = list
        .into_iter()
        .filter_map(|it| syn::parse2::<syn::LitStr>(it.into()).ok());
    literals.map(|literal| literal.value().into()).collect()
}
