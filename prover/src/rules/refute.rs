//! Says why a check stays: the input that breaks it, its effect, or what blocked the proof.

use super::Rules;
use super::counterexample::{UNROLLED, is_input, scalar_inputs, show};
use super::coverage::Cover;
use crate::describe::function_name;
use crate::exec::{Evaluation, Origin, Trace};
use crate::term::{Op, Term};
use crate::{MODELS_CRATE, Outcome};

const INEXACT: &str = "which is not modelled exactly";

/// What in a formula is not modelled exactly.
fn obstacle(trace: &Trace, formula: &Term) -> Option<String> {
    let unknown =
        formula
            .symbols()
            .into_iter()
            .find_map(|symbol| match &trace.info(symbol)?.origin {
                Origin::Unknown(what, _) => Some(format!("it depends on {what}")),
                _ => None,
            });
    unknown.or_else(|| {
        formula.find(&mut |term| match term.op() {
            Op::Apply(name) if name.starts_with(MODELS_CRATE) => Some(format!(
                "it depends on a result from the standard library, {INEXACT}"
            )),
            Op::Apply(name) if !is_input(trace, term) => Some(format!(
                "it depends on `{}`, {INEXACT}",
                function_name(name)
            )),
            _ => None,
        })
    })
}

/// What may keep a counterexample from getting as far as the check: a branch on something unknown
/// that was made from the very inputs that the check reads.
fn obstacle_on_path(trace: &Trace, evaluation: &Evaluation) -> Option<String> {
    let read = scalar_inputs(trace, [&evaluation.returns]);
    let is_read = |value: &Term| {
        read.is_empty()
            || read
                .iter()
                .any(|input| input.contains(|part| part == value.uncoerced()))
    };
    evaluation.at.path.iter().find_map(|condition| {
        condition.find(&mut |term| match term.op() {
            Op::Symbol(symbol) => match &trace.info(*symbol)?.origin {
                Origin::Unknown(what, sources)
                    if read.is_empty() || sources.iter().any(is_read) =>
                {
                    Some(format!("whether it is reached depends on {what}"))
                }
                _ => None,
            },
            Op::Apply(_)
                if !is_input(trace, term)
                    && (read.is_empty() || term.args().iter().any(is_read)) =>
            {
                obstacle(trace, term)
            }
            _ => None,
        })
    })
}

impl Rules<'_> {
    /// Whether no effort would prove it from the covers' own roots.
    pub(super) fn is_refuted(&self, covers: &[Cover]) -> bool {
        matches!(
            self.refute(covers),
            Outcome::Needed(_) | Outcome::Effectful(_)
        )
    }

    pub(super) fn refute(&self, covers: &[Cover]) -> Outcome {
        self.refutation
            .get_or_init(|| {
                let outcomes = covers
                    .iter()
                    .filter_map(|cover| match self.refute_cover(cover) {
                        Some(vague @ Outcome::Unknown(_)) => {
                            self.refute_by_example(cover).or(Some(vague))
                        }
                        outcome => outcome,
                    });
                let most_certain =
                    outcomes.min_by_key(|outcome| matches!(outcome, Outcome::Unknown(_)));
                most_certain.unwrap_or_else(|| Outcome::Unknown(self.rewriter_objection(covers)))
            })
            .clone()
    }

    fn rewriter_objection(&self, covers: &[Cover]) -> String {
        let route = covers
            .iter()
            .take(1)
            .flat_map(|cover| &cover.calls)
            .filter_map(|&point| self.index.site(point))
            .collect();
        let skip = contract_prof_instrument::Skip {
            check: self.check,
            route,
            when: contract_prof_instrument::When::Always,
        };
        self.index
            .inventory
            .can_apply(&skip)
            .err()
            .unwrap_or_else(|| "no proof was found".into())
    }

    pub(super) fn refute_cover(&self, cover: &Cover) -> Option<Outcome> {
        let prover = self.prover(cover.root, &cover.trace, &[]);
        for each in &cover.evaluations {
            let happens = |path: &[Term]| {
                path[0].is_true() || prover.holds_at(&each.at, path[0].not()) != Ok(true)
            };
            let mut effects: Vec<_> = each
                .effects
                .iter()
                .filter(|effect| happens(&effect.path))
                .collect();
            effects.sort_by_key(|effect| !effect.is_certain);
            match effects.first() {
                Some(effect) if effect.is_certain => {
                    return Some(Outcome::Effectful(format!(
                        "it involves {}",
                        effect.what.trim_end_matches(", which is not modelled")
                    )));
                }
                Some(effect) => {
                    return Some(Outcome::Unknown(format!("it involves {}", effect.what)));
                }
                None => {}
            }
        }
        let has_loops = cover.evaluations.iter().any(|each| {
            let mut loops = cover.trace.loops.iter();
            loops.any(|it| it.entry.facts < each.at.facts)
                || each.returns.has_binder()
                || each.follows_loop
                || !each.loops.is_empty()
        });
        let unrolled = has_loops
            .then(|| {
                self.cover_as(cover.home, &cover.calls, Some(UNROLLED), &cover.instance)
                    .ok()
            })
            .flatten();
        let concrete = if has_loops {
            unrolled.as_ref()
        } else {
            Some(cover)
        };
        let found = concrete.and_then(|cover| {
            cover
                .evaluations
                .iter()
                .find_map(|each| self.counterexample(cover, each, has_loops))
        });
        found.or_else(|| {
            let blocked = cover.evaluations.iter().find_map(|each| {
                let is_unknown =
                    |why: &String| cover.trace.loops.is_empty() || !why.contains(INEXACT);
                obstacle(&cover.trace, &each.returns).filter(is_unknown)
            });
            has_loops.then(|| {
                Outcome::Unknown(
                    blocked.unwrap_or_else(|| "no loop invariant that implies it was found".into()),
                )
            })
        })
    }

    fn counterexample(
        &self,
        cover: &Cover,
        evaluation: &Evaluation,
        is_unrolled: bool,
    ) -> Option<Outcome> {
        let prover = self.prover(cover.root, &cover.trace, &[]);
        if let Some(why) = obstacle(&cover.trace, &evaluation.returns) {
            return Some(Outcome::Unknown(why)).filter(|_| !is_unrolled);
        }
        let (mut session, inputs) = self.breaking_model(cover, evaluation)?;
        Some(match obstacle_on_path(&cover.trace, evaluation) {
            Some(why) => Outcome::Unknown(why),
            None => Outcome::Needed(show(prover.names, &mut session, &inputs)),
        })
    }
}
