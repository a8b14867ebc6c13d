//! What a file declares, read from its tokens so that macros such as `cfg_if!` hide nothing.

use std::collections::BTreeSet;

use proc_macro2::TokenTree;

use super::statements::{Statement, after_visibility, statements};
use crate::attribute::{mark_test_code, metas};
use crate::layout::Aliases;
use crate::tokens::{self, is_punct, is_word, macro_call, trees, word};

/// Names declared anywhere in the workspace.
#[derive(Default)]
pub struct Names {
    pub aliases: Aliases,
    /// Those defined with `macro_rules!`.
    pub macros: BTreeSet<String>,
    /// Those of them whose expansion can bind a name for the code after it.
    pub binding_macros: BTreeSet<String>,
    pub types: BTreeSet<String>,
    pub traits: BTreeSet<String>,
    /// Traits that mention `track_caller`, which their implementations inherit.
    pub tracking_traits: BTreeSet<String>,
}

#[derive(Default)]
pub struct Outline {
    pub children: Vec<Child>,
    /// Whether the file has `#![cfg(test)]`.
    pub in_test_code: bool,
}

/// Another file that this one brings in.
#[derive(Clone)]
pub struct Child {
    /// The inline modules that enclose the declaration.
    pub within: Vec<Module>,
    pub link: Link,
    pub in_test_code: bool,
}

#[derive(Clone)]
pub enum Link {
    Module(Module),
    Include(String),
}

#[derive(Clone)]
pub struct Module {
    pub name: String,
    /// Each `path` that it may be given.
    pub paths: Vec<String>,
    /// Whether one of them always applies.
    pub always_has_path: bool,
}

pub fn read(tokens: &[TokenTree], names: &mut Names) -> Outline {
    let mut reader = Reader {
        names,
        within: Vec::new(),
        children: Vec::new(),
    };
    let in_test_code = reader.block(tokens, false);
    Outline {
        children: reader.children,
        in_test_code,
    }
}

struct Reader<'a> {
    names: &'a mut Names,
    within: Vec<Module>,
    children: Vec<Child>,
}

impl Reader<'_> {
    /// Returns whether the whole block is test code.
    fn block(&mut self, tokens: &[TokenTree], mut in_test_code: bool) -> bool {
        for statement in statements(tokens) {
            let is_test = in_test_code || mark_test_code(&statement.attributes);
            if statement.inner {
                in_test_code = is_test;
            }
            self.names_in(&statement);
            match (module(&statement), statement.block()) {
                (Some(module), Some(block)) => {
                    self.within.push(module);
                    self.block(&block, is_test);
                    self.within.pop();
                }
                (Some(module), None) => self.add(Link::Module(module), is_test),
                (None, _) => self.groups(statement.tokens, is_test),
            }
        }
        in_test_code
    }

    fn groups(&mut self, tokens: &[TokenTree], in_test_code: bool) {
        for (index, token) in tokens.iter().enumerate() {
            if let TokenTree::Group(group) = token {
                self.block(&trees(group.stream()), in_test_code);
            } else if let Some((name, arguments)) = macro_call(tokens, index)
                && name == "include"
                && let Some(path) = tokens::string(&trees(arguments.stream()))
            {
                self.add(Link::Include(path), in_test_code);
            }
        }
    }

    fn add(&mut self, link: Link, in_test_code: bool) {
        self.children.push(Child {
            within: self.within.clone(),
            link,
            in_test_code,
        });
    }

    fn names_in(&mut self, statement: &Statement) {
        let declared = |keyword| word(statement.tokens.get(statement.declares(keyword)? + 1));
        self.names
            .types
            .extend(["struct", "enum", "union"].into_iter().filter_map(declared));
        if is_word(statement.tokens.first(), "macro_rules") {
            let name = word(statement.tokens.get(2));
            let children = |token: &TokenTree| match token {
                TokenTree::Group(group) => trees(group.stream()),
                _ => Vec::new(),
            };
            let rules = statement.tokens.iter().flat_map(children);
            let binds = rules
                .flat_map(|part| children(&part))
                .any(|token| is_word(Some(&token), "let"));
            self.names
                .binding_macros
                .extend(name.clone().filter(|_| binds));
            self.names.macros.extend(name);
        }
        if let Some(name) = declared("trait") {
            if tokens::any(statement.tokens, &|token| {
                is_word(Some(token), "track_caller")
            }) {
                self.names.tracking_traits.insert(name.clone());
            }
            self.names.traits.insert(name);
        }
        if is_word(after_visibility(statement.tokens).first(), "use") {
            self.aliases_in(statement.tokens);
        }
    }

    fn aliases_in(&mut self, tokens: &[TokenTree]) {
        for (index, token) in tokens.iter().enumerate() {
            if let TokenTree::Group(group) = token {
                self.aliases_in(&trees(group.stream()));
            } else if is_word(tokens.get(index + 1), "as")
                && let (Some(original), Some(alias)) =
                    (word(Some(token)), word(tokens.get(index + 2)))
            {
                self.names
                    .aliases
                    .0
                    .entry(alias)
                    .or_default()
                    .insert(original);
            }
        }
    }
}

fn module(statement: &Statement) -> Option<Module> {
    let keyword = statement.declares("mod")?;
    let name = word(statement.tokens.get(keyword + 1))?;
    (is_punct(statement.tokens.get(keyword + 2), ';') || statement.block().is_some())
        .then_some(())?;
    let paths = || metas(&statement.attributes).filter(|meta| meta.name() == "path");
    Some(Module {
        name,
        paths: paths()
            .filter_map(|meta| tokens::string(&meta.arguments))
            .collect(),
        always_has_path: paths().any(|meta| !meta.conditional),
    })
}
