//! Confirms that the macros of passages declare nothing.
//!
//! Which macro a name stands for is a guess, and a skipped passage goes in a block, where a
//! declaration would be hidden from the code round it. So the marked flavour fences each such call in,
//! and its expansion is searched.

use proc_macro2::{Delimiter, TokenTree};

use super::source::{lex, on_own_thread};
use crate::marks::FENCE;
use crate::tokens::{self, group, is_punct, trees, word};

/// The words with which a declaration can start.
const DECLARING: &str = "let super pub const static unsafe async extern fn struct enum union type \
    trait impl mod use macro macro_rules";

/// Whether, in the expanded source of a marked crate, a passage's macro may declare a name.
pub fn fenced_macro_declares(expanded: &str) -> bool {
    expanded.contains(FENCE) && on_own_thread(|| lex(expanded).map_or(true, |it| declares(&it)))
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
            && word(Some(token)).is_some_and(|word| DECLARING.split(' ').any(|it| it == word))
            && !is_block_expression(at)
            && !tokens.get(at + 3).is_some_and(is_fence);
        is_declaration || group(Some(token)).is_some_and(|it| declares(&trees(it.stream())))
    })
}

#[test]
fn only_a_declaration_directly_between_fences_counts() {
    let fenced = |code| {
        let fence = format!("let _ = {FENCE};");
        fenced_macro_declares(&format!(
            "fn f() {{ let a = 1; {fence} {code} {fence} let b = 2; }}"
        ))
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
