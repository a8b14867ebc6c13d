//! Names all that keeps a check from being understood: its effects, and the unknowns that it reads.

use super::Refutation;
use super::counterexample::{is_input, scalar_inputs};
use super::outside::is_from_outside;
use crate::cover::Cover;
use crate::describe::function_name;
use crate::exec::{Cause, Effect, Evaluation, Origin, Trace};
use crate::mir::MODELS_CRATE;
use crate::search::Search;
use crate::term::{Op, Term};

/// No more blockers than this are spelled out.
const MOST_NAMED: usize = 6;
/// Past so many effects in one check, the rest are taken to happen without asking the solver.
const MOST_ASKED: usize = 16;

/// The values that a counterexample may choose.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Known {
    Arguments,
    /// Also what the program reads from the outside world.
    Outside,
}

/// Something in a formula that is not modelled exactly.
#[derive(PartialEq)]
enum Blocker<'a> {
    Unknown(&'a Cause),
    /// A function of which little is known but that it is one.
    Inexact(String),
}

impl std::fmt::Display for Blocker<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Blocker::Unknown(cause) => cause.fmt(f),
            Blocker::Inexact(what) => write!(f, "{what}, which is not modelled exactly"),
        }
    }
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

/// The effects that evaluating a check may have, and with them whatever else is in the way.
pub fn effects(search: &Search, cover: &Cover) -> Option<Refutation> {
    let (certain, possible): (Vec<_>, Vec<_>) =
        happening(search, cover).partition(|it| it.is_certain);
    if let Some(effects) = list(certain.iter().map(|it| it.cause.subject())) {
        return Some(Refutation::Effect(format!("it involves {effects}")));
    }
    let code = list(possible.iter().map(|it| &it.cause))?;
    let is_named = |it: &Blocker| {
        possible
            .iter()
            .any(|effect| *it == Blocker::Unknown(&effect.cause))
    };
    let others = in_results(cover, Known::Arguments).filter(|it| !is_named(it));
    Some(Refutation::UnknownCode(match list(others) {
        Some(values) => format!("it involves {code}. It also depends on {values}"),
        None => format!("it involves {code}"),
    }))
}

/// The unknowns in an evaluation's result, as a sentence.
pub fn of_result(trace: &Trace, evaluation: &Evaluation, known: Known) -> Option<String> {
    list(unknowns(trace, &evaluation.returns, known)).map(|all| format!("it depends on {all}"))
}

/// The same for all of a cover's evaluations.
pub fn of_results(cover: &Cover, known: Known) -> Option<String> {
    list(in_results(cover, known)).map(|all| format!("it depends on {all}"))
}

/// A loop's own results stand as inexact functions, which are not worth naming.
fn in_results(cover: &Cover, known: Known) -> impl Iterator<Item = Blocker<'_>> {
    let all = (cover.evaluations.iter())
        .flat_map(move |each| unknowns(&cover.trace, &each.returns, known));
    all.filter(|it| cover.trace.loops.is_empty() || matches!(it, Blocker::Unknown(_)))
}

/// What may keep a counterexample from getting as far as the check: a branch on something unknown
/// that was made from the very inputs that the check reads.
pub fn of_path(trace: &Trace, evaluation: &Evaluation, known: Known) -> Option<String> {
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
    list(found).map(|all| format!("whether it is reached depends on {all}"))
}

/// Those that nothing is known of come first.
fn unknowns<'t>(trace: &'t Trace, formula: &Term, known: Known) -> Vec<Blocker<'t>> {
    let mut found = Vec::new();
    formula.walk(&mut |term| {
        found.extend(blocker(trace, term, known));
        true
    });
    found.sort_by_key(|it| matches!(it, Blocker::Inexact(_)));
    found
}

fn blocker<'t>(trace: &'t Trace, term: &Term, known: Known) -> Option<Blocker<'t>> {
    let found = match term.op() {
        Op::Symbol(symbol) => match trace.origin(*symbol)? {
            Origin::Unknown(cause, _) => Blocker::Unknown(cause),
            _ => return None,
        },
        Op::Apply(name) if name.starts_with(MODELS_CRATE) => {
            Blocker::Inexact("a result from the standard library".into())
        }
        Op::Apply(name) if !is_input(trace, term) => {
            Blocker::Inexact(format!("`{}`", function_name(name)))
        }
        _ => return None,
    };
    (known == Known::Arguments || !is_from_outside(trace, term)).then_some(found)
}

/// Each thing once. Semicolons part them, since they have commas of their own.
fn list(things: impl IntoIterator<Item = impl ToString>) -> Option<String> {
    let mut seen = std::collections::BTreeSet::new();
    let words = things.into_iter().map(|it| it.to_string());
    let mut words: Vec<String> = words.filter(|it| seen.insert(it.clone())).collect();
    if words.len() > MOST_NAMED {
        let rest = words.drain(MOST_NAMED..).count();
        words.push(format!("{rest} more"));
    }
    let last = words.pop()?;
    Some(match words.is_empty() {
        true => last,
        false => format!("{}; and {last}", words.join("; ")),
    })
}
