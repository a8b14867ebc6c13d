//! `run`, `test` and `bench`: build, let cargo run the workload, and decide from its profile.

use std::ffi::OsString;
use std::process::{Command, ExitStatus};

use anyhow::{Result, ensure};
use clap::Args;

use super::summary::decide_and_summarize;
use crate::build::{Builder, Variant};
use crate::cli::{SolverFlags, TestCodeFlag};
use crate::exit::Exit;
use crate::files::Lock;
use crate::formats::prune::{CargoCommand, PruneFile};
use crate::harden::Hardened;
use crate::process::Running;
use crate::profile::build::FOLDER_VARIABLE;
use crate::profile::{Context, RawFolder};
use crate::runs::{ProbedBuild, Run};
use crate::schedule::Limits;
use crate::solve::pruning::Pruning;
use crate::ui;
use crate::workspace::Workspace;
use crate::workspace::flags::{BuildFlags, ProgramFlags, Selection, switches};
use crate::workspace::request::Request;
use crate::workspace::sources::Sources;

const RUN_EXAMPLES: &str = "\
Examples:
  cargo contract-prof run --bin server -- --port 8080  Profile until it ends, or until Ctrl-C
  cargo contract-prof run --prune-all                  Also try the checks that cost little
  cargo contract-prof run --pruned                     Run without the proved checks";

pub const TEST_EXAMPLES: &str = "\
Examples:
  cargo contract-prof test --workspace --release  Profile all tests, and prove for release
  cargo contract-prof test --pruned parser        Run some tests without the proved checks";

pub const BENCH_EXAMPLES: &str = "\
Examples:
  cargo contract-prof bench           Profile the benchmarks
  cargo contract-prof bench --pruned  Run them without the proved checks";

#[derive(Debug, Args)]
#[command(after_help = RUN_EXAMPLES)]
pub struct RunArguments {
    /// Arguments for the program
    #[arg(trailing_var_arg = true)]
    args: Vec<OsString>,
    #[command(flatten)]
    mode: Mode,
    #[command(flatten)]
    program: ProgramFlags,
    #[command(flatten)]
    build: BuildFlags,
}

#[derive(Debug, Args)]
pub struct TestArguments {
    /// Run only those whose names hold this
    name: Option<String>,
    /// Arguments for the test harness
    #[arg(last = true)]
    args: Vec<OsString>,
    /// Run only the doctests
    #[arg(long)]
    doc: bool,
    /// Build, and run nothing
    #[arg(long)]
    no_run: bool,
    /// Go on after a target fails
    #[arg(long)]
    no_fail_fast: bool,
    #[command(flatten)]
    mode: Mode,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Debug, Args)]
pub struct Mode {
    /// Run the pruned build, and neither profile nor prove
    #[arg(long, conflicts_with = "prune_all")]
    pub pruned: bool,
    /// Run the hardened build likewise, in release unless a profile is named
    #[arg(long, conflicts_with_all = ["prune_all", "pruned"])]
    pub hardened: bool,
    #[command(flatten)]
    shown: TestCodeFlag,
    #[command(flatten)]
    solver: SolverFlags,
}

/// What cargo is to run once it is built.
struct Workload {
    request: Request,
    /// For both building and running.
    extra: Vec<String>,
    /// Cargo's subcommand and its own flags, unless nothing is to be run.
    launch: Option<(&'static str, Vec<String>)>,
    args: Vec<OsString>,
}

impl RunArguments {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let workload = Workload {
            request: Request::for_program(workspace, &self.build, &self.program)?,
            extra: Vec::new(),
            launch: Some(("run", vec!["--quiet".to_owned()])),
            args: self.args,
        };
        self.mode.run(workspace, &workload)
    }
}

impl TestArguments {
    pub fn run(self, workspace: &Workspace, command: CargoCommand) -> Result<Exit> {
        let request = match self.mode.hardened {
            true => self
                .selection
                .or_profile("release")
                .request(workspace, command)?,
            false => self.selection.request(workspace, command)?,
        };
        ensure!(
            !self.doc || request.targets.is_empty(),
            "`--doc` cannot go with other targets"
        );
        let mut flags: Vec<String> =
            switches([("--doc", self.doc), ("--no-fail-fast", self.no_fail_fast)]).collect();
        flags.extend(ui::cargo_verbosity_flag().map(String::from));
        let workload = Workload {
            request,
            extra: Vec::from_iter(self.name),
            launch: (!self.no_run).then_some((command.name(), flags)),
            args: self.args,
        };
        self.mode.run(workspace, &workload)
    }
}

