//! Attributes, read alike from syntax trees and from bare tokens.

use std::ops::Range;

use proc_macro2::{Delimiter, TokenTree};
use quote::ToTokens;

use crate::tokens::{self, expressions, inside, is_punct, is_word, word};

/// One `#[..]`.
#[derive(Clone)]
pub struct Attribute {
    pub range: Range<usize>,
    /// What it applies: several things, if it is a `cfg_attr`.
    pub metas: Vec<Meta>,
}

#[derive(Clone)]
pub struct Meta {
    /// Empty if a macro's caller supplies it.
    pub path: Vec<String>,
    /// What is in its parentheses, or after its `=`.
    pub arguments: Vec<TokenTree>,
    /// Whether it is under a `cfg_attr`.
    pub conditional: bool,
}

impl Attribute {
    /// From what is between the square brackets.
    pub fn new(range: Range<usize>, content: &[TokenTree]) -> Self {
        Self {
            range,
            metas: Meta::flatten(content, false),
        }
    }

    /// Outer and inner ones alike.
    pub fn all(attributes: &[syn::Attribute]) -> Vec<Self> {
        let read = |attribute: &syn::Attribute| {
            let range = tokens::start(attribute.pound_token.span)
                ..tokens::end(attribute.bracket_token.span.close());
            Self::new(range, &tokens::trees(attribute.meta.to_token_stream()))
        };
        attributes
            .iter()
            .filter(|attribute| !attribute.path().is_ident("doc"))
            .map(read)
            .collect()
    }
}

pub fn metas(attributes: &[Attribute]) -> impl Iterator<Item = &Meta> {
    attributes.iter().flat_map(|attribute| &attribute.metas)
}

/// Whether the attributes make their item a test, or compile it only for tests.
pub fn mark_test_code(attributes: &[Attribute]) -> bool {
    metas(attributes)
        .filter(|meta| !meta.conditional)
        .any(|meta| match meta.name() {
            "cfg" => implies(&meta.arguments, &["test", "doctest"]),
            name => matches!(
                name,
                "test" | "bench" | "rstest" | "test_case" | "quickcheck" | "proptest"
            ),
        })
}

/// Where the `cfg` attributes say `debug_assertions`.
pub fn debug_words(attributes: &[Attribute]) -> Vec<Range<usize>> {
    let predicates = metas(attributes).filter(|meta| meta.name() == "cfg");
    predicates
        .flat_map(|it| debug_words_in(&it.arguments))
        .collect()
}

pub fn debug_words_in(predicate: &[TokenTree]) -> Vec<Range<usize>> {
    let words = |token: &TokenTree| match token {
        TokenTree::Group(group) => debug_words_in(&tokens::trees(group.stream())),
        _ => Vec::from_iter(
            is_word(Some(token), "debug_assertions").then(|| token.span().byte_range()),
        ),
    };
    predicate.iter().flat_map(words).collect()
}

/// Whether a `cfg` predicate holds only if one of the options is set.
pub fn implies(predicate: &[TokenTree], options: &[&str]) -> bool {
    let Some(operands) = inside(predicate.get(1), Delimiter::Parenthesis) else {
        return options.iter().any(|it| is_word(predicate.first(), it));
    };
    let operands = expressions(&operands);
    let mut implied = operands.iter().map(|operand| implies(operand, options));
    match word(predicate.first()).as_deref() {
        Some("all") => implied.any(|it| it),
        Some("any") => !operands.is_empty() && implied.all(|it| it),
        _ => false,
    }
}

impl Meta {
    /// Reads `path`, `path(..)` or `path = ..`.
    pub fn new(tokens: &[TokenTree], conditional: bool) -> Self {
        let in_path =
            |token: &&TokenTree| matches!(token, TokenTree::Ident(_)) || is_punct(Some(token), ':');
        let tokens = if is_word(tokens.get(1), "crate") && is_punct(tokens.first(), '$') {
            &tokens[1..]
        } else {
            tokens
        };
        let (path, rest) = tokens.split_at(tokens.iter().take_while(in_path).count());
        let arguments = match tokens::group(rest.first()) {
            Some(group) => tokens::trees(group.stream()),
            None => rest.iter().skip(1).cloned().collect(),
        };
        let path = path.iter().filter_map(|token| word(Some(token))).collect();
        Self {
            path,
            arguments,
            conditional,
        }
    }

    fn flatten(tokens: &[TokenTree], conditional: bool) -> Vec<Self> {
        let meta = Self::new(tokens, conditional);
        if meta.name() != "cfg_attr" {
            return vec![meta];
        }
        let applied = expressions(&meta.arguments).into_iter().skip(1);
        applied
            .flat_map(|tokens| Self::flatten(tokens, true))
            .collect()
    }

    /// The last segment of its path.
    pub fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    /// Whether it compiles its item only with debug assertions.
    pub fn implies_debug(&self) -> bool {
        !self.conditional && self.name() == "cfg" && implies(&self.arguments, &["debug_assertions"])
    }

    /// Whether it is known to do the same whatever statements are in its item.
    pub fn ignores_code(&self) -> bool {
        const BUILT_IN: &str = "automatically_derived export_name instruction_set link_section \
            macro_export macro_use no_implicit_prelude no_mangle panic_handler path target_feature \
            unsafe used";
        /// Those of `async-trait`, `tracing` and the asynchronous runtimes.
        const MACROS: [&str; 3] = ["async_trait", "instrument", "main"];
        self.is_inert()
            || BUILT_IN
                .split(' ')
                .chain(MACROS)
                .any(|it| it == self.name())
    }

    /// Whether it leaves a function's code alone, and means the same on a copy of its signature.
    pub fn is_inert(&self) -> bool {
        const BUILT_IN: [&str; 12] = [
            "allow",
            "cfg",
            "cold",
            "deny",
            "deprecated",
            "doc",
            "expect",
            "forbid",
            "inline",
            "must_use",
            "track_caller",
            "warn",
        ];
        match self.path.as_slice() {
            [name] => BUILT_IN.contains(&name.as_str()),
            [tool, ..] => matches!(tool.as_str(), "clippy" | "rustfmt" | "diagnostic"),
            [] => false,
        }
    }
}
