//! `check`: the gates for CI. It never changes the prune report.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use crate::build::Builder;
use crate::cli::cargo_flags::Selection;
use crate::exit::Exit;
use crate::prune_file::{CargoCommand, PruneFile, StoredDecision};
use crate::report::CheckReport;
use crate::runs::LastReport;
use crate::solve::analysis::Analysis;
use crate::solve::pruning::stays;
use crate::solve::solver::with_solver;
use crate::solve::standing::{Standing, needed_files, standings};
use crate::ui;
use crate::workspace::Workspace;
use crate::workspace::request::Request;
use crate::workspace::sources::Sources;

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

/// Why a gate failed.
struct Failure {
    message: String,
    file: String,
    line: Option<u32>,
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
            with_solver(builder, &analysis, |solver| {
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

/// Checks below the clock's resolution are not counted: their times are only upper bounds.
fn check_overhead(workspace: &Workspace, sources: &Sources, limit: f64) -> Result<Option<Failure>> {
    let last = LastReport::load(workspace)?;
    ensure!(
        last.sources == sources.identity,
        "`--max-overhead` needs a profile of the sources as they are now; run `cargo contract-prof {}` first",
        last.report.command
    );
    let left_ns = |it: &CheckReport| it.cost.remaining_ns();
    let counted = || {
        (last.report.checks.iter())
            .filter(|it| !it.source.in_test_code && !it.cost.below_resolution)
    };
    let pruned_run_ns = last
        .report
        .run_ns
        .saturating_sub(counted().map(|it| it.cost.saved_ns).sum());
    let all_left_ns: u64 = counted().map(left_ns).sum();
    let percent = 100.0 * all_left_ns as f64 / pruned_run_ns.max(all_left_ns).max(1) as f64;
    let finding = format!(
        "the checks that stay take {percent:.1}% of the pruned run, and the limit is {limit}%"
    );
    let Some(worst) = counted()
        .max_by_key(|it| left_ns(it))
        .filter(|_| percent > limit)
    else {
        ui::status("Measured", finding);
        return Ok(None);
    };
    let place = &worst.source.position;
    Ok(Some(Failure {
        message: format!(
            "{finding}\nThe costliest is `{}`; see `cargo contract-prof show {place}`.",
            worst.source.condition
        ),
        file: place.file.clone(),
        line: Some(place.line),
    }))
}

fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.strip_suffix('%').unwrap_or(text).parse().ok();
    percent
        .filter(|it| (0.0..=100.0).contains(it))
        .ok_or("expected a percentage from 0 to 100")
}

/// GitHub wants the path from the top of the repository, which may lie above the workspace.
fn github_annotation(root: &Path, failure: &Failure) -> String {
    let repository = std::env::var_os("GITHUB_WORKSPACE").map(PathBuf::from);
    let folder = repository
        .and_then(|top| root.strip_prefix(top).ok())
        .unwrap_or(Path::new(""));
    let escape = |text: &str| {
        text.replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A")
    };
    let file = escape(&folder.join(&failure.file).to_string_lossy())
        .replace(':', "%3A")
        .replace(',', "%2C");
    let line = failure
        .line
        .map(|line| format!(",line={line}"))
        .unwrap_or_default();
    format!(
        "::error file={file}{line},title=contract-prof::{}\n",
        escape(&failure.message)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_annotation_cannot_start_another_command() {
        let failure = Failure {
            message: "x % 2\n::warning::".into(),
            file: "a,b:c.rs".into(),
            line: Some(3),
        };
        assert_eq!(
            github_annotation(Path::new("/nowhere"), &failure),
            "::error file=a%2Cb%3Ac.rs,line=3,title=contract-prof::x %25 2%0A::warning::\n"
        );
    }
}
