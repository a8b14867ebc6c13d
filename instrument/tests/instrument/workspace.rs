//! A package on disk, and ways to name what was discovered in it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use contract_prof_instrument::{
    CallSite, Check, Dependency, Flavour, Inventory, SiteId, Skip, Target, TargetKind, When,
    discover,
};
use tempfile::TempDir;

/// A package `demo`, with `lib.rs`, `main.rs` or both as its roots.
pub struct Workspace {
    folder: TempDir,
    pub edition: u16,
    pub inventory: Inventory,
}

impl Workspace {
    pub fn new(edition: u16, files: &[(&str, &str)]) -> Self {
        let folder = tempfile::Builder::new()
            .prefix("a café ")
            .tempdir()
            .unwrap();
        files
            .iter()
            .for_each(|(path, text)| write(&folder.path().join(path), text));
        let roots = [
            ("lib.rs", TargetKind::Library),
            ("main.rs", TargetKind::Program),
        ];
        let target = |(root, kind): (&str, _)| Target {
            package: "demo".into(),
            name: "demo".into(),
            root: folder.path().join(root),
            edition,
            kind,
            dependencies: ["contracts", "contract-prof-runtime"]
                .map(|package| Dependency {
                    name: package.replace('-', "_"),
                    package: package.into(),
                })
                .into(),
        };
        let targets: Vec<_> = roots
            .into_iter()
            .map(target)
            .filter(|target| target.root.exists())
            .collect();
        // As the command caches it.
        let stored = serde_json::to_string(&discover(folder.path(), &targets)).unwrap();
        Self {
            inventory: serde_json::from_str(&stored).unwrap(),
            folder,
            edition,
        }
    }

    pub fn program(text: &str) -> Self {
        Self::new(2021, &[("main.rs", text)])
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    pub fn rewrite(&self, flavour: Flavour) -> BTreeMap<String, String> {
        self.inventory.rewrite(flavour, &BTreeSet::new())
    }

    /// In the order of the sources.
    pub fn checks(&self) -> Vec<&Check> {
        let mut checks: Vec<_> = self.inventory.checks().collect();
        checks.sort_by_key(|check| {
            (
                &check.position,
                &check.function,
                &check.condition,
                check.kind as u8,
            )
        });
        checks
    }

    /// The one check whose condition holds this text.
    pub fn check(&self, text: &str) -> &Check {
        only(
            self.inventory
                .checks()
                .filter(|check| check.condition.contains(text)),
            text,
        )
    }

    /// The one call on the line that ends with `// label`.
    pub fn site(&self, label: &str) -> &CallSite {
        let files: BTreeMap<_, _> = self.inventory.files().collect();
        let is_labelled = |site: &&CallSite| {
            let line = files[site.position.file.as_str()]
                .lines()
                .nth(site.position.line as usize - 1);
            line.unwrap().ends_with(&format!("// {label}"))
        };
        only(self.inventory.sites().filter(is_labelled), label)
    }

    pub fn skip(&self, check: &str, route: &[&str], when: When) -> Skip {
        let route: Vec<SiteId> = route.iter().map(|label| self.site(label).id).collect();
        Skip {
            check: self.check(check).id,
            route,
            when,
        }
    }
}

pub fn always(check: &Check) -> Skip {
    Skip::total(check.id)
}

/// A guard, as the prune file would hold it.
pub fn in_range(tests: serde_json::Value) -> When {
    When::InRange(serde_json::from_value(tests).unwrap())
}

pub fn write(path: &Path, text: &str) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
}

fn only<T: std::fmt::Debug>(items: impl Iterator<Item = T>, name: &str) -> T {
    let mut items: Vec<_> = items.collect();
    assert_eq!(items.len(), 1, "`{name}` should name one thing: {items:#?}");
    items.remove(0)
}
