//! Code that only computes is an unknown function of its arguments, so a repeat needs no formula.

use std::sync::Arc;

use contract_prof_effects::{self as effects, Effect, Summary};

use super::call::Returned;
use super::codes::Code;
use super::pointer::target;
use super::state::State;
use super::{Executor, LOOP_COST, Run};
use crate::mir::{BodyId, ItemRef, Name, Resolution, Substitution, Ty};
use crate::term::{Key, Term, identity};

/// The rough cost in instructions of a function of scalars. Any other is taken to loop.
const SCALAR_CALL_COST: u64 = 3;

/// The result of a pure call, and whether it returns at all.
pub(super) fn application(name: &str, arguments: &[Term]) -> (Term, Term) {
    (
        Term::apply(name, arguments.to_vec()),
        Term::apply(format!("{name}\nreturns"), arguments.to_vec()).as_bool(),
    )
}

impl Executor<'_> {
    /// What some code may do, with the closures that were made so far.
    pub(super) fn summary(&self, code: &effects::Code) -> Arc<Summary> {
        let of_type = |ty: &Ty| {
            self.codes.iter().find_map(|code| {
                let Code::Closure {
                    body, substitution, ..
                } = code
                else {
                    return None;
                };
                let environment = self.program.body(*body).ok()?.locals.get(1)?.peeled();
                (self
                    .program
                    .substitute(self.krate, environment, substitution)
                    == *ty)
                    .then(|| effects::Code::Body(*body, substitution.clone()))
            })
        };
        let effects = &self.index.effects;
        let in_binary = |ty: &Ty| effects.closure(self.options.instance.binary?, ty);
        effects.summary(self.krate, code, &|ty| {
            of_type(ty).or_else(|| in_binary(ty))
        })
    }

    pub(super) fn summary_of_call(&self, item: &ItemRef) -> Arc<Summary> {
        self.summary(&effects::Code::Call(Arc::new(item.clone())))
    }

    /// Whether a call only computes, on values that terms stand for in full. A `&mut` is such a
    /// value only as a parameter of its own.
    pub(super) fn is_pure_call(&self, item: &ItemRef) -> bool {
        let Some((result, parameters)) = item.signature.split_last() else {
            return false;
        };
        let is_value = |ty: &Ty| !self.index.effects.may_hold_unique(self.krate, ty);
        let is_passed = |ty: &Ty| {
            is_value(if let Ty::Unique(target) = ty {
                target
            } else {
                ty
            })
        };
        self.summary_of_call(item).is_pure() && is_value(result) && parameters.iter().all(is_passed)
    }

    /// The name of the unknown function that stands for a body.
    pub(super) fn function_name(&self, body: BodyId, substitution: &Substitution) -> Name {
        identity(&self.program.info(body).name, (body, substitution))
    }

    /// Makes a call as an unknown function of its arguments, if it is one.
    pub(super) fn call_pure(
        &mut self,
        state: &State,
        item: &ItemRef,
        arguments: &[Term],
    ) -> Run<Option<Returned>> {
        if let ("std::mem::size_of", [Ty::Int(int)]) = (&*item.path, item.args.as_slice()) {
            return Ok(Some(Some((state.clone(), Term::int(int.bits / 8)))));
        }
        if !self.is_pure_call(item) {
            return Ok(None);
        }
        let mut targets = Vec::new();
        let mut inputs = Vec::new();
        for (position, (argument, ty)) in arguments.iter().zip(&item.signature).enumerate() {
            let value = match ty {
                Ty::Unique(ty) => {
                    targets.push((position, target(argument), ty));
                    self.load(state, &target(argument))
                }
                _ => argument.clone(),
            };
            // The callee runs them where that is not seen.
            self.lose_closures(&value);
            inputs.push(self.with_code_as_data(&value));
        }
        if inputs.iter().any(Term::has_handle) {
            return Ok(None);
        }
        let (name, is_small) = match self.program.resolve(self.krate, item) {
            Resolution::Body(body, types) if !self.index.is_model(body) => {
                (self.function_name(body, &types), false)
            }
            _ => (
                identity(&item.path, item),
                inputs.iter().all(Term::is_scalar),
            ),
        };
        self.cost += if is_small {
            SCALAR_CALL_COST
        } else {
            LOOP_COST
        };
        let (result, returns) = application(&name, &inputs);
        let mut state = state.clone();
        for (position, pointer, ty) in targets {
            let mut changed = Term::apply(format!("{name} {position}"), inputs.clone());
            if matches!(**ty, Ty::Slice(_)) {
                changed = changed.with([(Key::Len, inputs[position].field(&Key::Len))]);
            }
            self.write(&mut state, &pointer, changed)?;
        }
        let state = match self.summary_of_call(item).all.contains(Effect::PANICS) {
            true => self.unless_panic(state, &returns)?,
            false => Some(state),
        };
        Ok(Some(state.map(|state| (state, result))))
    }

    /// A value with a constant in the place of each closure or function in it.
    fn with_code_as_data(&self, value: &Term) -> Term {
        value.rewrite(&mut |part| {
            let name = match self.codes.of(part) {
                Some(Code::Item(item)) => identity(&item.path, item),
                Some(Code::Closure {
                    body, substitution, ..
                }) => identity("closure", (body, substitution)),
                None => return (!part.has_handle()).then(|| part.clone()),
            };
            Some(Term::apply(name, Vec::new()))
        })
    }
}
