//! The command line.

pub mod cargo_flags;

use std::collections::BTreeSet;
use std::time::Duration;

use clap::builder::Styles;
use clap::builder::styling::AnsiColor;
use clap::{Args, ColorChoice, Parser};

use crate::commands::Command;
use crate::formats::report::Report;
use crate::ui::Verbosity;
use crate::workspace::settings::seconds;
use cargo_flags::WorkspaceFlags;

const STYLES: Styles = Styles::styled()
    .header(AnsiColor::BrightGreen.on_default().bold())
    .usage(AnsiColor::BrightGreen.on_default().bold())
    .literal(AnsiColor::BrightCyan.on_default().bold())
    .placeholder(AnsiColor::Cyan.on_default());

const AFTER_HELP: &str = "\
Examples:
  cargo contract-prof run -- input.txt    Profile a run, and prove what pays
  cargo contract-prof show src/lib.rs:12  Look at one check
  cargo contract-prof build               Build without the proved checks
  cargo contract-prof check               In CI: do the committed decisions still hold?

Exit codes:
  0 success, 1 a gate failed, 2 bad input, 3 the build failed, 70 a bug in this tool.
  After a program or its tests have run and failed, the status is theirs.";

/// Profile contracts and asserts, prove the redundant ones, and build without them
#[derive(Debug, Parser)]
#[command(
    name = "cargo-contract-prof",
    bin_name = "cargo contract-prof",
    version
)]
#[command(styles = STYLES, after_help = AFTER_HELP, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print only warnings, errors and results
    #[arg(
        short,
        long,
        global = true,
        conflicts_with = "verbose",
        display_order = 100
    )]
    quiet: bool,
    /// Print the commands that are run (-vv: also the solver's questions and the MIR files)
    #[arg(short, long, global = true, action = clap::ArgAction::Count, display_order = 100)]
    verbose: u8,
    /// Coloring
    #[arg(long, global = true, value_name = "WHEN", env = "CARGO_TERM_COLOR")]
    #[arg(default_value = "auto", hide_env_values = true, display_order = 100)]
    pub color: ColorChoice,
    #[command(flatten)]
    pub workspace: WorkspaceFlags,
}

impl Cli {
    /// Reads this process's arguments, whether or not cargo put the subcommand's name first.
    pub fn from_environment() -> Cli {
        let mut arguments: Vec<_> = std::env::args_os().collect();
        if arguments.get(1).is_some_and(|name| name == "contract-prof") {
            arguments.remove(1);
        }
        Cli::parse_from(arguments)
    }

    /// How much to say.
    pub fn verbosity(&self) -> Verbosity {
        match (self.quiet, self.verbose) {
            (true, _) => Verbosity::Quiet,
            (_, 0) => Verbosity::Normal,
            (_, 1) => Verbosity::Verbose,
            _ => Verbosity::Debug,
        }
    }
}

/// How much solver time to spend, and what to show afterwards.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Proving")]
pub struct SolverFlags {
    /// Try every check, whatever it cost; a proof is still required
    #[arg(long)]
    pub prune_all: bool,
    /// The number of runs over which a proof must pay for itself [default: 1000]
    #[arg(long, value_name = "RUNS", env = "CONTRACT_PROF_HORIZON")]
    pub horizon: Option<u64>,
    /// The most time to spend on MIR and proofs; 0 only profiles [default: 60]
    #[arg(long, value_name = "SECONDS", env = "CONTRACT_PROF_BUDGET")]
    #[arg(value_parser = parse_seconds, allow_negative_numbers = true)]
    pub budget: Option<Duration>,
}

/// Reads a number of seconds from the command line.
pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    let number = text.strip_suffix('s').unwrap_or(text).parse();
    seconds(number.unwrap_or(f64::NAN))
}

/// Whether checks in tests are shown.
#[derive(Args, Clone, Copy, Debug, Default)]
pub struct TestCodeFlag {
    /// Also show checks in test code, which are never pruned
    #[arg(long, help_heading = None)]
    pub include_tests: bool,
}

impl TestCodeFlag {
    /// The part of a report that is to be shown.
    pub fn filter(self, mut report: Report) -> Report {
        if !self.include_tests {
            report.checks.retain(|check| !check.source.in_test_code);
            let shown: BTreeSet<_> = report.checks.iter().map(|it| it.source.id).collect();
            report.timeline.retain(|span| shown.contains(&span.check));
        }
        report
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn the_flags_are_consistent() {
        Cli::command().debug_assert();
    }

    #[test]
    fn a_budget_is_a_finite_number_of_seconds() {
        assert_eq!(parse_seconds("1.5"), Ok(Duration::from_millis(1500)));
        assert_eq!(parse_seconds("60s"), Ok(Duration::from_secs(60)));
        for bad in ["-1", "inf", "NaN", "soon", "", "1e300"] {
            assert!(parse_seconds(bad).is_err(), "{bad}");
        }
    }
}
