//! Names all that keeps a check from being understood: its effects, and the unknowns that it reads.

use super::inputs::{is_from_outside, is_input, scalar_inputs};
use crate::cover::{Cover, Instance};
use crate::describe::{self, function_name};
use crate::exec::{BEHIND, Effect, Evaluation, Origin, Trace};
use crate::index::CallPoint;
use crate::mir::MODELS_CRATE;
use crate::search::Search;
use crate::term::{Op, Term};
use crate::{Blocker, Cause, Hindrance, Span, Unknown};

/// Past so many effects in one check, the rest are taken to happen without asking the solver.
const MOST_ASKED: usize = 16;

/// The values that a counterexample may choose.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Known {
    Arguments,
    /// Also what the program reads from the outside world.
    Outside,
}

fn happening<'c>(search: &'c Search, cover: &'c Cover) -> impl Iterator<Item = &'c Effect> {
    let reasoner = search.reasoner(&cover.trace, &[]);
    let all =
        (cover.evaluations.iter()).flat_map(|each| each.effects.iter().map(move |it| (each, it)));
    all.enumerate()
        .filter_map(move |(position, (each, effect))| {
            let when = &effect.path[0];
            let may_happen = when.is_true()
                || position >= MOST_ASKED
                || reasoner.holds_at(&each.at, when.not()) != Ok(true);
            may_happen.then_some(effect)
        })
}

/// Whether an evaluation may have an effect or run unknown code. No loop invariant helps then.
pub fn may_have_effect(search: &Search, cover: &Cover) -> bool {
    happening(search, cover).next().is_some()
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

/// The effects that evaluating a check may have, and with them whatever else is in the way.
pub fn effects(search: &Search, cover: &Cover) -> Option<Hindrance> {
    let (certain, possible): (Vec<_>, Vec<_>) =
        happening(search, cover).partition(|it| it.is_certain);
    let causes = |effects: Vec<&Effect>| {
        let all = effects.iter().map(|it| Unknown::Opaque(it.cause.clone()));
        located(search, cover, all)
    };
    if let Some(effects) = causes(certain) {
        return Some(Hindrance::Effects {
            effects,
            types: None,
        });
    }
    let code = causes(possible)?;
    let others =
        in_results(cover, Known::Arguments).filter(|it| code.iter().all(|named| named.what != *it));
    let values = located(search, cover, others).unwrap_or_default();
    Some(Hindrance::UnknownCode { code, values })
}

/// The unknowns in an evaluation's result.
pub fn of_result(
    search: &Search,
    cover: &Cover,
    evaluation: &Evaluation,
    known: Known,
) -> Option<Hindrance> {
    let all = unknowns(&cover.trace, &evaluation.returns, known);
    located(search, cover, all).map(Hindrance::UnknownResult)
}

/// The same for all of a cover's evaluations.
pub fn of_results(search: &Search, cover: &Cover, known: Known) -> Option<Hindrance> {
    located(search, cover, in_results(cover, known)).map(Hindrance::UnknownResult)
}

/// A loop's own results stand as inexact functions, which are not worth naming.
fn in_results(cover: &Cover, known: Known) -> impl Iterator<Item = Unknown> {
    let all = (cover.evaluations.iter())
        .flat_map(move |each| unknowns(&cover.trace, &each.returns, known));
    all.filter(|it| cover.trace.loops.is_empty() || matches!(it, Unknown::Opaque(_)))
}

/// What may keep a counterexample from getting as far as the check: a branch on something unknown
/// that was made from the very inputs that the check reads.
pub fn of_path(
    search: &Search,
    cover: &Cover,
    evaluation: &Evaluation,
    known: Known,
) -> Option<Hindrance> {
    let trace = &*cover.trace;
    let read = scalar_inputs(trace, [&evaluation.returns]);
    let is_read = |value: &Term| {
        read.iter()
            .any(|it| it.contains(|part| part == value.uncoerced()))
    };
    let bears_on_it = |sources: &[Term]| read.is_empty() || sources.iter().any(is_read);
    let mut found = Vec::new();
    Term::all(&evaluation.at.path).walk(&mut |term| {
        let sources = match term.op() {
            Op::Symbol(symbol) if let Some(Origin::Unknown(_, sources)) = trace.origin(*symbol) => {
                sources
            }
            _ => term.args(),
        };
        found.extend(blocker(trace, term, known).filter(|_| bears_on_it(sources)));
        true
    });
    located(search, cover, found).map(Hindrance::UnknownPath)
}

/// Those that nothing is known of come first.
fn unknowns(trace: &Trace, formula: &Term, known: Known) -> Vec<Unknown> {
    let mut found = Vec::new();
    formula.walk(&mut |term| {
        found.extend(blocker(trace, term, known));
        true
    });
    found.sort_by_key(|it| !matches!(it, Unknown::Opaque(_)));
    found
}

fn blocker(trace: &Trace, term: &Term, known: Known) -> Option<Unknown> {
    let found = match term.op() {
        Op::Symbol(symbol) => match trace.origin(*symbol)? {
            Origin::Unknown(cause, _) => Unknown::Opaque(cause.clone()),
            _ => return None,
        },
        Op::Apply(name) if name.starts_with(MODELS_CRATE) => Unknown::FromModel,
        // What made the reference is the blocker, if anything is.
        Op::Apply(name) if &**name == BEHIND => return None,
        Op::Apply(name) if !is_input(trace, term) => Unknown::Function(function_name(name).into()),
        _ => return None,
    };
    (known == Known::Arguments || !is_from_outside(trace, term)).then_some(found)
}

/// Each thing once, unless there is none.
fn located(
    search: &Search,
    cover: &Cover,
    all: impl IntoIterator<Item = Unknown>,
) -> Option<Vec<Blocker>> {
    let mut blockers: Vec<Blocker> = Vec::new();
    for what in all {
        if blockers.iter().all(|it| it.what != what) {
            let span = span(search, cover, &what);
            blockers.push(Blocker { what, span });
        }
    }
    Some(blockers).filter(|it| !it.is_empty())
}

/// Where the trace first leaves a call of this function unentered.
fn span(search: &Search, cover: &Cover, what: &Unknown) -> Option<Span> {
    let (index, program) = (search.index(), search.index().program);
    let Unknown::Opaque(Cause::Call { path, .. }) = what else {
        return None;
    };
    let callee = |&point: &CallPoint| {
        (!index.is_model(point.body)).then(|| index.call(point)?.callee.item())?
    };
    let mut points = cover
        .trace
        .unentered
        .iter()
        .filter_map(|chain| chain.last());
    let point = *points.find(|point| callee(point).is_some_and(|it| it.path == *path))?;
    let function = index.function(point.body);
    (function != index.function(cover.body)).then(|| Span {
        function: describe::function(program, function).into(),
        site: index.site(point),
    })
}
