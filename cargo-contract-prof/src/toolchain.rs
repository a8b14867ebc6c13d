//! What must be compiled with the user's own rustc: the overlay, the support crates and the
//! prover's models. Each is built once for each user, and shared by all workspaces.

use std::collections::BTreeMap;
use std::env::consts::DLL_EXTENSION;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use contract_prof_instrument::support::{self, SupportCrate};
use contract_prof_prover::{CrateDump, MODELS_CRATE, MODELS_SOURCE};
use serde::Serialize;

use crate::digest::Digest;
use crate::{cache, files, process};

macro_rules! overlay_files {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../overlay/", $name)))),*] };
}

const OVERLAY: SupportCrate = SupportCrate {
    name: "contract_prof_overlay",
    crate_type: "cdylib",
    files: overlay_files!["lib.rs", "caller.rs", "linux.rs", "macos.rs", "protocol.rs"],
};

/// One compiler, for one target. It is serialised as what tells it from others.
#[derive(Clone, Debug, Serialize)]
pub struct Toolchain {
    #[serde(skip)]
    rustc: PathBuf,
    #[serde(skip)]
    host_linker: Option<String>,
    version: String,
    host: String,
    /// The target triple.
    pub target: String,
}

/// Compiled crates, by name.
pub type Libraries = BTreeMap<String, PathBuf>;

impl Toolchain {
    /// Asks a compiler for its version. With no target, it builds for the host.
    pub fn new(rustc: &Path, target: Option<&str>) -> Result<Toolchain> {
        let version = process::output(Command::new(rustc).arg("-vV"))?;
        let host = version.lines().find_map(|line| line.strip_prefix("host: "));
        let host = host.context("`rustc -vV` names no host")?.to_owned();
        Ok(Toolchain {
            rustc: rustc.to_owned(),
            host_linker: None,
            target: target.unwrap_or(&host).to_owned(),
            host,
            version,
        })
    }

    /// The same, linking what runs inside the compiler with the user's linker.
    pub fn with_host_linker(mut self, linker: Option<&str>) -> Toolchain {
        self.host_linker = linker.map(From::from);
        self
    }

    /// The same compiler, building for the host.
    pub fn on_host(&self) -> Toolchain {
        Toolchain {
            target: self.host.clone(),
            ..self.clone()
        }
    }

    /// Its name and version, for people.
    pub fn name(&self) -> &str {
        self.version.lines().next().unwrap_or("rustc")
    }

    /// A call of it with no flag but the host's linker.
    pub fn command(&self) -> Command {
        let mut rustc = Command::new(&self.rustc);
        rustc.args(self.host_linker.iter().map(|it| format!("-Clinker={it}")));
        rustc
    }

    /// The library that shows this compiler rewritten sources.
    pub fn overlay(&self) -> Result<PathBuf> {
        Ok(self.compile(OVERLAY)?.1)
    }

    /// The name and the file of one of our crates.
    pub fn compile(&self, source: SupportCrate) -> Result<(String, PathBuf)> {
        let (target, flags, extension): (_, &[&str], _) = match source.crate_type {
            "proc-macro" => (&self.host, &["--extern=proc_macro"], DLL_EXTENSION),
            "cdylib" => (&self.host, &["-Ctarget-feature=-crt-static"], DLL_EXTENSION),
            _ => (&self.target, &["-Cembed-bitcode=yes"], "rlib"),
        };
        let tag = Digest::of(&(&self.version, target, source.files));
        let file = format!("lib{}-{tag:.16}.{extension}", source.name);
        let folder = cache::entry(source.name, &tag, |folder| {
            let rustc = || {
                let mut rustc = self.rustc(folder, source, target)?;
                rustc.args(flags).args(["-O", "-Cstrip=debuginfo", "-o"]);
                rustc.arg(folder.join(&file));
                anyhow::Ok(rustc)
            };
            // A later compiler may have changed an unstable feature, which the crate can do without.
            process::output(rustc()?.arg("--cfg=unstable"))
                .or_else(|_| process::output(&mut rustc()?))
                .map(drop)
        })?;
        Ok((source.name.to_owned(), folder.join(file)))
    }

    /// The prover's models of the standard library.
    pub fn models(&self) -> Result<CrateDump> {
        const MODELS: SupportCrate = SupportCrate {
            name: MODELS_CRATE,
            crate_type: "rlib",
            files: &[("lib.rs", MODELS_SOURCE)],
        };
        let flags = [CrateDump::MIR_FLAGS, CrateDump::EXPANDED_FLAGS];
        let tag = Digest::of(&(self, MODELS_SOURCE, flags, env!("CARGO_PKG_VERSION")));
        let folder = cache::entry(MODELS_CRATE, &tag, |folder| {
            let dump = |flags: &[&str], output: &[&str], file: &str| {
                let mut rustc = self.rustc(folder, MODELS, &self.target)?;
                rustc.args(["-Coverflow-checks=off", "-Cdebug-assertions=off"]);
                rustc
                    .args(flags)
                    .args(output)
                    .arg("-o")
                    .arg(folder.join(file));
                process::output(&mut rustc).map(drop)
            };
            dump(
                CrateDump::MIR_FLAGS,
                &["-Zno-codegen", "--emit=mir"],
                "models.mir",
            )?;
            let mir = folder.join("models.mir");
            files::write(&mir, CrateDump::condense(&files::read(&mir)?))?;
            dump(CrateDump::EXPANDED_FLAGS, &[], "models.rs")
        })?;
        let read = |name| files::read(&folder.join(name));
        Ok(CrateDump::library(
            MODELS_CRATE,
            read("models.mir")?,
            read("models.rs")?,
        ))
    }

    /// Writes a crate's sources, and starts a call on them. It runs in the current folder, by which
    /// rustup chooses the toolchain, and leaves no path of this machine in what it makes.
    fn rustc(&self, folder: &Path, source: SupportCrate, target: &str) -> Result<Command> {
        let sources = folder.join("src");
        for (name, text) in source.files {
            files::write(&sources.join(name), text)?;
        }
        let mut rustc = self.command();
        rustc
            .env("RUSTC_BOOTSTRAP", "1")
            .arg(sources.join(source.files[0].0));
        rustc.args([
            "--crate-name",
            source.name,
            "--crate-type",
            source.crate_type,
        ]);
        rustc.args([
            "--edition",
            support::EDITION,
            "--target",
            target,
            "--cap-lints=allow",
        ]);
        for path in [std::env::current_dir()?, sources] {
            rustc.arg(format!(
                "--remap-path-prefix={}=/{}",
                path.display(),
                source.name
            ));
        }
        Ok(rustc)
    }
}
