//! What all of one user's workspaces share.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::digest::Digest;
use crate::files::{self, Lock};
use crate::ui;

/// Names the folder that holds the cache.
const VARIABLE: &str = "CONTRACT_PROF_CACHE";

/// The cache's folder.
pub fn folder() -> Result<PathBuf> {
    let variable = |name| {
        std::env::var_os(name)
            .map(PathBuf::from)
            .filter(|it| it.is_absolute())
    };
    let caches = variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    (variable(VARIABLE).or(caches))
        .map(|caches| caches.join("contract-prof"))
        .with_context(|| format!("there is no home folder; set {VARIABLE} to a folder"))
}

/// The folder that `make` has filled, now or in an earlier run. It is filled anew if a file in it
/// is missing or damaged.
pub fn entry(name: &str, tag: &Digest, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let folder = folder()?.join(format!("{name}-{tag:.16}"));
    let list = folder.with_added_extension("contents");
    let is_whole = || files::unseal(&list).is_some_and(|it| Some(it) == contents(&folder).ok());
    if !is_whole() {
        let _lock = Lock::exclusive(&folder)
            .with_context(|| format!("the cache is not usable; set {VARIABLE} to a folder"))?;
        if !is_whole() {
            ui::status(
                "Preparing",
                format_args!("{name} (once for each toolchain)"),
            );
            make(&folder).with_context(|| format!("cannot build `{name}`"))?;
            files::seal(&list, &contents(&folder)?)?;
        }
    }
    Ok(folder)
}

fn contents(folder: &Path) -> Result<BTreeMap<PathBuf, Digest>> {
    files::entries(folder)
        .filter(|it| it.is_file())
        .map(|it| Ok((it.clone(), Digest::of_file(&it)?)))
        .collect()
}
