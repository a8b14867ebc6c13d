//! From printed paths to canonical ones.
//!
//! rustc prints the crate's own items without its name, so `log::Level` may start with a module
//! or with a crate. Other crates' items are printed by their shortest public path.

use super::Read;
use super::naming::Naming;
use super::printed::{Printed, Segment};
use crate::mir::source::{
    DefId, DefKind, Namespace, Target, canonical_foreign, is_standard, may_be_standard, only,
};
use crate::mir::unify::{Fit, Unifier};
use crate::mir::{Name, Ty};

/// What a printed path names.
pub struct Found {
    pub name: Name,
    /// Nothing if it is foreign, and several if it is one of those twins.
    pub defs: Vec<DefId>,
}

fn foreign(base: &str, rest: &[Segment]) -> Found {
    let path = rest
        .iter()
        .fold(base.to_owned(), |path, it| path + "::" + it.name());
    Found {
        name: canonical_foreign(&path).into(),
        defs: Vec::new(),
    }
}

impl Naming<'_> {
    pub fn locate(&self, path: &[Segment], namespace: Namespace) -> Read<Found> {
        let items = self.items;
        let this = &items.crates[self.krate];
        let ambiguous = || {
            let names: Vec<_> = path.iter().map(Segment::name).collect();
            Err(format!(
                "`{}` could name either of two items",
                names.join("::")
            ))
        };
        let impl_at = path.iter().rposition(|it| matches!(it, Segment::Impl(..)));
        if let Some((Segment::Impl(ty, of_trait), rest)) =
            impl_at.map(|at| (&path[at], &path[at + 1..]))
        {
            return match self.inside_impl(&self.outline(ty), of_trait.as_deref(), rest, namespace) {
                Some(found) => self.distinct(found).map_or_else(ambiguous, Ok),
                None => Ok(foreign(&format!("?{}", self.key(path)?), &[])),
            };
        }
        let (first, rest) = path.split_first().ok_or("a path is empty")?;
        let name = first.name();
        let local = self.below(this.root, path, namespace);
        let external = match (items.extern_crate(self.krate, name), rest.first()) {
            (_, None) => None,
            (None, _) => return ambiguous(),
            (Some(Target::Def(root)), _) => self.exported(root, rest, namespace),
            (_, Some(second)) => {
                let exists = is_standard(name) && may_be_standard(second.name());
                (exists || this.foreign_crates.contains(name)).then(|| foreign(name, rest))
            }
        };
        match (local, external) {
            (Some(local), Some(external)) if local.name != external.name => ambiguous(),
            (Some(found), _) | (_, Some(found)) => self.distinct(found).map_or_else(ambiguous, Ok),
            _ if items.crate_of(self.krate, name).is_some() => {
                Ok(foreign(&format!("?{name}"), rest))
            }
            _ => Ok(foreign(name, rest)),
        }
    }

    /// Refuses twins that print alike, as in a module and a function of one name.
    fn distinct(&self, found: Found) -> Option<Found> {
        let modules: Vec<_> = found
            .defs
            .iter()
            .map(|&id| self.items.module_of(id))
            .collect();
        modules
            .windows(2)
            .all(|pair| pair[0] == pair[1])
            .then_some(found)
    }

    /// Follows a public path from a module of another crate of the workspace.
    fn exported(&self, module: DefId, path: &[Segment], namespace: Namespace) -> Option<Found> {
        let defined = self.below(module, path, namespace);
        let Some((first, rest)) = path.split_first() else {
            return defined;
        };
        let follow = |target| match target {
            Target::Def(id) => self.exported(id, rest, namespace),
            Target::Foreign(base) | Target::Presumed(base) => Some(foreign(&base, rest)),
        };
        if !rest.is_empty() || namespace == Namespace::Type {
            return defined.or_else(|| {
                follow(
                    self.items
                        .lookup_in(module, first.name(), Namespace::Type)?,
                )
            });
        }
        let mut values = self.items.printed_as(module, first.name());
        match values.len() {
            0 => defined,
            1 => follow(values.remove(0)),
            _ => Some(self.unknown(path)),
        }
    }

    /// A name that no other mention has.
    pub fn unknown(&self, path: &[Segment]) -> Found {
        let last = path.last().map_or("", Segment::name);
        foreign(&format!("?{}", self.mention(last)), path)
    }

    /// Follows the path of a definition from an enclosing one.
    fn below(&self, start: DefId, path: &[Segment], namespace: Namespace) -> Option<Found> {
        let items = self.items;
        let krate = items[start].krate;
        let mut clean = items[start].path.to_string();
        let mut printed = clean.clone();
        // A module may share the name of an `extern crate`, so that is the second choice.
        let mut imported: Option<(&Name, &[Segment])> = None;
        for (index, segment) in path.iter().enumerate() {
            let rest = &path[index + 1..];
            let is_adt = |&id: &DefId| matches!(items[id].kind, DefKind::Adt(..));
            if !rest.is_empty()
                && let Some(id) = items
                    .at(krate, &clean, Namespace::Type)
                    .into_iter()
                    .find(is_adt)
            {
                let args = index.checked_sub(1).map_or(&[][..], |at| path[at].args());
                let args = args.iter().map(|arg| self.outline(arg)).collect();
                let name = if items.has_twin(id, Namespace::Type) {
                    &printed
                } else {
                    &**items[id].type_name()
                };
                let found =
                    self.inside_impl(&Ty::adt(name.into(), args), None, &path[index..], namespace);
                if found.is_some() {
                    return found;
                }
            }
            printed = printed + "::" + segment.name();
            if !segment.name().starts_with('{') {
                clean = clean + "::" + segment.name().split('#').next()?;
            }
            let Some(defs) = items.crates[krate].by_path.get(clean.as_str()) else {
                let (name, rest) = imported?;
                return match items.extern_crate(krate, name)? {
                    Target::Def(root) if items[root].krate == krate => None,
                    Target::Def(root) => self.exported(root, rest, namespace),
                    Target::Foreign(base) | Target::Presumed(base) => Some(foreign(&base, rest)),
                };
            };
            for &id in defs {
                if let DefKind::ExternCrate(name) = &items[id].kind {
                    imported = Some((name, rest));
                }
            }
        }
        let defs = items.at(krate, &clean, namespace);
        let name = match defs[..] {
            [] => return None,
            [id] if matches!(items[id].kind, DefKind::Adt(..)) => items[id].type_name().clone(),
            [id] => items[id].path.clone(),
            _ => printed.into(),
        };
        Some(Found { name, defs })
    }

    /// An item declared in a method, whose impl is printed by its header.
    fn inside_impl(
        &self,
        self_ty: &Ty,
        of_trait: Option<&[Segment]>,
        path: &[Segment],
        namespace: Namespace,
    ) -> Option<Found> {
        let items = self.items;
        let [method, _, ..] = path else { return None };
        let trait_args = of_trait
            .and_then(<[_]>::last)
            .map_or(&[][..], Segment::args);
        let trait_args: Vec<_> = trait_args.iter().map(|arg| self.outline(arg)).collect();
        let trait_name = match of_trait {
            Some(path) => Some(self.locate(path, Namespace::Type).ok()?.name),
            None => None,
        };
        let hosts = items.hosts_of(method.name(), self_ty);
        let in_sight =
            hosts.filter(|&id| items.in_sight(self.krate).any(|it| it == items[id].krate));
        let found = in_sight.filter_map(|id| {
            let pattern = items.pattern(id, &items[id].as_impl()?.self_ty);
            let mut unifier = Unifier::default();
            let mut fit = unifier.unify(&pattern, self_ty);
            match (items.implemented(id, pattern), &trait_name) {
                (None, None) => {}
                (Some(bound), Some(name)) => {
                    fit = fit.min(items.same_trait(self.krate, bound.path.as_deref(), name));
                    for (pattern, arg) in bound.args[1..].iter().zip(&trait_args) {
                        fit = fit.min(unifier.unify(pattern, arg));
                    }
                }
                _ => return None,
            }
            self.below(id, path, namespace).filter(|_| fit != Fit::No)
        });
        only(found)
    }

    /// A type in the header of an impl, whose parameters are not this body's.
    fn outline(&self, printed: &Printed) -> Ty {
        let outliner = Naming {
            parameters: Some(Vec::new()),
            is_lenient: true,
            ..self.clone()
        };
        outliner
            .ty(printed)
            .unwrap_or_else(|_| Ty::Opaque("".into()))
    }
}
