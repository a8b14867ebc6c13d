//! Cargo's own configuration, as far as the command has to know it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cargo_config2::{Config, Walk, de};

use super::Workspace;
use super::request::Request;
use crate::digest::Digest;
use crate::files;

/// Outranks every other way to name a wrapper.
pub const WRAPPER_VARIABLE: &str = "RUSTC_WRAPPER";

/// The `rustc-wrapper` that cargo would use for a request.
pub fn rustc_wrapper(workspace: &Workspace, request: &Request) -> Result<Option<PathBuf>> {
    let folder = workspace.root().join(&request.folder);
    let configured = Config::load_with_cwd(&folder).context("cannot read cargo's configuration")?;
    let mut wrapper = configured.build.rustc_wrapper;
    if std::env::var_os(WRAPPER_VARIABLE).is_none() {
        for argument in request.settings() {
            wrapper = wrapper_in(argument, &folder)?.or(wrapper);
        }
    }
    // Under `exec`, a command may call us in turn.
    let is_users =
        |it: &PathBuf| !(it.as_os_str().is_empty() || it.starts_with(&workspace.scratch));
    Ok(wrapper.filter(is_users))
}

/// The wrapper that one `--config` names. A path is relative to the folder above its file's.
fn wrapper_in(argument: &str, folder: &Path) -> Result<Option<PathBuf>> {
    let file = folder.join(argument);
    let (config, base) = match file.is_file() {
        true => (de::Config::load_file(&file)?, file.ancestors().nth(2)),
        false => (toml::from_str(argument)?, Some(folder)),
    };
    let resolve = |name: String| match base.filter(|_| name.contains('/')) {
        Some(base) => base.join(name),
        None => name.into(),
    };
    Ok(config.build.rustc_wrapper.map(|it| resolve(it.val)))
}

/// The keys of the tables `[profile.dev.package]`, wherever cargo reads one.
pub fn packages_with_own_dev_profile(workspace: &Workspace, request: &Request) -> BTreeSet<String> {
    let folder = workspace.root().join(&request.folder);
    let paths = (Walk::new(&folder))
        .chain(request.settings().map(|it| folder.join(it)))
        .chain([workspace.root().join("Cargo.toml")]);
    let texts =
        (paths.filter_map(|it| files::read(&it).ok())).chain(request.settings().map(String::from));
    let keys = |text: String| {
        let table: toml::Table = toml::from_str(&text).ok()?;
        let packages = table
            .get("profile")?
            .get("dev")?
            .get("package")?
            .as_table()?;
        Some(Vec::from_iter(packages.keys().cloned()))
    };
    texts.filter_map(keys).flatten().collect()
}

/// Of what cargo reads to plan a request, given the manifests of its dependencies.
pub fn digest(
    workspace: &Workspace,
    request: &Request,
    manifests: impl Iterator<Item = PathBuf>,
) -> Digest {
    let folder = workspace.root().join(&request.folder);
    let members = workspace.metadata.packages.iter();
    let files = (Walk::new(&folder))
        .chain(request.settings().map(|it| folder.join(it)))
        .chain(["Cargo.toml", "Cargo.lock"].map(|it| workspace.root().join(it)))
        .chain(members.map(|it| it.manifest_path.clone().into()))
        .chain(manifests);
    let contents: Vec<_> = files.map(|it| Digest::of_file(&it).ok()).collect();
    let variables: BTreeMap<String, String> = std::env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
        .filter(|(name, _)| name.starts_with("CARGO") || name.starts_with("RUST"))
        .collect();
    Digest::of(&(contents, variables, workspace.root_files()))
}
