//! What the sources declare, by name alone. The first pass collects it for the second.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;

use proc_macro2::{Delimiter, TokenTree};

use super::origins::{Origins, root_of_import};
use super::passage::Helpers;
use super::statements::{Statement, after_visibility, statements};
use crate::attribute::{Meta, debug_words, metas};
use crate::dialect::asserts::Assert;
use crate::layout::Aliases;
use crate::tokens::{self, inside, is_punct, is_word, trees, word};

/// Names declared anywhere in the workspace, or in one dependency.
#[derive(Default)]
pub struct Names {
    pub aliases: Aliases,
    pub types: BTreeSet<String>,
    /// The files that declare each trait.
    pub traits: BTreeMap<String, BTreeSet<String>>,
    pub origins: Origins,
    /// Traits that may give a method `#[track_caller]`, which their implementations inherit.
    pub tracking_traits: BTreeSet<String>,
    /// Whether a macro declares one, under any name that it is given.
    pub has_nameless_tracking_trait: bool,
    /// The files that define each macro, outside test code.
    pub macros: BTreeMap<String, BTreeSet<String>>,
    /// By file and local name, what is imported as an assertion: the standard one, or another.
    pub imported_assertions: BTreeMap<(String, String), Option<Assert>>,
    /// Whether a macro called `cfg` is defined or imported.
    pub overrides_cfg: bool,
    pub helpers: Helpers,
    /// The items and fields that exist only with debug assertions.
    debug_only: BTreeMap<String, Option<DebugFunction>>,
    /// The words of the code that a release build compiles.
    release_words: HashSet<String>,
}

/// A function under `#[cfg(debug_assertions)]`.
pub struct DebugFunction {
    pub file: String,
    pub range: Range<usize>,
    /// Where its attributes say `debug_assertions`.
    pub debug_words: Vec<Range<usize>>,
    pub mentions: BTreeSet<String>,
}

impl Names {
    pub fn declare(&mut self, file: &str, statement: &Statement, in_test_code: bool) {
        let declared = |keyword| statement.declared(keyword);
        self.types
            .extend(["struct", "enum", "union"].into_iter().filter_map(declared));
        if let Some(name) = declared("trait") {
            if may_track_callers(statement) {
                self.tracking_traits.insert(name.clone());
            }
            self.traits.entry(name).or_default().insert(file.into());
        } else if statement.declares("trait").is_some() {
            self.has_nameless_tracking_trait |= may_track_callers(statement);
        }
        let imports = imports(statement.tokens);
        for (original, local) in imports.iter().filter(|(original, local)| original != local) {
            let originals = self.aliases.0.entry(local.clone()).or_default();
            originals.insert(original.clone());
        }
        if in_test_code {
            return;
        }
        self.origins.own_roots.extend(declared("mod"));
        self.origins.declare(statement.tokens);
        self.import_assertions(file, statement.tokens, &imports);
        self.overrides_cfg |= imports.iter().any(|(_, local)| local == "cfg");
        if let Some((name, rules)) = statement.macro_rules() {
            self.overrides_cfg |= name == "cfg";
            self.helpers.declare_macro(&name, &trees(rules.stream()));
            self.macros.entry(name).or_default().insert(file.into());
        }
        if let Some(keyword) = statement.declares("fn") {
            self.helpers
                .declare_function(&statement.tokens[keyword + 1..]);
        }
        // Adding one of these would replace a trait's default for all its callers.
        let overrides = debug_methods_of_trait(statement);
        self.debug_only
            .extend(overrides.into_iter().map(|name| (name, None)));
        if is_debug_only(statement) {
            match declared("fn") {
                Some(name) => self.declare_debug_function(file, name, statement),
                None => {
                    let imported = imports.into_iter().map(|(_, local)| local);
                    let names = imported.chain(items_and_fields(statement));
                    self.debug_only.extend(names.map(|name| (name, None)));
                }
            }
        }
    }

    /// Takes a statement that a release build compiles. Those in its groups come on their own.
    pub fn note_release_code(&mut self, statement: &Statement) {
        let words = statement.tokens.iter().filter_map(|it| word(Some(it)));
        self.release_words.extend(words);
    }

    /// Takes a file of which only the words are known, once all others are declared.
    pub fn note_unread_code(&mut self, has_word: impl Fn(&str) -> bool) {
        let names = self.debug_only.keys().filter(|name| has_word(name));
        self.release_words.extend(names.cloned());
    }

    fn import_assertions(
        &mut self,
        file: &str,
        tokens: &[TokenTree],
        imports: &[(String, String)],
    ) {
        let root = root_of_import(tokens);
        for (original, local) in imports {
            if Assert::named(original).or(Assert::named(local)).is_some() {
                let path = [root.clone().unwrap_or_default(), original.clone()];
                (self.imported_assertions).insert((file.into(), local.clone()), Assert::at(&path));
            }
        }
    }

