//! Tells a report what the hardened build does with each check.

use std::collections::BTreeSet;

use contract_prof_instrument::{Check, CheckId};

use super::switches::Switches;
use crate::formats::plan::{HardeningSummary, OverheadPoint, Plan, Setting};
use crate::formats::report::{Hardening, Mode, Report};

/// Gives each check its mode.
pub fn add_to(
    report: &mut Report,
    switches: &Switches,
    plan: &Plan,
    chosen: OverheadPoint,
    mut curve: Vec<OverheadPoint>,
) {
    let (inventory, entries) = (switches.inventory(), plan.entries());
    let skips = plan.build.decisions.iter().map(|it| it.decision.skip());
    let proved = BTreeSet::from_iter(skips.filter(|it| it.is_total()).map(|it| it.check));
    let planned = |check: &Check| {
        let switch = switches.governing(check.id)?;
        let entry = entries.get(&switch)?;
        Some(match (entry.setting, &entry.unsafe_because) {
            (_, Some(why)) => hardening(Mode::Off, &format!("It is not safe to switch on: {why}")),
            (Setting::On, _) if proved.contains(&switch) || proved.contains(&check.id) => {
                hardening(Mode::Proved, "It cannot fail")
            }
            (Setting::On, _) => hardening(
                Mode::On,
                "It fits in the overhead, or the `keep` setting names it",
            ),
            (Setting::Limited, _) => hardening(
                Mode::On,
                "The run did not reach it, so it is sampled if it proves costly",
            ),
            (Setting::Sampled(one_in), _) => Hardening {
                one_in: Some(one_in),
                ..hardening(Mode::Sampled, "It costs too much to evaluate every time")
            },
            (Setting::Off, _) => hardening(Mode::Off, "It is too hot even to count"),
        })
    };
    for each in &mut report.checks {
        let Some(check) = inventory.check(each.source.id) else {
            continue;
        };
        let unplanned = || match inventory.can_switch_on(check.id) {
            _ if !check.is_debug => hardening(Mode::On, "The release build has it"),
            _ if each.cost.evaluations > 0 && !inventory.is_debug_only(check.id) => {
                hardening(Mode::On, "It runs with the code round it")
            }
            Err(why) => hardening(Mode::Off, &format!("It cannot be switched on: {why}")),
            Ok(()) => hardening(Mode::Off, "It is not part of this build, or is left out"),
        };
        each.hardening = Some(planned(check).unwrap_or_else(unplanned));
    }
    let limit = chosen.limit;
    curve.push(chosen);
    curve.sort_by(|a, b| a.limit.total_cmp(&b.limit));
    let reached = report.checks.iter().filter(|it| it.cost.evaluations > 0);
    let reached = BTreeSet::from_iter(reached.map(|it| it.source.id));
    let lacking = switches
        .lacking()
        .map(|it| it.id)
        .filter(|it| reached.contains(it));
    let planned = entries.keys().copied().filter(|&it| switches.contains(it));
    let switches = BTreeSet::from_iter(planned.chain(lacking));
    let is_refused = |id: &&CheckId| {
        entries
            .get(*id)
            .is_none_or(|it| it.unsafe_because.is_some())
    };
    let refused = switches.intersection(&reached).filter(is_refused).count();
    curve.iter_mut().for_each(|it| it.off += refused);
    report.hardened = Some(HardeningSummary {
        limit,
        switches,
        curve,
    });
}

fn hardening(mode: Mode, reason: &str) -> Hardening {
    Hardening {
        mode,
        one_in: None,
        mode_reason: Some(format!("{reason}.")),
    }
}
