//! The parts of memory that a loop changes, found as finely as they can be told apart.

use super::pointer::{Cell, element, field, pointer_to};
use super::state::State;
use super::trace::LoopVariable;
use crate::term::{Key, Op, Symbol, Term};

#[derive(Clone, PartialEq)]
pub(super) struct Slot {
    pub cell: Cell,
    steps: Vec<Step>,
}

#[derive(Clone, PartialEq)]
enum Step {
    Field(Key),
    /// One of the items, at an index that the loop does not change: the row of an inner loop.
    Index(Term),
}

impl Slot {
    pub fn read(&self, state: &State) -> Term {
        self.steps
            .iter()
            .fold(state.read(&self.cell), |value, step| match step {
                Step::Field(key) => state.refine(value).field(key),
                Step::Index(index) => value.at(index),
            })
    }

    pub fn pointer(&self) -> Term {
        self.steps
            .iter()
            .fold(pointer_to(&self.cell, &[]), |whole, step| match step {
                Step::Field(key) => field(whole, key.clone()),
                Step::Index(index) => element(&whole.args()[0], index),
            })
    }

    /// The fields on the way to it, up to the first index.
    pub fn keys(&self) -> Vec<Key> {
        let key = |step: &Step| {
            if let Step::Field(key) = step {
                Some(key.clone())
            } else {
                None
            }
        };
        self.steps.iter().map_while(key).collect()
    }

    /// An element or a variant's field that is not there holds whatever merging left in it, such as the
    /// sum that `checked_add` refused. The next iteration takes it to lie within its type, so it must.
    pub fn keep_within_type(&self, variable: &mut LoopVariable, repeat: &State) {
        let may_be_absent =
            |step: &Step| matches!(step, Step::Field(Key::Variant(..)) | Step::Index(_));
        let is_optional = self.steps.iter().any(may_be_absent);
        let fits = |own: Term| repeat.entails(&variable.next.lies_in(own.bounds()));
        if !(is_optional && variable.next.is_int() && variable.as_read().is_some_and(fits)) {
            variable.next = variable.next.with_variants_in_range(is_optional);
        }
        variable.initial = variable.initial.with_variants_in_range(is_optional);
    }

    fn then(&self, step: Step) -> Slot {
        Slot {
            cell: self.cell.clone(),
            steps: [self.steps.as_slice(), &[step]].concat(),
        }
    }
}

/// Adds slots for what an iteration changed outside them. False if there was nothing.
pub(super) fn widen(
    slots: &mut Vec<Slot>,
    head: &State,
    repeat: &State,
    first_symbol: Symbol,
) -> bool {
    let mut search = Search {
        state: repeat,
        first_symbol,
        known: slots,
        found: Vec::new(),
    };
    for (cell, value) in &repeat.memory {
        if !matches!(cell, Cell::Behind(reference) if !reference.predates(first_symbol)) {
            search.compare(
                &head.read(cell),
                value,
                Slot {
                    cell: cell.clone(),
                    steps: Vec::new(),
                },
            );
        }
    }
    let found = search.found;
    let is_inside =
        |slot: &Slot, outer: &Slot| slot.cell == outer.cell && slot.steps.starts_with(&outer.steps);
    slots.retain(|slot| !found.iter().any(|outer| is_inside(slot, outer)));
    slots.extend(found.iter().cloned());
    !found.is_empty()
}

struct Search<'a> {
    state: &'a State,
    first_symbol: Symbol,
    known: &'a [Slot],
    found: Vec<Slot>,
}

impl Search<'_> {
    fn compare(&mut self, before: &Term, after: &Term, at: Slot) {
        let refined = self.state.refine(after.clone());
        let is_same =
            |value: &Term| before.uncoerced() == value.uncoerced() || *value.op() == Op::Undefined;
        if is_same(after) || is_same(&refined) || self.known.contains(&at) {
            return;
        }
        if let Some(index) = refined
            .only_change_from(before)
            .filter(|index| index.predates(self.first_symbol))
        {
            return self.compare(
                &before.at(&index),
                &refined.at(&index),
                at.then(Step::Index(index.clone())),
            );
        }
        let keys = before.keys_with(&refined);
        let base = self.state.refine(refined.base().clone());
        if keys.is_empty() || (*before.base() != base && *base.op() != Op::Undefined) {
            return self.found.push(at);
        }
        for key in keys {
            self.compare(
                &before.field(key),
                &refined.field(key),
                at.then(Step::Field(key.clone())),
            );
        }
    }
}
