//! The command line.

use clap::builder::Styles;
use clap::builder::styling::AnsiColor;
use clap::{ColorChoice, Parser};

use super::Command;
use crate::ui::Verbosity;
use crate::workspace::flags::WorkspaceFlags;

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

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn the_flags_are_consistent() {
        Cli::command().debug_assert();
    }
}
