//! Reads and writes the plan that users commit.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use contract_prof_instrument::{Check, CheckId};

use crate::formats::plan::{Plan, PlannedCheck, Setting};
use crate::formats::prune::PruneFile;
use crate::prune_report::committed::{CONFLICT, has_conflict, read_text, replace};
use crate::workspace::Workspace;
use crate::{formats, ui};

/// The plan, from the workspace root.
pub const PLAN: &str = "contract-prof/harden.json";

impl Plan {
    /// Reads it, if there is one.
    pub fn read(workspace: &Workspace) -> Result<Option<Plan>> {
        let path = workspace.root().join(PLAN);
        let plan = read_text(&path)?.map(|text| Plan::parse(&text)).transpose();
        plan.with_context(|| {
            format!(
                "cannot use {}; restore it, or delete it and run `cargo contract-prof harden`",
                path.display()
            )
        })
    }

    /// Reads it, for a command that cannot do without.
    pub fn require(workspace: &Workspace) -> Result<Plan> {
        Plan::read(workspace)?.with_context(|| {
            format!("there is no {PLAN} yet; `cargo contract-prof harden` makes it")
        })
    }

    fn parse(text: &str) -> Result<Plan> {
        ensure!(
            !has_conflict(text),
            "{CONFLICT}, of which either side will do"
        );
        let format = formats::version_of(text.as_bytes())?;
        ensure!(
            format == Plan::FORMAT,
            "it has format {format}, and this cargo-contract-prof reads format {}",
            Plan::FORMAT
        );
        Ok(serde_json::from_str(text)?)
    }

    /// Writes it, unless the file says the same already.
    pub fn write(&mut self, workspace: &Workspace) -> Result<()> {
        self.checks.sort();
        let text = serde_json::to_string_pretty(self)? + "\n";
        if replace(&workspace.root().join(PLAN), text)? {
            ui::status(
                "Wrote",
                format_args!("{PLAN}, with {}", ui::count(self.checks.len(), "check")),
            );
        }
        Ok(())
    }

    /// Its entries, by their checks.
    pub fn entries(&self) -> BTreeMap<CheckId, &PlannedCheck> {
        self.checks.iter().map(|it| (it.check, it)).collect()
    }

    /// Its proofs, as the solver's side takes them.
    pub fn proofs(&self) -> PruneFile {
        PruneFile {
            builds: vec![self.build.clone()],
            ..PruneFile::default()
        }
    }
}

impl PlannedCheck {
    /// The entry for a check.
    pub fn new(check: &Check, setting: Setting, unsafe_because: Option<String>) -> Self {
        Self {
            file: check.position.file.clone(),
            function: check.function.clone(),
            condition: check.condition.clone(),
            check: check.id,
            setting,
            unsafe_because,
        }
    }
}
