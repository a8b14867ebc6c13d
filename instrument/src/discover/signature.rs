//! What guards and hidden entries need to know of a function's signature and its `impl`.

use proc_macro2::TokenTree;
use quote::{ToTokens, format_ident, quote};
use syn::visit::Visit;
use syn::{
    Block, FnArg, GenericParam, Generics, ImplItem, ItemImpl, Pat, Signature, Type, Visibility,
};

use super::names::Names;
use super::paths::{last_name, names_in};
use crate::dialect::asserts::Assert;
use crate::layout::{Entry, Home, TraitImpl};
use crate::tokens;

/// Traits whose methods, unlike those of `Index`, are not declared `#[track_caller]`.
const PLAIN_STANDARD_TRAITS: [&str; 14] = [
    "AsMut",
    "AsRef",
    "BufRead",
    "Clone",
    "Default",
    "Extend",
    "From",
    "FromStr",
    "IntoIterator",
    "Iterator",
    "Read",
    "Seek",
    "TryFrom",
    "Write",
];

/// The name of each parameter that is a plain binding.
pub fn parameters(signature: &Signature) -> Result<Vec<Option<String>>, String> {
    require_plain(signature)?;
    let name = |input: &FnArg| match input {
        FnArg::Receiver(_) => Some("self".to_owned()),
        FnArg::Typed(typed) => match &*typed.pat {
            Pat::Ident(binding) if binding.by_ref.is_none() && binding.subpat.is_none() => {
                Some(binding.ident.to_string())
            }
            _ => None,
        },
    };
    Ok(signature.inputs.iter().map(name).collect())
}

