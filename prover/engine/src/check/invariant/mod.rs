//! `invariant`: every value of a type has a property, since all code that can set its private
//! fields restores it before other code can look.

mod escapes;
mod property;
mod writers;

use std::collections::BTreeSet;

pub use property::Property;
pub use writers::{Writer, writers};

use super::{Rejection, require};
use crate::Engine;
use crate::cover::Cover;
use crate::index::Index;
use crate::mir::{AdtKind, BodyId, CrateId, Name, Ty};
use crate::proof::Invariant;
use crate::smt::Limits;
use crate::term::{Symbol, Term};

/// Properties that every value of a type has, and the loop invariants that show it.
#[derive(Clone)]
pub struct TypeInvariant {
    pub properties: Vec<Property>,
    /// The fields whose writers are followed: at least those that the properties read.
    pub fields: BTreeSet<usize>,
    /// For each of those writers, in their order.
    pub in_writers: Vec<Vec<Invariant>>,
    /// For the cover itself.
    pub in_cover: Vec<Invariant>,
}

pub(super) fn check(
    engine: &Engine,
    cover: &Cover,
    claim: &TypeInvariant,
    limits: Limits,
) -> Result<(), Rejection> {
    let (index, properties) = (&engine.index, &claim.properties);
    let ty = receiver(index, cover.root).ok_or(Rejection::Unproved)?;
    require((properties.iter()).all(|it| it.ty() == ty && it.fields().is_subset(&claim.fields)))?;
    let writers = writers(engine, cover.root, &claim.fields).ok_or(Rejection::Unproved)?;
    require(writers.len() == claim.in_writers.len())?;
    for (writer, invariants) in writers.iter().zip(&claim.in_writers) {
        let assumptions = assumed(index, writer.id, properties);
        let obligations = (properties.iter()).flat_map(|it| writer.obligations(it, &assumptions));
        let reasoner = engine.reasoner(&writer.trace, &assumptions, limits);
        require(reasoner.proves(&obligations.collect::<Vec<_>>(), invariants)?)?;
    }
    let assumptions = assumed(index, cover.root, properties);
    let reasoner = engine.reasoner(&cover.trace, &assumptions, limits);
    require(reasoner.proves(&cover.obligations(), &claim.in_cover)?)
}

/// The type of a function's `self`, if its own crate defines it and none of its arguments is fixed.
pub fn receiver<'a>(index: &Index<'a>, function: BodyId) -> Option<&'a Ty> {
    let (program, krate) = (index.program, index.krate(function));
    let body = program.body(function).ok()?;
    (body.parameters > 0 && index.maker(function).is_none()).then_some(())?;
    let ty @ Ty::Adt(_, arguments) = without_reference(&body.locals[1]) else {
        return None;
    };
    let is_general = arguments.iter().all(|it| matches!(it, Ty::Param(_)));
    (is_general && program.adt(krate, ty)?.krate == Some(krate)).then_some(ty)
}

/// That the properties hold of each of a function's parameters that has their type.
pub fn assumed(index: &Index, function: BodyId, properties: &[Property]) -> Vec<Term> {
    let body = index.program.body(function);
    let parameters = body.map_or(&[][..], |body| &body.locals[1..=body.parameters]);
    let of_parameter = |(ty, position)| {
        let own = (properties.iter()).filter(move |it| it.ty() == without_reference(ty));
        own.map(move |property| property.of(&Term::symbol(Symbol(position))))
    };
    parameters.iter().zip(0..).flat_map(of_parameter).collect()
}

fn without_reference(ty: &Ty) -> &Ty {
    match ty {
        Ty::Shared(target) | Ty::Unique(target) => target,
        _ => ty,
    }
}

/// The module outside which some fields of a struct cannot be named.
fn privacy(index: &Index, krate: CrateId, ty: &Ty, fields: &BTreeSet<usize>) -> Option<Name> {
    let adt = index.program.adt(krate, ty)?;
    (adt.kind == AdtKind::Struct && adt.krate == Some(krate)).then_some(())?;
    let scope = |&index: &usize| adt.variants.first()?.fields.get(index)?.visible_in.clone();
    let scopes = fields.iter().map(scope).collect::<Option<Vec<_>>>()?;
    scopes.into_iter().min_by_key(|scope| scope.len())
}
