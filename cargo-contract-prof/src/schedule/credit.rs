//! The time that a check takes in a run, and the part of it that a skip removes.

use std::collections::BTreeMap;

use contract_prof_instrument::{CheckId, Inventory, Position, SiteId, Skip, When};
use contract_prof_prover::Caller;

use super::Limits;
use crate::profile::{Profile, SiteProfile};

/// The time that a check may well take in one run. A hot one of a few instructions can hide in its
/// margin, so half of that counts too. Or this processor had room to spare for it, and another has not.
pub fn run_ns(profile: &Profile, check: CheckId) -> u64 {
    /// A load, a comparison and a branch.
    const LEAST_NS: f64 = 0.3;
    profile.checks.get(&check).map_or(0, |it| {
        let least_ns = LEAST_NS * it.measure.evaluations as f64;
        (it.measure.total_ns + it.measure.margin_ns / 2).max(least_ns as u64)
    })
}

/// The part of a check's time that came through each caller. What no sample places is shared among the
/// callers without samples, since a call that the optimiser made a jump leaves no trace. The
/// time of recursion that became a loop is put down to the outer call, so all of it may be at stake.
pub fn run_ns_by_caller(profile: &Profile, check: CheckId, callers: &[Caller]) -> Vec<u64> {
    let figures = profile.checks.get(&check);
    let (whole_ns, sites) = figures.map_or((0, &[][..]), |it| (it.measure.total_ns, &it.sites));
    let mut sampled: BTreeMap<_, _> = callers.iter().map(|it| (&it.position, None)).collect();
    for site in sites {
        sampled
            .entry(&site.position)
            .and_modify(|time| *time = Some(site.measure.total_ns));
    }
    let unplaced = whole_ns.saturating_sub(sampled.values().flatten().sum());
    let unsampled = sampled.values().filter(|time| time.is_none()).count() as u64;
    (callers.iter().map(|it| match sampled[&it.position] {
        Some(time) => time,
        None if it.is_recursive => whole_ns,
        None => unplaced / unsampled,
    }))
    .collect()
}

/// The lines of a route's calls, outermost first.
pub fn lines_of<'a>(inventory: &'a Inventory, route: &[SiteId]) -> Vec<&'a Position> {
    let sites = route.iter().filter_map(|&it| inventory.site(it));
    sites.map(|it| &it.position).collect()
}

/// The share of a call's evaluations that came along any of some routes, each of which ends in it.
pub fn share_along(site: &SiteProfile, routes: &[Vec<&Position>]) -> f64 {
    if routes.iter().any(|route| route.len() == 1) {
        return 1.0;
    }
    let came_along = |callers: &[Position], route: &[&Position]| {
        let outer = route.iter().rev().skip(1).copied();
        outer.eq(callers.iter().take(route.len() - 1))
    };
    let chains = site.chains.iter();
    let along = chains.filter(|it| routes.iter().any(|route| came_along(&it.callers, route)));
    let evaluations: u64 = along.map(|it| it.evaluations).sum();
    (evaluations as f64 / site.measure.evaluations.max(1) as f64).min(1.0)
}

/// Whether a skip saves clearly more than its rewrite costs.
pub fn is_worth_recording(
    inventory: &Inventory,
    profile: &Profile,
    limits: Limits,
    skip: &Skip,
) -> bool {
    /// About twice what a comparison and a branch take.
    const NS_PER_TEST: f64 = 0.5;
    let Some(figures) = profile
        .checks
        .get(&skip.check)
        .filter(|_| !limits.prune_all)
    else {
        return limits.prune_all;
    };
    let per_pass = match &skip.when {
        When::InRange(guard) => guard.0.len(),
        When::AfterFirst(_) => 1,
        When::Always | When::Implied(_) => 0,
    };
    // A function that is compiled twice may no longer be inlined.
    let tests = per_pass + if skip.route.is_empty() { 0 } else { 2 };
    let route = lines_of(inventory, &skip.route);
    let site = (figures.sites.iter()).find(|it| Some(&&it.position) == route.last());
    let measure = site.map_or(&figures.measure, |it| &it.measure);
    let net_ns =
        measure.total_ns as f64 - (tests as u64 * measure.evaluations) as f64 * NS_PER_TEST;
    match site {
        Some(site) if !site.chains.is_empty() => {
            let saved_ns = net_ns * share_along(site, &[route]);
            limits.pay_for_entry(saved_ns as u64, profile.run_ns())
        }
        _ => net_ns > 0.0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::profile::{Chain, CheckProfile, Measure};

    fn at(line: u32) -> Position {
        Position {
            file: "a.rs".into(),
            line,
        }
    }

    fn measure(total_ns: u64) -> Measure {
        Measure {
            evaluations: total_ns,
            total_ns,
            ..Measure::default()
        }
    }

    #[test]
    fn unplaced_time_goes_to_callers_without_samples() {
        let figures = CheckProfile {
            measure: measure(100),
            sites: vec![SiteProfile {
                position: at(1),
                measure: measure(60),
                chains: Vec::new(),
            }],
        };
        let profile = Profile {
            checks: [(CheckId(7), figures)].into(),
            ..Profile::default()
        };
        let callers = [1, 2, 3, 4].map(|line| Caller {
            position: at(line),
            site: None,
            is_recursive: line == 4,
        });
        assert_eq!(
            run_ns_by_caller(&profile, CheckId(7), &callers),
            [60, 13, 13, 100]
        );
    }

    #[test]
    fn a_route_is_credited_only_with_what_came_along_it() {
        let chains = [(&[2, 4][..], 10), (&[2, 5], 15), (&[3], 75)];
        let site = SiteProfile {
            position: at(1),
            measure: measure(100),
            chains: Vec::from(chains.map(|(lines, evaluations)| Chain {
                callers: lines.iter().copied().map(at).collect(),
                evaluations,
            })),
        };
        let lines = [0, 1, 2, 3, 4, 5].map(at);
        let share = |routes: &[&[usize]]| {
            let routes = routes
                .iter()
                .map(|it| it.iter().map(|&line| &lines[line]).collect());
            share_along(&site, &Vec::from_iter(routes))
        };
        assert_eq!(share(&[&[1]]), 1.0);
        assert_eq!(share(&[&[2, 1]]), 0.25);
        assert_eq!(share(&[&[4, 2, 1], &[3, 1]]), 0.85);
        assert_eq!(share(&[&[4, 2, 1], &[2, 1]]), 0.25);
        assert_eq!(share(&[&[4, 3, 1]]), 0.0);
    }
}
