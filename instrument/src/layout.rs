//! Where things lie in the sources' text: all that the rewriter needs, so that it never parses.
//!
//! Offsets are in bytes of the file as it is stored.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::dialect::asserts::Assert;
use crate::package::Tree;
use crate::{CheckId, FunctionId, PackageName, ScopeId, SiteId, Target};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Layout {
    /// What discovery was run on.
    pub tree: Tree,
    /// What was joined to that, by the first part of its files' names.
    pub dependencies: BTreeMap<String, Tree>,
    pub targets: Vec<Target>,
    /// The root file of each target.
    pub roots: Vec<String>,
    pub files: BTreeMap<String, SourceFile>,
    /// The other files that a module could be in, with a hash of each that could be read.
    pub passed_over: BTreeMap<String, Option<[u8; 32]>>,
    pub checks: BTreeMap<CheckId, CheckPlace>,
    pub functions: BTreeMap<FunctionId, Function>,
    pub sites: BTreeMap<SiteId, SitePlace>,
    pub scopes: BTreeMap<ScopeId, ScopePlace>,
    pub aliases: Aliases,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SourceFile {
    pub text: String,
    /// The positions in [`Layout::targets`] of the crates that it is part of.
    pub targets: BTreeSet<usize>,
    /// The path and line of each function outside test code.
    pub functions: Vec<(String, u32)>,
    /// Why it is never rewritten.
    pub frozen: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CheckPlace {
    /// Where the condition starts.
    pub offset: usize,
    pub form: Form,
    pub nesting: Nesting,
    /// Whether other crates can expand it, as part of a macro.
    pub exported: bool,
    /// Whether it may be evaluated at compile time too.
    pub may_be_const: bool,
    /// How it is switched on in a release build, or why it is not.
    pub switch: Result<Switch, String>,
}

impl CheckPlace {
    /// All of an assertion or a passage, and the start of any other check.
    pub fn range(&self) -> Range<usize> {
        match &self.form {
            Form::Assertion(Assertion { range, .. }) | Form::Passage(Passage { range, .. }) => {
                range.clone()
            }
            _ => self.offset..self.offset + 1,
        }
    }
}

/// What a debug check needs in a release build, beside `assert!` in place of `debug_assert!`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Switch {
    /// The file and place of each `debug_assertions` that must be true.
    pub debug_words: Vec<(String, Range<usize>)>,
    /// Those of the debug-only functions that this brings in.
    pub functions: Vec<(String, Range<usize>)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Form {
    /// A macro call, which is wrapped as text.
    Assertion(Assertion),
    /// Statements that only check, likewise.
    Passage(Passage),
    /// `if TEST { VALUE } else { .. }`, where only a debug build takes the way that checks.
    Value {
        range: Range<usize>,
        test: Range<usize>,
    },
    /// Part of an attribute, wrapped after expansion. It names each capture that it reads.
    Condition { reads: Vec<(CheckId, String)> },
    /// Likewise, with the reason why it cannot be skipped.
    Capture { kept: Option<String> },
    /// An argument of the call that makes a function contract.
    Predicate { call: Range<usize> },
}

impl Form {
    /// Why a [`Form::Value`] is neither skipped nor switched on.
    pub const VALUE_DIFFERS: &str =
        "it computes a value, which a release build computes in another way";
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Assertion {
    pub assert: Assert,
    pub range: Range<usize>,
    /// Where the macro's path ends.
    pub path_end: usize,
    /// Whether it is a bare name, which an import that we cannot see may have given to another macro.
    pub is_from_prelude: bool,
    /// Whether its operands' temporaries outlive it. A block round it would drop them early,
    /// and marks cannot enclose their drops, so it is never pruned.
    pub leaves_temporaries: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Passage {
    /// From the first statement's attributes.
    pub range: Range<usize>,
    /// Whether another statement needs a `;` before it.
    pub needs_semicolon: bool,
    /// Where its last statement starts, after any attributes, if a macro may give that a value.
    pub doubtful_unit: Option<usize>,
    /// Its statements that are calls of macros.
    pub macro_calls: Vec<Range<usize>>,
    pub bindings: Vec<Binding>,
    pub debug: Option<DebugOnly>,
}

/// A `let` among the statements of a passage.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Binding {
    /// From `let` up to `=`.
    pub head: Range<usize>,
    /// Just after its `;`.
    pub end: usize,
    /// Its pattern and type, on one line.
    pub declaration: String,
    /// Its variables, as the left side of an assignment.
    pub target: String,
}

/// Why a passage cannot fail in a release build.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum DebugOnly {
    /// It is under `#[cfg(PREDICATE)]`.
    Attribute(String),
    /// It is `if cfg!(PREDICATE) {..}`.
    Test(String),
    /// All its assertions are debug ones. The rest of it is part of every build.
    Assertions,
}

impl DebugOnly {
    /// The `cfg` predicate under which it checks anything.
    pub fn predicate(&self) -> &str {
        match self {
            Self::Attribute(predicate) | Self::Test(predicate) => predicate,
            Self::Assertions => "debug_assertions",
        }
    }
}

/// What lies between a check or call and its function's own frame.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Nesting {
    /// Whether it is in a closure, an `async` block, or a body that the dialect moves elsewhere.
    pub detached: bool,
    /// How many of its outermost scopes are beyond a `move` closure or an `async` block.
    pub sealed_scopes: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    pub file: String,
    pub name: String,
    /// Where our attribute goes, so that it runs straight after the dialect's.
    pub anchor: usize,
    /// The line of its name, if the anchor is on its trait.
    pub member_line: Option<u32>,
    pub exported: bool,
    /// Whether a dialect expands it, which some do even if it has no condition.
    pub is_expanded: bool,
    /// The checks of each condition or capture in its attributes, in the order of the text.
    pub conditions: Vec<Vec<CheckId>>,
    /// Each parameter's name if it is a plain binding, or why no guard can be put on entry.
    pub parameters: Result<Vec<Option<String>>, String>,
    pub entry: Result<Entry, String>,
}

/// The parts of a function that only passes its arguments on, each as code on one line:
/// `VISIBILITY QUALIFIERS NAME GENERICS(PARAMETERS) RESULT { OTHER TURBOFISH(ARGUMENTS) }`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub visibility: String,
    /// Up to and including `fn`.
    pub qualifiers: String,
    pub name: String,
    pub generics: String,
    /// Each with a comma after it.
    pub parameters: String,
    /// With any `where` clause.
    pub result: String,
    /// Whether its result holds an `impl Trait`.
    pub returns_opaque: bool,
    /// Its type and const parameters.
    pub turbofish: String,
    pub arguments: Vec<String>,
    pub is_unsafe: bool,
    pub home: Home,
}

