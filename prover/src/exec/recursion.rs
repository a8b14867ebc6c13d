//! A pure recursive function is an unknown function of its arguments, unfolded where it is called.

use super::call::Returned;
use super::state::State;
use super::{BEHIND, Executor, Options, Origin};
use crate::mir::{BodyId, Substitution, Ty};
use crate::term::{Op, Symbol, Term};

/// The result of a pure call, and whether it returns at all.
pub(super) fn application(name: &str, arguments: &[Term]) -> (Term, Term) {
    (
        Term::apply(name, arguments.to_vec()),
        Term::apply(format!("{name}\nreturns"), arguments.to_vec()).as_bool(),
    )
}

impl Executor<'_> {
    fn recursive_application(
        &mut self,
        body: BodyId,
        substitution: &Substitution,
        arguments: &[Term],
    ) -> Option<(Term, Term)> {
        let is_pure = !arguments.iter().any(Term::has_handle) && self.is_pure(body, substitution);
        is_pure.then(|| {
            application(
                &format!("{}\n{body:?}{substitution:?}", self.program.info(body).name),
                arguments,
            )
        })
    }

    /// A call of a function that is being executed already, if it is pure.
    pub(super) fn call_recursive(
        &mut self,
        state: &State,
        body: BodyId,
        substitution: &Substitution,
        arguments: &[Term],
    ) -> Option<Returned> {
        let (result, returns) = self.recursive_application(body, substitution, arguments)?;
        self.cost += super::LOOP_COST;
        Some(
            self.unless_panic(state.clone(), &returns)
                .map(|state| (state, result)),
        )
    }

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
        callee: (BodyId, &Substitution),
        arguments: &[Term],
    ) {
        if !self.calls_itself(callee.0) {
            return;
        }
        let returned = after.since(before.path.len());
        let Ok(code) = self.program.body(callee.0) else {
            return;
        };
        let Some((application, returns)) =
            self.recursive_application(callee.0, callee.1, arguments)
        else {
            return;
        };
        let ty = self
            .program
            .substitute(self.krate, &code.locals[0], callee.1);
        let (result, value) = (
            self.typed(application.clone(), &ty),
            &self.typed(value.clone(), &ty),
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
        self.follows_unknown_reference
            || symbols.any(|symbol| matches!(symbol.origin, Origin::Unknown(..)))
    }

    /// Whether a function only computes on its arguments, given that its recursive calls do.
    pub(super) fn is_pure(&mut self, body: BodyId, substitution: &Substitution) -> bool {
        let key = (body, substitution.clone());
        if let Some(known) = self.purity.get(&key) {
            return *known;
        }
        let is_generic_recursion = self.purity.keys().any(|(known, _)| *known == body);
        let takes_unique = |code: &crate::mir::Body| {
            code.locals[..=code.parameters]
                .iter()
                .any(|ty| matches!(ty, Ty::Unique(_)))
        };
        // A closure is asked about only for the library, which lends it nothing but the library's own state.
        let is_closure = self.index.maker(body).is_some();
        if is_generic_recursion
            || self
                .program
                .body(body)
                .map_or(true, |code| !is_closure && takes_unique(code))
        {
            return false;
        }
        let mut trial = Executor::new(self.index, self.krate, Options::default());
        trial.work_limit = self.work_limit;
        trial.owns_parameters = is_closure;
        trial.purity = self.purity.clone();
        trial.purity.insert(key.clone(), true);
        let is_pure = trial.root(body, substitution.clone()).is_ok()
            && trial.trace.effects.is_empty()
            && !trial.has_met_unknown(0);
        self.purity.insert(key, is_pure);
        is_pure
    }
}

/// Whether a term reads through a `&mut` of unknown origin that is newer than a symbol. What that
/// reference points to is not part of its value, so the term is no function of its symbols.
pub fn follows_reference_since(term: &Term, symbol: Symbol) -> bool {
    !term.predates(symbol)
        && term.contains(|part| {
            matches!(part.op(), Op::Apply(name) if &**name == BEHIND) && !part.predates(symbol)
        })
}
