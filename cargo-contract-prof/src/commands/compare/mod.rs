//! `compare`: times builds of one workload side by side, with no probes.

mod findings;
mod ladder;
mod losses;
mod timing;

use std::ffi::OsString;

use anyhow::Result;
use clap::Args;

use crate::build::{Builder, Built, Variant};
use crate::exit::Exit;
use crate::formats::plan::Plan;
use crate::formats::prune::{CargoCommand, PruneFile};
use crate::harden::Hardened;
use crate::runs::LastReport;
use crate::solve::pruning::Pruning;
use crate::ui;
use crate::workspace::Workspace;
use crate::workspace::flags::{BuildFlags, MemberFlags, ProgramFlags};
use crate::workspace::request::Request;
use crate::workspace::sources::Sources;
use findings::{Agreement, Named};
use timing::{Contender, Runs};

const EXAMPLES: &str = "\
The workload is run many times, with no input, and its output is not shown.

Examples:
  cargo contract-prof compare --runs 20 -- input.txt
  cargo contract-prof compare --hardened --test parser";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Arguments for the program or the test harness
    #[arg(trailing_var_arg = true)]
    args: Vec<OsString>,
    /// How often to run each build
    #[arg(long, value_name = "N", default_value_t = 7, value_parser = clap::value_parser!(u32).range(2..))]
    runs: u32,
    /// Time the hardened build against the release build
    #[arg(long)]
    hardened: bool,
    /// Time the build without each function's skips, and remove those that make it slower
    #[arg(long, conflicts_with = "hardened")]
    take_back: bool,
    /// Time this test target
    #[arg(long, value_name = "NAME", conflicts_with_all = ["bench", "bin", "example"])]
    test: Option<String>,
    /// Time this benchmark target, with each benchmark run once as under `cargo test`
    #[arg(long, value_name = "NAME", conflicts_with_all = ["bin", "example"])]
    bench: Option<String>,
    #[command(flatten)]
    program: ProgramFlags,
    #[command(flatten)]
    build: BuildFlags,
}

