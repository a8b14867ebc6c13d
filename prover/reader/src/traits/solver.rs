//! Trait selection: which impl applies, whether a bound holds, and what a projection is.

use std::cell::{Cell, RefCell};
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::impls::{Header, OfTrait};
use super::unify::{Fit, Unifier, compare};
use crate::source::{Bound, CALL_RESULT, DefId, DefKind, Items, Namespace, only};
use crate::{CrateId, Name, Program, Substitution, Ty, split_path};

/// How deeply bounds and projections are followed.
const MAX_DEPTH: usize = 32;
/// How many of them one question may follow in all.
const MAX_STEPS: usize = 10_000;

/// Standard traits with no impl for a bare parameter.
const WITHOUT_BLANKET: [&str; 12] = [
    "std::clone::",
    "std::cmp::",
    "std::default::",
    "std::fmt::",
    "std::hash::",
    "std::ops::",
    "std::convert::As",
    "std::iter::Iterator",
    "std::iter::DoubleEndedIterator",
    "std::iter::ExactSizeIterator",
    "std::iter::FromIterator",
    "std::iter::Extend",
];

/// Standard traits whose only associated type is `Iterator::Item`.
const EXTEND_ITERATOR: [&str; 2] = [
    "std::iter::DoubleEndedIterator",
    "std::iter::ExactSizeIterator",
];

/// Answers one question about one crate.
pub struct Solver<'a> {
    pub program: &'a Program,
    pub items: &'a Items,
    pub krate: CrateId,
    depth: Cell<usize>,
    steps: Cell<usize>,
    /// Arithmetic on types asks for each of these many times over.
    projected: RefCell<FxHashMap<Ty, Ty>>,
    implemented: RefCell<FxHashMap<(Name, Vec<Ty>), Fit>>,
}

/// An impl that is not ruled out.
pub struct Candidate<'a> {
    pub header: &'a Header,
    pub bindings: Substitution,
    /// Whether its header matches.
    shape: Fit,
    /// Whether its bounds hold too.
    fit: Fit,
}

impl Program {
    pub(crate) fn solver(&self, krate: CrateId) -> Solver<'_> {
        Solver {
            program: self,
            items: &self.items,
            krate,
            depth: Cell::new(0),
            steps: Cell::new(0),
            projected: RefCell::default(),
            implemented: RefCell::default(),
        }
    }
}

/// Whether a crate further down could fill it in to a type that counts as its own.
fn is_uncovered(ty: &Ty) -> bool {
    match ty {
        Ty::Adt(name, args) if &**name == "std::pin::Pin" => args.iter().any(is_uncovered),
        _ => ty.is_abstract() || ty.pointee().is_some_and(is_uncovered),
    }
}

/// An answer that a limit has cut short only says less, so it may be kept like any other.
fn remembered<K: Eq + Hash, V: Clone>(
    answers: &RefCell<FxHashMap<K, V>>,
    question: K,
    answer: impl FnOnce() -> V,
) -> V {
    if let Some(known) = answers.borrow().get(&question) {
        return known.clone();
    }
    let found = answer();
    answers.borrow_mut().insert(question, found.clone());
    found
}

impl<'a> Solver<'a> {
    /// Runs one step of a search that might not end.
    pub fn step<T>(&self, search: impl FnOnce() -> T) -> Option<T> {
        if self.depth.get() == MAX_DEPTH || self.steps.get() == MAX_STEPS {
            return None;
        }
        self.steps.update(|steps| steps + 1);
        self.depth.update(|depth| depth + 1);
        let result = search();
        self.depth.update(|depth| depth - 1);
        Some(result)
    }

    pub fn is_model(&self, def: DefId) -> bool {
        self.items[def].krate == self.items.models()
    }

