//! Name resolution: from a path in a scope to what it names.
//!
//! `None` means that nothing has the name. Whatever cannot be followed is [`Target::Unknown`], and
//! hides the scopes around it as any other binding does.

use rustc_hash::FxHashSet;

use super::items::*;
use super::std_names::{
    canonical_foreign, is_known, is_standard, is_type_or_module, prelude, primitive,
};
use super::written::WrittenPath;
use crate::Name;

/// How long a chain of imports may be.
const MAX_IMPORTS: usize = 64;
/// How many imports one query may follow in all. Globs in a circle offer ever more orders.
const MAX_FOLLOWED: usize = 2_000;

/// Foreign crates whose globs are known to hide nothing of the prelude.
const HARMLESS_GLOBS: [&str; 2] = ["std", "contract_prof_runtime"];
/// Those whose globs supply nothing but macros.
const MACRO_GLOBS: [&str; 2] = ["contracts", "anodized"];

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
    /// Something that cannot be told.
    Unknown,
}

/// The imports of one query.
#[derive(Default)]
struct Following {
    /// Those that it is in the middle of.
    chain: Vec<(ScopeId, Name)>,
    count: usize,
}

/// What a scope has under a name.
#[derive(Default)]
struct Supply<'a> {
    found: Option<Target>,
    /// The globs whose names are not known, and that may supply it if nothing was found.
    open_globs: Vec<&'a Target>,
}

impl Items {
    /// Finds the module of each glob. One glob can make another resolvable.
    pub(super) fn resolve_globs(&mut self) {
        for round in 0.. {
            let mut changed = false;
            for scope in 0..self.scopes.len() {
                for index in 0..self.scopes[scope].globs.len() {
                    let glob = &self.scopes[scope].globs[index];
                    let found = self.lookup_import(scope, &glob.path, Namespace::Type);
                    // One that never settles stays unknown.
                    let target = found
                        .filter(|found| round < MAX_IMPORTS || *found == glob.target)
                        .unwrap_or(Target::Unknown);
                    changed |= glob.target != target;
                    self.scopes[scope].globs[index].target = target;
                }
            }
            if !changed {
                break;
            }
        }
    }

    /// What the path of an import names.
    pub(super) fn lookup_import(
        &self,
        scope: ScopeId,
        path: &WrittenPath,
        namespace: Namespace,
    ) -> Option<Target> {
        self.path(scope, path, namespace, true, &mut Following::default())
    }

    /// What a path in a type or bound names.
    pub fn lookup(
        &self,
        scope: ScopeId,
        path: &WrittenPath,
        namespace: Namespace,
    ) -> Option<Target> {
        self.path(scope, path, namespace, false, &mut Following::default())
    }

    /// What a module declares or imports under a name.
    pub fn lookup_in(&self, module: DefId, name: &str, namespace: Namespace) -> Option<Target> {
        self.step(
            Target::Def(module),
            name,
            namespace,
            &mut Following::default(),
        )
    }

    fn path(
        &self,
        scope: ScopeId,
        path: &WrittenPath,
        namespace: Namespace,
        is_import: bool,
        following: &mut Following,
    ) -> Option<Target> {
        let module = self.scopes[scope].module;
        let krate = self[module].krate;
        let root = self.crates[krate].root;
        let Some((first, rest)) = path.segments.split_first() else {
            return Some(if is_import {
                Target::Def(root)
            } else {
                Target::Unknown
            });
        };
        let namespace_at = |left: usize| {
            if left == 0 {
                namespace
            } else {
                Namespace::Type
            }
        };
        let first_namespace = namespace_at(rest.len());
        // Where the path may start. The reading of the crate's own edition goes first.
        let mut starts = Vec::new();
        match &**first {
            "crate" => starts.push(Target::Def(root)),
            "self" => starts.push(Target::Def(module)),
            "super" => starts.push(Target::Def(self.module_of(module))),
            _ if path.is_global => {
                starts.extend(self.extern_prelude(krate, first));
                // That is also how `$crate` is printed.
                starts.extend(self.linked_as(krate, first));
            }
            _ => starts.extend(self.lexical(scope, first, first_namespace, is_import, following)),
        }
        let is_keyword = matches!(&**first, "crate" | "self" | "super");
        if (is_import || path.is_global) && !is_keyword && self.may_expand_2015(krate) {
            let supply = self.in_module(root, first, first_namespace, following);
            let is_own_edition = self.crates[krate].is_2015;
            let at = if is_own_edition { 0 } else { starts.len() };
            let may_be_globbed = starts.is_empty()
                || (is_own_edition
                    && !is_standard(first)
                    && !supply.open_globs.iter().all(|it| is_harmless(it)));
            let from_root = supply
                .found
                .or((may_be_globbed && !supply.open_globs.is_empty()).then_some(Target::Unknown));
            starts.splice(at..at, from_root);
        }
        starts.dedup();
        let mut ends = starts.into_iter().map(|start| {
            let mut steps = rest.iter().enumerate();
            steps.try_fold(start, |from, (index, name)| {
                self.step(from, name, namespace_at(rest.len() - index - 1), following)
            })
        });
        let own = ends.next()?;
        match ends.flatten().all(|other| Some(other) == own) {
            true => own,
            false => Some(Target::Unknown),
        }
    }

