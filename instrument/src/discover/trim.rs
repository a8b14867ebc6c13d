//! Drops what no flavour needs: most calls lead to no check, and most functions hold none.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::source;
use crate::dialect::library::WRAP;
use crate::layout::Form;
use crate::{FunctionId, Inventory};

/// The names of the functions that hold a check, or that call one of these names.
pub fn names_leading_to_checks(inventory: &Inventory) -> HashSet<String> {
    let layout = &inventory.layout;
    let mut callers = HashMap::<&str, Vec<FunctionId>>::new();
    for site in inventory.sites() {
        for name in layout.aliases.meanings(&layout.sites[&site.id].name) {
            callers.entry(name).or_default().push(site.function_id);
        }
    }
    let checks = inventory.checks().filter(|check| !check.in_test_code);
    let mut pending: Vec<_> = checks.filter_map(|check| check.function_id).collect();
    let mut names = HashSet::new();
    while let Some(function) = pending.pop() {
        let name = &layout.functions[&function].name;
        if names.insert(name.clone()) {
            pending.extend(callers.get(name.as_str()).into_iter().flatten());
        }
    }
    names
}

/// Keeps the calls that may lead to a check, and the workspace's calls of its own functions.
pub fn unused_places(inventory: &mut Inventory) {
    let layout = &inventory.layout;
    let leading = names_leading_to_checks(inventory);
    let functions = layout.functions.values();
    let own: HashSet<_> = (functions.filter(|it| !layout.is_in_dependency(&it.file)))
        .map(|function| &function.name)
        .collect();
    inventory.sites.retain(|id, site| {
        let name = &layout.sites[id].name;
        let is_own = own.contains(name) || layout.aliases.0.contains_key(name);
        (is_own && !layout.is_in_dependency(&site.position.file))
            || name == WRAP
            || (layout.aliases.meanings(name).iter()).any(|name| leading.contains(*name))
    });
    orphans(inventory);
}

pub fn test_code(inventory: &mut Inventory) {
    inventory.checks.retain(|_, check| !check.in_test_code);
    if inventory.checks.is_empty() {
        inventory.sites.clear();
    }
    orphans(inventory);
}

/// Drops the places, functions and scopes that no remaining check or call has.
fn orphans(inventory: &mut Inventory) {
    let Inventory {
        checks,
        sites,
        layout,
        ..
    } = inventory;
    layout.checks.retain(|id, _| checks.contains_key(id));
    layout.sites.retain(|id, _| sites.contains_key(id));
    let (mut functions, mut scopes) = (BTreeSet::new(), BTreeSet::<&_>::new());
    for check in checks.values() {
        functions.extend(check.function_id);
        if matches!(
            layout.checks[&check.id].form,
            Form::Assertion(_) | Form::Passage(_)
        ) {
            scopes.extend(&check.scopes);
        }
    }
    for site in sites.values() {
        functions.insert(site.function_id);
        scopes.extend(&site.scopes);
    }
    layout.functions.retain(|id, function| {
        let is_whole = (function.conditions.iter().flatten()).all(|id| checks.contains_key(id));
        is_whole && (functions.contains(id) || function.is_expanded)
    });
    layout.scopes.retain(|id, _| scopes.contains(id));
}

/// Keeps only a hash of each file of a dependency that no flavour can change.
pub fn idle_files_of_dependencies(inventory: &mut Inventory) {
    let layout = &inventory.layout;
    let checks = inventory.checks().map(|check| &check.position.file);
    let switches = layout.checks.values().flat_map(|place| &place.switch);
    let mut busy: HashSet<_> = checks
        .chain(switches.flat_map(|it| &it.functions).map(|(file, _)| file))
        .chain(layout.functions.values().map(|function| &function.file))
        .collect();
    let targets = busy.iter().flat_map(|file| &layout.files[*file].targets);
    let roots: Vec<_> = targets.map(|&target| &layout.roots[target]).collect();
    busy.extend(roots);
    let is_idle = |file: &&String| layout.is_in_dependency(file) && !busy.contains(file);
    let idle: Vec<_> = layout.files.keys().filter(is_idle).cloned().collect();
    for name in idle {
        let file = inventory.layout.files.remove(&name);
        let hash = file.map(|file| source::hash(&file.text));
        inventory.layout.passed_over.insert(name, hash);
    }
}
