//! Finds the items in a list of tokens. Expanded code need not be valid Rust, so only the
//! headers of items are given to a parser.

use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};

use super::written::{WrittenPath, name_of};
use crate::Name;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    Mod,
    Use,
    ExternCrate,
    ExternBlock,
    Struct,
    Enum,
    Union,
    Trait,
    Impl,
    Fn,
    Const,
    Type,
    Macro,
}

pub enum Piece<'a> {
    Item(RawItem<'a>),
    /// A group that is part of a statement or expression, and whether it may be assigned to.
    Group(&'a Group, bool),
}

pub struct RawItem<'a> {
    /// A function's inner ones too.
    pub attributes: Vec<Group>,
    pub visibility: &'a [TokenTree],
    /// Such as `unsafe` and `default`.
    pub qualifiers: &'a [TokenTree],
    pub keyword: Keyword,
    /// From the keyword up to the braces, the `=` of a constant, or the semicolon.
    pub header: &'a [TokenTree],
    /// The braces, or the value of a constant.
    pub body: &'a [TokenTree],
}

pub fn is_word(token: Option<&TokenTree>, word: &str) -> bool {
    matches!(token, Some(TokenTree::Ident(ident)) if ident == word)
}

fn is_punct(token: Option<&TokenTree>, mark: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == mark)
}

pub fn group(token: Option<&TokenTree>, delimiter: Delimiter) -> Option<&Group> {
    match token {
        Some(TokenTree::Group(group)) if group.delimiter() == delimiter => Some(group),
        _ => None,
    }
}

pub fn tokens_of(group: &Group) -> Vec<TokenTree> {
    group.stream().into_iter().collect()
}

/// The items and other groups of a module, impl, trait or block.
pub fn pieces(mut tokens: &[TokenTree]) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let mut at_start = true;
    let mut statement = 0;
    loop {
        if at_start {
            let attributes = attributes(&mut tokens, false);
            if let Some(item) = item(attributes, &mut tokens) {
                pieces.push(Piece::Item(item));
                continue;
            }
        }
        let Some(token) = tokens.split_off_first() else {
            return pieces;
        };
        at_start = is_punct(Some(token), ';') || group(Some(token), Delimiter::Brace).is_some();
        if let TokenTree::Group(group) = token {
            pieces.push(Piece::Group(group, false));
        } else if is_punct(Some(token), ';') {
            statement = pieces.len();
        } else if is_punct(Some(token), '=') && !is_punct(tokens.first(), '>') {
            for piece in &mut pieces[statement..] {
                if let Piece::Group(_, is_assigned) = piece {
                    *is_assigned = true;
                }
            }
            statement = pieces.len();
        }
    }
}

/// Takes the leading attributes, and returns the inner or the outer ones.
fn attributes(tokens: &mut &[TokenTree], wants_inner: bool) -> Vec<Group> {
    let mut wanted = Vec::new();
    while is_punct(tokens.first(), '#') {
        let is_inner = is_punct(tokens.get(1), '!');
        let at = 1 + usize::from(is_inner);
        let Some(attribute) = group(tokens.get(at), Delimiter::Bracket) else {
            break;
        };
        wanted.extend((is_inner == wants_inner).then(|| attribute.clone()));
        *tokens = &tokens[at + 1..];
    }
    wanted
}

fn item<'a>(outer: Vec<Group>, tokens: &mut &'a [TokenTree]) -> Option<RawItem<'a>> {
    let is_restricted = group(tokens.get(1), Delimiter::Parenthesis).is_some();
    let visibility = usize::from(is_word(tokens.first(), "pub")) * (1 + usize::from(is_restricted));
    let (visibility, rest) = tokens.split_at(visibility);
    let (qualifiers, keyword) = keyword(rest)?;
    let (qualifiers, rest) = rest.split_at(qualifiers);
    let semicolon = || rest.iter().position(|token| is_punct(Some(token), ';'));
    let (header, body, length) = match keyword {
        Keyword::Use | Keyword::Type | Keyword::ExternCrate => {
            let end = semicolon()?;
            (&rest[..end], &rest[..0], end + 1)
        }
        Keyword::Const => {
            let end = semicolon()?;
            let equals = outside_angles(&rest[..end], |token| is_punct(Some(token), '='));
            let value = equals.map_or(end, |equals| equals + 1);
            (&rest[..equals.unwrap_or(end)], &rest[value..end], end + 1)
        }
        _ => {
            let is_body = |token| group(Some(token), Delimiter::Brace).is_some();
            let end = outside_angles(rest, |token| is_body(token) || is_punct(Some(token), ';'))?;
            let body = &rest[end..end + usize::from(is_body(&rest[end]))];
            (&rest[..end], body, end + 1)
        }
    };
    *tokens = &rest[length..];
    let mut item = RawItem {
        attributes: outer,
        visibility,
        qualifiers,
        keyword,
        header,
        body,
    };
    if matches!(keyword, Keyword::Fn | Keyword::ExternBlock) {
        let inner = attributes(&mut &item.contents()[..], true);
        item.attributes.extend(inner);
    }
    Some(item)
}

