//! The types that a generic function's parameters can stand for.
//!
//! Where a bound is on a trait that no other crate can name, its impls are all that there can be.
//! Elsewhere the impls in sight are only examples.

use super::solver::Solver;
use super::unify::{Fit, Unifier};
use crate::source::{Binding, Bound, DefId, DefKind, Parameter, Target, TraitName};
use crate::split_path;
use crate::{BodyId, CrateId, IntTy, Name, Program, Substitution, Ty};

/// A function with more instances than this is treated as open to any type.
const MOST_INSTANCES: usize = 32;
const MOST_EXAMPLES: usize = 2;
/// Standard traits that `u8` has.
const BYTE_TRAITS: &str =
    "Clone Copy Debug Default Display Eq Hash Ord PartialEq PartialOrd Send Sized Sync Unpin";

const SIZED_TRAITS: &[&str] = &[
    "std::clone::Clone",
    "std::default::Default",
    "std::marker::Copy",
    "std::marker::Sized",
];

impl Program {
    /// Substitutions such that every use of a body is a case of one of them, if any are narrower
    /// than the body as it is written.
    pub fn all_instances(&self, krate: CrateId, body: BodyId) -> Option<Vec<Substitution>> {
        let generics = self.solver(krate).generics_of(body)?;
        let mut instances = vec![Substitution::default()];
        for parameter in generics.parameters() {
            let Some(types) = generics.all_types(parameter) else {
                continue;
            };
            let extend = |instance: &Substitution| {
                let with = |ty: &Ty| {
                    [
                        instance.0.as_slice(),
                        &[(parameter.name.clone(), ty.clone())],
                    ]
                    .concat()
                };
                types.iter().map(with).map(Substitution).collect::<Vec<_>>()
            };
            instances = instances
                .iter()
                .flat_map(extend)
                .filter(|it| generics.allows(it))
                .collect();
            (instances.len() <= MOST_INSTANCES).then_some(())?;
        }
        instances
            .first()
            .is_some_and(|first| !first.0.is_empty())
            .then_some(instances)
    }

    /// A few substitutions with which a generic body can be used.
    pub fn example_instances(&self, krate: CrateId, body: BodyId) -> Vec<Substitution> {
        let Some(generics) = self.solver(krate).generics_of(body) else {
            return Vec::new();
        };
        let example = |choice: usize| {
            let chosen = generics.parameters().filter_map(|parameter| {
                let types = generics.examples(parameter);
                Some((
                    parameter.name.clone(),
                    types.get(choice).or(types.last())?.clone(),
                ))
            });
            Substitution(chosen.collect())
        };
        let mut examples: Vec<_> = (0..MOST_EXAMPLES).map(example).collect();
        examples.dedup();
        examples.retain(|it| !it.0.is_empty() && generics.allows(it));
        examples
    }
}

/// The generics of one function.
struct Generics<'a> {
    solver: Solver<'a>,
    def: DefId,
    bounds: Vec<Bound>,
}

impl<'a> Solver<'a> {
    fn generics_of(self, body: BodyId) -> Option<Generics<'a>> {
        let (items, def) = (self.items, self.program.entry(body).def?);
        let mut bounds = items.bounds(def);
        let is_trait = |owner: &DefId| matches!(items[*owner].kind, DefKind::Trait);
        bounds.extend(items.container(def).filter(is_trait).map(|owner| Bound {
            of_trait: TraitName::Path(items[owner].path.clone()),
            args: items.parameters(owner).into_iter().map(Ty::Param).collect(),
            bindings: Vec::new(),
        }));
        let is_known = items.generics(def).all(|it| !it.is_unknown);
        is_known.then_some(Generics {
            solver: self,
            def,
            bounds,
        })
    }

    /// A trait of the workspace, and those of its supertraits that are too.
    pub fn with_supertraits(&self, path: &str) -> Vec<DefId> {
        let mut found = Vec::from_iter(self.workspace_trait(path));
        let mut next = 0;
        while let Some(&def) = found.get(next) {
            for bound in self.items.bounds(def).iter().filter(|it| is_on(it, "Self")) {
                let above = bound
                    .of_trait
                    .path()
                    .and_then(|path| self.workspace_trait(path));
                found.extend(above.filter(|above| !found.contains(above)));
            }
            next += 1;
        }
        found
    }

    /// Whether another crate might be able to name a definition.
    fn is_nameable(&self, def: DefId) -> bool {
        let items = self.items;
        let Some(parent) = items[def].parent else {
            return self.program.crates[items[def].krate].is_library;
        };
        let is_exported_in = |scope: &crate::source::Scope| {
            let is_named = scope.names.values().flatten().any(|binding| match binding {
                (Binding::Use(path), None) => {
                    path.segments.iter().rfind(|it| &***it != "self") == Some(&items[def].name)
                }
                _ => false,
            });
            let is_globbed = scope
                .globs
                .iter()
                .filter(|glob| glob.visibility.is_none())
                .any(|glob| [Target::Unknown, Target::Def(parent)].contains(&glob.target));
            items[scope.module].krate == items[def].krate && (is_named || is_globbed)
        };
        items[def].visibility.is_none()
            && (self.is_nameable(parent) || items.scopes.iter().any(is_exported_in))
    }

    /// The types that a trait's impls are for, and whether they are all certain. The impls' own
    /// parameters are renamed after `owner`, so that they meet no others.
    fn implementors(&self, of_trait: DefId, owner: &str) -> (Vec<Ty>, bool) {
        let (items, path) = (self.items, &self.items[of_trait].path);
        let (mut types, mut is_certain) = (Vec::new(), true);
        for header in (self.program.impls().all()).filter(|it| self.is_in_sight(it)) {
            let Some(written) = &header.of_trait else {
                continue;
            };
            match items.same_trait(self.krate, written, path) {
                Fit::No => continue,
                Fit::Maybe => {
                    is_certain = false;
                    continue;
                }
                Fit::Yes => {}
            }
            let renamed = |name: Name| (name.clone(), Ty::Param(format!("{name}'{owner}").into()));
            let ty = header.args[0].replace(&Substitution(
                items
                    .parameters(header.def)
                    .into_iter()
                    .map(renamed)
                    .collect(),
            ));
            if ty.any(&Ty::is_doubtful) || items[header.def].generics.is_unknown {
                is_certain = false;
            } else if !types.contains(&ty) {
                types.push(ty);
            }
        }
        (types, is_certain)
    }
}

