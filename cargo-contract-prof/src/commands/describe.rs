//! `completions` and `schema`: the command describes itself to other programs.

use anyhow::Result;
use clap::{Args, CommandFactory, ValueEnum};
use clap_complete::Shell;
use schemars::schema_for;

use super::Cli;
use crate::exit::Exit;
use crate::formats::plan::Plan;
use crate::formats::prune::PruneFile;
use crate::formats::report::{Listing, Report};
use crate::profile::Profile;
use crate::ui;
use crate::workspace::settings::SettingsTable;

const COMPLETIONS_EXAMPLES: &str = "\
They complete the command under its own name, `cargo-contract-prof`, and leave cargo's alone.

Examples:
  source <(cargo contract-prof completions bash)
  cargo contract-prof completions fish > ~/.config/fish/completions/cargo-contract-prof.fish";

#[derive(Debug, Args)]
#[command(after_help = COMPLETIONS_EXAMPLES)]
pub struct CompletionsArguments {
    /// The shell
    shell: Shell,
}

#[derive(Debug, Args)]
#[command(after_help = "Examples:\n  cargo contract-prof schema prune > prune.schema.json")]
pub struct SchemaArguments {
    /// The format
    format: Format,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    /// `report --format json`
    Report,
    /// `list --format json`
    List,
    /// contract-prof/prune.json
    Prune,
    /// contract-prof/harden.json
    Plan,
    /// `merge --output`
    Profile,
    /// The `contract-prof` table in a manifest's metadata
    Settings,
}

impl CompletionsArguments {
    pub fn run(self) -> Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut Cli::command(),
            env!("CARGO_PKG_NAME"),
            &mut script,
        );
        ui::print_data(&String::from_utf8_lossy(&script))?;
        Ok(Exit::Success)
    }
}

impl SchemaArguments {
    pub fn run(self) -> Result<Exit> {
        ui::print_json(&match self.format {
            Format::Report => schema_for!(Report),
            Format::List => schema_for!(Listing),
            Format::Prune => schema_for!(PruneFile),
            Format::Plan => schema_for!(Plan),
            Format::Profile => schema_for!(Profile),
            Format::Settings => schema_for!(SettingsTable),
        })?;
        Ok(Exit::Success)
    }
}
