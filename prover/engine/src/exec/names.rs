//! Ties symbols to the user's variables, so that formulas can be shown in their names.

use super::pointer::Cell;
use super::slot::Slot;
use super::{Executor, Frame, Origin};
use crate::mir::{Name, Ty};
use crate::term::{self, Key, Term};

impl Executor<'_> {
    /// Names a symbol after the first of the user's variables that holds it, or moves with it.
    pub(super) fn note_holder(
        &mut self,
        value: &Term,
        holder: impl FnOnce(&Self) -> Option<(Name, Ty, Vec<Key>)>,
    ) {
        let part = if let term::Op::Linear(..) = value.op() {
            value.args().iter().max_by_key(|part| part.age())
        } else {
            Some(value)
        };
        let Some((part, term::Op::Symbol(symbol))) = part.map(|part| (part, part.uncoerced().op()))
        else {
            return;
        };
        let Some(info) = self
            .trace
            .info(*symbol)
            .filter(|info| info.holder.is_none())
        else {
            return;
        };
        let own = Term::symbol(*symbol).as_int(&term::Bounds::wide());
        let from_holder = match (part == value, &info.origin) {
            (true, _) => None,
            (false, Origin::Counter) => match (term::Variable {
                symbol: *symbol,
                index: part.clone(),
            })
            .root_of(value)
            {
                Some((root, rises)) => Some(root.plus_multiple(if rises { 1 } else { -1 }, &own)),
                None => return,
            },
            _ => return,
        };
        if let Some(holder) = holder(self) {
            let info = &mut self.trace.symbols[symbol.0 as usize];
            (info.holder, info.from_holder) = (Some(holder), from_holder);
        }
    }

    /// The user's name for a local, and its type.
    pub(super) fn variable(&self, frame: &Frame, local: usize) -> Option<(Name, Ty, Vec<Key>)> {
        let named = frame
            .body
            .names
            .iter()
            .find(|(_, place)| place.local == local && place.projections.is_empty());
        named.filter(|_| !frame.is_model).map(|(name, _)| {
            (
                name.clone(),
                self.ty(frame, &frame.body.locals[local]),
                Vec::new(),
            )
        })
    }

    /// The user's variable that a slot is part of.
    pub(super) fn holder_of(&self, slot: &Slot) -> Option<(Name, Ty, Vec<Key>)> {
        let (name, ty, _) = match &slot.cell {
            Cell::Local(depth, local) => self.variable(&self.stack[*depth], *local)?,
            Cell::Behind(reference) => self
                .trace
                .info(*reference.symbols().first()?)?
                .holder
                .clone()?,
        };
        // `iter` is what a `for` loop calls its iterator.
        (&*name != "iter").then(|| (name, ty, slot.keys()))
    }
}
