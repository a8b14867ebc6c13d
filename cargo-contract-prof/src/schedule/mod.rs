//! From a profile to verdicts: decides where the solver pays, and keeps the prune file up to date.
//! Nothing here is trusted, since every build verifies what it finds in that file.

mod credit;
mod goals;
mod job;
mod limits;
mod needs;
mod nesting;
mod prospects;
mod search;
pub mod vacuity;
mod verdicts;

use std::time::{Duration, Instant};

use anyhow::Result;
use contract_prof_instrument::{Check, CheckId, CheckKind, Inventory};

use crate::build::Builder;
use crate::build::analysis::{Analysis, Scope};
use crate::build::messages::OutOfTime;
use crate::formats::prune::{Loss, PruneFile};
use crate::formats::report::Report;
use crate::prune_report::Revision;
use crate::runs::Run;
use crate::solve::claim::Claim;
use crate::solve::proofs::{Proof, Proofs};
use crate::solve::prover::{CachedProver, with_prover};
use crate::solve::review;
use crate::solve::status::{self, Reviewed, Status};
use crate::ui;
use crate::workspace::Workspace;
use crate::workspace::sources::Sources;
use goals::Goals;
pub use limits::Limits;
use prospects::{Dismissal, Prospects};
use search::Search;
use verdicts::{Absence, Evidence};

/// The deciding of one run.
struct Session<'a> {
    builder: Builder<'a>,
    run: &'a Run,
    limits: Limits,
    claims: &'a [Claim<'a>],
    prospects: Prospects<'a>,
}

/// Proves what pays, updates the prune file, and returns the run's report. The caller holds the
/// workspace's lock.
pub fn decide(
    workspace: &Workspace,
    sources: &Sources,
    run: &Run,
    limits: Limits,
) -> Result<Report> {
    let builder = Builder::new(workspace, sources, &run.build.request);
    let file = PruneFile::read(workspace)?;
    let claims = Claim::all(&builder, &file);
    let dismissal = |check: &Check| {
        let is_loss = file
            .losses
            .iter()
            .any(|it| is_about(it, check, &sources.inventory));
        is_loss.then_some("`compare` found the program slower without it")
    };
    let session = Session::new(builder, run, limits, &claims, &dismissal);
    let (report, revision) = session.propose();
    if !(report.checks.is_empty() && file.builds.is_empty()) {
        PruneFile::update(workspace, |file| revision.apply(file, builder.request))?;
    }
    // The decisions are stored by now, and the report must not be lost.
    if report.analysis_ns > 0
        && let Err(error) = needs::record(&builder, &session.scope(None))
    {
        ui::warn(format_args!(
            "a build may not be able to verify the decisions: {error:#}"
        ));
    }
    Ok(report)
}

/// A loss follows its check to another file, or to a function of another name.
fn is_about(loss: &Loss, check: &Check, inventory: &Inventory) -> bool {
    let name = |function: &str| function.rsplit("::").next().map(str::to_owned);
    loss.check == check.id
        || inventory.check(loss.check).is_none()
            && loss.condition == check.condition
            && (loss.file == check.position.file || name(&loss.function) == name(&check.function))
}

/// The run's report, and how it would change some stored decisions.
pub fn propose(
    builder: Builder,
    run: &Run,
    limits: Limits,
    file: &PruneFile,
    dismissal: Dismissal,
) -> (Report, Revision) {
    let claims = Claim::all(&builder, file);
    Session::new(builder, run, limits, &claims, dismissal).propose()
}

