//! From a profile to verdicts: decides where the solver pays, and keeps the prune file up to date.

mod savings;
mod search;
pub mod vacuity;
mod verdicts;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use contract_prof_instrument::{Check, CheckKind};
use contract_prof_prover::{Decision, Goal};

use crate::build::Builder;
use crate::formats::prune::PruneFile;
use crate::formats::report::{CheckReport, Report, TimelineSpan, Track};
use crate::prune_store::Revision;
use crate::runs::Run;
use crate::solve::analysis::Analysis;
use crate::solve::decisions::Decisions;
use crate::solve::prover::{CachedProver, with_prover};
use crate::solve::pruning;
use crate::solve::status::{Standing, needed_files, protection};
use crate::ui;
use crate::workspace::Workspace;
use crate::workspace::sources::Sources;
pub use savings::Limits;
use search::Schedule;
use verdicts::{Absence, Evidence};

/// The deciding of one run.
struct Session<'a> {
    builder: Builder<'a>,
    run: &'a Run,
    limits: Limits,
    file: PruneFile,
    /// The checks in the files that were built.
    checks: Vec<&'a Check>,
}

/// Proves what pays, updates the prune file, and returns the run's report. The caller holds the
/// workspace's lock.
pub fn decide(
    workspace: &Workspace,
    sources: &Sources,
    run: &Run,
    limits: Limits,
) -> Result<Report> {
    let is_built = |check: &&Check| run.build.files.contains(&check.position.file);
    let session = Session {
        builder: Builder::new(workspace, sources, &run.build.request),
        file: PruneFile::read(workspace)?,
        checks: sources.inventory.checks().filter(is_built).collect(),
        run,
        limits,
    };
    let (report, mut revision) = match session.needs_solver().then(|| session.solve()) {
        Some(Ok(solved)) => solved,
        Some(Err(error)) => {
            let why = format!("{error:#}");
            ui::warn(format_args!("nothing can be proved: {why}"));
            session.without_solver(Absence::Failed(&why))
        }
        None => session.without_solver(Absence::NotWorthIt),
    };
    for stored in session.file.decisions() {
        if let Err(why) = needed_files(workspace, &sources.inventory, &stored.decision.skip) {
            ui::note(pruning::stays(&sources.inventory, stored, &why));
            revision.void.insert(stored.decision.clone());
        }
    }
    if !(session.checks.is_empty() && revision.void.is_empty()) {
        revision.apply(&session.builder, &report)?;
    }
    Ok(report)
}

