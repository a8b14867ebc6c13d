//! What a certificate rests on, for people: callers, earlier checks and loop invariants.

use std::collections::BTreeSet;

use contract_prof_instrument::{Check, When};

use crate::check::invariant::writers;
use crate::check::{self, Certificate, Ground, Step};
use crate::cover::{Cover, Coverage};
use crate::describe;
use crate::exec::{Evaluation, Trace};
use crate::mir::BodyId;
use crate::proof::{Invariant, Obligation};
use crate::search::Search;

/// So many of the latest checks are tried as ones that a proof rests on.
const MOST_SUSPECTS: usize = 3;

/// A trace about which a certificate proves something.
struct Leaf<'a> {
    root: BodyId,
    trace: &'a Trace,
    invariants: &'a [Invariant],
    role: Role<'a>,
}

enum Role<'a> {
    /// The check follows from what came before it.
    Implies(&'a Cover),
    /// The check follows from a type's invariant.
    Assumes,
    /// The root keeps a type's invariant.
    Keeps,
}

/// The loop invariants, in the user's own names.
pub fn invariants(search: &Search, certificate: &Certificate) -> Vec<String> {
    let mut found = BTreeSet::new();
    leaves(search, certificate, &mut |leaf| {
        found.extend(formulas(search, &leaf))
    });
    found.into_iter().collect()
}

pub fn grounds(search: &Search, certificate: &Certificate) -> Vec<Ground> {
    let (index, skip) = (search.index(), &certificate.skip);
    let mut found = BTreeSet::from_iter(skip.route.iter().copied().map(Ground::Call));
    if let When::Implied(premises) = &skip.when {
        found.extend(premises.predicates.iter().copied().map(Ground::Check));
        found.extend(premises.function.map(Ground::Call));
    }
    let name = |body| describe::function(index.program, index.function(body)).to_owned();
    leaves(search, certificate, &mut |leaf| {
        found.extend(
            formulas(search, &leaf)
                .into_iter()
                .map(|formula| Ground::Invariant {
                    function: name(leaf.root),
                    formula,
                }),
        );
        match leaf.role {
            Role::Implies(cover) => {
                let call = |point: &crate::index::CallPoint| {
                    (index.site(*point))
                        .map_or_else(|| Ground::Function(name(point.body)), Ground::Call)
                };
                found.extend(cover.calls.iter().map(call));
                let is_guarded = matches!(skip.when, When::InRange(_));
                let earlier = (!is_guarded).then(|| support(search, cover, leaf.invariants));
                found.extend(
                    earlier
                        .into_iter()
                        .flatten()
                        .map(|check| Ground::Check(check.id)),
                );
            }
            Role::Keeps => drop(found.insert(Ground::Function(name(leaf.root)))),
            Role::Assumes => {}
        }
    });
    found.into_iter().collect()
}

fn formulas(search: &Search, leaf: &Leaf) -> Vec<String> {
    let names = search.names(leaf.root, leaf.trace);
    leaf.invariants
        .iter()
        .map(|it| names.term(&it.formula))
        .collect()
}

fn leaves(search: &Search, certificate: &Certificate, visit: &mut dyn FnMut(Leaf)) {
    let coverage = Coverage::of(search.engine(), &certificate.skip);
    let covers = coverage.through(&certificate.skip.route, certificate.unroll);
    for (cover, step) in covers.iter().flatten().zip(&certificate.steps) {
        descend(&coverage, cover, step, visit);
    }
}

fn descend(coverage: &Coverage, cover: &Cover, step: &Step, visit: &mut dyn FnMut(Leaf)) {
    let own = |invariants, role| Leaf {
        root: cover.root,
        trace: &cover.trace,
        invariants,
        role,
    };
    let (covers, steps): (Option<Vec<Cover>>, _) = match step {
        Step::Trace(invariants) => return visit(own(invariants, Role::Implies(cover))),
        Step::TypeInvariant(claim) => {
            let writers = writers(coverage.engine, cover, &claim.subject, &claim.fields);
            for (writer, invariants) in writers.iter().flatten().zip(&claim.in_writers) {
                visit(Leaf {
                    root: writer.id,
                    trace: &writer.trace,
                    invariants,
                    role: Role::Keeps,
                });
            }
            return visit(own(&claim.in_cover, Role::Assumes));
        }
        Step::Instances(steps) => (
            check::instances::covers(coverage, cover).and_then(Iterator::collect),
            steps,
        ),
        Step::Callers(steps) => (
            check::callers::covers(coverage, cover).and_then(Iterator::collect),
            steps,
        ),
    };
    for (cover, step) in covers.iter().flatten().zip(steps) {
        descend(coverage, cover, step, visit);
    }
}

/// The checks that have passed on the way to a cover's first evaluation, latest first.
pub fn earlier_checks<'c>(
    search: &'c Search,
    cover: &'c Cover,
) -> impl Iterator<Item = (&'c Evaluation, &'c Check)> {
    let is_own =
        |each: &Evaluation| each.check == search.coverage.check && each.calls == cover.calls;
    let position = cover.trace.evaluations.iter().position(is_own).unwrap_or(0);
    let earlier = cover.trace.evaluations[..position].iter().rev();
    (earlier.filter(|each| !each.returns.is_true()))
        .filter_map(|each| Some((each, search.index().inventory.check(each.check)?)))
}

/// The earlier checks without which the proof of a cover would not go through, latest first.
pub fn support<'c>(
    search: &'c Search,
    cover: &'c Cover,
    invariants: &'c [Invariant],
) -> impl Iterator<Item = &'c Check> {
    cover.evaluations.first().into_iter().flat_map(move |own| {
        let is_essential = move |(earlier, _): &(&Evaluation, &Check)| {
            let mut without = Obligation::from(own);
            (without.at.path).retain(|condition| !earlier.returns.conjuncts().contains(condition));
            let reasoner = search.reasoner(&cover.trace, &[]);
            without.at.path.len() < own.at.path.len()
                && reasoner.proves(&[without], invariants) != Ok(true)
        };
        let related =
            earlier_checks(search, cover).filter(|(it, _)| it.returns.may_overlap(&own.returns));
        related
            .take(MOST_SUSPECTS)
            .filter(is_essential)
            .map(|(_, check)| check)
    })
}
