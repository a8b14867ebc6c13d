//! What one run changes in the prune file.

use std::collections::{BTreeMap, BTreeSet};

use contract_prof_instrument::{Inventory, SiteId};

use crate::formats::decision::Decision;
use crate::formats::prune::{PruneFile, PrunedBuild, StoredCall, StoredDecision, StoredFact};
use crate::formats::report::Fact;
use crate::solve::proofs::{Proof, Proofs};
use crate::solve::status::{Reviewed, Status};
use crate::workspace::request::Request;
use crate::{ui, view};

/// What a run has shown. A decision of which it has shown nothing stays as it is.
#[derive(Debug, Default)]
pub struct Revision {
    /// For the run's own build.
    added: Vec<StoredDecision>,
    /// Made for the run's build, and since failed or bettered.
    outdated: BTreeSet<Decision>,
    /// What takes a decision's place in every build: nothing if it is void, and itself as it reads
    /// today if it holds.
    successors: BTreeMap<Decision, Vec<StoredDecision>>,
}

impl Revision {
    /// From the statuses of the stored decisions, and all that is proved now. Of the proofs that
    /// are new to the run's build, only the wanted ones are added.
    pub fn new(
        inventory: &Inventory,
        reviewed: &[Reviewed],
        proofs: &Proofs,
        is_wanted: impl Fn(&Proof) -> bool,
    ) -> Revision {
        let describe = |proof| describe(proof, inventory);
        let is_best = |proof: &&Proof| {
            let rivals = proofs.of(proof.skip().check);
            rivals.iter().any(|it| it.decision == proof.decision)
        };
        let mut revision = Revision::default();
        for each in reviewed {
            let decision = each.stored.decision.clone();
            let is_lost = match &each.status {
                Status::Void(_) => revision.successors.insert(decision, Vec::new()).is_none(),
                Status::Fails(_) => each.is_home && revision.outdated.insert(decision),
                Status::Holds(own) if each.is_home && !own.iter().any(|it| is_best(&it)) => {
                    revision.outdated.insert(decision);
                    // What bettered it must not be lost for want of being wanted.
                    let better = own.iter().flat_map(|it| proofs.of(it.skip().check));
                    revision.added.extend(better.filter_map(describe));
                    false
                }
                Status::Holds(own) => {
                    let own = own.iter().filter(|it| !each.is_home || is_best(it));
                    let successors = own.filter_map(describe).map(|it| StoredDecision {
                        needs: each.stored.needs.clone(),
                        ..it
                    });
                    let successors = successors.collect();
                    revision.successors.entry(decision).or_insert(successors);
                    false
                }
                Status::NotBuilt | Status::Undetermined(_) => false,
            };
            if let Some(complaint) = each.complaint(inventory).filter(|_| is_lost) {
                ui::note(complaint);
            }
        }
        let wanted = proofs.iter().filter(|it| is_wanted(it));
        revision.added.extend(wanted.filter_map(describe));
        revision
    }

    /// Carries it out on the file as it is now, which another command may have changed meanwhile.
    pub fn apply(self, file: &mut PruneFile, request: &Request) {
        let mut at_home = BTreeSet::new();
        for build in &mut file.builds {
            let is_home = request.is_home_of(build);
            let mut old = std::mem::take(&mut build.decisions);
            old.retain(|it| !(is_home && self.outdated.contains(&it.decision)));
            for stored in old {
                match self.successors.get(&stored.decision) {
                    Some(successors) => build.decisions.extend_from_slice(successors),
                    None => build.decisions.push(stored),
                }
            }
            if is_home {
                at_home.extend(build.decisions.iter().map(|it| it.decision.clone()));
            }
        }
        let mut new = self.added;
        new.retain(|it| !at_home.contains(&it.decision));
        if !new.is_empty() {
            let build = part_for(file, request);
            build.targets.extend(request.targets.iter().cloned());
            build.decisions.extend(new);
        }
    }
}

/// Cargo's default targets cannot be named by flags, so they get a part of their own.
fn part_for<'a>(file: &'a mut PruneFile, request: &Request) -> &'a mut PrunedBuild {
    let found = file.builds.iter().position(|it| {
        (it.command, &it.configuration) == (request.command, &request.configuration)
            && it.targets.is_empty() == request.targets.is_empty()
    });
    match found {
        Some(index) => &mut file.builds[index],
        None => file.builds.push_mut(PrunedBuild {
            command: request.command,
            configuration: request.configuration.clone(),
            targets: BTreeSet::new(),
            decisions: Vec::new(),
        }),
    }
}

fn describe(proof: &Proof, inventory: &Inventory) -> Option<StoredDecision> {
    let check = inventory.check(proof.skip().check)?;
    let call = |&id: &SiteId| {
        inventory.site(id).map(|site| StoredCall {
            file: site.position.file.clone(),
            caller: site.function.clone(),
        })
    };
    let facts = view::facts(inventory, check.id, proof.grounds());
    let without_line = |Fact { text, position }| StoredFact {
        file: position.map(|it| it.file),
        text,
    };
    Some(StoredDecision {
        package: Some(check.package.name.clone()),
        version: check.package.version.clone(),
        file: check.position.file.clone(),
        function: check.function.clone(),
        kind: check.kind,
        condition: check.condition.clone(),
        decision: Decision::from(&proof.decision),
        calls: proof.skip().route.iter().map(call).collect::<Option<_>>()?,
        facts: facts.into_iter().map(without_line).collect(),
        needs: BTreeSet::new(),
    })
}
