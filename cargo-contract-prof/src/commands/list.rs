//! `list`.

use anyhow::Result;
use clap::{Args, ValueEnum};
use contract_prof_instrument::Check;

use crate::cli::TestCodeFlag;
use crate::exit::Exit;
use crate::formats::prune::CargoCommand;
use crate::formats::report::{ListedCheck, Listing, Report};
use crate::workspace::Workspace;
use crate::workspace::dependency_file::is_in_dependency;
use crate::workspace::flags::{BuildFlags, MemberFlags};
use crate::workspace::request::Request;
use crate::workspace::sources::Sources;
use crate::{ui, view};

const EXAMPLES: &str = "\
Examples:
  cargo contract-prof list                          Every check in the workspace
  cargo contract-prof list -p parser --format json  Those of one package, with their ids
  cargo contract-prof list -p smallvec              Those of a dependency";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// How to print them
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    shown: TestCodeFlag,
    /// Only this member or dependency [default: the whole workspace]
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
        let (members, dependencies) = workspace.members_and_others(&self.package);
        self.members.workspace |= self.package.is_empty();
        let selected = match members.is_empty() && !self.members.workspace {
            true => Vec::new(),
            false => workspace.selected(&members, &self.members)?,
        };
        let everything = (!dependencies.is_empty())
            .then(|| everything(workspace))
            .transpose()?;
        let sources = Sources::current(workspace, &Vec::from_iter(&everything))?;
        workspace.require_dependencies(&dependencies)?;
        let included = sources.included(workspace);
        let is_shown = |it: &&Check| {
            let file = &it.position.file;
            let is_selected = match it.package.is_dependency() {
                true => dependencies.iter().any(|spec| is_in_dependency(file, spec)),
                false => selected
                    .iter()
                    .any(|package| package.name == it.package.name),
            };
            is_selected && included.contains(file) && (self.shown.include_tests || !it.in_test_code)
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

/// The build that links every dependency that it can on this machine.
fn everything(workspace: &Workspace) -> Result<Request> {
    let build = BuildFlags {
        all_features: true,
        ..BuildFlags::default()
    };
    let members = MemberFlags {
        workspace: true,
        ..MemberFlags::default()
    };
    let targets = ["--all-targets".to_owned()].into();
    Request::new(workspace, CargoCommand::Build, &build, &members, targets)
}
