//! Checks that run inside other checks: the assertions of a passage, and those of the functions that
//! a check calls. A profile gives each its own time, but skipping the outer one saves both.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use contract_prof_instrument::{Check, CheckId, Inventory, Position};

use crate::profile::{CheckProfile, Measure, Profile, SiteProfile};

/// Checks nested deeper than this are not followed, which also ends recursion.
const DEEPEST: usize = 4;

/// The outer checks, each with the share of some evaluations that it holds.
type Outers = Vec<(CheckId, f64)>;

/// Which checks hold which.
pub struct Nesting<'a> {
    inventory: &'a Inventory,
    profile: &'a Profile,
    /// The innermost evaluated check that starts on each line.
    by_line: HashMap<&'a Position, CheckId>,
}

impl<'a> Nesting<'a> {
    /// As one run shows it.
    pub fn new(inventory: &'a Inventory, profile: &'a Profile) -> Self {
        let evaluated = profile.checks.keys().filter_map(|&id| inventory.check(id));
        let mut evaluated: Vec<&Check> = evaluated.collect();
        evaluated.sort_by_key(|it| inventory.passages_round(it.id).count());
        Nesting {
            by_line: evaluated.iter().map(|it| (&it.position, it.id)).collect(),
            inventory,
            profile,
        }
    }

    /// The passages that a check is part of, innermost first.
    pub fn passages_round(&self, check: CheckId) -> impl Iterator<Item = CheckId> {
        self.inventory.passages_round(check).map(|it| it.id)
    }

    /// For all of a check's evaluations, or for those from the call on one line.
    fn outers(&self, check: CheckId, call: Option<&Position>) -> Outers {
        if let Some(passage) = self.passages_round(check).next() {
            return vec![(passage, 1.0)];
        }
        let Some(CheckProfile { measure, sites }) = self.profile.checks.get(&check) else {
            return Vec::new();
        };
        // The probes know of every outer check. Only the sampled stacks tell them apart by call.
        if let Some(counts) = self.profile.inside.get(&check).filter(|_| call.is_none()) {
            let share = |count: u64| count as f64 / measure.evaluations.max(1) as f64;
            let others = counts.iter().filter(|(outer, _)| **outer != check);
            return others
                .map(|(&outer, &count)| (outer, share(count)))
                .collect();
        }
        let sites = Vec::from_iter(
            sites
                .iter()
                .filter(|it| call.is_none_or(|call| *call == it.position)),
        );
        let evaluations = match call {
            Some(_) => sites.iter().map(|it| it.measure.evaluations).sum(),
            None => measure.evaluations,
        };
        let mut shares = BTreeMap::<CheckId, f64>::new();
        for (outer, count) in sites.into_iter().flat_map(|it| self.outers_at(it)) {
            *shares.entry(outer).or_default() += count as f64 / evaluations.max(1) as f64;
        }
        shares.remove(&check);
        shares.into_iter().collect()
    }

    /// The share of those evaluations that goes with the checks round them, given the share of each
    /// check's own evaluations that is skipped.
    pub fn share_gone(
        &self,
        check: CheckId,
        call: Option<&Position>,
        skipped: &dyn Fn(CheckId) -> f64,
    ) -> f64 {
        self.share_within(self.outers(check, call), skipped, DEEPEST)
            .min(1.0)
    }

    fn share_within(&self, outers: Outers, skipped: &dyn Fn(CheckId) -> f64, depth: usize) -> f64 {
        let gone = |(outer, part): (CheckId, f64)| {
            let further = self.share_within(self.outers(outer, None), skipped, depth - 1);
            part * (skipped(outer) + (1.0 - skipped(outer)) * further)
        };
        outers.into_iter().filter(|_| depth > 0).map(gone).sum()
    }

    /// The nearest check in each chain of calls, with that chain's evaluations.
    fn outers_at(&self, site: &SiteProfile) -> impl Iterator<Item = (CheckId, u64)> {
        site.chains.iter().filter_map(|chain| {
            let mut lines = [&site.position].into_iter().chain(&chain.callers);
            Some((
                *lines.find_map(|it| self.by_line.get(it))?,
                chain.evaluations,
            ))
        })
    }

    /// The profile in which each check's time includes what those inside it may well take.
    pub fn inclusive(&self) -> Cow<'a, Profile> {
        let mut inclusive = Cow::Borrowed(self.profile);
        let own = |&id| (id, super::credit::run_ns(self.profile, id) as f64);
        let mut rising = Vec::from_iter(self.profile.checks.keys().map(own));
        for _ in 0..DEEPEST {
            let mut received = BTreeMap::<CheckId, f64>::new();
            for (inner, ns) in rising {
                for (outer, share) in self.outers(inner, None) {
                    *received.entry(outer).or_default() += ns * share;
                }
            }
            for (outer, &ns) in &received {
                if let Some(figures) = inclusive.to_mut().checks.get_mut(outer) {
                    add_evenly(figures, ns);
                }
            }
            rising = received.into_iter().collect();
        }
        inclusive
    }
}

fn add_evenly(figures: &mut CheckProfile, ns: f64) {
    let each_ns = ns / figures.measure.evaluations.max(1) as f64;
    let add = |it: &mut Measure| it.total_ns += (it.evaluations as f64 * each_ns) as u64;
    add(&mut figures.measure);
    figures
        .sites
        .iter_mut()
        .for_each(|site| add(&mut site.measure));
}
