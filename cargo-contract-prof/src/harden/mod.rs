//! The hardened build: the release build, plus the debug checks that a plan can afford.
//!
//! ```text
//! survey ──► profile ──► allot ──► prove ──► allot ──► harden.json ──► survey ──► verify ──► build
//! ```
//!
//! Only [`survey`] and the verifying of proofs are trusted. No check of the release build is ever
//! gated or skipped.

mod allot;
mod bodies;
mod demands;
mod divergence;
mod outcome;
mod plan;
mod planning;
mod survey;
mod switches;
mod work;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use contract_prof_instrument::{Check, CheckId, Gate, Inventory, Skip};

use crate::build::config::Approvals;
use crate::build::{Builder, GATES, Storage, Variant};
use crate::formats::plan::{Plan, Setting};
use crate::formats::prune::PruneFile;
use crate::solve::claim::Claim;
use crate::solve::pruning::Pruning;
use crate::ui;
use crate::workspace::sources::Sources;
pub use plan::PLAN;
pub use planning::Planning;
use survey::Survey;
use switches::Switches;

type Settings = BTreeMap<CheckId, Setting>;

/// What one hardened build does.
pub struct Hardened {
    /// The snapshot to build, with its checks switched on.
    pub sources: Sources,
    /// Where the plan no longer fits the sources.
    pub gaps: Vec<Gap>,
    settings: Settings,
    skips: Vec<Skip>,
    gates: BTreeMap<CheckId, Gate>,
    storage: Storage,
    approvals: Approvals,
}

/// A check that the build does not treat as the plan says.
pub struct Gap {
    /// The check.
    pub check: Check,
    /// What is amiss.
    pub kind: GapKind,
}

/// How a plan can fall behind its sources.
#[derive(PartialEq)]
pub enum GapKind {
    /// The check is not in the plan, and so is limited.
    Unmeasured,
    /// It is no longer safe to switch on, for this reason.
    Unsafe(String),
    /// Its proof no longer holds, so it is limited.
    Unproved,
}

impl Hardened {
    /// Holds the plan against the sources as they are now.
    pub fn verify(builder: &Builder, plan: &Plan, extra: &[String]) -> Result<Hardened> {
        let switches = Switches::of(builder);
        let survey = Survey::of(builder, &switches, extra)?;
        let (entries, mut settings, mut gaps) = (plan.entries(), Settings::new(), Vec::new());
        let is_kept = |id| {
            (builder.sources.inventory.check(id))
                .is_some_and(|it| builder.workspace.settings.keeps(it))
        };
        let gap_at = |id, kind| {
            Some(Gap {
                check: builder.sources.inventory.check(id)?.clone(),
                kind,
            })
        };
        for (&check, objection) in &survey.verdicts {
            let planned = entries.get(&check).map(|it| it.setting);
            let (setting, gap) = match (objection, planned) {
                (Some(_), None | Some(Setting::Off)) => (Setting::Off, None),
                (Some(why), _) => (Setting::Off, Some(GapKind::Unsafe(why.clone()))),
                (None, _) if is_kept(check) => (Setting::On, None),
                (None, None) => (Setting::Limited, Some(GapKind::Unmeasured)),
                (None, Some(setting)) => (setting, None),
            };
            settings.insert(check, setting);
            gaps.extend(gap.and_then(|kind| gap_at(check, kind)));
        }
        // A check that has lost its proof may be too costly to stay on, and others may rest on it.
        let skips = loop {
            let (skips, lost) =
                verify_proofs(builder, &switches, &settings, &plan.proofs(), extra)?;
            let lost = Vec::from_iter(lost.into_iter().filter(|&it| !is_kept(it)));
            if lost.is_empty() {
                break skips;
            }
            for check in lost {
                settings.insert(check, Setting::Limited);
                gaps.extend(gap_at(check, GapKind::Unproved));
            }
        };
        let on = settings.iter().filter(|it| *it.1 != Setting::Off);
        let sources = switches.switched_on(on.map(|it| *it.0));
        let gate = |(&check, &setting)| Some((check, gate(&sources.inventory, check, setting)?));
        let gates = settings.iter().filter_map(gate).collect();
        Ok(Hardened {
            sources,
            gaps,
            settings,
            skips,
            gates,
            storage: survey.storage,
            approvals: survey.approvals,
        })
    }

