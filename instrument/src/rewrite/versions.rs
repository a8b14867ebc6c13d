//! Works out which versions of a function its calls need, so that tickets are settled at compile
//! time.

use std::collections::{BTreeMap, BTreeSet};

use super::plan::{Plan, Ticket};
use crate::{FunctionId, SiteId};

/// A call that could pass more combinations of tickets than this has the rest tested at run time.
const MAX_COMBINATIONS: usize = 8;

/// One compiled copy of a function's body.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Version {
    /// For each ticket, whether it skips. With none that does, this is the original function.
    Fixed(Vec<bool>),
    /// It tests its tickets. A call needs it only until its flags are raised.
    Open,
}

/// For each ticket, whether it skips, if that is known.
type Combination = Vec<Option<bool>>;

/// The versions that each redirected call may run.
pub fn of_calls(plan: &Plan) -> BTreeMap<SiteId, BTreeSet<Version>> {
    let mut passed = BTreeMap::<SiteId, BTreeSet<Combination>>::new();
    let mut received: BTreeMap<FunctionId, BTreeSet<Combination>> = (plan.entries.iter())
        .map(|(&function, slots)| (function, [vec![Some(false); slots.len()]].into()))
        .collect();
    let mut is_settled = false;
    while !std::mem::replace(&mut is_settled, true) {
        for (&site, call) in &plan.calls {
            let (callee, known) = (call.step.callee, passed.entry(site).or_default());
            let width = plan.entries[&callee].len();
            let own = received.get(&call.step.site.function_id).cloned();
            for own in own.unwrap_or_else(|| [Vec::new()].into()) {
                let ticket = |position| match call.tickets.get(&position) {
                    None => Some(false),
                    Some(Ticket::Skip) => Some(true),
                    Some(Ticket::Flag(_)) => None,
                    Some(&Ticket::Parameter(position)) => own[position],
                };
                let now: Combination = (0..width).map(ticket).collect();
                let once_raised = now.iter().map(|it| it.or(Some(true))).collect();
                for mut combination in [once_raised, now] {
                    if known.len() >= MAX_COMBINATIONS && !known.contains(&combination) {
                        combination = vec![None; width];
                    }
                    is_settled &= !known.insert(combination.clone());
                    received.entry(callee).or_default().insert(combination);
                }
            }
        }
    }
    let version = |it: Combination| Option::from_iter(it).map_or(Version::Open, Version::Fixed);
    (passed.into_iter())
        .map(|(site, all)| (site, all.into_iter().map(version).collect()))
        .collect()
}
