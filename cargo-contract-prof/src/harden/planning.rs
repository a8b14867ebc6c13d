//! Makes the plan from a profile.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use contract_prof_instrument::{Check, CheckId};

use super::allot::{self, Demand};
use super::demands::Demands;
use super::survey::{ALL_ON, Survey};
use super::switches::Switches;
use super::{Settings, outcome, tally, verify_proofs};
use crate::build::Builder;
use crate::formats::plan::{OverheadPoint, Plan, PlannedCheck, Setting};
use crate::formats::prune::{PruneFile, PrunedBuild, StoredDecision};
use crate::formats::report::Report;
use crate::runs::Run;
use crate::schedule::{self, Limits};
use crate::workspace::sources::Sources;

/// In percent.
const DEFAULT_OVERHEAD: f64 = 2.0;
/// An old plan stands while its cost is within this factor of a new one's. Less may be noise.
const NOISE: f64 = 1.75;

/// A build whose safe debug checks are known, and ready to be profiled.
pub struct Planning<'a> {
    builder: Builder<'a>,
    switches: Switches<'a>,
    survey: Survey,
    old: Option<Plan>,
    /// With every safe check switched on.
    sources: Sources,
}

/// The safe switches, in order, with what each would cost.
struct Ledger {
    checks: Vec<CheckId>,
    demands: Vec<Demand>,
    release_ns: f64,
}

impl<'a> Planning<'a> {
    /// Finds out which debug checks can be switched on.
    pub fn begin(builder: Builder<'a>) -> Result<Self> {
        let (old, switches) = (Plan::read(builder.workspace)?, Switches::of(&builder));
        let survey = Survey::of(&builder, &switches, &[])?;
        let sources = switches.for_profiling(survey.safe());
        Ok(Self {
            builder,
            switches,
            survey,
            old,
            sources,
        })
    }

