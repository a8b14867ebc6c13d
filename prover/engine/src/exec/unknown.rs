//! What code that is not entered may do.
//!
//! It may change all that its arguments lead to, and keep raw pointers to that for later. Safe
//! code is trusted to leave alone what others have borrowed; unsafe code is not.

use std::collections::BTreeSet;

use contract_prof_effects::{self as effects, Effect, Summary};

use super::pointer::{Cell, cell, pointer_to, pointers_in, target, window};
use super::state::State;
use super::{Cause, Executor, Origin, Run};
use crate::mir::Ty;
use crate::term::{Handle, Key, Op, Term};

/// A call that is not entered.
pub(super) struct UnknownCall<'a> {
    pub cause: Cause,
    pub arguments: &'a [Term],
    /// The arguments' types and then the result's, if they are known.
    pub types: &'a [Ty],
    pub summary: &'a Summary,
}

/// Whether code is there to touch shared state or the outside world, and is not just unknown.
fn has_certain_effect(summary: &Summary) -> bool {
    let touching = Effect::READS_SHARED | Effect::WRITES_SHARED | Effect::PROCESS | Effect::SYSTEM;
    (summary.cause(touching)).is_some_and(|(effect, _)| !effect.contains(Effect::UNKNOWN))
}

impl Executor<'_> {
    /// Whether code may write to memory that its arguments do not lead to.
    pub(super) fn is_wild(&self, summary: &Summary) -> bool {
        // No crate is trusted while its own code is running.
        let running = self
            .stack
            .iter()
            .filter_map(|it| self.program.info(it.id).krate);
        let subjects = BTreeSet::from_iter(running.chain([self.krate]));
        (subjects.into_iter()).any(|it| self.index.effects.may_write_wildly(it, summary))
    }

    /// Notes a value that unsafe code has made. As with `Vec::from_raw_parts` and `ptr::read`, it
    /// may be a second owner of some memory.
    pub(super) fn note_forged(&mut self, ty: &Ty) {
        if self.index.effects.may_own_memory(self.krate, ty) {
            self.aliases.share_owner();
        }
    }

    pub(super) fn unknown_call(&mut self, state: &mut State, call: UnknownCall) -> Run<Term> {
        self.effect(state, call.cause.clone(), has_certain_effect(call.summary));
        let is_wild = self.is_wild(call.summary);
        if let Some(result) = call.types.last()
            && is_wild
            && call.summary.passing.contains(Effect::WRITES_RAW)
        {
            self.note_forged(result);
        }
        let mut inputs = Vec::new();
        for (position, argument) in call.arguments.iter().enumerate() {
            let mut argument = argument.clone();
            if let Some(Ty::Unique(ty)) = call.types.get(position) {
                let pointer = target(&argument);
                let contents = self.load(state, &pointer);
                if let Ty::Slice(_) = **ty {
                    // No callee can change the length of a slice.
                    argument = window(&pointer, &Term::int(0), &self.len(&contents, ty));
                }
                inputs.push(contents);
            } else {
                inputs.push(argument.clone());
            }
            self.escape_because(state, &argument, &call.cause)?;
        }
        self.overwrite(state, &call.cause, is_wild)?;
        self.unwind(state)?;
        Ok(self.fresh(Origin::Unknown(call.cause, inputs)))
    }

    /// Drops a value whose type may have a destructor.
    pub(super) fn drop_value(&mut self, state: &mut State, value: &Term, ty: &Ty) -> Run<()> {
        let is_none = ty.is_adt("std::option::Option")
            && state.refine(value.field(&Key::Tag)) == Term::int(0);
        if value.is_scalar() || is_none {
            return Ok(());
        }
        let cause = Cause::Destructor(crate::describe::ty(ty).into());
        let call = UnknownCall {
            cause,
            arguments: std::slice::from_ref(value),
            types: &[],
            summary: &self.summary(&effects::Code::Drop(ty.clone())),
        };
        self.unknown_call(state, call).map(drop)
    }

    pub(super) fn write_wildly(&mut self, state: &mut State) -> Run<()> {
        let cause = "a write through a raw pointer or to a static".into();
        self.effect(state, Cause::clone(&cause), true);
        self.overwrite(state, &cause, true)
    }

    /// Forgets what is in exposed memory and, after a wild write, on the heap.
    fn overwrite(&mut self, state: &mut State, cause: &Cause, is_wild: bool) -> Run<()> {
        let borrows_pinned = |id| self.index.effects.may_borrow_pinned(self.krate, id);
        if is_wild && self.stack.iter().any(|frame| borrows_pinned(frame.id)) {
            let borrowed = state
                .memory
                .keys()
                .filter(|cell| matches!(cell, Cell::Behind(_)));
            borrowed.for_each(|cell| self.aliases.expose(cell.clone(), Vec::new()));
        }
        for (cell, keys) in self.aliases.exposed() {
            if state.memory.contains_key(&cell) || matches!(cell, Cell::Behind(_)) {
                self.forget(state, &pointer_to(&cell, &keys), cause)?;
            }
        }
        if is_wild {
            self.overwrite_heap(state, cause)?;
        }
        Ok(())
    }

    pub(super) fn overwrite_heap(&mut self, state: &mut State, cause: &Cause) -> Run<()> {
        let event = self.unknown(cause.clone());
        let boxed_handles = |value: &&Term| {
            value.contains(|part| {
                part.fields()
                    .any(|(key, held)| *key == Key::Pointee && held.has_handle())
            })
        };
        let holders: Vec<Term> = state
            .memory
            .values()
            .filter(|value| value.has_handle())
            .filter(boxed_handles)
            .cloned()
            .collect();
        holders
            .iter()
            .try_for_each(|holder| self.escape_because(state, holder, cause))?;
        state
            .memory
            .values_mut()
            .for_each(|value| *value = value.scrambled(&event));
        Ok(())
    }

    /// Hands a value to code that is not followed.
    pub(super) fn escape(&mut self, state: &mut State, value: &Term) -> Run<()> {
        self.escape_because(
            state,
            value,
            &"a reference that the analysis loses track of".into(),
        )
    }

    /// Its pointers' targets become unknown at once. That stands for whatever is written through
    /// them later, since nothing else may look at a target before the borrow ends.
    fn escape_because(&mut self, state: &mut State, value: &Term, cause: &Cause) -> Run<()> {
        self.lose_closures(value);
        for pointer in pointers_in(value) {
            self.expose(&pointer, Vec::new());
            self.forget(state, &pointer, cause)?;
        }
        Ok(())
    }

    fn forget(&mut self, state: &mut State, pointer: &Term, cause: &Cause) -> Run<()> {
        if pointer.contains(|part| *part.op() == Op::Handle(Handle::Frozen)) {
            return Ok(());
        }
        let (old, new) = (self.load(state, pointer), self.unknown(cause.clone()));
        if !matches!(pointer.op(), Op::Handle(Handle::Untracked { .. })) {
            self.store(state, pointer, new)?;
        }
        self.escape_because(state, &old, cause)
    }

    /// Notes that a raw pointer to these fields of a pointer's target may exist from now on.
    pub(super) fn expose(&mut self, pointer: &Term, mut keys: Vec<Key>) {
        match (pointer.op(), pointer.args()) {
            (Op::Handle(Handle::Field(key)), [whole]) => {
                keys.insert(0, key.clone());
                self.expose(whole, keys);
            }
            (Op::Handle(Handle::Element | Handle::Window), [whole, ..]) => {
                self.expose(whole, vec![Key::Items])
            }
            (Op::Ite, [_, then, otherwise]) => [then, otherwise]
                .into_iter()
                .for_each(|side| self.expose(side, keys.clone())),
            _ => {
                if let Some(cell) = cell(pointer) {
                    self.aliases.expose(cell, keys);
                }
            }
        }
    }

    /// Notes that a value's closures may be called where that is not seen.
    pub(super) fn lose_closures(&mut self, value: &Term) {
        self.trace.escaped.extend(self.codes.closures_in(value));
    }
}
