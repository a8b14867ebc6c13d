//! Finds arguments that break a check, and puts them into words.

use std::collections::BTreeSet;

use num_traits::Signed;

use super::Rules;
use super::coverage::Cover;
use crate::describe::Describer;
use crate::exec::{BEHIND, Evaluation, Origin, Trace};
use crate::proof::Obligation;
use crate::solver::{Session, satisfy};
use crate::term::{Bounds, Key, Op, Term};

/// Counterexamples are looked for with each loop going round at most this often.
pub(super) const UNROLLED: usize = 4;
/// No more values than this are shown.
const MOST_SHOWN: usize = 12;

/// Whether a term is a part of an argument, or a const parameter.
pub(super) fn is_input(trace: &Trace, term: &Term) -> bool {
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

pub(super) fn scalar_inputs<'t>(
    trace: &Trace,
    formulas: impl IntoIterator<Item = &'t Term>,
) -> Vec<Term> {
    let mut inputs = Vec::new();
    Term::apply("formulas", formulas.into_iter().cloned().collect()).walk(&mut |term| {
        if term.is_scalar() && term.is_closed() && is_input(trace, term) {
            inputs.push(term.clone());
        }
        true
    });
    inputs
}

impl Rules<'_> {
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

/// The values of the inputs, leaving out elements outside their sequence.
pub(super) fn show(names: Describer, session: &mut Session, inputs: &[Term]) -> String {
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