    /// Builds the program with all of those on.
    pub fn builder(&self) -> Builder<'_> {
        self.builder.with(&self.sources).aside(ALL_ON)
    }

    /// Proves what pays, writes the plan, and returns the run's report with each check's mode.
    /// Without an overhead, that of the old plan holds.
    pub fn finish(&self, run: &Run, overhead: Option<f64>, limits: Limits) -> Result<Report> {
        let overhead =
            (overhead.or(self.old.as_ref().map(|it| it.overhead))).unwrap_or(DEFAULT_OVERHEAD);
        let mut ledger = self.ledger(run);
        let unaided = ledger.settings(&ledger.allot(overhead));
        let is_too_costly = |check: &Check| {
            let setting = self
                .switches
                .governing(check.id)
                .and_then(|it| unaided.get(&it));
            matches!(setting, Some(Setting::Sampled(_) | Setting::Off))
        };
        let old = self.old.iter().flat_map(|it| it.build.decisions.clone());
        let mut proofs = PruneFile::default();
        proofs.builds.push(self.build(old.collect()));
        let dismissal =
            |check: &Check| (!is_too_costly(check)).then_some("the plan needs no proof of it");
        let (mut report, revision) =
            schedule::propose(self.builder(), run, limits, &proofs, &dismissal);
        revision.apply(&mut proofs, self.builder.request);

        // Those proofs took all the checks to be on. Giving one up can cost another its footing.
        let mut unproved = BTreeSet::new();
        let (settings, skips) = loop {
            self.credit(&mut ledger, &report, &unproved);
            let settings = ledger.settings(&self.steady(&ledger, overhead));
            let (skips, lost) =
                verify_proofs(&self.builder, &self.switches, &settings, &proofs, &[])?;
            if lost.is_empty() {
                break (settings, BTreeSet::from_iter(skips));
            }
            let is_lost = |check| {
                self.switches
                    .governing(check)
                    .is_some_and(|it| lost.contains(&it))
            };
            (proofs.builds.iter_mut())
                .for_each(|build| build.decisions.retain(|it| !is_lost(it.decision.check)));
            unproved.extend(lost);
        };
        proofs.normalize();
        let mut decisions = Vec::from_iter(proofs.decisions().cloned());
        decisions.retain(|it| skips.contains(&it.decision.skip()));
        let checks = self.entries(&settings);
        let mut plan = Plan {
            format: Plan::FORMAT,
            overhead,
            build: self.build(decisions),
            checks,
        };
        plan.write(self.builder.workspace)?;

        let chosen = Vec::from_iter(ledger.checks.iter().map(|it| settings[it]));
        let curve = [0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 25.0, 100.0]
            .into_iter()
            .filter(|it| *it != overhead);
        let curve = curve.map(|limit| ledger.point(limit, &ledger.allot(limit)));
        outcome::add_to(
            &mut report,
            &self.switches,
            &plan,
            ledger.point(overhead, &chosen),
            curve.collect(),
        );
        Ok(report)
    }

    fn ledger(&self, run: &Run) -> Ledger {
        let Demands {
            by_switch,
            release_ns,
        } = Demands::of(&self.switches, &run.profile);
        let is_safe = |it: &&Check| self.survey.verdicts.get(&it.id) == Some(&None);
        let demand = |check: &Check| Demand {
            is_near_unsafe: check.near_unsafe,
            operations: self.survey.operations.get(&check.id).copied().unwrap_or(0),
            fixed: (self.builder.workspace.settings.keeps(check)).then_some(Setting::On),
            ..by_switch.get(&check.id).copied().unwrap_or_default()
        };
        let (checks, demands) = self
            .switches
            .all()
            .filter(is_safe)
            .map(|it| (it.id, demand(it)))
            .unzip();
        Ledger {
            checks,
            demands,
            release_ns,
        }
    }

    /// Takes what the proofs save off the demands.
    fn credit(&self, ledger: &mut Ledger, report: &Report, unproved: &BTreeSet<CheckId>) {
        let proved = report.checks.iter().filter(|it| !it.decisions.is_empty());
        let proved: BTreeMap<_, _> = proved.map(|it| (it.source.id, it)).collect();
        for (id, demand) in ledger.checks.iter().zip(&mut ledger.demands) {
            demand.proved_share = match proved.get(id).filter(|_| !unproved.contains(id)) {
                Some(it) if it.decisions.iter().any(|it| it.decision.skip().is_total()) => 1.0,
                Some(it) => it.cost.saved_ns as f64 / it.cost.total_ns.max(1) as f64,
                None => 0.0,
            };
        }
    }

    /// The settings of the old plan, with the new checks fitted in, unless it is clearly worse.
    fn steady(&self, ledger: &Ledger, overhead: f64) -> Vec<Setting> {
        let old = self.old.as_ref().map(Plan::entries).unwrap_or_default();
        let keeping = |is_kept: &dyn Fn(&Demand, Setting) -> bool| {
            let mut demands = ledger.demands.clone();
            for (id, demand) in ledger.checks.iter().zip(&mut demands) {
                let entry = old
                    .get(id)
                    .filter(|it| it.unsafe_because.is_none() && is_kept(demand, it.setting));
                demand.fixed = demand.fixed.or(entry.map(|it| it.setting));
            }
            allot::allot(&demands, ledger.budget_ns(overhead))
        };
        // What another workload has measured is better than nothing.
        let fresh = keeping(&|demand, _| demand.evaluations == 0.0);
        let kept = keeping(&|demand, setting| {
            let is_news = setting == Setting::Limited || demand.proved_share >= 1.0;
            demand.evaluations == 0.0 || !is_news
        });
        let [fresh_ns, kept_ns] = [&fresh, &kept].map(|it| allot::cost(&ledger.demands, it));
        let is_same_limit = self.old.as_ref().is_some_and(|it| it.overhead == overhead);
        let fits = kept_ns <= NOISE * fresh_ns.max(ledger.budget_ns(overhead))
            && fresh_ns <= NOISE * NOISE * kept_ns;
        if is_same_limit && fits { kept } else { fresh }
    }

    /// The checks of this build, and those of the old plan that only other builds have.
    fn entries(&self, settings: &Settings) -> Vec<PlannedCheck> {
        let inventory = self.switches.inventory();
        let locked = self
            .builder
            .workspace
            .locked_packages()
            .into_iter()
            .flatten();
        let locked = Vec::from_iter(locked.map(|(name, version)| format!("{name}@{version}/")));
        let entry = |check: &Check| {
            let objection = self.survey.verdicts.get(&check.id)?;
            let setting = settings.get(&check.id).copied().unwrap_or(Setting::Off);
            Some(PlannedCheck::new(check, setting, objection.clone()))
        };
        let read = BTreeSet::from_iter(inventory.files().map(|(file, _)| file));
        let is_elsewhere = |it: &&PlannedCheck| {
            let is_unread = || {
                !read.contains(it.file.as_str())
                    && locked.iter().any(|folder| it.file.starts_with(folder))
            };
            !self.survey.verdicts.contains_key(&it.check)
                && (self.switches.contains(it.check) || is_unread())
        };
        let elsewhere = self
            .old
            .iter()
            .flat_map(|it| &it.checks)
            .filter(is_elsewhere);
        self.switches
            .all()
            .filter_map(entry)
            .chain(elsewhere.cloned())
            .collect()
    }

    fn build(&self, decisions: Vec<StoredDecision>) -> PrunedBuild {
        let request = self.builder.request;
        PrunedBuild {
            command: request.command,
            configuration: request.configuration.clone(),
            targets: request.targets.clone(),
            decisions,
        }
    }
}

impl Ledger {
    fn budget_ns(&self, overhead: f64) -> f64 {
        self.release_ns * overhead / 100.0
    }

    fn allot(&self, overhead: f64) -> Vec<Setting> {
        allot::allot(&self.demands, self.budget_ns(overhead))
    }

    fn settings(&self, settings: &[Setting]) -> Settings {
        self.checks
            .iter()
            .copied()
            .zip(settings.iter().copied())
            .collect()
    }

    /// What some settings do with the checks that the run reached.
    fn point(&self, limit: f64, settings: &[Setting]) -> OverheadPoint {
        let reached = (self.demands.iter().zip(settings)).filter(|it| it.0.evaluations > 0.0);
        let [on, sampled, off] = tally(reached.map(|it| it.1));
        OverheadPoint {
            limit,
            overhead: 100.0 * allot::cost(&self.demands, settings) / self.release_ns.max(1.0),
            on,
            sampled,
            off,
        }
    }
}
