//! From a profile with the debug checks on, to what each switch costs.

use std::collections::BTreeMap;

use contract_prof_instrument::CheckId;

use super::allot::Demand;
use super::switches::Switches;
use crate::profile::Profile;

/// What the profile says of the switches.
pub struct Demands {
    /// Those that the run reached.
    pub by_switch: BTreeMap<CheckId, Demand>,
    /// The time of the run without them.
    pub release_ns: f64,
}

/// The shares of a check's evaluations that came inside each switch, itself inside no other.
type Hosts = BTreeMap<CheckId, f64>;

impl Demands {
    /// A check is charged with all that is evaluated inside it, since that comes and goes with it.
    pub fn of(switches: &Switches, profile: &Profile) -> Self {
        /// The part of a probe that looks take for the program's own code.
        const UNSEEN_PROBE_NS: f64 = 1.0;
        let inventory = switches.inventory();
        let mut by_switch = BTreeMap::<CheckId, Demand>::new();
        let (mut known, mut alone_ns) = (BTreeMap::new(), BTreeMap::new());
        let mut probes_ns = 0.0;
        for (&id, check) in &profile.checks {
            let (evaluations, ns) = (
                check.measure.evaluations as f64,
                check.measure.total_ns as f64,
            );
            probes_ns += UNSEEN_PROBE_NS * evaluations;
            let mut alone = 1.0;
            for (host, share) in hosts(id, switches, profile, &mut known) {
                by_switch.entry(host).or_default().ns += share * ns;
                alone -= share;
            }
            let alone = f64::max(alone, 0.0);
            if switches.contains(id) {
                let demand = by_switch.entry(id).or_default();
                // A time within its margin says little, and the count of operations stands for it.
                if check.measure.total_ns > check.measure.margin_ns {
                    demand.margin_ns = alone * check.measure.margin_ns as f64;
                }
                demand.evaluations = (alone * evaluations).max(1.0);
                demand.ns += alone * ns;
            } else if inventory.check(id).is_some_and(|it| it.is_debug) {
                alone_ns.insert(id, alone * ns);
            }
        }
        let mut served = BTreeMap::<CheckId, Vec<CheckId>>::new();
        for check in by_switch.keys().filter_map(|&id| inventory.check(id)) {
            let passages = inventory.passages_round(check.id).map(|it| it.id);
            for support in passages.chain(switches.captures(check.id).iter().copied()) {
                served.entry(support).or_default().push(check.id);
            }
        }
        for (support, checks) in served {
            let each = alone_ns.get(&support).unwrap_or(&0.0) / checks.len() as f64;
            checks
                .iter()
                .for_each(|id| by_switch.entry(*id).or_default().support_ns += each);
        }
        let checks_ns: f64 = by_switch.values().map(|it| it.ns + it.support_ns).sum();
        let run_ns = profile.run_ns() as f64;
        // What is left of a run that is nearly all checks is known only roughly.
        let release_ns = (run_ns - checks_ns - probes_ns)
            .max((run_ns - checks_ns) / 2.0)
            .max(run_ns / 1000.0);
        Self {
            by_switch,
            release_ns,
        }
    }
}

fn hosts(
    id: CheckId,
    switches: &Switches,
    profile: &Profile,
    known: &mut BTreeMap<CheckId, Hosts>,
) -> Hosts {
    let Some(check) = profile.checks.get(&id) else {
        return Hosts::new();
    };
    if let Some(found) = known.get(&id) {
        return found.clone();
    }
    // It stands for a check that is evaluated inside itself.
    known.insert(id, Hosts::new());
    let mut found = Hosts::new();
    for (&outer, &evaluations) in profile.inside.get(&id).into_iter().flatten() {
        let share = evaluations as f64 / check.measure.evaluations.max(1) as f64;
        let mut above = hosts(outer, switches, profile, known);
        if switches.contains(outer) {
            let rest = 1.0 - above.values().sum::<f64>();
            *above.entry(outer).or_default() += rest.max(0.0);
        }
        above
            .into_iter()
            .for_each(|(host, part)| *found.entry(host).or_default() += share * part);
    }
    known.insert(id, found.clone());
    found
}