impl Arguments {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let request = self.request(workspace)?;
        let (_lock, sources) = Sources::locked(workspace, &[&request])?;
        let builder = Builder::new(workspace, &sources, &request);
        if self.take_back {
            self.take_back_losses(&builder)?;
        }
        let agreement = match self.hardened {
            true => self.compare_hardened(&builder)?,
            false => self.compare_pruned(&builder)?,
        };
        Ok(Exit::of_gate(agreement != Agreement::Differs))
    }

    fn request(&self, workspace: &Workspace) -> Result<Request> {
        let build = if self.hardened {
            self.build.or_profile("release")
        } else {
            self.build.clone()
        };
        let (command, name) = match (&self.test, &self.bench) {
            (Some(name), _) => (CargoCommand::Test, name),
            (_, Some(name)) => (CargoCommand::Bench, name),
            _ => return Request::for_program(workspace, &build, &self.program),
        };
        let target = format!("--{}={name}", command.name());
        Request::new(
            workspace,
            command,
            &build,
            &MemberFlags::default(),
            [target].into(),
        )
    }

    fn compare_hardened(&self, builder: &Builder) -> Result<Agreement> {
        let limit = Plan::require(builder.workspace)?.overhead;
        let hardened = Hardened::prepare(builder, &[])?;
        let mut contenders = [
            self.build(builder, Variant::Checked)?.0,
            self.build(&builder.with(&hardened.sources), hardened.variant())?
                .0,
        ];
        let runs = timing::race(&mut contenders, self.runs)?;
        let (release, ours) = (("release", &runs[0]), ("hardened", &runs[1]));
        let (agreement, words) = self.agreement(
            ours,
            release,
            "a debug check may have failed; `run --hardened` shows which",
        );
        let overhead = findings::overhead(release.1, ours.1, limit);
        ui::print(&format!(
            "{}\n{overhead}\n{words}\n",
            findings::table(&[release, ours])
        ))?;
        Ok(agreement)
    }

    fn take_back_losses(&self, builder: &Builder) -> Result<()> {
        let (pruning, _) = Pruning::build(builder, &[], &[])?;
        let inventory = &builder.sources.inventory;
        let losses = losses::find(inventory, pruning.skips(), |check, others| {
            ui::status(
                "Trying",
                format_args!("`{}` with its checks", check.function),
            );
            let mut contenders = [
                self.contender(builder, pruning.variant()),
                (self.build(&builder.aside("fewer"), pruning.variant_with(others))?).0,
            ];
            let runs = timing::race(&mut contenders, self.runs)?;
            Ok(runs[0].over(&runs[1]))
        })?;
        if losses.is_empty() {
            ui::note("no skip is clearly a loss");
        } else {
            PruneFile::update(builder.workspace, |file| losses::take_back(file, &losses))?;
            ui::status("Took back", ui::count(losses.len(), "skip"));
        }
        Ok(())
    }

    fn compare_pruned(&self, builder: &Builder) -> Result<Agreement> {
        let last = LastReport::load(builder.workspace).ok();
        let is_of_this = |it: &LastReport| {
            it.sources == builder.sources.identity
                && it.report.command == builder.request.describe()
                && it.report.hardened.is_none()
        };
        let report = last.filter(is_of_this).map(|it| it.report);
        let (checked, built) = self.build(builder, Variant::Checked)?;
        let (pruning, _) = Pruning::build(builder, &[], &[])?;
        let mut contenders = vec![checked, self.contender(builder, pruning.variant())];
        let rungs = ladder::rungs(builder, &built, report.as_ref());
        for rung in &rungs {
            let builder = builder.asking(&rung.request);
            let builder = rung.stage.map_or(builder, |name| builder.aside(name));
            contenders.push(self.build(&builder, Variant::Unchecked(&rung.spared))?.0);
        }
        if let Some(bare) = rungs.last().filter(|it| it.stage.is_some()) {
            let release = builder.asking(&bare.request).aside("release");
            contenders.push(self.build(&release, Variant::Checked)?.0);
        }

        let runs = timing::race(&mut contenders, self.runs)?;
        let (checked, pruned) = (("checked", &runs[0]), ("pruned", &runs[1]));
        let ladder: Vec<Named> = rungs
            .iter()
            .map(|it| it.lacks.as_str())
            .zip(&runs[2..])
            .collect();
        let unchecked = rungs
            .iter()
            .position(|it| it.stage.is_none())
            .expect("one is plain");
        let unchecked = ("unchecked", ladder[unchecked].1);
        let release: Option<&Runs> = runs.get(2 + rungs.len());
        let builds = [checked, pruned, unchecked]
            .into_iter()
            .chain(release.map(|it| ("release", it)));
        let (agreement, words) = self.agreement(pruned, checked, "this is a bug: please report it");
        let parts = [
            findings::table(&Vec::from_iter(builds)),
            findings::breakdown(checked.1, &ladder, release),
            findings::saving(checked.1, pruned.1, unchecked.1),
            findings::prediction(
                checked.1.over(pruned.1),
                report.as_ref().map(findings::predicted_saving),
            ),
            words,
        ];
        ui::print(&(parts.join("\n") + "\n"))?;
        Ok(agreement)
    }

    fn agreement(&self, (name, runs): Named, model: Named, if_not: &str) -> (Agreement, String) {
        let agreement = Agreement::of(runs, model.1, self.test.is_none() && self.bench.is_none());
        let mut words = agreement.describe(name, model);
        if agreement == Agreement::Differs {
            words += &format!("\nUnless the program prints its own path or its timings, {if_not}.");
        }
        (agreement, words)
    }

    fn build(&self, builder: &Builder, variant: Variant) -> Result<(Contender, Built)> {
        let built = builder.build(variant, &[], &[])?;
        Ok((self.contender(builder, variant), built))
    }

    /// A benchmark harness would fill a fixed time, unless it is run as a test.
    fn contender(&self, builder: &Builder, variant: Variant) -> Contender {
        let (launch, rehearsal) = match builder.request.command {
            CargoCommand::Build => ("run", &["build"][..]),
            CargoCommand::Test | CargoCommand::Bench => ("test", &["test", "--no-run"][..]),
        };
        let mut contender = Contender {
            launch: builder.cargo(variant, launch),
            rehearsal: builder.cargo(variant, rehearsal[0]),
        };
        contender.launch.args(["--quiet", "--"]).args(&self.args);
        contender.rehearsal.args(&rehearsal[1..]).arg("--quiet");
        contender
    }
}
