//! The tables that model maps and sets: an optional entry for every key, and an order.

use super::Executor;
use super::state::State;
use crate::mir::Ty;
use crate::term::{Bounds, Key, Term};

impl Executor<'_> {
    /// The index of a key's slot: a scalar is its own, and anything else has some number.
    pub(super) fn slot_of(&self, key: &Term, ty: &Ty) -> Term {
        let key = self.typed(key.clone(), ty);
        let number = match key.is_scalar() {
            true => key,
            false => Term::apply("a key's slot", vec![key]),
        };
        number.as_int(&Bounds::wide())
    }

    /// A table's entries in their order, which visits each occupied slot once.
    pub(super) fn listing(
        &mut self,
        state: &State,
        [slots, length, order]: [&Term; 3],
        key_ty: &Ty,
        is_sorted: bool,
    ) -> Term {
        let (zero, wide) = (Term::int(0), Bounds::wide());
        let [visited, turns] = ["the order of a map", "the order of a map\ninverse"]
            .map(|name| Term::apply(name, vec![order.clone()]));
        let slot_at = |turn: &Term| visited.at(turn).as_int(&wide);
        let turn_of = |slot: &Term| turns.at(slot).as_int(&wide);
        let entry = |slot: &Term| slots.element(slot).field(&Key::Variant("Some".into(), 0));
        let key = |slot: &Term| entry(slot).field(&Key::Field(0));
        let is_occupied = |slot: &Term| {
            let tag = slots.element(slot).field(&Key::Tag);
            tag.as_int(&Bounds::new(0, 1)).is_zero().not()
        };
        let mut laws = vec![
            Term::forall(&zero, length, |turn| {
                let slot = slot_at(turn);
                is_occupied(&slot)
                    .and(&turn_of(&slot).equals(turn))
                    .and(&self.slot_of(&key(&slot), key_ty).equals(&slot))
            }),
            Term::forall(
                &Term::int(wide.lo.clone()),
                &Term::int(wide.hi.clone()),
                |slot| {
                    let turn = turn_of(slot);
                    is_occupied(slot)
                        .implies(&turn.within(&zero, length).and(&slot_at(&turn).equals(slot)))
                },
            ),
        ];
        if is_sorted && matches!(key_ty, Ty::Int(_) | Ty::Char) {
            laws.push(Term::forall(&zero, &length.offset(-1), |turn| {
                slot_at(turn).lt(&slot_at(&turn.offset(1)))
            }));
        }
        self.fact(&state.path, vec![visited.clone()], Term::all(&laws));
        Term::sequence(length.clone(), Term::lambda(|turn| entry(&slot_at(turn))))
    }
}
