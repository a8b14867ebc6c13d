//! Recognises checks in what the dialects expand to.

use proc_macro::Delimiter::{Brace, Parenthesis};
use proc_macro::{Span, TokenTree};

use crate::tokens::{after, children, code, inside, is_punct, is_word, replace, with_children};

/// What `contracts` calls the value of an `old()`, before its number.
pub const OLD_PREFIX: &str = "__contract_old_";

/// A check or capture at the start of some tokens.
pub struct Found {
    /// How many of the tokens it takes.
    pub length: usize,
    /// Where its condition starts in the user's source.
    pub span: Span,
    pub shape: Shape,
}

pub enum Shape {
    /// A macro call that panics. It is `debug` if only debug assertions turn it on.
    Assertion { debug: bool },
    /// A `bool`.
    Condition,
    /// `if !(CONDITION)`, before a block that logs.
    Logged,
    /// `let NAME = VALUE;`.
    Binding,
    /// A captured value.
    Value,
}

/// Finds checks, given each position of a function's body in turn.
#[derive(Default)]
pub struct Finder {
    /// How many `(|| VALUE)()` to come are captures. Only their place tells them from user code.
    bare_captures: usize,
}

impl Finder {
    pub fn at(&mut self, tokens: &[TokenTree]) -> Option<Found> {
        match tokens.first()? {
            TokenTree::Ident(word) => match word.to_string().as_str() {
                "if" => logged(tokens),
                "let" => {
                    self.count_bare_captures(tokens);
                    old_binding(tokens)
                }
                "__anodized_eval_pre" | "__anodized_eval_post" => local_clause(tokens),
                name => assertion(tokens, name),
            },
            TokenTree::Punct(_) => evaluated_closure(tokens),
            TokenTree::Group(_) if self.bare_captures > 0 => {
                let span = bare_closure_body(tokens)?;
                self.bare_captures -= 1;
                Some(Found {
                    length: 2,
                    span,
                    shape: Shape::Value,
                })
            }
            _ => None,
        }
    }

    /// `anodized` 0.6: `let (.., __anodized_output) = ((|| VALUE)(), .., BODY);`.
    fn count_bare_captures(&mut self, tokens: &[TokenTree]) {
        let patterns = inside(tokens.get(1), Parenthesis).unwrap_or_default();
        let values = inside(tokens.get(3), Parenthesis).unwrap_or_default();
        if is_word(patterns.last(), "__anodized_output") && bare_closure_body(&values).is_some() {
            let commas = values.iter().filter(|token| is_punct(Some(token), ','));
            self.bare_captures = commas.count();
        }
    }
}

/// `contracts`: `assert!(CONDITION, .., MESSAGE)`.
fn assertion(tokens: &[TokenTree], name: &str) -> Option<Found> {
    after(&tokens[1..], "!")?;
    ends_with_message(&inside(tokens.get(2), Parenthesis)?)?;
    let debug = name.starts_with("debug_");
    Some(Found {
        length: 3,
        span: tokens[0].span(),
        shape: Shape::Assertion { debug },
    })
}

/// `contracts` under `override_log`: `if !(CONDITION) { log::error!(.., MESSAGE); }`.
fn logged(tokens: &[TokenTree]) -> Option<Found> {
    let rest = after(tokens, "if !")?;
    let block = inside(rest.get(1), Brace)?;
    ends_with_message(&inside(
        after(&block, "log : : error !")?.first(),
        Parenthesis,
    )?)?;
    Some(Found {
        length: 4,
        span: tokens[0].span(),
        shape: Shape::Logged,
    })
}

/// `concat!(concat!(".. violated..", ": "), stringify!(..))`.
fn ends_with_message(arguments: &[TokenTree]) -> Option<()> {
    let concatenated = |tokens| inside(after(tokens, "concat !")?.first(), Parenthesis);
    let outer = concatenated(arguments.last_chunk::<3>()?)?;
    after(outer.get(3..)?, ", stringify !")?;
    concatenated(&outer)?
        .first()?
        .to_string()
        .contains(" violated")
        .then_some(())
}

