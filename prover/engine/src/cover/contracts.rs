//! Covers for a predicate of a function contract, which the runtime library evaluates.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Cover, Coverage};
use crate::Obstacle;
use crate::contracts::{Copies, Part};
use crate::exec::{Claim, ContractCall, Options, execute_contract};
use crate::index::Index;

/// One cover for each way in which compiled copies of the predicate and its premises can meet.
pub fn covers(
    coverage: &Coverage,
    claim: Claim,
    unroll: Option<usize>,
) -> Result<Vec<Cover>, Obstacle> {
    let (index, check, premises) = (coverage.index(), coverage.check, &coverage.premises);
    let contracts = coverage.engine.contracts();
    let checks = [&check].into_iter().chain(&premises.predicates);
    for &each in checks.clone() {
        index.bodies_with(each).map_err(Obstacle::Unreadable)?;
    }
    if !contracts.predicates.contains_key(&check) {
        return Ok(Vec::new());
    }
    let function = premises
        .function
        .iter()
        .map(|id| contracts.functions.get(id));
    let places = checks
        .map(|id| contracts.predicates.get(id))
        .chain(function);
    let places: Vec<_> = places.collect::<Option<_>>().ok_or(Obstacle::PremiseGone)?;
    let (mut covers, mut seen) = (Vec::new(), BTreeSet::new());
    for krate in index.program.crate_ids() {
        let is_linked = |part: &Part| index.linked(krate).any(|it| it == owner(index, part));
        let parts = places.iter().map(|copies| only_copy(copies, is_linked));
        let Some(mut given) = parts.collect::<Result<Option<Vec<&Part>>, _>>()? else {
            continue;
        };
        if !seen.insert(given.iter().map(|part| part.call).collect::<Vec<_>>()) {
            continue;
        }
        let predicate = given.remove(0);
        if (given.iter()).any(|part| part.types != predicate.types || part.role > predicate.role) {
            return Err(Obstacle::PremisesMismatch);
        }
        given.sort_by_key(|part| part.role);
        let call = ContractCall {
            krate,
            given,
            check,
            predicate,
            claim,
        };
        let options = Options {
            unroll,
            ..coverage.engine.options()
        };
        let trace = execute_contract(index, &call, options)?;
        let own = trace.evaluations.iter().filter(|each| each.check == check);
        let body = index.function(predicate.call.body);
        covers.push(Cover {
            root: body,
            instance: Default::default(),
            body,
            calls: Vec::new(),
            unroll,
            evaluations: own.cloned().collect(),
            trace: Arc::new(trace),
        });
    }
    Ok(covers)
}

fn owner(index: &Index, part: &Part) -> crate::mir::CrateId {
    index.krate(part.call.body)
}

/// The copy that a program would run.
fn only_copy(
    copies: &Copies,
    is_linked: impl Fn(&Part) -> bool,
) -> Result<Option<&Part>, Obstacle> {
    let copies = copies
        .as_ref()
        .map_err(|why| Obstacle::Contract(why.clone()))?;
    let mut linked = copies.iter().filter(|part| is_linked(part));
    match (linked.next(), linked.next()) {
        (copy, None) => Ok(copy),
        _ => Err(Obstacle::CompiledTwice),
    }
}
