//! A pure function that is not entered at one call is unfolded at the others.

use rustc_hash::FxHashSet;

use super::pure::application;
use super::state::State;
use super::{Executor, Origin};
use crate::mir::{BodyId, ItemRef, Substitution, Ty};
use crate::term::{Symbol, Term};

/// What bears on whether the code that has run only computes on its arguments.
#[derive(Default)]
pub(super) struct Purity {
    /// The pure functions that some call has taken as unknown functions.
    opaque: FxHashSet<BodyId>,
    follows_unknown_reference: bool,
}

impl Purity {
    pub fn note_opaque(&mut self, function: BodyId) {
        self.opaque.insert(function);
    }

    /// Notes a read or write through a `&mut` of unknown origin.
    pub fn note_unknown_reference(&mut self) {
        self.follows_unknown_reference = true;
    }
}

impl Executor<'_> {
    pub(super) fn calls_itself(&self, function: BodyId) -> bool {
        let mut callers = self.index.callers(function).iter();
        callers.any(|point| self.index.function(point.body) == function)
    }

    /// Ties the unknown function to what one level of its body was seen to do.
    pub(super) fn note_unfolding(
        &mut self,
        before: &State,
        (after, value): &(State, Term),
        first_symbol: Symbol,
        (item, body, substitution): (&ItemRef, BodyId, &Substitution),
        arguments: &[Term],
    ) {
        let Some((ty, parameters)) = item.signature.split_last() else {
            return;
        };
        if !self.purity.opaque.contains(&body)
            || arguments.iter().any(Term::has_handle)
            || parameters.iter().any(|it| matches!(it, Ty::Unique(_)))
            || !self.is_pure_call(item)
        {
            return;
        }
        let returned = after.since(before.path.len());
        let (application, returns) =
            application(&self.function_name(body, substitution), arguments);
        let (result, value) = (
            self.typed(application.clone(), ty),
            &self.typed(value.clone(), ty),
        );
        if result.is_scalar() && returned.predates(first_symbol) && value.predates(first_symbol) {
            let agrees = if value.is_int() {
                result.equals(value)
            } else {
                result.iff(value)
            };
            let subjects = vec![application, returns.clone()];
            self.fact(
                &before.path,
                subjects,
                returned.ite(&returns.and(&agrees), &returns.not()),
            );
        }
    }

    /// Whether anything but the inputs has been read since there were so many symbols.
    pub(super) fn has_met_unknown(&self, since: usize) -> bool {
        let mut symbols = self.trace.symbols[since..].iter();
        self.purity.follows_unknown_reference
            || symbols.any(|symbol| matches!(symbol.origin, Origin::Unknown(..)))
    }
}
