//! What stands against a check: an effect, an input that breaks it, or something unknown.

use super::blockers::{self, Known, can_narrow};
use super::counterexample;
use crate::cover::Cover;
use crate::mir::{Substitution, Ty};
use crate::search::Search;
use crate::{Hindrance, describe};

impl Search<'_> {
    /// What stands against the goal's own covers. It is worked out once.
    pub fn refutation(&self, covers: &[Cover]) -> &Hindrance {
        self.refutation.get_or_init(|| refute(self, covers))
    }
}

fn refute(search: &Search, covers: &[Cover]) -> Hindrance {
    let each = covers
        .iter()
        .map(|cover| refute_any_instance(search, cover));
    each.min_by_key(Hindrance::rank)
        .unwrap_or(Hindrance::NoProof)
}

/// What breaks a check, or has an effect, for one choice of types does so in the generic code.
pub(super) fn refute_any_instance(search: &Search, cover: &Cover) -> Hindrance {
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

pub(super) fn refute_cover(search: &Search, cover: &Cover, known: Known) -> Hindrance {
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
