//! `invariant`: guesses a type's properties from the checks in its methods, and drops those that
//! some function fails to keep until the rest are kept by all.

use std::collections::{BTreeMap, BTreeSet};

use contract_prof_instrument::{CheckId, CheckKind, When};

use crate::check::Step;
use crate::check::invariant::{Property, TypeInvariant, assumed, receiver, writers};
use crate::cover::Cover;
use crate::exec::Evaluation;
use crate::explain::may_have_effect;
use crate::invariants::Depth;
use crate::mir::BodyId;
use crate::proof::Invariant;
use crate::search::{Proof, Search};
use crate::term::Symbol;
use crate::{Decision, Rule, describe};

/// At most this many checks are sources of properties, and so many properties are tried.
const MOST_SOURCES: usize = 32;
const MOST_PROPERTIES: usize = 16;

pub fn find(search: &Search, covers: &[Cover]) -> Option<Decision> {
    let proof = prove(search, covers)?;
    let name = describe::ty(receiver(search.index(), covers.last()?.root)?);
    let reason = format!("every way to make or change a `{name}` keeps what it needs");
    search.conclude((&[], When::Always), Rule::Invariant, reason, proof)
}

pub fn prove(search: &Search, covers: &[Cover]) -> Option<Proof> {
    let step = |cover| type_invariant(search, cover).map(Step::TypeInvariant);
    covers.iter().map(step).collect()
}

fn type_invariant(search: &Search, cover: &Cover) -> Option<TypeInvariant> {
    let is_about_self = |each: &Evaluation| each.formulas().any(|it| it.mentions(Symbol(0)));
    cover.evaluations.iter().any(is_about_self).then_some(())?;
    let prove_from = |properties: &[Property]| {
        let assumptions = assumed(search.index(), cover.root, properties);
        let invariants =
            search.invariants((cover.root, &cover.trace), &assumptions, Depth::AllLoops);
        let found = invariants.find(&cover.obligations(), || !may_have_effect(search, cover));
        search.meter().note(found)
    };
    let mut properties = guess(search, cover.root)?;
    prove_from(&properties)?;
    // A field that something sets unseen takes only the properties that read it along.
    let mut are_seen = BTreeMap::new();
    properties.retain(|property| {
        let is_seen = || writers(search.engine(), cover.root, property.fields()).is_some();
        *are_seen
            .entry(property.fields().clone())
            .or_insert_with(is_seen)
    });
    let fields = properties
        .iter()
        .flat_map(Property::fields)
        .copied()
        .collect();
    let in_writers = keep_inductive(search, cover.root, &fields, &mut properties)?;
    Some(TypeInvariant {
        in_cover: prove_from(&properties)?,
        properties,
        fields,
        in_writers,
    })
}

/// What the checks in the type's methods say of their `self` alone, this check first.
fn guess(search: &Search, method: BodyId) -> Option<Vec<Property>> {
    let index = search.index();
    let ty = receiver(index, method)?;
    let methods =
        (index.checked_bodies(index.krate(method))).filter(|&id| receiver(index, id) == Some(ty));
    let checks = methods.flat_map(|id| index.checks_in(id).iter().map(move |&check| (id, check)));
    let mut conditions = BTreeSet::new();
    let is_new = |(_, check): &(BodyId, CheckId)| {
        (index.inventory.check(*check)).is_some_and(|check| {
            check.kind != CheckKind::Capture && conditions.insert(&check.condition)
        })
    };
    let sources = [(method, search.coverage.check)].into_iter().chain(checks);
    let mut properties = Vec::new();
    for (method, check) in sources.filter(is_new).take(MOST_SOURCES) {
        for property in Property::stated_by(search.engine(), method, check) {
            if !properties.contains(&property) {
                properties.push(property);
            }
        }
    }
    properties.truncate(MOST_PROPERTIES);
    Some(properties).filter(|properties| !properties.is_empty())
}

/// Drops the properties that some writer does not keep. Gives each writer's loop invariants.
fn keep_inductive(
    search: &Search,
    method: BodyId,
    fields: &BTreeSet<usize>,
    properties: &mut Vec<Property>,
) -> Option<Vec<Vec<Invariant>>> {
    let writers = writers(search.engine(), method, fields)?;
    loop {
        let (before, mut in_writers) = (properties.len(), Vec::new());
        for writer in &writers {
            let assumptions = assumed(search.index(), writer.id, properties);
            let invariants =
                search.invariants((writer.id, &writer.trace), &assumptions, Depth::AllLoops);
            let mut own = Vec::new();
            properties.retain(|property| {
                let found = invariants.find(&writer.obligations(property, &assumptions), || true);
                search
                    .meter()
                    .note(found)
                    .map(|found| own.extend(found))
                    .is_some()
            });
            in_writers.push(own);
        }
        if properties.len() == before {
            return Some(in_writers);
        }
    }
}
