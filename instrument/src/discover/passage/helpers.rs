//! The functions and macros that only check, known by name.

use std::collections::BTreeMap;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::Stmt;

use super::operand::{Doubt, suggests_writing};
use super::reader::{Outcome, Reader};
use super::survey::Survey;
use crate::dialect::asserts::Assert;
use crate::discover::source;
use crate::discover::statements::rule_bodies;
use crate::tokens::{self, inside, is_punct, is_word, trees, word};

/// How deeply helpers may build on each other.
const MAX_LAYERS: usize = 3;

#[derive(Default)]
pub struct Helpers {
    functions: BTreeMap<String, Declared>,
    macros: BTreeMap<String, Declared>,
}

/// All that have one name.
#[derive(Default)]
struct Declared {
    may_write: bool,
    /// Whether a failure is written in one of them.
    can_fail: bool,
    /// One for each function or rule, unless one of them surely does more than check.
    bodies: Vec<TokenTree>,
    does_more: bool,
    helper: Option<Helper>,
}

#[derive(Clone, Copy)]
pub struct Helper {
    pub outcome: Outcome,
    /// Without that, its assertions are all that it costs.
    pub has_more_than_assertions: bool,
}

fn is_failure(word: &str) -> bool {
    matches!(word, "panic" | "unreachable") || Assert::named(word).is_some()
}

impl Helpers {
    /// Takes the tokens after `fn`.
    pub fn declare_function(&mut self, tokens: &[TokenTree]) {
        let parameters = (tokens.iter()).find_map(|it| inside(Some(it), Delimiter::Parenthesis));
        let (Some(name), Some(parameters)) = (word(tokens.first()), parameters) else {
            return;
        };
        let declared = self.functions.entry(name).or_default();
        let can_fail = tokens::has_word(tokens, is_failure);
        let may_write = borrows_mutably(&parameters) || calls_writer(tokens);
        let result = tokens.windows(3).find(|it| is_punct(it.first(), '-'));
        let never_returns = result.is_some_and(|it| is_punct(it.last(), '!'));
        declared.can_fail |= can_fail;
        declared.may_write |= may_write;
        match tokens.last() {
            Some(body) if can_fail && (never_returns || (result.is_none() && !may_write)) => {
                declared.bodies.push(body.clone());
            }
            _ => declared.does_more = true,
        }
    }

    pub fn declare_macro(&mut self, name: &str, rules: &[TokenTree]) {
        let declared = self.macros.entry(name.to_owned()).or_default();
        declared.can_fail |= tokens::has_word(rules, is_failure);
        let bodies =
            rule_bodies(rules).map(|it| Group::new(Delimiter::Brace, with_plain_names(it)));
        declared.bodies.extend(bodies.map(TokenTree::from));
    }

    /// Reads the bodies, once all are declared.
    pub fn settle(&mut self) {
        for _ in 0..MAX_LAYERS {
            let (functions, macros) = (self.read(false), self.read(true));
            if functions.is_empty() && macros.is_empty() {
                break;
            }
            for (all, found) in [(&mut self.functions, functions), (&mut self.macros, macros)] {
                for (name, helper) in found {
                    all.entry(name).or_default().helper = Some(helper);
                }
            }
        }
    }

    /// The helpers that were not known before.
    fn read(&self, are_macros: bool) -> Vec<(String, Helper)> {
        let all = if are_macros {
            &self.macros
        } else {
            &self.functions
        };
        let uses_helper = |word: &str| self.macro_named(word).is_some();
        let read = |(name, declared): (&String, &Declared)| {
            let is_open = declared.helper.is_none() && !declared.does_more;
            (is_open && (declared.can_fail || tokens::has_word(&declared.bodies, uses_helper)))
                .then_some(())?;
            let mut reader = Reader::new(self);
            let mut bodies = declared.bodies.iter();
            let first = read_body(&mut reader, bodies.next()?, are_macros)?;
            let outcome = bodies.try_fold(first, |all, body| {
                Some(all.or(read_body(&mut reader, body, are_macros)?))
            })?;
            let helper = Helper {
                outcome,
                has_more_than_assertions: reader.has_more_than_assertions,
            };
            (outcome != Outcome::Passes && reader.doubt < Doubt::Writes)
                .then(|| (name.clone(), helper))
        };
        all.iter().filter_map(read).collect()
    }

    pub fn function(&self, name: &str) -> Option<Helper> {
        self.functions.get(name)?.helper
    }

    pub fn macro_named(&self, name: &str) -> Option<Outcome> {
        Some(self.macros.get(name)?.helper?.outcome)
    }

    /// Whether a word names a failure, or a function or macro that has one written in it.
    pub fn can_fail(&self, word: &str) -> bool {
        let declared = [&self.functions, &self.macros].map(|all| all.get(word));
        is_failure(word) || (declared.iter().flatten()).any(|it| it.can_fail || it.helper.is_some())
    }

    /// Whether some function of this name seems to change something, if there is any.
    pub fn may_write(&self, name: &str) -> Option<bool> {
        Some(self.functions.get(name)?.may_write)
    }
}

/// Whether there is a `&mut`, `&'a mut` or `*mut`, and not only a `mut` before a name.
fn borrows_mutably(parameters: &[TokenTree]) -> bool {
    let is_at = |index: usize| match &parameters[index] {
        TokenTree::Group(group) => borrows_mutably(&trees(group.stream())),
        token => {
            is_word(Some(token), "mut") && index > 0 && !is_punct(parameters.get(index - 1), ',')
        }
    };
    (0..parameters.len()).any(is_at)
}

/// Whether a word that suggests a change is called, or starts a path.
fn calls_writer(tokens: &[TokenTree]) -> bool {
    let is_at = |index: usize| match &tokens[index] {
        TokenTree::Group(group) => calls_writer(&trees(group.stream())),
        TokenTree::Ident(name) => {
            let next = tokens.get(index + 1);
            let is_called = is_punct(next, '!')
                || tokens::follows_separator(tokens, index + 3)
                || tokens::group(next).is_some_and(|it| it.delimiter() == Delimiter::Parenthesis);
            is_called && suggests_writing(&name.to_string())
        }
        _ => false,
    };
    (0..tokens.len()).any(is_at)
}

fn read_body(reader: &mut Reader, body: &TokenTree, is_macro: bool) -> Option<Outcome> {
    source::with_syntax(std::slice::from_ref(body), |block: Option<&syn::Block>| {
        let statements = &block?.stmts;
        // A macro's statements land in its caller's block.
        let declares = |it: &Stmt| matches!(it, Stmt::Local(_) | Stmt::Item(_));
        let leaks = || statements.iter().any(declares) || Survey::of(statements).escapes;
        reader
            .statements(statements)
            .filter(|_| !(is_macro && leaks()))
    })
}

/// A rule's body as plain code: `$name` becomes `name`, and a repetition happens once.
fn with_plain_names(body: &Group) -> TokenStream {
    let mut plain = TokenStream::new();
    let mut tokens = body.stream().into_iter().peekable();
    while let Some(token) = tokens.next() {
        match (&token, tokens.peek()) {
            (TokenTree::Group(group), _) => {
                plain.extend([TokenTree::from(Group::new(
                    group.delimiter(),
                    with_plain_names(group),
                ))]);
            }
            (_, Some(TokenTree::Group(repeated))) if is_punct(Some(&token), '$') => {
                plain.extend(with_plain_names(repeated));
                tokens.find(|it| "*+?".chars().any(|mark| is_punct(Some(it), mark)));
            }
            _ if is_punct(Some(&token), '$') => {}
            _ => plain.extend([token]),
        }
    }
    plain
}
