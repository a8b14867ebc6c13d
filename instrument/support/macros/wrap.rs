//! Matches the checks of an expansion to their templates, and fills those in.

use std::collections::{BTreeMap, HashMap};

use proc_macro::{Ident, TokenTree};

use crate::expansion::{Finder, Found, OLD_PREFIX, Shape, with_logged_condition};
use crate::quantifiers::noting;
use crate::request::{Request, Row, Template};
use crate::tokens::{after, code, fill, fill_with, replace};

/// The body with each check in its template.
///
/// Unless every check has exactly one template, none is touched. That depends only on lines and on
/// the order within them, which all flavours share, so an id means the same code in each.
pub fn checks(body: &[TokenTree], request: &Request) -> Option<Vec<TokenTree>> {
    if request.rows.is_empty() {
        return None;
    }
    let mut found = Vec::new();
    each_check(body, |check, original| {
        found.push((row(check), check.span.column()));
        original.to_vec()
    });
    let mut templates = assign(&found, request)?.into_iter();
    each_check(body, |check, original| match templates.next() {
        Some(template) if !template.is_empty() => {
            apply(template, &check.shape, original, request.observe)
        }
        _ => original.to_vec(),
    })
}

fn each_check(
    body: &[TokenTree],
    mut edit: impl FnMut(&Found, &[TokenTree]) -> Vec<TokenTree>,
) -> Option<Vec<TokenTree>> {
    let mut finder = Finder::default();
    replace(body, &mut |tokens| {
        let found = finder.at(tokens)?;
        Some((found.length, edit(&found, &tokens[..found.length])))
    })
}

fn row(check: &Found) -> Row {
    (
        check.span.line(),
        matches!(check.shape, Shape::Binding | Shape::Value),
    )
}

/// The template for each check, given its row and column. An invariant is found twice at one column.
fn assign<'a>(found: &[(Row, usize)], request: &'a Request) -> Option<Vec<&'a Template>> {
    let mut rows: HashMap<Row, BTreeMap<usize, Vec<usize>>> = HashMap::new();
    for (index, (row, column)) in found.iter().enumerate() {
        rows.entry(*row)
            .or_default()
            .entry(*column)
            .or_default()
            .push(index);
    }
    let mut assigned = vec![None; found.len()];
    for (row, columns) in rows {
        let conditions = request.rows.get(&row)?;
        if !conditions
            .iter()
            .map(Vec::len)
            .eq(columns.values().map(Vec::len))
        {
            return None;
        }
        for (index, template) in columns.values().flatten().zip(conditions.iter().flatten()) {
            assigned[*index] = Some(template);
        }
    }
    assigned.into_iter().collect()
}

fn apply(
    template: &Template,
    shape: &Shape,
    original: &[TokenTree],
    observe: bool,
) -> Vec<TokenTree> {
    let (template, is_switched_on) = match after(template, "__switched_on") {
        Some(template) => (template, true),
        None => (&template[..], false),
    };
    match shape {
        Shape::Assertion { debug } => {
            let mut check = original.to_vec();
            if *debug && is_switched_on {
                check[0] = Ident::new("assert", check[0].span()).into();
            }
            // The dialect leaves it to the user's scope what `assert!` means.
            let either = match *debug && !is_switched_on && observe {
                true => {
                    "#[cfg(debug_assertions)] { __wrapped; } #[cfg(not(debug_assertions))] { __original; }"
                }
                false => "__wrapped;",
            };
            let confirmed = format!(
                "{{ ::contract_prof_support::is_standard!({}); {either} }}",
                check[0]
            );
            let wrapped = fill_check(template, &check, "true");
            fill_with(
                &code(&confirmed),
                &[("__wrapped", &wrapped), ("__original", original)],
            )
        }
        // It is evaluated in every build, whatever its attribute is called.
        Shape::Logged if is_switched_on => original.to_vec(),
        Shape::Condition => fill_condition(template, original),
        Shape::Logged => {
            with_logged_condition(original, |condition| fill_condition(template, &condition))
        }
        Shape::Binding => {
            let value = &original[3..original.len() - 1];
            fill_with(template, &[("__name", &original[1..2]), ("__value", value)])
        }
        Shape::Value => {
            let name = code("__contract_prof_value");
            let binding = fill_with(template, &[("__name", &name), ("__value", original)]);
            fill_with(
                &code("{ __binding __name }"),
                &[("__binding", &binding), ("__name", &name)],
            )
        }
    }
}

fn fill_condition(template: &[TokenTree], condition: &[TokenTree]) -> Vec<TokenTree> {
    let binding = [&code("let __contract_prof_passed ="), condition].concat();
    let wrapped = fill_check(template, &binding, "__contract_prof_passed");
    fill_with(&code("(__wrapped)"), &[("__wrapped", &wrapped)])
}

/// `__evaluate` is a statement, `__passed` its outcome, and `__old_N` the Nth `old()` that it reads.
/// `__evaluate_noting` also notes whether a quantifier met an item, if `__is_quantified`.
fn fill_check(template: &[TokenTree], evaluate: &[TokenTree], passed: &str) -> Vec<TokenTree> {
    fill(template, &|word| match word {
        "__evaluate" => Some(evaluate.to_vec()),
        "__evaluate_noting" => noting(evaluate).or_else(|| Some(evaluate.to_vec())),
        "__is_quantified" => Some(code(&noting(evaluate).is_some().to_string())),
        "__passed" => Some(code(passed)),
        _ => {
            let index: usize = word.strip_prefix("__old_")?.parse().ok()?;
            Some(vec![olds(evaluate).into_iter().nth(index)?])
        }
    })
}

fn olds(tokens: &[TokenTree]) -> Vec<TokenTree> {
    let mut olds = Vec::new();
    replace(tokens, &mut |tokens| {
        if matches!(&tokens[0], TokenTree::Ident(word) if word.to_string().starts_with(OLD_PREFIX))
        {
            olds.push(tokens[0].clone());
        }
        None
    });
    olds
}
