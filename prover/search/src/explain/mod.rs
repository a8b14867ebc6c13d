//! Finds out why a check stays, and what a proof rests on.

mod blockers;
pub mod counterexample;
mod grounds;
mod outside;

use contract_prof_instrument::{Skip, When};

pub use blockers::{can_narrow, may_have_effect};
pub use grounds::{earlier_checks, grounds, invariants, support};

use crate::cover::Cover;
use crate::exec::Effect;
use crate::mir::{Substitution, Ty};
use crate::search::Search;
use crate::{Hindrance, Outcome, Refusal, describe};
use blockers::Known;

impl Search<'_> {
    /// What stands against the goal's own covers. It is worked out once.
    pub fn refutation(&self, covers: &[Cover]) -> &Hindrance {
        self.refutation.get_or_init(|| refute(self, covers))
    }
}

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
    let has_run_out = search.meter().has_run_out();
    if matches!(skip.when, When::Implied(_)) {
        return (!has_run_out).then_some(Refusal::DoesNotHold(Hindrance::WeakPremises));
    }
    let covers = search
        .coverage
        .through(&skip.route, None)
        .unwrap_or_default();
    let refutation = (!has_run_out).then(|| search.refutation(&covers))?;
    // Code that could not be read or followed may well do what it did when the skip was proved.
    let is_limit = |effect: &Effect| effect.cause.is_limit();
    Some(
        match covers
            .iter()
            .any(|it| it.trace.effects.iter().any(is_limit))
            && !refutation.is_certain()
        {
            true => Refusal::CouldNotTell(refutation.clone()),
            false => Refusal::DoesNotHold(refutation.clone()),
        },
    )
}

fn refute(search: &Search, covers: &[Cover]) -> Hindrance {
    let each = covers
        .iter()
        .map(|cover| refute_any_instance(search, cover));
    each.min_by_key(Hindrance::rank)
        .unwrap_or(Hindrance::NoProof)
}

/// What breaks a check, or has an effect, for one choice of types does so in the generic code.
fn refute_any_instance(search: &Search, cover: &Cover) -> Hindrance {
    let own = refute_cover(search, cover, Known::Arguments);
    if own.is_certain() || own == Hindrance::NoProof || !can_narrow(search, cover) {
        return own;
    }
    let index = search.index();
    let examples = index
        .program
        .example_instances(index.krate(cover.root), cover.root);
    let by_example = examples.iter().find_map(|instance| {
        let types = instance
            .0
            .iter()
            .map(|(name, ty)| format!("{name} = {}", describe::ty(ty)));
        let types = as_written(types.collect::<Vec<_>>().join(", "), instance);
        let narrowed = search
            .coverage
            .cover_as(cover.body, &cover.calls, None, &instance.clone().into())
            .ok()?;
        match refute_cover(search, &narrowed, Known::Arguments) {
            Hindrance::Breaks(input) => {
                let input = as_written(input, instance);
                Some(Hindrance::Breaks(format!("{input}, where {types}")))
            }
            Hindrance::Effects { effects, .. } => Some(Hindrance::Effects {
                effects,
                types: Some(types),
            }),
            _ => None,
        }
    });
    by_example.unwrap_or(own)
}

fn refute_cover(search: &Search, cover: &Cover, known: Known) -> Hindrance {
    if let Some(effects) = blockers::effects(search, cover) {
        return effects;
    }
    let has_loops = cover.evaluations.iter().any(|each| {
        cover
            .trace
            .loops
            .iter()
            .any(|it| it.entry.facts < each.at.facts)
            || each.returns.has_binder()
            || each.follows_loop
            || !each.loops.is_empty()
    });
    if !has_loops {
        return counterexample::find(search, cover, known).unwrap_or(Hindrance::NoProof);
    }
    let unroll = Some(counterexample::UNROLLED);
    let unrolled = search
        .coverage
        .cover_as(cover.body, &cover.calls, unroll, &cover.instance);
    match unrolled
        .ok()
        .and_then(|it| counterexample::find(search, &it, known))
    {
        Some(found) => found,
        None => blockers::of_results(search, cover, known).unwrap_or(Hindrance::NoInvariant),
    }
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

/// A text in which the parameters of an example's impls have their own names again: `N`, not `N'Self`.
fn as_written(mut text: String, example: &Substitution) -> String {
    let mut pending = Vec::from_iter(example.0.iter().map(|it| &it.1));
    while let Some(ty) = pending.pop() {
        if let Ty::Param(name) = ty
            && let Some((own, _)) = name.split_once('\'')
        {
            text = text.replace(&**name, own);
        }
        pending.extend(ty.parts());
    }
    text
}
