//! How each dialect writes its checks. What they expand to is known in `support/macros`.

mod anodized;
pub mod asserts;
mod contracts;
pub mod library;

use std::ops::Range;

use proc_macro2::TokenTree;

use crate::CheckKind;
use crate::attribute::Meta;
use crate::layout::Aliases;

/// What one attribute asks for.
#[derive(Clone, Default)]
pub struct Spec {
    pub clauses: Vec<Clause>,
    pub captures: Vec<Capture>,
    /// On a trait or its `impl`: whether it puts each method behind a wrapper that checks it.
    pub wraps_methods: bool,
}

#[derive(Clone)]
pub struct Clause {
    pub role: Role,
    pub mode: Mode,
    /// Never empty.
    pub condition: Vec<TokenTree>,
}

/// Whether a clause needs debug assertions.
#[derive(Clone, PartialEq, Eq)]
pub enum Mode {
    Always,
    /// It expands to `debug_assert!`.
    Debug,
    /// It is under a `cfg`. If that covers no other check, with where it says `debug_assertions`.
    Configured(Option<Vec<Range<usize>>>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Requires,
    Ensures,
    Invariant,
}

#[derive(Clone)]
pub struct Capture {
    /// Never empty.
    pub value: Vec<TokenTree>,
    /// The positions of the clauses that read it.
    pub readers: Vec<usize>,
    /// What a reader's template calls it, or why it cannot be skipped.
    pub name: Result<String, &'static str>,
}

impl Role {
    /// The checks that a clause becomes, in the order in which they run.
    pub fn kinds(self) -> &'static [CheckKind] {
        match self {
            Role::Requires => &[CheckKind::Requires],
            Role::Ensures => &[CheckKind::Ensures],
            Role::Invariant => &[CheckKind::InvariantEntry, CheckKind::InvariantExit],
        }
    }
}

/// Tells the dialects' attributes from others.
///
/// It goes by name, so that re-exports work. A stranger of the same name does no harm: its
/// expansion is not recognised, so it is never edited.
pub struct Dialects<'a> {
    pub aliases: &'a Aliases,
    /// Whether `pre` and `post`, which other crates use too, may come from `contracts`.
    pub depends_on_contracts: bool,
}

impl Dialects<'_> {
    pub fn read(&self, meta: &Meta) -> Option<Spec> {
        self.aliases
            .meanings(meta.name())
            .into_iter()
            .find_map(|name| {
                contracts::read(name, &meta.arguments, self.depends_on_contracts)
                    .or_else(|| anodized::read(name, &meta.arguments))
            })
    }
}
