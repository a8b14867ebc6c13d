//! `show`.

use std::path::Path;

use anyhow::{Context, Result, bail};
use clap::Args;
use contract_prof_instrument::Position;

use super::report::quoted_files;
use crate::exit::Exit;
use crate::formats::report::{CheckReport, Report};
use crate::runs::LastReport;
use crate::workspace::Workspace;
use crate::workspace::dependency_file::{DependencyFile, is_in_dependency};
use crate::workspace::sources::Sources;
use crate::{files, ui, view};

const EXAMPLES: &str = "\
Examples:
  cargo contract-prof show src/lib.rs:12       The checks on that line, or those that it calls
  cargo contract-prof show 3f2a9c0d41b7e865    The check with that id
  cargo contract-prof show crop/src/lib.rs:80  A line of a dependency
  cargo contract-prof show crop                The table of one package's checks";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The line of a check or of a call, a check's id, or a package
    #[arg(value_name = "FILE:LINE")]
    place: String,
}

impl Arguments {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let mut last = LastReport::load(workspace)?;
        let is_in_package = |it: &CheckReport| {
            it.source.package == self.place
                || is_in_dependency(&it.source.position.file, &self.place)
        };
        if last.report.checks.iter().any(is_in_package) {
            last.report
                .checks
                .retain(|it| is_in_package(it) && !it.source.in_test_code);
            ui::print(&view::summary(&last.report, ui::width(), None))?;
            return Ok(Exit::Success);
        }
        let (report, sources) = (&last.report, last.sources(workspace));
        let checks = match (report.checks.iter()).find(|it| it.source.id.to_string() == self.place)
        {
            Some(check) => vec![check],
            None => checks_at(workspace, sources.as_ref(), report, &self.place)?,
        };
        let files = quoted_files(report, sources.as_ref());
        let pages: Vec<String> = (checks
            .iter()
            .map(|it| view::show(report, it, &files, ui::width())))
        .collect();
        ui::print(&pages.join("\n"))?;
        Ok(Exit::Success)
    }
}

fn checks_at<'a>(
    workspace: &Workspace,
    sources: Option<&Sources>,
    report: &'a Report,
    place: &str,
) -> Result<Vec<&'a CheckReport>> {
    let (file, line) = parse_place(place).with_context(|| {
        format!(
            "`{place}` is neither FILE:LINE, nor a package or the id of a check of the last run"
        )
    })?;
    let from_here = files::normalize(&std::path::absolute(file)?);
    let path_of =
        |file| sources.map_or_else(|| workspace.path_of(file), |it| it.inventory.path_of(file));
    let in_dependency = file.split_once('/');
    let is_exact = |it: &'a Position| {
        let named = DependencyFile::parse(&it.file).zip(in_dependency);
        named.is_some_and(|(it, (spec, path))| it.is_in(spec) && it.path == path)
            || path_of(&it.file) == from_here
    };
    let has_exact = report.checks.iter().any(|it| is_exact(&it.source.position));
    let is_in_file =
        |it: &'a Position| is_exact(it) || !has_exact && Path::new(&it.file).ends_with(file);
    let is_there = |it: &'a Position| it.line == line && is_in_file(it);

    let mut checks: Vec<_> = report
        .checks
        .iter()
        .filter(|it| is_there(&it.source.position))
        .collect();
    if checks.is_empty() {
        let is_called_there =
            |it: &&'a CheckReport| it.sites.iter().any(|site| is_there(&site.position));
        checks.extend(report.checks.iter().filter(is_called_there));
    }
    let others = report
        .checks
        .iter()
        .map(|it| &it.source.position)
        .filter(|it| is_in_file(it));
    match others.min_by_key(|it| it.line.abs_diff(line)) {
        _ if !checks.is_empty() => Ok(checks),
        Some(nearest) => bail!("there is no check at {place}; the nearest is at {nearest}"),
        None => bail!(
            "the last run (`{}`) has no check in {file}; `cargo contract-prof report` lists its checks",
            report.command
        ),
    }
}

/// A column, as in a panic message, is allowed and ignored.
fn parse_place(place: &str) -> Option<(&str, u32)> {
    let (file, line) = place.rsplit_once(':')?;
    let line = line.parse().ok()?;
    Some(parse_place(file).unwrap_or((file, line)))
}
