//! Finds the checks of other people's packages. Each is read once for each user.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use contract_prof_instrument::{Inventory, Package, Target, discover_dependency};

use super::graph::Graph;
use crate::digest::Digest;
use crate::{cache, files, parallel};

/// The libraries that the graphs link to. Their files are named by package and version alone, so of
/// two that share both, as a fork may, one is left as it is.
pub fn libraries(graphs: &[Arc<Graph>]) -> Vec<&(Package, Target)> {
    let crates = graphs.iter().flat_map(|graph| graph.crates.values());
    let libraries = crates.filter_map(|it| it.dependency.as_ref());
    let by_name: BTreeMap<_, _> = libraries
        .map(|it| ((&it.0.name, &it.0.version), it))
        .collect();
    by_name.into_values().collect()
}

/// What discovery finds in each.
pub fn discover(libraries: &[&(Package, Target)]) -> Result<Vec<Inventory>> {
    let folder = cache::folder()?.join("sources");
    let inventory = |&(package, library): &&(Package, Target)| {
        let key = Digest::of(&(Digest::of_tool(), package, library));
        let path = folder.join(format!("{}-{key:.16}", package.name));
        let known = files::unseal::<Inventory>(&path).filter(|it| it.is_current(&package.folder));
        if let Some(known) = known {
            return Ok(known);
        }
        let found = discover_dependency(package, library);
        files::seal(&path, &found).map(|()| found)
    };
    parallel::queue::map("Reading", libraries, inventory)
        .into_iter()
        .collect()
}
