//! The `spec` attribute of the `anodized` crate.

use proc_macro2::{Delimiter, TokenTree};

use super::{Capture, Clause, Mode, Role, Spec};
use crate::attribute::{Meta, debug_words_in};
use crate::tokens::{self, expressions, inside, is_punct, word};

pub fn read(name: &str, arguments: &[TokenTree]) -> Option<Spec> {
    if name != "spec" {
        return None;
    }
    let mut spec = Spec {
        wraps_methods: true,
        ..Spec::default()
    };
    let mut captures = Vec::new();
    for mut field in expressions(arguments) {
        let mut debug_words = Vec::new();
        while is_punct(field.first(), '#') {
            let meta = Meta::new(&inside(field.get(1), Delimiter::Bracket)?, false);
            if meta.implies_debug() {
                debug_words.extend(debug_words_in(&meta.arguments));
            }
            field = field.get(2..)?;
        }
        let value = field.get(2..).unwrap_or_default();
        let (role, conditions) = match word(field.first()).as_deref() {
            Some("requires") => (Role::Requires, list(value)),
            Some("maintains") => (Role::Invariant, list(value)),
            Some("ensures") => {
                let conditions = list(without_binder(value));
                (
                    Role::Ensures,
                    conditions
                        .iter()
                        .map(|each| without_binder(each).to_vec())
                        .collect(),
                )
            }
            Some("captures") => {
                captures.extend(list(value));
                continue;
            }
            _ => continue,
        };
        let is_alone = conditions.len() * role.kinds().len() == 1;
        let mode = match debug_words.is_empty() {
            true => Mode::Always,
            false => Mode::Configured(is_alone.then_some(debug_words)),
        };
        let conditions = conditions
            .into_iter()
            .filter(|condition| !condition.is_empty());
        spec.clauses.extend(conditions.map(|condition| Clause {
            role,
            mode: mode.clone(),
            condition,
        }));
    }
    spec.captures = captures
        .iter()
        .filter_map(|each| capture(each, &spec.clauses))
        .collect();
    Some(spec)
}

/// One expression, or several in square brackets.
fn list(value: &[TokenTree]) -> Vec<Vec<TokenTree>> {
    match inside(value.first(), Delimiter::Bracket).filter(|_| value.len() == 1) {
        Some(items) => expressions(&items).into_iter().map(<[_]>::to_vec).collect(),
        None => vec![value.to_vec()],
    }
}

/// What follows `|output|`, and its return type if it has one.
fn without_binder(value: &[TokenTree]) -> &[TokenTree] {
    let mut parts = value.splitn(3, |token| is_punct(Some(token), '|'));
    match (parts.next(), parts.nth(1)) {
        (Some([]), Some([arrow, head, .., block]))
            if is_punct(Some(arrow), '-') && is_punct(Some(head), '>') =>
        {
            std::slice::from_ref(block)
        }
        (Some([]), Some(body)) => body,
        _ => value,
    }
}

/// `pattern = value`. Every exit check that so much as mentions the name is taken to read it.
fn capture(assignment: &[TokenTree], clauses: &[Clause]) -> Option<Capture> {
    let equals = assignment
        .iter()
        .position(|token| is_punct(Some(token), '='))?;
    let value = Some(assignment[equals + 1..].to_vec()).filter(|value| !value.is_empty())?;
    let name = word(assignment.first()).filter(|name| equals == 1 && name != "_");
    let mentions = |token: &TokenTree| match (&name, token) {
        (None, _) => true,
        (Some(name), TokenTree::Literal(literal)) => literal.to_string().contains(name),
        (Some(_), _) => word(Some(token)) == name,
    };
    let reads = |clause: &Clause| {
        clause.role != Role::Requires && tokens::any(&clause.condition, &mentions)
    };
    let readers = (0..clauses.len())
        .filter(|&index| reads(&clauses[index]))
        .collect();
    let name = name
        .map(|_| assignment[0].to_string())
        .ok_or("it binds a pattern, not a name");
    Some(Capture {
        value,
        readers,
        name,
    })
}
