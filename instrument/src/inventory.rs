//! What discovery finds. Nothing here says which dialect a check came from.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::OnceLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::layout::Layout;
use crate::rewrite::SiteEnds;
use crate::{CheckId, FunctionId, ScopeId, SiteId};

/// The checks and calls in a workspace's sources.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Inventory {
    pub(crate) checks: BTreeMap<CheckId, Check>,
    pub(crate) sites: BTreeMap<SiteId, CallSite>,
    pub(crate) warnings: Vec<Warning>,
    pub(crate) layout: Layout,
    pub(crate) all_users_are_proved: bool,
    #[serde(skip)]
    site_ends: OnceLock<SiteEnds>,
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
    /// Relative to the workspace root, with `/` between the parts.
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
    /// The path of the enclosing function or macro, for people.
    pub function: String,
    /// The enclosing function, unless the check is in the body of a macro.
    pub function_id: Option<FunctionId>,
    /// What it guards.
    pub kind: CheckKind,
    /// The condition's text.
    pub condition: String,
    /// The scopes whose loop or closure encloses it in its function, outermost first.
    pub scopes: Vec<ScopeId>,
    /// For a capture, the checks that read it.
    pub serves: Vec<CheckId>,
    /// Whether it is part of a test, and so is never pruned.
    pub in_test_code: bool,
    /// Why no probe can be put on it.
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
    /// One of the `assert!` family.
    Assert,
    /// A value taken on entry for a postcondition.
    Capture,
}

/// A call that can be sent to a hidden entry of its callee. Calls of names that no function of the
/// workspace has are not kept.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CallSite {
    /// Its name.
    pub id: SiteId,
    /// Where the callee's name stands.
    pub position: Position,
    /// The enclosing function.
    pub function_id: FunctionId,
    /// The scopes whose loop or closure encloses it in its function, outermost first.
    pub scopes: Vec<ScopeId>,
}

impl Inventory {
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
    /// flavour. As in rustc's spans, the file is as it prints it, and the column is that of the
    /// first character after the callee, counting from one.
    pub fn site_ending_at(&self, file: &str, line: u32, column: u32) -> Option<&CallSite> {
        let ends = self.site_ends.get_or_init(|| SiteEnds::of(self));
        self.site(ends.find(&self.layout.key(file.as_ref()), line, column)?)
    }

    /// The path and text of each source file that was read.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.layout
            .files
            .iter()
            .map(|(path, file)| (path.as_str(), file.text.as_str()))
    }

    /// What discovery had to leave out.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Says that the prover reads every crate that is compiled with
    /// [`support::CFG`](crate::support::CFG). Only then can checks in exported macros be skipped.
    pub fn assume_all_users_are_proved(&mut self) {
        self.all_users_are_proved = true;
    }
}
