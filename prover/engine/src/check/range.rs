//! `range`: what a guard, tested on entry to a function, says of a trace's inputs.

use contract_prof_instrument::Guard;

use crate::cover::{Cover, Coverage, inputs};
use crate::term::Term;

/// The guard as formulas, if each of its tests reads an input of the cover's own function.
pub fn assumptions(coverage: &Coverage, cover: &Cover, guard: &Guard) -> Option<Vec<Term>> {
    let is_entered_here = cover.calls.is_empty() && cover.root == cover.body;
    let ranges = inputs::ranges(coverage, cover.root, guard).filter(|_| is_entered_here)?;
    Some(Vec::from_iter(
        ranges.iter().map(|(input, range)| input.lies_in(range)),
    ))
}