/// `contracts`: `let __contract_old_0 = VALUE;`.
fn old_binding(tokens: &[TokenTree]) -> Option<Found> {
    let TokenTree::Ident(name) = tokens.get(1)? else {
        return None;
    };
    name.to_string().strip_prefix(OLD_PREFIX)?;
    let length = tokens.iter().position(|token| is_punct(Some(token), ';'))? + 1;
    Some(Found {
        length,
        span: name.span(),
        shape: Shape::Binding,
    })
}

/// `anodized` 0.8: `::anodized::__::eval::<bool>(|| CONDITION)`, and `eval(|| VALUE)`.
fn evaluated_closure(tokens: &[TokenTree]) -> Option<Found> {
    let rest = after(tokens, ": : anodized : : __ : : eval")?;
    let (rest, shape) = match after(rest, ": : < bool >") {
        Some(rest) => (rest, Shape::Condition),
        None => (rest, Shape::Value),
    };
    let span = closure_body(rest.first())?;
    Some(Found {
        length: tokens.len() - rest.len() + 1,
        span,
        shape,
    })
}

/// `anodized` 0.6: `__anodized_eval_post(|| -> bool { let PATTERN = __anodized_output; CONDITION })`.
fn local_clause(tokens: &[TokenTree]) -> Option<Found> {
    let closure = inside(tokens.get(1), Parenthesis)?;
    let block = inside(after(&closure, "| | - > bool")?.first(), Brace)?;
    let binding = (0..block.len()).find_map(|at| after(&block[at..], "= __anodized_output ;"));
    let span = binding.unwrap_or(&block).first()?.span();
    Some(Found {
        length: 2,
        span,
        shape: Shape::Condition,
    })
}

fn bare_closure_body(tokens: &[TokenTree]) -> Option<Span> {
    inside(tokens.get(1), Parenthesis).filter(Vec::is_empty)?;
    closure_body(tokens.first())
}

fn closure_body(parentheses: Option<&TokenTree>) -> Option<Span> {
    Some(
        after(&inside(parentheses, Parenthesis)?, "| |")?
            .first()?
            .span(),
    )
}

/// The functions through which `anodized` 0.8 calls closures.
const HELPERS: [(&str, &str); 4] = [
    (
        "eval",
        "<T>(closure: impl ::core::ops::Fn() -> T) -> T { closure() }",
    ),
    (
        "eval_once",
        "<T>(closure: impl ::core::ops::FnOnce() -> T) -> T { closure() }",
    ),
    (
        "apply_keep",
        "<T, U>(closure: impl ::core::ops::Fn(U) -> (T, U), value: U) -> (T, U) { closure(value) }",
    ),
    ("coerce_input", "<T>(_: impl ::core::ops::Fn(T), _: &T) {}"),
];

/// Calls local copies of the dialect's helpers: MIR is dumped only for the crate being compiled.
pub fn expose_helpers(statements: &[TokenTree]) -> Option<Vec<TokenTree>> {
    let mut used = [false; HELPERS.len()];
    let mut exposed = replace(statements, &mut |tokens| {
        let rest = after(tokens, ": : anodized : : __ : :")?;
        let index = HELPERS
            .iter()
            .position(|(name, _)| is_word(rest.first(), name))?;
        used[index] = true;
        Some((
            tokens.len() - rest.len() + 1,
            code(&format!("__contract_prof_{}", HELPERS[index].0)),
        ))
    })?;
    for ((name, definition), _) in HELPERS.iter().zip(used).filter(|(_, used)| *used) {
        exposed.splice(..0, code(&format!("fn __contract_prof_{name}{definition}")));
    }
    Some(exposed)
}

/// `if !(CONDITION) {..}` with another condition.
pub fn with_logged_condition(
    original: &[TokenTree],
    condition: impl FnOnce(Vec<TokenTree>) -> Vec<TokenTree>,
) -> Vec<TokenTree> {
    let mut tokens = original.to_vec();
    if let TokenTree::Group(group) = &original[2] {
        tokens[2] = with_children(group, condition(children(&original[2]))).into();
    }
    tokens
}
