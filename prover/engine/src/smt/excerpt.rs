//! Cuts a question about many quotients down to what is likely to settle it.
//!
//! Z3 spends its steps on every quotient in sight, and most stand in facts about other elements, or
//! only say where a number came from. To leave those out can only lose a "no".

use rustc_hash::FxHashSet;

use crate::term::{Op, Path, Term, identity};

/// A goal with fewer quotients than this is easy as it is.
const MANY: usize = 3;

/// Lists of formulas without quantifiers, each of which can hold if these can. The weaker come first.
pub fn all_of(formulas: &[Term]) -> Vec<Vec<Term>> {
    let Some((goal, given)) = formulas.split_last() else {
        return Vec::new();
    };
    if goal.has_binder() || parts(goal, |it| *it.op() == Op::Div).len() < MANY {
        return Vec::new();
    }
    let mut near = about_the_same_unknowns(goal, given);
    let hidden = hide_what_is_bounded(&near);
    near.push(goal.clone());
    let vague = (!hidden.is_empty()).then(|| near.iter().map(|it| it.replace(&hidden)).collect());
    vague.into_iter().chain([near]).collect()
}

/// What the formulas say at the goal's indices, unless it divides numbers that the goal does not read.
fn about_the_same_unknowns(goal: &Term, given: &[Term]) -> Vec<Term> {
    let (quantified, mut known): (Vec<Term>, Vec<Term>) =
        (given.iter().flat_map(Term::conjuncts).cloned()).partition(Term::has_binder);
    let mut instances = Vec::new();
    for read in parts(goal, |it| *it.op() == Op::At) {
        for formula in &quantified {
            if let (Op::Forall(_), [_, lo, hi]) = (formula.op(), formula.args()) {
                let index = &read.args()[1];
                let is_within = index.within(lo, hi);
                let is_within = (Path(&known).settles(&is_within)).map_or(is_within, Term::bool);
                instances.push(is_within.implies(&formula.body_at(index)));
            }
        }
    }
    known.extend(instances.iter().flat_map(Term::conjuncts).cloned());
    let is_unknown = |it: &Term| matches!(it.op(), Op::AsInt(_));
    let own = FxHashSet::from_iter(parts(goal, is_unknown));
    let strays =
        |part: &Term| divides(part) && part.contains(|it| is_unknown(it) && !own.contains(it));
    known.retain(|it| !it.has_binder() && !it.contains(strays));
    known
}

/// An unknown to stand for each quotient and remainder that a formula bounds, as an earlier check of
/// a computed number does.
fn hide_what_is_bounded(known: &[Term]) -> Vec<(Term, Term)> {
    let slacks = known.iter().filter_map(Term::slack);
    let bounded = slacks.flat_map(|slack| slack.linear().parts.into_keys());
    let unknown = |part: &Term| Term::apply(identity("hidden", part.digest()), Vec::new());
    (bounded.filter(divides))
        .map(|part| (part.clone(), unknown(&part).as_int(part.bounds())))
        .collect()
}

fn divides(term: &Term) -> bool {
    matches!(term.op(), Op::Div | Op::Mod)
}

fn parts(term: &Term, is_wanted: impl Fn(&Term) -> bool) -> Vec<Term> {
    let mut found = Vec::new();
    term.walk(&mut |part| {
        found.extend(is_wanted(part).then(|| part.clone()));
        true
    });
    found
}