    fn step(
        &self,
        from: Target,
        name: &str,
        namespace: Namespace,
        following: &mut Following,
    ) -> Option<Target> {
        match from {
            Target::Foreign(path) => Some(Target::Foreign(within(&path, name))),
            Target::Presumed(path) => Some(Target::Presumed(within(&path, name))),
            Target::Unknown => Some(Target::Unknown),
            Target::Def(id) => match self[id].kind {
                DefKind::Module(_) if name == "super" => Some(Target::Def(self.module_of(id))),
                DefKind::Module(_) => {
                    let supply = self.in_module(id, name, namespace, following);
                    supply
                        .found
                        .or_else(|| from_globs(name, &supply.open_globs))
                }
                DefKind::Adt(..) => self.member(id, name, namespace).map(Target::Def),
                _ => Some(Target::Unknown),
            },
        }
    }

    /// What the first name of a path stands for.
    fn lexical(
        &self,
        scope: ScopeId,
        name: &str,
        namespace: Namespace,
        is_import: bool,
        following: &mut Following,
    ) -> Option<Target> {
        let mut open_globs = Vec::new();
        for scope in std::iter::successors(Some(scope), |&scope| self.scopes[scope].outer) {
            let supply = self.supply(scope, name, namespace, following);
            // In an import, it is an error for a glob to hide a name.
            let is_hidden = !is_import && !open_globs.is_empty();
            match supply
                .found
                .or_else(|| known_from_globs(name, &supply.open_globs))
            {
                Some(_) if is_hidden => return Some(Target::Unknown),
                Some(found) if !found.is_surely_in(namespace) => {
                    let mut outer = std::iter::successors(self.scopes[scope].outer, |&it| {
                        self.scopes[it].outer
                    });
                    let has_rival = outer.any(|scope| {
                        let rival = self.supply(scope, name, namespace, following).found;
                        rival.is_some_and(|it| it != found)
                    });
                    return Some(if has_rival { Target::Unknown } else { found });
                }
                Some(found) => return Some(found),
                None => open_globs.extend(supply.open_globs),
            }
        }
        let krate = self[self.scopes[scope].module].krate;
        let is_type = namespace == Namespace::Type;
        let everywhere = (self.extern_prelude(krate, name).filter(|_| is_type))
            .or_else(|| prelude(name).map(Target::Foreign))
            .or_else(|| primitive(name).filter(|_| is_type).map(Target::Foreign));
        let is_hidden = !is_import && !open_globs.iter().all(|glob| is_harmless(glob));
        match everywhere {
            Some(Target::Foreign(path)) if is_hidden => Some(Target::Presumed(path)),
            Some(_) if is_hidden => Some(Target::Unknown),
            Some(found) => Some(found),
            None => from_globs(name, &open_globs),
        }
    }