    /// The same for the workspace's plan, with a warning where it has fallen behind.
    pub fn prepare(builder: &Builder, extra: &[String]) -> Result<Hardened> {
        let hardened = Hardened::verify(builder, &Plan::require(builder.workspace)?, extra)?;
        let (new, others): (Vec<_>, Vec<_>) =
            (hardened.gaps.iter()).partition(|it| it.kind == GapKind::Unmeasured);
        others.iter().for_each(ui::warn);
        if !new.is_empty() {
            let new = ui::count(new.len(), "new debug check");
            ui::note(format_args!(
                "no measurement for {new}, on but limited until the next `cargo contract-prof harden`"
            ));
        }
        let [on, sampled, off] = tally(hardened.settings.values());
        let on = ui::count(on, "debug check");
        ui::status(
            "Hardening",
            format_args!("with {on} on or proved, {sampled} sampled and {off} off"),
        );
        Ok(hardened)
    }

    /// What to build from [`Self::sources`].
    pub fn variant(&self) -> Variant<'_> {
        Variant::Hardened {
            skips: &self.skips,
            gates: &self.gates,
            storage: self.storage,
            approvals: &self.approvals,
        }
    }
}

impl std::fmt::Display for Gap {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}: `{}` ", self.check.position, self.check.condition)?;
        match &self.kind {
            GapKind::Unmeasured => write!(f, "has no measurement, so it is on but limited"),
            GapKind::Unsafe(why) => write!(f, "stays off, whatever {PLAN} says: {why}"),
            GapKind::Unproved => write!(f, "is no longer proved, so it is on but limited"),
        }
    }
}

/// Proves decisions in the program whose only debug checks are those that are always on, so that no
/// proof can rest on a sampled one. Returns their skips, and the switches that have lost one.
fn verify_proofs(
    builder: &Builder,
    switches: &Switches,
    settings: &Settings,
    proofs: &PruneFile,
    extra: &[String],
) -> Result<(Vec<Skip>, BTreeSet<CheckId>)> {
    let is_on = |id: &CheckId| settings.get(id) == Some(&Setting::On);
    let switch_of = |check| switches.governing(check).filter(is_on);
    let sources = switches.switched_on(settings.keys().copied().filter(is_on));
    let builder = builder.with(&sources).aside("always-on");
    let mut claims = Claim::all(&builder, proofs);
    claims.retain(|it| switch_of(it.stored.decision.check).is_some());
    let (pruning, reviewed) = Pruning::of(&builder, &claims, extra)?;
    let lost = reviewed.iter().filter(|it| it.status.fault().is_some());
    let lost = lost.filter_map(|it| switch_of(it.stored.decision.check));
    let skips = pruning
        .skips()
        .iter()
        .filter(|it| switch_of(it.check).is_some());
    Ok((skips.cloned().collect(), lost.collect()))
}

/// How many are on, sampled and off.
fn tally<'a>(settings: impl Iterator<Item = &'a Setting>) -> [usize; 3] {
    let [mut on, mut sampled, mut off] = [0; 3];
    for setting in settings {
        match setting {
            Setting::On | Setting::Limited => on += 1,
            Setting::Sampled(_) => sampled += 1,
            Setting::Off => off += 1,
        }
    }
    [on, sampled, off]
}

fn gate(inventory: &Inventory, check: CheckId, setting: Setting) -> Option<Gate> {
    let call = |item: &str| inventory.support_path(check, &format!("{}::{item}", GATES.name));
    let (test, after) = match setting {
        Setting::On | Setting::Off => return None,
        Setting::Limited => (call("limited!()"), call("passed()")),
        Setting::Sampled(one_in) => (call(&format!("sampled!({one_in})")), String::new()),
    };
    Some(Gate { test, after })
}
