//! One build that cargo is asked for. Every flavour of it is the same cargo command.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use cargo_metadata::Package;
use serde::{Deserialize, Serialize};

use super::Workspace;
use super::flags::{BuildFlags, MemberFlags, ProgramFlags, options, switches};
use super::selection::{only_binary, selects_any};
use crate::formats::prune::{CargoCommand, Configuration, PrunedBuild};

/// What to build. It can be stored, and built again from any folder.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    /// The cargo command.
    pub command: CargoCommand,
    /// The profile, packages, features and target.
    pub configuration: Configuration,
    /// The flags that select targets.
    pub targets: BTreeSet<String>,
    /// Where cargo runs, from the workspace root. It decides which configuration files are read.
    pub folder: PathBuf,
    /// The flags that select packages and configure cargo, as the user gave them.
    context: Vec<String>,
}

impl Request {
    /// What the command line selects.
    pub fn new(
        workspace: &Workspace,
        command: CargoCommand,
        build: &BuildFlags,
        members: &MemberFlags,
        targets: BTreeSet<String>,
    ) -> Result<Request> {
        let profile = match (&build.profile, build.release) {
            (Some(profile), _) => profile,
            (None, true) => "release",
            (None, false) => command.default_profile(),
        };
        let features = build
            .features
            .iter()
            .flat_map(|list| list.split([',', ' ']));
        let packages = workspace.selected(&build.package, members)?;
        let configuration = Configuration {
            profile: profile.to_owned(),
            packages: packages.iter().map(|it| it.name.to_string()).collect(),
            features: features
                .filter(|it| !it.is_empty())
                .map(From::from)
                .collect(),
            all_features: build.all_features,
            no_default_features: build.no_default_features,
            target: build.target.clone(),
        };
        let manifest = workspace.flags.manifest_path.iter().map(|it| it.display());
        let named = packages
            .iter()
            .filter(|_| !(build.package.is_empty() || members.workspace));
        let selection = options("--manifest-path", manifest)
            .chain(options("--package", named.map(|it| &it.id)))
            .chain(switches([("--workspace", members.workspace)]))
            .chain(options("--exclude", &members.exclude));
        Request::with_selection(workspace, command, configuration, targets, selection)
    }

    /// The one program that the command line selects, by the rules of `cargo run`.
    pub fn for_program(
        workspace: &Workspace,
        build: &BuildFlags,
        program: &ProgramFlags,
    ) -> Result<Request> {
        let members = MemberFlags::default();
        let target = match (&program.bin, &program.example) {
            (Some(name), _) => format!("--bin={name}"),
            (_, Some(name)) => format!("--example={name}"),
            _ => format!(
                "--bin={}",
                only_binary(&workspace.selected(&build.package, &members)?)?
            ),
        };
        Request::new(
            workspace,
            CargoCommand::Build,
            build,
            &members,
            [target].into(),
        )
    }

    /// The build that stored decisions were made for, less the packages and targets that are gone.
    pub fn for_stored(workspace: &Workspace, stored: &PrunedBuild) -> Result<Request> {
        let names = stored.configuration.packages.iter();
        let packages: Vec<&Package> = names.filter_map(|name| workspace.member(name)).collect();
        let selection: Vec<String> = match packages[..] {
            [only] => vec![format!("--manifest-path={}", only.manifest_path)],
            _ => options(
                "--manifest-path",
                [workspace.root().join("Cargo.toml").display()],
            )
            .chain(options("--package", packages.iter().map(|it| &it.id)))
            .collect(),
        };
        let all = || packages.iter().flat_map(|package| &package.targets);
        let mut targets = stored.targets.clone();
        targets.retain(|flag| selects_any(flag, all()));
        let configuration = stored.configuration.clone();
        Request::with_selection(workspace, stored.command, configuration, targets, selection)
    }

    fn with_selection(
        workspace: &Workspace,
        command: CargoCommand,
        configuration: Configuration,
        targets: BTreeSet<String>,
        selection: impl IntoIterator<Item = String>,
    ) -> Result<Request> {
        let (flags, here) = (&workspace.flags, std::env::current_dir()?);
        let context = (selection.into_iter())
            .chain(options("--config", &flags.config))
            .chain(switches([(
                "--ignore-rust-version",
                flags.ignore_rust_version,
            )]));
        Ok(Request {
            command,
            configuration,
            targets,
            folder: here
                .strip_prefix(workspace.root())
                .unwrap_or(&here)
                .to_owned(),
            context: context.collect(),
        })
    }

    /// The arguments that follow cargo's subcommand.
    pub fn arguments(&self) -> impl Iterator<Item = String> {
        let profile = format!("--profile={}", self.configuration.profile);
        (self.context.iter().chain(&self.targets).cloned())
            .chain([profile])
            .chain(self.configuration.feature_and_target_flags())
    }

    /// The same, with one more `--config`.
    pub fn with_config(mut self, setting: &str) -> Request {
        self.context.extend(options("--config", [setting]));
        self
    }

    /// The value of each `--config`.
    pub fn settings(&self) -> impl Iterator<Item = &str> {
        self.context
            .iter()
            .filter_map(|it| it.strip_prefix("--config="))
    }

    /// The folder that cargo keeps the profile's outputs in.
    pub fn profile_folder(&self) -> &str {
        match self.configuration.profile.as_str() {
            "dev" | "test" => "debug",
            "bench" => "release",
            other => other,
        }
    }

    /// Whether rustdoc, which calls no wrapper, may build programs from the libraries.
    pub fn may_run_doctests(&self) -> bool {
        self.command == CargoCommand::Test && self.targets.is_empty()
    }

    /// Whether decisions stored for that build were made for this one, whichever targets it had.
    pub fn is_home_of(&self, stored: &PrunedBuild) -> bool {
        let (ours, theirs) = (&self.configuration, &stored.configuration);
        self.command == stored.command
            && ours.profile == theirs.profile
            && (ours.feature_and_target_flags()).eq(theirs.feature_and_target_flags())
    }

    /// The subcommand that runs this build, which is the same for cargo and for us.
    pub fn verb(&self) -> &'static str {
        match self.command {
            CargoCommand::Build => "run",
            other => other.name(),
        }
    }

    /// Our subcommand that profiles this build, with its flags.
    pub fn describe(&self) -> String {
        let (command, configuration) = (self.command, &self.configuration);
        let profile = Some(&configuration.profile).filter(|it| *it != command.default_profile());
        let words: Vec<String> = [self.verb().to_owned()]
            .into_iter()
            .chain(self.targets.iter().cloned())
            .chain(options("--profile", profile))
            .chain(configuration.feature_and_target_flags())
            .map(|word| word.replacen('=', " ", 1))
            .collect();
        words.join(" ")
    }
}

impl Configuration {
    fn feature_and_target_flags(&self) -> impl Iterator<Item = String> {
        options("--features", &self.features)
            .chain(switches([
                ("--all-features", self.all_features),
                ("--no-default-features", self.no_default_features),
            ]))
            .chain(options("--target", &self.target))
    }
}
