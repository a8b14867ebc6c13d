//! `range`: what a guard, tested on entry to a function, says of a trace's inputs.

use contract_prof_instrument::{Guard, RangeTest};
use num_bigint::BigInt;

use super::inputs;
use crate::cover::{Cover, Coverage};
use crate::term::{Bounds, Term};

/// The guard as formulas, if each of its tests reads an input of the cover's own function.
pub fn assumptions(coverage: &Coverage, cover: &Cover, guard: &Guard) -> Option<Vec<Term>> {
    let is_entered_here = cover.calls.is_empty()
        && cover.root == cover.body
        && coverage.index().maker(cover.body).is_none();
    let inputs = inputs::of(coverage, cover.root).filter(|_| is_entered_here)?;
    let formula = |test: &RangeTest| {
        let unbounded = RangeTest {
            min: None,
            max: None,
            ..test.clone()
        };
        let input = inputs.iter().find(|input| input.test == unbounded)?;
        let own = input.term.bounds();
        let end = |text: &Option<String>, own: &BigInt| {
            (text.as_ref()).map_or(Some(own.clone()), |text| text.parse().ok())
        };
        let range = Bounds::new(end(&test.min, &own.lo)?, end(&test.max, &own.hi)?);
        (own.contains(&range) && range.lo <= range.hi).then(|| input.term.lies_in(&range))
    };
    guard.0.iter().map(formula).collect()
}
