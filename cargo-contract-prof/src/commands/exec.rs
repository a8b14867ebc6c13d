//! `exec`: lends a stage to any command that calls cargo.

use std::ffi::OsString;
use std::process::Command;

use anyhow::Result;
use clap::Args;

use super::run::Mode;
use crate::build::{Builder, Loan, Variant};
use crate::exit::Exit;
use crate::files::Lock;
use crate::formats::plan::Plan;
use crate::formats::prune::{CargoCommand, PruneFile};
use crate::harden::Hardened;
use crate::process::Running;
use crate::runs::ProbedBuild;
use crate::solve::pruning::Pruning;
use crate::ui;
use crate::workspace::Workspace;
use crate::workspace::flags::Selection;
use crate::workspace::request::Request;
use crate::workspace::sources::Sources;

const EXAMPLES: &str = "\
Examples:
  cargo contract-prof exec -- cargo nextest run                Profile, and prove what pays
  cargo contract-prof exec --pruned -- cargo install --path .  Install the pruned program";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The command, with its arguments
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    mode: Mode,
    #[command(flatten)]
    selection: Selection,
}

impl Arguments {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let file = PruneFile::read(workspace)?;
        match self.mode.pruned {
            true => self.run_pruned(workspace, &file),
            false if self.mode.hardened => self.run_hardened(workspace),
            false => self.profile(workspace),
        }
    }

    /// The wrapper prunes only what is compiled just as the verified build is.
    fn run_pruned(&self, workspace: &Workspace, file: &PruneFile) -> Result<Exit> {
        let wanted = self.named_profile();
        let mut stored = Vec::from_iter(&file.builds);
        stored.sort_by_key(|it| Some(it.configuration.profile.as_str()) != wanted);
        let request = match stored.first().filter(|_| !self.selection.is_given()) {
            Some(build) => Request::for_stored(workspace, build)?,
            None => self.selection.request(workspace, CargoCommand::Build)?,
        };
        let (lock, sources) = Sources::locked(workspace, &[&request])?;
        let builder = Builder::new(workspace, &sources, &request).lent();
        let pruning = Pruning::verify(&builder, file, &[])?;
        self.lend(builder, pruning.variant(), lock)
    }

    /// Likewise, it hardens only what is compiled just as the surveyed build is.
    fn run_hardened(&self, workspace: &Workspace) -> Result<Exit> {
        let request = match self.selection.is_given() {
            true => self.selection.request(workspace, CargoCommand::Build)?,
            false => Request::for_stored(workspace, &Plan::require(workspace)?.build)?,
        };
        let (lock, sources) = Sources::locked(workspace, &[&request])?;
        let builder = Builder::new(workspace, &sources, &request).lent();
        let hardened = Hardened::prepare(&builder, &[])?;
        self.lend(builder.with(&hardened.sources), hardened.variant(), lock)
    }

    fn lend(&self, builder: Builder, variant: Variant, lock: Lock) -> Result<Exit> {
        let loan = Loan::of(builder, variant)?;
        drop(lock);
        let (status, _) = Running::start(&mut self.command(&loan))?.outlive()?;
        if loan.end() {
            ui::note(format_args!(
                "the decisions were verified for `{}`; flags before `--` choose another build",
                builder.request.describe()
            ));
        }
        Ok(Exit::Like(status))
    }

    fn profile(&self, workspace: &Workspace) -> Result<Exit> {
        let widest = self
            .selection
            .widened()
            .request(workspace, CargoCommand::Test)?;
        let (lock, sources) = Sources::locked(workspace, &[&widest])?;
        let builder = Builder::new(workspace, &sources, &widest).lent();
        let loan = Loan::of(builder, Variant::Profiled)?;
        let describe = || {
            let built = loan.contents();
            let (command, profile) = built
                .latest()
                .unwrap_or((CargoCommand::Build, "dev".into()));
            let request = self
                .selection
                .or_profile(&profile)
                .request(workspace, command)?;
            Ok(ProbedBuild::of(
                &Builder::new(workspace, &sources, &request),
                &built,
                &[],
            ))
        };
        let exit = self
            .mode
            .profile(&builder, lock, self.command(&loan), describe)?;
        loan.end();
        Ok(exit)
    }

    fn command(&self, loan: &Loan) -> Command {
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).envs(loan.variables());
        command
    }

    /// The profile that the command's own words suggest.
    fn named_profile(&self) -> Option<&str> {
        let words = self.command.iter().filter_map(|it| it.to_str());
        let words: Vec<&str> = words.flat_map(|it| it.splitn(2, '=')).collect();
        let has = |word| words.contains(&word);
        let named = words
            .windows(2)
            .find(|it| matches!(it[0], "--profile" | "--cargo-profile"));
        match named {
            Some(pair) => Some(pair[1]),
            None if has("--debug") => Some("dev"),
            None if has("--release") || has("-r") || has("install") => Some("release"),
            None if has("test") || has("nextest") => Some("test"),
            None => None,
        }
    }
}
