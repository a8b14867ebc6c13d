//! Builds the workspace through cargo, in any flavour, without touching the user's files or cache.

pub mod messages;
pub mod shadow;
pub mod stage;
mod staging;
pub mod toolchain;
mod variant;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use cargo_metadata::CrateType;

use crate::cli::cargo_flags::{options, switches};
use crate::exit::BuildFailed;
use crate::files;
use crate::formats::prune::CargoCommand;
use crate::profile::build::{Destination, FOLDER_VARIABLE};
use crate::ui;
use crate::workspace::request::Request;
use crate::workspace::sources::Sources;
use crate::workspace::{self, Workspace};
use messages::{Audience, Heard, MessageFormat};
use stage::{STAGE_VARIABLE, Stage, Unit};
use staging::Staged;
pub use variant::Variant;

/// Builds one request from one snapshot. The caller holds the workspace's lock.
#[derive(Clone, Copy, Debug)]
pub struct Builder<'a> {
    /// Where.
    pub workspace: &'a Workspace,
    /// From what.
    pub sources: &'a Sources,
    /// What.
    pub request: &'a Request,
}

/// The result of a build.
#[derive(Debug)]
pub struct Built {
    /// What cargo said.
    pub heard: Heard,
    /// The crates that the wrapper named: all for the prover, and otherwise those that fell back.
    pub units: Vec<Unit>,
    /// The files that were left as they are because they did not compile, with the error.
    pub broken: BTreeMap<String, String>,
}

impl<'a> Builder<'a> {
    /// For one request.
    pub fn new(workspace: &'a Workspace, sources: &'a Sources, request: &'a Request) -> Self {
        Builder {
            workspace,
            sources,
            request,
        }
    }

    /// Builds in the user's sight, and says what had to be left as it is.
    pub fn build(
        &self,
        variant: Variant,
        extra: &[String],
        formats: &[MessageFormat],
    ) -> Result<Built> {
        let built = self.attempt(variant, extra, Audience::User(formats))?;
        ui::print_data(&built.heard.json)?;
        anyhow::ensure!(built.heard.succeeded, BuildFailed);
        built.losses(variant).iter().for_each(ui::warn);
        Ok(built)
    }

    /// Builds, again and again while rewritten files turn out not to compile.
    pub fn attempt(&self, variant: Variant, extra: &[String], audience: Audience) -> Result<Built> {
        /// After this many rounds, a crate that fails is given up whole.
        const CAREFUL_ROUNDS: usize = 3;
        let stage = self.stage(variant);
        let mut staged = Staged::load(&stage, self, variant);
        // Build scripts and procedural macros may run probed code.
        let discarded = stage.folder.join("build-time-profiles");
        let mut round = 0;
        loop {
            staged.update(&stage, self, variant)?;
            self.lend_compiler_cache(variant)?;
            let mut cargo = self.cargo_build(variant);
            cargo.args(ui::cargo_verbosity_flag());
            cargo.args(extra).env(FOLDER_VARIABLE, &discarded);
            let heard = messages::listen(&mut cargo, audience)?;
            files::remove(&discarded)?;
            let records = heard.notices.iter().map(|name| stage.record(name));
            let units: Vec<Unit> = records.filter_map(|path| files::load(&path)).collect();
            round += 1;
            // A tool that trims `target` may have removed records, while cargo finds their crates fresh.
            let mut try_again = round == 1
                && (units.len() < heard.notices.len()
                    || units.iter().any(|it| stage.lacks_dump(it)));
            if try_again {
                files::remove(&stage.stamp())?;
            }
            for unit in units.iter().filter(|_| heard.succeeded) {
                try_again |= staged.blame(self, unit, round > CAREFUL_ROUNDS);
            }
            if !try_again {
                let broken = staged.broken();
                return Ok(Built {
                    heard,
                    units,
                    broken,
                });
            }
        }
    }

    /// Cargo remembers what rustc says about itself for one wrapper only. Stages share a build
    /// folder, so each has a copy of its own, which saves starting rustc three times in every build.
    fn lend_compiler_cache(&self, variant: Variant) -> Result<()> {
        const CACHE: &str = ".rustc_info.json";
        let (own, shared) = (self.stage(variant).folder, self.build_folder(variant));
        match own.exists() && shared.exists() {
            true => files::link(&own.join(CACHE), &shared.join(CACHE)),
            false => Ok(()),
        }
    }

    /// The cargo command that builds this request, and runs nothing.
    pub fn cargo_build(&self, variant: Variant) -> Command {
        let command = self.request.command;
        let mut cargo = self.cargo(variant, command.name());
        cargo.args(switches([("--no-run", command != CargoCommand::Build)]));
        cargo
    }

