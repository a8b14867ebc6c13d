//! Cuts bare tokens into items and statements, without parsing them.

use proc_macro2::{Delimiter, Group, TokenTree};

use crate::attribute::Attribute;
use crate::tokens::{self, inside, is_punct, is_word, word};

/// Outer attributes, and what follows them up to a `;` or a block.
pub struct Statement<'a> {
    pub attributes: Vec<Attribute>,
    /// Whether the attributes are the enclosing item's. Then there are no tokens.
    pub inner: bool,
    pub tokens: &'a [TokenTree],
}

pub fn statements(mut rest: &[TokenTree]) -> impl Iterator<Item = Statement<'_>> {
    std::iter::from_fn(move || {
        if let Some((attribute, length)) = attribute(rest).filter(|_| is_punct(rest.get(1), '!')) {
            rest = &rest[length..];
            return Some(Statement {
                attributes: vec![attribute],
                inner: true,
                tokens: &[],
            });
        }
        rest.first()?;
        let mut attributes = Vec::new();
        while let Some((attribute, length)) = attribute(rest) {
            attributes.push(attribute);
            rest = &rest[length..];
        }
        let tokens;
        (tokens, rest) = rest.split_at(length(rest));
        Some(Statement {
            attributes,
            inner: false,
            tokens,
        })
    })
}

/// What follows any attributes.
pub fn without_attributes(mut tokens: &[TokenTree]) -> &[TokenTree] {
    while let Some((_, length)) = attribute(tokens) {
        tokens = &tokens[length..];
    }
    tokens
}

/// The right-hand side of each rule of a `macro_rules!`.
pub fn rule_bodies(rules: &[TokenTree]) -> impl Iterator<Item = &Group> {
    let arrows = rules
        .windows(3)
        .filter(|it| is_punct(it.first(), '=') && is_punct(it.get(1), '>'));
    arrows.filter_map(|rule| tokens::group(rule.last()))
}

/// `#[..]`, `#![..]` or `$(#[..])*`, and how many tokens it takes.
fn attribute(tokens: &[TokenTree]) -> Option<(Attribute, usize)> {
    let (content, length) = if is_punct(tokens.first(), '$') {
        inside(tokens.get(1), Delimiter::Parenthesis)
            .filter(|repeated| repeated.len() == 2 && is_punct(repeated.first(), '#'))?;
        (Vec::new(), 3)
    } else {
        let length = 2 + usize::from(is_punct(tokens.get(1), '!'));
        is_punct(tokens.first(), '#').then_some(())?;
        (inside(tokens.get(length - 1), Delimiter::Bracket)?, length)
    };
    let range = tokens::start(tokens[0].span())..tokens::end(tokens.get(length - 1)?.span());
    Some((Attribute::new(range, &content), length))
}

fn length(tokens: &[TokenTree]) -> usize {
    let runs_to_semicolon =
        declares_constant(tokens) || is_word(after_visibility(tokens).first(), "use");
    for (index, token) in tokens.iter().enumerate() {
        let is_block =
            tokens::group(Some(token)).is_some_and(|group| group.delimiter() == Delimiter::Brace);
        if is_punct(Some(token), ';')
            || (is_block && !runs_to_semicolon && !is_punct(tokens.get(index + 1), '>'))
        {
            return index + 1;
        }
        if index > 0 && attribute(&tokens[index..]).is_some() {
            return index;
        }
    }
    tokens.len()
}

/// What follows `pub`, `pub(..)`, or a macro variable before a keyword.
pub fn after_visibility(tokens: &[TokenTree]) -> &[TokenTree] {
    if is_word(tokens.first(), "pub") {
        &tokens[1 + usize::from(tokens::group(tokens.get(1)).is_some())..]
    } else if is_punct(tokens.first(), '$')
        && word(tokens.get(1)).is_some()
        && word(tokens.get(2)).is_some()
    {
        &tokens[2..]
    } else {
        tokens
    }
}

/// Whether the tokens begin a `const` or `static` item.
pub fn declares_constant(tokens: &[TokenTree]) -> bool {
    let tokens = after_visibility(tokens);
    let colon = 2 + usize::from(is_punct(tokens.get(1), '$'));
    is_word(tokens.first(), "static")
        || (is_word(tokens.first(), "const") && is_punct(tokens.get(colon), ':'))
}

impl Statement<'_> {
    /// Where `keyword` stands before a name, or before a macro variable.
    pub fn declares(&self, keyword: &str) -> Option<usize> {
        self.tokens.windows(2).position(|pair| {
            is_word(pair.first(), keyword)
                && (word(pair.get(1)).is_some() || is_punct(pair.get(1), '$'))
        })
    }

    /// The name after `keyword`, unless it is a macro variable.
    pub fn declared(&self, keyword: &str) -> Option<String> {
        word(self.tokens.get(self.declares(keyword)? + 1))
    }

    /// The name and the rules of the macro that it defines.
    pub fn macro_rules(&self) -> Option<(String, &Group)> {
        (is_word(self.tokens.first(), "macro_rules") && is_punct(self.tokens.get(1), '!'))
            .then_some(())?;
        let rules = self.tokens.iter().find_map(|it| tokens::group(Some(it)))?;
        Some((self.name_at(2), rules))
    }

    /// The name, or macro variable, at `index`.
    pub fn name_at(&self, index: usize) -> String {
        let length = 1 + usize::from(is_punct(self.tokens.get(index), '$'));
        tokens::text(self.tokens.get(index..index + length).unwrap_or_default())
    }

    /// What the block at its end holds.
    pub fn block(&self) -> Option<Vec<TokenTree>> {
        inside(self.tokens.last(), Delimiter::Brace)
    }
}
