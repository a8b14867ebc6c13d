//! Reads sources into an [`Inventory`].
//!
//! Two passes: [`modules`] follows `mod` declarations from each crate root, and learns the names
//! that the second pass needs. That one records each file's checks, from its syntax tree where it
//! has one ([`syntax`]) and from bare tokens elsewhere ([`unparsed`]). Each dependency is read on
//! its own, with a [`glance`] sparing most of the work, and [`join`] adds it to the workspace.

mod context;
mod fences;
mod glance;
mod join;
mod modules;
mod names;
mod origins;
mod outline;
mod passage;
mod paths;
mod recorder;
mod signature;
mod source;
mod statements;
mod syntax;
mod trim;
mod unparsed;

use std::collections::BTreeMap;
use std::path::Path;

pub use fences::Expansion;
pub use source::{MAX_FILE_BYTES, MAX_NESTING, bare_tokens};

use crate::package::Tree;
use crate::{Inventory, Package, Target};
use context::Context;
use modules::Module;
use recorder::Recorder;

/// Reads every module of the targets. What cannot be read becomes a [`Warning`](crate::Warning).
///
/// Give it all the workspace's targets, whichever are built: ids do not depend on the choice, but
/// what is safe to rewrite does. The root must be an absolute path.
pub fn discover(workspace_root: &Path, targets: &[Target]) -> Inventory {
    discover_with(workspace_root, targets, Vec::new())
}

/// Like [`discover`], and adds what [`discover_dependency`] has found.
pub fn discover_with(
    workspace_root: &Path,
    targets: &[Target],
    dependencies: Vec<Inventory>,
) -> Inventory {
    let tree = Tree {
        folder: workspace_root.to_owned(),
        dependency: None,
    };
    let mut inventory = source::on_own_thread(|| read_workspace(Inventory::of(tree, targets)));
    join::add(&mut inventory, dependencies);
    trim::unused_places(&mut inventory);
    trim::idle_files_of_dependencies(&mut inventory);
    inventory
}

/// Reads the library of one dependency, less its tests, for [`discover_with`]. The result depends
/// only on the arguments and the package's files.
pub fn discover_dependency(package: &Package, library: &Target) -> Inventory {
    let empty = Inventory::of(Tree::of(package), std::slice::from_ref(library));
    let mut inventory = source::on_own_thread(|| read_dependency(empty));
    inventory.warnings.clear();
    trim::test_code(&mut inventory);
    trim::idle_files_of_dependencies(&mut inventory);
    inventory
}

fn read_workspace(mut inventory: Inventory) -> Inventory {
    let (modules, names) = modules::walk(&mut inventory);
    let mut recorder = Recorder::new(inventory, &names);
    for (file, module) in modules {
        scan(&mut recorder, file, module);
    }
    recorder.finish()
}

/// Scans the files that may hold a check, and then those that may call their way to one.
fn read_dependency(mut inventory: Inventory) -> Inventory {
    let (mut unscanned, names) = modules::walk(&mut inventory);
    let mut recorder = Recorder::new(inventory, &names);
    loop {
        let callees = trim::names_leading_to_checks(recorder.inventory());
        let leads_on =
            |word: &str| callees.contains(word) || names.helpers.macro_named(word).is_some();
        let is_wanted = |_: &String, module: &mut Module| {
            (module.glance.as_ref()).is_none_or(|it| it.may_hold_check() || it.mentions(leads_on))
        };
        let wanted: BTreeMap<_, _> = unscanned.extract_if(.., is_wanted).collect();
        if wanted.is_empty() {
            return recorder.finish();
        }
        for (file, module) in wanted {
            scan(&mut recorder, file, module);
        }
    }
}

fn scan(recorder: &mut Recorder, file: String, module: Module) {
    let Ok(tokens) = source::lex(recorder.open(file, module.path)) else {
        return;
    };
    let context = Context::file(module.in_test_code);
    source::with_syntax(&tokens, |tree: Option<&syn::File>| match tree {
        Some(tree) => syntax::scan(recorder, context, tree),
        None => unparsed::scan(recorder, &context, &tokens),
    });
}

impl Inventory {
    fn of(tree: Tree, targets: &[Target]) -> Self {
        let mut inventory = Self::default();
        inventory.layout.roots = targets.iter().map(|it| tree.name_of(&it.root)).collect();
        inventory.layout.targets = targets.to_vec();
        inventory.layout.tree = tree;
        inventory
    }

    /// Whether discovery would read the same files with the same text now, given the workspace's
    /// root or the dependency's folder. The caller compares the targets.
    pub fn is_current(&self, folder: &Path) -> bool {
        let read = |file: &str| source::read(&self.path_of(file)).ok().flatten();
        let mut passed_over = self.layout.passed_over.iter();
        self.layout.tree.folder == folder
            && (self.files()).all(|(file, text)| read(file).as_deref() == Some(text))
            && passed_over.all(|(file, hash)| read(file).as_deref().map(source::hash) == *hash)
    }
}