fn is_on(bound: &Bound, parameter: &str) -> bool {
    matches!(bound.args.first(), Some(Ty::Param(name)) if &**name == parameter)
}

impl Generics<'_> {
    /// The named type parameters.
    fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        let all = self
            .solver
            .items
            .generics(self.def)
            .flat_map(|it| &it.parameters);
        all.filter(|it| it.ty.is_none() && !it.name.contains('#'))
    }

    fn own_traits(&self, parameter: &Parameter) -> impl Iterator<Item = DefId> {
        let bounds = self
            .bounds
            .iter()
            .filter(|bound| is_on(bound, &parameter.name));
        bounds
            .filter_map(|bound| bound.of_trait.path())
            .flat_map(|path| self.solver.with_supertraits(path))
    }

    fn all_types(&self, parameter: &Parameter) -> Option<Vec<Ty>> {
        // A trait object has its trait and the supertraits without an impl. A provided method is
        // compiled for one only by an impl of the method's own trait.
        let items = self.solver.items;
        let demands_size = |bound: &Bound| {
            is_on(bound, "Self")
                && bound
                    .of_trait
                    .path()
                    .is_some_and(|path| SIZED_TRAITS.contains(&&**path))
        };
        let is_sized = parameter.is_sized
            || self
                .own_traits(parameter)
                .any(|def| items.bounds(def).iter().any(demands_size));
        let is_own =
            |def: DefId| &*parameter.name == "Self" && items.container(self.def) == Some(def);
        let mut sealed = self
            .own_traits(parameter)
            .filter(|&def| (is_sized || is_own(def)) && !self.solver.is_nameable(def));
        sealed.find_map(|def| {
            let (types, is_certain) = self.solver.implementors(def, &parameter.name);
            is_certain.then_some(types)
        })
    }

    fn examples(&self, parameter: &Parameter) -> Vec<Ty> {
        if let Some(def) = self.own_traits(parameter).next() {
            let mut types = self.solver.implementors(def, &parameter.name).0;
            types.retain(|ty| !ty.is_abstract() && !ty.pointee().is_some_and(Ty::is_abstract));
            types.sort_by_key(|ty| ty.any(&Ty::is_abstract));
            return types;
        }
        let suits_bytes = |bound: &Bound| {
            let is_listed = |path: &Name| {
                path.starts_with("std::")
                    && BYTE_TRAITS.split(' ').any(|it| it == split_path(path).1)
            };
            bound.args.len() == 1 && bound.of_trait.path().is_some_and(is_listed)
        };
        let mut bounds = self
            .bounds
            .iter()
            .filter(|bound| is_on(bound, &parameter.name));
        let byte = Ty::Int(IntTy {
            bits: 8,
            signed: false,
            pointer_sized: false,
        });
        Vec::from_iter(bounds.all(suits_bytes).then_some(byte))
    }

    /// False only if a bound surely fails.
    fn allows(&self, instance: &Substitution) -> bool {
        let solver = self.solver.program.solver(self.solver.krate);
        let mut bindings = instance.clone();
        let free = solver
            .items
            .parameters(self.def)
            .into_iter()
            .filter(|name| instance.get(name).is_none());
        bindings
            .0
            .extend(free.map(|name| (name.clone(), Ty::Param(name))));
        solver.bounds_hold(self.def, &self.bounds, &mut Unifier { bindings }) != Fit::No
    }
}
