//! Reading token trees, for code that has no syntax tree: macros and attributes.

use std::collections::BTreeSet;
use std::ops::Range;

use proc_macro2::{Delimiter, Group, LineColumn, Span, TokenStream, TokenTree};

pub fn trees(stream: TokenStream) -> Vec<TokenTree> {
    stream.into_iter().collect()
}

pub fn is_word(token: Option<&TokenTree>, word: &str) -> bool {
    matches!(token, Some(TokenTree::Ident(ident)) if ident == word)
}

pub fn is_punct(token: Option<&TokenTree>, character: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == character)
}

/// An identifier or keyword, without any `r#`.
pub fn word(token: Option<&TokenTree>) -> Option<String> {
    match token? {
        TokenTree::Ident(ident) => Some(syn::ext::IdentExt::unraw(ident).to_string()),
        _ => None,
    }
}

/// Whether a list with spaces has a name. An entry that ends in `_` stands for all that start so.
pub fn is_among(name: &str, names: &str) -> bool {
    (names.split(' ')).any(|it| name == it || (it.ends_with('_') && name.starts_with(it)))
}

/// Whether an item that can hold code has this word, or starts with it.
pub fn introduces_code(word: &str) -> bool {
    is_among(
        word,
        "fn const static impl trait struct enum union type mod macro macro_rules",
    )
}

pub fn group(token: Option<&TokenTree>) -> Option<&Group> {
    match token? {
        TokenTree::Group(group) => Some(group),
        _ => None,
    }
}

/// What a group holds, if it has this delimiter.
pub fn inside(token: Option<&TokenTree>, delimiter: Delimiter) -> Option<Vec<TokenTree>> {
    Some(trees(
        group(token)
            .filter(|group| group.delimiter() == delimiter)?
            .stream(),
    ))
}

/// The value of a string literal that stands alone.
pub fn string(tokens: &[TokenTree]) -> Option<String> {
    let [TokenTree::Literal(literal)] = tokens else {
        return None;
    };
    match syn::Lit::new(literal.clone()) {
        syn::Lit::Str(string) => Some(string.value()),
        _ => None,
    }
}

/// The token that lies `distance` before `index`.
pub fn before(tokens: &[TokenTree], index: usize, distance: usize) -> Option<&TokenTree> {
    tokens.get(index.checked_sub(distance)?)
}

/// Whether a `::` ends just before `index`.
pub fn follows_separator(tokens: &[TokenTree], index: usize) -> bool {
    is_punct(before(tokens, index, 1), ':') && is_punct(before(tokens, index, 2), ':')
}

/// The name and arguments of the macro call whose name is at `index`.
pub fn macro_call(tokens: &[TokenTree], index: usize) -> Option<(String, &Group)> {
    let arguments =
        group(tokens.get(index + 2)).filter(|_| is_punct(tokens.get(index + 1), '!'))?;
    let name = word(tokens.get(index)).filter(|name| !is_keyword(name))?;
    Some((name, arguments))
}

/// Whether it is a keyword that an expression can follow.
pub fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "if" | "while" | "match" | "return" | "break" | "in" | "else" | "mut"
    )
}

/// Whether any token, at any depth, passes the test.
pub fn any(tokens: &[TokenTree], test: &impl Fn(&TokenTree) -> bool) -> bool {
    tokens.iter().any(|token| match token {
        TokenTree::Group(group) => any(&trees(group.stream()), test),
        _ => test(token),
    })
}

/// Whether any identifier, at any depth, passes the test.
pub fn has_word(tokens: &[TokenTree], test: impl Fn(&str) -> bool) -> bool {
    any(tokens, &|token| {
        word(Some(token)).is_some_and(|it| test(&it))
    })
}

/// The identifiers at any depth, and the words in literals, since a format string names variables.
pub fn words(tokens: &[TokenTree]) -> BTreeSet<String> {
    let text = TokenStream::from_iter(tokens.iter().cloned()).to_string();
    words_in(&text).map(String::from).collect()
}

pub fn words_in(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(|it: char| it.is_ascii() && it != '_' && !it.is_alphanumeric());
    parts.filter(|word| !word.is_empty())
}

/// Splits at commas, except those between the angle brackets of a path.
pub fn expressions(tokens: &[TokenTree]) -> Vec<&[TokenTree]> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (index, token) in tokens.iter().enumerate() {
        let TokenTree::Punct(punct) = token else {
            continue;
        };
        let previous = before(tokens, index, 1);
        match punct.as_char() {
            '<' if depth > 0 || index == start || is_punct(previous, ':') => depth += 1,
            '>' if depth > 0 && !is_punct(previous, '-') => depth -= 1,
            ',' if depth == 0 => {
                parts.push(&tokens[start..index]);
                start = index + 1;
            }
            _ => {}
        }
    }
    parts.push(&tokens[start..]);
    parts.retain(|part| !part.is_empty());
    parts
}

/// The tokens as they were written, on one line, with one space for each gap or comment.
pub fn text(tokens: &[TokenTree]) -> String {
    let mut writer = Writer::default();
    writer.tokens(tokens);
    writer.text
}

#[derive(Default)]
struct Writer {
    text: String,
    end: Option<LineColumn>,
}

impl Writer {
    fn tokens(&mut self, tokens: &[TokenTree]) {
        for token in tokens {
            let TokenTree::Group(group) = token else {
                self.piece(
                    &token.to_string().lines().collect::<Vec<_>>().join(" "),
                    token.span(),
                );
                continue;
            };
            let (open, close) = match group.delimiter() {
                Delimiter::Parenthesis => ("(", ")"),
                Delimiter::Brace => ("{", "}"),
                Delimiter::Bracket => ("[", "]"),
                Delimiter::None => ("", ""),
            };
            self.piece(open, group.span_open());
            self.tokens(&trees(group.stream()));
            self.piece(close, group.span_close());
        }
    }

    fn piece(&mut self, piece: &str, span: Span) {
        let hugs = matches!(piece, ")" | "]" | ".") || self.text.ends_with(['(', '[']);
        if !hugs && self.end.is_some_and(|end| end != span.start()) {
            self.text.push(' ');
        }
        self.text.push_str(piece);
        self.end = Some(span.end());
    }
}

/// Where some tokens lie. There must be at least one.
pub fn range(tokens: &[TokenTree]) -> Range<usize> {
    start(tokens[0].span())..end(tokens[tokens.len() - 1].span())
}

pub fn start(span: Span) -> usize {
    span.byte_range().start
}

pub fn end(span: Span) -> usize {
    span.byte_range().end
}

pub fn line(span: Span) -> u32 {
    u32::try_from(span.start().line).expect("files are limited in size")
}
