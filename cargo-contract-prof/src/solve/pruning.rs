//! From the prune file to the skips that one build may carry out.

use anyhow::Result;
use contract_prof_instrument::Skip;

use super::claim::{Claim, files_to_read};
use super::proofs::with_inactive_readers;
use super::prover::with_prover;
use super::review;
use super::status::{self, Reviewed, Status};
use crate::build::analysis::{Analysis, Scope};
use crate::build::config::Approvals;
use crate::build::messages::MessageFormat;
use crate::build::{Builder, Built, SourcesChanged, Variant};
use crate::formats::prune::PruneFile;
use crate::ui;

/// What a pruned build leaves out.
#[derive(Debug, Default)]
pub struct Pruning {
    skips: Vec<Skip>,
    approvals: Approvals,
}

impl Pruning {
    /// Proves the file's decisions again, and warns of those that no longer hold.
    pub fn verify(builder: &Builder, file: &PruneFile, extra: &[String]) -> Result<Pruning> {
        let claims = Claim::all(builder, file);
        if claims.iter().any(|it| !it.decisions().is_empty()) {
            ui::status("Verifying", ui::count(claims.len(), "decision"));
        }
        let (pruning, reviewed) = Pruning::of(builder, &claims, extra)?;
        let proofs = status::holding(&reviewed);
        for each in &reviewed {
            let has_substitute = !proofs.of(each.stored.decision.check).is_empty();
            let complaint = each.complaint(&builder.sources.inventory);
            if let Some(complaint) = complaint.filter(|_| each.is_home || !has_substitute) {
                ui::warn(complaint);
            }
        }
        Ok(pruning)
    }

    /// What some claims allow, and the status of each. MIR is fetched only if one needs it.
    pub fn of<'a>(
        builder: &Builder,
        claims: &[Claim<'a>],
        extra: &[String],
    ) -> Result<(Pruning, Vec<Reviewed<'a>>)> {
        if claims.iter().all(|it| it.decisions().is_empty()) {
            let reviewed = review::without_prover(claims, &Status::NotBuilt);
            return Ok((Pruning::default(), reviewed));
        }
        let files = files_to_read(&builder.sources.inventory, claims);
        let analysis = Analysis::run(builder, extra, &Scope::of(files))?;
        with_prover(builder, &analysis, |prover| {
            let reviewed = review::by_prover(prover, claims, None);
            let proofs = status::holding(&reviewed);
            let proved = proofs.iter().map(|it| it.skip().clone()).collect();
            let skips =
                with_inactive_readers(prover.inventory, proved, |it| prover.is_inactive(it));
            let approvals = match skips.is_empty() {
                true => Approvals::default(),
                false => analysis.approvals(),
            };
            (Pruning { skips, approvals }, reviewed)
        })
    }

    /// Each has been proved for this build.
    pub fn skips(&self) -> &[Skip] {
        &self.skips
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
            Err(error) if error.is::<SourcesChanged>() => return Err(error),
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
        self.variant_with(&self.skips)
    }

    /// The same with only some of its skips.
    pub fn variant_with<'a>(&'a self, skips: &'a [Skip]) -> Variant<'a> {
        Variant::Pruned(skips, &self.approvals)
    }
}
