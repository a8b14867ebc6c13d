//! The names under which rustc prints what a module exports, which need not be the exported ones.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::items::*;
use super::lookup::{Namespace, Target};
use super::std_names::is_standard;
use super::written::WrittenPath;
use crate::{Name, split_path};

impl Items {
    /// Each import that gives another name, with its scope and that name.
    fn renaming_imports(&self) -> impl Iterator<Item = (ScopeId, &Name, &WrittenPath)> {
        self.scopes.iter().enumerate().flat_map(|(id, scope)| {
            scope.names.iter().flat_map(move |(name, bindings)| {
                bindings
                    .iter()
                    .filter_map(move |(binding, _)| match binding {
                        Binding::Use(path) if path.segments.last() != Some(name) => {
                            Some((id, name, path))
                        }
                        _ => None,
                    })
            })
        })
    }

    pub(super) fn index_renames(&mut self) {
        let mut renamed: FxHashMap<Name, Vec<Name>> = FxHashMap::default();
        for (scope, name, path) in self.renaming_imports() {
            if let Some(written) = path.segments.last()
                && let Some(target) = self.lookup_import(scope, path, Namespace::Value)
            {
                let own = self.own_name(&target).unwrap_or(written);
                renamed.entry(own.into()).or_default().push(name.clone());
            }
        }
        self.renamed = renamed;
    }

    pub(super) fn index_type_names(&mut self) {
        let is_crate = |target| match target {
            Target::Def(id) => self[id].parent.is_none(),
            Target::Foreign(path) | Target::Presumed(path) => !path.contains("::"),
            Target::Unknown => false,
        };
        let names_of = |is_kind: fn(&DefKind) -> bool| {
            let defs = self.defs.iter().filter(move |it| is_kind(&it.kind));
            defs.map(|it| it.name.clone())
        };
        let of_crates = self.renaming_imports().filter(|&(scope, _, path)| {
            (self.lookup_import(scope, path, Namespace::Type)).is_some_and(is_crate)
        });
        let mut aliases = BTreeSet::from_iter(of_crates.map(|it| it.1.clone()));
        aliases.extend(names_of(|it| matches!(it, DefKind::ExternCrate(_))));
        for krate in &self.crates {
            let flags = krate.externs.iter();
            let renaming = flags.filter(|(name, link)| {
                !krate.linked.get(*name).is_some_and(|it| it.contains(link))
            });
            aliases.extend(renaming.map(|it| it.0.clone()));
        }
        let imported = self.renaming_imports().map(|it| it.1.clone());
        self.type_names = imported
            .chain(names_of(|it| matches!(it, DefKind::Adt(..))))
            .collect();
        self.crate_aliases = aliases;
    }

    fn own_name<'a>(&'a self, target: &'a Target) -> Option<&'a str> {
        match target {
            Target::Def(id) => Some(&self[*id].name),
            Target::Foreign(path) | Target::Presumed(path) => Some(split_path(path).1),
            Target::Unknown => None,
        }
    }

    /// The values that rustc may print as `module::name`. It prints a function or constant under
    /// its own name, even in a module that exports it under another.
    pub fn printed_as(&self, module: DefId, name: &str) -> Vec<Target> {
        let aliases = self
            .renamed
            .get(name)
            .into_iter()
            .flatten()
            .map(|alias| &**alias);
        let mut targets = Vec::new();
        for exported in aliases.chain([name]) {
            let Some(target) = self.lookup_in(module, exported, Namespace::Value) else {
                continue;
            };
            let is_constructor =
                matches!(target, Target::Def(id) if self[id].is_in(Namespace::Type));
            let printed = if is_constructor {
                exported
            } else {
                self.own_name(&target).unwrap_or(name)
            };
            if printed == name && !targets.contains(&target) {
                targets.push(target);
            }
        }
        targets
    }

    /// The crates that rustc may print as `module::name`, though the module has another name for them.
    pub fn crates_printed_as(&self, module: DefId, name: &str) -> Vec<Target> {
        let mut crates = Vec::from_iter(self.linked_as(self[module].krate, name));
        crates.extend(is_standard(name).then(|| Target::Foreign("std".to_owned())));
        crates.retain(|krate| {
            let mut aliases = self.crate_aliases.iter().filter(|it| ***it != *name);
            aliases.any(|it| self.lookup_in(module, it, Namespace::Type).as_ref() == Some(krate))
        });
        crates
    }
}
