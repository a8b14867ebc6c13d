//! Finds out why a check stays, and what a proof rests on.

mod blockers;
pub mod counterexample;
mod grounds;
mod inputs;
mod outside;
mod refutation;

use contract_prof_instrument::{Skip, When};

pub use blockers::{can_narrow, may_have_effect};
pub use grounds::{earlier_checks, grounds, invariants, support};

use crate::cover::Cover;
use crate::search::Search;
use crate::{Hindrance, Outcome, Refusal};

/// Says why a check stays, or asks for more effort if that may help and this is not the last level.
pub fn why_kept(search: &Search, covers: &[Cover], last_level: u32) -> Outcome {
    let refutation = search.refutation(covers);
    if search.meter().has_run_out() && !refutation.is_final() {
        return match search.limits.level < last_level {
            true => Outcome::OutOfEffort,
            false => Outcome::Unknown(Hindrance::SolverLimit),
        };
    }
    let from_outside = || {
        search
            .meter()
            .aside(|| outside::breaking_input(search, covers))
    };
    match refutation {
        Hindrance::Breaks(input) => {
            from_outside().map_or_else(|| Outcome::NoCaller(input.clone()), Outcome::Needed)
        }
        Hindrance::Effects { .. } => Outcome::Effectful(refutation.clone()),
        Hindrance::UnknownResult(_) | Hindrance::UnknownPath(_) | Hindrance::NoInvariant
            if let Some(input) = from_outside() =>
        {
            Outcome::Needed(input)
        }
        Hindrance::NoProof if let Some(why) = rewriter_objection(search, covers) => {
            Outcome::Unwritable(why)
        }
        _ => Outcome::Unknown(refutation.clone()),
    }
}

/// Says why no proof of a stored skip was found, unless more effort may find one.
pub fn why_refused(search: &Search, skip: &Skip) -> Option<Refusal> {
    if search.meter().has_run_out() {
        return None;
    }
    if matches!(skip.when, When::Implied(_)) {
        return Some(Refusal::DoesNotHold(Hindrance::WeakPremises));
    }
    let covers = search
        .coverage
        .through(&skip.route, None)
        .unwrap_or_default();
    let refutation = search.refutation(&covers).clone();
    // Code that could not be read or followed may well do what it did when the skip was proved.
    let mut effects = covers.iter().flat_map(|it| &it.trace.effects);
    let may_hold = !refutation.is_certain() && effects.any(|it| it.cause.is_limit());
    Some(match may_hold {
        true => Refusal::CouldNotTell(refutation),
        false => Refusal::DoesNotHold(refutation),
    })
}

fn rewriter_objection(search: &Search, covers: &[Cover]) -> Option<String> {
    let (index, calls) = (search.index(), &covers.first()?.calls);
    let skip = Skip {
        check: search.coverage.check,
        route: calls
            .iter()
            .filter_map(|&point| index.site(point))
            .collect(),
        when: When::Always,
    };
    index.inventory.can_apply(&skip).err()
}
