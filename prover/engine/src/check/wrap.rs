//! `wrap`: other predicates of a function value, or the function's own code, imply a predicate.
//!
//! The implication itself is an ordinary step, on covers in which the premises have run.

use contract_prof_instrument::Premises;

use crate::Engine;
use crate::cover::Coverage;

use crate::smt::{Exhausted, Limits};

/// Whether the premise is one predicate that may be evaluated early, or twice.
pub fn are_movable(
    engine: &Engine,
    premises: &Premises,
    limits: Limits,
) -> Result<bool, Exhausted> {
    let (&[premise], None) = (premises.predicates.as_slice(), premises.function) else {
        return Ok(false);
    };
    let Ok(covers) = Coverage::new(engine, premise).of_purity() else {
        return Ok(false);
    };
    for cover in covers {
        if !(engine.reasoner(&cover.trace, &[], limits)).proves(&cover.obligations(), &[])? {
            return Ok(false);
        }
    }
    Ok(true)
}
