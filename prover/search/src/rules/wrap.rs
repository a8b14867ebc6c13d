//! `wrap`: other predicates of a function value, or the function's own code, imply a predicate.
//!
//! Which contracts meet on one value is known only at run time. So this proves implications between
//! all that could meet, and the library applies those whose premises it finds.

use contract_prof_instrument::{CheckId, Premises, When};

use super::body::establish;
use super::{PATIENCE, range};
use crate::check::wrap::are_movable;
use crate::contracts::{Callable, Copies, Part, Role, only_wrappings};
use crate::cover::{Cover, Coverage};
use crate::invariants::Depth;
use crate::search::{Proof, Search};
use crate::{Decision, Effort, Outcome, Rule, explain};

/// At most this many predicates, and as many functions, are tried as premises: the nearest.
const MOST_CANDIDATES: usize = 24;
/// Each function or postcondition is tried with at most this many preconditions.
const MOST_HELPERS: usize = 4;
/// A range guard takes many queries, and is looked for under at most this many sets of premises.
const MOST_GUARDS: usize = 8;

/// Decides a predicate of a function contract.
pub fn decide(search: &Search, covers: &[Cover]) -> Outcome {
    let reason = "it is true of every value";
    let always = prove(search, covers)
        .and_then(|it| search.conclude((&[], When::Always), Rule::Body, reason, it));
    if let Some(decision) = always {
        return Outcome::Skippable {
            decisions: vec![decision],
            completely: true,
        };
    }
    let (mut decisions, mut unproved) = (Vec::new(), Vec::new());
    for (alone, helped) in candidates(search) {
        let found: Vec<Decision> = match by_premises(search, &alone) {
            Some(decision) => vec![decision],
            None => helped
                .iter()
                .filter_map(|it| by_premises(search, it))
                .collect(),
        };
        if found.is_empty() {
            unproved.push([alone].into_iter().chain(helped.into_iter().take(1)));
        }
        decisions.extend(found);
    }
    let completely = leaves_no_evaluation(search, &decisions);
    if !completely {
        if search.meter().has_run_out() && search.limits.level < PATIENCE {
            return Outcome::OutOfEffort;
        }
        let plain = range::find(search, covers);
        let guarded =
            |premises| by_premises_in_range(search, premises, plain.as_ref().map(|_| covers));
        let sets = unproved.into_iter().take(MOST_GUARDS);
        decisions.extend(sets.filter_map(|mut sets| sets.find_map(guarded)));
        decisions.extend(plain);
    }
    match decisions.is_empty() {
        true => explain::why_kept(search, covers, Effort::MOST.level()),
        false => Outcome::Skippable {
            decisions,
            completely,
        },
    }
}

fn prove(search: &Search, covers: &[Cover]) -> Option<Proof> {
    establish(search, covers, Depth::AllLoops, || {
        !search.refutation(covers).is_certain()
    })
}

/// Each single premise of the right type, and the same with a precondition to help it.
fn candidates(search: &Search) -> Vec<(Premises, Vec<Premises>)> {
    let (contracts, Some(own)) = (
        search.engine().contracts(),
        search.engine().first_copy(search.coverage.check),
    ) else {
        return Vec::new();
    };
    let mut predicates = nearest(
        own,
        contracts
            .predicates
            .iter()
            .filter(|(id, _)| **id != search.coverage.check),
    );
    predicates.truncate(MOST_CANDIDATES);
    let helped = |alone: Premises, by: &dyn Fn(&Part) -> bool| {
        let helpers = predicates
            .iter()
            .filter(|(_, part)| part.role == Role::Pre && by(part));
        let with = |(id, _): &(CheckId, _)| Premises {
            predicates: [&[*id], alone.predicates.as_slice()].concat(),
            ..alone.clone()
        };
        (
            alone.clone(),
            helpers.take(MOST_HELPERS).map(with).collect(),
        )
    };
    let functions = nearest(own, contracts.functions.iter())
        .into_iter()
        .take(MOST_CANDIDATES);
    let functions = functions.map(|(id, _)| {
        helped(
            Premises {
                function: Some(id),
                ..Premises::default()
            },
            &|_| true,
        )
    });
    let peers = predicates
        .iter()
        .filter(|(_, part)| part.role == own.role)
        .map(|(id, peer)| {
            let is_partner =
                |pre: &Part| peer.role == Role::Post && [own.call, peer.call].contains(&pre.call);
            helped(
                Premises {
                    predicates: vec![*id],
                    ..Premises::default()
                },
                &is_partner,
            )
        });
    functions.chain(peers).collect()
}

