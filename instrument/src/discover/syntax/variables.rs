//! The variables of a function that switching a debug check on must not involve.

use std::collections::BTreeSet;

use proc_macro2::TokenTree;
use quote::ToTokens;
use syn::{Block, Expr, Lit, Pat};

use crate::discover::passage::{self, words_of};
use crate::tokens::{self, trees};

/// Values whose type arguments are left to later code.
const EMPTY_VALUES: [&str; 6] = ["None", "default", "new", "uninit", "vec", "with_capacity"];

#[derive(Default)]
pub struct Variables {
    /// Whether the function says `debug_assertions` at all.
    is_needed: bool,
    /// Those that a release build lacks, or gives another value.
    differing: BTreeSet<String>,
    /// Those that may be `i32` or `f64` only because nothing says otherwise.
    loosely_typed: BTreeSet<String>,
}

impl Variables {
    pub fn of(body: &Block) -> Self {
        Self {
            is_needed: passage::tests_debug(&body.stmts),
            ..Self::default()
        }
    }

    /// Notes the names of a pattern. `is_conditional` says whether its statement tests
    /// `debug_assertions`.
    pub fn bind(&mut self, pattern: &Pat, value: Option<&Expr>, is_conditional: impl Fn() -> bool) {
        if !self.is_needed {
            return;
        }
        let (names, is_typed) = match pattern {
            Pat::Type(typed) => (words_of(&typed.pat), !words_of(&typed.ty).contains("_")),
            _ => (words_of(pattern), false),
        };
        let is_variable =
            |it: &String| !it.starts_with(char::is_uppercase) && it != "mut" && it != "_";
        let names = Vec::from_iter(names.into_iter().filter(is_variable));
        if is_conditional() || self.differing_in(value).is_some() {
            self.differing.extend(names.clone());
        }
        if !is_typed && (value.is_none_or(is_loose) || self.loosely_typed_in(value).is_some()) {
            self.loosely_typed.extend(names);
        }
    }

    pub fn differing_in(&self, code: impl ToTokens) -> Option<String> {
        first_among(&self.differing, code)
    }

    pub fn loosely_typed_in(&self, code: impl ToTokens) -> Option<String> {
        first_among(&self.loosely_typed, code)
    }
}

fn first_among(names: &BTreeSet<String>, code: impl ToTokens) -> Option<String> {
    (!names.is_empty()).then_some(())?;
    words_of(code).into_iter().find(|it| names.contains(it))
}

fn is_loose(value: &Expr) -> bool {
    tokens::any(&trees(value.to_token_stream()), &|token| match token {
        TokenTree::Literal(literal) => match Lit::new(literal.clone()) {
            Lit::Int(number) => number.suffix().is_empty(),
            Lit::Float(number) => number.suffix().is_empty(),
            _ => false,
        },
        _ => EMPTY_VALUES
            .iter()
            .any(|it| tokens::is_word(Some(token), it)),
    })
}
