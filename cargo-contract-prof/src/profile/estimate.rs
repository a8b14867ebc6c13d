//! From weighted samples and exact counts to totals.

use std::collections::BTreeMap;

use contract_prof_instrument::Position;

use super::raw::{RawCheck, RawStack};
use super::{CheckProfile, Measure, SiteProfile};

/// A sample cannot show that an evaluation took less than this.
const LEAST_NS: f64 = 0.5;

/// The figures of one check, with its samples sorted into sites by `site_of`.
pub fn check_profile(
    check: &RawCheck,
    mut site_of: impl FnMut(&RawStack) -> Option<Position>,
) -> CheckProfile {
    let mut by_site = BTreeMap::<Position, Vec<&RawStack>>::new();
    for stack in &check.stacks {
        if let Some(position) = site_of(stack) {
            by_site.entry(position).or_default().push(stack);
        }
    }
    let all: Vec<_> = check.stacks.iter().collect();
    // The samples stand for slightly fewer evaluations than there were: none follows the last few.
    let scale = check.evaluations as f64 / weight(&all).max(1.0);
    let site = |(position, stacks): (Position, Vec<&RawStack>)| SiteProfile {
        position,
        measure: measure(&stacks, (weight(&stacks) * scale).round() as u64),
    };
    CheckProfile {
        measure: measure(&all, check.evaluations),
        sites: by_site.into_iter().map(site).collect(),
    }
}

fn weight(stacks: &[&RawStack]) -> f64 {
    let bars = stacks.iter().flat_map(|stack| &stack.bars);
    bars.map(|bar| bar.weight as f64).sum()
}

fn measure(stacks: &[&RawStack], evaluations: u64) -> Measure {
    let (weight, total_ns) = (weight(stacks), stacks.iter().map(|stack| stack.total_ns));
    let mean_ns = if weight > 0.0 {
        (total_ns.sum::<f64>() / weight).max(LEAST_NS)
    } else {
        0.0
    };
    let bars = stacks.iter().flat_map(|stack| &stack.bars);
    Measure {
        evaluations,
        total_ns: (mean_ns * evaluations as f64).ceil() as u64,
        below_resolution: false,
        histogram: bars.copied().collect(),
    }
}
