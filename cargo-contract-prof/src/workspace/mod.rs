//! The user's workspace, as cargo describes it.

pub mod configuration;
mod dependencies;
pub mod dependency_file;
pub mod flags;
pub mod graph;
pub mod request;
mod selection;
pub mod settings;
pub mod sources;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use cargo_metadata::{Metadata, MetadataCommand, Package, TargetKind as CargoKind};
use contract_prof_instrument::{Dependency, Target, TargetKind};

use crate::build::stage::Stage;
use crate::digest::Digest;
use crate::files::{self, Lock};
use crate::process;
use flags::{WorkspaceFlags, options};
use graph::Graph;
use request::Request;
use settings::Settings;

/// A cargo workspace.
#[derive(Debug)]
pub struct Workspace {
    /// How the user wants cargo to be called.
    pub flags: WorkspaceFlags,
    /// The members, without their dependencies.
    pub metadata: Metadata,
    /// What the manifests ask of us.
    pub settings: Settings,
    /// `target/contract-prof`: all that we write, apart from the prune report.
    pub scratch: PathBuf,
    /// Whether the command will begin again if it fails with
    /// [`SourcesChanged`](crate::build::SourcesChanged).
    pub may_restart: bool,
    target: PathBuf,
    /// By request.
    graphs: Mutex<BTreeMap<Digest, Arc<Graph>>>,
}

/// The cargo that started us, or else the one on the path.
pub fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
}

/// The flag that gives one of cargo's settings a path.
pub fn setting(key: &str, path: &Path) -> String {
    format!("--config={key}={}", serde_json::json!(path))
}

/// A target's root file, spelled as the wrapper records it.
pub fn root_file(target: &cargo_metadata::Target) -> PathBuf {
    files::normalize(target.src_path.as_ref())
}

impl Workspace {
    /// Asks cargo about the workspace around the current folder, or at `--manifest-path`.
    pub fn open(flags: WorkspaceFlags, may_restart: bool) -> Result<Workspace> {
        let manifest = flags.manifest_path.iter().map(|path| path.display());
        let described = process::output(
            cargo()
                .args(["metadata", "--no-deps", "--format-version=1"])
                .args(options("--manifest-path", manifest))
                .args(options("--config", &flags.config))
                .args(flags.restrictions()),
        )?;
        let metadata = MetadataCommand::parse(described).context("cannot read cargo's metadata")?;
        let target = match &flags.target_dir {
            Some(folder) => files::normalize(&std::path::absolute(folder)?),
            None => metadata.target_directory.clone().into(),
        };
        Ok(Workspace {
            graphs: Mutex::default(),
            settings: Settings::read(&metadata)?,
            scratch: scratch_folder(&target, metadata.workspace_root.as_std_path()),
            metadata,
            flags,
            may_restart,
            target,
        })
    }

    /// What cargo will compile for a request. It is worked out once in a command.
    pub fn graph(&self, request: &Request) -> Arc<Graph> {
        let mut graphs = self.graphs.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = graphs.entry(Digest::of(request));
        entry
            .or_insert_with(|| Graph::of(self, request).into())
            .clone()
    }

    /// The folder of the root manifest.
    pub fn root(&self) -> &Path {
        self.metadata.workspace_root.as_std_path()
    }

    /// The absolute path of a file that is named from the root.
    pub fn path_of(&self, file: &str) -> PathBuf {
        files::normalize(&self.root().join(file))
    }

    /// Keeps other runs of the command out of the scratch folder.
    pub fn lock(&self) -> Result<Lock> {
        self.claim_target()?;
        let lock = Lock::exclusive(&self.scratch)?;
        self.forget_other_place()?;
        Ok(lock)
    }

    /// The stages name files by their absolute paths. In a copy of the workspace, cargo would look at
    /// those of the original, and take a build for fresh that is not.
    fn forget_other_place(&self) -> Result<()> {
        let (path, place) = (self.scratch.join("place"), self.scratch.clone());
        if files::unseal(&path).as_ref() == Some(&place) {
            return Ok(());
        }
        Stage::remove_all(&self.scratch)?;
        files::seal(&path, &place)
    }

    /// Cargo tags a target folder only if it makes it, and refuses to clean one without a tag.
    fn claim_target(&self) -> Result<()> {
        const TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n";
        match self.target.exists() {
            true => Ok(()),
            false => files::write(&self.target.join("CACHEDIR.TAG"), TAG),
        }
    }

