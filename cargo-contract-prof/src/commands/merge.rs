//! `merge`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::summary::decide_and_summarize;
use crate::cli::{SolverFlags, TestCodeFlag};
use crate::exit::Exit;
use crate::formats::prune::CargoCommand;
use crate::profile::{Context, Profile};
use crate::runs::{ProbedBuild, Run};
use crate::schedule::Limits;
use crate::workspace::Workspace;
use crate::workspace::flags::Selection;
use crate::workspace::sources::Sources;
use crate::{files, ui};

const EXAMPLES: &str = "\
The sum is stored as the profile of the last `build --probed`, or of the build that the flags select.

Examples:
  cargo contract-prof merge contract-prof-profiles && cargo contract-prof prune
  cargo contract-prof merge monday/ tuesday/ --output week.json";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Files that probed programs left, folders of them, or sums saved by --output
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Also save the sum here
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// A probed executable that made them, to find call sites [default: the last `build --probed`]
    #[arg(long, value_name = "PATH")]
    executable: Vec<PathBuf>,
    #[command(flatten)]
    shown: TestCodeFlag,
    #[command(flatten)]
    selection: Selection,
}

impl Arguments {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let selected = self.selection.request(workspace, CargoCommand::Build)?;
        let recorded = files::load::<ProbedBuild>(&ProbedBuild::path(workspace));
        let requests = Vec::from_iter(recorded.iter().map(|it| &it.request).chain([&selected]));
        let (_lock, sources) = Sources::locked(workspace, &requests)?;
        let mut build = match recorded {
            Some(recorded) if !self.selection.is_given() => recorded,
            recorded => ProbedBuild {
                request: selected,
                extra: Vec::new(),
                files: sources.included(workspace),
                without_probes: Default::default(),
                without_debug_assertions: Default::default(),
                executables: recorded.map(|it| it.executables).unwrap_or_default(),
            },
        };
        build.executables.extend(self.executable);
        let context = Context::new(&sources, &build.executables);
        let profile = Profile::read(&self.files, context)?;
        let reached = profile
            .checks
            .keys()
            .filter_map(|&id| sources.inventory.check(id));
        build
            .files
            .extend(reached.map(|check| check.position.file.clone()));
        if let Some(path) = &self.output {
            files::write_output(path, serde_json::to_vec(&profile)?)?;
        }
        let run = Run { build, profile };
        run.store(workspace)?;
        let limits = Limits::new(&SolverFlags::default(), &workspace.settings).without_solver();
        decide_and_summarize(workspace, &sources, &run, limits, self.shown)?;
        ui::note("`cargo contract-prof prune` proves from this profile");
        Ok(Exit::Success)
    }
}
