//! Settles conditions from the branches taken, where that needs no solver.

use num_bigint::{BigInt, Sign};
use num_integer::Integer;
use num_traits::Signed;

use super::{Linear, Op, Term};

/// How many of the path's inequalities are combined to settle another without the solver.
const MOST_COMBINED: u32 = 2;
/// Only this many of the latest are tried.
const MOST_TRIED: usize = 24;

/// Conditions that hold.
#[derive(Clone, Copy)]
pub struct Path<'a>(pub &'a [Term]);

impl Path<'_> {
    pub fn settles(self, condition: &Term) -> Option<bool> {
        match condition.op() {
            Op::Bool(value) => return Some(*value),
            Op::Not => return self.settles(&condition.args()[0]).map(|truth| !truth),
            _ => {}
        }
        if let Some(known) = self
            .0
            .iter()
            .rfind(|known| *known == condition || known.is_opposite(condition))
        {
            return Some(known == condition);
        }
        match condition.op() {
            Op::And => condition
                .args()
                .iter()
                .try_fold(Some(true), |all, part| match self.settles(part) {
                    Some(false) => None,
                    truth => Some(all.and(truth)),
                })
                .unwrap_or(Some(false)),
            Op::AtMostZero => [true, false].into_iter().find(|&truth| {
                let claim = if truth {
                    condition.clone()
                } else {
                    condition.not()
                };
                claim
                    .linear_slack()
                    .is_some_and(|slack| self.bounds_above(&slack, condition, MOST_COMBINED))
            }),
            _ => None,
        }
    }

    /// Whether the sum is at most zero, by cancelling its parts against the path's inequalities.
    fn bounds_above(self, sum: &Linear, about: &Term, steps: u32) -> bool {
        if !sum.bounds().hi.is_positive() {
            return true;
        }
        if steps > 0
            && without_quotient(sum, Sign::Plus)
                .is_some_and(|larger| self.bounds_above(&larger, about, steps))
        {
            return true;
        }
        let related = self
            .0
            .iter()
            .rev()
            .filter(|known| steps > 0 && known.may_overlap(about));
        let knowns = related.filter_map(Term::linear_slack).take(MOST_TRIED);
        knowns
            .flat_map(|known| {
                without_quotient(&known, Sign::Minus)
                    .into_iter()
                    .chain([known])
            })
            .any(|known| {
                let cancels = |(part, own): (&Term, &BigInt)| {
                    let (factor, rest) = sum.parts.get(part)?.div_rem(own);
                    (factor.is_positive() && rest == 0.into()).then_some(factor)
                };
                known.parts.iter().find_map(cancels).is_some_and(|factor| {
                    let mut rest = sum.clone();
                    rest.constant -= &known.constant * &factor;
                    known
                        .parts
                        .iter()
                        .for_each(|(part, own)| rest.add(part, &-(own * &factor)));
                    self.bounds_above(&rest, about, steps - 1)
                })
            })
    }
}

/// A multiple of a sum, with `c * (x / c)` rounded up to `x` where it has this sign.
fn without_quotient(sum: &Linear, sign: Sign) -> Option<Linear> {
    let is_quotient =
        |(part, factor): &(&Term, &BigInt)| *part.op() == Op::Div && factor.sign() == sign;
    let (quotient, factor) = sum.parts.iter().find(is_quotient)?;
    let divisor = quotient.args()[1].constant()?;
    let mut scaled = Linear {
        constant: &sum.constant * divisor,
        ..Linear::default()
    };
    sum.parts
        .iter()
        .filter(|(part, _)| *part != quotient)
        .for_each(|(part, own)| scaled.add(part, &(own * divisor)));
    scaled.add(&quotient.args()[0], factor);
    Some(scaled)
}
