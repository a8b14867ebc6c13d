//! `clean`.

use anyhow::Result;
use clap::Args;

use crate::exit::Exit;
use crate::runs::{LastReport, Run};
use crate::workspace::Workspace;
use crate::{cache, files, ui};

const EXAMPLES: &str = "\
Examples:
  cargo contract-prof clean             Remove target/contract-prof
  cargo contract-prof clean --profiles  Forget the runs, and keep the builds and proofs";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Remove only the stored profiles and the last report
    #[arg(long)]
    profiles: bool,
    /// Also remove the cache that all of this user's workspaces share
    #[arg(long, conflicts_with = "profiles")]
    shared: bool,
}

impl Arguments {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let _lock = workspace.lock()?;
        let mut paths = match self.profiles {
            true => vec![Run::folder(workspace), LastReport::path(workspace)],
            false => vec![workspace.scratch.clone()],
        };
        if self.shared {
            paths.push(cache::folder()?);
        }
        for path in paths.iter().filter(|path| path.exists()) {
            files::remove(path)?;
            ui::status("Removed", files::from_here(path).display());
        }
        Ok(Exit::Success)
    }
}