/// The kind of item that starts here, and how many qualifiers precede its keyword.
fn keyword(tokens: &[TokenTree]) -> Option<(usize, Keyword)> {
    const FUNCTION: [&str; 4] = ["fn", "unsafe", "async", "extern"];
    for (at, token) in tokens.iter().enumerate() {
        let word = match token {
            TokenTree::Ident(word) => word.to_string(),
            TokenTree::Literal(_) if at > 0 => continue,
            _ if at > 0 && group(Some(token), Delimiter::Brace).is_some() => {
                let is_extern = tokens[..at].iter().any(|it| is_word(Some(it), "extern"));
                return is_extern.then_some((at, Keyword::ExternBlock));
            }
            _ => return None,
        };
        let next = tokens.get(at + 1);
        let is_named = matches!(next, Some(TokenTree::Ident(_)));
        let keyword = match word.as_str() {
            "extern" if is_word(next, "crate") => Keyword::ExternCrate,
            "const" if FUNCTION.iter().any(|word| is_word(next, word)) => continue,
            "unsafe" | "safe" | "async" | "extern" | "default" | "auto" => continue,
            "use" => Keyword::Use,
            "impl" => Keyword::Impl,
            "macro_rules" if is_punct(next, '!') => Keyword::Macro,
            _ if !is_named => return None,
            "macro" => Keyword::Macro,
            "mod" => Keyword::Mod,
            "struct" => Keyword::Struct,
            "enum" => Keyword::Enum,
            "union" if !is_word(next, "as") && !is_word(next, "if") => Keyword::Union,
            "trait" => Keyword::Trait,
            "fn" => Keyword::Fn,
            "type" => Keyword::Type,
            "const" | "static" => Keyword::Const,
            _ => return None,
        };
        return Some((at, keyword));
    }
    None
}

/// The first token outside `<…>` that passes a test.
fn outside_angles<'a>(
    tokens: &'a [TokenTree],
    test: impl Fn(&'a TokenTree) -> bool,
) -> Option<usize> {
    let mut depth = 0_usize;
    let mut after_dash = false;
    tokens.iter().position(|token| {
        let found = depth == 0 && test(token);
        let punct = match token {
            TokenTree::Punct(punct) => Some((punct.as_char(), punct.spacing())),
            _ => None,
        };
        match punct {
            Some(('<', _)) => depth += 1,
            Some(('>', _)) if !after_dash => depth = depth.saturating_sub(1),
            _ => {}
        }
        after_dash = punct == Some(('-', Spacing::Joint));
        found
    })
}

impl RawItem<'_> {
    pub fn name(&self) -> Option<&syn::Ident> {
        let is_mutable = is_word(self.header.get(1), "mut");
        match self.header.get(1 + usize::from(is_mutable)) {
            Some(TokenTree::Ident(name)) => Some(name),
            _ => None,
        }
    }

    pub fn is_qualified(&self, word: &str) -> bool {
        self.qualifiers.iter().any(|it| is_word(Some(it), word))
    }

    /// The tokens between its braces.
    pub fn contents(&self) -> Vec<TokenTree> {
        group(self.body.first(), Delimiter::Brace).map_or_else(Vec::new, tokens_of)
    }

    /// Parses its header followed by other tokens.
    pub fn parse<T: syn::parse::Parse>(&self, end: TokenStream) -> Option<T> {
        syn::parse2(self.header.iter().cloned().chain(end).collect()).ok()
    }
}

/// The names that a `use` tree binds, each with its path. A glob has no name.
pub fn imports(tree: TokenStream) -> Option<Vec<(Option<Name>, WrittenPath)>> {
    let mut imports = Vec::new();
    let tokens: Vec<_> = tree.into_iter().collect();
    import(&tokens, WrittenPath::default(), &mut imports)?;
    Some(imports)
}

fn import(
    mut tokens: &[TokenTree],
    mut path: WrittenPath,
    imports: &mut Vec<(Option<Name>, WrittenPath)>,
) -> Option<()> {
    path.is_global |= path.segments.is_empty() && is_punct(tokens.first(), ':');
    let mut rename = None;
    while let Some(token) = tokens.split_off_first() {
        match token {
            TokenTree::Ident(word) if word == "as" => match tokens.split_off_first()? {
                TokenTree::Ident(name) => rename = Some(name_of(name)),
                _ => return None,
            },
            TokenTree::Ident(word) if word == "self" && !path.segments.is_empty() => {}
            TokenTree::Ident(word) => path.segments.push(name_of(word)),
            TokenTree::Punct(mark) if mark.as_char() == ':' => {}
            TokenTree::Punct(mark) if mark.as_char() == '*' => {
                imports.push((None, path));
                return Some(());
            }
            TokenTree::Group(list) => {
                let list = tokens_of(list);
                let trees = list.split(|token| is_punct(Some(token), ','));
                let mut trees = trees.filter(|tree| !tree.is_empty());
                return trees.try_for_each(|tree| import(tree, path.clone(), imports));
            }
            _ => return None,
        }
    }
    let name = rename.or_else(|| path.segments.last().cloned())?;
    imports.push((Some(name), path));
    Some(())
}
