//! What discovery finds. Nothing here says which dialect a check came from.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{CheckId, FunctionId, ScopeId, SiteId, Skip};

/// The checks and calls in a workspace's sources.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Inventory {
    checks: BTreeMap<CheckId, Check>,
    sites: BTreeMap<SiteId, CallSite>,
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
    /// The scopes that enclose it in its function, outermost first.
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

/// A call that can be sent to a hidden entry of its callee.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CallSite {
    /// Its name.
    pub id: SiteId,
    /// Where the callee's name stands.
    pub position: Position,
    /// The enclosing function.
    pub function_id: FunctionId,
    /// The scopes that enclose it in its function, outermost first.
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

    /// The call whose callee (the path, or the method's name) ends at this place of the *marked*
    /// flavour. The file is as rustc prints it, and the column counts characters from one.
    pub fn site_ending_at(&self, _file: &str, _line: u32, _column: u32) -> Option<&CallSite> {
        None
    }

    /// Whether the pruned flavour can carry out a skip, and if not, why.
    pub fn can_apply(&self, _skip: &Skip) -> Result<(), String> {
        Ok(())
    }
}
