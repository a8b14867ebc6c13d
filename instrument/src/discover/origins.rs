//! Whether a name may stand for an item of some other package, whatever it is here.

use std::collections::BTreeSet;

use proc_macro2::TokenTree;

use super::statements::after_visibility;
use crate::tokens::{self, is_punct, is_word, word};

/// Their items are known. The dialects export no trait.
const KNOWN_ROOTS: [&str; 8] = [
    "alloc",
    "anodized",
    "contracts",
    "core",
    "crate",
    "self",
    "std",
    "super",
];

#[derive(Default)]
pub struct Origins {
    /// The crates and modules that were read.
    pub own_roots: BTreeSet<String>,
    /// Each imported name, with where its path starts.
    imports: BTreeSet<(String, String)>,
    /// Where the path of each glob import starts.
    glob_roots: BTreeSet<String>,
}

/// Where the path of a `use` starts. It is empty for `use {a::b, c::d}`.
pub fn root_of_import(statement: &[TokenTree]) -> Option<String> {
    let tokens = after_visibility(statement);
    let mut path = tokens.iter().skip(1).filter(|it| !is_punct(Some(it), ':'));
    is_word(tokens.first(), "use").then(|| word(path.next()).unwrap_or_default())
}

impl Origins {
    pub fn declare(&mut self, statement: &[TokenTree]) {
        let Some(root) = root_of_import(statement) else {
            return;
        };
        if tokens::any(statement, &|token| is_punct(Some(token), '*')) {
            self.glob_roots.insert(root.clone());
        }
        let names = tokens::words(statement).into_iter();
        self.imports.extend(names.map(|name| (name, root.clone())));
    }

    /// Whether a path may lead out of `std` and the sources that were read. A declaration in the
    /// same file as its use is taken over any glob.
    pub fn may_be_foreign(&self, path: &[String], is_declared_here: bool) -> bool {
        let is_known = |root: &String| {
            KNOWN_ROOTS.contains(&root.as_str())
                || self.own_roots.contains(root)
                // The variants of an enum.
                || root.starts_with(char::is_uppercase)
        };
        let roots_of = |name: &String| {
            let imports = self.imports.range((name.clone(), String::new())..);
            Vec::from_iter(imports.take_while(|it| it.0 == *name).map(|it| &it.1))
        };
        if matches!(path[0].as_str(), "std" | "core" | "alloc") {
            return false;
        }
        let mut names = path.iter().filter(|it| !KNOWN_ROOTS.contains(&it.as_str()));
        (path.len() > 1 && !is_known(&path[0]) && roots_of(&path[0]).is_empty())
            || names.any(|name| !roots_of(name).into_iter().all(is_known))
            || !(is_declared_here || self.glob_roots.iter().all(is_known))
    }
}
