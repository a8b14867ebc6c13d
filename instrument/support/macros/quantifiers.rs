//! Makes the quantifiers in a condition say whether they met an item.

use proc_macro::Delimiter::Parenthesis;
use proc_macro::TokenTree;

use crate::tokens::{
    after, code, fill_with, inside, is_punct, is_word, replace, starts_macro_call, with_children,
};

/// The check with each quantifier's closure raising `__contract_prof_met`, if it has any.
pub fn noting(check: &[TokenTree]) -> Option<Vec<TokenTree>> {
    let (mut has_quantifier, mut is_first) = (false, true);
    let noted = replace(check, &mut |tokens| {
        // Any macro but the dialect's own `assert!` may quote its arguments.
        let is_dialects = std::mem::take(&mut is_first);
        if starts_macro_call(tokens) && !is_dialects {
            return Some((3, tokens[..3].to_vec()));
        }
        let rest = [". all", ". any", "forall", "exists"]
            .into_iter()
            .find_map(|name| after(tokens, name))?;
        let TokenTree::Group(group) = rest.first()? else {
            return None;
        };
        let arguments = with_noting_closure(&inside(rest.first(), Parenthesis)?)?;
        has_quantifier = true;
        let mut call = tokens[..tokens.len() - rest.len()].to_vec();
        call.push(with_children(group, arguments).into());
        Some((call.len(), call))
    });
    noted.filter(|_| has_quantifier)
}

/// Arguments whose last is a closure, with a statement put before its body.
fn with_noting_closure(arguments: &[TokenTree]) -> Option<Vec<TokenTree>> {
    let arguments = match arguments {
        [rest @ .., last] if is_punct(Some(last), ',') => rest,
        all => all,
    };
    let is_bar = |at: &usize| is_punct(arguments.get(*at), '|');
    let starts_argument = |at: &usize| {
        let before = arguments[..*at].last();
        before.is_none() || is_punct(before, ',') || is_word(before, "move")
    };
    let opening = (0..arguments.len()).filter(is_bar).find(starts_argument)?;
    let closing = (opening + 1..arguments.len()).find(is_bar)?;
    let (head, body) = arguments.split_at(closing + 1);
    // A comma may start another argument, and a result type must be followed by its block.
    if after(body, "- >").is_some() || body.iter().any(|token| is_punct(Some(token), ',')) {
        return None;
    }
    let block = code("{ __contract_prof_met.raise(); (__body) }");
    Some([head, &fill_with(&block, &[("__body", body)])].concat())
}
