//! Puts into words why a check stays, and what a proof rests on.

mod blockers;
pub mod counterexample;
mod formula;
mod grounds;
mod outside;

use contract_prof_instrument::{Skip, When};

pub use blockers::may_have_effect;
pub use formula::Describer;
pub use grounds::{earlier_checks, grounds, invariants, support};

use crate::cover::Cover;
use crate::exec::Effect;
use crate::rules::instances::can_narrow;
use crate::search::Search;
use crate::{Outcome, Refusal, describe};
use blockers::Known;

/// What stands against a proof from the covers' own roots, the most certain first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Refutation {
    /// These arguments of the root break it.
    Breaks(String),
    /// Evaluating it has an effect.
    Effect(String),
    /// Evaluating it runs something that is not known.
    UnknownCode(String),
    /// Its result, or the way to it, is not known well enough.
    Blocked(String),
    Nothing,
}

impl Refutation {
    /// Whether it is false from these roots, for any types.
    pub fn is_certain(&self) -> bool {
        matches!(self, Refutation::Breaks(_) | Refutation::Effect(_))
    }

    /// Whether more effort cannot help.
    pub fn is_final(&self) -> bool {
        self.is_certain() || matches!(self, Refutation::UnknownCode(_))
    }

    pub fn sentence(&self) -> String {
        match self {
            Refutation::Breaks(input) => format!("it now fails for {input}"),
            Refutation::Effect(why) | Refutation::UnknownCode(why) | Refutation::Blocked(why) => {
                why.clone()
            }
            Refutation::Nothing => "no proof was found".into(),
        }
    }
}

/// Says why a check stays, or asks for more effort if that may help and this is not the last level.
pub fn why_kept(search: &Search, covers: &[Cover], last_level: u32) -> Outcome {
    let refutation = search.refutation(covers);
    if search.meter().has_run_out() && !refutation.is_final() {
        return match search.limits.level < last_level {
            true => Outcome::OutOfEffort,
            false => Outcome::Unknown("the solver reached its limit".into()),
        };
    }
    let from_outside = || {
        search
            .meter()
            .aside(|| outside::breaking_input(search, covers))
    };
    match refutation {
        Refutation::Breaks(input) => {
            from_outside().map_or_else(|| Outcome::NoCaller(input.clone()), Outcome::Needed)
        }
        Refutation::Effect(why) => Outcome::Effectful(why.clone()),
        Refutation::Blocked(_) if let Some(input) = from_outside() => Outcome::Needed(input),
        Refutation::Nothing if let Some(why) = rewriter_objection(search, covers) => {
            Outcome::Unwritable(why)
        }
        _ => Outcome::Unknown(refutation.sentence()),
    }
}

/// Says why no proof of a stored skip was found, unless more effort may find one.
pub fn why_refused(search: &Search, skip: &Skip) -> Option<Refusal> {
    let has_run_out = search.meter().has_run_out();
    if matches!(skip.when, When::Implied(_)) {
        return (!has_run_out).then(|| Refusal::DoesNotHold("its premises do not imply it".into()));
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
            true => Refusal::CouldNotTell(refutation.sentence()),
            false => Refusal::DoesNotHold(refutation.sentence()),
        },
    )
}

pub fn refute(search: &Search, covers: &[Cover]) -> Refutation {
    let each = covers
        .iter()
        .map(|cover| refute_any_instance(search, cover));
    each.min().unwrap_or(Refutation::Nothing)
}

/// What breaks a check, or has an effect, for one choice of types does so in the generic code.
fn refute_any_instance(search: &Search, cover: &Cover) -> Refutation {
    let own = refute_cover(search, cover, Known::Arguments);
    if own.is_certain() || own == Refutation::Nothing || !can_narrow(search, cover) {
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
        let types = types.collect::<Vec<_>>().join(", ");
        let narrowed = search
            .coverage
            .cover_as(cover.body, &cover.calls, None, &instance.clone().into())
            .ok()?;
        match refute_cover(search, &narrowed, Known::Arguments) {
            Refutation::Breaks(input) => {
                Some(Refutation::Breaks(format!("{input}, where {types}")))
            }
            Refutation::Effect(why) => Some(Refutation::Effect(format!("{why}, where {types}"))),
            _ => None,
        }
    });
    by_example.unwrap_or(own)
}

fn refute_cover(search: &Search, cover: &Cover, known: Known) -> Refutation {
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
        return counterexample::find(search, cover, known).unwrap_or(Refutation::Nothing);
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
        None => Refutation::Blocked(
            blockers::of_results(cover, known)
                .unwrap_or_else(|| "no loop invariant that implies it was found".into()),
        ),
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
