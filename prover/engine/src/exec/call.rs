//! Calls: entered where the callee is known and small enough, and unknown otherwise.

use std::rc::Rc;

use contract_prof_effects::{Effect, Summary};

use super::budget::MOST_WORK;
use super::codes::Code;
use super::pointer::{Cell, target};
use super::pure::application;
use super::state::State;
use super::unknown::UnknownCall;
use super::{Cause, Executor, Frame, Gap, Origin, Run, unsupported};
use crate::index::{CallPoint, Mark};
use crate::mir::{BodyId, Call, ItemRef, Resolution, Substitution, Ty};
use crate::term::{Handle, Key, Op, Symbol, Term, identity};

/// Outside checks, calls of the workspace's functions are entered this deep.
const MOST_NESTED_CALLS: usize = 5;
/// No call is entered past this many frames, models and closures included.
const MOST_FRAMES: usize = 64;
/// The work allowed for one call of a function that holds no check, and of one that does.
const PLAIN_ALLOWANCE: u64 = 40_000;
const CHECKED_ALLOWANCE: u64 = 600_000;

/// The state after a call and its result, if it can return.
pub(super) type Returned = Option<(State, Term)>;

/// A call that is being made.
pub(super) struct Calling<'f, 'a> {
    pub frame: &'f Frame<'a>,
    pub point: CallPoint,
}

impl Calling<'_, '_> {
    fn chain(&self) -> Vec<CallPoint> {
        self.frame
            .calls
            .iter()
            .copied()
            .chain([self.point])
            .collect()
    }
}

impl<'a> Executor<'a> {
    pub(super) fn call(
        &mut self,
        frame: &Frame<'a>,
        point: CallPoint,
        call: &Call,
        mut state: State,
    ) -> Run<Option<State>> {
        let arguments = call
            .arguments
            .iter()
            .map(|argument| self.operand(frame, &mut state, argument))
            .collect::<Run<Vec<_>>>()?;
        let calling = Calling { frame, point };
        let returned = if let Some(mark) = Mark::of(call) {
            let result = self.mark(&calling, &mut state, mark, call, &arguments)?;
            Some((state, result))
        } else if let Some(item) = call.callee.item() {
            let item = self
                .program
                .substitute_item(self.krate, item, &frame.substitution);
            match call.assembly.map(Effect::of_assembly) {
                Some(effect) => self.assembly(state, &item, effect, &arguments)?,
                None => self.call_item(&calling, state, &item, arguments)?,
            }
        } else {
            let callee = self.operand(frame, &mut state, &call.callee)?;
            let otherwise = Effect::of_pointer_call(&frame.body.operand_ty(&call.callee));
            self.call_value(&calling, state, callee, arguments, otherwise)?
        };
        let Some((mut state, result)) = returned else {
            return Ok(None);
        };
        self.assign(frame, &mut state, &call.destination, result)?;
        Ok(Some(state))
    }

