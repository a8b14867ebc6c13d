//! `list`.

use anyhow::Result;
use clap::{Args, ValueEnum};
use contract_prof_instrument::Check;

use crate::cli::TestCodeFlag;
use crate::cli::cargo_flags::MemberFlags;
use crate::exit::Exit;
use crate::formats::report::{ListedCheck, Listing, Report};
use crate::workspace::Workspace;
use crate::workspace::sources::Sources;
use crate::{ui, view};

const EXAMPLES: &str = "\
Examples:
  cargo contract-prof list                          Every check in the workspace
  cargo contract-prof list -p parser --format json  Those of one package, with their ids";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// How to print them
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    shown: TestCodeFlag,
    /// Only this package [default: the whole workspace]
    #[arg(short, long, value_name = "SPEC", help_heading = "Build selection")]
    package: Vec<String>,
    #[command(flatten)]
    members: MemberFlags,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Arguments {
    pub fn run(mut self, workspace: &Workspace) -> Result<Exit> {
        self.members.workspace |= self.package.is_empty();
        let selected = workspace.selected(&self.package, &self.members)?;
        let sources = Sources::current(workspace, &[])?;
        let mut wanted = sources.included(workspace);
        wanted.retain(|file| {
            let path = workspace.path_of(file);
            let owner = path.ancestors().find_map(|folder| {
                let mut members = workspace.metadata.packages.iter();
                members.find(|it| it.manifest_path.parent().is_some_and(|own| own == folder))
            });
            owner.is_none_or(|owner| selected.iter().any(|it| it.id == owner.id))
        });
        let is_shown = |it: &&Check| {
            wanted.contains(&it.position.file) && (self.shown.include_tests || !it.in_test_code)
        };
        let mut checks: Vec<ListedCheck> = sources
            .inventory
            .checks()
            .filter(is_shown)
            .map(From::from)
            .collect();
        checks.sort_by(|a, b| (&a.position, &a.function).cmp(&(&b.position, &b.function)));
        let listing = Listing {
            format: Report::FORMAT,
            checks,
        };
        match self.format {
            Format::Text => ui::print(&view::list(&listing, ui::width()))?,
            Format::Json => ui::print_json(&listing)?,
        }
        Ok(Exit::Success)
    }
}
