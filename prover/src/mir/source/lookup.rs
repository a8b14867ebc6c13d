//! Name resolution: from a path in a scope to what it names.

use rustc_hash::FxHashMap;

use super::items::*;
use super::std_names::{canonical_foreign, is_known, prelude};
use super::written::WrittenPath;
use crate::mir::Name;
use crate::mir::ty_ops::split_path;

/// How long a chain of imports may be.
const MAX_IMPORTS: usize = 64;

/// Foreign crates whose globs are known to hide nothing of the prelude.
const HARMLESS_GLOBS: [&str; 4] = ["std", "contracts", "anodized", "contract_prof_runtime"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Namespace {
    Type,
    Value,
}

/// What a path names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Def(DefId),
    /// Something outside the workspace, by its canonical path as far as that can be told.
    Foreign(String),
    /// The same, unless a glob of a foreign crate hides it.
    Presumed(String),
}

/// The state of one query.
#[derive(Default)]
struct Search {
    /// The imports being followed.
    following: Vec<(ScopeId, Name)>,
    /// The foreign globs that might have supplied the last name that was not found.
    foreign_globs: Vec<String>,
}

impl Items {
    /// Finds the module of each glob. One glob can make another resolvable.
    pub(super) fn resolve_globs(&mut self) {
        for _ in 0..MAX_IMPORTS {
            let mut changed = false;
            for scope in 0..self.scopes.len() {
                for index in 0..self.scopes[scope].globs.len() {
                    let path = &self.scopes[scope].globs[index].path;
                    let target =
                        self.path(scope, path, Namespace::Type, true, &mut Search::default());
                    let glob = &mut self.scopes[scope].globs[index];
                    changed |= glob.target != target;
                    glob.target = target;
                }
            }
            if !changed {
                break;
            }
        }
    }

    pub(super) fn index_renames(&mut self) {
        let mut renamed: FxHashMap<Name, Vec<Name>> = FxHashMap::default();
        for (scope, Scope { names, .. }) in self.scopes.iter().enumerate() {
            for (name, bindings) in names {
                for (binding, _) in bindings {
                    if let Binding::Use(path) = binding
                        && path.segments.last() != Some(name)
                        && let Some(target) =
                            self.path(scope, path, Namespace::Value, true, &mut Search::default())
                    {
                        renamed
                            .entry(self.own_name(&target).into())
                            .or_default()
                            .push(name.clone());
                    }
                }
            }
        }
        self.renamed = renamed;
    }

