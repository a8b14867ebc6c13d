//! Where the parts of a call lie.

use quote::ToTokens;
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::token::{Comma, Paren};
use syn::{Expr, ExprCall, ExprMethodCall, Ident};

use crate::layout::{Callee, Nesting, SitePlace};
use crate::tokens::{range, start, trees};

pub fn by_method(call: &ExprMethodCall) -> SitePlace {
    place(&call.method, Callee::Method, &call.paren_token, &call.args)
}

/// Gives nothing for a call of any other expression than a path.
pub fn by_path(call: &ExprCall) -> Option<(&Ident, SitePlace)> {
    let Expr::Path(callee) = &*call.func else {
        return None;
    };
    let mut names = callee
        .path
        .segments
        .iter()
        .rev()
        .map(|segment| &segment.ident);
    let name = names.next()?;
    let tokens = trees(callee.to_token_stream());
    let qualifier = callee.qself.as_ref();
    let callee = Callee::Path {
        range: range(&tokens),
        parent: names
            .next()
            .filter(|_| qualifier.is_none())
            .map(|parent| parent.unraw().to_string()),
        cast: qualifier.and_then(|qualifier| {
            Some(start(qualifier.as_token?.span)..start(qualifier.gt_token.span))
        }),
        is_cast_generic: qualifier.is_some_and(|qualifier| {
            (callee.path.segments.iter().take(qualifier.position)).any(|it| !it.arguments.is_none())
        }),
    };
    Some((name, place(name, callee, &call.paren_token, &call.args)))
}

fn place(
    name: &Ident,
    callee: Callee,
    parentheses: &Paren,
    arguments: &Punctuated<Expr, Comma>,
) -> SitePlace {
    SitePlace {
        name: name.unraw().to_string(),
        name_range: name.span().byte_range(),
        callee,
        arguments_end: start(parentheses.span.close()),
        needs_comma: !arguments.empty_or_trailing(),
        nesting: Nesting::default(),
    }
}
