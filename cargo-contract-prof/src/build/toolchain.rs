//! What must be compiled with the user's own rustc: the support crates, the probes and the
//! prover's models. Each is built once for each user, and shared by all workspaces.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use cargo_metadata::Message;
use contract_prof_instrument::support::{self, SupportCrate};
use contract_prof_prover::{CrateDump, MODELS_CRATE, MODELS_SOURCE};

use crate::digest::Digest;
use crate::files::{self, Lock};
use crate::profile::build as probes;
use crate::{process, ui, workspace};

/// Names the folder that holds the per-user cache.
const CACHE_VARIABLE: &str = "CONTRACT_PROF_CACHE";

/// One compiler, for one target.
#[derive(Debug)]
pub struct Toolchain {
    rustc: PathBuf,
    version: String,
    host: String,
    /// The target triple.
    pub target: String,
}

/// Compiled crates, by name.
pub type Libraries = BTreeMap<String, PathBuf>;

/// The folder of the per-user cache.
pub fn cache_folder() -> Result<PathBuf> {
    let variable = |name| {
        std::env::var_os(name)
            .map(PathBuf::from)
            .filter(|it| it.is_absolute())
    };
    let caches = variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    (variable(CACHE_VARIABLE).or(caches))
        .map(|caches| caches.join("contract-prof"))
        .with_context(|| format!("there is no home folder; set {CACHE_VARIABLE} to a folder"))
}

impl Toolchain {
    /// Asks a compiler for its version. With no target, it builds for the host.
    pub fn new(rustc: &Path, target: Option<&str>) -> Result<Toolchain> {
        let version = process::output(Command::new(rustc).arg("-vV"))?;
        let host = version.lines().find_map(|line| line.strip_prefix("host: "));
        let host = host.context("`rustc -vV` names no host")?.to_owned();
        Ok(Toolchain {
            rustc: rustc.to_owned(),
            target: target.unwrap_or(&host).to_owned(),
            host,
            version,
        })
    }

    /// The crates that all rewritten code links to.
    pub fn support(&self) -> Result<Libraries> {
        let compiled = [support::LIBRARY, support::MACROS].map(|source| self.compile(source));
        compiled.into_iter().collect()
    }

    /// One of them, or the crate that harnesses need.
    pub fn compile(&self, source: SupportCrate) -> Result<(String, PathBuf)> {
        let (target, flags, extension) = match source.crate_type {
            "proc-macro" => {
                let flags = ["--extern=proc_macro", "-Cprefer-dynamic"];
                (&self.host, flags, std::env::consts::DLL_EXTENSION)
            }
            _ => (
                &self.target,
                ["-Cembed-bitcode=yes", "-Cdebuginfo=0"],
                "rlib",
            ),
        };
        let tag = Digest::of(&(&self.version, target, source.files));
        let file = format!("lib{}-{tag:.16}.{extension}", source.name);
        let folder = cached(source.name, &tag, |folder| {
            write_all(folder, source.files)?;
            let mut rustc = self.rustc(folder, source.name, target);
            rustc.args([
                source.files[0].0,
                "--edition",
                support::EDITION,
                "-O",
                "-o",
                &file,
            ]);
            process::output(rustc.args(["--crate-type", source.crate_type]).args(flags)).map(drop)
        })?;
        Ok((source.name.to_owned(), folder.join(file)))
    }

    /// The probes, and the crates that they depend on.
    pub fn probes(&self, offline: bool) -> Result<Libraries> {
        let tag = Digest::of(&(&self.version, &self.target, probes::FILES));
        let folder = cached(probes::CRATE, &tag, |folder| {
            let libraries = self.build_probes(folder, offline)?;
            files::save(&folder.join("libraries.json"), &libraries)
        })?;
        let names: Libraries = serde_json::from_str(&files::read(&folder.join("libraries.json"))?)?;
        Ok((names
            .into_iter()
            .map(|(name, file)| (name, folder.join(file))))
        .collect())
    }

