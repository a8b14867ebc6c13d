//! Says why a check stays: the input that breaks it, its effect, or what blocked the proof.

use std::collections::BTreeSet;

use super::Rules;
use super::coverage::Cover;
use crate::Outcome;
use crate::describe::{Describer, function_name};
use crate::exec::{BEHIND, Evaluation, Origin, Trace};
use crate::proof::Obligation;
use crate::solver::{Session, satisfy};
use crate::term::{Bounds, Key, Op, Term};

/// Counterexamples are looked for with each loop going round at most this often.
pub(super) const UNROLLED: usize = 4;
/// No more values than this are shown.
const MOST_SHOWN: usize = 12;
const INEXACT: &str = "which is not modelled exactly";

/// Whether a term is a part of an argument, or a const parameter.
fn is_input(trace: &Trace, term: &Term) -> bool {
    match (term.op(), term.args()) {
        (Op::Symbol(symbol), _) => matches!(
            trace.info(*symbol).map(|info| &info.origin),
            Some(Origin::Input(_))
        ),
        (Op::Field(_) | Op::At | Op::AsInt(_) | Op::AsBool, [whole, ..]) => is_input(trace, whole),
        (Op::Apply(name), [reference]) if &**name == BEHIND => is_input(trace, reference),
        (Op::Apply(name), []) => {
            name.chars()
                .all(|c| c.is_alphanumeric() || "_'".contains(c))
                && name.len() < 32
        }
        _ => false,
    }
}

fn scalar_inputs<'t>(trace: &Trace, formulas: impl IntoIterator<Item = &'t Term>) -> Vec<Term> {
    let mut inputs = Vec::new();
    Term::apply("formulas", formulas.into_iter().cloned().collect()).walk(&mut |term| {
        if term.is_scalar() && term.is_closed() && is_input(trace, term) {
            inputs.push(term.clone());
        }
        true
    });
    inputs
}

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
                path[0].is_true()
                    || prover.holds(&Obligation {
                        at: each.at.clone(),
                        goal: path[0].not(),
                    }) != Ok(true)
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
        let has_loops = !cover.trace.loops.is_empty()
            || cover.evaluations.iter().any(|each| {
                each.returns.has_binder() || each.follows_loop || !each.loops.is_empty()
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

    /// Values under which an evaluation fails, and the scalars of the arguments that bear on that.
    pub(super) fn breaking_model(
        &self,
        cover: &Cover,
        evaluation: &Evaluation,
    ) -> Option<(Session, Vec<Term>)> {
        let prover = self.prover(cover.root, &cover.trace, &[]);
        let is_cut = Term::any(
            &cover
                .trace
                .cuts
                .iter()
                .filter(|cut| cut.path.starts_with(&evaluation.at.path))
                .map(|cut| Term::all(&cut.path[evaluation.at.path.len()..]))
                .collect::<Vec<_>>(),
        );
        let obligation = Obligation {
            at: evaluation.at.clone(),
            goal: evaluation.returns.or(&is_cut),
        };
        let mut formulas = prover.premises(&obligation, &[]).formulas;
        formulas.extend(
            evaluation
                .at
                .path
                .iter()
                .cloned()
                .chain([obligation.goal.not()]),
        );
        let inputs = scalar_inputs(
            &cover.trace,
            [&evaluation.returns].into_iter().chain(&evaluation.at.path),
        );
        let is_length = |input: &Term| *input.uncoerced().op() == Op::Field(Key::Len);
        // A small counterexample is quicker to find, and to read.
        let up_to = |(length, size): (usize, Option<i32>)| {
            let small = |input: &Term| match size {
                _ if is_length(input) => Some(input.lies_in(&Bounds::new(0, length))),
                size => size.map(|size| input.lies_in(&Bounds::new(-size, size))),
            };
            let limits = inputs
                .iter()
                .filter(|input| input.is_int())
                .filter_map(small);
            limits.chain(formulas.clone()).collect::<Vec<Term>>()
        };
        let mut queries = Vec::from(
            [
                (0, Some(100)),
                (1, Some(100)),
                (2, Some(100)),
                (2, None),
                (UNROLLED, None),
            ]
            .map(up_to),
        );
        queries.dedup();
        queries.retain(|query| *query != formulas);
        let small = queries
            .iter()
            .find_map(|query| satisfy(query, self.limits).ok()?);
        let session = small.or_else(|| self.note(satisfy(&formulas, self.limits)))?;
        Some((session, inputs))
    }
}

pub(super) fn at_model_indices(input: &Term, session: &mut Session) -> Term {
    input.rewrite(&mut |term| match (term.op(), term.args()) {
        (Op::At, [items, index]) => {
            Some(at_model_indices(items, session).at(&Term::int(session.value(index)?)))
        }
        _ => None,
    })
}

/// The values of the inputs, leaving out elements past the end of their sequence.
fn show(names: Describer, session: &mut Session, inputs: &[Term]) -> String {
    let length = |input: &Term| match (input.uncoerced().op(), input.uncoerced().args()) {
        (Op::Field(Key::Len), [sequence]) => {
            Some((at_model_indices(sequence, session), session.value(input)?))
        }
        _ => None,
    };
    let lengths: Vec<_> = inputs.iter().filter_map(length).collect();
    let mut shown = BTreeSet::new();
    for input in inputs {
        let concrete = at_model_indices(input, session);
        let is_past_end = |part: &Term| {
            let (Op::At, [items, index]) = (part.op(), part.args()) else {
                return false;
            };
            lengths.iter().any(|(sequence, length)| {
                items.args().first() == Some(sequence) && index.constant() >= Some(length)
            })
        };
        let exists = !concrete.contains(is_past_end);
        if let Some(value) = session.value(input).filter(|_| exists) {
            shown.insert(names.assignment(&concrete, &value));
        }
    }
    match shown.len() {
        0 => "any arguments".into(),
        count => shown
            .into_iter()
            .take(MOST_SHOWN)
            .chain((count > MOST_SHOWN).then(|| "…".into()))
            .collect::<Vec<_>>()
            .join(", "),
    }
}