impl Session<'_> {
    fn candidates(&self) -> impl Iterator<Item = &Check> {
        let checks = self.checks.iter().copied();
        checks.filter(|check| protection(self.builder.workspace, check).is_none())
    }

    /// Whether a stored decision needs verifying, or the checks cost more than MIR would.
    fn needs_solver(&self) -> bool {
        let (workspace, inventory) = (self.builder.workspace, &self.builder.sources.inventory);
        let is_built = |file: &str| self.run.build.files.contains(file);
        let has_decisions = self.file.decisions().any(|stored| {
            needed_files(workspace, inventory, &stored.decision.skip)
                .is_ok_and(|files| files.into_iter().all(is_built))
        });
        let times = self
            .candidates()
            .map(|check| savings::run_ns(&self.run.profile, check.id));
        let bytes = inventory
            .files()
            .filter(|(file, _)| is_built(file))
            .map(|(_, text)| text.len());
        !self.limits.budget.is_zero()
            && (has_decisions || self.limits.pay_for_mir(times, bytes.sum()))
    }

    fn without_solver(&self, absence: Absence) -> (Report, Revision) {
        (
            self.report(Err(absence), &Decisions::default()),
            Revision::default(),
        )
    }

    fn solve(&self) -> Result<(Report, Revision)> {
        let started = Instant::now();
        let checks = ui::count(self.candidates().count(), "check");
        ui::status(
            "Proving",
            format_args!(
                "{checks} where it pays, for at most {:?}",
                self.limits.budget
            ),
        );
        let analysis = Analysis::run(&self.builder, &self.run.build.extra)?;
        let dumping = started.elapsed();
        with_prover(&self.builder, &analysis, |solver| {
            let reviewed = pruning::review(&self.builder, solver, &self.file);
            let mut decisions = pruning::holding(&reviewed);
            let schedule = Schedule::new(solver, &self.run.profile, self.limits, started);
            // A capture can go only once the checks that read it have.
            for captures in [false, true] {
                let open: Vec<_> = (self.candidates())
                    .filter(|it| (it.kind == CheckKind::Capture) == captures)
                    .filter(|it| !analysis.unseen.contains_key(&it.position.file))
                    .map(|check| check.id)
                    .filter(|&id| !decisions.drop_whole(id) && decisions.leave_unread(solver, id))
                    .collect();
                schedule.run(open.iter().copied(), self.builder.workspace.flags.threads());
                for check in open {
                    let sites = solver
                        .recall_callers(check)
                        .into_iter()
                        .filter_map(|it| it.site);
                    let goals = [Goal::Check(check)]
                        .into_iter()
                        .chain(sites.map(|site| Goal::Site(check, site)));
                    for progress in goals.filter_map(|goal| solver.recall(goal)) {
                        progress
                            .decisions()
                            .iter()
                            .for_each(|it| decisions.add(it.clone()));
                    }
                }
            }
            self.look_for_inactive(solver);
            let mut report = self.report(Ok(solver), &decisions);
            vacuity::add_proved(&mut report, solver, self.limits, started.elapsed());
            report.analysis_ns = nanoseconds(dumping + solver.reading_time().unwrap_or_default());
            report.timeline.extend(schedule.into_timeline());
            (report, self.revision(&reviewed, &decisions))
        })
    }

    /// Tells checks that are compiled out from those that the run missed. Nothing pays for this, so
    /// it gets a moment only, and only once MIR has been read for another reason.
    fn look_for_inactive(&self, solver: &CachedProver) {
        const MOMENT: Duration = Duration::from_millis(250);
        let deadline = Instant::now() + MOMENT;
        let unreached = self
            .candidates()
            .filter(|it| !self.run.profile.checks.contains_key(&it.id));
        for check in
            unreached.take_while(|_| solver.reading_time().is_some() && Instant::now() < deadline)
        {
            solver.is_inactive_by(check.id, deadline);
        }
    }

    /// This build's own decisions give way to those that hold now.
    fn revision(&self, reviewed: &[pruning::Reviewed], decisions: &Decisions) -> Revision {
        let holding: BTreeSet<Decision> = decisions.iter().cloned().collect();
        let mut outdated = BTreeSet::new();
        for own in reviewed.iter().filter(|it| it.is_home) {
            match &own.standing {
                Standing::Stale(why) => ui::note(pruning::stays(
                    &self.builder.sources.inventory,
                    own.stored,
                    why,
                )),
                Standing::Holds if !holding.contains(&own.stored.decision) => {}
                _ => continue,
            }
            outdated.insert(own.stored.decision.clone());
        }
        Revision {
            holding,
            outdated,
            void: BTreeSet::new(),
        }
    }

    fn report(&self, solver: Result<&CachedProver, Absence>, decisions: &Decisions) -> Report {
        let (run, profile) = (self.run, &self.run.profile);
        let evidence = Evidence {
            workspace: self.builder.workspace,
            run,
            limits: self.limits,
            solver,
            decisions,
        };
        let mut checks: Vec<CheckReport> =
            self.checks.iter().map(|it| evidence.report(it)).collect();
        checks.sort_by(|a, b| {
            let weight = |it: &CheckReport| Reverse((it.cost.total_ns, it.cost.evaluations));
            (weight(a), &a.source.position).cmp(&(weight(b), &b.source.position))
        });
        // The probes that count idle quantifiers stand for no check.
        let is_of_check = |id| self.builder.sources.inventory.check(id).is_some();
        let spans = profile.spans.iter().filter(|span| is_of_check(span.check));
        let spans = spans.map(|span| TimelineSpan {
            track: Track::Program {
                process: span.process,
                thread: span.thread,
            },
            check: span.check,
            start_ns: span.start_ns,
            duration_ns: span.duration_ns,
        });
        Report {
            format: Report::FORMAT,
            command: run.build.request.describe(),
            configuration: run.build.request.configuration.clone(),
            run_ns: profile.cpu_ns,
            resolution_ns: profile.resolution_ns,
            horizon: self.limits.horizon,
            budget_ns: nanoseconds(self.limits.budget),
            analysis_ns: 0,
            checks,
            notes: profile.notes.clone(),
            timeline: spans.collect(),
        }
    }
}

fn nanoseconds(time: Duration) -> u64 {
    u64::try_from(time.as_nanos()).unwrap_or(u64::MAX)
}
