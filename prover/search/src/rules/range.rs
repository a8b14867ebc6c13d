//! `range`: the check holds while some inputs lie within bounds that are cheaper to test.

use contract_prof_instrument::{Access, Guard, RangeTest, When};
use num_bigint::BigInt;
use num_traits::{One, Signed};

use super::instances;
use crate::check::range::assumptions;
use crate::cover::inputs::{self, Input};
use crate::cover::{Cover, Coverage};
use crate::explain::may_have_effect;
use crate::mir::BodyId;
use crate::search::{Proof, Search};
use crate::term::{Bounds, Op, Term};
use crate::{Decision, Rule};

/// A guard must at least admit numbers of this many bits, or it would rarely apply.
const LEAST_BITS: u64 = 6;
/// Where no invariant is found, loops are unrolled for inputs up to these sizes.
const SIZES: [usize; 4] = [4, 8, 16, 32];
/// The instructions that one comparison of a guard costs, with its branch.
const TEST_COST: u64 = 2;
/// Each bound is widened by at most this many queries.
const MOST_WIDENINGS: u32 = 72;

/// A guard is looked for among at most this many inputs.
const MOST_INPUTS: usize = 6;

/// Bounds for some inputs.
type Ranges = Vec<(Input, Bounds)>;

fn guard(ranges: &Ranges) -> Guard {
    let test = |(input, range): &(Input, Bounds)| RangeTest {
        min: (range.lo > input.term.bounds().lo).then(|| range.lo.to_string()),
        max: (range.hi < input.term.bounds().hi).then(|| range.hi.to_string()),
        ..input.test.clone()
    };
    Guard(
        ranges
            .iter()
            .map(test)
            .filter(|test| test.min.is_some() || test.max.is_some())
            .collect(),
    )
}

fn within(inputs: &[Input], limits: &Bounds) -> Ranges {
    let clamp = |own: &Bounds| {
        Bounds::new(
            (&own.lo).max(&limits.lo).clone(),
            (&own.hi).min(&limits.hi).clone(),
        )
    };
    inputs
        .iter()
        .map(|input| (input.clone(), clamp(input.term.bounds())))
        .collect()
}

/// The greatest number from `good` up to `most` that passes, given that `good` does. Limits lie
/// next to a power of two or to the type's end far more often than not, so it looks there first.
fn greatest(mut good: BigInt, most: BigInt, mut passes: impl FnMut(&BigInt) -> bool) -> BigInt {
    let mut bad = most + 1;
    for step in 0..MOST_WIDENINGS {
        let gap: BigInt = &bad - &good;
        if gap <= BigInt::one() {
            break;
        }
        let probe = match step {
            0 | 2 | 4 => &bad - 1,
            1 | 3 => &good + 1,
            _ => &good + gap / 2,
        };
        *(if passes(&probe) { &mut good } else { &mut bad }) = probe.clone();
    }
    good
}

pub fn find(search: &Search, covers: &[Cover]) -> Option<Decision> {
    let (guard, proof) = find_guard(search, covers)?;
    let reason = match proof.unroll {
        Some(_) => "it is proved for all inputs of up to this size",
        None => "it holds whenever the arguments lie in this range",
    };
    search.conclude((&[], When::InRange(guard)), Rule::Range, reason, proof)
}

/// A guard that is enough, and cheaper than the check.
pub fn find_guard(search: &Search, covers: &[Cover]) -> Option<(Guard, Proof)> {
    let first = (covers.first()).filter(|cover| {
        cover.cost() > 2 * TEST_COST && search.index().maker(cover.body).is_none()
    })?;
    let instance = instances::all(search, first).next();
    let first = instance.as_ref().unwrap_or(first);
    let (reasoner, obligations) = (search.reasoner(&first.trace, &[]), first.obligations());
    let known: Vec<_> = obligations
        .iter()
        .map(|it| reasoner.hypotheses(it, &[]))
        .collect();
    let has_open_loop = known.iter().any(|known| !known.loops.is_empty());
    let widest = || {
        let goals = obligations.iter().map(|obligation| &obligation.goal);
        let formulas = goals.chain(known.iter().flat_map(|known| &known.formulas));
        widest_ranges(search, first, &inputs_in(search, first.root, formulas))
    };
    let bounded = || {
        let has_loop = has_open_loop || obligations.iter().any(|it| it.goal.has_binder());
        // Unknown code in a check runs for small inputs too.
        (has_loop && !may_have_effect(search, first)).then(|| bounded_ranges(search))?
    };
    let ranges = (!has_open_loop).then(widest).flatten().or_else(bounded)?;
    let guard = guard(&ranges);
    // A test of both ends is one subtraction more than a test of one.
    let cost = |test: &RangeTest| TEST_COST + u64::from(test.min.is_some() && test.max.is_some());
    let cost: u64 = guard.0.iter().map(cost).sum();
    let pays = cost > 0 && cost + TEST_COST < first.cost();
    (pays && is_ever_reached(search, first, &formulas(&ranges))).then_some(())?;
    let proof = prove(search, covers, &guard)?;
    Some((guard, proof))
}

/// That a guard is enough in every body that holds the check.
pub fn prove(search: &Search, covers: &[Cover], guard: &Guard) -> Option<Proof> {
    prove_unrolled(search, guard).or_else(|| prove_in(search, covers, guard))
}

