//! `check`: the gates for CI. It never changes the prune report.

mod failure;
mod overhead;

use anyhow::Result;
use clap::{Args, ValueEnum};

use crate::build::Builder;
use crate::cli::cargo_flags::Selection;
use crate::exit::Exit;
use crate::formats::prune::{CargoCommand, PruneFile, StoredDecision};
use crate::solve::analysis::Analysis;
use crate::solve::prover::with_prover;
use crate::solve::pruning::stays;
use crate::solve::status::{Standing, needed_files, standings};
use crate::ui;
use crate::workspace::Workspace;
use crate::workspace::request::Request;
use crate::workspace::sources::Sources;
use failure::{Failure, github_annotation};
use overhead::{check_overhead, parse_percent};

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
        let (_lock, sources) = Sources::locked(workspace)?;
        let mut failures = Vec::new();
        if let Some(limit) = self.max_overhead {
            failures.extend(check_overhead(workspace, &sources, limit)?);
        }
        if file.builds.is_empty() {
            ui::note(
                "there are no decisions to verify; `cargo contract-prof run` or `test` makes them",
            );
        }
        for (request, decisions) in self.builds(workspace, &file)? {
            let builder = Builder::new(workspace, &sources, &request);
            failures.extend(check_decisions(&builder, &decisions)?);
        }
        for failure in &failures {
            match self.annotations {
                Some(Service::Github) => {
                    ui::print_data(&github_annotation(workspace.root(), failure))?
                }
                None => ui::error(&failure.message),
            }
        }
        Ok(if failures.is_empty() {
            Exit::Success
        } else {
            Exit::GateFailed
        })
    }

    /// Each build to look at, with the decisions that must hold in it.
    fn builds<'a>(
        &self,
        workspace: &Workspace,
        file: &'a PruneFile,
    ) -> Result<Vec<(Request, Vec<&'a StoredDecision>)>> {
        if !self.selection.is_given() {
            let parts = file.builds.iter();
            return (parts.map(|it| {
                Ok((
                    Request::for_stored(workspace, it)?,
                    it.decisions.iter().collect(),
                ))
            }))
            .collect();
        }
        let request = self.selection.request(workspace, CargoCommand::Build)?;
        let has_own = file.builds.iter().any(|it| request.is_home_of(it));
        let parts = file
            .builds
            .iter()
            .filter(|it| !has_own || request.is_home_of(it));
        let decisions = parts.flat_map(|it| &it.decisions).collect();
        Ok(vec![(request, decisions)])
    }
}

fn check_decisions(builder: &Builder, stored: &[&StoredDecision]) -> Result<Vec<Failure>> {
    let (workspace, inventory) = (builder.workspace, &builder.sources.inventory);
    let decisions: Vec<_> = stored.iter().map(|it| &it.decision).collect();
    let void = decisions.iter().map(|it| {
        needed_files(workspace, inventory, &it.skip)
            .err()
            .map(Standing::Void)
    });
    let (command, all) = (
        builder.request.describe(),
        ui::count(stored.len(), "decision"),
    );
    ui::status("Verifying", format_args!("{all} for `{command}`"));
    let standings = match void.collect() {
        Some(all_void) => all_void,
        None => {
            let analysis = Analysis::run(builder, &[])?;
            with_prover(builder, &analysis, |solver| {
                standings(workspace, solver, &decisions)
            })?
        }
    };
    let count = |wanted| standings.iter().filter(|it| **it == wanted).count();

    let absent = match count(Standing::NotBuilt) {
        0 => String::new(),
        absent => format!(", and {absent} not compiled there"),
    };
    ui::status(
        "Verified",
        format_args!("{} of {all}{absent}", count(Standing::Holds)),
    );
    let failure = |(stored, standing): (&&StoredDecision, &Standing)| {
        let what = stays(inventory, stored, standing.fault()?);
        Some(Failure {
            message: format!(
                "{what}\nIt was pruned because {}.\nThe check runs again, so this is safe. \
                 `cargo contract-prof {command}` updates the report.",
                stored.decision.reason.trim_end_matches('.')
            ),
            file: stored.file.clone(),
            line: inventory
                .check(stored.decision.skip.check)
                .map(|it| it.position.line),
        })
    };
    Ok(stored.iter().zip(&standings).filter_map(failure).collect())
}
