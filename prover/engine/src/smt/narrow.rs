//! Makes hard arithmetic easier before Z3 sees it, from what the formulas say outright.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive};

use crate::term::{Bounds, Op, Term};

/// How often bounds are passed along chains such as `a < m`, `m <= 1000`.
const ROUNDS: usize = 3;
/// No question is split into more cases than this.
const MOST_CASES: u32 = 129;

/// Each unknown that the formulas bound more tightly than its type does, and the same with those
/// bounds. Terms that are rebuilt on it lose the wrap-arounds that cannot happen, and get narrower.
pub fn tighter_unknowns(formulas: &[Term]) -> Vec<(Term, Term)> {
    let slacks: Vec<_> = formulas
        .iter()
        .flat_map(Term::conjuncts)
        .filter_map(Term::slack)
        .map(|slack| slack.linear())
        .collect();
    let mut known: BTreeMap<&Term, Bounds> = BTreeMap::new();
    for sum in std::iter::repeat_n(&slacks, ROUNDS).flatten() {
        let least = |known: &BTreeMap<&Term, Bounds>, part: &Term, factor: &BigInt| {
            let bounds = known.get(part).unwrap_or(part.bounds());
            factor
                * if factor.is_positive() {
                    &bounds.lo
                } else {
                    &bounds.hi
                }
        };
        let total = sum
            .parts
            .iter()
            .fold(sum.constant.clone(), |total, (part, factor)| {
                total + least(&known, part, factor)
            });
        let room: Vec<BigInt> = sum
            .parts
            .iter()
            .map(|(part, factor)| least(&known, part, factor) - &total)
            .collect();
        for ((part, factor), most) in sum
            .parts
            .iter()
            .zip(room)
            .filter(|((part, _), _)| matches!(part.op(), Op::AsInt(_)))
        {
            let Bounds { lo, hi } = known.get(part).unwrap_or(part.bounds()).clone();
            let tighter = match factor.is_positive() {
                true => Bounds::new(lo, hi.min(most.div_floor(factor))),
                false => Bounds::new(lo.max(most.div_ceil(factor)), hi),
            };
            if tighter.lo <= tighter.hi && tighter != *part.bounds() {
                known.insert(part, tighter);
            }
        }
    }
    // A quantified premise would still speak of the old element, and so say nothing of the new.
    let is_quantified = Term::all(formulas).contains(|term| matches!(term.op(), Op::Forall(_)));
    known
        .into_iter()
        .filter(|(part, _)| !(is_quantified && part.contains(|term| *term.op() == Op::At)))
        .map(|(part, bounds)| (part.clone(), part.uncoerced().as_int(&bounds)))
        .collect()
}

/// A term with few possible values, each of which makes a product or bit operation plainer: a
/// number that is known to be a power of two, or the amount of a shift.
pub fn cases(formulas: &[Term]) -> Option<(Term, Vec<BigInt>)> {
    let all = Term::all(formulas);
    let is_operand = |number: &Term| {
        all.contains(|term| term.is_nonlinear() && term.contains(|part| part == number))
    };
    let listed = all
        .conjuncts()
        .iter()
        .filter_map(|premise| one_of(premise).or_else(|| has_one_bit(premise)));
    let shift = || {
        all.find(&mut |term| {
            let amount = term
                .args()
                .get(1)
                .filter(|amount| matches!(term.op(), Op::Shl | Op::Shr) && amount.is_closed())?;
            let Bounds { lo, .. } = amount.bounds();
            Some((
                amount.clone(),
                (0..amount.bounds().count().to_u32()?)
                    .map(|step| lo + step)
                    .collect(),
            ))
        })
    };
    listed
        .into_iter()
        .find(|(number, _)| is_operand(number))
        .or_else(shift)
        .filter(|(_, values): &(Term, Vec<BigInt>)| values.len() <= MOST_CASES as usize)
}

/// `x == a || x == b || …`.
fn one_of(premise: &Term) -> Option<(Term, Vec<BigInt>)> {
    let equality = |unequal: &Term| {
        let difference = unequal
            .negated()
            .filter(|test| *test.op() == Op::IsZero)?
            .args()[0]
            .linear();
        let (number, _) = difference
            .parts
            .first_key_value()
            .filter(|(_, factor)| difference.parts.len() == 1 && factor.is_one())?;
        Some((number.clone(), -difference.constant))
    };
    let (numbers, values): (Vec<Term>, _) = premise
        .negated()?
        .conjuncts()
        .iter()
        .map(equality)
        .collect::<Option<_>>()?;
    numbers
        .iter()
        .all(|number| *number == numbers[0])
        .then(|| (numbers[0].clone(), values))
}

/// `x & (x - 1) == 0`.
fn has_one_bit(premise: &Term) -> Option<(Term, Vec<BigInt>)> {
    let masked = premise
        .slack()
        .filter(|masked| *masked.op() == Op::BitAnd)?;
    let is_before = |number: &Term, other: &Term| {
        let is_natural = matches!(number.op(), Op::AsInt(_)) && number.bounds().is_natural();
        is_natural && {
            let positive = number
                .uncoerced()
                .as_int(&Bounds::new(1, number.bounds().hi.clone()));
            other.replace(&[(number.clone(), positive.clone())]) == positive.offset(-1)
        }
    };
    let number = masked
        .args()
        .iter()
        .find(|number| masked.args().iter().any(|other| is_before(number, other)))?;
    let powers = (0..number.bounds().hi.bits()).map(|bit| BigInt::one() << bit);
    Some((number.clone(), powers.chain([0.into()]).collect()))
}
