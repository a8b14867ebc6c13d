//! What cargo will compile for a request, and what for.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use cargo_metadata::{CrateType, Source, Target as CargoTarget};
use contract_prof_instrument::{Dependency, Package, Target, TargetKind};
use serde::{Deserialize, Serialize};

use super::request::Request;
use super::{Workspace, configuration, edition_of, root_file};
use crate::digest::Digest;
use crate::{files, process, ui};

/// The prover knows what our own library's functions mean, and does not read their code.
const CONTRACT_LIBRARY: &str = "contract-prof-runtime";

/// What a compiled crate's code becomes part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    /// The programs that were asked for.
    Linked,
    /// Build scripts and procedural macros.
    BuildTime,
    /// Either.
    Both,
}

/// What both cargo's plan and a call of rustc say about a unit. Two units that share one are taken
/// to serve the purposes of both.
#[derive(Serialize)]
pub struct Signature<'a> {
    /// The crate's root file.
    pub root: &'a Path,
    /// Its features.
    pub features: &'a BTreeSet<String>,
    /// As the profile spells it.
    pub opt_level: &'a str,
    /// Whether it is given a `--target`.
    pub has_target: bool,
}

/// The crates of one request. It is empty if cargo does not tell, and then only members are seen.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Graph {
    /// By [`Signature`].
    pub purposes: BTreeMap<Digest, Purpose>,
    /// The crates that are linked into the programs, by root file.
    pub crates: BTreeMap<PathBuf, LinkedCrate>,
}

/// A crate that is part of a program.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct LinkedCrate {
    /// The root files of the crates that it links to directly.
    pub links: BTreeSet<PathBuf>,
    /// Whether it is a Rust `dylib`.
    pub is_dylib: bool,
    /// What discovery must know of it, if it is no member.
    pub dependency: Option<(Package, Target)>,
    /// Its package as `name@version`, if that comes from cargo's default registry.
    pub release: Option<String>,
    /// The size of a dependency's sources, or more than any limit if they are not to be read.
    pub source_bytes: u64,
}

impl Graph {
    /// Asks cargo, unless nothing that it would read has changed.
    pub fn of(workspace: &Workspace, request: &Request) -> Graph {
        let path = Graph::path(workspace, request);
        let basis = |graph: &Graph| {
            let packages = graph.crates.values().flat_map(|it| &it.dependency);
            let manifests = packages.map(|(package, _)| package.folder.join("Cargo.toml"));
            Digest::of(&(
                Digest::of_tool(),
                configuration::digest(workspace, request, manifests),
            ))
        };
        match files::unseal::<(Digest, Graph)>(&path) {
            Some((known, graph)) if known == basis(&graph) => graph,
            // If cargo's complaint is about the request, the build will repeat it.
            _ => UnitGraph::of(workspace, request).map_or_else(
                |_| Graph::default(),
                |units| {
                    let graph = units.summarize(workspace);
                    let _ = files::seal(&path, &(basis(&graph), &graph));
                    graph
                },
            ),
        }
    }

    /// Has cargo asked again next time.
    pub fn forget(workspace: &Workspace, request: &Request) -> Result<()> {
        files::remove(&Graph::path(workspace, request))
    }

    fn path(workspace: &Workspace, request: &Request) -> PathBuf {
        (workspace.scratch.join("graphs")).join(Digest::of(&(workspace.root(), request)).as_str())
    }

    /// The crates that link to one of these, directly or not, and these themselves.
    pub fn above(&self, mut roots: BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
        loop {
            let users = (self.crates.iter())
                .filter(|(root, krate)| !roots.contains(*root) && !krate.links.is_disjoint(&roots));
            let users: Vec<PathBuf> = users.map(|(root, _)| root.clone()).collect();
            if users.is_empty() {
                return roots;
            }
            roots.extend(users);
        }
    }

    /// The crates that are linked into dylibs, if there are several. They are never rewritten: each
    /// dylib would hold a copy of our support crates, and rustc allows a program only one.
    pub fn in_several_dylibs(&self) -> BTreeSet<&PathBuf> {
        let dylibs = self.crates.iter().filter(|it| it.1.is_dylib);
        let (mut pending, mut found) = (Vec::from_iter(dylibs.map(|it| it.0)), BTreeSet::new());
        if pending.len() > 1 {
            while let Some(root) = pending.pop() {
                if found.insert(root) {
                    pending.extend(&self.crates[root].links);
                }
            }
        }
        found
    }

