//! Finds arguments that break a check, and puts them into words.

use std::collections::BTreeSet;

use num_bigint::BigInt;
use num_traits::Signed;

use super::blockers::{self, Known};
use super::inputs::scalar_inputs;
use crate::Hindrance;
use crate::cover::Cover;
use crate::exec::Evaluation;
use crate::formula::Describer;
use crate::proof::Obligation;
use crate::search::Search;
use crate::smt::{Session, satisfy};
use crate::term::{Bounds, Key, Op, Symbol, Term};

/// Counterexamples are looked for with each loop going round at most this often.
pub const UNROLLED: usize = 4;
/// No more values than this are shown.
const MOST_SHOWN: usize = 12;

/// Arguments that break one of a cover's evaluations, or what keeps them from being told.
pub(super) fn find(search: &Search, cover: &Cover, known: Known) -> Option<Hindrance> {
    cover.evaluations.iter().find_map(|evaluation| {
        if let Some(why) = blockers::of_result(search, cover, evaluation, known) {
            return cover.unroll.is_none().then_some(why);
        }
        let (mut session, inputs) = breaking_model(search, cover, evaluation)?;
        if let Some(why) = blockers::of_path(search, cover, evaluation, known) {
            return Some(why);
        }
        let names = search.names(cover.root, &cover.trace);
        Some(Hindrance::Breaks(match known {
            Known::Arguments => show(names, &mut session, &inputs),
            Known::Outside => show_arguments(search, cover, evaluation, &mut session)
                .unwrap_or_else(|| "some input of the program".into()),
        }))
    })
}

/// What the check's own function is given, since a program's input has no names.
fn show_arguments(
    search: &Search,
    cover: &Cover,
    evaluation: &Evaluation,
    session: &mut Session,
) -> Option<String> {
    let own = search
        .coverage
        .cover(cover.body, &[], None)
        .ok()
        .filter(|own| own.root == own.body)?;
    let given = evaluation
        .arguments
        .iter()
        .zip(0..)
        .filter(|(value, _)| !value.has_handle());
    let given: Vec<(Symbol, Term)> = given
        .map(|(value, at)| (Symbol(at), value.clone()))
        .collect();
    let names = search.names(own.root, &own.trace);
    let assignment = |input: Term| {
        let is_given = |symbol: &Symbol| given.iter().any(|(own, _)| own == symbol);
        (input.symbols().iter().all(is_given) && !input.contains(|it| *it.op() == Op::At))
            .then_some(())?;
        let value: BigInt = session.value(&input.assign_all(&given))?;
        Some(names.assignment(&input, &value))
    };
    let read = scalar_inputs(&own.trace, own.evaluations.iter().map(|each| &each.returns));
    let shown: BTreeSet<String> = read.into_iter().filter_map(assignment).collect();
    (!shown.is_empty()).then(|| Vec::from_iter(shown).join(", "))
}

/// Values under which an evaluation fails, and the scalars of the arguments that bear on that.
pub fn breaking_model(
    search: &Search,
    cover: &Cover,
    evaluation: &Evaluation,
) -> Option<(Session, Vec<Term>)> {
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
    let mut formulas = search
        .reasoner(&cover.trace, &[])
        .hypotheses(&obligation, &[])
        .formulas;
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
        .find_map(|query| satisfy(query, search.limits).ok()?);
    let session = small.or_else(|| search.meter().note(satisfy(&formulas, search.limits)))?;
    Some((session, inputs))
}

pub fn at_model_indices(input: &Term, session: &mut Session) -> Term {
    input.rewrite(&mut |term| match (term.op(), term.args()) {
        (Op::At, [items, index]) => {
            Some(at_model_indices(items, session).at(&Term::int(session.value(index)?)))
        }
        _ => None,
    })
}

/// The values of the inputs, leaving out elements outside their sequence.
fn show(names: Describer, session: &mut Session, inputs: &[Term]) -> String {
    let length = |input: &Term| match (input.uncoerced().op(), input.uncoerced().args()) {
        (Op::Field(Key::Len), [sequence]) => {
            Some((at_model_indices(sequence, session), session.value(input)?))
        }
        _ => None,
    };
    let lengths: Vec<_> = inputs.iter().filter_map(length).collect();
    // An element that is read at two indices of one value is shown once.
    let (mut shown, mut places) = (BTreeSet::new(), BTreeSet::new());
    for input in inputs {
        let concrete = at_model_indices(input, session);
        let is_outside = |part: &Term| {
            let (Op::At, [items, index]) = (part.op(), part.args()) else {
                return false;
            };
            let is_beyond = |(sequence, length): &(Term, _)| {
                items.args().first() == Some(sequence) && index.constant() >= Some(length)
            };
            index.bounds().lo.is_negative() || lengths.iter().any(is_beyond)
        };
        let exists = !concrete.contains(is_outside) && places.insert(concrete.uncoerced().clone());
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
