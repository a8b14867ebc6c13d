//! Shares a check's count and time out between the places that called its function.

use std::collections::BTreeMap;

use contract_prof_instrument::{CheckId, Position};

use super::estimate::Estimate;
use super::raw::{RawBar, RawCheck, RawStack};
use super::{Chain, CheckProfile, Measure, SiteProfile};

/// Margins are this many standard errors, so that they hold about 19 times in 20.
const MARGIN: f64 = 2.0;

/// The figures of one check. Each of its stacks has a claim on the `time`, and `callers_of` gives
/// the lines that led to it, nearest first.
pub fn check_profile(
    check: &RawCheck,
    time: Estimate,
    claims: &[f64],
    mut callers_of: impl FnMut(&RawStack) -> Vec<Position>,
) -> CheckProfile {
    let measure = |stacks: &[&RawStack], evaluations, total_ns| Measure {
        evaluations,
        total_ns,
        margin_ns: (MARGIN * time.error_ns * total_ns as f64 / time.ns.max(1.0)).ceil() as u64,
        below_resolution: false,
        histogram: (stacks.iter().flat_map(|it| &it.bars).map(|it| it.bar)).collect(),
    };
    let stacks: Vec<_> = check.stacks.iter().collect();
    let whole = measure(&stacks, check.evaluations, time.ns.ceil() as u64);
    let counts = counts(check);
    let times = shares(whole.total_ns, claims);

    let mut sites = BTreeMap::<Position, (Vec<&RawStack>, u64, Vec<Chain>)>::new();
    for ((stack, evaluations), ns) in stacks.into_iter().zip(counts).zip(times) {
        let mut callers = callers_of(stack).into_iter();
        if let Some(position) = callers.next() {
            let (stacks, total_ns, chains) = sites.entry(position).or_default();
            stacks.push(stack);
            *total_ns += ns;
            let callers = callers.collect();
            chains.push(Chain {
                callers,
                evaluations,
            });
        }
    }
    let sites = sites
        .into_iter()
        .map(|(position, (stacks, ns, chains))| SiteProfile {
            position,
            measure: measure(&stacks, chains.iter().map(|it| it.evaluations).sum(), ns),
            chains,
        });
    CheckProfile {
        sites: sites.collect(),
        measure: whole,
    }
}

/// The evaluations of a check that came directly inside each other one. `ids` names those by index.
pub fn inside(check: &RawCheck, ids: &BTreeMap<usize, CheckId>) -> BTreeMap<CheckId, u64> {
    let mut inside = BTreeMap::new();
    for (stack, evaluations) in check.stacks.iter().zip(counts(check)) {
        if let Some(&outer) = stack.outer.and_then(|index| ids.get(&index)) {
            *inside.entry(outer).or_default() += evaluations;
        }
    }
    inside
}

/// The evaluations of each stack.
fn counts(check: &RawCheck) -> Vec<u64> {
    let weight = |stack: &RawStack| stack.bars.iter().map(RawBar::weight).sum();
    shares(
        check.evaluations,
        &Vec::from_iter(check.stacks.iter().map(weight)),
    )
}

/// Whole numbers in proportion to `claims`, that add up to `total` unless nothing is claimed.
fn shares(total: u64, claims: &[f64]) -> Vec<u64> {
    let all: f64 = claims.iter().sum();
    let (mut claimed, mut given) = (0.0, 0);
    let share = |claim: &f64| {
        claimed += claim;
        let due = ((total as f64 * (claimed / all)).round() as u64).clamp(given, total);
        due - std::mem::replace(&mut given, due)
    };
    claims.iter().map(share).collect()
}

#[test]
fn shares_add_up_whatever_the_rounding() {
    assert_eq!(shares(100, &[1.0, 1.0, 1.0]), [33, 34, 33]);
    assert_eq!(shares(1, &[0.2; 5]).iter().sum::<u64>(), 1);
    assert_eq!(shares(7, &[0.0, 0.0]), [0, 0]);
}
