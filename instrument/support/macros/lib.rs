//! The attributes that edit a function after its dialect has expanded it.
//!
//! They know what each dialect's expansion looks like, and nothing about flavours: the code to put
//! round a check arrives as a template. They work on bare tokens, so that this crate builds in a
//! moment and adds little to the user's build.

// Before Rust 1.88, a token's line and column are unstable.
#![allow(unexpected_cfgs)]
#![cfg_attr(unstable, feature(proc_macro_span))]

extern crate proc_macro;

mod expansion;
mod function;
mod quantifiers;
mod request;
mod tokens;
mod wrap;

use proc_macro::{Delimiter, Group, Punct, Spacing, TokenStream, TokenTree};

use function::Function;
use request::Request;
use tokens::{children, is_word, trees, with_children};

/// Edits a function. Its arguments are those of [`Request`].
#[proc_macro_attribute]
pub fn rewrite(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let request = Request::parse(arguments);
    let Some(mut function) = Function::parse(item.clone()) else {
        return item;
    };
    let wrapped = wrap::checks(&function.statements, &request);
    let exposed = request
        .expose
        .then(|| expansion::expose_helpers(wrapped.as_ref().unwrap_or(&function.statements)));
    match exposed.flatten().or(wrapped) {
        Some(statements) => function.statements = statements,
        // Putting an item together again can lose the grouping of a macro's `$expression`.
        None if request.prologue.is_empty() && request.entry.is_none() => return item,
        None => {}
    }
    function.statements.splice(..0, request.prologue);
    match request.entry {
        Some(entry) => function.behind(entry),
        None => function.into_tokens(),
    }
}

/// Gives attributes to the methods of a trait, after a dialect has split each in two.
/// Its arguments are, for each method: `"NAME" LINE { ATTRIBUTE }`.
#[proc_macro_attribute]
pub fn members(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut item = trees(item);
    let Some(TokenTree::Group(body)) = item.last_mut() else {
        return item.into_iter().collect();
    };
    let mut members = trees(body.stream());
    for request in trees(arguments).chunks_exact(3) {
        let (name, line) = (request[0].to_string(), request[1].to_string());
        let Some(keyword) = members.windows(2).position(|pair| {
            is_word(pair.first(), "fn")
                && pair[1].to_string().trim_start_matches("r#") == name.trim_matches('"')
                && pair[1].span().line().to_string() == line
        }) else {
            continue;
        };
        let is_qualifier =
            |token: &&TokenTree| matches!(token, TokenTree::Ident(_) | TokenTree::Literal(_));
        let start = keyword
            - members[..keyword]
                .iter()
                .rev()
                .take_while(is_qualifier)
                .count();
        let content = children(&request[2]).into_iter().collect();
        let attribute = [
            Punct::new('#', Spacing::Alone).into(),
            Group::new(Delimiter::Bracket, content).into(),
        ];
        members.splice(start..start, attribute);
    }
    *body = with_children(body, members);
    item.into_iter().collect()
}
