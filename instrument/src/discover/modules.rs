//! Finds the files of each crate, as rustc would under any configuration.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use super::glance::Glance;
use super::names::Names;
use super::outline::{self, Child, Link, Outline};
use super::source;
use crate::layout::SourceFile;
use crate::{Inventory, TargetKind, Warning};

/// A file of some crate. Its tokens are not kept, since they take far more room than its text.
pub struct Module {
    /// Its module's path in the first crate that holds it.
    pub path: Vec<String>,
    /// Whether it is test code in every crate that holds it.
    pub in_test_code: bool,
    /// Only for a dependency: all of the workspace is scanned.
    pub glance: Option<Glance>,
    outline: Outline,
}

/// One way to reach a file.
struct Visit {
    file: String,
    /// For `name.rs`, whose own modules are in the folder `name`.
    owns_folder: Option<String>,
    path: Vec<String>,
    in_test_code: bool,
}

/// Fills in the inventory's files, and says which module each is.
pub fn walk(inventory: &mut Inventory) -> (BTreeMap<String, Module>, Names) {
    let mut walker = Walker {
        inventory,
        modules: BTreeMap::new(),
        names: Names::default(),
    };
    for target in 0..walker.inventory.layout.targets.len() {
        walker.target(target);
    }
    let Walker {
        modules,
        mut names,
        inventory,
    } = walker;
    let layout = &mut inventory.layout;
    names.helpers.settle();
    let crates = layout.targets.iter().map(|target| target.name.clone());
    names.origins.own_roots.extend(crates);
    let glances = modules.values().flat_map(|module| &module.glance);
    for glance in glances.filter(|glance| !glance.may_matter()) {
        names.note_unread_code(|word| glance.has(word));
    }
    layout.aliases = names.aliases.clone();
    for file in layout.files.values_mut() {
        if file
            .targets
            .iter()
            .all(|&index| layout.targets[index].kind == TargetKind::ProcMacro)
        {
            file.frozen =
                Some("it runs inside the compiler, as part of a procedural macro".to_owned());
        }
    }
    (modules, names)
}

struct Walker<'a> {
    inventory: &'a mut Inventory,
    modules: BTreeMap<String, Module>,
    names: Names,
}

