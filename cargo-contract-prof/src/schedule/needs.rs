//! A run reads every crate that has a check worth trying, and a build only those with a decision.
//! A proof that fails without the others records that it needs them.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::build::Builder;
use crate::build::analysis::Scope;
use crate::formats::prune::PruneFile;
use crate::solve::claim::{Claim, files_to_read};
use crate::solve::pruning::Pruning;
use crate::solve::status::Status;

/// Verifies the stored decisions as a build would, if that reads other crates than the run has.
pub fn record(builder: &Builder, searched: &Scope) -> Result<()> {
    let file = PruneFile::read(builder.workspace)?;
    let (inventory, claims) = (&builder.sources.inventory, Claim::all(builder, &file));
    let decided = Scope::of(files_to_read(inventory, &claims));
    if decided
        .crates(builder)
        .is_superset(&searched.crates(builder))
    {
        return Ok(());
    }
    let (_, reviewed) = Pruning::of(builder, &claims, &[])?;
    let failing =
        (reviewed.iter()).filter(|it| it.is_home && matches!(it.status, Status::Fails(_)));
    let failing: BTreeSet<_> = failing.map(|it| it.stored.decision.clone()).collect();
    let packages = |scope: &Scope| -> BTreeSet<String> {
        let checks = (inventory.checks()).filter(|it| scope.files.contains(&it.position.file));
        checks.map(|it| it.package.name.clone()).collect()
    };
    let others = &packages(searched) - &packages(&decided);
    if !failing.is_empty() {
        PruneFile::update(builder.workspace, |file| {
            let at_home = (file.builds.iter_mut()).filter(|it| builder.request.is_home_of(it));
            let stored = at_home.flat_map(|it| &mut it.decisions);
            for stored in stored.filter(|it| failing.contains(&it.decision)) {
                stored.needs.extend(others.iter().cloned());
            }
        })?;
    }
    Ok(())
}