    fn build_probes(&self, folder: &Path, offline: bool) -> Result<Libraries> {
        // One package for each compiler, so that a new version of ours reuses the dependencies.
        let package = folder.with_file_name(format!("cargo-{:.16}", Digest::of(&self.version)));
        let _lock = Lock::exclusive(&package)?;
        write_all(&package, probes::FILES)?;
        let build = |flags: &[&str]| process::output(self.cargo_build(&package).args(flags));
        let messages = match build(&["--offline"]) {
            Err(_) if !offline => build(&[]),
            built => built,
        }
        .context("the probes need `tracing` and the standard library, and the network once")?;
        let mut libraries = Libraries::new();
        for message in Message::parse_stream(messages.as_bytes()) {
            let Message::CompilerArtifact(artifact) = message? else {
                continue;
            };
            for rlib in (artifact.filenames.iter()).filter(|it| it.extension() == Some("rlib")) {
                let stem = rlib.file_stem().unwrap_or_default();
                let file = format!("{stem}-{:.16}.rlib", Digest::of(&folder));
                std::fs::copy(rlib, folder.join(&file))?;
                libraries.insert(artifact.target.name.clone(), file.into());
            }
        }
        Ok(libraries)
    }

    /// A build that none of the user's settings for their own crates reach.
    fn cargo_build(&self, package: &Path) -> Command {
        let mut cargo = workspace::cargo();
        for (name, _) in std::env::vars_os() {
            let text = name.to_string_lossy();
            if text.starts_with("CARGO_PROFILE_") || text.starts_with("CARGO_BUILD_") {
                cargo.env_remove(&name);
            }
        }
        cargo
            .current_dir(package)
            .args([
                "build",
                "--release",
                "--message-format=json-render-diagnostics",
            ])
            .args(["--target-dir=target", "--target", &self.target])
            .args([
                r#"--config=profile.release.panic="unwind""#,
                "--config=profile.release.lto=false",
            ])
            .env("RUSTC", &self.rustc)
            .env("RUSTC_WORKSPACE_WRAPPER", "")
            .env("CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS", "fallback")
            .env(
                "CARGO_ENCODED_RUSTFLAGS",
                probes::RUNTIME_RUSTFLAGS.join("\x1f"),
            );
        cargo
    }

    /// The prover's models of the standard library.
    pub fn models(&self) -> Result<CrateDump> {
        let flags = [CrateDump::MIR_FLAGS, CrateDump::EXPANDED_FLAGS];
        let tag = Digest::of(&(&self.version, &self.target, MODELS_SOURCE, flags));
        let folder = cached(MODELS_CRATE, &tag, |folder| {
            files::write(&folder.join("lib.rs"), MODELS_SOURCE)?;
            let dump = |flags: &[&str], output: &[&str]| {
                let mut rustc = self.rustc(folder, MODELS_CRATE, &self.target);
                rustc.args(["lib.rs", "--edition=2024", "--crate-type=rlib"]);
                rustc.args(["-Coverflow-checks=off", "-Cdebug-assertions=off"]);
                process::output(rustc.env("RUSTC_BOOTSTRAP", "1").args(flags).args(output))
            };
            dump(
                CrateDump::MIR_FLAGS,
                &["-Zno-codegen", "--emit=mir=models.mir"],
            )?;
            files::write(
                &folder.join("models.rs"),
                dump(CrateDump::EXPANDED_FLAGS, &[])?,
            )
        })?;
        let read = |name| files::read(&folder.join(name));
        Ok(CrateDump::library(
            MODELS_CRATE,
            read("models.mir")?,
            read("models.rs")?,
        ))
    }

    fn rustc(&self, folder: &Path, name: &str, target: &str) -> Command {
        let mut rustc = Command::new(&self.rustc);
        rustc.current_dir(folder).arg("--cap-lints=allow");
        rustc.args(["--crate-name", name, "--target", target]);
        rustc
    }
}

/// The folder that `make` has filled, now or in an earlier run.
fn cached(name: &str, tag: &Digest, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let folder = cache_folder()?.join(format!("{name}-{tag:.16}"));
    let ready = folder.join("ready");
    if !ready.exists() {
        let _lock = Lock::exclusive(&folder).with_context(|| {
            format!("the cache is not usable; set {CACHE_VARIABLE} to a folder")
        })?;
        if !ready.exists() {
            ui::status(
                "Preparing",
                format_args!("{name} (once for each toolchain)"),
            );
            make(&folder).with_context(|| format!("cannot build `{name}`"))?;
            files::write(&ready, "")?;
        }
    }
    Ok(folder)
}

fn write_all(folder: &Path, sources: &[(&str, &str)]) -> Result<()> {
    (sources.iter()).try_for_each(|(name, text)| files::write_if_changed(&folder.join(name), text))
}