/// The same by following each loop to its end, if the guard is one on sizes.
fn prove_unrolled(search: &Search, guard: &Guard) -> Option<Proof> {
    let limits = (guard.0.iter()).filter_map(|test| test.max.as_ref()?.parse().ok());
    let size = limits.max().filter(|size: &usize| SIZES.contains(size))?;
    let search = search.within(Coverage {
        guard: Some(guard.clone()),
        ..search.coverage.clone()
    });
    prove_in(&search, &search.coverage.own(Some(size + 1)).ok()?, guard)
}

fn prove_in(search: &Search, covers: &[Cover], guard: &Guard) -> Option<Proof> {
    instances::prove_plainly(search, covers, |cover| {
        assumptions(&search.coverage, cover, guard)
            .is_some_and(|it| holds_given(search, cover, &it))
    })
}

fn widest_ranges(search: &Search, cover: &Cover, inputs: &[Input]) -> Option<Ranges> {
    let holds = |ranges: &Ranges| holds_within(search, cover, ranges);
    let sized = |lowest: Option<i32>, bits: &BigInt| {
        let most: BigInt = (BigInt::one() << u64::try_from(bits).unwrap_or(0)) - 1;
        within(
            inputs,
            &Bounds::new(lowest.map_or(-&most, BigInt::from), most),
        )
    };
    let has_signed = inputs
        .iter()
        .any(|input| input.term.bounds().lo.is_negative());
    let lowest = [None, Some(0), Some(1)]
        .into_iter()
        .skip(usize::from(!has_signed))
        .find(|lowest| holds(&sized(*lowest, &LEAST_BITS.into())))?;
    let widest = inputs
        .iter()
        .map(|input| input.term.bounds().hi.bits())
        .max()?;
    let mut ranges = sized(
        lowest,
        &greatest(LEAST_BITS.into(), widest.into(), |bits| {
            holds(&sized(lowest, bits))
        }),
    );
    if let Some(alone) = ranges
        .iter()
        .map(|range| vec![range.clone()])
        .find(|alone| ranges.len() > 1 && holds(alone))
    {
        ranges = alone;
    }
    for position in 0..ranges.len() {
        let own = ranges[position].0.term.bounds().clone();
        let holds_with = |ranges: &Ranges, range: Bounds| {
            let mut changed = ranges.clone();
            changed[position].1 = range;
            holds(&changed)
        };
        let Bounds { lo, hi } = ranges[position].1.clone();
        let hi = greatest(hi, own.hi, |hi| {
            holds_with(&ranges, Bounds::new(lo.clone(), hi.clone()))
        });
        let lo = -greatest(-lo, -own.lo, |lo| {
            holds_with(&ranges, Bounds::new(-lo, hi.clone()))
        });
        ranges[position].1 = Bounds { lo, hi };
    }
    Some(ranges)
}

/// The largest sizes up to which the unrolled loops bear the check out.
fn bounded_ranges(search: &Search) -> Option<Ranges> {
    let cover = search.coverage.own(Some(2)).ok()?.into_iter().next()?;
    let instance = instances::all(search, &cover).next();
    let cover = instance.unwrap_or(cover);
    let last_tests = cover.trace.cuts.iter().flat_map(|cut| &cut.path);
    let mut inputs = inputs_in(search, cover.root, last_tests);
    let is_length =
        |input: &Input| matches!(input.test.access.last(), Some(Access::Len | Access::StrLen));
    if inputs.iter().any(is_length) {
        inputs.retain(is_length);
    }
    let up_to = |size: &usize| {
        let ranges = within(&inputs, &Bounds::new(0, *size));
        prove_unrolled(search, &guard(&ranges)).map(|_| ranges)
    };
    SIZES.iter().map_while(up_to).last()
}

/// The inputs that some formulas read.
fn inputs_in<'t>(
    search: &Search,
    root: BodyId,
    formulas: impl Iterator<Item = &'t Term>,
) -> Vec<Input> {
    let all = Term::apply("formulas", formulas.cloned().collect());
    let is_read = |input: &Input| {
        all.contains(|part| {
            matches!(part.op(), Op::AsInt(_)) && part.uncoerced() == input.term.uncoerced()
        })
    };
    let inputs = inputs::of(&search.coverage, root).unwrap_or_default();
    inputs
        .into_iter()
        .filter(is_read)
        .take(MOST_INPUTS)
        .collect()
}

fn formulas(ranges: &Ranges) -> Vec<Term> {
    ranges
        .iter()
        .map(|(input, range)| input.term.lies_in(range))
        .collect()
}

fn holds_within(search: &Search, cover: &Cover, ranges: &Ranges) -> bool {
    holds_given(search, cover, &formulas(ranges))
}

/// Whether a cover passes with no loop invariant.
pub fn holds_given(search: &Search, cover: &Cover, assumptions: &[Term]) -> bool {
    let reasoner = search.reasoner(&cover.trace, assumptions);
    (search.meter()).affirms(reasoner.proves(&cover.obligations(), &[]))
}

pub fn is_ever_reached(search: &Search, cover: &Cover, assumptions: &[Term]) -> bool {
    let reasoner = search.reasoner(&cover.trace, assumptions);
    (cover.evaluations.iter())
        .any(|each| reasoner.holds_at(&each.at, Term::bool(false)) != Ok(true))
}
