//! What a file's words show without lexing it. A mistake here can only leave a check unlisted.

use std::collections::HashSet;

use crate::tokens::words_in;

/// A check of any dialect has one of these, or its `debug_` form.
const CHECK_WORDS: &str = "assert assert_eq assert_ne assertions panic unreachable Contract \
    requires ensures invariant spec pre post";

/// These bring in another file, or declare what checks elsewhere depend on.
const DECLARING_WORDS: [&str; 6] = ["mod", "include", "macro_rules", "trait", "self", "use"];

/// The words of a file, less those of the lines that are comments.
pub struct Glance(HashSet<String>);

impl Glance {
    pub fn at(text: &str) -> Self {
        let code = (text.lines()).filter(|line| !line.trim_start().starts_with("//"));
        let words: HashSet<_> = code.flat_map(words_in).collect();
        Self(words.into_iter().map(String::from).collect())
    }

    pub fn may_hold_check(&self) -> bool {
        let has = |word| self.0.contains(word) || self.0.contains(&format!("debug_{word}"));
        CHECK_WORDS.split(' ').any(has)
    }

    pub fn may_matter(&self) -> bool {
        self.may_hold_check() || DECLARING_WORDS.iter().any(|word| self.0.contains(*word))
    }

    pub fn has(&self, word: &str) -> bool {
        self.0.contains(word)
    }

    pub fn mentions(&self, test: impl Fn(&str) -> bool) -> bool {
        self.0.iter().any(|word| test(word))
    }
}
