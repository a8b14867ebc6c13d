//! Cargo's own flags, spelled as cargo spells them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Workspace;
use super::request::Request;
use crate::formats::prune::CargoCommand;

/// Where the workspace is, and how cargo may treat it. Every subcommand takes these.
#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Workspace options")]
pub struct WorkspaceFlags {
    /// Path to Cargo.toml
    #[arg(long, global = true, value_name = "PATH")]
    pub manifest_path: Option<PathBuf>,
    /// Directory for all generated artifacts
    #[arg(long, global = true, value_name = "DIRECTORY")]
    pub target_dir: Option<PathBuf>,
    /// Override a value of cargo's configuration
    #[arg(long, global = true, value_name = "KEY=VALUE|PATH")]
    pub config: Vec<String>,
    /// Ignore `rust-version` in packages
    #[arg(long, global = true)]
    pub ignore_rust_version: bool,
    /// Number of parallel jobs, for cargo and the solver [default: the number of cores]
    #[arg(
        short,
        long,
        global = true,
        value_name = "N",
        allow_negative_numbers = true,
        value_parser = parse_jobs
    )]
    pub jobs: Option<Jobs>,
    /// Assert that Cargo.lock will remain unchanged
    #[arg(long, global = true)]
    pub locked: bool,
    /// Run without accessing the network
    #[arg(long, global = true)]
    pub offline: bool,
    /// Equivalent to both --locked and --offline
    #[arg(long, global = true)]
    pub frozen: bool,
}

/// A value of `--jobs`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Jobs {
    /// One for each core, whatever cargo's configuration says.
    Default,
    /// A negative number counts down from that.
    Count(isize),
}

fn parse_jobs(text: &str) -> Result<Jobs, std::num::ParseIntError> {
    match text {
        "default" => Ok(Jobs::Default),
        _ => text.parse().map(Jobs::Count),
    }
}

impl std::fmt::Display for Jobs {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Jobs::Default => f.write_str("default"),
            Jobs::Count(count) => count.fmt(f),
        }
    }
}

/// Which program the sources are built into.
#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Build selection")]
pub struct BuildFlags {
    /// Package to select
    #[arg(short, long, value_name = "SPEC")]
    pub package: Vec<String>,
    /// Space or comma separated list of features to activate
    #[arg(short = 'F', long)]
    pub features: Vec<String>,
    /// Activate all available features
    #[arg(long)]
    pub all_features: bool,
    /// Do not activate the `default` feature
    #[arg(long)]
    pub no_default_features: bool,
    /// Use the release profile (the default, except for `test` and `bench`)
    #[arg(short, long, conflicts_with = "profile")]
    pub release: bool,
    /// Use this profile
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,
    /// Build for this target triple
    #[arg(long, value_name = "TRIPLE")]
    pub target: Option<String>,
}

impl BuildFlags {
    /// The same, with this profile unless they name one.
    pub fn or_profile(&self, profile: &str) -> BuildFlags {
        let mut flags = self.clone();
        if !self.release {
            flags.profile.get_or_insert(profile.to_owned());
        }
        flags
    }
}

/// The one program that `run`, `compare` and `harden` start.
#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Build selection")]
pub struct ProgramFlags {
    /// Name of the binary to run
    #[arg(long, value_name = "NAME", conflicts_with = "example")]
    pub bin: Option<String>,
    /// Name of the example to run
    #[arg(long, value_name = "NAME")]
    pub example: Option<String>,
}

/// Any number of packages.
#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Build selection")]
pub struct MemberFlags {
    /// Select all packages in the workspace
    #[arg(long, alias = "all")]
    pub workspace: bool,
    /// Leave out a package
    #[arg(long, value_name = "SPEC", requires = "workspace")]
    pub exclude: Vec<String>,
}

/// Any number of targets.
#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Build selection")]
struct TargetFlags {
    #[command(flatten)]
    members: MemberFlags,
    /// Only the library
    #[arg(long)]
    lib: bool,
    /// Only this binary
    #[arg(long, value_name = "NAME")]
    bin: Vec<String>,
    /// All binaries
    #[arg(long)]
    bins: bool,
    /// Only this example
    #[arg(long, value_name = "NAME")]
    example: Vec<String>,
    /// All examples
    #[arg(long)]
    examples: bool,
    /// Only this test target
    #[arg(long, value_name = "NAME")]
    test: Vec<String>,
    /// All targets that have `test = true`
    #[arg(long)]
    tests: bool,
    /// Only this benchmark target
    #[arg(long, value_name = "NAME")]
    bench: Vec<String>,
    /// All targets that have `bench = true`
    #[arg(long)]
    benches: bool,
    /// All targets
    #[arg(long)]
    all_targets: bool,
}

/// Any build.
#[derive(Args, Clone, Debug, Default, PartialEq)]
pub struct Selection {
    #[command(flatten)]
    build: BuildFlags,
    #[command(flatten)]
    targets: TargetFlags,
}

impl Selection {
    /// Whether the user gave any of its flags.
    pub fn is_given(&self) -> bool {
        *self != Selection::default()
    }

    /// The same, of the whole workspace unless it names packages.
    pub fn widened(&self) -> Selection {
        let mut selection = self.clone();
        selection.targets.members.workspace |= self.build.package.is_empty();
        selection
    }

    /// The same, with this profile unless it names one.
    pub fn or_profile(&self, profile: &str) -> Selection {
        Selection {
            build: self.build.or_profile(profile),
            ..self.clone()
        }
    }

    /// The build that it selects.
    pub fn request(&self, workspace: &Workspace, command: CargoCommand) -> Result<Request> {
        let targets = self.targets.to_arguments();
        Request::new(
            workspace,
            command,
            &self.build,
            &self.targets.members,
            targets,
        )
    }
}

/// Those of the switches that are on.
pub fn switches<const N: usize>(all: [(&str, bool); N]) -> impl Iterator<Item = String> {
    (all.into_iter().filter(|(_, on)| *on)).map(|(name, _)| name.to_owned())
}

/// `--name=value` for each value.
pub fn options<'a>(
    name: &'a str,
    values: impl IntoIterator<Item = impl std::fmt::Display> + 'a,
) -> impl Iterator<Item = String> + 'a {
    values
        .into_iter()
        .map(move |value| format!("{name}={value}"))
}

impl TargetFlags {
    /// The flags that select targets, for cargo.
    fn to_arguments(&self) -> BTreeSet<String> {
        switches([
            ("--lib", self.lib),
            ("--bins", self.bins),
            ("--examples", self.examples),
            ("--tests", self.tests),
            ("--benches", self.benches),
            ("--all-targets", self.all_targets),
        ])
        .chain(options("--bin", &self.bin))
        .chain(options("--example", &self.example))
        .chain(options("--test", &self.test))
        .chain(options("--bench", &self.bench))
        .collect()
    }
}

impl WorkspaceFlags {
    /// The flags that limit what cargo may change and fetch.
    pub fn restrictions(&self) -> impl Iterator<Item = String> {
        switches([
            ("--locked", self.locked),
            ("--offline", self.offline),
            ("--frozen", self.frozen),
        ])
    }

    /// The number of threads for our own work.
    pub fn threads(&self) -> usize {
        let cores = crate::parallel::cores();
        match self.jobs {
            Some(Jobs::Count(jobs @ 1..)) => jobs.unsigned_abs(),
            Some(Jobs::Count(fewer)) => cores.saturating_add_signed(fewer).max(1),
            Some(Jobs::Default) | None => cores,
        }
    }
}