    /// A cargo command for this request, which finds the variant fresh once it has been built.
    pub fn cargo(&self, variant: Variant, subcommand: &str) -> Command {
        let (flags, stage) = (&self.workspace.flags, self.stage(variant));
        let shared = self.build_folder(variant);
        // Tests look for binaries beside their own executables, which stay in the build folder.
        let is_apart = self.request.command == CargoCommand::Build
            || matches!(variant, Variant::Marked { .. });
        let output = match is_apart {
            true => self.workspace.scratch.join(variant.name()),
            false => shared.clone(),
        };
        let setting =
            |key, path: PathBuf| format!("--config=build.{key}={}", serde_json::json!(path));
        let mut cargo = workspace::cargo();
        cargo
            .current_dir(self.workspace.root().join(&self.request.folder))
            .arg(subcommand)
            .args(self.request.arguments())
            .args(flags.restrictions())
            .args(options("--jobs", flags.jobs))
            .args(ui::cargo_color_flag())
            .args(options("--target-dir", [output.display()]))
            // As settings, these do not reach a cargo that the user's program starts.
            .arg(setting("build-dir", shared))
            .env_remove("CARGO_BUILD_BUILD_DIR");
        if !matches!(variant, Variant::Checked) {
            cargo
                .arg(setting("rustc-workspace-wrapper", stage.wrapper()))
                .env_remove("RUSTC_WORKSPACE_WRAPPER")
                .env(STAGE_VARIABLE, stage.name());
        }
        let (folder, sources) = (&self.raw_profiles(), self.sources.fingerprint.as_str());
        cargo.envs(match variant {
            Variant::Profiled => Some(Destination::Here { folder }.variable()),
            Variant::Probed => Some(Destination::Elsewhere { sources }.variable()),
            _ => None,
        });
        cargo
    }

    /// The variant's stage.
    pub fn stage(&self, variant: Variant) -> Stage {
        Stage {
            folder: self.workspace.scratch.join("stages").join(variant.name()),
        }
    }

    /// Where a [`Variant::Profiled`] program writes, unless its environment says otherwise.
    pub fn raw_profiles(&self) -> PathBuf {
        self.workspace.scratch.join("raw/default")
    }

    /// The source files of the crates that a build is made of, less the excluded ones. If a
    /// record has been lost, any file may be among them.
    pub fn files_of(&self, variant: Variant, built: &Built) -> BTreeSet<String> {
        let artifacts = built.heard.artifacts.iter();
        let mut wanted: BTreeSet<(PathBuf, bool)> = artifacts
            .map(|it| (workspace::root_file(&it.target), it.profile.test))
            .collect();
        let units = self.stage(variant).units();
        let newest = units.filter(|it| wanted.remove(&(it.root.clone(), it.is_test)));
        let paths = newest.flat_map(|unit| unit.files).collect();
        let members = self.workspace.root_files();
        match wanted
            .iter()
            .any(|(unrecorded, _)| members.contains(unrecorded))
        {
            true => self.sources.included(self.workspace),
            false => self.sources.among(self.workspace, &paths),
        }
    }

    /// Cargo puts no hash in the name of a dynamic library, so flavours cannot share a folder there.
    fn build_folder(&self, variant: Variant) -> PathBuf {
        let mut types = self
            .workspace
            .cargo_targets()
            .flat_map(|(_, it)| &it.crate_types);
        match types.any(|it| matches!(it, CrateType::DyLib | CrateType::CDyLib)) {
            true => self.stage(variant).folder.join("build"),
            false => self.workspace.scratch.join("build"),
        }
    }

    fn texts(&self) -> BTreeMap<&'a str, &'a str> {
        self.sources.inventory.files().collect()
    }
}

impl Built {
    /// What was not rewritten and why, one sentence each.
    fn losses(&self, variant: Variant) -> BTreeSet<String> {
        let loss = variant.loss();
        let files = (self.broken.iter()).map(|(file, why)| format!("{file} {loss}: {why}"));
        let crates = self.units.iter().filter_map(|unit| {
            let why = &unit.fallback.as_ref()?.reason;
            Some(format!("the crate `{}` {loss}: {why}", unit.name))
        });
        files.chain(crates).collect()
    }

    /// The files that some crate compiled as the user wrote them, each with the reason.
    pub fn left_alone(&self, builder: &Builder) -> BTreeMap<String, String> {
        let mut reasons = self.broken.clone();
        for unit in &self.units {
            if let Some(fallback) = &unit.fallback {
                let files = builder.sources.among(builder.workspace, &unit.files);
                reasons.extend(files.into_iter().map(|it| (it, fallback.reason.clone())));
            }
        }
        reasons
    }

    /// The executables of binaries, examples, tests and benchmarks.
    pub fn executables(&self) -> Vec<PathBuf> {
        let artifacts = self.heard.artifacts.iter();
        artifacts
            .filter_map(|it| Some(it.executable.clone()?.into()))
            .collect()
    }

    /// For a request for one program, its executable and its package's folder.
    pub fn program(&self) -> Result<(PathBuf, PathBuf)> {
        let program = self.heard.artifacts.iter().find_map(|artifact| {
            let package = artifact.manifest_path.parent()?;
            Some((artifact.executable.clone()?.into(), package.into()))
        });
        program.context("that target is not a program")
    }
}
