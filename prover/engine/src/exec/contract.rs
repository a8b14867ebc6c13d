//! Runs what the library runs in one call of a function that carries contracts.

use contract_prof_effects::Effect;
use contract_prof_instrument::CheckId;
use contract_prof_instrument::marks::PREDICATE_PARAMETERS;

use super::call::{Calling, Returned};
use super::codes::Code;
use super::state::State;
use super::{Executor, Options, Origin, Run, Trace, unsupported};
use crate::contracts::{Callable, Part, Role};
use crate::index::{CallPoint, Index};
use crate::mir::{CrateId, ItemRef, Substitution, Ty};
use crate::term::{Key, Term};

/// What is asked of a predicate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Claim {
    /// That it returns true.
    Holds,
    /// That it returns, whatever the answer, and that nothing but its inputs decides the answer.
    IsPure,
}

/// A predicate, and what has happened before it.
pub struct ContractCall<'a> {
    /// A crate that links to all the parts.
    pub krate: CrateId,
    /// Predicates that have passed and the function that has returned, in that order of time.
    pub given: Vec<&'a Part>,
    pub check: CheckId,
    pub predicate: &'a Part,
    pub claim: Claim,
}

/// A trace whose inputs are the argument and the result, with one evaluation of the predicate.
pub fn execute_contract(
    index: &Index,
    call: &ContractCall,
    options: Options,
) -> Result<Trace, crate::Obstacle> {
    Executor::new(index, call.krate, options).finish(call.predicate.call.body, |executor| {
        executor.contract_call(call)
    })
}

impl<'a> Executor<'a> {
    fn contract_call(&mut self, call: &ContractCall) -> Run<()> {
        let [argument, mut result] = [0, 1].map(|position| {
            let input = self.fresh(Origin::Input(position));
            let (name, ty) = (
                PREDICATE_PARAMETERS[position],
                &call.predicate.types[position],
            );
            self.trace.symbols[position].holder = Some((name.into(), ty.clone(), Vec::new()));
            input
        });
        // Nothing of this frame is run: it stands for the library's.
        let function = self.index.function(call.predicate.call.body);
        let frame = self.frame(function, Substitution::default(), Vec::new())?;
        self.stack.push(frame.clone());
        let calling = Calling {
            frame: &frame,
            point: CallPoint {
                body: function,
                block: 0,
            },
        };

        let mut state = State::default();
        for part in &call.given {
            let callee = self.callable(&part.callable);
            let returned = self.call_part(&calling, state, (part, callee), [&argument, &result])?;
            let Some((after, value)) = returned else {
                return Ok(());
            };
            state = match part.role {
                Role::Function if value.has_handle() => {
                    return unsupported("a result that holds a closure or `&mut`");
                }
                Role::Function => {
                    result = value;
                    after
                }
                Role::Pre | Role::Post => match after.given(&value.as_bool()) {
                    Some(passed) => passed,
                    None => return Ok(()),
                },
            };
        }

        let callee = self.callable(&call.predicate.callable);
        let symbols = self.trace.symbols.len();
        self.begin(&frame, &mut state, call.check, [0, 0])?;
        let returned = self.call_part(
            &calling,
            state,
            (call.predicate, callee),
            [&argument, &result],
        )?;
        let Some((mut state, answer)) = returned else {
            return Ok(());
        };
        let passed = match call.claim {
            Claim::Holds => answer.as_bool(),
            Claim::IsPure => Term::bool(!self.has_met_unknown(symbols)),
        };
        self.end(&frame, &mut state, call.check, [0, 0], &passed)
    }

    /// Each value of a closure has captures of its own, of which nothing is known.
    fn callable(&mut self, callable: &Callable) -> Term {
        match callable {
            Callable::Item(item) => self.codes.value(Code::Item(item.clone())),
            &Callable::Closure(body) => {
                let code = self.codes.value(Code::Closure {
                    body,
                    substitution: Substitution::default(),
                    calls: Vec::new(),
                });
                self.unknown("a value that the closure captures")
                    .with([(Key::Code, code)])
            }
        }
    }

    fn call_part(
        &mut self,
        calling: &Calling<'_, 'a>,
        state: State,
        (part, callee): (&Part, Term),
        [argument, result]: [&Term; 2],
    ) -> Run<Returned> {
        let (state, arguments) = match part.role {
            Role::Pre => (state, vec![argument.clone()]),
            Role::Post => (state, vec![argument.clone(), result.clone()]),
            Role::Function => {
                let clone = self
                    .codes
                    .value(Code::Item(clone_of(&part.types[0]).into()));
                match self.call_value(
                    calling,
                    state,
                    clone,
                    vec![argument.clone()],
                    Effect::INDIRECT,
                )? {
                    Some((state, clone)) => (state, vec![clone]),
                    None => return Ok(None),
                }
            }
        };
        self.call_value(calling, state, callee, arguments, Effect::INDIRECT)
    }
}

/// The function is given a clone of what the predicates see, and `Clone` may be the user's code.
fn clone_of(ty: &Ty) -> ItemRef {
    ItemRef {
        self_ty: Some(ty.clone()),
        trait_args: Some(Vec::new()),
        signature: vec![Ty::Shared(ty.clone().into()), ty.clone()],
        ..ItemRef::plain("std::clone::Clone::clone".into())
    }
}
