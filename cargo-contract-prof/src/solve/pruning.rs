//! From the prune file to the skips that one build may carry out.

use anyhow::Result;
use contract_prof_instrument::{Inventory, Skip};

use super::analysis::Analysis;
use super::decisions::{Decisions, skips};
use super::prover::{CachedProver, with_prover};
use super::status::{Standing, needed_files, standings};
use crate::build::messages::MessageFormat;
use crate::build::stage::Approvals;
use crate::build::{Builder, Built, Variant};
use crate::formats::prune::{PruneFile, StoredDecision};
use crate::ui;

/// A stored decision, and what it is worth in one build.
#[derive(Debug)]
pub struct Reviewed<'a> {
    /// The decision.
    pub stored: &'a StoredDecision,
    /// Whether it was made for this build.
    pub is_home: bool,
    /// Whether it holds.
    pub standing: Standing,
}

/// Verifies every decision, whichever build it was made for. This build's own come first.
pub fn review<'a>(
    builder: &Builder,
    solver: &CachedProver,
    file: &'a PruneFile,
) -> Vec<Reviewed<'a>> {
    let mut all: Vec<(bool, &StoredDecision)> = (file.builds.iter())
        .flat_map(|build| {
            let is_home = builder.request.is_home_of(build);
            build.decisions.iter().map(move |stored| (is_home, stored))
        })
        .collect();
    all.sort_by_key(|&(is_home, _)| !is_home);
    let decisions: Vec<_> = all.iter().map(|(_, stored)| &stored.decision).collect();
    let standings = standings(builder.workspace, solver, &decisions);
    let reviewed = |((is_home, stored), standing)| Reviewed {
        stored,
        is_home,
        standing,
    };
    all.into_iter().zip(standings).map(reviewed).collect()
}

/// The decisions that hold.
pub fn holding(reviewed: &[Reviewed]) -> Decisions {
    let holding = reviewed.iter().filter(|it| it.standing == Standing::Holds);
    holding.map(|it| it.stored.decision.clone()).collect()
}

/// What a pruned build leaves out.
#[derive(Debug, Default)]
pub struct Pruning {
    /// Each has been proved for this build.
    pub skips: Vec<Skip>,
    approvals: Approvals,
}

impl Pruning {
    /// Proves the file's decisions again, and warns of those that no longer hold.
    pub fn verify(builder: &Builder, file: &PruneFile, extra: &[String]) -> Result<Pruning> {
        let inventory = &builder.sources.inventory;
        let needs =
            |it: &StoredDecision| needed_files(builder.workspace, inventory, &it.decision.skip);
        if file.decisions().all(|it| needs(it).is_err()) {
            for stored in file.decisions() {
                if let Err(why) = needs(stored) {
                    ui::warn(stays(inventory, stored, &why));
                }
            }
            return Ok(Pruning::default());
        }
        ui::status("Verifying", ui::count(file.decisions().count(), "decision"));
        let analysis = Analysis::run(builder, extra)?;
        let (reviewed, decisions, skips) = with_prover(builder, &analysis, |solver| {
            let reviewed = review(builder, solver, file);
            let decisions = holding(&reviewed);
            let skips = skips(inventory, decisions.iter(), |it| solver.is_inactive(it));
            (reviewed, decisions, skips)
        })?;
        for Reviewed {
            stored,
            is_home,
            standing,
        } in &reviewed
        {
            let has_substitute = !decisions.of(stored.decision.skip.check).is_empty();
            if let Some(why) = standing.fault().filter(|_| *is_home || !has_substitute) {
                ui::warn(stays(inventory, stored, why));
            }
        }
        let approvals = if skips.is_empty() {
            Approvals::default()
        } else {
            analysis.approvals()
        };
        Ok(Pruning { skips, approvals })
    }

    /// Verifies and builds. Without MIR every check stays, and the user's own errors come first.
    pub fn build(
        builder: &Builder,
        extra: &[String],
        formats: &[MessageFormat],
    ) -> Result<(Pruning, Built)> {
        let file = PruneFile::read(builder.workspace)?;
        let (pruning, trouble) = match Pruning::verify(builder, &file, extra) {
            Ok(pruning) => (pruning, None),
            Err(error) => (Pruning::default(), Some(error)),
        };
        let built = builder.build(pruning.variant(), extra, formats)?;
        match trouble {
            Some(error) => ui::warn(format_args!("every check stays: {error:#}")),
            None if file.builds.is_empty() => ui::note(
                "every check stays: nothing has been proved yet; `cargo contract-prof run` or `test` does that",
            ),
            None => ui::status("Pruned", pruning.tally(builder, &built)),
        }
        Ok((pruning, built))
    }

    /// A skip is lost with any file that it changes.
    fn tally(&self, builder: &Builder, built: &Built) -> String {
        let left_alone = built.left_alone(builder);
        let is_lost = |skip: &&Skip| {
            let changed = builder.sources.inventory.files_changed_by(skip);
            changed.into_iter().any(|it| left_alone.contains_key(it))
        };
        let all = ui::count(self.skips.len(), "skip");
        match self.skips.iter().filter(is_lost).count() {
            0 => format!("with {all}"),
            lost => format!("with {} of {all}", self.skips.len() - lost),
        }
    }

    /// The flavour to build.
    pub fn variant(&self) -> Variant<'_> {
        Variant::Pruned(&self.skips, &self.approvals)
    }
}

/// Says that a decision does not hold, and where its check is.
pub fn stays(inventory: &Inventory, stored: &StoredDecision, why: &str) -> String {
    let StoredDecision {
        file,
        function,
        condition,
        ..
    } = stored;
    let check = inventory.check(stored.decision.skip.check);
    let line = check
        .map(|it| format!(":{}", it.position.line))
        .unwrap_or_default();
    format!("{file}{line}: `{condition}` in `{function}` is not pruned as recorded: {why}")
}