impl<'a> Session<'a> {
    fn new(
        builder: Builder<'a>,
        run: &'a Run,
        limits: Limits,
        claims: &'a [Claim<'a>],
        dismissal: Dismissal,
    ) -> Self {
        Session {
            prospects: Prospects::new(builder, run, claims, limits, dismissal),
            claims,
            builder,
            run,
            limits,
        }
    }

    fn propose(&self) -> (Report, Revision) {
        if self.limits.budget.is_zero() {
            return self.without_prover(Absence::NoBudget);
        }
        if self.prospects.files.is_empty() {
            return self.without_prover(Absence::NotWorthIt);
        }
        let started = Instant::now();
        let (mut report, revision) = self.with_prover(started).unwrap_or_else(|error| {
            let why = format!("{error:#}");
            ui::warn(format_args!("nothing can be proved: {why}"));
            self.without_prover(match error.is::<OutOfTime>() {
                true => Absence::OutOfTime,
                false => Absence::Failed(&why),
            })
        });
        report.proving_ns = nanoseconds(started.elapsed());
        (report, revision)
    }

    fn scope(&self, deadline: Option<Instant>) -> Scope {
        Scope {
            deadline,
            ..Scope::of(self.prospects.files.iter().map(String::as_str))
        }
    }

    fn without_prover(&self, absence: Absence) -> (Report, Revision) {
        let reviewed = review::without_prover(self.claims, &Status::NotBuilt);
        self.conclude(Err(absence), &reviewed, &Proofs::default())
    }

    fn with_prover(&self, started: Instant) -> Result<(Report, Revision)> {
        let (checks, budget) = (self.prospects.candidates.len(), self.limits.budget);
        let checks = ui::count(checks, "check");
        ui::status(
            "Proving",
            format_args!("{checks} where it pays, for at most {budget:?}"),
        );
        let scope = self.scope(Some(started + budget));
        let analysis = Analysis::run(&self.builder, &self.run.build.extra, &scope)?;
        let dumping = started.elapsed();
        with_prover(&self.builder, &analysis, |prover| {
            let reviewed = review::by_prover(prover, self.claims, Some(started + budget));
            let mut proofs = status::holding(&reviewed);
            let goals = Goals { prover };
            let search = Search::new(goals, &self.prospects, self.limits, started);
            // A capture can go only once the checks that read it have.
            for captures in [false, true] {
                let open = (self.prospects.candidates.iter())
                    .filter(|it| (it.kind == CheckKind::Capture) == captures)
                    .filter(|it| !analysis.unseen.contains_key(&it.position.file))
                    .map(|check| check.id)
                    .filter(|&id| !self.is_gone(&proofs, id) && !prover.is_still_read(id, &proofs));
                let found = search.run(open).into_iter();
                (found.filter(|it| self.is_worth_recording(it))).for_each(|it| proofs.add(it));
            }
            self.look_for_inactive(prover);
            let (mut report, revision) = self.conclude(Ok(goals), &reviewed, &proofs);
            vacuity::add_proved(&mut report, prover, self.limits, started.elapsed());
            report.analysis_ns = nanoseconds(dumping + prover.reading_time().unwrap_or_default());
            report.timeline.extend(search.into_timeline());
            (report, revision)
        })
    }

    fn is_gone(&self, proofs: &Proofs, check: CheckId) -> bool {
        let passages = self.prospects.nesting.passages_round(check);
        passages.chain([check]).any(|it| proofs.drop_whole(it))
    }

    fn is_worth_recording(&self, proof: &Proof) -> bool {
        let inventory = &self.builder.sources.inventory;
        credit::is_worth_recording(
            inventory,
            &self.prospects.at_stake,
            self.limits,
            proof.skip(),
        )
    }

    /// Tells checks that are compiled out from those that the run missed. Nothing pays for this, so
    /// it gets a moment only, and only once MIR has been read for another reason.
    fn look_for_inactive(&self, prover: &CachedProver) {
        const MOMENT: Duration = Duration::from_millis(250);
        let deadline = Instant::now() + MOMENT;
        let has_time = |_: &_| prover.reading_time().is_some() && Instant::now() < deadline;
        let unreached = (self.prospects.candidates.iter().map(|it| it.id))
            .filter(|id| !self.run.profile.checks.contains_key(id))
            .filter(|id| !self.prospects.switched_off.contains(id));
        for check in unreached.take_while(has_time) {
            prover.is_inactive_by(check, deadline);
        }
    }

    fn conclude(
        &self,
        goals: Result<Goals, Absence>,
        reviewed: &[Reviewed],
        proofs: &Proofs,
    ) -> (Report, Revision) {
        let inventory = &self.builder.sources.inventory;
        let evidence = Evidence {
            workspace: self.builder.workspace,
            run: self.run,
            limits: self.limits,
            prospects: &self.prospects,
            inventory,
            goals,
            proofs,
        };
        let revision = Revision::new(inventory, reviewed, proofs, |it| {
            self.is_worth_recording(it)
        });
        (evidence.report(), revision)
    }
}

fn nanoseconds(time: Duration) -> u64 {
    u64::try_from(time.as_nanos()).unwrap_or(u64::MAX)
}