    /// A cargo command for a request, which writes only into `target`.
    pub fn cargo_for(&self, request: &Request, subcommand: &str, target: &Path) -> Command {
        let mut cargo = cargo();
        cargo
            .current_dir(self.root().join(&request.folder))
            .arg(subcommand)
            .args(request.arguments())
            .args(self.flags.restrictions())
            .args(options("--jobs", self.flags.jobs))
            .args(options("--target-dir", [target.display()]));
        if self.has_build_folder() {
            cargo.arg(setting("build.build-dir", target));
        }
        cargo
    }

    /// Whether cargo is told to keep its intermediate files apart from the target folder.
    pub fn has_build_folder(&self) -> bool {
        let folder = self.metadata.build_directory.as_ref();
        folder.is_some_and(|it| *it != self.metadata.target_directory)
    }

    /// The name and version of each package in the lock file, if that can be read.
    pub fn locked_packages(&self) -> Option<BTreeSet<(String, String)>> {
        #[derive(serde::Deserialize)]
        struct LockFile {
            package: Vec<Locked>,
        }
        #[derive(serde::Deserialize)]
        struct Locked {
            name: String,
            version: String,
        }
        let text = files::read(&self.root().join("Cargo.lock")).ok()?;
        let packages = toml::from_str::<LockFile>(&text).ok()?.package.into_iter();
        Some(packages.map(|it| (it.name, it.version)).collect())
    }

    /// The member in whose folder a file of the workspace lies.
    pub fn owner_of(&self, file: &str) -> Option<&Package> {
        self.path_of(file).ancestors().find_map(|folder| {
            let mut members = self.metadata.packages.iter();
            members.find(|it| it.manifest_path.parent().is_some_and(|own| own == folder))
        })
    }

    /// The member of that name.
    pub fn member(&self, name: &str) -> Option<&Package> {
        self.metadata.packages.iter().find(|it| it.name == name)
    }

    /// Every target of every member, apart from build scripts.
    pub fn cargo_targets(&self) -> impl Iterator<Item = (&Package, &cargo_metadata::Target)> {
        let members = self.metadata.packages.iter();
        members
            .flat_map(|package| package.targets.iter().map(move |target| (package, target)))
            .filter(|(_, target)| !target.is_custom_build())
    }

    /// The root files of those targets.
    pub fn root_files(&self) -> BTreeSet<PathBuf> {
        self.cargo_targets().map(|(_, it)| root_file(it)).collect()
    }

    /// The same targets, as discovery wants them.
    pub fn targets(&self) -> Vec<Target> {
        let describe = |(package, target): (&Package, &cargo_metadata::Target)| Target {
            package: package.name.to_string(),
            name: target.name.replace('-', "_"),
            root: target.src_path.clone().into(),
            edition: edition_of(target),
            kind: kind_of(target),
            dependencies: (package.dependencies.iter())
                .map(|dependency| Dependency {
                    name: self.crate_name(dependency).replace('-', "_"),
                    package: dependency.name.clone(),
                })
                .collect(),
        };
        self.cargo_targets().map(describe).collect()
    }

    fn crate_name<'a>(&'a self, dependency: &'a cargo_metadata::Dependency) -> &'a String {
        let library = self.member(&dependency.name).and_then(|package| {
            let mut targets = package.targets.iter();
            targets.find(|it| is_library(it))
        });
        (dependency.rename.as_ref())
            .or(library.map(|library| &library.name))
            .unwrap_or(&dependency.name)
    }
}

/// Workspaces that share a target folder each get a folder of their own in it.
fn scratch_folder(target: &Path, root: &Path) -> PathBuf {
    let shared = target.join("contract-prof");
    match target.starts_with(root) {
        true => shared,
        false => shared.join(format!("{:.12}", Digest::of(&root))),
    }
}

/// Whether `--lib` selects a target.
pub fn is_library(target: &cargo_metadata::Target) -> bool {
    matches!(kind_of(target), TargetKind::Library | TargetKind::ProcMacro)
}

fn edition_of(target: &cargo_metadata::Target) -> u16 {
    target.edition.as_str().parse().unwrap_or(u16::MAX)
}

fn kind_of(target: &cargo_metadata::Target) -> TargetKind {
    match target.kind.first() {
        Some(CargoKind::ProcMacro) => TargetKind::ProcMacro,
        Some(CargoKind::Test) => TargetKind::Test,
        Some(CargoKind::Bin | CargoKind::Example | CargoKind::Bench | CargoKind::CustomBuild) => {
            TargetKind::Program
        }
        _ => TargetKind::Library,
    }
}