impl Walker<'_> {
    fn target(&mut self, index: usize) {
        let target = &self.inventory.layout.targets[index];
        let file = self.inventory.layout.roots[index].clone();
        let in_test_code = target.kind == TargetKind::Test;
        let mut queue = VecDeque::from([Visit {
            file,
            owns_folder: None,
            path: Vec::new(),
            in_test_code,
        }]);
        let mut seen = BTreeSet::new();
        // A macro may be met before its callers or after them.
        let (mut visited, mut of_macros) = (Vec::<Visit>::new(), Vec::new());
        while let Some(mut visit) = queue.pop_front() {
            if visit.in_test_code && self.inventory.layout.tree.dependency.is_some() {
                continue;
            }
            if !seen.insert((
                visit.file.clone(),
                visit.owns_folder.clone(),
                visit.in_test_code,
            )) {
                continue;
            }
            self.load(&visit);
            let layout = &mut self.inventory.layout;
            if let Some(file) = layout.files.get_mut(&visit.file) {
                file.targets.insert(index);
            }
            let Some(module) = self.modules.get_mut(&visit.file) else {
                continue;
            };
            visit.in_test_code |= module.outline.in_test_code;
            module.in_test_code &= visit.in_test_code;
            let outline = &self.modules[&visit.file].outline;
            queue.extend(
                outline
                    .children
                    .iter()
                    .flat_map(|it| self.visits(&visit, it)),
            );
            queue.extend(self.visits_by_macros(&visit, &of_macros));
            if !outline.of_macros.is_empty() {
                queue.extend(
                    visited
                        .iter()
                        .flat_map(|it| self.visits_by_macros(it, &outline.of_macros)),
                );
                of_macros.extend_from_slice(&outline.of_macros);
            }
            visited.push(visit);
        }
    }

    /// The ways in which a child may be reached from its parent.
    fn visits(&self, parent: &Visit, child: &Child) -> Vec<Visit> {
        let layout = &self.inventory.layout;
        let visit = |(file, owns_folder): (PathBuf, _)| Visit {
            file: layout.tree.name_of(&file),
            owns_folder,
            path: [parent.path.clone(), module_names(child)].concat(),
            in_test_code: parent.in_test_code || child.in_test_code,
        };
        let files = candidates(&layout.path_of(&parent.file), parent, child);
        files.into_iter().map(visit).collect()
    }

    /// The same for the modules that a file declares by calling some of these macros.
    fn visits_by_macros(&self, caller: &Visit, of_macros: &[(String, Child)]) -> Vec<Visit> {
        let calls = &self.modules[&caller.file].outline.calls;
        let called = of_macros.iter().filter(|it| calls.contains(&it.0));
        called.flat_map(|it| self.visits(caller, &it.1)).collect()
    }

    fn load(&mut self, visit: &Visit) {
        let layout = &self.inventory.layout;
        if layout.files.contains_key(&visit.file) || layout.passed_over.contains_key(&visit.file) {
            return;
        }
        if let Err(cause) = self.read(visit) {
            let message = format!("its checks and modules are left out, since {cause}");
            self.inventory.warnings.push(Warning {
                file: visit.file.clone(),
                message,
            });
            if let Some(file) = self.inventory.layout.files.get_mut(&visit.file) {
                file.frozen = Some(cause);
            }
        }
    }

    fn read(&mut self, visit: &Visit) -> Result<(), String> {
        let layout = &mut self.inventory.layout;
        let text = source::read(&layout.path_of(&visit.file));
        let Ok(Some(text)) = text else {
            layout.passed_over.insert(visit.file.clone(), None);
            return text.map(drop);
        };
        let glance = layout.tree.dependency.as_ref().map(|_| Glance::at(&text));
        let tokens = match glance.as_ref().is_none_or(Glance::may_matter) {
            true => source::lex(&text),
            false => Ok(Vec::new()),
        };
        layout.files.insert(
            visit.file.clone(),
            SourceFile {
                text,
                ..SourceFile::default()
            },
        );
        let outline = outline::read(&visit.file, &tokens?, &mut self.names);
        let module = Module {
            path: visit.path.clone(),
            in_test_code: true,
            glance,
            outline,
        };
        self.modules.insert(visit.file.clone(), module);
        Ok(())
    }
}

fn module_names(child: &Child) -> Vec<String> {
    let own = match &child.link {
        Link::Module(module) => Some(module),
        Link::Include(_) => None,
    };
    child
        .within
        .iter()
        .chain(own)
        .map(|module| module.name.clone())
        .collect()
}

/// The files that a child may be in, each with the folder that it owns.
fn candidates(file: &Path, parent: &Visit, child: &Child) -> Vec<(PathBuf, Option<String>)> {
    let mut folder = file.with_file_name("");
    let module = match &child.link {
        Link::Include(path) => return vec![(folder.join(path), None)],
        Link::Module(module) => module,
    };
    let mut owned = parent.owns_folder.as_deref();
    for inline in &child.within {
        match inline.paths.first() {
            Some(path) => folder.push(path),
            None => folder.extend(owned.into_iter().chain([inline.name.as_str()])),
        }
        owned = None;
    }
    let mut files: Vec<_> = module
        .paths
        .iter()
        .map(|path| (folder.join(path), None))
        .collect();
    if !module.always_has_path {
        folder.extend(owned);
        files.push((
            folder.join(format!("{}.rs", module.name)),
            Some(module.name.clone()),
        ));
        files.push((folder.join(&module.name).join("mod.rs"), None));
    }
    files
}
