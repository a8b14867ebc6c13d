//! Laws of the operators that Z3 sees as uninterpreted, or handles poorly.

use num_bigint::BigInt;
use num_traits::{One, Signed};

use crate::term::{Bounds, Linear, Op, Term, Variable};

/// A bit operation is written out as arithmetic if an operand has no more bits than this, or is a
/// constant with no more runs of ones.
const MOST_PIECES: u64 = 5;

/// What linear arithmetic can say about a product, a quotient or a bit operation.
pub fn arithmetic(term: &Term) -> Vec<Term> {
    let [a, b] = term.args() else {
        return ones(term);
    };
    let (zero, one) = (Term::int(0), Term::int(1));
    let naturals = zero.le(a).and(&zero.le(b));
    let between = |lo: &Term, hi: &Term| lo.le(term).and(&term.le(hi));
    match term.op() {
        Op::Mul => vec![
            a.is_zero().or(&b.is_zero()).iff(&term.is_zero()),
            a.equals(&one).implies(&term.equals(b)),
            b.equals(&one).implies(&term.equals(a)),
            one.le(a)
                .and(&one.le(b))
                .implies(&a.add(b).offset(-1).le(term)),
        ],
        Op::Div => vec![
            naturals.implies(&between(&zero, a)),
            naturals
                .and(&one.le(b))
                .implies(&a.lt(b).iff(&term.is_zero())),
            b.equals(&one).implies(&term.equals(a)),
            term.mul(b).add(&a.modulo(b)).equals(a),
        ],
        Op::Mod => vec![
            one.le(b).implies(&term.within(&zero, b)),
            naturals.implies(&between(&zero, a)),
            a.within(&zero, b).implies(&term.equals(a)),
            a.unwrapped().map_or(Term::bool(true), |(exact, bounds)| {
                exact
                    .lies_in(&bounds)
                    .implies(&term.equals(&exact.modulo(b)))
            }),
            a.within(b, &b.scaled(2)).implies(&term.equals(&a.sub(b))),
        ],
        Op::BitAnd => vec![
            zero.le(a).implies(&between(&zero, a)),
            zero.le(b).implies(&between(&zero, b)),
            masked(term, a, b),
            masked(term, b, a),
        ],
        Op::BitOr => vec![naturals.implies(&between(a, &a.add(b)).and(&b.le(term)))],
        Op::BitXor => vec![
            naturals.implies(&between(&zero, &a.add(b))),
            a.equals(b).iff(&term.is_zero()),
        ],
        Op::Shl => vec![zero.le(a).implies(&a.le(term))],
        Op::Shr => vec![zero.le(a).implies(&between(&zero, a))],
        _ => Vec::new(),
    }
}

/// The value of `a & b`, `a | b` or `a ^ b`, if linear arithmetic can give it briefly.
pub fn definition(term: &Term) -> Option<Term> {
    let (Op::BitAnd | Op::BitOr | Op::BitXor, [a, b]) = (term.op(), term.args()) else {
        return None;
    };
    let (a, b) = if a.constant().is_some() {
        (b, a)
    } else {
        (a, b)
    };
    let common = common_bits(a, b).or_else(|| common_bits(b, a))?;
    Some(match term.op() {
        Op::BitAnd => common,
        Op::BitOr => a.add(b).sub(&common),
        _ => a.add(b).plus_multiple(-2, &common),
    })
}

/// `value & mask`, as a sum over the pieces of the mask.
fn common_bits(value: &Term, mask: &Term) -> Option<Term> {
    let pieces: Vec<Term> = match mask.constant() {
        Some(bits) if bits.is_negative() => {
            return Some(value.sub(&common_bits(value, &Term::int(!bits))?));
        }
        Some(bits) => runs(bits)
            .map(|run| value.bitwise(Op::BitAnd, &Term::int(run)))
            .collect(),
        None if mask.bounds().is_natural() && mask.bounds().hi.bits() <= MOST_PIECES => {
            let piece = |place| {
                let own = value.bit(place).scaled(BigInt::one() << place);
                mask.bit(place).is_zero().ite(&Term::int(0), &own)
            };
            (0..mask.bounds().hi.bits()).map(piece).collect()
        }
        None => return None,
    };
    (pieces.len() as u64 <= MOST_PIECES)
        .then(|| (pieces.iter()).fold(Term::int(0), |sum, piece| sum.add(piece)))
}

/// The runs of ones in a number that is not negative, each as a mask.
fn runs(bits: &BigInt) -> impl Iterator<Item = BigInt> {
    let mut left = bits.clone();
    std::iter::from_fn(move || {
        let higher = &left & (&left + (BigInt::one() << left.trailing_zeros()?));
        Some(std::mem::replace(&mut left, higher.clone()) - higher)
    })
}

/// The `n` of `1 << n`.
fn only_bit(mask: &Term) -> Option<&Term> {
    match (mask.op(), mask.args()) {
        (Op::Shl, [one, place]) if *one == Term::int(1) => Some(place),
        _ => None,
    }
}

