//! What discovery finds. Nothing here says which dialect a check came from.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::layout::{Form, Layout};
use crate::rewrite::SiteEnds;
use crate::{CheckId, FunctionId, PackageName, ScopeId, SiteId, normalize};

/// The checks and calls in the sources of a workspace and its dependencies.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Inventory {
    pub(crate) checks: BTreeMap<CheckId, Check>,
    pub(crate) sites: BTreeMap<SiteId, CallSite>,
    pub(crate) warnings: Vec<Warning>,
    pub(crate) layout: Layout,
    pub(crate) all_users_are_proved: bool,
    pub(crate) switched_on: BTreeSet<CheckId>,
    pub(crate) only_counted: BTreeSet<CheckId>,
    #[serde(skip)]
    site_ends: OnceLock<SiteEnds>,
    #[serde(skip)]
    files_by_path: OnceLock<HashMap<PathBuf, String>>,
}

/// Something that discovery had to leave out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Warning {
    /// Relative to the workspace root.
    pub file: String,
    /// The cause, and what follows from it.
    pub message: String,
}

/// A line of a source file.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
pub struct Position {
    /// Relative to the workspace root, with `/` between the parts. The files of a dependency
    /// start with `name@version/` instead.
    pub file: String,
    /// From one.
    pub line: u32,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// One condition in one function. An invariant on an `impl` is two checks for each method.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Check {
    /// Its name.
    pub id: CheckId,
    /// Where the condition starts.
    pub position: Position,
    /// The package that holds it.
    pub package: PackageName,
    /// The path of the enclosing function or macro, for people.
    pub function: String,
    /// The enclosing function, unless the check is in the body of a macro.
    pub function_id: Option<FunctionId>,
    /// What it guards.
    pub kind: CheckKind,
    /// The condition's text.
    pub condition: String,
    /// The macro that it is written with, such as `debug_assert_eq`.
    pub macro_name: Option<String>,
    /// The scopes whose loop or closure encloses it in its function, outermost first.
    pub scopes: Vec<ScopeId>,
    /// The passage that it is part of. A passage is a run of statements that only check, such as an
    /// assertion with the loop round it. It is a check too, and skipping it skips all within it.
    pub within: Option<CheckId>,
    /// For a capture, the checks that read it.
    pub serves: Vec<CheckId>,
    /// Whether it is part of a test, and so is never pruned.
    pub in_test_code: bool,
    /// Whether only debug assertions turn it on.
    pub is_debug: bool,
    /// Whether its function is `unsafe`, or holds an `unsafe` block.
    pub near_unsafe: bool,
    /// Why no flavour touches it, not even to put a probe on it.
    pub unprobed: Option<String>,
}

/// What a check guards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CheckKind {
    /// A precondition.
    Requires,
    /// A postcondition.
    Ensures,
    /// An invariant, on entry.
    InvariantEntry,
    /// An invariant, on exit.
    InvariantExit,
    /// One of the `assert!` family, or a [passage](Check::within).
    Assert,
    /// A value taken on entry for a postcondition.
    Capture,
}

/// A call that can be sent to a hidden entry of its callee. Calls that cannot lead to a check, or
/// to a function of the workspace, are not kept.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CallSite {
    /// Its name.
    pub id: SiteId,
    /// Where the callee's name stands.
    pub position: Position,
    /// The path of the enclosing function, for people.
    pub function: String,
    /// The callee's name, without its path.
    pub callee: String,
    /// The enclosing function.
    pub function_id: FunctionId,
    /// The scopes whose loop or closure encloses it in its function, outermost first.
    pub scopes: Vec<ScopeId>,
}

impl Inventory {
    /// The passages that a check is part of, innermost first.
    pub fn passages_round(&self, id: CheckId) -> impl Iterator<Item = &Check> {
        std::iter::successors(self.check(id), |it| self.check(it.within?)).skip(1)
    }

    /// Every check.
    pub fn checks(&self) -> impl Iterator<Item = &Check> {
        self.checks.values()
    }

    /// The check of that name.
    pub fn check(&self, id: CheckId) -> Option<&Check> {
        self.checks.get(&id)
    }

    /// The call of that name.
    pub fn site(&self, id: SiteId) -> Option<&CallSite> {
        self.sites.get(&id)
    }

