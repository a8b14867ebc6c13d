//! What must be compiled with the user's own rustc: the support crates, the probes and the
//! prover's models. Each is built once for each user, and shared by all workspaces.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use contract_prof_instrument::support::{self, SupportCrate};
use contract_prof_prover::{CrateDump, MODELS_CRATE, MODELS_SOURCE};

use crate::digest::Digest;
use crate::files::{self, Lock};
use crate::{process, ui};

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

    /// One of them, the probes, or the crate that harnesses need.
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
            rustc.env("RUSTC_BOOTSTRAP", "1").arg("--cfg=unstable");
            process::output(rustc.args(["--crate-type", source.crate_type]).args(flags)).map(drop)
        })?;
        Ok((source.name.to_owned(), folder.join(file)))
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
