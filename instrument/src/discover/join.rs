//! Adds dependencies to the workspace's inventory.

use std::collections::HashMap;

use crate::Inventory;

/// Of two packages with one name and version, the second is left out, and so stays as it is.
pub fn add(workspace: &mut Inventory, dependencies: Vec<Inventory>) {
    for dependency in dependencies {
        let Some(package) = &dependency.layout.tree.dependency else {
            continue;
        };
        let (label, layout) = (package.to_string(), &workspace.layout);
        let prefix = format!("{label}/");
        let next_file = layout.files.range(prefix.clone()..).next();
        let is_taken = layout.dependencies.contains_key(&label)
            || next_file.is_some_and(|(file, _)| file.starts_with(&prefix));
        if !is_taken {
            add_one(workspace, label, dependency);
        }
    }
    freeze_shared_files(workspace);
}

fn add_one(workspace: &mut Inventory, label: String, dependency: Inventory) {
    workspace.checks.extend(dependency.checks);
    workspace.sites.extend(dependency.sites);
    let (own, added) = (&mut workspace.layout, dependency.layout);
    for (name, mut file) in added.files {
        file.targets = (file.targets.iter().map(|it| it + own.targets.len())).collect();
        own.files.insert(name, file);
    }
    own.dependencies.insert(label, added.tree);
    own.targets.extend(added.targets);
    own.roots.extend(added.roots);
    own.passed_over.extend(added.passed_over);
    own.checks.extend(added.checks);
    own.functions.extend(added.functions);
    own.sites.extend(added.sites);
    own.scopes.extend(added.scopes);
    for (alias, originals) in added.aliases.0 {
        own.aliases.0.entry(alias).or_default().extend(originals);
    }
}

/// A file that two packages share has two names, and its one path cannot hold both rewritings.
fn freeze_shared_files(inventory: &mut Inventory) {
    let layout = &inventory.layout;
    let mut names = HashMap::<_, Vec<_>>::new();
    for file in layout.files.keys().chain(layout.passed_over.keys()) {
        (names.entry(layout.path_of(file)).or_default()).push(file.clone());
    }
    for file in names.into_values().filter(|it| it.len() > 1).flatten() {
        if let Some(file) = inventory.layout.files.get_mut(&file) {
            file.frozen = Some("its file is part of a dependency and of another package".into());
        }
    }
    inventory.fix_checks_of_frozen_files();
}
