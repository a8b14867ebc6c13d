//! A function, taken apart just enough to rename it and to edit its body.

use proc_macro::{Delimiter, Group, TokenStream, TokenTree};

use crate::request::Entry;
use crate::tokens::{
    after, children, code, fill_with, inside, is_punct, is_word, replace, starts_macro_call, trees,
    with_children,
};

pub struct Function {
    attributes: Vec<TokenTree>,
    visibility: Vec<TokenTree>,
    signature: Vec<TokenTree>,
    braces: Group,
    inner_attributes: Vec<TokenTree>,
    pub statements: Vec<TokenTree>,
}

impl Function {
    /// Gives nothing for a function without a body.
    pub fn parse(item: TokenStream) -> Option<Self> {
        let mut signature = trees(item);
        let mut statements = inside(signature.last(), Delimiter::Brace)?;
        let Some(TokenTree::Group(braces)) = signature.pop() else {
            return None;
        };
        let attributes = take_attributes(&mut signature, 2);
        let visibility = match after(&signature, "pub") {
            Some(rest) => 1 + usize::from(inside(rest.first(), Delimiter::Parenthesis).is_some()),
            None => 0,
        };
        Some(Self {
            attributes,
            visibility: signature.drain(..visibility).collect(),
            signature,
            braces,
            inner_attributes: take_attributes(&mut statements, 3),
            statements,
        })
    }

    pub fn into_tokens(self) -> TokenStream {
        let definition = self.definition();
        [self.attributes, self.visibility, definition]
            .into_iter()
            .flatten()
            .collect()
    }

    /// The function under its hidden name, with the forwarder that keeps its own.
    pub fn behind(mut self, mut entry: Entry) -> TokenStream {
        // Called through a pointer, a `#[track_caller]` function takes its own start for the caller.
        let start = (self.visibility.first().unwrap_or(&self.signature[0])).span();
        for token in &mut entry.template {
            token.set_span(token.span().located_at(start));
        }
        let keyword = self
            .signature
            .iter()
            .position(|token| is_word(Some(token), "fn"));
        let name = keyword.expect("the item is a function") + 1;
        self.signature[name] = entry.name.clone();
        add_parameters(&mut self.signature[name..], &entry.parameters);
        let attributes = self.attributes.chunks_exact(2);
        let common = attributes.filter(|attribute| {
            let name = children(&attribute[1]);
            !is_word(name.first(), "inline") && !is_word(name.first(), "cold")
        });
        let values: [(_, &[_]); 3] = [
            ("__attributes", &self.attributes),
            (
                "__common_attributes",
                &Vec::from_iter(common.flatten().cloned()),
            ),
            ("__function", &self.definition()),
        ];
        let filled = fill_with(&entry.template, &values);
        qualify_associated_types(filled, &entry)
            .into_iter()
            .collect()
    }

    fn definition(&self) -> Vec<TokenTree> {
        let body = with_children(
            &self.braces,
            [&self.inner_attributes[..], &self.statements].concat(),
        );
        [&self.signature[..], &[body.into()]].concat()
    }
}

/// Removes leading attributes, which have two tokens if outer and three if inner.
fn take_attributes(tokens: &mut Vec<TokenTree>, length: usize) -> Vec<TokenTree> {
    let is_attribute = |chunk: &&[TokenTree]| {
        is_punct(chunk.first(), '#') && is_punct(chunk.get(1), '!') == (length == 3)
    };
    let count = tokens.chunks_exact(length).take_while(is_attribute).count();
    tokens.drain(..count * length).collect()
}

/// The parameters are the first parentheses outside the generics, which can hold `Fn(A) -> B`.
fn add_parameters(signature: &mut [TokenTree], added: &[TokenTree]) {
    let mut depth = 0;
    for index in 1..signature.len() {
        match &signature[index] {
            TokenTree::Punct(punct) if punct.as_char() == '<' => depth += 1,
            TokenTree::Punct(punct)
                if punct.as_char() == '>' && !is_punct(signature.get(index - 1), '-') =>
            {
                depth -= 1
            }
            token @ TokenTree::Group(group) if depth == 0 => {
                let mut parameters = children(token);
                if !parameters.is_empty() && !is_punct(parameters.last(), ',') {
                    parameters.extend(code(","));
                }
                parameters.extend_from_slice(added);
                signature[index] = with_children(group, parameters).into();
                return;
            }
            _ => {}
        }
    }
}

/// Turns `Self::Item` into `<Self as Trait>::Item`, except where a macro might quote it.
fn qualify_associated_types(tokens: Vec<TokenTree>, entry: &Entry) -> Vec<TokenTree> {
    if entry.associated_types.is_empty() {
        return tokens;
    }
    let qualified = [code("<Self as"), entry.left_trait.clone(), code(">")].concat();
    replace(&tokens, &mut |tokens| {
        if starts_macro_call(tokens) {
            return Some((3, tokens[..3].to_vec()));
        }
        let name = after(tokens, "Self : :")?.first()?.to_string();
        entry
            .associated_types
            .contains(&name)
            .then(|| (1, qualified.clone()))
    })
    .unwrap_or(tokens)
}
