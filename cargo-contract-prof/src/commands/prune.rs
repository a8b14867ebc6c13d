//! `prune`.

use anyhow::{Result, ensure};
use clap::Args;

use super::summary::decide_and_summarize;
use crate::cli::{SolverFlags, TestCodeFlag};
use crate::exit::Exit;
use crate::formats::prune::{CargoCommand, PruneFile};
use crate::prune_report::why_vanished;
use crate::runs::Run;
use crate::schedule::Limits;
use crate::ui;
use crate::workspace::Workspace;
use crate::workspace::flags::Selection;
use crate::workspace::sources::Sources;

const EXAMPLES: &str = "\
Each stored profile of the current sources is decided for the build that it came from. With flags
that select a build, the latest profile is decided for that build instead. Even without a
profile, builds that no longer exist are dropped, and prune.md is written again.

Examples:
  cargo contract-prof prune --budget 600  Give the solver more time
  cargo contract-prof prune --release     Prove for release what a run of the tests found hot";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    shown: TestCodeFlag,
    #[command(flatten)]
    solver: SolverFlags,
    #[command(flatten)]
    selection: Selection,
}

impl Arguments {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let selected = self.selection.request(workspace, CargoCommand::Build)?;
        let earlier = Run::all(workspace);
        let requests = earlier
            .iter()
            .map(|it| &it.build.request)
            .chain([&selected]);
        let (_lock, sources) = Sources::locked(workspace, &Vec::from_iter(requests))?;
        Run::recover(workspace, &sources)?;
        let mut runs = Run::all(workspace);
        let stored = runs.len();
        runs.retain(|run| run.profile.sources == sources.fingerprint.as_str());
        if !self.selection.is_given() {
            runs.retain(|run| why_vanished(workspace, &run.build.request.configuration).is_none());
        }
        let has_report = PruneFile::path(workspace).exists();
        if runs.is_empty() && has_report && PruneFile::update(workspace, |_| ())? {
            ui::note("there is no profile of these sources, so no new proof was sought");
            return Ok(Exit::Success);
        }
        ensure!(
            !runs.is_empty(),
            "there is no profile {}; make one with `cargo contract-prof run`, `test` or `merge`",
            if stored == 0 {
                "yet"
            } else {
                "of the sources as they are now"
            }
        );
        if self.selection.is_given() {
            runs.truncate(1);
            runs[0].build.request = selected;
            runs[0].build.extra.clear();
        }
        let limits = Limits::new(&self.solver, &workspace.settings);
        for run in runs.iter().rev() {
            decide_and_summarize(workspace, &sources, run, limits, self.shown)?;
        }
        Ok(Exit::Success)
    }
}
