//! The type that an invariant is about, and where a function's parameters hold values of it.

use std::collections::BTreeSet;

use crate::cover::{Cover, Instance};
use crate::index::Index;
use crate::mir::{AdtKind, BodyId, CrateId, Name, Ty};
use crate::term::{Bounds, Key, Symbol, Term};

/// Values are looked for so many fields, elements and boxes below a parameter.
const DEEPEST: usize = 3;

/// A struct, either with all of its arguments fixed or with none.
#[derive(Clone, PartialEq)]
pub struct Subject {
    ty: Ty,
    /// The crate that defines it.
    krate: CrateId,
    /// The one binary whose values are meant, if they are one's.
    binary: Option<CrateId>,
}

fn without_reference(ty: &Ty) -> &Ty {
    match ty {
        Ty::Shared(target) | Ty::Unique(target) => target,
        _ => ty,
    }
}

/// The types of a function's parameters, less the reference that its input symbols stand behind.
fn parameters(index: &Index, function: BodyId, instance: &Instance) -> Vec<Ty> {
    let body = index
        .program
        .body(function)
        .ok()
        .filter(|_| index.maker(function).is_none());
    let written = body.map_or(&[][..], |body| &body.locals[1..=body.parameters]);
    let ty = |it| instance.ty(index.program, function, without_reference(it));
    written.iter().map(ty).collect()
}

/// What is said of a value, as a formula.
type Saying<'s> = &'s mut dyn FnMut(&Ty, &Term) -> Term;

/// That something holds of each value in a function's parameters.
fn of_all_values(index: &Index, function: BodyId, instance: &Instance, say: Saying) -> Vec<Term> {
    let krate = instance.seen_from(index.program, function);
    let inputs = parameters(index, function, instance).into_iter().zip(0..);
    let of_input = |(ty, at)| within(index, krate, (&ty, &Term::symbol(Symbol(at))), DEEPEST, say);
    inputs.map(of_input).collect()
}

/// That something holds of a value and of each that it holds.
fn within(
    index: &Index,
    krate: CrateId,
    (ty, value): (&Ty, &Term),
    depth: usize,
    say: Saying,
) -> Term {
    if let Ty::Shared(target) = ty {
        return within(index, krate, (target, value), depth, say);
    }
    let own = say(ty, value);
    let mut below = |ty: &Ty, value: &Term| match depth.checked_sub(1) {
        Some(depth) => within(index, krate, (ty, value), depth, say),
        None => Term::bool(true),
    };
    let parts: Vec<Term> = match (ty, ty.parts().first()) {
        (Ty::Adt(..), Some(item)) if ty.is_adt("std::boxed::Box") => {
            vec![below(item, &value.field(&Key::Pointee))]
        }
        (_, Some(item)) if matches!(ty, Ty::Slice(_)) || ty.is_adt("std::vec::Vec") => {
            vec![Term::forall(&Term::int(0), &value.len(), |at| {
                below(item, &value.element(at))
            })]
        }
        (Ty::Tuple(types), _) => {
            let fields = types.iter().enumerate();
            fields
                .map(|(at, ty)| below(ty, &value.field(&Key::Field(at))))
                .collect()
        }
        _ => {
            let adt = index
                .program
                .public_adt(krate, ty)
                .filter(|it| it.kind != AdtKind::Union);
            let (mut parts, tags) = (Vec::new(), tag_bounds(index, krate, ty));
            for (adt, variant) in adt
                .iter()
                .flat_map(|adt| adt.variants.iter().map(move |it| (adt, it)))
            {
                for (at, field) in variant.fields.iter().enumerate() {
                    if adt.kind == AdtKind::Struct {
                        parts.push(below(&field.ty, &value.field(&Key::Field(at))));
                    } else if let (Some(tag), Some(tags)) = (variant.discriminant, &tags) {
                        let is_it = value.field(&Key::Tag).as_int(tags).equals(&Term::int(tag));
                        let held = value.field(&Key::Variant(variant.name.clone(), at));
                        parts.push(is_it.implies(&below(&field.ty, &held)));
                    }
                }
            }
            parts
        }
    };
    own.and(&Term::all(&parts))
}