/// What a function is declared in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Home {
    Module,
    InherentImpl,
    Trait,
    TraitImpl(Box<TraitImpl>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TraitImpl {
    /// The start of an inherent `impl` for the same types.
    pub header: String,
    /// The trait, with its arguments.
    pub path: String,
    /// The trait's path as `use` takes it.
    pub import: String,
    pub name: String,
    pub associated_types: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SitePlace {
    pub name: String,
    pub name_range: Range<usize>,
    pub callee: Callee,
    /// Where the closing parenthesis is.
    pub arguments_end: usize,
    /// Whether another argument needs a comma before it.
    pub needs_comma: bool,
    pub nesting: Nesting,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Callee {
    Method,
    Path {
        /// All of it, with any turbofish.
        range: Range<usize>,
        /// The segment before the name.
        parent: Option<String>,
        /// The `as Trait` of `<Type as Trait>::name`.
        cast: Option<Range<usize>>,
        /// Whether the trait in that cast has arguments.
        is_cast_generic: bool,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScopePlace {
    pub file: String,
    pub offset: usize,
}

/// Each name made by `use .. as`, with the names that it was given to.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Aliases(pub BTreeMap<String, BTreeSet<String>>);

impl Aliases {
    /// The name itself, and then all that it may stand for.
    pub fn meanings<'a>(&'a self, name: &'a str) -> Vec<&'a str> {
        let mut meanings = vec![name];
        let mut next = 0;
        while let Some(&name) = meanings.get(next) {
            for original in self.0.get(name).into_iter().flatten() {
                if !meanings.contains(&original.as_str()) {
                    meanings.push(original);
                }
            }
            next += 1;
        }
        meanings
    }
}

impl Layout {
    fn tree_of(&self, file: &str) -> &Tree {
        let label = file.split_once('/').map_or(file, |(label, _)| label);
        self.dependencies.get(label).unwrap_or(&self.tree)
    }

    pub fn path_of(&self, file: &str) -> PathBuf {
        self.tree_of(file).path_of(file)
    }

    pub fn is_in_dependency(&self, file: &str) -> bool {
        self.tree_of(file).dependency.is_some()
    }

    /// The package of the first crate that holds a file.
    pub fn package_of(&self, file: &str) -> PackageName {
        let first = self.targets_of(file).next();
        (self.tree_of(file).dependency.clone()).unwrap_or_else(|| PackageName {
            name: first.expect("a file is part of some crate").package.clone(),
            version: None,
        })
    }

    /// The oldest edition in which a file is compiled.
    pub fn edition_of(&self, file: &str) -> u16 {
        self.targets_of(file)
            .map(|target| target.edition)
            .min()
            .expect("a file is part of some crate")
    }

    /// The crates that a file is part of.
    pub fn targets_of(&self, file: &str) -> impl Iterator<Item = &Target> {
        self.files[file]
            .targets
            .iter()
            .map(|&index| &self.targets[index])
    }
}
