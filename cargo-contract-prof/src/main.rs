//! The `cargo contract-prof` command. Under another name, it is also its own rustc wrapper.

mod build;
mod cache;
mod cli;
mod commands;
mod digest;
mod exit;
mod falsify;
mod figures;
mod files;
mod formats;
mod harden;
mod hindrance;
mod os;
mod parallel;
mod process;
mod profile;
mod prune_report;
mod qualify;
mod runs;
mod schedule;
mod solve;
mod toolchain;
mod ui;
mod view;
mod workspace;

use std::path::PathBuf;

use anyhow::Result;

use build::SourcesChanged;
use build::stage::Stage;
use commands::Cli;
use exit::Exit;

/// Snapshots, profiles and the prover's terms are made of many small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let program = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    let result = match Stage::of_wrapper(&program) {
        Some(stage) => {
            ui::configure(ui::Verbosity::Quiet, clap::ColorChoice::Never);
            build::wrapper::run(stage).map(Exit::Like)
        }
        None => run_command(Cli::from_environment()),
    };
    result
        .unwrap_or_else(|error| Exit::from_error(&error))
        .now()
}

/// Each stage runs the build scripts, and they may write sources.
fn run_until_settled(mut cli: Cli) -> Result<Exit> {
    const MOST_RESTARTS: usize = 2;
    for _ in 0..MOST_RESTARTS {
        match cli.command.run(cli.workspace, true) {
            Err(error) if error.is::<SourcesChanged>() => ui::status("Restarting", error),
            ended => return ended,
        }
        cli = Cli::from_environment();
    }
    cli.command.run(cli.workspace, false)
}

fn run_command(cli: Cli) -> Result<Exit> {
    ui::configure(cli.verbosity(), cli.color);
    parallel::configure(cli.workspace.threads());
    os::signals::handle_signals()?;
    let thread = std::thread::Builder::new().stack_size(parallel::queue::STACK_BYTES);
    let command = thread.spawn(|| run_until_settled(cli))?;
    os::signals::leave_signals_to_other_threads();
    command.join().unwrap_or_else(|_| {
        ui::error("this is a bug in cargo-contract-prof; please report it with the message above");
        Ok(Exit::Internal)
    })
}
