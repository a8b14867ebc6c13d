//! `invariant`: every value of a type has a property, since all code that can set its private
//! fields restores it before other code can look.

mod escapes;
mod property;
mod subject;
mod writers;

use std::collections::BTreeSet;

pub use property::Property;
pub use subject::Subject;
pub use writers::{Writer, writers};

use super::{Rejection, require};
use crate::cover::{Cover, Coverage, Instance};
use crate::index::Index;
use crate::mir::BodyId;
use crate::proof::Invariant;
use crate::smt::Limits;
use crate::term::Term;

/// Properties that every value of a type has, and the loop invariants that show it.
#[derive(Clone)]
pub struct TypeInvariant {
    pub subject: Subject,
    pub properties: Vec<Property>,
    /// The fields whose writers are followed: at least those that the properties read.
    pub fields: BTreeSet<usize>,
    /// For each of those writers, in their order.
    pub in_writers: Vec<Vec<Invariant>>,
    /// For the cover itself.
    pub in_cover: Vec<Invariant>,
}

pub(super) fn check(
    coverage: &Coverage,
    cover: &Cover,
    claim: &TypeInvariant,
    limits: Limits,
) -> Result<(), Rejection> {
    let (engine, index) = (coverage.engine, coverage.index());
    let (subject, properties) = (&claim.subject, &claim.properties);
    require(Subject::all_in(index, cover).contains(subject))?;
    require(
        (properties.iter())
            .all(|it| it.subject() == subject && it.fields().is_subset(&claim.fields)),
    )?;
    let writers = writers(engine, cover, subject, &claim.fields).ok_or(Rejection::Unproved)?;
    require(writers.len() == claim.in_writers.len())?;
    for (writer, invariants) in writers.iter().zip(&claim.in_writers) {
        let assumptions = assumed(index, (writer.id, &writer.instance), properties);
        let obligations = (properties.iter()).flat_map(|it| writer.obligations(it, &assumptions));
        let reasoner = engine.reasoner(&writer.trace, &assumptions, limits);
        require(reasoner.proves(&obligations.collect::<Vec<_>>(), invariants)?)?;
    }
    let assumptions = assumed(index, (cover.root, &cover.instance), properties);
    let reasoner = engine.reasoner(&cover.trace, &assumptions, limits);
    require(reasoner.proves(&cover.obligations(), &claim.in_cover)?)
}

/// That the properties hold of each value of their type that a function is given.
pub fn assumed(index: &Index, function: (BodyId, &Instance), properties: &[Property]) -> Vec<Term> {
    let of_all = |it: &Property| {
        it.subject()
            .in_parameters(index, function, |value| it.of(value))
    };
    properties.iter().flat_map(of_all).collect()
}