    fn call_item(
        &mut self,
        calling: &Calling<'_, 'a>,
        mut state: State,
        item: &ItemRef,
        arguments: Vec<Term>,
    ) -> Run<Returned> {
        if let Some(name) = item
            .path
            .strip_prefix(super::prim::MODULE)
            .filter(|_| calling.frame.is_model)
        {
            return self.prim(calling, state, name, item, &arguments);
        }
        if let (
            "std::ops::Fn::call" | "std::ops::FnMut::call_mut" | "std::ops::FnOnce::call_once",
            [callee, tuple],
            [callee_ty, Ty::Tuple(types), _],
        ) = (&*item.path, arguments.as_slice(), item.signature.as_slice())
        {
            // A closure that the root was given is known by its type, in one instance of the root.
            if self.options.instance.binary.is_some()
                && !callee.has_handle()
                && let Some(returned) = self.call_pure(&state, item, &arguments)?
            {
                self.trace.unentered.push(calling.chain());
                return Ok(returned);
            }
            let callee = if let Ty::Unique(_) = callee_ty {
                target(callee)
            } else {
                callee.clone()
            };
            let spread = (0..types.len())
                .map(|index| tuple.field(&Key::Field(index)))
                .collect();
            let mut returned =
                self.call_value(calling, state, callee.clone(), spread, Effect::INDIRECT)?;
            if let Some((state, _)) = returned
                .as_mut()
                .filter(|_| !self.program.drop_is_inert(self.krate, callee_ty))
            {
                self.drop_value(state, &callee, callee_ty)?;
            }
            return Ok(returned);
        }
        let mut obstacle = None;
        match self.program.resolve(self.krate, item) {
            Resolution::Constructor(variant) => {
                let value = match (variant, item.signature.last()) {
                    (Some(name), Some(ty)) => self.variant(ty, &name, arguments),
                    _ => Term::tuple(arguments),
                };
                return Ok(Some((state, value)));
            }
            Resolution::Body(body, _) if let Some(container) = self.modelled_container(body) => {
                let modelled =
                    self.call_container(calling, &state, (container, item), &arguments)?;
                if let Some(returned) = modelled {
                    self.trace.unentered.push(calling.chain());
                    return Ok(returned);
                }
            }
            Resolution::Body(body, substitution) => {
                match self.call_body(calling, &state, item, (body, substitution), &arguments)? {
                    Ok(returned) => {
                        self.note_witness(item, &returned);
                        return Ok(returned);
                    }
                    Err(why) => {
                        self.purity.note_opaque(body);
                        obstacle = Some(why).filter(|_| !self.index.is_model(body))
                    }
                }
            }
            Resolution::Unknown => {}
        }
        self.trace.unentered.push(calling.chain());
        if let Some(returned) = self.call_pure(&state, item, &arguments)? {
            return Ok(returned);
        }
        let is_abstract = (item.self_ty.as_ref()).is_none_or(|ty| ty.peeled().is_abstract());
        let cause = Cause::Call {
            name: crate::describe::item(item).into(),
            path: item.path.clone(),
            gap: obstacle.unwrap_or(if item.trait_args.is_some() && is_abstract {
                Gap::NoImpl
            } else {
                Gap::NoModel
            }),
        };
        let call = UnknownCall {
            cause,
            arguments: &arguments,
            types: &item.signature,
            summary: &self.summary_of_call(item),
        };
        let result = self.unknown_call(&mut state, call)?;
        Ok(Some((state, result)))
    }

    /// Enters a function, or says why not.
    pub(super) fn call_body(
        &mut self,
        calling: &Calling<'_, 'a>,
        state: &State,
        item: &ItemRef,
        (body, substitution): (BodyId, Substitution),
        arguments: &[Term],
    ) -> Run<Result<Returned, Gap>> {
        let is_model = self.index.is_model(body);
        let calls = if is_model {
            calling.frame.calls.clone()
        } else {
            calling.chain()
        };
        let activations = self.stack.iter().filter(|frame| frame.id == body).count();
        // One more level lets a proof assume the checks of the recursive call: that is induction.
        let allows_induction = || !self.checks.is_any_open() && self.index.reaches_check(body);
        // A helper that only runs its closure is met again in any closure that uses it.
        let is_helper = || {
            let has_closure = |it: &Term| !self.codes.closures_in(it).is_empty();
            arguments.iter().any(has_closure) && !self.calls_itself(body)
        };
        let may_enter = is_model
            || activations == 0
            || (activations == 1 && (allows_induction() || is_helper()));
        if !may_enter {
            return Ok(Err(Gap::Recursive));
        }
        let leads_to_focus = self.leads_to_focus(&calls);
        let is_essential = is_model || leads_to_focus || self.checks.is_any_open();
        if !is_essential && self.budget.was_too_large(calling.point) {
            return Ok(Err(Gap::TooLarge));
        }
        let is_far = calls.len() > MOST_NESTED_CALLS || self.budget.is_low();
        if self.stack.len() > MOST_FRAMES || (is_far && !is_essential) {
            return Ok(Err(Gap::TooFar));
        }
        let holds_goals = self.index.reaches_check(body) && self.options.focus.is_none();
        let is_watched = (self.options.watch.as_ref()).is_some_and(|it| it.helpers.contains(&body));
        let is_on_the_way =
            is_model || is_watched || leads_to_focus || (holds_goals && !self.checks.is_any_open());
        if !is_on_the_way && self.keeps_to_itself(item, body) {
            return Ok(Err(Gap::Unsafe));
        }
        let allowance = match () {
            () if is_model || leads_to_focus => MOST_WORK,
            () if is_essential || holds_goals => CHECKED_ALLOWANCE,
            () => PLAIN_ALLOWANCE,
        };
        let entered = self.attempt(allowance, |executor| {
            let (frame, first_symbol) = (
                executor.frame(body, substitution.clone(), calls)?,
                executor.trace.next_symbol(),
            );
            let effects = executor.trace.effects.len();
            let returned = executor.enter(frame, state.clone(), arguments.to_vec())?;
            // An unknown function of the arguments is at least the same each time.
            if !is_on_the_way
                && executor.is_vague(&returned, first_symbol, effects)
                && executor.is_pure_call(item)
            {
                return unsupported("code that is not modelled");
            }
            if let Some(after) = returned.as_ref().filter(|_| !is_model) {
                executor.note_unfolding(
                    state,
                    after,
                    first_symbol,
                    (item, body, &substitution),
                    arguments,
                );
            }
            Ok(returned)
        })?;
        if matches!(entered, Err(Gap::TooLarge)) {
            self.budget.note_too_large(calling.point);
        }
        Ok(entered)
    }