    fn in_module(
        &self,
        module: DefId,
        name: &str,
        namespace: Namespace,
        following: &mut Following,
    ) -> Supply<'_> {
        match self[module].kind {
            DefKind::Module(scope) => self.supply(scope, name, namespace, following),
            _ => Supply::default(),
        }
    }

    /// Looks in one scope, and in the modules that its globs lead to.
    fn supply(
        &self,
        scope: ScopeId,
        name: &str,
        namespace: Namespace,
        following: &mut Following,
    ) -> Supply<'_> {
        let mut supply = Supply::default();
        // With each scope goes the innermost module that holds every glob on the way to it: a name
        // gets through if it can be seen from there.
        let mut visits = vec![(scope, Some(self.scopes[scope].module))];
        // What is seen of the imports that may hide a glob, or may be of the other namespace.
        let mut rivals = Vec::new();
        let (mut seen, mut next) = (FxHashSet::from_iter(visits.clone()), 0);
        while let Some(&(scope, viewer)) = visits.get(next) {
            next += 1;
            let is_visible = |visibility: Visibility| {
                visibility.is_none_or(|module| viewer.is_some_and(|it| self.is_inside(it, module)))
            };
            // What a private import names matters only if it may hide a glob that can be seen.
            let Scope { names, globs, .. } = &self.scopes[scope];
            let own = names.get(name).into_iter().flatten().map(|it| it.1);
            if !(own.chain(globs.iter().map(|it| it.visibility))).any(is_visible) {
                continue;
            }
            if let Some((target, visibility)) = self.declared(scope, name, namespace, following) {
                let hides_globs = globs.is_empty() || target.is_surely_in(namespace);
                let target = is_visible(visibility).then_some(target);
                if hides_globs {
                    supply.offer(target);
                    continue;
                }
                rivals.push(target);
            }
            let module = self.scopes[scope].module;
            let viewer =
                viewer.and_then(|it| self.ancestors(it).find(|&it| self.is_inside(module, it)));
            for glob in globs.iter().filter(|it| is_visible(it.visibility)) {
                match &glob.target {
                    Target::Def(id) => match self[*id].kind {
                        DefKind::Module(inner) if !seen.insert((inner, viewer)) => {}
                        DefKind::Module(inner) => visits.push((inner, viewer)),
                        _ => supply.offer(self.member(*id, name, namespace).map(Target::Def)),
                    },
                    Target::Foreign(path) if self.supplies_only_macros(path) => {}
                    open if supply.open_globs.contains(&open) => {}
                    open => supply.open_globs.push(open),
                }
            }
        }
        for rival in rivals {
            let is_contested = supply.found.is_some() && supply.found != rival;
            supply.found = if is_contested {
                Some(Target::Unknown)
            } else {
                rival
            };
        }
        supply
    }

    fn is_inside(&self, inner: DefId, outer: DefId) -> bool {
        self.ancestors(inner).any(|it| it == outer)
    }

    fn supplies_only_macros(&self, glob: &str) -> bool {
        self.macro_crates.contains(glob) || MACRO_GLOBS.contains(&glob)
    }

    /// What a scope binds to a name by an item or a single import.
    fn declared(
        &self,
        scope: ScopeId,
        name: &str,
        namespace: Namespace,
        following: &mut Following,
    ) -> Option<(Target, Visibility)> {
        let (name, bindings) = self.scopes[scope].names.get_key_value(name)?;
        let key = (scope, name.clone());
        // An import never names itself, so `use a::a` looks past it.
        let is_circular = following.chain.contains(&key);
        following.chain.push(key);
        let found = bindings.iter().filter_map(|(binding, visibility)| {
            let target = match binding {
                Binding::Def(id) if !self[*id].is_in(namespace) => None,
                Binding::Def(id) => Some(match &self[*id].kind {
                    DefKind::ExternCrate(flag) => self.extern_crate(self[*id].krate, flag),
                    _ => Target::Def(*id),
                }),
                Binding::Use(_) if is_circular => None,
                Binding::Use(path) => self.import(scope, path, namespace, following),
            };
            Some((target?, *visibility))
        });
        let best = found.min_by_key(|(target, _)| target.doubt());
        following.chain.pop();
        best
    }

    /// What an import binds in a namespace. It names something in one, so it is unknown if
    /// nothing is found in any.
    fn import(
        &self,
        scope: ScopeId,
        path: &WrittenPath,
        namespace: Namespace,
        following: &mut Following,
    ) -> Option<Target> {
        following.count += 1;
        if following.chain.len() > MAX_IMPORTS || following.count > MAX_FOLLOWED {
            return Some(Target::Unknown);
        }
        let other = match namespace {
            Namespace::Type => Namespace::Value,
            Namespace::Value => Namespace::Type,
        };
        (self.path(scope, path, namespace, true, following)).or_else(|| {
            let elsewhere = self.path(scope, path, other, true, following);
            elsewhere.is_none().then_some(Target::Unknown)
        })
    }
}

impl Target {
    /// A foreign path is found in both namespaces, though it may name only a function or a macro.
    fn is_surely_in(&self, namespace: Namespace) -> bool {
        match self {
            Target::Def(_) => true,
            Target::Foreign(path) => namespace == Namespace::Type && is_type_or_module(path),
            Target::Presumed(_) | Target::Unknown => false,
        }
    }

    /// Orders the bindings of one name. rustc refuses two in one namespace, and only a definition
    /// is sure to be in the namespace that is asked about.
    fn doubt(&self) -> u8 {
        match self {
            Target::Def(_) => 0,
            Target::Unknown => 1,
            Target::Presumed(_) => 2,
            Target::Foreign(_) => 3,
        }
    }
}

impl Supply<'_> {
    fn offer(&mut self, target: Option<Target>) {
        self.found = (self.found.take().into_iter().chain(target)).min_by_key(Target::doubt);
    }
}

fn within(module: &str, name: &str) -> String {
    canonical_foreign(&format!("{module}::{name}"))
}

fn is_harmless(glob: &Target) -> bool {
    matches!(glob, Target::Foreign(path) if HARMLESS_GLOBS.iter().any(|it| path.split("::").next() == Some(it)))
}

/// A type or trait of the standard library that one of these globs is known to supply.
fn known_from_globs(name: &str, globs: &[&Target]) -> Option<Target> {
    globs.iter().find_map(|glob| match glob {
        Target::Foreign(module) => Some(within(module, name))
            .filter(|it| is_known(it))
            .map(Target::Foreign),
        _ => None,
    })
}

/// A name that only a glob whose names are not known can have supplied.
fn from_globs(name: &str, globs: &[&Target]) -> Option<Target> {
    known_from_globs(name, globs).or_else(|| match globs {
        [] => None,
        [Target::Foreign(module)] => Some(Target::Foreign(within(module, name))),
        _ => Some(Target::Unknown),
    })
}
