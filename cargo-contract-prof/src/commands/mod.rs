//! The subcommands, one module for each job.

mod build;
mod check;
mod clean;
mod compare;
mod describe;
mod diff;
mod exec;
mod harden;
mod line;
mod list;
mod merge;
mod prune;
mod report;
mod run;
mod show;
mod summary;

use anyhow::Result;
use clap::Subcommand;

use crate::exit::Exit;
use crate::formats::prune::CargoCommand;
use crate::workspace::Workspace;
use crate::workspace::flags::WorkspaceFlags;
pub use line::Cli;

/// What to do.
#[derive(Debug, Subcommand)]
pub enum Command {
    /// Profile a program, prove what pays, and update the prune report
    Run(run::RunArguments),
    /// The same for the tests
    #[command(after_help = run::TEST_EXAMPLES)]
    Test(run::TestArguments),
    /// The same for the benchmarks
    #[command(after_help = run::BENCH_EXAMPLES, mut_arg("doc", |it| it.hide(true)))]
    Bench(run::TestArguments),
    /// Plan which debug checks a release build can afford
    Harden(harden::Arguments),
    /// Build without the proved checks, with debug checks, or with probes
    Build(build::Arguments),
    /// Run any command that calls cargo, on the probed, pruned or hardened build
    Exec(exec::Arguments),
    /// List the checks in the sources, without building
    List(list::Arguments),
    /// Show the last profile with its verdicts
    Report(report::Arguments),
    /// Show one check: its histogram, call sites, and proof or counterexample
    Show(show::Arguments),
    /// Decide again from the stored profiles
    Prune(prune::Arguments),
    /// Show what a pruned build changes, as a unified diff
    Diff(diff::Arguments),
    /// For CI: fail if a committed decision no longer holds
    Check(check::Arguments),
    /// Time the checked, pruned and unchecked builds side by side
    Compare(compare::Arguments),
    /// Add up profiles from other runs or machines
    Merge(merge::Arguments),
    /// Search for arguments that break a postcondition
    Falsify(crate::falsify::Arguments),
    /// Remove our builds, profiles and cached proofs; the prune report stays
    Clean(clean::Arguments),
    /// Print shell completions
    Completions(describe::CompletionsArguments),
    /// Print the JSON Schema of one of our formats
    Schema(describe::SchemaArguments),
}

impl Command {
    /// Does it.
    pub fn run(self, flags: WorkspaceFlags, may_restart: bool) -> Result<Exit> {
        let workspace = || Workspace::open(flags, may_restart);
        match self {
            Command::Run(it) => it.run(&workspace()?),
            Command::Test(it) => it.run(&workspace()?, CargoCommand::Test),
            Command::Bench(it) => it.run(&workspace()?, CargoCommand::Bench),
            Command::Harden(it) => it.run(&workspace()?),
            Command::Build(it) => it.run(&workspace()?),
            Command::Exec(it) => it.run(&workspace()?),
            Command::List(it) => it.run(&workspace()?),
            Command::Report(it) => it.run(&workspace()?),
            Command::Show(it) => it.run(&workspace()?),
            Command::Prune(it) => it.run(&workspace()?),
            Command::Diff(it) => it.run(&workspace()?),
            Command::Check(it) => it.run(&workspace()?),
            Command::Compare(it) => it.run(&workspace()?),
            Command::Merge(it) => it.run(&workspace()?),
            Command::Falsify(it) => it.run(&workspace()?),
            Command::Clean(it) => it.run(&workspace()?),
            Command::Completions(it) => it.run(),
            Command::Schema(it) => it.run(),
        }
    }
}