    fn declare_debug_function(&mut self, file: &str, name: String, statement: &Statement) {
        let function = DebugFunction {
            file: file.to_owned(),
            range: tokens::range(statement.tokens),
            debug_words: debug_words(&statement.attributes),
            mentions: tokens::words(statement.tokens),
        };
        // Other crates could call a public one in place of its namesake.
        let is_public = is_word(statement.tokens.first(), "pub")
            && tokens::group(statement.tokens.get(1)).is_none();
        let is_plain = !is_public && metas(&statement.attributes).all(Meta::is_inert);
        self.debug_only
            .entry(name)
            .or_insert(is_plain.then_some(function));
    }

    /// The debug-only functions that code with these words needs, directly or not. Fails with the
    /// name of anything else that it needs and that a release build lacks.
    pub fn debug_functions_for(
        &self,
        mentions: &BTreeSet<String>,
    ) -> Result<Vec<&DebugFunction>, String> {
        let (mut needed, mut pending) = (BTreeMap::new(), Vec::from_iter(mentions));
        while let Some(name) = pending.pop() {
            match self.debug_only.get(name) {
                None => {}
                Some(_) if needed.contains_key(name) => {}
                // Any use of the name in a release build means a namesake, which it could replace.
                Some(Some(function)) if !self.release_words.contains(name) => {
                    needed.insert(name, function);
                    pending.extend(&function.mentions);
                }
                Some(_) => return Err(name.clone()),
            }
        }
        Ok(needed.into_values().collect())
    }
}

/// Whether a trait says `track_caller`, or a macro has a hand in its methods' attributes.
fn may_track_callers(declaration: &Statement) -> bool {
    let has_other_attribute = |it: &Statement| {
        let is_known =
            |meta: &Meta| meta.is_inert() || matches!(meta.name(), "contract_trait" | "spec");
        !metas(&it.attributes).all(is_known)
    };
    let members = declaration.block().unwrap_or_default();
    let is_generated =
        |index| tokens::macro_call(&members, index).is_some() || is_punct(members.get(index), '$');
    tokens::has_word(declaration.tokens, |word| word == "track_caller")
        || (0..members.len()).any(is_generated)
        || has_other_attribute(declaration)
        || statements(&members).any(|it| has_other_attribute(&it))
}

pub fn is_debug_only(statement: &Statement) -> bool {
    metas(&statement.attributes).any(Meta::implies_debug)
}

/// The debug-only methods of an `impl TRAIT for TYPE`.
fn debug_methods_of_trait(statement: &Statement) -> Vec<String> {
    let has = |keyword| statement.tokens.iter().any(|it| is_word(Some(it), keyword));
    let members = (has("impl") && has("for")).then(|| statement.block());
    let members = members.flatten().unwrap_or_default();
    statements(&members)
        .filter(is_debug_only)
        .filter_map(|member| member.declared("fn"))
        .collect()
}

/// For a `use`, each name that it imports, with what it calls it.
fn imports(statement: &[TokenTree]) -> Vec<(String, String)> {
    fn leaves(tree: &[TokenTree], found: &mut Vec<(String, String)>) {
        for path in tree.split(|it| is_punct(Some(it), ',') || is_punct(Some(it), ';')) {
            let (original, local) = match path {
                [.., TokenTree::Group(group)] => {
                    leaves(&trees(group.stream()), found);
                    continue;
                }
                [.., original, keyword, local] if is_word(Some(keyword), "as") => (original, local),
                [.., name] => (name, name),
                [] => continue,
            };
            let local = word(Some(local)).filter(|local| local != "self");
            found.extend(word(Some(original)).zip(local));
        }
    }
    let (tokens, mut found) = (after_visibility(statement), Vec::new());
    if is_word(tokens.first(), "use") {
        leaves(&tokens[1..], &mut found);
    }
    found
}

/// What a statement declares, if it is an item or a field. An `impl` declares its functions.
fn items_and_fields(statement: &Statement) -> Vec<String> {
    let tokens = after_visibility(statement.tokens);
    let name = match word(tokens.first()).as_deref() {
        Some("impl") => {
            let members = inside(tokens.last(), Delimiter::Brace).unwrap_or_default();
            let functions = members.windows(2).filter(|it| is_word(it.first(), "fn"));
            return functions.filter_map(|it| word(it.last())).collect();
        }
        Some("struct" | "enum" | "union" | "trait" | "type" | "mod" | "const" | "static") => {
            tokens[1..].iter().find(|it| !is_word(Some(it), "mut"))
        }
        _ if is_punct(tokens.get(1), ':') && !is_punct(tokens.get(2), ':') => tokens.first(),
        _ => None,
    };
    Vec::from_iter(word(name))
}
