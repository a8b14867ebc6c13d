//! Settings in `[workspace.metadata.contract-prof]` and `[package.metadata.contract-prof]`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use cargo_metadata::Metadata;
use contract_prof_instrument::Check;
use glob::{MatchOptions, Pattern};
use schemars::JsonSchema;
use serde::Deserialize;

use super::dependency_file::{DependencyFile, is_in_dependency};
use crate::files;

/// One `contract-prof` table in a manifest's metadata.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct SettingsTable {
    /// The number of runs over which a proof must pay for itself. The default is 1000.
    horizon: Option<u64>,
    /// The most seconds to spend on MIR and proofs in one run. The default is 60.
    budget: Option<f64>,
    /// Files and folders to leave alone, relative to the manifest. `*` and `**` are wildcards.
    /// A dependency is named by `name` or `name@version`, which a path within it may follow.
    exclude: Vec<String>,
    /// Checks never to prune: ids, packages, or paths of functions, types or modules.
    keep: Vec<String>,
}

/// All the tables of a workspace, put together.
#[derive(Debug)]
pub struct Settings {
    /// The number of runs over which a proof must pay for itself.
    pub horizon: u64,
    /// The most time to spend on MIR and proofs in one run.
    pub budget: Duration,
    /// Checks never to prune.
    pub keep: Vec<String>,
    /// Patterns for absolute paths.
    exclude: Vec<Pattern>,
    /// The same entries, read as a dependency and a pattern for paths within it.
    exclude_in_dependencies: Vec<(String, Pattern)>,
    root: PathBuf,
}

impl Settings {
    /// Lists add up over all tables. For a single value, the current package outranks the workspace.
    pub fn read(metadata: &Metadata) -> Result<Settings> {
        let root = metadata.workspace_root.as_std_path();
        let mut settings = Settings {
            horizon: 1000,
            budget: Duration::from_secs(60),
            keep: Vec::new(),
            exclude: Vec::new(),
            exclude_in_dependencies: Vec::new(),
            root: root.to_owned(),
        };
        let current = &*metadata.workspace_default_members;
        let manifest = root.join("Cargo.toml");
        let workspace = ("workspace", &*manifest, &metadata.workspace_metadata, true);
        let packages = metadata.packages.iter().map(|package| {
            let manifest = package.manifest_path.as_std_path();
            let is_current = current == std::slice::from_ref(&package.id);
            ("package", manifest, &package.metadata, is_current)
        });
        for (section, manifest, tables, is_current) in [workspace].into_iter().chain(packages) {
            if let Some(table) = tables.get("contract-prof") {
                settings.add(table, manifest, is_current).with_context(|| {
                    let manifest = manifest.display();
                    format!("[{section}.metadata.contract-prof] in {manifest} is not valid")
                })?;
            }
        }
        Ok(settings)
    }

    fn add(&mut self, table: &serde_json::Value, manifest: &Path, is_current: bool) -> Result<()> {
        let table = SettingsTable::deserialize(table)?;
        let budget = table.budget.map(seconds).transpose();
        let budget = budget.map_err(|why| anyhow!("`budget`: {why}"))?;
        if is_current {
            self.horizon = table.horizon.unwrap_or(self.horizon);
            self.budget = budget.unwrap_or(self.budget);
        }
        self.keep.extend(table.keep);
        let folder = Pattern::escape(&manifest.with_file_name("").to_string_lossy());
        for path in table.exclude {
            let absolute = files::normalize(&Path::new(&folder).join(&path));
            let pattern = Pattern::new(&absolute.to_string_lossy());
            (self.exclude).push(pattern.map_err(|why| anyhow!("`{path}`: {}", why.msg))?);
            let (package, within) = path.split_once('/').unwrap_or((&path, ""));
            let within = Pattern::new(within.trim_end_matches('/'))?;
            self.exclude_in_dependencies
                .push((package.to_owned(), within));
        }
        Ok(())
    }

    /// Whether a file, named from the workspace root, is to be left alone.
    pub fn excludes(&self, file: &str) -> bool {
        let options = MatchOptions {
            require_literal_separator: true,
            ..MatchOptions::new()
        };
        let covers = |pattern: &Pattern, path: &Path| {
            (path.ancestors()).any(|path| pattern.matches_path_with(path, options))
        };
        match DependencyFile::parse(file) {
            Some(file) => (self.exclude_in_dependencies.iter())
                .any(|(spec, within)| file.is_in(spec) && covers(within, file.path.as_ref())),
            None => (self.exclude.iter())
                .any(|pattern| covers(pattern, &files::normalize(&self.root.join(file)))),
        }
    }

    /// Whether the user wants a check never to be pruned.
    pub fn keeps(&self, check: &Check) -> bool {
        self.keep.iter().any(|entry| names(entry, check))
    }
}

/// Whether an entry of `keep` is a check's id or package, or a run of segments in the path of its
/// function, which starts with its crate.
pub fn names(entry: &str, check: &Check) -> bool {
    let krate = check.package.name.replace('-', "_");
    entry == check.id.to_string()
        || entry == check.package.name
        || is_in_dependency(&check.position.file, entry)
        || format!("::{krate}::{}::", check.function).contains(&format!("::{entry}::"))
}

/// A number of seconds as a duration.
pub fn seconds(number: f64) -> Result<Duration, String> {
    const YEAR: f64 = 365.0 * 24.0 * 3600.0;
    match (0.0..=YEAR).contains(&number) {
        true => Ok(Duration::from_secs_f64(number.abs())),
        false => Err("expected a number of seconds, from 0 up to a year".to_owned()),
    }
}