impl Workload {
    fn launch(&self, builder: &Builder, variant: Variant) -> Result<Exit> {
        Ok(match self.command(builder, variant) {
            Some(mut cargo) => Exit::Like(Running::start(&mut cargo)?.outlive()?.0),
            None => Exit::Success,
        })
    }

    fn command(&self, builder: &Builder, variant: Variant) -> Option<Command> {
        let (subcommand, flags) = self.launch.as_ref()?;
        let mut cargo = builder.cargo(variant, subcommand);
        cargo
            .args(flags)
            .args(&self.extra)
            .arg("--")
            .args(&self.args);
        Some(cargo)
    }
}

impl Mode {
    /// The lock is not held while the workload runs, so a client can be profiled beside its server.
    fn run(&self, workspace: &Workspace, workload: &Workload) -> Result<Exit> {
        // A report that cannot be read is to fail the command before the workload has run.
        PruneFile::read(workspace)?;
        let (lock, sources) = Sources::locked(workspace, &[&workload.request])?;
        let builder = Builder::new(workspace, &sources, &workload.request);
        if self.pruned {
            let (pruning, _) = Pruning::build(&builder, &workload.extra, &[])?;
            drop(lock);
            return workload.launch(&builder, pruning.variant());
        }
        if self.hardened {
            let hardened = Hardened::prepare(&builder, &workload.extra)?;
            let builder = builder.with(&hardened.sources);
            builder.build(hardened.variant(), &workload.extra, &[])?;
            drop(lock);
            return workload.launch(&builder, hardened.variant());
        }
        let built = builder.build(Variant::Profiled, &workload.extra, &[])?;
        let build = ProbedBuild::of(&builder, &built, &workload.extra);
        let Some(mut cargo) = workload.command(&builder, Variant::Profiled) else {
            return Ok(Exit::Success);
        };
        if workload.request.command == CargoCommand::Bench {
            builder.spare_baselines(&mut cargo);
        }
        self.profile(&builder, lock, cargo, || Ok(build.clone()))
    }

    /// Runs a workload on the profiled variant, and decides from its profile. `build` says what has
    /// been built so far.
    pub fn profile(
        &self,
        builder: &Builder,
        lock: Lock,
        mut workload: Command,
        build: impl Fn() -> Result<ProbedBuild>,
    ) -> Result<Exit> {
        let raw = RawFolder::claim(builder.raw_profiles())?;
        Run::announce(&raw, &build()?, builder.sources)?;
        drop(lock);
        let watched = raw.watch()?;
        let (status, was_interrupted) =
            Running::start(workload.env(FOLDER_VARIABLE, &raw.path))?.outlive()?;
        let decided = build().and_then(|build| {
            let profile = watched.finish(Context::new(builder.sources, &build.executables))?;
            self.decide(builder, Run { build, profile }, was_interrupted)
        });
        Ok(exit_after(status, decided))
    }

    fn decide(&self, builder: &Builder, run: Run, was_interrupted: bool) -> Result<()> {
        let Builder {
            workspace, sources, ..
        } = *builder;
        let _lock = workspace.lock()?;
        let mut limits = Limits::new(&self.solver, &workspace.settings);
        if was_interrupted {
            ui::note(
                "interrupted: the profile is kept, and `cargo contract-prof prune` proves from it",
            );
            limits = limits.without_solver();
        }
        std::thread::scope(|scope| {
            let storing = scope.spawn(|| run.store(workspace));
            decide_and_summarize(workspace, sources, &run, limits, self.shown)?;
            storing.join().expect("storing does not panic")
        })
    }
}

/// The workload's own failure outranks ours.
fn exit_after(status: ExitStatus, ours: Result<()>) -> Exit {
    match ours.map_err(|error| Exit::from_error(&error)) {
        Err(exit) if status.success() => exit,
        _ => Exit::Like(status),
    }
}
