//! `invariant`: guesses a type's properties from the checks in its methods, and drops those that
//! some function fails to keep until the rest are kept by all.

use std::collections::{BTreeMap, BTreeSet};

use contract_prof_instrument::{CheckId, CheckKind, SiteId, When};

use super::instances;
use crate::check::Step;
use crate::check::invariant::{Property, Subject, TypeInvariant, Writer, assumed, writers};
use crate::cover::Cover;
use crate::exec::Evaluation;
use crate::explain::{earlier_checks, may_have_effect};
use crate::invariants::Depth;
use crate::mir::BodyId;
use crate::proof::Invariant;
use crate::search::{Proof, Search};
use crate::term::Term;
use crate::{Decision, Rule, describe};

/// At most this many checks are sources of properties, and so many properties are tried.
const MOST_SOURCES: usize = 32;
const MOST_PROPERTIES: usize = 16;
/// A check that costs more instructions than this loops, or calls what may.
const SCAN: u64 = 30;

pub fn find(search: &Search, covers: &[Cover]) -> Option<Decision> {
    find_on(search, &[], covers)
}

/// The same for a check that only repeats, on entry, what the type's methods check on their way out.
/// That takes no search, and so is tried before the rules that do.
pub fn find_on_entry(search: &Search, covers: &[Cover]) -> Option<Decision> {
    let is_first = |cover: &Cover| {
        let is_scan =
            |each: &Evaluation| each.cost > SCAN && !each.follows_loop && each.loops.is_empty();
        cover.evaluations.iter().all(is_scan) && earlier_checks(search, cover).next().is_none()
    };
    covers.iter().all(is_first).then(|| find(search, covers))?
}

/// The same for the calls along a route, from what the first of its functions is given.
pub fn find_on(search: &Search, route: &[SiteId], covers: &[Cover]) -> Option<Decision> {
    let proof = prove(search, covers)?;
    let name = describe::ty(subject_of(proof.steps.last()?)?.ty());
    let reason = format!("every way to make or change a `{name}` keeps what it needs");
    search.conclude((route, When::Always), Rule::Invariant, reason, proof)
}

fn subject_of(step: &Step) -> Option<&Subject> {
    match step {
        Step::TypeInvariant(claim) => Some(&claim.subject),
        Step::Instances(steps) | Step::Callers(steps) => steps.iter().find_map(subject_of),
        Step::Trace(_) => None,
    }
}

pub fn prove(search: &Search, covers: &[Cover]) -> Option<Proof> {
    let by_any = |cover: &Cover| {
        let mut subjects = Subject::all_in(search.index(), cover).into_iter();
        subjects
            .find_map(|it| type_invariant(search, cover, it))
            .map(Step::TypeInvariant)
    };
    let step = |cover| by_any(cover).or_else(|| instances::prove(search, cover, by_any));
    covers.iter().map(step).collect()
}

fn type_invariant(search: &Search, cover: &Cover, subject: Subject) -> Option<TypeInvariant> {
    let prove_from = |properties: &[Property]| {
        let assumptions = assumed(search.index(), (cover.root, &cover.instance), properties);
        let invariants =
            search.invariants((cover.root, &cover.trace), &assumptions, Depth::AllLoops);
        let found = invariants.find(&cover.obligations(), || true);
        search.meter().note(found)
    };
    let mut properties = guess(search, cover, &subject)?;
    let given = assumed(search.index(), (cover.root, &cover.instance), &properties);
    let is_related = |each: &Evaluation| {
        each.formulas()
            .any(|it| given.iter().any(|given| it.may_overlap(given)))
    };
    // Checks on the way may have said it all already.
    let adds_to = |each: &Evaluation| {
        let path = Term::all(&each.at.path);
        path.and(&Term::all(&given)) != path
    };
    (cover
        .evaluations
        .iter()
        .any(|it| is_related(it) && adds_to(it))
        && !may_have_effect(search, cover))
    .then_some(())?;
    prove_from(&properties)?;
    // A field that something sets unseen takes only the properties that read it along.
    let mut are_seen = BTreeMap::new();
    properties.retain(|property| {
        let is_seen = || writers(search.engine(), cover, &subject, property.fields()).is_some();
        *are_seen
            .entry(property.fields().clone())
            .or_insert_with(is_seen)
    });
    let fields = properties
        .iter()
        .flat_map(Property::fields)
        .copied()
        .collect();
    let writers = writers(search.engine(), cover, &subject, &fields)?;
    let in_writers = keep_inductive(search, &writers, &mut properties, |it| {
        prove_from(it).is_some()
    })?;
    Some(TypeInvariant {
        in_cover: prove_from(&properties)?,
        subject,
        properties,
        fields,
        in_writers,
    })
}

/// What the checks in the type's methods say of their `self` alone, this check first.
fn guess(search: &Search, cover: &Cover, subject: &Subject) -> Option<Vec<Property>> {
    let index = search.index();
    let is_method = |&id: &BodyId| subject.method_instance(index, id).is_some();
    let methods = index.checked_bodies(subject.krate()).filter(is_method);
    let checks = methods.flat_map(|id| index.checks_in(id).iter().map(move |&check| (id, check)));
    let mut conditions = BTreeSet::new();
    let is_new = |(_, check): &(BodyId, CheckId)| {
        (index.inventory.check(*check)).is_some_and(|check| {
            check.kind != CheckKind::Capture && conditions.insert(&check.condition)
        })
    };
    let own = Some((cover.body, search.coverage.check)).filter(|it| is_method(&it.0));
    let mut properties = Vec::new();
    for (method, check) in own
        .into_iter()
        .chain(checks)
        .filter(is_new)
        .take(MOST_SOURCES)
    {
        for property in Property::stated_by(search.engine(), subject, method, check) {
            if !properties.contains(&property) {
                properties.push(property);
            }
        }
    }
    properties.truncate(MOST_PROPERTIES);
    Some(properties).filter(|properties| !properties.is_empty())
}

/// Drops the properties that some writer does not keep, for as long as the rest are enough. Gives each
/// writer's loop invariants.
fn keep_inductive(
    search: &Search,
    writers: &[Writer],
    properties: &mut Vec<Property>,
    are_enough: impl Fn(&[Property]) -> bool,
) -> Option<Vec<Vec<Invariant>>> {
    loop {
        let (before, mut in_writers) = (properties.len(), vec![Vec::new(); writers.len()]);
        // A false property costs least in a small function.
        let mut each = Vec::from_iter(writers.iter().zip(&mut in_writers));
        each.sort_by_key(|(writer, _)| writer.trace.symbols.len() + writer.trace.handovers.len());
        for (writer, own) in each {
            let assumptions = assumed(search.index(), (writer.id, &writer.instance), properties);
            let invariants =
                search.invariants((writer.id, &writer.trace), &assumptions, Depth::AllLoops);
            let tried = properties.len();
            properties.retain(|property| {
                let found = invariants.find(&writer.obligations(property, &assumptions), || true);
                search
                    .meter()
                    .note(found)
                    .map(|found| own.extend(found))
                    .is_some()
            });
            (properties.len() == tried || are_enough(properties)).then_some(())?;
        }
        if properties.len() == before {
            return Some(in_writers);
        }
    }
}