/// The discriminants of an enum, if they are so small that no `repr` wraps them round.
fn tag_bounds(index: &Index, krate: CrateId, ty: &Ty) -> Option<Bounds> {
    let variants = index.program.public_adt(krate, ty)?.variants;
    let tags: BTreeSet<i128> = variants
        .iter()
        .map(|it| it.discriminant)
        .collect::<Option<_>>()?;
    let (&least, &most) = (tags.first()?, tags.last()?);
    (0 <= least && most <= i8::MAX.into()).then(|| Bounds::new(least, most))
}

impl Subject {
    /// The structs in the parameters of a cover's root that can have an invariant, outermost first.
    pub fn all_in(index: &Index, cover: &Cover) -> Vec<Subject> {
        let (root, instance, mut all) = (cover.root, &cover.instance, Vec::new());
        let (seen_from, receiver) = (
            instance.seen_from(index.program, root),
            parameters(index, root, instance),
        );
        of_all_values(index, root, instance, &mut |ty, _| {
            let adt = index
                .program
                .public_adt(seen_from, ty)
                .filter(|it| it.kind == AdtKind::Struct);
            // Parameters are told by their names, which mean the same in the type's own methods only.
            let is_general = |krate| {
                *instance == Instance::default()
                    && krate == seen_from
                    && receiver.first() == Some(ty)
                    && is_distinct_parameters(ty)
            };
            let krate = adt
                .and_then(|it| it.krate)
                .filter(|&it| !ty.any(&Ty::is_abstract) || is_general(it));
            let subject = krate.map(|krate| Subject {
                ty: ty.clone(),
                krate,
                binary: instance.binary,
            });
            all.extend(subject.filter(|it| !all.contains(it)));
            Term::bool(true)
        });
        all
    }

    pub fn ty(&self) -> &Ty {
        &self.ty
    }

    pub fn krate(&self) -> CrateId {
        self.krate
    }

    /// The instances that stand for all uses of a function, as far as values of the type go.
    pub(super) fn instances(&self, index: &Index, function: BodyId) -> Vec<Instance> {
        let is_narrow = !self.ty.parts().is_empty() && !self.ty.any(&Ty::is_abstract);
        let used = (is_narrow && index.program.is_generic(function))
            .then(|| index.effects.instances(function));
        let mut all = used.flatten().unwrap_or_else(|| vec![Instance::default()]);
        all.retain(|it| {
            it.binary
                .zip(self.binary)
                .is_none_or(|(its, own)| its == own)
        });
        all
    }

    /// An instance in which a function's first parameter has the type.
    pub fn method_instance(&self, index: &Index, function: BodyId) -> Option<Instance> {
        let written = parameters(index, function, &Instance::default());
        (written.first()?.adt_path() == self.ty.adt_path()).then_some(())?;
        let is_method = |it: &Instance| parameters(index, function, it).first() == Some(&self.ty);
        self.instances(index, function).into_iter().find(is_method)
    }

    /// That something holds of each value of the type in a function's parameters.
    pub(super) fn in_parameters(
        &self,
        index: &Index,
        (function, instance): (BodyId, &Instance),
        holds: impl Fn(&Term) -> Term,
    ) -> Vec<Term> {
        let say = &mut |ty: &Ty, value: &Term| match *ty == self.ty {
            true => holds(value),
            false => Term::bool(true),
        };
        let mut all = of_all_values(index, function, instance, say);
        all.retain(|it| !it.is_true());
        all
    }

    /// How many fields it has.
    pub(super) fn width(&self, index: &Index) -> usize {
        let adt = index
            .program
            .adt(self.binary.unwrap_or(self.krate), &self.ty);
        adt.iter()
            .flat_map(|it| &it.variants)
            .map(|it| it.fields.len())
            .sum()
    }

    /// The module outside which some of its fields cannot be named.
    pub(super) fn privacy(&self, index: &Index, fields: &BTreeSet<usize>) -> Option<Name> {
        let adt = index
            .program
            .adt(self.binary.unwrap_or(self.krate), &self.ty)?;
        let scope = |&at: &usize| adt.variants.first()?.fields.get(at)?.visible_in.clone();
        let scopes = fields.iter().map(scope).collect::<Option<Vec<_>>>()?;
        scopes.into_iter().min_by_key(|scope| scope.len())
    }
}

fn is_distinct_parameters(ty: &Ty) -> bool {
    let parts = ty.parts();
    let is_new =
        |(at, part): (usize, &&Ty)| matches!(part, Ty::Param(_)) && !parts[..at].contains(part);
    parts.iter().enumerate().all(is_new)
}
