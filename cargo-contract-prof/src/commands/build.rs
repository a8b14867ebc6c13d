//! `build`.

use anyhow::Result;
use clap::Args;

use crate::build::messages::MessageFormat;
use crate::build::{Builder, Variant};
use crate::exit::Exit;
use crate::files;
use crate::formats::prune::CargoCommand;
use crate::harden::Hardened;
use crate::runs::ProbedBuild;
use crate::solve::pruning::Pruning;
use crate::workspace::Workspace;
use crate::workspace::flags::{Selection, switches};
use crate::workspace::sources::Sources;

const EXAMPLES: &str = "\
Examples:
  cargo contract-prof build --locked  Build into target/contract-prof/pruned/release
  cargo contract-prof build --probed  Build into target/contract-prof/probed/release; its runs
                                      add up in ./contract-prof-profiles, for `merge`";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Keep every check and add probes, to profile on another machine
    #[arg(long)]
    probed: bool,
    /// Add the debug checks that `harden` has planned
    #[arg(long, conflicts_with = "probed")]
    hardened: bool,
    /// The format of cargo's messages
    #[arg(long, value_name = "FORMAT", value_delimiter = ',')]
    message_format: Vec<MessageFormat>,
    /// Build as many crates as possible, even if one fails
    #[arg(long)]
    keep_going: bool,
    #[command(flatten)]
    selection: Selection,
}

impl Arguments {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let request = self.selection.request(workspace, CargoCommand::Build)?;
        let (_lock, sources) = Sources::locked(workspace, &[&request])?;
        let builder = Builder::new(workspace, &sources, &request);
        let extra: Vec<String> = switches([("--keep-going", self.keep_going)]).collect();
        let built = if self.probed {
            let built = builder.build(Variant::Probed, &extra, &self.message_format)?;
            let record = ProbedBuild::of(&builder, &built, &[]);
            files::save(&ProbedBuild::path(workspace), &record)?;
            built
        } else if self.hardened {
            let hardened = Hardened::prepare(&builder, &extra)?;
            builder.with(&hardened.sources).build(
                hardened.variant(),
                &extra,
                &self.message_format,
            )?
        } else {
            Pruning::build(&builder, &extra, &self.message_format)?.1
        };
        built.announce();
        Ok(Exit::Success)
    }
}