/// Masking with `1 << n` leaves that or nothing, as the bit is set or not.
fn masked(term: &Term, value: &Term, mask: &Term) -> Term {
    let Some(place) = only_bit(mask) else {
        return Term::bool(true);
    };
    let is_clear = value.shr(place).bit(0).is_zero();
    Term::int(0)
        .lt(mask)
        .and(&term.equals(&is_clear.ite(&Term::int(0), mask)))
}

/// How a count of bits changes when one bit is set, cleared or flipped.
fn ones(count: &Term) -> Vec<Term> {
    let (Op::Ones, [x]) = (count.op(), count.args()) else {
        return Vec::new();
    };
    let mut laws = vec![count.is_zero().iff(&x.is_zero())];
    let [a, b] = x.args() else { return laws };
    if !(a.is_int() && b.is_int() && a.bounds().is_natural() && b.bounds().is_natural()) {
        return laws;
    }
    for (value, other) in [(a, b), (b, a)] {
        // Taking a mask from all the ones of a type clears its bits.
        let all = Term::int(Bounds::of_width(value.bounds().hi.bits(), false).hi);
        let mask = if *x.op() == Op::BitAnd {
            all.sub(other)
        } else {
            other.clone()
        };
        if only_bit(&mask).is_none() {
            continue;
        }
        let was_set = value.bitwise(Op::BitAnd, &mask).is_zero().not().indicator();
        let change = match x.op() {
            Op::BitOr => Term::int(1).sub(&was_set),
            Op::BitXor => Term::int(1).plus_multiple(-2, &was_set),
            Op::BitAnd => was_set.scaled(-1),
            _ => continue,
        };
        laws.push(count.equals(&value.ones().add(&change)));
    }
    laws
}

/// How two products compare, if they have a factor in common.
pub fn monotony(one: &Term, other: &Term) -> Option<Term> {
    let rest = |product: &Term, factor: &Term| {
        product.args()[usize::from(product.args()[0] == *factor)].clone()
    };
    let factor = one
        .args()
        .iter()
        .find(|factor| other.args().contains(factor))?;
    let (a, b) = (rest(one, factor), rest(other, factor));
    let ordered = a
        .lt(&b)
        .implies(&one.add(factor).le(other))
        .and(&b.lt(&a).implies(&other.add(factor).le(one)));
    Some(
        Term::int(0)
            .le(factor)
            .implies(&ordered)
            .and(&a.equals(&b).implies(&one.equals(other))),
    )
}

/// What makes `first` the first index at which its body holds.
pub fn first(first: &Term) -> Term {
    let (zero, end) = (Term::int(0), &first.args()[1]);
    let is_found = first.lt(end).implies(&first.body_at(first));
    Term::all(&[
        first.le(&end.larger(&zero)),
        is_found,
        Term::forall(&zero, first, |i| first.body_at(i).not()),
    ])
}

/// A sum to another end.
fn prefix_to(prefix: &Term, end: &Term) -> Term {
    Term::sum(&Term::int(0), end, |i| prefix.body_at(i))
}

/// The step of a sum that takes in one index.
pub fn prefix_step(prefix: &Term, index: &Term) -> Term {
    prefix_to(prefix, &index.offset(1))
        .equals(&prefix_to(prefix, index).add(&prefix.body_at(index)))
}

/// How far a sum can have moved since an earlier or later end.
pub fn prefix_growth(prefix: &Term, other_end: &Term) -> Term {
    let step = prefix.args()[0].bounds();
    let (steps, growth) = (
        prefix.args()[1].sub(other_end),
        prefix.sub(&prefix_to(prefix, other_end)),
    );
    let (least, most) = (steps.scaled(step.lo.clone()), steps.scaled(step.hi.clone()));
    let between = |lo: &Term, hi: &Term| lo.le(&growth).and(&growth.le(hi));
    Term::int(0)
        .le(&steps)
        .ite(&between(&least, &most), &between(&most, &least))
}

/// If a quantifier orders each element and the next, it orders any two. That takes induction.
pub fn transitivity(forall: &Term) -> Option<Term> {
    let [_, lo, hi] = forall.args() else {
        return None;
    };
    Variable::with(|variable| {
        let body = forall.body_at(&variable.index);
        let is_equality = *body.op() == Op::IsZero;
        let slack = if is_equality {
            body.args()[0].clone()
        } else {
            body.slack()?
        };
        let at = |term: &Term, index: &Term| term.assign(variable.symbol, index);
        let next = |term: &Term| at(term, &variable.index.offset(1));
        let mut parts = slack.linear();
        let all = parts.parts.clone();
        let earlier = parts
            .extract(|part, factor| all.get(&next(part)).is_some_and(|later| *later == -factor));
        let element = Linear::term(earlier);
        let gap = slack.sub(&element).add(&next(&element)).constant()?.clone();
        if element.constant().is_some() || (gap.is_negative() && !is_equality) {
            return None;
        }
        let pair = |i: &Term, j: &Term| {
            let difference = at(&element, i)
                .sub(&at(&element, j))
                .plus_multiple(gap.clone(), &j.sub(i));
            if is_equality {
                difference.is_zero()
            } else {
                difference.at_most_zero()
            }
        };
        Some(Term::forall(&lo.offset(1), &hi.offset(1), |j| {
            Term::forall(lo, j, |i| pair(i, j))
        }))
    })
}
