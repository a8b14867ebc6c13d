//! `range`: the check holds while some inputs lie within bounds that are cheaper to test.

use contract_prof_instrument::{Access, Guard, RangeTest, When};
use num_bigint::BigInt;
use num_traits::{One, Signed};

use super::Rules;
use super::coverage::Cover;
use super::inputs::Input;
use crate::proof::{Obligation, Proof};
use crate::term::{Bounds, Term};
use crate::{Decision, Rule};

/// A guard must at least admit numbers of this many bits, or it would rarely apply.
const LEAST_BITS: u64 = 6;
/// Where no invariant is found, loops are unrolled for inputs up to these sizes.
const SIZES: [usize; 3] = [4, 8, 16];
/// The instructions that one comparison of a guard costs, with its branch.
const TEST_COST: u64 = 2;
/// Each bound is widened by at most this many queries.
const MOST_WIDENINGS: u32 = 72;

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

impl Rules<'_> {
    pub(super) fn by_range(&self, covers: &[Cover]) -> Option<Decision> {
        let first = covers.first().filter(|cover| {
            cover.cost() > 2 * TEST_COST && self.index.maker(cover.home).is_none()
        })?;
        let prover = self.prover(first.root, &first.trace, &[]);
        let obligations = first.obligations();
        let premises: Vec<_> = obligations
            .iter()
            .map(|obligation| prover.premises(obligation, &[]))
            .collect();
        let has_loops = premises.iter().any(|premises| !premises.loops.is_empty());
        let (ranges, reason) = match has_loops {
            true => (
                self.bounded_ranges()?,
                "it is proved for all inputs of up to this size",
            ),
            false => {
                let formulas = obligations
                    .iter()
                    .map(|obligation| &obligation.goal)
                    .chain(premises.iter().flat_map(|premises| &premises.formulas));
                (
                    self.widest_ranges(first, &self.inputs_in(first.root, formulas))?,
                    "it holds whenever the arguments lie in this range",
                )
            }
        };
        let guard = guard(&ranges);
        // A test of both ends is one subtraction more than a test of one.
        let cost: u64 = guard
            .0
            .iter()
            .map(|test| TEST_COST + u64::from(test.min.is_some() && test.max.is_some()))
            .sum();
        let pays = cost > 0
            && cost + TEST_COST < first.cost()
            && self.is_ever_reached(first, &ranges)
            && self.guard_holds(covers, &guard);
        self.decision(
            &[],
            When::InRange(guard),
            Rule::Range,
            reason.into(),
            Proof::default(),
        )
        .filter(|_| pays)
    }

    fn widest_ranges(&self, cover: &Cover, inputs: &[Input]) -> Option<Ranges> {
        let holds = |ranges: &Ranges| self.holds_within(cover, ranges);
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
    fn bounded_ranges(&self) -> Option<Ranges> {
        let up_to = |size: &usize| {
            let cover = self.own_covers(Some(size + 1)).ok()?.into_iter().next()?;
            let last_tests = cover.trace.cuts.iter().flat_map(|cut| &cut.path);
            let mut inputs = self.inputs_in(cover.root, last_tests);
            let is_length = |input: &Input| {
                matches!(input.test.access.last(), Some(Access::Len | Access::StrLen))
            };
            if inputs.iter().any(is_length) {
                inputs.retain(is_length);
            }
            Some(within(&inputs, &Bounds::new(0, *size)))
                .filter(|ranges| self.holds_within(&cover, ranges))
        };
        SIZES.iter().map_while(up_to).last()
    }

    /// Whether a stored guard is enough in every body that holds the check.
    pub(super) fn guard_holds(&self, covers: &[Cover], guard: &Guard) -> bool {
        let holds_in = |covers: &[Cover]| {
            covers.iter().all(|cover| {
                self.ranges(cover, guard)
                    .is_some_and(|ranges| self.holds_within(cover, &ranges))
            })
        };
        let size = guard
            .0
            .iter()
            .filter_map(|test| test.max.as_ref()?.parse().ok())
            .max()
            .filter(|size: &usize| SIZES.contains(size));
        holds_in(covers)
            || size.is_some_and(|size| {
                self.own_covers(Some(size + 1))
                    .is_ok_and(|unrolled| holds_in(&unrolled))
            })
    }

    /// What a guard says, if each of its tests reads an input of the cover's own function.
    fn ranges(&self, cover: &Cover, guard: &Guard) -> Option<Ranges> {
        let inputs = self
            .inputs(cover.root)
            .filter(|_| cover.root == cover.home && self.index.maker(cover.home).is_none())?;
        let range = |test: &RangeTest| {
            let input = inputs.iter().find(|input| {
                input.test
                    == RangeTest {
                        min: None,
                        max: None,
                        ..test.clone()
                    }
            })?;
            let own = input.term.bounds();
            let end = |text: &Option<String>, own: &BigInt| {
                text.as_ref()
                    .map_or(Some(own.clone()), |text| text.parse().ok())
            };
            let range = Bounds::new(end(&test.min, &own.lo)?, end(&test.max, &own.hi)?);
            (own.contains(&range) && range.lo <= range.hi).then(|| (input.clone(), range))
        };
        guard.0.iter().map(range).collect()
    }

    fn assumptions(ranges: &Ranges) -> Vec<Term> {
        ranges
            .iter()
            .map(|(input, range)| input.term.lies_in(range))
            .collect()
    }

    fn holds_within(&self, cover: &Cover, ranges: &Ranges) -> bool {
        self.holds_given(cover, &Self::assumptions(ranges))
    }

    /// Whether it passes with no invariant, and no loop outruns the times that it was unrolled.
    pub(super) fn holds_given(&self, cover: &Cover, assumptions: &[Term]) -> bool {
        let prover = self.prover(cover.root, &cover.trace, assumptions);
        let cuts = cover.trace.cuts.iter().map(|cut| Obligation {
            at: cut.clone(),
            goal: Term::bool(false),
        });
        cuts.chain(cover.obligations())
            .all(|obligation| self.note(prover.holds(&obligation).map(Some)) == Some(true))
    }

    pub(super) fn is_ever_reached(&self, cover: &Cover, ranges: &Ranges) -> bool {
        let assumptions = Self::assumptions(ranges);
        let prover = self.prover(cover.root, &cover.trace, &assumptions);
        cover
            .evaluations
            .iter()
            .any(|each| prover.holds_at(&each.at, Term::bool(false)) != Ok(true))
    }
}
