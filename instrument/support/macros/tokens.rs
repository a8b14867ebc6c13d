//! Small tests and edits of token trees.

use proc_macro::{Delimiter, Group, TokenStream, TokenTree};

pub fn trees(stream: TokenStream) -> Vec<TokenTree> {
    stream.into_iter().collect()
}

/// Tokens for code that is written in this crate.
pub fn code(text: &str) -> Vec<TokenTree> {
    trees(text.parse().expect("our own code is well formed"))
}

/// What a group holds. Any other token holds nothing.
pub fn children(token: &TokenTree) -> Vec<TokenTree> {
    match token {
        TokenTree::Group(group) => trees(group.stream()),
        _ => Vec::new(),
    }
}

/// What a group holds, if it has this delimiter.
pub fn inside(token: Option<&TokenTree>, delimiter: Delimiter) -> Option<Vec<TokenTree>> {
    match token? {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(trees(group.stream())),
        _ => None,
    }
}

/// The same brackets, in the same place, round other tokens.
pub fn with_children(group: &Group, children: Vec<TokenTree>) -> Group {
    let mut result = Group::new(group.delimiter(), children.into_iter().collect());
    result.set_span(group.span());
    result
}

pub fn is_word(token: Option<&TokenTree>, word: &str) -> bool {
    matches!(token, Some(TokenTree::Ident(ident)) if ident.to_string() == word)
}

pub fn is_punct(token: Option<&TokenTree>, character: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == character)
}

/// Whether the first three tokens are `NAME!(..)`.
pub fn starts_macro_call(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [TokenTree::Ident(_), _, TokenTree::Group(_), ..])
        && is_punct(tokens.get(1), '!')
        && !is_word(tokens.first(), "if")
}

/// What follows a run of words and single marks, written with spaces between them.
pub fn after<'a>(mut tokens: &'a [TokenTree], pattern: &str) -> Option<&'a [TokenTree]> {
    for part in pattern.split(' ') {
        let (first, rest) = tokens.split_first()?;
        let matches = match first {
            TokenTree::Punct(punct) => part.chars().eq([punct.as_char()]),
            _ => is_word(Some(first), part),
        };
        tokens = matches.then_some(rest)?;
    }
    Some(tokens)
}

/// Puts tokens in place of each word for which `value` has some.
pub fn fill(
    template: &[TokenTree],
    value: &dyn Fn(&str) -> Option<Vec<TokenTree>>,
) -> Vec<TokenTree> {
    let mut filled = Vec::with_capacity(template.len());
    for token in template {
        match token {
            TokenTree::Group(group) => {
                filled.push(with_children(group, fill(&children(token), value)).into());
            }
            TokenTree::Ident(word) => match value(&word.to_string()) {
                Some(tokens) => filled.extend(tokens),
                None => filled.push(token.clone()),
            },
            _ => filled.push(token.clone()),
        }
    }
    filled
}

/// Given the tokens from some point on, says how many of them to replace, and with what.
pub type Replacer<'a> = dyn FnMut(&[TokenTree]) -> Option<(usize, Vec<TokenTree>)> + 'a;

/// Offers `replacer` every position at every depth, in order, and returns the tokens if it changed any.
pub fn replace(tokens: &[TokenTree], replacer: &mut Replacer) -> Option<Vec<TokenTree>> {
    let mut result = Vec::with_capacity(tokens.len());
    let (mut rest, mut changed) = (tokens, false);
    while let Some(first) = rest.first() {
        let replacement = replacer(rest).or_else(|| match first {
            TokenTree::Group(group) => {
                let inner = replace(&children(first), replacer)?;
                Some((1, vec![with_children(group, inner).into()]))
            }
            _ => None,
        });
        changed |= replacement.is_some();
        let (length, tokens) = replacement.unwrap_or_else(|| (1, vec![first.clone()]));
        result.extend(tokens);
        rest = &rest[length..];
    }
    changed.then_some(result)
}

/// Puts tokens in place of the words that are listed.
pub fn fill_with(template: &[TokenTree], values: &[(&str, &[TokenTree])]) -> Vec<TokenTree> {
    fill(template, &|word| {
        Some(values.iter().find(|(name, _)| *name == word)?.1.to_vec())
    })
}