    fn own_name<'a>(&'a self, target: &'a Target) -> &'a str {
        match target {
            Target::Def(id) => &self[*id].name,
            Target::Foreign(path) | Target::Presumed(path) => split_path(path).1,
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
                self.own_name(&target)
            };
            if printed == name && !targets.contains(&target) {
                targets.push(target);
            }
        }
        targets
    }

    /// What a path in a type or bound names.
    pub fn lookup(
        &self,
        scope: ScopeId,
        path: &WrittenPath,
        namespace: Namespace,
    ) -> Option<Target> {
        self.path(scope, path, namespace, false, &mut Search::default())
    }

    /// What a module declares or imports under a name.
    pub fn lookup_in(&self, module: DefId, name: &str, namespace: Namespace) -> Option<Target> {
        self.step(Target::Def(module), name, namespace, &mut Search::default())
    }

    /// The crate that a name stands for in a crate, unless several do.
    pub fn extern_crate(&self, krate: usize, name: &str) -> Option<Target> {
        let this = &self.crates[krate];
        if name == "self" {
            return Some(Target::Def(this.root));
        }
        let dependencies = this.dependencies.iter().map(|&other| &self.crates[other]);
        let namesakes: Vec<_> = dependencies.filter(|other| &*other.name == name).collect();
        match namesakes[..] {
            [] => Some(Target::Foreign(canonical_foreign(name))),
            [other] if other.prefix == other.name => Some(Target::Def(other.root)),
            _ => None,
        }
    }

    fn path(
        &self,
        scope: ScopeId,
        path: &WrittenPath,
        namespace: Namespace,
        is_import: bool,
        search: &mut Search,
    ) -> Option<Target> {
        let module = self.scopes[scope].module;
        let krate = self[module].krate;
        let root = Target::Def(self.crates[krate].root);
        let Some((first, rest)) = path.segments.split_first() else {
            return is_import.then_some(root);
        };
        let namespace_at = |left: usize| {
            if left == 0 {
                namespace
            } else {
                Namespace::Type
            }
        };
        let first_namespace = namespace_at(rest.len());
        let mut target = match &**first {
            "crate" => root,
            "self" => Target::Def(module),
            "super" => Target::Def(self.module_of(module)),
            _ if self.crates[krate].is_2015 && (is_import || path.is_global) => self
                .step(root, first, first_namespace, search)
                .or_else(|| self.extern_prelude(krate, first))?,
            _ if path.is_global => self.extern_prelude(krate, first)?,
            _ => match self.lexical(
                scope,
                first,
                first_namespace,
                rest.is_empty() && !is_import,
                search,
            ) {
                Some(target) => target,
                None if rest.is_empty() && !is_import => return unimported(first, search),
                None => self.extern_prelude(krate, first)?,
            },
        };
        for (index, name) in rest.iter().enumerate() {
            target = self.step(target, name, namespace_at(rest.len() - index - 1), search)?;
        }
        Some(target)
    }

    fn extern_prelude(&self, krate: usize, name: &str) -> Option<Target> {
        let path = format!("{}::{name}", self.crates[krate].prefix);
        let declared = self.at(krate, &path, Namespace::Type).into_iter();
        let mut renamed = declared.filter_map(|id| match &self[id].kind {
            DefKind::ExternCrate(real) => Some(&**real),
            _ => None,
        });
        self.extern_crate(krate, renamed.next().unwrap_or(name))
    }

    fn step(
        &self,
        from: Target,
        name: &str,
        namespace: Namespace,
        search: &mut Search,
    ) -> Option<Target> {
        match from {
            Target::Foreign(path) | Target::Presumed(path) => Some(Target::Foreign(
                canonical_foreign(&format!("{path}::{name}")),
            )),
            Target::Def(id) => match self[id].kind {
                DefKind::Module(_) if name == "super" => Some(Target::Def(self.module_of(id))),
                DefKind::Module(scope) => {
                    search.foreign_globs.clear();
                    let found = self.in_scope(scope, name, namespace, &[], &mut Vec::new(), search);
                    found.or_else(|| from_glob(name, search).filter(|_| self[id].parent.is_some()))
                }
                DefKind::Adt(..) => self.member(id, name, namespace).map(Target::Def),
                _ => None,
            },
        }
    }

    /// With `is_cautious`, a foreign glob that may supply the name hides the scopes around its own.
    fn lexical(
        &self,
        scope: ScopeId,
        name: &str,
        namespace: Namespace,
        is_cautious: bool,
        search: &mut Search,
    ) -> Option<Target> {
        search.foreign_globs.clear();
        let mut is_hidden = false;
        for scope in std::iter::successors(Some(scope), |&scope| self.scopes[scope].outer) {
            if let Some(found) = self.in_scope(scope, name, namespace, &[], &mut Vec::new(), search)
            {
                return Some(found).filter(|_| !is_hidden);
            }
            let may_supply = |glob: &String| {
                !is_harmless(glob)
                    || prelude(name).is_some()
                    || is_known(&canonical_foreign(&format!("{glob}::{name}")))
            };
            is_hidden = is_cautious && search.foreign_globs.iter().any(may_supply);
        }
        None
    }

    /// Looks in one scope, for names that all the modules of a chain of globs can see.
    fn in_scope(
        &self,
        scope: ScopeId,
        name: &str,
        namespace: Namespace,
        viewers: &[DefId],
        visited: &mut Vec<ScopeId>,
        search: &mut Search,
    ) -> Option<Target> {
        if visited.contains(&scope) {
            return None;
        }
        visited.push(scope);
        let is_visible = |visibility: Visibility| {
            let sees = |module, &viewer| self.ancestors(viewer).any(|it| it == module);
            visibility.is_none_or(|module| viewers.iter().all(|viewer| sees(module, viewer)))
        };
        if let Some((target, visibility)) = self.declared(scope, name, namespace, search) {
            return is_visible(visibility).then_some(target);
        }
        let inner_viewers = [viewers, &[self.scopes[scope].module]].concat();
        let globs = self.scopes[scope].globs.iter();
        globs
            .filter(|glob| is_visible(glob.visibility))
            .find_map(|glob| match &glob.target {
                Some(Target::Def(id)) => match self[*id].kind {
                    DefKind::Module(inner) => {
                        self.in_scope(inner, name, namespace, &inner_viewers, visited, search)
                    }
                    _ => self.member(*id, name, namespace).map(Target::Def),
                },
                Some(Target::Foreign(path) | Target::Presumed(path)) => {
                    search.foreign_globs.push(path.clone());
                    None
                }
                None => {
                    search.foreign_globs.push("?".to_owned());
                    None
                }
            })
    }

    /// What a scope binds to a name by an item or a single import.
    fn declared(
        &self,
        scope: ScopeId,
        name: &str,
        namespace: Namespace,
        search: &mut Search,
    ) -> Option<(Target, Visibility)> {
        let (name, bindings) = self.scopes[scope].names.get_key_value(name)?;
        let key = (scope, name.clone());
        let may_follow = search.following.len() < MAX_IMPORTS && !search.following.contains(&key);
        let foreign_globs = std::mem::take(&mut search.foreign_globs);
        search.following.push(key);
        let found = bindings.iter().filter_map(|(binding, visibility)| {
            let target = match binding {
                Binding::Def(id) if !self[*id].is_in(namespace) => None,
                Binding::Def(id) => match &self[*id].kind {
                    DefKind::ExternCrate(real) => self.extern_crate(self[*id].krate, real),
                    _ => Some(Target::Def(*id)),
                },
                Binding::Use(path) if may_follow => self.path(scope, path, namespace, true, search),
                Binding::Use(_) => None,
            };
            Some((target?, *visibility))
        });
        // A foreign import may be in another namespace, so a definition goes first.
        let best = found.min_by_key(|(target, _)| !matches!(target, Target::Def(_)));
        search.following.pop();
        search.foreign_globs = foreign_globs;
        best
    }
}

fn is_harmless(glob: &str) -> bool {
    HARMLESS_GLOBS
        .iter()
        .any(|it| glob.split("::").next() == Some(it))
}

/// A lone name that no scope of the workspace binds.
fn unimported(name: &str, search: &Search) -> Option<Target> {
    match prelude(name) {
        Some(path) if search.foreign_globs.iter().all(|glob| is_harmless(glob)) => {
            Some(Target::Foreign(path))
        }
        Some(path) => Some(Target::Presumed(path)),
        None => from_glob(name, search),
    }
}

/// A name that only a foreign glob can have supplied.
fn from_glob(name: &str, search: &Search) -> Option<Target> {
    let paths = || {
        search
            .foreign_globs
            .iter()
            .map(|glob| canonical_foreign(&format!("{glob}::{name}")))
    };
    let has_types =
        |path: &String| !path.starts_with("contracts::") && !path.starts_with("anodized::");
    let known = paths().find(|path| is_known(path)).map(Target::Foreign);
    known.or_else(|| only(paths().filter(has_types)).map(Target::Presumed))
}
