//! What code that is not entered may do.
//!
//! It may change all that its arguments lead to, and keep raw pointers to that for later. Safe
//! code is trusted to leave alone what others have borrowed; unsafe code is not.

use super::call::Code;
use super::library::starts_with_any;
use super::memory::{cell, pointer_to, pointers_in, window};
use super::state::{Cell, State};
use super::{Executor, Origin, Run};
use crate::mir::{Name, Ty};
use crate::term::{Handle, Key, Op, Term};

/// A call that is not entered.
pub(super) struct UnknownCall<'a> {
    pub what: Name,
    pub arguments: &'a [Term],
    /// The arguments' types and then the result's, if they are known.
    pub types: &'a [Ty],
    /// Whether it may write through raw pointers.
    pub is_wild: bool,
    pub has_certain_effect: bool,
}

fn owns_heap(ty: &Ty) -> bool {
    let owners = [
        "std::boxed::",
        "std::collections::",
        "std::string::String",
        "std::vec::Vec",
    ];
    matches!(ty, Ty::Adt(path, _) if starts_with_any(path, &owners))
}

impl Executor<'_> {
    pub(super) fn unknown_call(&mut self, state: &mut State, call: UnknownCall) -> Run<Term> {
        self.effect(state, call.what.clone(), call.has_certain_effect);
        let mut is_wild = call.is_wild || self.index.hides_wild_code(self.krate);
        // As `Vec::from_raw_parts` and `ptr::read` do, it may make a second owner of some memory.
        let result = call.types.last().filter(|_| call.is_wild);
        self.has_shared_owner |=
            result.is_some_and(|ty| self.program.may_hold(self.krate, ty, &owns_heap));
        let mut inputs = Vec::new();
        for (position, argument) in call.arguments.iter().enumerate() {
            let mut argument = argument.clone();
            if let Some(Ty::Unique(target)) = call.types.get(position) {
                let pointer = super::memory::target(&argument);
                let contents = self.load(state, &pointer);
                if let Ty::Slice(_) = **target {
                    // No callee can change the length of a slice.
                    argument = window(&pointer, &Term::int(0), &self.len(&contents, target));
                }
                inputs.push(contents);
            } else {
                inputs.push(argument.clone());
            }
            is_wild |= self.closures_in(&argument).any(|id| self.index.is_wild(id));
            self.escape_because(state, &argument, &call.what)?;
        }
        self.overwrite(state, &call.what, is_wild)?;
        self.watch_exit(state, true);
        Ok(self.fresh(Origin::Unknown(call.what, inputs)))
    }

    /// Drops a value whose type may have a destructor.
    pub(super) fn drop_value(&mut self, state: &mut State, value: &Term, ty: &Ty) -> Run<()> {
        let is_none = ty.is_adt("std::option::Option")
            && state.refine(value.field(&Key::Tag)) == Term::int(0);
        if value.is_scalar() || is_none {
            return Ok(());
        }
        let what = format!("the destructor of a `{}`", crate::describe::ty(ty)).into();
        let has_certain_effect = self.program.drop_impl(self.krate, ty).is_some();
        let call = UnknownCall {
            what,
            arguments: std::slice::from_ref(value),
            types: &[],
            is_wild: false,
            has_certain_effect,
        };
        self.unknown_call(state, call).map(drop)
    }

    pub(super) fn write_wildly(&mut self, state: &mut State) -> Run<()> {
        let what = "a write through a raw pointer or to a static".into();
        self.effect(state, Name::clone(&what), true);
        self.overwrite(state, &what, true)
    }

    /// Forgets what is in exposed memory and, after a wild write, on the heap.
    fn overwrite(&mut self, state: &mut State, what: &Name, is_wild: bool) -> Run<()> {
        if is_wild && self.index.has_pinned_type() {
            let borrowed = state
                .memory
                .keys()
                .filter(|cell| matches!(cell, Cell::Behind(_)));
            self.exposed
                .extend(borrowed.map(|cell| (cell.clone(), Vec::new())));
        }
        for (cell, keys) in self.exposed.clone() {
            if state.memory.contains_key(&cell) || matches!(cell, Cell::Behind(_)) {
                self.forget(state, &pointer_to(&cell, &keys), what)?;
            }
        }
        if is_wild {
            self.overwrite_heap(state, what)?;
        }
        Ok(())
    }

    pub(super) fn overwrite_heap(&mut self, state: &mut State, what: &Name) -> Run<()> {
        let event = self.unknown(what.clone());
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
            .try_for_each(|holder| self.escape_because(state, holder, what))?;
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
    fn escape_because(&mut self, state: &mut State, value: &Term, what: &Name) -> Run<()> {
        self.lose_closures(value);
        for pointer in pointers_in(value) {
            self.expose(&pointer, Vec::new());
            self.forget(state, &pointer, what)?;
        }
        Ok(())
    }

    fn forget(&mut self, state: &mut State, pointer: &Term, what: &Name) -> Run<()> {
        if pointer.contains(|part| *part.op() == Op::Handle(Handle::Frozen)) {
            return Ok(());
        }
        let (old, new) = (self.load(state, pointer), self.unknown(what.clone()));
        if !matches!(pointer.op(), Op::Handle(Handle::Untracked { .. })) {
            self.store(state, pointer, new)?;
        }
        self.escape_because(state, &old, what)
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
            _ => self.exposed.extend(cell(pointer).map(|cell| (cell, keys))),
        }
    }

    /// Notes that a value's closures may be called where that is not seen.
    pub(super) fn lose_closures(&mut self, value: &Term) {
        let closures: Vec<_> = self.closures_in(value).collect();
        self.trace.escaped.extend(closures);
    }

    pub(super) fn closures_in(
        &self,
        value: &Term,
    ) -> impl Iterator<Item = crate::mir::BodyId> + use<> {
        let mut closures = Vec::new();
        if value.has_handle() {
            value.walk(&mut |part| {
                if let Op::Handle(Handle::Code(number)) = part.op()
                    && let Code::Closure { body, .. } = &self.codes[*number]
                {
                    closures.push(*body);
                }
                part.has_handle()
            });
        }
        closures.into_iter()
    }
}