    /// Whether a dependency's function is trusted with its raw writes, which inside it would look wild.
    fn keeps_to_itself(&self, item: &ItemRef, body: BodyId) -> bool {
        !self.program.krate(self.index.krate(body)).is_member && {
            let summary = self.summary_of_call(item);
            summary.all.contains(Effect::WRITES_RAW) && !self.is_wild(&summary)
        }
    }

    /// Whether a call that was entered has left an effect, or a plain result that is not known.
    fn is_vague(&self, returned: &Returned, first_symbol: Symbol, effects: usize) -> bool {
        let mut symbols = self.trace.symbols[first_symbol.0 as usize..].iter();
        let is_plain =
            self.checks.is_any_open() || returned.as_ref().is_some_and(|it| it.1.is_scalar());
        self.trace.effects.len() > effects
            || (is_plain && symbols.any(|it| matches!(it.origin, Origin::Unknown(..))))
    }

    fn assembly(
        &mut self,
        mut state: State,
        item: &ItemRef,
        effect: Effect,
        arguments: &[Term],
    ) -> Run<Returned> {
        if effect.is_empty() && !arguments.iter().any(Term::has_handle) {
            let (outputs, returns) = application(&identity("`asm!`", item), arguments);
            return Ok(self.unless_panic(state, &returns)?.map(|it| (it, outputs)));
        }
        let call = UnknownCall {
            cause: "inline assembly".into(),
            arguments,
            types: &item.signature,
            summary: &Summary::of(effect, self.krate),
        };
        let outputs = self.unknown_call(&mut state, call)?;
        Ok(Some((state, outputs)))
    }

    pub(super) fn enter(
        &mut self,
        frame: Rc<Frame<'a>>,
        state: State,
        arguments: Vec<Term>,
    ) -> Run<Returned> {
        self.stack.push(frame.clone());
        let returned = self.run_body(&frame, state, arguments)?;
        self.stack.pop();
        Ok(returned)
    }

    /// Calls a closure or function that is a value, or a pointer to one. `otherwise` is what it may
    /// do if it is not known.
    pub(super) fn call_value(
        &mut self,
        calling: &Calling<'_, 'a>,
        mut state: State,
        callee: Term,
        mut arguments: Vec<Term>,
        otherwise: Effect,
    ) -> Run<Returned> {
        let (mut value, mut pointer) = (callee.clone(), None);
        while matches!(value.op(), Op::Handle(handle) if !matches!(handle, Handle::Code(_))) {
            let loaded = self.load(&state, &value);
            pointer = Some(std::mem::replace(&mut value, loaded));
        }
        let code = [value.clone(), value.field(&Key::Code)]
            .into_iter()
            .find_map(|code| self.codes.of(&code).cloned());
        match code {
            Some(Code::Item(item)) => return self.call_item(calling, state, &item, arguments),
            Some(Code::Closure {
                body,
                substitution,
                calls,
            }) if self.stack.len() <= MOST_FRAMES => {
                let entered = self.attempt(MOST_WORK, |executor| {
                    let (frame, mut state) =
                        (executor.frame(body, substitution, calls)?, state.clone());
                    let spare = frame.body.locals.len();
                    let environment = match (frame.body.locals.get(1), pointer) {
                        (Some(Ty::Unique(_)), Some(pointer)) => pointer,
                        (Some(Ty::Unique(_)), None) => {
                            state.memory.insert(Cell::Local(frame.depth, spare), value);
                            Term::handle(Handle::Local(frame.depth, spare), Vec::new())
                        }
                        _ => value,
                    };
                    executor.enter(
                        frame,
                        state,
                        std::iter::once(environment)
                            .chain(arguments.clone())
                            .collect(),
                    )
                })?;
                if let Ok(returned) = entered {
                    return Ok(returned);
                }
            }
            _ => {}
        }
        self.trace.unentered.push(calling.chain());
        arguments.push(callee);
        let cause = "a call of a function value that is not known here".into();
        let result = self.unknown_call(
            &mut state,
            UnknownCall {
                cause,
                arguments: &arguments,
                types: &[],
                summary: &Summary::of(otherwise, self.krate),
            },
        )?;
        Ok(Some((state, result)))
    }
}
