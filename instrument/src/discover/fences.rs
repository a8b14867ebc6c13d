//! Confirms that the macros of passages declare nothing.
//!
//! Which macro a name stands for is a guess, and a skipped passage goes in a block, where a
//! declaration would be hidden from the code round it. So the marked flavour fences each such call in,
//! and its expansion is searched.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::source::{lex, on_own_thread};
use crate::marks::FENCE;
use crate::tokens::{self, group, introduces_code, is_among, is_punct, trees, word};

/// What is learnt from the expanded source of a marked crate.
pub struct Expansion {
    /// The text less its comments and layout, unless it is not made of Rust tokens.
    pub bare_tokens: Option<String>,
    /// Whether a passage's macro may declare a name.
    pub has_fenced_declaration: bool,
}

impl Expansion {
    /// Lexes it once for both.
    pub fn of(text: &str) -> Expansion {
        on_own_thread(|| {
            let tokens = lex(text).ok();
            Expansion {
                has_fenced_declaration: text.contains(FENCE)
                    && tokens.as_deref().is_none_or(declares),
                bare_tokens: tokens.map(|it| TokenStream::from_iter(it).to_string()),
            }
        })
    }
}

fn starts_declaration(word: &str) -> bool {
    introduces_code(word) || is_among(word, "let super pub unsafe async extern use")
}

fn declares(tokens: &[TokenTree]) -> bool {
    let is_block_expression = |at: usize| {
        matches!(
            word(tokens.get(at)).as_deref(),
            Some("unsafe" | "const" | "async")
        ) && group(tokens.get(at + 1)).is_some_and(|it| it.delimiter() == Delimiter::Brace)
    };
    let is_fence =
        |token: &TokenTree| matches!(token, TokenTree::Literal(it) if it.to_string() == FENCE);
    let mut is_fenced = false;
    tokens.iter().enumerate().any(|(at, token)| {
        is_fenced ^= is_fence(token);
        let before = tokens::before(tokens, at, 1);
        // A statement follows a `;`, a block or an attribute.
        let starts_statement = is_punct(before, ';') || group(before).is_some();
        let is_declaration = is_fenced
            && starts_statement
            && word(Some(token)).is_some_and(|word| starts_declaration(&word))
            && !is_block_expression(at)
            && !tokens.get(at + 3).is_some_and(is_fence);
        is_declaration || group(Some(token)).is_some_and(|it| declares(&trees(it.stream())))
    })
}

#[test]
fn only_a_declaration_directly_between_fences_counts() {
    let fenced = |code| {
        let fence = format!("let _ = {FENCE};");
        let text = format!("fn f() {{ let a = 1; {fence} {code} {fence} let b = 2; }}");
        Expansion::of(&text).has_fenced_declaration
    };
    for code in [
        "let n = 1;",
        "if a {} const N: u8 = 1;",
        "#[inline] fn g() {}",
        "f(); use {a::b, c};",
        "extern { fn g(); }",
    ] {
        assert!(fenced(code), "{code}");
    }
    for code in [
        "",
        "{ let n = 1; }",
        "if let A = a {} unsafe { f() }",
        "f(&raw const a);",
    ] {
        assert!(!fenced(code), "{code}");
    }
}
