//! What a file's words show without lexing it. A mistake here can only leave a check unlisted.

/// Whether it may hold a check of any dialect.
pub fn may_hold_check(text: &str) -> bool {
    mentions(text, |word| {
        let plain = word.strip_prefix("debug_").unwrap_or(word);
        matches!(
            plain,
            "assert" | "assert_eq" | "assert_ne" | "assertions" | "panic" | "Contract"
        ) || matches!(
            plain,
            "requires" | "ensures" | "invariant" | "spec" | "pre" | "post"
        )
    })
}

/// Whether it may bring in another file, or declare what checks elsewhere depend on.
pub fn may_matter(text: &str) -> bool {
    may_hold_check(text)
        || mentions(text, |word| {
            matches!(word, "mod" | "include" | "macro_rules" | "trait" | "self")
        })
}

/// Whether any word passes the test, leaving out the lines that are comments.
pub fn mentions(text: &str, test: impl Fn(&str) -> bool) -> bool {
    let code = (text.lines()).filter(|line| !line.trim_start().starts_with("//"));
    code.flat_map(crate::tokens::words_in).any(test)
}
