//! Finds checks in bare tokens: in macros' bodies and arguments, and in files that have no syntax tree.

use proc_macro2::{Delimiter, TokenTree};

use super::context::{Container, Context, Time};
use super::recorder::{Declaration, MacroCall, Recorder};
use super::statements::{Statement, after_visibility, declares_constant, rule_bodies, statements};
use crate::attribute::{Attribute, metas};
use crate::tokens::{
    self, before, follows_separator, inside, is_keyword, is_punct, is_word, macro_call, trees, word,
};

const NO_TREE: &str = "it is in a macro, or in a file whose syntax is too old or too deep to parse";

pub fn scan(recorder: &mut Recorder, context: &Context, tokens: &[TokenTree]) {
    block(recorder, context, None, tokens);
}

/// Scans the right-hand side of each rule of a `macro_rules!`.
pub fn definition(
    recorder: &mut Recorder,
    context: &Context,
    attributes: &[Attribute],
    name: &str,
    rules: &[TokenTree],
) {
    let mut context = context
        .under(attributes)
        .item(&format!("{name}!"))
        .at(Time::Either);
    context.in_macro = true;
    context.exported |= metas(attributes).any(|meta| matches!(meta.name(), "macro_export" | ""));
    for body in rule_bodies(rules) {
        let body = trees(body.stream());
        context.last_semicolons = last_semicolons(&body).into();
        scan(recorder, &context, &body);
    }
}

/// Rustc ignores the `;` that ends an expansion, where the macro is used as an expression. What is
/// repeated may be there once, or not at all.
fn last_semicolons(rule: &[TokenTree]) -> Vec<usize> {
    let of_token = |(at, token): (usize, &TokenTree)| {
        let may_be_last = at + 1 == rule.len() || is_punct(rule.get(at + 1), '$');
        match token {
            TokenTree::Group(repeated) if is_punct(before(rule, at, 1), '$') => {
                last_semicolons(&trees(repeated.stream()))
            }
            _ if may_be_last && is_punct(Some(token), ';') => vec![tokens::start(token.span())],
            _ => Vec::new(),
        }
    };
    rule.iter().enumerate().flat_map(of_token).collect()
}

fn block(
    recorder: &mut Recorder,
    context: &Context,
    container: Option<&Container>,
    tokens: &[TokenTree],
) {
    let mut enclosing = context.clone();
    for statement in statements(tokens) {
        let context = enclosing.under(&statement.attributes);
        if statement.inner {
            enclosing = context;
        } else if let Some((name, rules)) = statement.macro_rules() {
            definition(
                recorder,
                &context,
                &statement.attributes,
                &name,
                &trees(rules.stream()),
            );
        } else if let Some(keyword) = statement.declares("fn") {
            function(recorder, &context, container, &statement, keyword);
        } else if let Some((name, is_trait)) = container_name(&statement)
            && let Some(members) = statement.block()
        {
            let container =
                recorder.container(&statement.attributes, is_trait, Err(NO_TREE.to_owned()));
            block(recorder, &context.item(&name), Some(&container), &members);
        } else if declares_constant(statement.tokens) {
            expression(recorder, &context.at(Time::Compile), None, statement.tokens);
        } else {
            recorder.stray_attributes(&context, &statement.attributes);
            let module = statement
                .declares("mod")
                .map(|keyword| context.item(&statement.name_at(keyword + 1)));
            expression(
                recorder,
                &module.unwrap_or(context),
                container,
                statement.tokens,
            );
        }
    }
}

/// The name of a trait, or of the type of an `impl`, and whether it is a trait.
fn container_name(statement: &Statement) -> Option<(String, bool)> {
    if let Some(keyword) = statement.declares("trait") {
        return Some((statement.name_at(keyword + 1), true));
    }
    let tokens = statement.tokens;
    let keyword = tokens
        .iter()
        .take(2)
        .position(|token| is_word(Some(token), "impl"))?;
    let (mut depth, mut name) = (0, keyword);
    for index in keyword + 1..tokens.len() {
        let previous = before(tokens, index, 1);
        match &tokens[index] {
            TokenTree::Punct(punct) if punct.as_char() == '<' => depth += 1,
            TokenTree::Punct(punct) if punct.as_char() == '>' && !is_punct(previous, '-') => {
                depth -= 1
            }
            TokenTree::Ident(ident) if ident == "where" => break,
            TokenTree::Ident(_) if depth == 0 => {
                name = index - usize::from(is_punct(previous, '$'))
            }
            _ => {}
        }
    }
    Some((statement.name_at(name), false))
}