    /// The crates that one links to, nearest first, for as long as their sources fit in `bytes`.
    pub fn below(&self, root: &Path, mut bytes: u64) -> Vec<PathBuf> {
        let mut found = vec![root.to_owned()];
        let mut next = 0;
        while let Some(user) = found.get(next) {
            let links = self.crates.get(user).into_iter().flat_map(|it| &it.links);
            let mut links: Vec<_> = links.map(|it| (self.crates[it].source_bytes, it)).collect();
            links.sort();
            for (size, link) in links {
                if size <= bytes && !found.contains(link) {
                    bytes -= size;
                    found.push(link.clone());
                }
            }
            next += 1;
        }
        found
    }
}

/// What `--unit-graph` prints.
#[derive(Deserialize)]
struct UnitGraph {
    version: u32,
    units: Vec<Unit>,
    roots: Vec<usize>,
}

#[derive(Deserialize)]
struct Unit {
    pkg_id: String,
    target: CargoTarget,
    profile: Profile,
    platform: Option<String>,
    features: BTreeSet<String>,
    dependencies: Vec<Edge>,
}

#[derive(Deserialize)]
struct Profile {
    opt_level: String,
}

#[derive(Deserialize)]
struct Edge {
    index: usize,
    extern_crate_name: String,
}

impl UnitGraph {
    /// The flag is unstable. The call builds nothing, so no build script or macro sees the variable.
    fn of(workspace: &Workspace, request: &Request) -> Result<UnitGraph> {
        let _spinner = ui::progress("Resolving", None);
        let mut cargo = workspace.cargo_for(
            request,
            request.command.name(),
            &workspace.scratch.join("graphs/target"),
        );
        cargo.args(["--unit-graph", "-Zunstable-options"]);
        let json = process::output(cargo.env("RUSTC_BOOTSTRAP", "1"))?;
        let graph: UnitGraph = serde_json::from_str(&json)?;
        ensure!(graph.version == 1, "its format is new");
        Ok(graph)
    }

    fn summarize(&self, workspace: &Workspace) -> Graph {
        let runs_in_build = |&index: &usize| self.units[index].runs_in_build();
        let linked = self.reach(self.roots.clone(), |it| !runs_in_build(it));
        let tools = (0..self.units.len()).filter(runs_in_build).collect();
        let build_time = self.reach(tools, |_| true);
        let mut graph = Graph::default();
        for (units, purpose) in [
            (&linked, Purpose::Linked),
            (&build_time, Purpose::BuildTime),
        ] {
            for &index in units {
                let known =
                    (graph.purposes.entry(self.units[index].signature())).or_insert(purpose);
                if *known != purpose {
                    *known = Purpose::Both;
                }
            }
        }
        let members = workspace.root_files();
        for unit in linked.iter().map(|&index| &self.units[index]) {
            let root = root_file(&unit.target);
            let edges = unit
                .dependencies
                .iter()
                .filter(|it| !runs_in_build(&it.index));
            let links = edges.map(|it| root_file(&self.units[it.index].target));
            let krate = graph.crates.entry(root.clone()).or_default();
            krate.is_dylib |= unit.target.crate_types.contains(&CrateType::DyLib);
            krate.links.extend(links.filter(|link| *link != root));
            if !members.contains(&root) && krate.dependency.is_none() {
                krate.release = release(&unit.pkg_id).map(String::from);
                let described = self.describe(unit);
                krate.dependency = described.filter(|(it, _)| it.name != CONTRACT_LIBRARY);
                krate.source_bytes = match krate.dependency {
                    Some(_) => root.parent().map_or(0, source_bytes),
                    None => u64::MAX,
                };
            }
        }
        graph
    }

