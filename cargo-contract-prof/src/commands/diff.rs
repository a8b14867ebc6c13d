//! `diff`.

use std::collections::BTreeMap;
use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use clap::Args;
use contract_prof_instrument::Flavour;
use similar::TextDiff;

use crate::build::Builder;
use crate::exit::Exit;
use crate::formats::prune::{CargoCommand, PruneFile};
use crate::solve::pruning::Pruning;
use crate::ui;
use crate::workspace::Workspace;
use crate::workspace::dependency_file::DependencyFile;
use crate::workspace::flags::{MemberFlags, Selection};
use crate::workspace::sources::Sources;

const EXAMPLES: &str = "\
The diff is of what `build` would compile with the same flags. Your files are never changed.

Examples:
  cargo contract-prof diff          What goes, with comments in place of generated code
  cargo contract-prof diff --exact  The very text that rustc is given
  cargo contract-prof diff crop     Only what goes in one dependency";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Only the files of these members or dependencies
    #[arg(value_name = "PACKAGE")]
    only: Vec<String>,
    /// Show the generated code
    #[arg(long)]
    exact: bool,
    #[command(flatten)]
    selection: Selection,
}

impl Arguments {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let request = self.selection.request(workspace, CargoCommand::Build)?;
        let file = PruneFile::read(workspace)?;
        let (lock, sources) = Sources::locked(workspace, &[&request])?;
        let builder = Builder::new(workspace, &sources, &request);
        let pruning = Pruning::verify(&builder, &file, &[])?;
        let skips = pruning.skips();
        drop(lock);
        let (members, dependencies) = workspace.members_and_others(&self.only);
        workspace.require_dependencies(&dependencies)?;
        if skips.is_empty() {
            ui::note(
                "this build prunes nothing; `cargo contract-prof run` or `test` looks for proofs",
            );
            return Ok(Exit::Success);
        }
        let inventory = &sources.inventory;
        let mut pruned = match self.exact {
            true => inventory.rewrite(Flavour::Pruned(skips), &sources.excluded(workspace)),
            false => inventory.readable(skips),
        };
        if !self.only.is_empty() {
            let members = match members.is_empty() {
                true => Vec::new(),
                false => workspace.selected(&members, &MemberFlags::default())?,
            };
            pruned.retain(|file, _| match DependencyFile::parse(file) {
                Some(file) => dependencies.iter().any(|spec| file.is_in(spec)),
                None => workspace
                    .owner_of(file)
                    .is_some_and(|it| members.contains(&it)),
            });
        }
        if pruned.is_empty() {
            ui::note("this build prunes nothing there");
        } else if !self.exact {
            ui::note(crate::view::words::DIFF_KEY);
        }
        let originals: BTreeMap<&str, &str> = inventory.files().collect();
        for (file, text) in &pruned {
            let diff = TextDiff::from_lines(originals[file.as_str()], text);
            let unified = diff
                .unified_diff()
                .header(&format!("a/{file}"), &format!("b/{file}"))
                .to_string();
            ui::print(&coloured(&unified))?;
        }
        Ok(Exit::Success)
    }
}

fn coloured(diff: &str) -> String {
    let mut text = String::new();
    for (index, line) in diff.split_terminator('\n').enumerate() {
        let style = match line.chars().next() {
            _ if index < 2 => Style::new().bold(),
            Some('-') => AnsiColor::Red.on_default(),
            Some('+') => AnsiColor::Green.on_default(),
            Some('@') => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        let _ = writeln!(text, "{style}{line}{style:#}");
    }
    text
}