fn function(
    recorder: &mut Recorder,
    context: &Context,
    container: Option<&Container>,
    statement: &Statement,
    keyword: usize,
) {
    let tokens = statement.tokens;
    // Beyond the visibility, a macro variable may stand for `const`.
    let qualifiers = tokens
        .get(tokens.len() - after_visibility(tokens).len()..keyword)
        .unwrap_or_default();
    let parameters = tokens[keyword..]
        .iter()
        .find_map(|token| inside(Some(token), Delimiter::Parenthesis));
    let declaration = Declaration {
        name: statement.name_at(keyword + 1),
        name_span: tokens[keyword + 1].span(),
        start: statement.attributes.first().map_or_else(
            || tokens::start(tokens[0].span()),
            |first| first.range.start,
        ),
        attributes: &statement.attributes,
        container,
        takes_self: parameters.is_some_and(|list| {
            list.iter()
                .take(5)
                .any(|token| is_word(Some(token), "self"))
        }),
        is_const: qualifiers
            .iter()
            .any(|token| is_word(Some(token), "const") || is_punct(Some(token), '$')),
        has_unsafe: tokens::has_word(tokens, |word| word == "unsafe"),
        parameters: Err(NO_TREE.to_owned()),
        entry: Err(NO_TREE.to_owned()),
    };
    let context = recorder.function(context, declaration);
    if let Some(body) = statement.block() {
        scan(recorder, &context, &body);
    }
}

fn expression(
    recorder: &mut Recorder,
    context: &Context,
    container: Option<&Container>,
    tokens: &[TokenTree],
) {
    let mut index = 0;
    while let Some(token) = tokens.get(index) {
        let previous = before(tokens, index, 1);
        if let Some((name, arguments)) = macro_call(tokens, index) {
            let written = &tokens[path_start(tokens, index)..=index];
            let path = match is_punct(previous, '$') {
                true => vec![format!("${name}")],
                false => path_of(written),
            };
            let call = MacroCall {
                path: &path,
                path_range: tokens::range(written),
                end: arguments.span_close(),
                arguments: &trees(arguments.stream()),
                terminated: tokens.get(index + 3).is_some_and(|next| {
                    is_punct(Some(next), ';')
                        && !context
                            .last_semicolons
                            .contains(&tokens::start(next.span()))
                }),
            };
            recorder.macro_call(context, &call);
            index += 2;
        } else if let TokenTree::Group(group) = token {
            if is_word(previous, "new") {
                recorder.unparsed_contract(context, &segments(tokens, index - 1), token);
            }
            let is_constant = is_word(previous, "const") && group.delimiter() == Delimiter::Brace;
            let context = if is_constant {
                &context.at(Time::Compile)
            } else {
                context
            };
            let repeats_members = container.filter(|_| is_punct(previous, '$'));
            block(recorder, context, repeats_members, &trees(group.stream()));
        }
        index += 1;
    }
}

/// The segments of a path, as they are written: `$crate` keeps its `$`.
fn path_of(written: &[TokenTree]) -> Vec<String> {
    let segments = written.split(|token| is_punct(Some(token), ':'));
    segments
        .filter(|it| !it.is_empty())
        .map(tokens::text)
        .collect()
}

/// Where the path that ends at `index` starts.
fn path_start(tokens: &[TokenTree], mut index: usize) -> usize {
    while follows_separator(tokens, index) {
        index -= 2;
        if word(before(tokens, index, 1)).is_none_or(|segment| is_keyword(&segment)) {
            break;
        }
        index -= 1 + usize::from(is_punct(before(tokens, index, 2), '$'));
    }
    index
}

/// The names in the path that ends at `index`, without generic arguments.
fn segments(tokens: &[TokenTree], index: usize) -> Vec<String> {
    let start = path_start(tokens, index);
    let mut depth = 0;
    let opens_arguments = |token: &TokenTree| {
        depth += i32::from(is_punct(Some(token), '>')) - i32::from(is_punct(Some(token), '<'));
        depth == 0
    };
    let owner = (tokens[..start].iter().rposition(opens_arguments))
        .filter(|&open| is_punct(tokens.get(open), '<') && follows_separator(tokens, open))
        .and_then(|open| open.checked_sub(3));
    let owner = owner.map_or(&[][..], |end| &tokens[path_start(tokens, end)..=end]);
    let path = owner.iter().chain(&tokens[start..=index]);
    path.filter_map(|token| word(Some(token))).collect()
}
