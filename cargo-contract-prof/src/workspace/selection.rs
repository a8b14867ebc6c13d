//! The packages and targets that cargo's flags select.

use anyhow::{Result, bail};
use cargo_metadata::{Package, Target};
use glob::Pattern;

use super::Workspace;
use super::flags::MemberFlags;

impl Workspace {
    /// The members that cargo's package flags select.
    pub fn selected(&self, specs: &[String], members: &MemberFlags) -> Result<Vec<&Package>> {
        let all = &self.metadata.packages;
        let is_named = |spec: &String| all.iter().any(|package| spec_names(spec, package));
        if let Some(unknown) = specs.iter().find(|spec| !is_named(spec)) {
            let names: Vec<&str> = all.iter().map(|package| package.name.as_str()).collect();
            bail!(
                "no member of the workspace is named `{unknown}`; it has {}",
                names.join(", ")
            );
        }
        let is_in = |specs: &[String], package| specs.iter().any(|spec| spec_names(spec, package));
        let selected = all.iter().filter(|package| match specs {
            _ if members.workspace => !is_in(&members.exclude, package),
            [] => (self.metadata.workspace_default_members).contains(&package.id),
            _ => is_in(specs, package),
        });
        Ok(selected.collect())
    }
}

fn spec_names(spec: &str, package: &Package) -> bool {
    let (url, label) = match spec.contains("://") {
        true => spec.split_once('#').unwrap_or((spec, "")),
        false => ("", spec),
    };
    let (name, version) = match label.split_once(['@', ':']) {
        Some(parts) => parts,
        None if label.starts_with(|it: char| it.is_ascii_digit()) => ("", label),
        None => (label, ""),
    };
    let own_url = package.id.repr.split('#').next().unwrap_or_default();
    let own_version = package.version.to_string();
    let folder = package.manifest_path.with_file_name("");
    let is_there = |path| std::path::Path::new(path) == folder;
    (url.is_empty()
        || own_url.ends_with(url)
        || url
            .split_once("file://")
            .is_some_and(|(_, it)| is_there(it)))
        && (name.is_empty() && !url.is_empty() || matches_glob(name, &package.name))
        && (version.is_empty() || version_starts_with(&own_version, version))
}

/// Whether a version begins with these whole parts: `1.20.3` does with `1.20`, and not with `1.2`.
pub fn version_starts_with(version: &str, start: &str) -> bool {
    let rest = version.strip_prefix(start);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '+']))
}

fn matches_glob(pattern: &str, name: &str) -> bool {
    Pattern::new(pattern).is_ok_and(|pattern| pattern.matches(name))
}

/// Whether a stored flag selects targets that exist. Since it comes from a file that anyone can
/// edit, no other flag is let through to cargo.
pub fn selects_any<'a>(flag: &str, mut targets: impl Iterator<Item = &'a Target>) -> bool {
    match flag
        .strip_prefix("--")
        .map(|flag| flag.split_once('=').ok_or(flag))
    {
        Some(Ok((kind @ ("bin" | "example" | "test" | "bench"), name))) => {
            targets.any(|it| it.is_kind(kind.into()) && matches_glob(name, &it.name))
        }
        Some(Err("lib" | "bins" | "examples" | "tests" | "benches" | "all-targets")) => true,
        _ => false,
    }
}

/// The binary that `cargo run` would pick.
pub fn only_binary<'a>(packages: &[&'a Package]) -> Result<&'a str> {
    let defaults: Vec<&String> = (packages.iter().flat_map(|it| &it.default_run)).collect();
    let targets = packages.iter().flat_map(|package| &package.targets);
    let names: Vec<&str> = (targets.filter(|it| it.is_bin()).map(|it| it.name.as_str())).collect();
    match (&defaults[..], &names[..]) {
        ([name], _) => Ok(name),
        (_, [name]) => Ok(name),
        (_, []) => bail!(
            "there is no binary to run; name an example with `--example`, or profile the tests \
             with `cargo contract-prof test`"
        ),
        _ => bail!(
            "choose the binary to run with `--bin`: {}",
            names.join(", ")
        ),
    }
}
