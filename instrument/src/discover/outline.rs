//! What a file declares, read from its tokens so that macros such as `cfg_if!` hide nothing.

use std::collections::BTreeSet;

use proc_macro2::TokenTree;

use super::names::{Names, is_debug_only};
use super::statements::{Statement, statements};
use crate::attribute::{mark_test_code, metas};
use crate::tokens::{self, is_punct, macro_call, trees, word};

#[derive(Default)]
pub struct Outline {
    pub children: Vec<Child>,
    /// Those of them that a macro's definition declares, with its name. They belong to its caller.
    pub of_macros: Vec<(String, Child)>,
    /// The names of the macros that it calls outside any inline module.
    pub calls: BTreeSet<String>,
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

pub fn read(file: &str, tokens: &[TokenTree], names: &mut Names) -> Outline {
    let mut reader = Reader {
        file,
        names,
        in_debug_code: false,
        within: Vec::new(),
        outline: Outline::default(),
    };
    reader.outline.in_test_code = reader.block(tokens, false);
    reader.outline
}

struct Reader<'a> {
    file: &'a str,
    names: &'a mut Names,
    /// Whether a release build lacks the statement at hand.
    in_debug_code: bool,
    within: Vec<Module>,
    outline: Outline,
}

impl Reader<'_> {
    /// Returns whether the whole block is test code.
    fn block(&mut self, tokens: &[TokenTree], mut in_test_code: bool) -> bool {
        for statement in statements(tokens) {
            let is_test = in_test_code || mark_test_code(&statement.attributes);
            if statement.inner {
                in_test_code = is_test;
            }
            self.names.declare(self.file, &statement, is_test);
            let was_in_debug_code = self.in_debug_code;
            self.in_debug_code |= is_debug_only(&statement);
            if !self.in_debug_code && !is_test {
                self.names.note_release_code(&statement);
            }
            match (module(&statement), statement.block()) {
                (Some(module), Some(block)) => {
                    self.within.push(module);
                    self.block(&block, is_test);
                    self.within.pop();
                }
                (Some(module), None) => self.add(Link::Module(module), is_test),
                (None, _) => {
                    let known = self.outline.children.len();
                    self.groups(statement.tokens, is_test);
                    if let Some((name, _)) = statement.macro_rules() {
                        self.note_of_macro(&name, known);
                    }
                }
            }
            self.in_debug_code = was_in_debug_code;
        }
        in_test_code
    }

    fn groups(&mut self, tokens: &[TokenTree], in_test_code: bool) {
        for (index, token) in tokens.iter().enumerate() {
            if let TokenTree::Group(group) = token {
                self.block(&trees(group.stream()), in_test_code);
            } else if let Some((name, arguments)) = macro_call(tokens, index) {
                if name == "include"
                    && let Some(path) = tokens::string(&trees(arguments.stream()))
                {
                    self.add(Link::Include(path), in_test_code);
                } else if self.within.is_empty() && !in_test_code {
                    self.outline.calls.insert(name);
                }
            }
        }
    }

    /// Takes the children from the `first` on to be declared by this macro.
    fn note_of_macro(&mut self, name: &str, first: usize) {
        let modules = self.outline.children[first..]
            .iter()
            .filter(|it| matches!(it.link, Link::Module(_)));
        self.outline.of_macros.extend(modules.map(|child| {
            let within = child.within[self.within.len()..].to_vec();
            (
                name.to_owned(),
                Child {
                    within,
                    ..child.clone()
                },
            )
        }));
    }

    fn add(&mut self, link: Link, in_test_code: bool) {
        self.outline.children.push(Child {
            within: self.within.clone(),
            link,
            in_test_code,
        });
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
