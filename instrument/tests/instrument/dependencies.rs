//! Checks in packages outside the workspace.

use std::collections::BTreeSet;
use std::path::Path;

use contract_prof_instrument::{
    Dependency, Flavour, Inventory, Package, Skip, Target, TargetKind, When, discover_dependency,
    discover_with,
};
use tempfile::TempDir;

use crate::workspace::write;

const LIBRARY: [(&str, &str); 5] = [
    (
        "src/lib.rs",
        "mod checked; mod caller; mod idle; #[cfg(test)] mod tests;",
    ),
    (
        "src/checked.rs",
        "pub fn inner(n: u8) { debug_assert!(n > 0); }
        #[macro_export] macro_rules! m { () => { assert!(exported) } }
        #[test] fn t() { assert!(tested); }",
    ),
    ("src/caller.rs", "pub fn outer() { inner(1); other(); }"),
    ("src/idle.rs", "pub fn other() { loop { unrelated(); } }"),
    ("src/tests.rs", "fn t() { assert!(\"unclosed); }"),
];

fn target(package: &str, root: &str, kind: TargetKind) -> Target {
    Target {
        package: package.into(),
        name: package.into(),
        root: root.into(),
        edition: 2021,
        kind,
        dependencies: vec![Dependency {
            name: "renamed".into(),
            package: "dep".into(),
        }],
    }
}

fn dependency(folder: &Path, version: &str, files: &[(&str, &str)]) -> Inventory {
    for (path, text) in files {
        write(&folder.join(path), text);
    }
    let package = Package {
        name: "dep".into(),
        version: version.into(),
        folder: folder.into(),
    };
    discover_dependency(&package, &target("dep", "src/lib.rs", TargetKind::Library))
}

fn workspace(folder: &Path, main: &str, dependencies: Vec<Inventory>) -> Inventory {
    write(&folder.join("main.rs"), main);
    let targets = [target("app", "main.rs", TargetKind::Program)];
    let mut inventory = discover_with(folder, &targets, dependencies);
    inventory.assume_all_users_are_proved();
    inventory
}

fn ids(inventory: &Inventory) -> BTreeSet<u64> {
    inventory.checks().map(|check| check.id.0).collect()
}

#[test]
fn only_the_files_that_lead_to_a_check_are_kept() {
    let (app, dep) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let found = dependency(dep.path(), "1.2.3", &LIBRARY);
    let inventory = workspace(app.path(), "fn main() {}", vec![found]);
    let files: Vec<_> = inventory.files().map(|(name, _)| name).collect();
    let kept = ["caller", "checked", "lib"].map(|it| format!("dep@1.2.3/src/{it}.rs"));
    assert_eq!(files, [&kept[0], &kept[1], &kept[2], "main.rs"]);
    let checks: BTreeSet<_> = (inventory.checks())
        .map(|it| format!("{} {} {}", it.package, it.condition, it.is_debug))
        .collect();
    let expected = ["dep@1.2.3 exported false", "dep@1.2.3 n > 0 true"];
    assert_eq!(checks, expected.map(String::from).into());
    assert_eq!(inventory.warnings(), []);

    let path = dep.path().join("src/checked.rs");
    assert_eq!(inventory.path_of(&kept[1]), path);
    assert_eq!(inventory.file_at(&path), Some(&*kept[1]));
    let (root, files) = inventory.crates().last().unwrap();
    assert_eq!((root, files.len()), (dep.path().join("src/lib.rs"), 3));
    let probed = inventory.rewrite(Flavour::Probed, &BTreeSet::new());
    assert_eq!(probed.keys().collect::<Vec<_>>(), [&kept[1]]);

    assert!(inventory.is_current(app.path()));
    write(&dep.path().join("src/idle.rs"), "fn f() { assert!(new); }");
    assert!(!inventory.is_current(app.path()));
}

#[test]
fn a_module_that_a_macro_declares_lies_beside_its_caller() {
    let folder = TempDir::new().unwrap();
    let files = [
        ("src/lib.rs", "#[macro_use] mod root; root!(); mod later;"),
        (
            "src/root.rs",
            "macro_rules! root { () => { pub mod inner; } }",
        ),
        ("src/inner.rs", "pub fn f() { assert!(early); }"),
        ("src/later.rs", "use std::fmt; root!();"),
        ("src/later/inner.rs", "pub fn f() { assert!(late); }"),
    ];
    let found = dependency(folder.path(), "1.0.0", &files);
    let functions = BTreeSet::from_iter(found.checks().map(|it| it.function.as_str()));
    assert_eq!(functions, ["inner::f", "later::inner::f"].into());
}

