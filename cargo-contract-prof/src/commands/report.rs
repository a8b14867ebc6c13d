//! `report`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};

use crate::cli::TestCodeFlag;
use crate::exit::Exit;
use crate::formats::report::{Report, SourceFile, SourceFiles, Verdict};
use crate::runs::LastReport;
use crate::solve::proofs::with_inactive_readers;
use crate::workspace::Workspace;
use crate::workspace::sources::Sources;
use crate::{files, ui, view};

const EXAMPLES: &str = "\
Examples:
  cargo contract-prof report                               Every check of the last run
  cargo contract-prof report --open                        Histograms and sources, in a browser
  cargo contract-prof report --format trace -o trace.json  A timeline for Perfetto";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// What to make of it [default: text, or html with --open]
    #[arg(long)]
    format: Option<Format>,
    /// Write to this file [default: stdout; on a terminal, a page goes under target/]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Open the result with the desktop's program for it
    #[arg(long)]
    open: bool,
    #[command(flatten)]
    shown: TestCodeFlag,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Format {
    /// A table
    Text,
    /// Everything, as `schema report` describes
    Json,
    /// One page that works offline
    Html,
    /// Chrome trace JSON, for Perfetto
    Trace,
}

impl Arguments {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let last = LastReport::load(workspace)?;
        let sources = last.sources(workspace);
        let mut report = self.shown.filter(last.report);
        let format = self.format.unwrap_or(if self.open {
            Format::Html
        } else {
            Format::Text
        });
        let (text, name) = match format {
            Format::Text => {
                let hardening = report
                    .hardened
                    .iter()
                    .map(|it| view::hardening(&report, it, ui::width()));
                let parts = [view::summary(&report, ui::width(), None)]
                    .into_iter()
                    .chain(hardening);
                (Vec::from_iter(parts).join("\n"), "report.txt")
            }
            Format::Html => (
                view::html(&report, &quoted_files(&report, sources.as_ref())),
                "report.html",
            ),
            Format::Trace => (view::chrome_trace(&report), "trace.json"),
            Format::Json => {
                report.timeline.clear();
                (serde_json::to_string_pretty(&report)? + "\n", "report.json")
            }
        };
        let is_unreadable =
            matches!(format, Format::Html | Format::Trace) && console::Term::stdout().is_term();
        let path =
            (self.output).or((self.open || is_unreadable).then(|| workspace.scratch.join(name)));
        let Some(path) = path else {
            let print = if format == Format::Text {
                ui::print
            } else {
                ui::print_data
            };
            return print(&text).map(|()| Exit::Success);
        };
        match format {
            Format::Text => {
                files::write_output(&path, anstream::adapter::strip_str(&text).to_string())?
            }
            _ => files::write_output(&path, text)?,
        }
        ui::status("Wrote", files::from_here(&path).display());
        if self.open
            && let Err(error) = open::that_detached(&path).context("cannot open it")
        {
            ui::warn(format_args!("{error:#}"));
        }
        Ok(Exit::Success)
    }
}

/// The files that a report points into, as they were when it was made.
pub fn quoted_files(report: &Report, sources: Option<&Sources>) -> SourceFiles {
    let Some(Sources { inventory, .. }) = sources else {
        return SourceFiles::new();
    };
    let decisions = report.checks.iter().flat_map(|check| &check.decisions);
    let inactive = report
        .checks
        .iter()
        .filter(|it| it.finding.verdict == Verdict::Inactive);
    let inactive: BTreeSet<_> = inactive.map(|it| it.source.id).collect();
    let skips = decisions.clone().map(|it| it.decision.skip()).collect();
    let skips = with_inactive_readers(inventory, skips, |it| inactive.contains(&it));
    let mut pruned = inventory.readable(&skips);
    let facts = decisions
        .flat_map(|it| &it.facts)
        .flat_map(|it| &it.position);
    let places = report.checks.iter().flat_map(|check| {
        (check.sites.iter().map(|site| &site.position)).chain([&check.source.position])
    });
    let named: BTreeSet<&str> = places.chain(facts).map(|it| it.file.as_str()).collect();
    let quote = |(file, text): (&str, &str)| {
        let pruned = pruned.remove(file);
        (pruned.is_some() || named.contains(file)).then(|| {
            (
                file.to_owned(),
                SourceFile {
                    original: text.to_owned(),
                    pruned,
                },
            )
        })
    };
    inventory.files().filter_map(quote).collect()
}
