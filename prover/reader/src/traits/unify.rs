//! Comparing types whose parameters may still become anything.

use crate::source::{Items, TraitName, is_standard};
use crate::{CrateId, Doubt, Substitution, Ty, last_word, split_path};

/// Whether something holds for no, for perhaps some, or for all values of the parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    Maybe,
    Yes,
}

/// Matches patterns against types, binding only the parameters of the patterns.
#[derive(Default)]
pub struct Unifier {
    pub bindings: Substitution,
}

impl Unifier {
    pub fn unify(&mut self, pattern: &Ty, ty: &Ty) -> Fit {
        let Ty::Param(name) = pattern else {
            return structurally(pattern, ty, &mut |pattern, ty| self.unify(pattern, ty));
        };
        match self.bindings.get(name) {
            Some(bound) => compare(bound, ty),
            None => {
                self.bindings.0.push((name.clone(), ty.clone()));
                Fit::Yes
            }
        }
    }

    /// Like [`Self::unify`], but takes some parts of the type to be whatever they may be.
    pub fn unify_around(&mut self, pattern: &Ty, ty: &Ty, is_open: &dyn Fn(&Ty) -> bool) -> Fit {
        match pattern {
            _ if is_open(ty) && self.unify(pattern, ty) != Fit::No => Fit::Yes,
            Ty::Param(_) => self.unify(pattern, ty),
            _ => structurally(pattern, ty, &mut |pattern, ty| {
                self.unify_around(pattern, ty, is_open)
            }),
        }
    }

    pub fn unify_all(&mut self, patterns: &[Ty], types: &[Ty]) -> Fit {
        if patterns.len() != types.len() {
            return Fit::No;
        }
        let pairs = patterns.iter().zip(types);
        pairs.fold(Fit::Yes, |fit, (pattern, ty)| {
            fit.min(self.unify(pattern, ty))
        })
    }
}

/// Whether two types of one body are the same.
pub fn compare(left: &Ty, right: &Ty) -> Fit {
    match left == right {
        true => Fit::Yes,
        false => structurally(left, right, &mut compare).min(Fit::Maybe),
    }
}

fn structurally(pattern: &Ty, ty: &Ty, part: &mut dyn FnMut(&Ty, &Ty) -> Fit) -> Fit {
    let mut parts = |pattern: &Ty, ty: &Ty| {
        let (patterns, types) = (pattern.parts(), ty.parts());
        let start = if patterns.len() == types.len() {
            Fit::Yes
        } else {
            Fit::Maybe
        };
        patterns
            .into_iter()
            .zip(types)
            .fold(start, |fit, (pattern, ty)| fit.min(part(pattern, ty)))
    };
    match (pattern, ty) {
        (Ty::Dyn(_), other) | (other, Ty::Dyn(_)) if !other.is_abstract() => Fit::No,
        (Ty::Unsure(doubt, written, args), Ty::Adt(name, _)) => {
            let in_std = |path: &str| path.split("::").next().is_some_and(is_standard);
            match doubt {
                Doubt::Twin(_) if last_word(name) == &**written => {
                    parts(pattern, ty).min(Fit::Maybe)
                }
                Doubt::Twin(_) => Fit::No,
                Doubt::Foreign if written == name => parts(pattern, ty).max(Fit::Maybe),
                // No alias in the standard library stands for another crate's type.
                Doubt::Foreign if in_std(written) && !in_std(name) && args.is_empty() => Fit::No,
                Doubt::Foreign | Doubt::Hidden(_) => Fit::Maybe,
            }
        }
        (Ty::Unsure(Doubt::Twin(_), ..), _) if !ty.is_abstract() => Fit::No,
        _ if pattern.is_abstract() || ty.is_abstract() => Fit::Maybe,
        (Ty::Adt(left, _), Ty::Adt(right, _)) if left == right => parts(
            &pattern.with_default_argument(),
            &ty.with_default_argument(),
        ),
        (Ty::Tuple(left), Ty::Tuple(right)) if left.len() == right.len() => parts(pattern, ty),
        (Ty::Array(..), Ty::Array(..))
        | (Ty::Slice(_), Ty::Slice(_))
        | (Ty::Shared(_), Ty::Shared(_))
        | (Ty::Unique(_), Ty::Unique(_)) => parts(pattern, ty),
        (Ty::Raw(_, left), Ty::Raw(_, right)) if left == right => parts(pattern, ty),
        (Ty::Closure(..), Ty::Closure(..))
        | (Ty::FnItem(_), Ty::FnItem(_))
        | (Ty::FnPointer(_), Ty::FnPointer(_)) => Fit::Maybe,
        _ if pattern == ty => Fit::Yes,
        _ => Fit::No,
    }
}

impl Items {
    /// Whether the trait that a source writes is the one that a dump prints. A foreign crate may
    /// export any trait under any name.
    pub(crate) fn same_trait(&self, krate: CrateId, written: &TraitName, printed: &str) -> Fit {
        let is_settled =
            |path: &str| path.starts_with("std::") || self.crate_of(krate, path).is_some();
        match written.path().map(|path| &**path) {
            Some(written) if written == printed => Fit::Yes,
            Some(written) if written.starts_with("std::") && printed.starts_with("std::") => {
                if split_path(written).1 == split_path(printed).1
                    && split_path(written).0.contains("prelude")
                {
                    Fit::Maybe
                } else {
                    Fit::No
                }
            }
            Some(written)
                if is_settled(written)
                    && (is_settled(printed) || !written.starts_with("std::")) =>
            {
                Fit::No
            }
            _ => Fit::Maybe,
        }
    }
}
