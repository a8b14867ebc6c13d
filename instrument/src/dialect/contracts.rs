//! The attributes of the `contracts` crate.

use proc_macro2::{Delimiter, TokenTree};

use super::{Capture, Clause, Mode, Role, Spec};
use crate::attribute::Meta;
use crate::tokens::{
    self, before, follows_separator, inside, is_punct, is_word, macro_call, trees,
};

pub fn read(name: &str, arguments: &[TokenTree], with_old_names: bool) -> Option<Spec> {
    let mut spec = Spec::default();
    match name {
        "contract_trait" => spec.wraps_methods = true,
        "contract" => {
            for group in tokens::expressions(arguments) {
                let meta = Meta::new(group, false);
                add_clauses(&mut spec, meta.name(), false, &meta.arguments)?;
            }
        }
        _ => add_clauses(&mut spec, name, with_old_names, arguments)?,
    }
    Some(spec)
}

fn role(name: &str, with_old_names: bool) -> Option<Role> {
    match name
        .strip_prefix("debug_")
        .or(name.strip_prefix("test_"))
        .unwrap_or(name)
    {
        "requires" => Some(Role::Requires),
        "ensures" => Some(Role::Ensures),
        "invariant" => Some(Role::Invariant),
        "pre" if with_old_names => Some(Role::Requires),
        "post" if with_old_names => Some(Role::Ensures),
        _ => None,
    }
}

/// Every comma ends a condition, and a string at the end describes them all.
fn add_clauses(
    spec: &mut Spec,
    name: &str,
    with_old_names: bool,
    arguments: &[TokenTree],
) -> Option<()> {
    let role = role(name, with_old_names)?;
    let parts = arguments.split(|token| is_punct(Some(token), ','));
    let mut conditions: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
    conditions.pop_if(|last| tokens::string(last).is_some());
    for condition in conditions {
        if tokens::string(condition).is_some() {
            return None;
        }
        if role == Role::Ensures {
            let mut olds = Olds { spec, count: 0 };
            olds.find(condition, false);
        }
        spec.clauses.push(Clause {
            role,
            mode: if name.starts_with("debug_") {
                Mode::Debug
            } else {
                Mode::Always
            },
            condition: condition.to_vec(),
        });
    }
    Some(())
}

/// Collects the `old()` calls of the clause that is about to be added.
struct Olds<'a> {
    spec: &'a mut Spec,
    count: usize,
}

impl Olds<'_> {
    fn find(&mut self, tokens: &[TokenTree], nested: bool) {
        for (index, token) in tokens.iter().enumerate() {
            let TokenTree::Group(group) = token else {
                continue;
            };
            if index >= 2 && macro_call(tokens, index - 2).is_some() {
                continue;
            }
            let value = old_argument(tokens, index);
            let is_old = value.is_some();
            if let Some(value) = value {
                let name = match nested {
                    true => Err("another `old()` reads it"),
                    false => Ok(format!("__old_{}", self.count)),
                };
                self.count += usize::from(!nested);
                let readers = vec![self.spec.clauses.len()];
                self.spec.captures.push(Capture {
                    value,
                    readers,
                    name,
                });
            }
            self.find(&trees(group.stream()), nested || is_old);
        }
    }
}

/// The argument, if the group at `index` belongs to a call of a bare `old`.
fn old_argument(tokens: &[TokenTree], index: usize) -> Option<Vec<TokenTree>> {
    let is_method =
        is_punct(before(tokens, index, 2), '.') && !is_punct(before(tokens, index, 3), '.');
    if !is_word(before(tokens, index, 1), "old")
        || is_method
        || follows_separator(tokens, index - 1)
    {
        return None;
    }
    match tokens::expressions(&inside(tokens.get(index), Delimiter::Parenthesis)?)[..] {
        [argument] => Some(argument.to_vec()),
        _ => None,
    }
}
