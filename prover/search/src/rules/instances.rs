//! Generic code, at the types that it can be used with.

use crate::check::{self, Step};
use crate::cover::{Cover, Instance};
use crate::exec::Origin;
use crate::search::Search;
use crate::term::{Op, Term};

/// Proves a generic cover for each of its instances, if they are limited to a few.
pub fn prove(
    search: &Search,
    cover: &Cover,
    each: impl Fn(&Cover) -> Option<Step>,
) -> Option<Step> {
    can_narrow(search, cover).then_some(())?;
    let steps = check::instances::covers(&search.coverage, cover)?.map(|cover| each(&cover?));
    steps.collect::<Option<_>>().map(Step::Instances)
}

/// Whether something in a cover is not known, as it might be for a given type.
pub fn can_narrow(search: &Search, cover: &Cover) -> bool {
    let is_unknown = |term: &Term| match term.op() {
        Op::Apply(_) => true,
        Op::Symbol(symbol) => matches!(cover.trace.origin(*symbol), Some(Origin::Unknown(..))),
        _ => false,
    };
    // A function contract's predicate is not executed from a root of its own.
    !search.coverage.is_predicate()
        && search.index().program.is_generic(cover.root)
        && cover.instance == Instance::default()
        && (cover.evaluations.iter()).any(|each| {
            !each.effects.is_empty() || each.formulas().any(|it| it.contains(is_unknown))
        })
}
