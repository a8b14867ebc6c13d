//! `harden`: profile the release build with its debug checks on, and plan which of them stay.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};

use anyhow::{Context as _, Result, ensure};
use clap::Args;

use crate::build::{Builder, Loan, Variant};
use crate::cli::{SolverFlags, parse_percent};
use crate::exit::Exit;
use crate::formats::prune::CargoCommand;
use crate::harden::Planning;
use crate::process::Running;
use crate::profile::build::FOLDER_VARIABLE;
use crate::profile::{Context, Profile, RawFolder};
use crate::runs::{LastReport, ProbedBuild, Run};
use crate::schedule::Limits;
use crate::ui::{self, Verbosity};
use crate::view;
use crate::workspace::Workspace;
use crate::workspace::flags::{BuildFlags, MemberFlags, ProgramFlags};
use crate::workspace::request::Request;
use crate::workspace::sources::Sources;

const EXAMPLES: &str = "\
The plan goes into contract-prof/harden.json, and `build --hardened` builds by it.

Examples:
  cargo contract-prof harden -- input.txt           Measure the program on this input
  cargo contract-prof harden --overhead 5 --bench   Measure the benchmarks, and allow 5%
  cargo contract-prof harden --exec -- ./load-test  Measure a command that calls cargo
  cargo contract-prof harden --probed               Build a program that measures itself anywhere,
  cargo contract-prof harden --from profiles/       and plan from what it left";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Arguments for the program or the test harness, or the command for --exec
    #[arg(last = true)]
    args: Vec<OsString>,
    /// The most time that the checks may add to the release build's [default: the plan's, or 2]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    overhead: Option<f64>,
    #[command(flatten)]
    workload: Workload,
    #[command(flatten)]
    solver: SolverFlags,
    #[command(flatten)]
    program: ProgramFlags,
    #[command(flatten)]
    members: MemberFlags,
    #[command(flatten)]
    build: BuildFlags,
}

/// What is measured, if not the program.
#[derive(Debug, Args)]
#[group(multiple = false)]
struct Workload {
    /// Measure the tests, or one test target
    #[arg(long, value_name = "NAME", num_args = 0..=1)]
    test: Option<Option<String>>,
    /// Measure the benchmarks, or one of them
    #[arg(long, value_name = "NAME", num_args = 0..=1)]
    bench: Option<Option<String>>,
    /// Measure the command after `--`, which must have cargo build in release
    #[arg(long, requires = "args")]
    exec: bool,
    /// Only build the program with its debug checks and probes, to run elsewhere
    #[arg(long)]
    probed: bool,
    /// Plan from the profiles that such a program left
    #[arg(long, value_name = "PATH", num_args = 1..)]
    from: Vec<PathBuf>,
}

impl Arguments {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let request = self.request(workspace)?;
        let (_lock, sources) = Sources::locked(workspace, &[&request])?;
        let plain = Builder::new(workspace, &sources, &request);
        let planning = Planning::begin(if self.workload.exec {
            plain.lent()
        } else {
            plain
        })?;
        let builder = planning.builder();
        if self.workload.probed {
            builder.build(Variant::Probed, &[], &[])?.announce();
            return Ok(Exit::Success);
        }
        let (run, status) = self.measure(&builder)?;
        if !status.success() {
            ui::error("the workload failed with its debug checks on, so no plan was made");
            return Ok(Exit::Like(status));
        }
        let report = planning.finish(
            &run,
            self.overhead,
            Limits::new(&self.solver, &workspace.settings),
        )?;
        let mut last = LastReport {
            sources: sources.identity.clone(),
            report,
        };
        last.store(workspace)?;
        if let Some(summary) =
            (last.report.hardened.as_ref()).filter(|_| ui::verbosity() > Verbosity::Quiet)
        {
            ui::eprint(&format!(
                "\n{}",
                view::hardening(&last.report, summary, ui::width())
            ));
        }
        Ok(Exit::Success)
    }

    fn request(&self, workspace: &Workspace) -> Result<Request> {
        let Workload {
            test, bench, exec, ..
        } = &self.workload;
        let build = self.build.or_profile("release");
        let (command, name) = match (test, bench) {
            (Some(name), _) => (CargoCommand::Test, name),
            (_, Some(name)) => (CargoCommand::Bench, name),
            _ if *exec => (CargoCommand::Build, &None),
            _ => return Request::for_program(workspace, &build, &self.program),
        };
        let targets = name
            .iter()
            .map(|name| format!("--{}={name}", command.name()));
        Request::new(workspace, command, &build, &self.members, targets.collect())
    }

    fn measure(&self, builder: &Builder) -> Result<(Run, ExitStatus)> {
        if !self.workload.from.is_empty() {
            let build = ProbedBuild::of(builder, &builder.build(Variant::Probed, &[], &[])?, &[]);
            let profile = Profile::read(
                &self.workload.from,
                Context::new(builder.sources, &build.executables),
            )?;
            let has_debug_checks = profile
                .checks
                .keys()
                .any(|&it| builder.sources.inventory.is_switched_on(it));
            ensure!(
                has_debug_checks,
                "those profiles hold no debug check; make them with `harden --probed`"
            );
            return Ok((Run { build, profile }, ExitStatus::default()));
        }
        if self.workload.exec {
            let loan = Loan::of(*builder, Variant::Profiled)?;
            let (program, arguments) = self
                .args
                .split_first()
                .context("`--exec` needs a command")?;
            let mut command = Command::new(program);
            command.args(arguments).envs(loan.variables());
            let measured = profile(builder, command, || {
                ProbedBuild::of(builder, &loan.contents(), &[])
            });
            loan.end();
            return measured;
        }
        let built = builder.build(Variant::Profiled, &[], &[])?;
        let mut cargo = builder.cargo(Variant::Profiled, builder.request.verb());
        cargo.args(["--quiet", "--"]).args(&self.args);
        builder.spare_baselines(&mut cargo);
        profile(builder, cargo, || ProbedBuild::of(builder, &built, &[]))
    }
}

/// A server that is stopped with Ctrl-C has not failed.
fn profile(
    builder: &Builder,
    mut workload: Command,
    build: impl FnOnce() -> ProbedBuild,
) -> Result<(Run, ExitStatus)> {
    let raw = RawFolder::claim(builder.raw_profiles())?;
    let watched = raw.watch()?;
    let (status, was_interrupted) =
        Running::start(workload.env(FOLDER_VARIABLE, &raw.path))?.outlive()?;
    let build = build();
    let profile = watched.finish(Context::new(builder.sources, &build.executables))?;
    Ok((
        Run { build, profile },
        if was_interrupted {
            ExitStatus::default()
        } else {
            status
        },
    ))
}
