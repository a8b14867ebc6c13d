//! From a file to tokens and a syntax tree, within limits that keep the stack from overflowing.

use std::io::ErrorKind;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::tokens::{self, is_punct, is_word};

/// Larger files are left out, with a warning.
pub const MAX_FILE_BYTES: u64 = 32 << 20;
/// Files with brackets nested deeper than this are left out, with a warning.
pub const MAX_NESTING: usize = 256;
/// Files whose syntax tree could be deeper than this are read as bare tokens.
const MAX_TREE_DEPTH: usize = 4000;
/// Enough for one level of a syntax tree, in an unoptimised build.
const STACK_BYTES_PER_LEVEL: usize = 64 << 10;

/// Runs a reader of sources. The lexer keeps each text until its thread ends.
pub fn on_own_thread<T: Send>(read: impl FnOnce() -> T + Send) -> T {
    let read = || stacker::grow(MAX_NESTING * STACK_BYTES_PER_LEVEL, read);
    std::thread::scope(|threads| threads.spawn(read).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

pub fn hash(text: &str) -> [u8; 32] {
    blake3::hash(text.as_bytes()).into()
}

/// The text of a file, or nothing if it is missing.
pub fn read(path: &Path) -> Result<Option<String>, String> {
    match path.metadata() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Ok(metadata) if metadata.len() > MAX_FILE_BYTES => Err(format!(
            "it is larger than {} MiB; split it to have it read",
            MAX_FILE_BYTES >> 20
        )),
        _ => std::fs::read_to_string(path)
            .map(Some)
            .map_err(|error| format!("it cannot be read: {error}")),
    }
}

/// Tokens whose spans are offsets into the text.
pub fn lex(text: &str) -> Result<Vec<TokenTree>, String> {
    let preamble = preamble_length(text);
    let stream: TokenStream = (" ".repeat(preamble) + &text[preamble..]).parse().map_err(
        |error: proc_macro2::LexError| {
            format!(
                "line {} is not made of Rust tokens",
                error.span().start().line
            )
        },
    )?;
    let tokens = tokens::trees(stream);
    if is_nested_deeper(&tokens, MAX_NESTING) {
        return Err(format!(
            "its brackets nest more than {MAX_NESTING} deep; flatten them to have it read"
        ));
    }
    Ok(tokens)
}

/// A text less its comments and layout, unless it is not made of Rust tokens.
pub fn bare_tokens(text: &str) -> Option<String> {
    on_own_thread(|| Some(TokenStream::from_iter(lex(text).ok()?).to_string()))
}

/// The length of any byte-order mark and shebang.
fn preamble_length(text: &str) -> usize {
    let rest = text.strip_prefix('\u{feff}').unwrap_or(text);
    let is_shebang = rest
        .strip_prefix("#!")
        .is_some_and(|rest| !rest.trim_start().starts_with('['));
    let shebang = if is_shebang {
        rest.find('\n').unwrap_or(rest.len())
    } else {
        0
    };
    text.len() - rest.len() + shebang
}

fn is_nested_deeper(tokens: &[TokenTree], limit: usize) -> bool {
    tokens
        .iter()
        .filter_map(|token| tokens::group(Some(token)))
        .any(|group| limit == 0 || is_nested_deeper(&tokens::trees(group.stream()), limit - 1))
}

/// Lends out the syntax tree, unless it is too deep or uses syntax that only old editions allow.
/// The stack grows to fit, so that only a deep file takes much address space.
pub fn with_syntax<T: syn::parse::Parse, R>(
    tokens: &[TokenTree],
    visit: impl FnOnce(Option<&T>) -> R,
) -> R {
    let depth = depth_bound(tokens);
    if depth > MAX_TREE_DEPTH {
        return visit(None);
    }
    let bytes = (depth + MAX_NESTING / 2) * STACK_BYTES_PER_LEVEL;
    stacker::maybe_grow(bytes, bytes, || {
        visit(syn::parse2(tokens.iter().cloned().collect()).ok().as_ref())
    })
}

/// An upper bound on the depth of a syntax tree, which chains such as `a + b + ..` and `&&..T`
/// deepen without any bracket. Each token adds at most one level to its statement.
fn depth_bound(tokens: &[TokenTree]) -> usize {
    // A comma does not end what is still open at a `<`, or at the `|` of a closure.
    let (mut angles, mut at_pipe) = (Vec::new(), 0);
    let (mut run, mut inner, mut deepest) = (0_usize, 0, 0);
    for (index, token) in tokens.iter().enumerate() {
        run += 1;
        let next = tokens.get(index + 1);
        let mut ends_statement = false;
        match token {
            TokenTree::Group(group) => {
                inner = inner.max(depth_bound(&tokens::trees(group.stream())));
                let continues = is_word(next, "else") || is_word(next, "as");
                let begins = is_punct(next, '#')
                    || (matches!(next, Some(TokenTree::Ident(_))) && !continues);
                ends_statement = group.delimiter() == Delimiter::Brace && begins;
                if is_attribute(tokens, index) {
                    run = run.saturating_sub(if is_punct(tokens.get(index - 1), '!') {
                        3
                    } else {
                        2
                    });
                }
            }
            TokenTree::Punct(punct) => match punct.as_char() {
                ';' => ends_statement = true,
                '=' => ends_statement = is_punct(next, '>'),
                '<' => angles.push(run),
                '>' if !is_punct(tokens::before(tokens, index, 1), '-') => _ = angles.pop(),
                '|' => at_pipe = run,
                ',' => {
                    run = angles
                        .last()
                        .map_or(at_pipe, |&at_angle| at_angle.max(at_pipe))
                }
                _ => {}
            },
            _ => {}
        }
        deepest = deepest.max(run + inner);
        if ends_statement {
            (run, inner, at_pipe) = (0, 0, 0);
            angles.clear();
        }
    }
    deepest
}

/// Attributes, and so lines of documentation, lie side by side.
fn is_attribute(tokens: &[TokenTree], group: usize) -> bool {
    let inner = is_punct(tokens::before(tokens, group, 1), '!');
    is_punct(tokens::before(tokens, group, 1 + usize::from(inner)), '#')
}
