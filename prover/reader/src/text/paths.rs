//! From printed paths to canonical ones.
//!
//! rustc prints the crate's own items without its name, so `log::Level` may start with a module
//! or with a crate. Other crates' items are printed by their shortest public path.

use super::Read;
use super::naming::Naming;
use super::printed::{Printed, Segment};
use crate::source::{
    DefId, DefKind, Namespace, Target, canonical_foreign, is_standard, may_be_standard,
};
use crate::traits::unify::{Fit, Unifier};
use crate::{Name, Ty, unnumbered};

/// What a printed path names.
#[derive(PartialEq)]
pub struct Found {
    pub name: Name,
    /// Nothing if it is foreign, and several if it is one of those twins.
    pub defs: Vec<DefId>,
}

/// One way to read a path: what it then names, unless that cannot be told.
pub type Reading = Option<Found>;

fn foreign(base: &str, rest: &[Segment]) -> Vec<Reading> {
    let path = rest
        .iter()
        .fold(base.to_owned(), |path, it| path + "::" + it.name());
    vec![Some(Found {
        name: canonical_foreign(&path).into(),
        defs: Vec::new(),
    })]
}

impl Naming<'_> {
    /// What a path names, unless that cannot be told. It is an error if it may name several things.
    pub fn locate(&self, path: &[Segment], namespace: Namespace) -> Read<Reading> {
        let mut readings = self.readings(path, namespace);
        let last = readings.pop();
        readings.retain(|other| Some(other) != last.as_ref());
        let reading = last.flatten();
        if readings.is_empty() && reading.as_ref().is_none_or(|it| self.is_distinct(it)) {
            return Ok(reading);
        }
        let names: Vec<_> = path.iter().map(Segment::name).collect();
        Err(format!(
            "`{}` could name either of two items",
            names.join("::")
        ))
    }

    /// Every way to read a path.
    pub fn readings(&self, path: &[Segment], namespace: Namespace) -> Vec<Reading> {
        let items = self.items;
        let this = &items.crates[self.krate];
        let impl_at = path.iter().rposition(|it| matches!(it, Segment::Impl(..)));
        if let Some((Segment::Impl(ty, of_trait), rest)) =
            impl_at.map(|at| (&path[at], &path[at + 1..]))
        {
            return self.inside_impl(&self.outline(ty), of_trait.as_deref(), rest, namespace);
        }
        let mut readings = self.below(this.root, path, namespace);
        let [first, rest @ ..] = path else {
            return readings;
        };
        let (name, Some(second)) = (first.name(), rest.first()) else {
            return readings;
        };
        for root in items.linked_as(self.krate, name) {
            readings.extend(self.follow(root, rest, namespace));
        }
        // The sysroot has more crates than the standard ones, and tools link to their own.
        let is_unlisted = || !this.linked.contains_key(name) && !items.is_at_root(self.krate, name);
        if (is_standard(name) && may_be_standard(second.name()))
            || (readings.is_empty() && is_unlisted())
        {
            readings.extend(foreign(name, rest));
        }
        readings
    }

    /// Twins may print alike, as in a module and a function of one name.
    fn is_distinct(&self, found: &Found) -> bool {
        let mut modules = found.defs.iter().map(|&id| self.items.module_of(id));
        (modules.next()).is_none_or(|first| modules.all(|it| it == first))
    }

    fn follow(&self, from: Target, path: &[Segment], namespace: Namespace) -> Vec<Reading> {
        match from {
            Target::Def(id) => self.exported(id, path, namespace),
            Target::Foreign(base) => foreign(&base, path),
            Target::Presumed(_) | Target::Unknown => vec![None],
        }
    }

    /// Follows a public path from a module of another dump.
    fn exported(&self, module: DefId, path: &[Segment], namespace: Namespace) -> Vec<Reading> {
        let mut defined = self.below(module, path, namespace);
        let Some((first, rest)) = path.split_first() else {
            return defined;
        };
        if !rest.is_empty() || namespace == Namespace::Type {
            let target = self.items.lookup_in(module, first.name(), Namespace::Type);
            // A type of the module's own has been followed already. A module of its own may
            // export more than it declares.
            let is_own = |target: &Target| matches!(target, Target::Def(id) if self.items[*id].parent == Some(module) && *self.items[*id].name == *first.name() && !matches!(self.items[*id].kind, DefKind::Module(_)));
            let imported = target.filter(|target| defined.is_empty() || !is_own(target));
            let crates = self.items.crates_printed_as(module, first.name());
            let targets = imported
                .into_iter()
                .chain(crates.into_iter().filter(|_| !rest.is_empty()));
            defined.extend(targets.flat_map(|it| self.follow(it, rest, namespace)));
            return defined;
        }
        let values = self.items.printed_as(module, first.name());
        match values.is_empty() {
            true => defined,
            false => (values.into_iter())
                .flat_map(|value| self.follow(value, rest, namespace))
                .collect(),
        }
    }

    /// Follows the path of a definition from an enclosing one.
    fn below(&self, start: DefId, path: &[Segment], namespace: Namespace) -> Vec<Reading> {
        let items = self.items;
        let krate = items[start].krate;
        let mut readings = Vec::new();
        let mut clean = items[start].path.to_string();
        let mut printed = clean.clone();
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
                let self_ty = Ty::adt(name.into(), args);
                readings.extend(self.inside_impl(&self_ty, None, &path[index..], namespace));
            }
            printed.extend(["::", segment.name()]);
            if !segment.name().starts_with('{') {
                clean.extend(["::", unnumbered(segment.name())]);
            }
            let Some(defs) = items.crates[krate].by_path.get(clean.as_str()) else {
                return readings;
            };
            // rustc names a crate by the path of its `extern crate`.
            for &id in defs.iter().filter(|_| !rest.is_empty()) {
                if let DefKind::ExternCrate(flag) = &items[id].kind
                    && &**flag != "self"
                    // The one that rustc adds to each crate comes first, so it has no number.
                    && !(is_standard(flag) && index == 0 && segment.name().contains('#'))
                {
                    readings.extend(self.follow(items.extern_crate(krate, flag), rest, namespace));
                }
            }
        }
        let defs = items.at(krate, &clean, namespace);
        let name = match defs[..] {
            [] => return readings,
            [id] if matches!(items[id].kind, DefKind::Adt(..)) => items[id].type_name().clone(),
            [id] => items[id].path.clone(),
            _ => printed.into(),
        };
        readings.push(Some(Found { name, defs }));
        readings
    }

    /// An item declared in a method, whose impl is printed by its header.
    fn inside_impl(
        &self,
        self_ty: &Ty,
        of_trait: Option<&[Segment]>,
        path: &[Segment],
        namespace: Namespace,
    ) -> Vec<Reading> {
        let items = self.items;
        let [method, _, ..] = path else {
            return Vec::new();
        };
        let trait_args = of_trait
            .and_then(<[_]>::last)
            .map_or(&[][..], Segment::args);
        let trait_args: Vec<_> = trait_args.iter().map(|arg| self.outline(arg)).collect();
        let trait_name = match of_trait {
            Some(path) => match self.locate(path, Namespace::Type) {
                Ok(Some(found)) => Some(found.name),
                _ => return vec![None],
            },
            None => None,
        };
        let hosts = items.hosts_of(method.name(), self_ty);
        let in_sight = hosts.filter(|&id| items.sees(self.krate, items[id].krate));
        let found = in_sight.filter_map(|id| {
            let pattern = items.pattern(id, &items[id].as_impl()?.self_ty);
            let mut unifier = Unifier::default();
            let mut fit = unifier.unify(&pattern, self_ty);
            match (items.implemented(id, pattern), &trait_name) {
                (None, None) => {}
                (Some(bound), Some(name)) => {
                    fit = fit.min(items.same_trait(self.krate, &bound.of_trait, name));
                    for (pattern, arg) in bound.args[1..].iter().zip(&trait_args) {
                        fit = fit.min(unifier.unify(pattern, arg));
                    }
                }
                _ => return None,
            }
            (fit != Fit::No).then(|| self.below(id, path, namespace))
        });
        // Impls that cannot be told apart here still print differently.
        match Vec::from_iter(found.flatten()) {
            several if several.len() > 1 => vec![None],
            readings => readings,
        }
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
