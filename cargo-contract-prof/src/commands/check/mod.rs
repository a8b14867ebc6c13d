//! `check`: the gates for CI. It never changes the prune report.

mod failure;
mod overhead;
mod plan;

use anyhow::Result;
use clap::{Args, ValueEnum};

use crate::build::Builder;
use crate::cli::parse_percent;
use crate::exit::Exit;
use crate::formats::prune::{CargoCommand, PruneFile, PrunedBuild};
use crate::prune_report::{JSON, MARKDOWN, why_vanished};
use crate::solve::claim::Claim;
use crate::solve::pruning::Pruning;
use crate::solve::status::{Reviewed, Status};
use crate::ui;
use crate::view::words;
use crate::workspace::Workspace;
use crate::workspace::flags::Selection;
use crate::workspace::request::Request;
use crate::workspace::sources::Sources;
use failure::{Failure, github_annotation};
use overhead::check_overhead;

const UPDATE: &str = "`cargo contract-prof prune` updates the report.";

const EXAMPLES: &str = "\
Each decision is verified in the build that it was made for. With flags that select a build, the
decisions are verified in that build instead.

Examples:
  cargo contract-prof check --locked --annotations github
  cargo contract-prof run && cargo contract-prof check --max-overhead 5";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Also fail if the checks that stay took more than this share of the last run
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    max_overhead: Option<f64>,
    /// Print each failure as an annotation for this CI service
    #[arg(long, value_name = "SERVICE", env = "CONTRACT_PROF_ANNOTATIONS")]
    annotations: Option<Service>,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Service {
    Github,
}

impl Arguments {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let file = PruneFile::read(workspace)?;
        let mut failures = Vec::new();
        let builds = self.builds(workspace, &file, &mut failures)?;
        let requests = Vec::from_iter(builds.iter().map(|(request, _)| request));
        let (_lock, sources) = Sources::locked(workspace, &requests)?;
        if let Some(limit) = self.max_overhead {
            failures.extend(check_overhead(workspace, &sources, limit)?);
        }
        if let Some(fault) = file.fault_in_markdown(workspace)? {
            failures.push(Failure {
                message: format!("{MARKDOWN} is wrong: {fault}.\n{UPDATE}"),
                file: MARKDOWN.to_owned(),
                line: None,
            });
        }
        if file.builds.is_empty() {
            ui::note(
                "there are no decisions to verify; `cargo contract-prof run` or `test` makes them",
            );
        }
        for (request, parts) in builds {
            let builder = Builder::new(workspace, &sources, &request);
            failures.extend(check_decisions(&builder, &parts)?);
        }
        failures.extend(plan::check_plan(workspace)?);
        for failure in &failures {
            match self.annotations {
                Some(Service::Github) => {
                    ui::print_data(&github_annotation(workspace.root(), failure))?
                }
                None => ui::error(&failure.message),
            }
        }
        Ok(Exit::of_gate(failures.is_empty()))
    }

    /// Each build to look at, with the parts of the file that must hold in it.
    fn builds<'a>(
        &self,
        workspace: &Workspace,
        file: &'a PruneFile,
        failures: &mut Vec<Failure>,
    ) -> Result<Vec<(Request, Vec<&'a PrunedBuild>)>> {
        if self.selection.is_given() {
            let request = self.selection.request(workspace, CargoCommand::Build)?;
            let has_own = file.builds.iter().any(|it| request.is_home_of(it));
            let parts = (file.builds.iter()).filter(|it| !has_own || request.is_home_of(it));
            let parts = parts.collect();
            return Ok(vec![(request, parts)]);
        }
        let mut builds = Vec::new();
        for part in &file.builds {
            match why_vanished(workspace, &part.configuration) {
                None => builds.push((Request::for_stored(workspace, part)?, vec![part])),
                Some(why) => failures.push(Failure {
                    message: format!(
                        "{JSON} has decisions for `{}`, but {why}.\n{UPDATE}",
                        words::cargo_command(part)
                    ),
                    file: JSON.to_owned(),
                    line: None,
                }),
            }
        }
        Ok(builds)
    }
}

fn check_decisions(builder: &Builder, parts: &[&PrunedBuild]) -> Result<Vec<Failure>> {
    let inventory = &builder.sources.inventory;
    let claims = Claim::of(builder, parts.iter().copied());
    let (command, all) = (
        builder.request.describe(),
        ui::count(claims.len(), "decision"),
    );
    ui::status("Verifying", format_args!("{all} for `{command}`"));
    let (_, reviewed) = Pruning::of(builder, &claims, &[])?;

    let count =
        |is_counted: fn(&Reviewed) -> bool| reviewed.iter().filter(|it| is_counted(it)).count();
    let holding = count(|it| matches!(it.status, Status::Holds(_)));
    let absent = match count(|it| matches!(it.status, Status::NotBuilt)) {
        0 => String::new(),
        absent => format!(", and {absent} not compiled there"),
    };
    ui::status("Verified", format_args!("{holding} of {all}{absent}"));
    if let moved @ 1.. = count(|it| it.has_moved()) {
        ui::note(format_args!(
            "the code of {} has moved; `cargo contract-prof {command}` records where to",
            ui::count(moved, "decision")
        ));
    }
    let failure = |each: &Reviewed| {
        let remedy = match each.status {
            Status::Undetermined(_) => {
                "The decision is kept, and the next command tries it again.".to_owned()
            }
            _ => format!("`cargo contract-prof {command}` updates the report."),
        };
        Some(Failure {
            message: format!(
                "{}\nIt was pruned because {}.\nThe check runs again, so this is safe. {remedy}",
                each.complaint(inventory)?,
                each.stored.decision.reason.trim_end_matches('.')
            ),
            file: each.stored.file.clone(),
            line: each.line(inventory),
        })
    };
    Ok(reviewed.iter().filter_map(failure).collect())
}