    /// Some units and all that they depend on, by way of those that pass a test.
    fn reach(&self, mut pending: Vec<usize>, admits: impl Fn(&usize) -> bool) -> BTreeSet<usize> {
        let mut found: BTreeSet<usize> = pending.iter().copied().collect();
        while let Some(unit) = pending.pop() {
            let next = self.units[unit].dependencies.iter().map(|it| it.index);
            pending.extend(next.filter(&admits).filter(|&it| found.insert(it)));
        }
        found
    }

    fn describe(&self, unit: &Unit) -> Option<(Package, Target)> {
        let (name, version) = name_and_version(&unit.pkg_id)?;
        let root = root_file(&unit.target);
        let folder = root
            .ancestors()
            .find(|it| it.join("Cargo.toml").is_file())?;
        let dependency = |edge: &Edge| {
            let unit = Some(&self.units[edge.index]).filter(|it| !it.target.is_custom_build())?;
            Some(Dependency {
                name: edge.extern_crate_name.clone(),
                package: name_and_version(&unit.pkg_id)?.0.to_owned(),
            })
        };
        let package = Package {
            name: name.to_owned(),
            version: version.to_owned(),
            folder: folder.to_owned(),
        };
        let library = Target {
            package: name.to_owned(),
            name: unit.target.name.replace('-', "_"),
            edition: edition_of(&unit.target),
            kind: TargetKind::Library,
            dependencies: unit.dependencies.iter().filter_map(dependency).collect(),
            root,
        };
        Some((package, library))
    }
}

impl Unit {
    fn runs_in_build(&self) -> bool {
        self.target.is_custom_build() || self.target.is_proc_macro()
    }

    fn signature(&self) -> Digest {
        Digest::of(&Signature {
            root: &root_file(&self.target),
            features: &self.features,
            opt_level: &self.profile.opt_level,
            has_target: self.platform.is_some(),
        })
    }
}

/// An id leaves the name out if the last part of its URL gives it.
fn name_and_version(id: &str) -> Option<(&str, &str)> {
    let (url, fragment) = id.rsplit_once('#')?;
    let last_part = url.split('?').next()?.rsplit('/').next()?;
    Some(fragment.split_once('@').unwrap_or((last_part, fragment)))
}

/// A package that is patched has the id of its patch, and one from a mirror that of the original.
fn release(id: &str) -> Option<&str> {
    let (source, release) = id.rsplit_once('#')?;
    let repr = source.to_owned();
    Source { repr }.is_crates_io().then_some(release)
}

fn source_bytes(folder: &Path) -> u64 {
    let entries = walkdir::WalkDir::new(folder).into_iter();
    let files = entries
        .filter_entry(|it| it.file_name() != "target")
        .flatten();
    let sources = files.filter(|it| it.path().extension().is_some_and(|it| it == "rs"));
    sources
        .filter_map(|it| Some(it.metadata().ok()?.len()))
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_a_package_id_gives_its_name_and_version() {
        for id in [
            "sparse+https://example.org/index/#rope@1.0.0-rc.1",
            "git+https://example.org/team/rope?branch=a/b#1.0.0-rc.1",
            "path+file:///home/a%20b/rope#1.0.0-rc.1",
        ] {
            assert_eq!(name_and_version(id), Some(("rope", "1.0.0-rc.1")), "{id}");
            assert_eq!(release(id), None);
        }
    }

    #[test]
    fn a_large_crate_is_passed_over_with_all_that_only_it_links_to() {
        let krate = |(name, source_bytes, links): (&str, u64, &[&str])| {
            let krate = LinkedCrate {
                links: links.iter().map(PathBuf::from).collect(),
                source_bytes,
                ..LinkedCrate::default()
            };
            (PathBuf::from(name), krate)
        };
        let crates = [
            ("app", 0, &["large", "small"][..]),
            ("large", 90, &["hidden"]),
            ("small", 20, &["leaf"]),
            ("hidden", 1, &[]),
            ("leaf", 30, &[]),
        ];
        let graph = Graph {
            crates: crates.into_iter().map(krate).collect(),
            ..Graph::default()
        };
        let below = graph.below("app".as_ref(), 100);
        assert_eq!(below, ["app", "small", "leaf"].map(PathBuf::from));
        let above = graph.above(["hidden".into()].into());
        assert_eq!(above, ["app", "hidden", "large"].map(PathBuf::from).into());
    }
}
