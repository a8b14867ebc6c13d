//! Whole arguments for `falsify` to try.

use super::model::Model;
use super::{Shape, Value};
use crate::exec::Evaluation;
use crate::explain::counterexample::{UNROLLED, breaking_model};
use crate::search::Search;
use crate::term::{Symbol, Term};

/// Arguments that the solver expects to break the check, then some that get as far as it.
/// They are guesses: it may not have been told all that the code does.
pub fn telling_arguments(search: &Search, shapes: &[Shape]) -> Vec<Value> {
    let covers = search.coverage.own(Some(UNROLLED)).unwrap_or_default();
    let Some(cover) = covers
        .first()
        .filter(|it| it.root == search.index().function(it.body))
    else {
        return Vec::new();
    };
    let reaching = cover.evaluations.first().map(|each| Evaluation {
        returns: Term::bool(false),
        ..each.clone()
    });
    let arguments = |evaluation| {
        let (session, inputs) = breaking_model(search, cover, evaluation)?;
        let mut model = Model::new(session, &inputs);
        let parameters = (0..).map(|position| Term::symbol(Symbol(position)));
        let values = parameters.zip(shapes).map(|(term, shape)| match shape {
            // The root's own `&mut` stands for its target.
            Shape::Borrowed { target, .. } => model.value(&term, target),
            _ => model.value(&term, shape),
        });
        values.collect::<Option<_>>().map(Value::Parts)
    };
    let evaluations = cover.evaluations.iter().chain(&reaching);
    evaluations.filter_map(arguments).collect()
}
