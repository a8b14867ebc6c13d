//! `compare`: times one program built three ways, with no probes.

mod findings;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;

use crate::build::{Builder, Variant};
use crate::cli::cargo_flags::{BuildFlags, ProgramFlags};
use crate::exit::Exit;
use crate::process::Running;
use crate::runs::LastReport;
use crate::solve::pruning::Pruning;
use crate::ui;
use crate::workspace::Workspace;
use crate::workspace::request::Request;
use crate::workspace::sources::Sources;
use findings::{Agreement, Comparison, Sample};

const EXAMPLES: &str = "\
The program is run many times, with no input, and its output is not shown.

Examples:
  cargo contract-prof compare --runs 20 -- input.txt";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Arguments for the program
    #[arg(trailing_var_arg = true)]
    args: Vec<OsString>,
    /// How often to run each build
    #[arg(long, value_name = "N", default_value_t = 7, value_parser = clap::value_parser!(u32).range(2..))]
    runs: u32,
    #[command(flatten)]
    program: ProgramFlags,
    #[command(flatten)]
    build: BuildFlags,
}

impl Arguments {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let request = Request::for_program(workspace, &self.build, &self.program)?;
        let (_lock, sources) = Sources::locked(workspace, &[&request])?;
        let builder = Builder::new(workspace, &sources, &request);
        let built = [
            builder.build(Variant::Checked, &[], &[])?,
            Pruning::build(&builder, &[], &[])?.1,
            builder.build(Variant::Unchecked, &[], &[])?,
        ];
        let programs: Vec<(PathBuf, PathBuf)> =
            built.iter().map(|it| it.program()).collect::<Result<_>>()?;

        // In turns, so that a change in the machine's load hits all three alike.
        let bar = ui::progress("Timing", Some(self.runs as usize * programs.len()));
        let mut samples: [Vec<Sample>; 3] = Default::default();
        for _ in 0..self.runs {
            for ((program, package), samples) in programs.iter().zip(&mut samples) {
                samples.push(self.sample(program, package)?);
                bar.inc(1);
            }
        }
        drop(bar);
        let last = LastReport::load(workspace).ok();
        let last = last
            .filter(|it| it.sources == sources.identity && it.report.command == request.describe());
        let comparison = Comparison::new(samples, last.as_ref().map(|it| &it.report));
        ui::print(&comparison.to_string())?;
        Ok(match comparison.agreement() {
            Agreement::Differs => Exit::GateFailed,
            _ => Exit::Success,
        })
    }

    fn sample(&self, program: &Path, package: &Path) -> Result<Sample> {
        let mut command = Command::new(program);
        command.args(&self.args).env("CARGO_MANIFEST_DIR", package);
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let before = time_of_children()?;
        let mut running = Running::start(&mut command)?;
        let output = blake3::Hasher::new()
            .update_reader(running.stdout())?
            .finalize();
        let status = running.wait()?;
        Ok(Sample {
            time: time_of_children()? - before,
            output,
            status,
        })
    }
}

/// The processor time of all children that have ended.
fn time_of_children() -> Result<Duration> {
    // SAFETY: zeroes are a valid `rusage`, and the call only writes to it.
    let (result, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage), usage)
    };
    ensure!(result == 0, std::io::Error::last_os_error());
    let duration = |it: libc::timeval| Duration::new(it.tv_sec as u64, it.tv_usec as u32 * 1000);
    Ok(duration(usage.ru_utime) + duration(usage.ru_stime))
}