#[test]
fn a_dependency_without_checks_keeps_no_text() {
    let folder = TempDir::new().unwrap();
    let files = [(
        "src/lib.rs",
        "#[test] fn t() { assert!(f()); } fn f() { g() }",
    )];
    let found = dependency(folder.path(), "1.0.0", &files);
    assert_eq!((found.checks().count(), found.files().count()), (0, 0));
}

#[test]
fn ids_depend_on_the_version_and_not_on_the_folder() {
    let [a, b, app] = [(); 3].map(|()| TempDir::new().unwrap());
    let [first, moved, second] = [(&a, "1.0.0"), (&b, "1.0.0"), (&b, "2.0.0")]
        .map(|(folder, version)| dependency(folder.path(), version, &LIBRARY));
    assert_eq!(ids(&first), ids(&moved));
    let main = "fn main() { assert!(own); }";
    let alone = workspace(app.path(), main, Vec::new());
    let joined = workspace(app.path(), main, vec![first, moved, second]);
    assert_eq!(ids(&joined).len(), 5);
    assert!(ids(&joined).is_superset(&ids(&alone)));
}

#[test]
fn a_route_can_enter_a_dependency_but_its_exported_macro_stays() {
    let (app, dep) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let found = dependency(dep.path(), "1.0.0", &LIBRARY);
    let inventory = workspace(app.path(), "fn main() { renamed::outer(); }", vec![found]);
    let id = |text| {
        inventory
            .checks()
            .find(|it| it.condition == text)
            .unwrap()
            .id
    };
    let call = inventory.site_ending_at("main.rs", 1, 27).unwrap();
    let caller = dep.path().join("src/caller.rs");
    let inner = inventory.site_ending_at(caller.to_str().unwrap(), 1, 23);
    let skip = Skip {
        check: id("n > 0"),
        route: vec![call.id, inner.unwrap().id],
        when: When::Always,
    };
    assert_eq!(inventory.can_apply(&skip), Ok(()));
    assert!(inventory.can_apply(&Skip::total(id("exported"))).is_err());
    let skips = [skip];
    let pruned = inventory.rewrite_only(Flavour::Pruned(&skips), &BTreeSet::new(), |file| {
        file == "main.rs"
    });
    assert_eq!(pruned.len(), 1);
    assert!(pruned["main.rs"].contains("::renamed::__ContractProf::"));
}

#[test]
fn a_file_of_nothing_but_imports_may_bring_in_a_foreign_trait() {
    let can_route = |imports| {
        let (app, dep) = (TempDir::new().unwrap(), TempDir::new().unwrap());
        let library = "mod all; mod own { pub trait T { fn f(); } } use crate::all::T;
            pub struct S; impl T for S { fn f() { assert!(c); } } pub fn g() { S::f() }";
        let files = [("src/lib.rs", library), ("src/all.rs", imports)];
        let found = dependency(dep.path(), "1.0.0", &files);
        let inventory = workspace(app.path(), "fn main() {}", vec![found]);
        let skip = Skip {
            route: Vec::from_iter(inventory.sites().map(|it| it.id)),
            ..Skip::total(inventory.checks().next().unwrap().id)
        };
        inventory.can_apply(&skip).is_ok()
    };
    assert!(can_route("pub use crate::own::T;"));
    assert!(!can_route("pub use other::T;"));
}

#[test]
fn a_file_that_two_packages_share_is_left_alone() {
    let folder = TempDir::new().unwrap();
    let found = dependency(&folder.path().join("dep"), "1.0.0", &LIBRARY);
    let main = r#"#[path = "dep/src/checked.rs"] mod checked;"#;
    let inventory = workspace(folder.path(), main, vec![found]);
    assert!(inventory.checks().all(|check| check.unprobed.is_some()));
    assert!(
        inventory
            .rewrite(Flavour::Probed, &BTreeSet::new())
            .is_empty()
    );
}
