//! Sorting integers, and counting them to tell permutations.

use super::call::Returned;
use super::state::State;
use super::typing::scalar_bounds;
use super::{Executor, Run, unsupported};
use crate::mir::Ty;
use crate::term::{Bounds, Key, Term, identity};

/// Where loops are unrolled, so many items are sorted exactly, and more count as a cut.
const MOST_SORTED_EXACTLY: usize = 4;

/// A sequence of integers, and its sorted copy.
pub(super) struct Sorted {
    path: Vec<Term>,
    source: Term,
    items: Term,
    length: Term,
    bounds: Bounds,
}

impl Executor<'_> {
    pub(super) fn sorted(&mut self, state: State, sequence: &Term, ty: &Ty) -> Run<Returned> {
        let element = ty
            .pointee()
            .and_then(|slice| slice.parts().first().copied());
        let Some(bounds) = element.and_then(scalar_bounds) else {
            return unsupported("a sort of something other than integers");
        };
        let length = self.len(sequence, ty);
        if self.options.unroll.is_none() {
            let sorted = self.sorted_by_laws(&state.path, sequence, length, bounds);
            return Ok(Some((state, sorted)));
        }
        let is_short = length.le(&Term::int(MOST_SORTED_EXACTLY));
        self.trace.cuts.extend(
            state
                .clone()
                .given(&is_short.not())
                .map(|long| self.moment(&long)),
        );
        Ok(state
            .given(&is_short)
            .map(|short| (short, sorted_exactly(sequence, length, &bounds))))
    }

    /// An unknown sequence, with the facts that make it the sorted copy. Off the path, the
    /// items need not even lie within their type.
    fn sorted_by_laws(
        &mut self,
        path: &[Term],
        sequence: &Term,
        length: Term,
        bounds: Bounds,
    ) -> Term {
        let zero = Term::int(0);
        let source = sequence.field(&Key::Items);
        let of_source = |name: &str| {
            Term::apply(
                identity(name, &bounds),
                vec![source.clone(), length.clone()],
            )
        };
        let items = of_source("sorted");
        let at = |items: &Term, index: &Term| items.at(index).as_int(&bounds);
        let is_drawn_from = |from: &Term, to: &Term, origins: &Term| {
            Term::forall(&zero, &length, |i| {
                let origin = origins.at(i).as_int(&Bounds::wide());
                origin
                    .within(&zero, &length)
                    .and(&at(to, i).equals(&at(from, &origin)))
            })
        };
        let laws = [
            Term::forall(&zero, &length.offset(-1), |i| {
                at(&items, i).le(&at(&items, &i.offset(1)))
            }),
            same_elements(&source, &items, &length, &bounds),
            is_drawn_from(&source, &items, &of_source("origins")),
            is_drawn_from(&items, &source, &of_source("places")),
        ];
        self.fact(path, vec![items.clone()], Term::all(&laws));
        let comparisons: Vec<Term> = self
            .sorted
            .iter()
            .filter(|other| other.bounds == bounds && other.items != items)
            .map(|other| {
                let are_equal = Term::forall(&zero, &length, |i| {
                    at(&items, i).equals(&at(&other.items, i))
                });
                Term::all(other.path.iter().filter(|it| !path.contains(it)))
                    .and(&other.length.equals(&length))
                    .implies(&are_equal.iff(&same_elements(
                        &source,
                        &other.source,
                        &length,
                        &bounds,
                    )))
            })
            .collect();
        self.fact(path, vec![items.clone()], Term::all(&comparisons));
        self.sorted.push(Sorted {
            path: path.to_vec(),
            source,
            items: items.clone(),
            length: length.clone(),
            bounds,
        });
        Term::sequence(length, items)
    }
}

/// A network of comparisons, in which the places past the end hold the greatest value.
fn sorted_exactly(sequence: &Term, length: Term, bounds: &Bounds) -> Term {
    let padded = |index: Term| {
        index.lt(&length).ite(
            &sequence.element(&index).as_int(bounds),
            &Term::int(bounds.hi.clone()),
        )
    };
    let mut items: Vec<Term> = (0..MOST_SORTED_EXACTLY)
        .map(Term::int)
        .map(padded)
        .collect();
    for at in (1..MOST_SORTED_EXACTLY).flat_map(|end| (0..end).rev()) {
        (items[at], items[at + 1]) = (
            items[at].smaller(&items[at + 1]),
            items[at].larger(&items[at + 1]),
        );
    }
    Term::list(&items).with([(Key::Len, length)])
}

/// How often a value is among some items.
pub fn occurrences(items: &Term, lo: &Term, hi: &Term, value: &Term, bounds: &Bounds) -> Term {
    Term::sum(lo, hi, |i| {
        items.at(i).as_int(bounds).equals(value).indicator()
    })
}

/// Whether something holds of every value of a type.
pub fn for_every_value(bounds: &Bounds, holds: impl FnOnce(&Term) -> Term) -> Term {
    Term::forall(
        &Term::int(bounds.lo.clone()),
        &Term::int(&bounds.hi + 1),
        holds,
    )
}

fn same_elements(a: &Term, b: &Term, length: &Term, bounds: &Bounds) -> Term {
    let count = |items, value: &Term| occurrences(items, &Term::int(0), length, value, bounds);
    for_every_value(bounds, |value| count(a, value).equals(&count(b, value)))
}
