//! A contract as `falsify` sees it: whether it holds for any caller, and whole arguments to try.

use super::counterexample::UNROLLED;
use super::model::Model;
use super::{Rules, never_runs};
use crate::exec::Evaluation;
use crate::proof::Reach;
use crate::term::{Symbol, Term};
use crate::{Shape, Validity, Value};

impl Rules<'_> {
    /// Whether the check passes whoever calls its function, unless it takes more effort to tell.
    pub fn validity(&self) -> Option<Validity> {
        let Ok(covers) = self.own_covers(None) else {
            return Some(Validity::Open);
        };
        if never_runs(&covers) {
            return Some(Validity::Inactive);
        }
        match self.establish(&covers, Reach::AllLoops, || true) {
            Some(_) => Some(Validity::Proved),
            None => (!self.has_run_out.get()).then_some(Validity::Open),
        }
    }

    /// Arguments that the solver expects to break the check, then some that get as far as it.
    /// They are guesses: it may not have been told all that the code does.
    pub fn telling_arguments(&self, shapes: &[Shape]) -> Vec<Value> {
        let covers = self.own_covers(Some(UNROLLED)).unwrap_or_default();
        let Some(cover) = covers
            .first()
            .filter(|it| it.root == self.index.function(it.home))
        else {
            return Vec::new();
        };
        let reaching = cover.evaluations.first().map(|each| Evaluation {
            returns: Term::bool(false),
            ..each.clone()
        });
        let arguments = |evaluation| {
            let (session, inputs) = self.breaking_model(cover, evaluation)?;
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
}