    /// Every call.
    pub fn sites(&self) -> impl Iterator<Item = &CallSite> {
        self.sites.values()
    }

    /// The call whose callee (the path, or the method's name) ends at this place of the *marked*
    /// flavour. As in rustc's spans, the column is that of the first character after the callee,
    /// counting from one. The file is as [`Inventory::file_at`] takes it.
    pub fn site_ending_at(&self, file: &str, line: u32, column: u32) -> Option<&CallSite> {
        let ends = self.site_ends.get_or_init(|| SiteEnds::of(self));
        self.site(ends.find(self.file_at(file.as_ref())?, line, column)?)
    }

    /// Where the function with this path, as in [`Check::function`], is declared. If there are
    /// several, it is the one in the package of `near_file`.
    pub fn position_of_function(&self, path: &str, near_file: &str) -> Option<Position> {
        let package = |file: &str| {
            let is_known = self.layout.files.contains_key(file);
            is_known.then(|| self.layout.package_of(file))
        };
        let all = self.layout.files.iter().flat_map(|(file, source)| {
            let named = source.functions.iter().filter(|(name, _)| name == path);
            named.map(|&(_, line)| Position {
                file: file.clone(),
                line,
            })
        });
        let mut all = Vec::from_iter(all);
        if all.len() > 1 {
            all.retain(|it| package(&it.file) == package(near_file));
        }
        all.pop().filter(|_| all.is_empty())
    }

    /// The absolute path of a file on this machine.
    pub fn path_of(&self, file: &str) -> PathBuf {
        self.layout.path_of(file)
    }

    /// The name of one of its files, given a path that is absolute or starts at the workspace root.
    pub fn file_at(&self, path: &Path) -> Option<&str> {
        let files = self.files_by_path.get_or_init(|| {
            let names = self.layout.files.keys();
            names.map(|it| (self.path_of(it), it.clone())).collect()
        });
        Some(files.get(&normalize(&self.layout.tree.folder.join(path)))?)
    }

    /// The name and text of each file of the workspace, and of each file of a dependency that some
    /// flavour may change.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.layout
            .files
            .iter()
            .map(|(path, file)| (path.as_str(), file.text.as_str()))
    }

    /// The absolute path of each crate's root file, with those of [`Inventory::files`] that it holds.
    pub fn crates(&self) -> impl Iterator<Item = (PathBuf, Vec<&str>)> {
        let mut files = vec![Vec::new(); self.layout.roots.len()];
        for (name, file) in &self.layout.files {
            (file.targets.iter()).for_each(|&target| files[target].push(name.as_str()));
        }
        let roots = self.layout.roots.iter();
        roots.map(|root| self.path_of(root)).zip(files)
    }

    /// What discovery had to leave out.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Says that the prover reads every crate that is compiled with
    /// [`support::CFG`](crate::support::CFG). Only then can checks in the workspace's exported
    /// macros be skipped.
    pub fn assume_all_users_are_proved(&mut self) {
        self.all_users_are_proved = true;
    }

    /// Whether a check is a [passage](Check::within).
    pub fn is_passage(&self, id: CheckId) -> bool {
        matches!(self.form_of(id), Some(Form::Passage(_)))
    }

    /// Whether a check is a clause of a function's contract.
    pub fn is_clause(&self, id: CheckId) -> bool {
        matches!(self.form_of(id), Some(Form::Condition { .. }))
    }

    /// Whether a check is a predicate of a function contract.
    pub fn is_predicate(&self, id: CheckId) -> bool {
        matches!(self.form_of(id), Some(Form::Predicate { .. }))
    }

    fn form_of(&self, id: CheckId) -> Option<&Form> {
        Some(&self.layout.checks.get(&id)?.form)
    }

    pub(crate) fn is_fixed(&self, id: CheckId) -> bool {
        self.checks[&id].unprobed.is_some()
    }

    pub(crate) fn forget_marked_flavour(&mut self) {
        self.site_ends.take();
    }

    pub(crate) fn fix_checks_of_frozen_files(&mut self) {
        for check in self.checks.values_mut() {
            if let Some(reason) = &self.layout.files[&check.position.file].frozen {
                check.unprobed = Some(reason.clone());
            }
        }
    }
}