    /// The impls in sight that could be for a type.
    pub fn headers(&self, ty: &Ty) -> impl Iterator<Item = &'a Header> {
        let impls = self.program.impls();
        (impls.candidates(ty).map(|it| &impls[it])).filter(|it| self.is_in_sight(it))
    }

    pub(super) fn is_in_sight(&self, header: &Header) -> bool {
        self.items.sees(self.krate, self.items[header.def].krate)
    }

    pub fn workspace_trait(&self, path: &str) -> Option<DefId> {
        let def = self.items.definition(self.krate, path, Namespace::Type)?;
        matches!(self.items[def].kind, DefKind::Trait).then_some(def)
    }

    /// Adds the arguments that a trait's defaults supply. Those of the standard library are `Self`.
    pub fn complete(&self, path: &str, mut args: Vec<Ty>, length: usize) -> Vec<Ty> {
        if let Some(def) = self.workspace_trait(path) {
            return self.items.with_defaults(def, args.clone()).unwrap_or(args);
        }
        if path.starts_with("std::") && args.len() < length {
            args.resize(length, args[0].clone());
        }
        args
    }

    /// The impls that could make `args[0]`, which is not abstract, implement a trait. One of a
    /// trait whose name is in doubt counts if it has the member asked about, or the trait's name.
    pub fn candidates(&self, path: &str, args: &[Ty], member: Option<&str>) -> Vec<Candidate<'a>> {
        let candidate = |&(position, mut shape): &(usize, Fit)| {
            let header = &self.program.impls()[position];
            let written = header.of_trait.as_ref()?;
            let has = |name| {
                self.items[header.def]
                    .children
                    .iter()
                    .any(|&it| &*self.items[it].name == name)
            };
            if shape == Fit::Maybe
                && (written.name()).is_some_and(|name| name != split_path(path).1)
                && !member.is_some_and(has)
            {
                return None;
            }
            let patterns = self.complete(path, header.args.clone(), args.len());
            let args = self.complete(path, args.to_vec(), patterns.len());
            if patterns.len() != args.len() || self.items[header.def].as_impl()?.is_tentative {
                shape = shape.min(Fit::Maybe);
            }
            let mut unifier = Unifier::default();
            for (pattern, ty) in patterns.iter().zip(&args) {
                shape = shape.min(unifier.unify(pattern, ty));
            }
            let fit = match shape {
                Fit::Yes => self.bounds_hold(header.def, &header.bounds, &mut unifier),
                other => other,
            };
            (fit != Fit::No).then_some(Candidate {
                header,
                bindings: unifier.bindings,
                shape,
                fit,
            })
        };
        let headers = self.headers_of_trait(path, &args[0]);
        headers.iter().filter_map(candidate).collect()
    }

    /// Those of [`Solver::headers`] that could be of a trait, with how sure that is.
    fn headers_of_trait(&self, path: &str, ty: &Ty) -> OfTrait {
        let impls = self.program.impls();
        let fit = |position: usize| {
            let written = impls[position].of_trait.as_ref()?;
            let fit = self.items.same_trait(self.krate, written, path);
            (fit != Fit::No && self.is_in_sight(&impls[position])).then_some((position, fit))
        };
        let key = (self.krate, path.into(), ty.adt_path().cloned());
        (impls.of_trait).get(key, || impls.candidates(ty).filter_map(fit).collect())
    }

    /// The impl that applies, given that some impl does.
    pub fn select<'c>(
        &self,
        path: &str,
        args: &[Ty],
        candidates: &'c [Candidate<'a>],
    ) -> Option<&'c Candidate<'a>> {
        if let [sole] = candidates {
            let is_forced = || !self.is_open(args) && !self.may_have_foreign_impl(path, args);
            return (sole.fit == Fit::Yes || (sole.shape == Fit::Yes && is_forced()))
                .then_some(sole);
        }
        // By coherence, an impl that surely applies is the only one.
        let chosen = only(candidates.iter().filter(|it| it.fit == Fit::Yes))?;
        let mut sized = self.sized_bindings(chosen.header.def, &chosen.bindings);
        sized.all(|ty| self.is_sized(ty)).then_some(chosen)
    }

    /// Whether an impl for these types could be out of sight: in a crate further down, or written
    /// for a standard type that a foreign crate exports under its own name.
    fn is_open(&self, args: &[Ty]) -> bool {
        let is_foreign = |ty: &Ty| matches!(ty, Ty::Adt(name, _) if !name.starts_with("std::") && self.items.crate_of(self.krate, name).is_none());
        args.iter()
            .any(|ty| is_uncovered(ty) || ty.any(&is_foreign))
    }

    /// The types that a definition's parameters demand to be `Sized`.
    fn sized_bindings<'b>(
        &self,
        def: DefId,
        bindings: &'b Substitution,
    ) -> impl Iterator<Item = &'b Ty> {
        let parameters = self.items.generics(def).flat_map(|it| &it.parameters);
        parameters
            .filter(|it| it.is_sized)
            .filter_map(|it| bindings.get(&it.name))
    }

    fn may_have_foreign_impl(&self, path: &str, args: &[Ty]) -> bool {
        if self.workspace_trait(path).is_some() {
            return false;
        }
        let is_own = |ty: &Ty| matches!(ty, Ty::Adt(name, _) if self.items.crate_of(self.krate, name).is_some());
        match (path, args) {
            ("std::convert::From", [to, from]) => !is_own(to) || compare(to, from) != Fit::No,
            ("std::iter::IntoIterator", [ty]) => {
                let iterator = match ty {
                    Ty::Unique(to) => to,
                    _ => ty,
                };
                let is_ours =
                    is_own(ty) || matches!(ty, Ty::Shared(to) | Ty::Unique(to) if is_own(to));
                let is_iterator = |ty: &Ty| {
                    !self
                        .candidates(
                            "std::iter::Iterator",
                            std::slice::from_ref(ty),
                            Some("next"),
                        )
                        .is_empty()
                };
                !is_ours || is_iterator(iterator)
            }
            _ => !is_own(&args[0]) || !WITHOUT_BLANKET.iter().any(|it| path.starts_with(it)),
        }
    }

    /// Checks the bounds of a definition, and binds the parameters that they determine. Of a model's,
    /// only those on the models' own traits count.
    pub fn bounds_hold(&self, def: DefId, bounds: &[Bound], unifier: &mut Unifier) -> Fit {
        let mut fit = Fit::Yes;
        let is_own = |path: &str| self.workspace_trait(path).is_some();
        let counts = |bound: &Bound| {
            !self.is_model(def) || bound.of_trait.path().is_some_and(|path| is_own(path))
        };
        if self.is_model(def) {
            bounds
                .iter()
                .for_each(|bound| self.bind_call_result(bound, unifier));
        }
        let mut pending: Vec<_> = bounds.iter().filter(|bound| counts(bound)).collect();
        let is_ready = |bound: &Bound, known: &Substitution| {
            let is_free = |ty: &Ty| matches!(ty, Ty::Param(name) if known.get(name).is_none());
            !bound.args.iter().any(|ty| ty.any(&is_free))
        };
        while let Some(next) = pending
            .iter()
            .position(|bound| is_ready(bound, &unifier.bindings))
        {
            let bound = pending.remove(next);
            fit = fit.min(
                self.step(|| self.bound_holds(bound, unifier))
                    .unwrap_or(Fit::Maybe),
            );
            if fit == Fit::No {
                return fit;
            }
        }
        let is_unsized = |ty: &Ty| matches!(ty, Ty::Str | Ty::Slice(_) | Ty::Dyn(_));
        if self.sized_bindings(def, &unifier.bindings).any(is_unsized) {
            return Fit::No;
        }
        let is_checked = pending.is_empty() && self.items.generics(def).all(|it| !it.is_unknown);
        if is_checked { fit } else { fit.min(Fit::Maybe) }
    }

    /// Binds the parameters in the `R` of `F: Fn(..) -> R`, if `F` is known.
    fn bind_call_result(&self, bound: &Bound, unifier: &mut Unifier) {
        if let ([(name, pattern)], Some(Ty::Param(callee))) =
            (bound.bindings.as_slice(), bound.args.first())
            && &**name == CALL_RESULT
            && !pattern.has_projection()
            && let Some(actual) = unifier.bindings.get(callee).and_then(Ty::call_result)
        {
            unifier.unify(pattern, &self.normalise(actual));
        }
    }

    fn bound_holds(&self, bound: &Bound, unifier: &mut Unifier) -> Fit {
        let Some(path) = bound.of_trait.path() else {
            return Fit::Maybe;
        };
        let args: Vec<_> = bound
            .args
            .iter()
            .map(|ty| self.normalise(&ty.replace(&unifier.bindings)))
            .collect();
        let question = (path.clone(), args.clone());
        let mut fit = remembered(&self.implemented, question, || self.implements(path, &args));
        for (name, pattern) in bound
            .bindings
            .iter()
            .filter(|(name, _)| &**name != CALL_RESULT)
        {
            let actual = self.normalise(&self.associated(path, name, &args));
            let expected = match pattern.has_projection() {
                true => compare(
                    &self.normalise(&pattern.replace(&unifier.bindings)),
                    &actual,
                ),
                false => unifier.unify(pattern, &actual),
            };
            fit = fit.min(expected);
        }
        fit
    }

    /// The associated type that a bound such as `Trait<Name = T>` is about. It may be a supertrait's.
    fn associated(&self, path: &str, name: &str, args: &[Ty]) -> Ty {
        let items = self.items;
        let declares = |&def: &DefId| items.member(def, name, Namespace::Type).is_some();
        let (owner, args) = match self.with_supertraits(path).into_iter().find(declares) {
            Some(def) if items.has_only_self(def) => (&*items[def].path, &args[..1]),
            None if EXTEND_ITERATOR.contains(&path) => ("std::iter::Iterator", args),
            _ => (path, args),
        };
        Ty::Projection(format!("{owner}::{name}").into(), args.into())
    }

    fn implements(&self, path: &str, args: &[Ty]) -> Fit {
        if args[0].is_abstract() {
            return Fit::Maybe;
        }
        let candidates = self.candidates(path, args, None);
        // A struct or enum in a dump can be called only by an impl of its own, which is a candidate.
        let is_call = ["std::ops::Fn", "std::ops::FnMut", "std::ops::FnOnce"].contains(&path);
        let is_own = args[0]
            .adt_path()
            .is_some_and(|it| self.program.defines(self.krate, it));
        let is_closed =
            (is_call && is_own) || (self.workspace_trait(path).is_some() && !self.is_open(args));
        let otherwise = if is_closed { Fit::No } else { Fit::Maybe };
        let is_trusted =
            |it: &&Candidate| !self.is_model(it.header.def) || self.workspace_trait(path).is_some();
        candidates
            .iter()
            .filter(is_trusted)
            .map(|it| it.fit)
            .fold(otherwise, Fit::max)
    }

    /// Resolves the projections that can be.
    pub fn normalise(&self, ty: &Ty) -> Ty {
        if !ty.has_projection() {
            return ty.clone();
        }
        let ty = ty.map(|part| self.normalise(part));
        let Ty::Projection(path, args) = &ty else {
            return ty;
        };
        remembered(&self.projected, ty.clone(), || {
            let projected = self.step(|| self.project(path, args));
            projected.flatten().unwrap_or_else(|| ty.clone())
        })
    }

    /// Whether the standard library's only `IntoIterator` for a type is the one for all iterators.
    fn can_only_iterate(&self, ty: &Ty) -> bool {
        match ty {
            Ty::Unique(target) => self.can_only_iterate(target),
            Ty::Adt(path, _) => {
                path.starts_with("std::iter::") || self.program.defines(self.krate, path)
            }
            _ => false,
        }
    }

    fn project(&self, path: &str, args: &[Ty]) -> Option<Ty> {
        let (of_trait, name) = split_path(path);
        if args.first()?.is_abstract() {
            return None;
        }
        let candidates = self.candidates(of_trait, args, Some(name));
        if candidates.is_empty() {
            if path == "std::iter::IntoIterator::IntoIter" && self.can_only_iterate(&args[0]) {
                return Some(args[0].clone());
            }
            if path == "std::iter::IntoIterator::Item" {
                // The trait's own bound says so.
                let iterator = self.project("std::iter::IntoIterator::IntoIter", args)?;
                return self.project("std::iter::Iterator::Item", &[iterator]);
            }
            // A trait of the models may stand in for a standard one.
            let model = *only(self.program.links.models.get(path)?)?;
            let holds =
                self.implements(&self.items[self.items.container(model)?].path, args) == Fit::Yes;
            return self
                .project(&self.items[model].path, args)
                .filter(|_| holds);
        }
        let chosen = self.select(of_trait, args, &candidates)?;
        let member = self
            .items
            .member(chosen.header.def, name, Namespace::Type)?;
        let DefKind::Alias(Some(written)) = &self.items[member].kind else {
            return None;
        };
        let usage = || Ty::Projection(path.into(), args.into()).key();
        let bindings = self.completed(member, &[], chosen.bindings.clone(), usage)?;
        let ty = self.items.ty(member, written);
        let is_told = !ty.any(&Ty::is_doubtful);
        is_told.then(|| self.normalise(&ty.replace(&bindings)))
    }

    /// Sees that every parameter is bound. Those that a model's signature leaves free become types
    /// of their own, told by the usage.
    pub fn completed(
        &self,
        def: DefId,
        impl_arguments: &[Name],
        mut bindings: Substitution,
        usage: impl Fn() -> String,
    ) -> Option<Substitution> {
        for name in self.items.parameters(def).iter().chain(impl_arguments) {
            if bindings.get(name).is_none() {
                let unknown = self
                    .is_model(def)
                    .then(|| format!("`{name}` in {}", usage()))?;
                bindings.0.push((name.clone(), Ty::Opaque(unknown.into())));
            }
        }
        Some(bindings)
    }
}