/// Searches on this check under some premises.
fn given<T>(
    search: &Search,
    premises: &Premises,
    work: impl FnOnce(&Search, &[Cover]) -> Option<T>,
) -> Option<T> {
    let search = search.within(Coverage {
        premises: premises.clone(),
        ..search.coverage.clone()
    });
    work(&search, &search.coverage.own(None).ok()?)
}

fn by_premises(search: &Search, premises: &Premises) -> Option<Decision> {
    let proof = given(search, premises, |search, covers| {
        // Premises that never hold together imply anything, and save nothing.
        let is_reached = covers
            .iter()
            .any(|cover| range::is_ever_reached(search, cover, &[]));
        is_reached.then(|| prove(search, covers))?
    })?;
    implication(search, premises.clone(), proof)
}

/// A guard that needs its premises, if the `plain` covers have a guard without any.
fn by_premises_in_range(
    search: &Search,
    premises: Premises,
    plain: Option<&[Cover]>,
) -> Option<Decision> {
    let (guard, proof) = given(search, &premises, range::find_guard)?;
    (plain.is_none_or(|covers| range::prove(search, covers, &guard).is_none())).then_some(())?;
    let guard = Some(guard);
    implication(search, Premises { guard, ..premises }, proof)
}

fn implication(search: &Search, premises: Premises, proof: Proof) -> Option<Decision> {
    let index = search.index();
    let function = (premises.function).and_then(|id| {
        search
            .engine()
            .contracts()
            .functions
            .get(&id)?
            .as_ref()
            .ok()?
            .first()
    });
    let function = function.map(|part| match &part.callable {
        Callable::Item(item) => format!("the code of `{}`", item.name()),
        Callable::Closure(body) => format!("the code of a closure in {}", search.name(*body)),
    });
    let checks = premises
        .predicates
        .iter()
        .filter_map(|&id| index.inventory.check(id));
    let checks = checks.map(|check| format!("`{}` in `{}`", check.condition, check.function));
    let sources: Vec<String> = function.into_iter().chain(checks).collect();
    let reason = format!("it follows from {}", sources.join(", given "));
    let movable = are_movable(search.engine(), &premises, search.limits) == Ok(true);
    let when = When::Implied(Premises {
        movable,
        ..premises
    });
    search.conclude((&[], when), Rule::Wrap, reason, proof)
}

/// Whether the contract wraps only functions that imply this, its postcondition.
fn leaves_no_evaluation(search: &Search, decisions: &[Decision]) -> bool {
    let Some(Ok(copies)) = search
        .engine()
        .contracts()
        .predicates
        .get(&search.coverage.check)
    else {
        return false;
    };
    let is_own = |id: &CheckId| {
        search
            .engine()
            .first_copy(*id)
            .is_some_and(|pre| pre.call == copies[0].call)
    };
    let implies = |site| {
        decisions.iter().any(|decision| {
            matches!(&decision.skip.when, When::Implied(premises)
                    if premises.function == Some(site) && premises.predicates.iter().all(is_own))
        })
    };
    let is_settled = |copy: &Part| {
        only_wrappings(search.index(), copy.call)
            .is_some_and(|sites| sites.into_iter().all(implies))
    };
    !decisions.is_empty() && copies.iter().all(is_settled)
}

/// The parts that can run before `own` on one function value: first those of its own contract,
/// then those of its own function.
fn nearest<'p, Id: Copy + 'p>(
    own: &Part,
    all: impl Iterator<Item = (&'p Id, &'p Copies)>,
) -> Vec<(Id, &'p Part)> {
    let parts = all.filter_map(|(id, copies)| Some((*id, copies.as_ref().ok()?.first()?)));
    let mut parts: Vec<_> = parts
        .filter(|(_, part)| part.types == own.types && part.role <= own.role)
        .collect();
    parts.sort_by_key(|(_, part)| {
        (
            part.call.body != own.call.body,
            part.call.block.abs_diff(own.call.block),
        )
    });
    parts
}