/// A forwarder with the same type. It moves each argument on whole, so that the hidden entry's
/// own patterns drop them in the order that they always had.
pub fn entry(visibility: &Visibility, signature: &Signature, home: Home) -> Result<Entry, String> {
    require_plain(signature)?;
    if signature.abi.is_some() {
        return Err("it has a foreign ABI".to_owned());
    }
    let mut forwarder = signature.clone();
    let mut arguments = Vec::new();
    for (index, input) in forwarder.inputs.iter_mut().enumerate() {
        arguments.push(match input {
            FnArg::Receiver(_) => "self".to_owned(),
            FnArg::Typed(typed) => {
                let name = format_ident!("__contract_prof_argument_{index}");
                *typed.pat = Pat::Verbatim(name.to_token_stream());
                name.to_string()
            }
        });
    }
    let Signature {
        constness,
        unsafety,
        generics,
        output,
        ..
    } = signature;
    let (inputs, bounds) = (forwarder.inputs.iter(), &generics.where_clause);
    Ok(Entry {
        visibility: one_line(visibility)?,
        qualifiers: one_line(quote!(#constness #unsafety fn))?,
        name: signature.ident.to_string(),
        generics: one_line(generics)?,
        parameters: one_line(quote!(#(#inputs,)*))?,
        result: one_line(quote!(#output #bounds))?,
        returns_opaque: tokens::has_word(&tokens::trees(output.to_token_stream()), |it| {
            it == "impl"
        }),
        turbofish: format!(
            "::<{}>",
            explicit_parameters(&signature.generics).join(", ")
        ),
        arguments,
        is_unsafe: signature.unsafety.is_some(),
        home,
    })
}

/// Whether a method of a trait's `impl` would mean the same in an inherent one.
pub fn can_leave_trait(
    signature: &Signature,
    body: Option<&Block>,
    home: &TraitImpl,
) -> Result<(), String> {
    let names_associated_type = |body| {
        let mut values = SelfValues(Vec::new());
        values.visit_block(body);
        values.0.iter().any(|it| home.associated_types.contains(it))
    };
    let parameters = tokens::trees(signature.inputs.to_token_stream());
    if signature.generics.type_params().next().is_some()
        || tokens::has_word(&parameters, |it| it == "impl")
    {
        Err("the trait's bounds on its parameters may decide the type of an argument".to_owned())
    } else if may_hold_items(&tokens::trees(body.to_token_stream())) {
        Err(
            "it holds items, or a macro that may, for which the trait would come into scope"
                .to_owned(),
        )
    } else if body.is_some_and(names_associated_type) {
        Err("it uses a value that is named like an associated type".to_owned())
    } else {
        Ok(())
    }
}

fn may_hold_items(code: &[TokenTree]) -> bool {
    /// The standard macros that declare nothing which could name a method.
    const PLAIN_MACROS: &str = "cfg dbg eprint eprintln format format_args matches panic print \
        println todo unimplemented unreachable vec write writeln";
    let is_plain =
        |name: &str| tokens::is_among(name, PLAIN_MACROS) || Assert::named(name).is_some();
    code.iter().enumerate().any(|(at, token)| match token {
        TokenTree::Group(group) => may_hold_items(&tokens::trees(group.stream())),
        TokenTree::Ident(word) => {
            tokens::introduces_code(&word.to_string())
                || tokens::macro_call(code, at).is_some_and(|(name, _)| !is_plain(&name))
        }
        _ => false,
    })
}

/// The names of the expressions and patterns that are written `Self::Name`.
struct SelfValues(Vec<String>);

impl Visit<'_> for SelfValues {
    fn visit_expr_path(&mut self, value: &syn::ExprPath) {
        if let [owner, name] = &names_in(&value.path)[..]
            && owner == "Self"
        {
            self.0.push(name.clone());
        }
        syn::visit::visit_expr_path(self, value);
    }
}

fn require_plain(signature: &Signature) -> Result<(), String> {
    let has_attributes = |input: &FnArg| match input {
        FnArg::Receiver(receiver) => !receiver.attrs.is_empty(),
        FnArg::Typed(typed) => !typed.attrs.is_empty(),
    };
    if signature.asyncness.is_some() {
        Err("it is `async`".to_owned())
    } else if signature.inputs.iter().any(has_attributes) {
        Err("one of its parameters has an attribute".to_owned())
    } else {
        Ok(())
    }
}

/// A method of a trait's `impl` gets its hidden entry in an inherent `impl` of the same type.
pub fn home(item: &ItemImpl, names: &Names, file: &str, edition: u16) -> Result<Home, String> {
    let Some((_, path, _)) = &item.trait_ else {
        return Ok(Home::InherentImpl);
    };
    let name = last_name(path);
    let segments: Vec<_> = path
        .segments
        .iter()
        .map(|segment| segment.ident.to_string())
        .collect();
    let is_declared_here =
        segments.len() == 1 && names.traits.get(&name).is_some_and(|it| it.contains(file));
    let is_known =
        names.traits.contains_key(&name) || PLAIN_STANDARD_TRAITS.contains(&name.as_str());
    // The name may also stand for another trait than the one that is known by it.
    let is_ambiguous = names.aliases.0.contains_key(&name)
        || name.starts_with("Index")
        || names.has_nameless_tracking_trait
        || names.origins.may_be_foreign(&segments, is_declared_here);
    if !is_known || is_ambiguous || names.tracking_traits.contains(&name) {
        return Err(format!(
            "`{name}` is not the workspace's, or may give its methods `#[track_caller]`"
        ));
    }
    let self_type = &item.self_ty;
    if !matches!(&**self_type, Type::Path(own) if names.types.contains(&last_name(&own.path))) {
        return Err("its type is not the workspace's, so no method can be added to it".to_owned());
    }
    if !explicit_parameters(&item.generics).is_empty() {
        return Err("the trait's bounds may decide the parameters of its `impl`".to_owned());
    }
    let (generics, _, bounds) = item.generics.split_for_impl();
    let start = match segments[0].as_str() {
        _ if path.leading_colon.is_some() => "::",
        "crate" | "self" | "super" => "",
        _ if edition == 2015 => "self::",
        _ => "",
    };
    let associated_type = |item: &ImplItem| match item {
        ImplItem::Type(alias) => Some(alias.ident.to_string()),
        _ => None,
    };
    Ok(Home::TraitImpl(Box::new(TraitImpl {
        header: one_line(quote!(impl #generics #self_type #bounds))?,
        path: one_line(path)?,
        import: format!("{start}{}", segments.join("::")),
        name,
        associated_types: item.items.iter().filter_map(associated_type).collect(),
    })))
}

/// `Type`, or `<Type as Trait>`.
pub fn impl_name(item: &ItemImpl) -> String {
    let own = match &*item.self_ty {
        Type::Path(own) => last_name(&own.path),
        other => tokens::text(&tokens::trees(other.to_token_stream())),
    };
    match &item.trait_ {
        Some((_, path, _)) => format!("<{own} as {}>", last_name(path)),
        None => own,
    }
}

/// The type and const parameters.
fn explicit_parameters(generics: &Generics) -> Vec<String> {
    let name = |parameter: &GenericParam| match parameter {
        GenericParam::Type(parameter) => Some(parameter.ident.to_string()),
        GenericParam::Const(parameter) => Some(parameter.ident.to_string()),
        GenericParam::Lifetime(_) => None,
    };
    generics.params.iter().filter_map(name).collect()
}

fn one_line(code: impl ToTokens) -> Result<String, String> {
    let text = code.into_token_stream().to_string();
    if text.contains('\n') {
        Err("its signature holds a line break in a literal".to_owned())
    } else {
        Ok(text)
    }
}
