//! Whether stored decisions hold in the build at hand.

use std::time::Instant;

use contract_prof_instrument::Inventory;
use contract_prof_prover::{Decision, Refusal};

use super::claim::{Claim, GONE, Reading, files_of};
use super::proofs::{Proof, Proofs, STILL_READ, readers};
use super::prover::CachedProver;
use crate::formats::prune::StoredDecision;
use crate::parallel::queue;
use crate::view::hindrance;

/// What a stored decision is worth in one build. Only `Void` and `Fails` can take it out of the
/// prune file.
#[derive(Clone, Debug)]
pub enum Status {
    /// It has been proved again. If its code has moved, there is a proof for each new place.
    Holds(Vec<Proof>),
    /// Its check, or a call that it needs, is not compiled in this build.
    NotBuilt,
    /// It is shown to hold in no build, for this reason.
    Void(String),
    /// It is shown not to hold in this build, for this reason.
    Fails(String),
    /// Something could not be read, built or finished, so nothing is shown.
    Undetermined(String),
}

impl Status {
    /// Why a check that was meant to be skipped stays.
    pub fn fault(&self) -> Option<&str> {
        match self {
            Status::Holds(_) | Status::NotBuilt => None,
            Status::Void(why) | Status::Fails(why) | Status::Undetermined(why) => Some(why),
        }
    }

    /// What has been proved.
    pub fn proofs(&self) -> &[Proof] {
        match self {
            Status::Holds(proofs) => proofs,
            _ => &[],
        }
    }
}

/// A stored decision with its status.
#[derive(Debug)]
pub struct Reviewed<'a> {
    /// The decision.
    pub stored: &'a StoredDecision,
    /// Whether it was made for this build.
    pub is_home: bool,
    /// Whether it holds.
    pub status: Status,
}

impl Reviewed<'_> {
    /// Whether it holds somewhere else than the prune file says.
    pub fn has_moved(&self) -> bool {
        let skip = self.stored.decision.skip();
        self.status.proofs().iter().any(|it| *it.skip() != skip)
    }

    /// The line of its check, if that is still there.
    pub fn line(&self, inventory: &Inventory) -> Option<u32> {
        let check = inventory.check(self.stored.decision.check);
        check.map(|it| it.position.line)
    }

    /// Says that it is not carried out, and why.
    pub fn complaint(&self, inventory: &Inventory) -> Option<String> {
        let StoredDecision {
            file,
            function,
            condition,
            ..
        } = self.stored;
        let line = self.line(inventory).map(|line| format!(":{line}"));
        let what = match self.status {
            Status::Undetermined(_) => "could not be verified",
            _ => "is not pruned as recorded",
        };
        Some(format!(
            "{file}{}: `{condition}` in `{function}` {what}: {}",
            line.unwrap_or_default(),
            self.status.fault()?
        ))
    }
}

/// The proofs of the decisions that hold.
pub fn holding(reviewed: &[Reviewed]) -> Proofs {
    let proofs = reviewed.iter().flat_map(|it| it.status.proofs());
    proofs.cloned().collect()
}

/// The statuses when the prover is not asked. Each claim that would need it gets `otherwise`.
pub fn without_prover<'a>(claims: &[Claim<'a>], otherwise: &Status) -> Vec<Reviewed<'a>> {
    let statuses = claims.iter().map(|claim| match &claim.reading {
        Reading::Settled(status) => status.clone(),
        _ => otherwise.clone(),
    });
    paired(claims, statuses.collect())
}

/// Verifies the claims. None is begun after the deadline.
pub fn review<'a>(
    prover: &CachedProver,
    claims: &[Claim<'a>],
    deadline: Option<Instant>,
) -> Vec<Reviewed<'a>> {
    let statuses = queue::map("Verifying", claims, |claim| match &claim.reading {
        Reading::Settled(status) => status.clone(),
        Reading::AsStored(decision) => status(prover, decision, deadline),
        Reading::Moved(guesses) => best(
            guesses
                .iter()
                .map(|it| status(prover, it, deadline))
                .collect(),
        ),
    });
    let mut reviewed = paired(claims, statuses);
    withhold_read_captures(prover, &mut reviewed);
    reviewed
}

fn paired<'a>(claims: &[Claim<'a>], statuses: Vec<Status>) -> Vec<Reviewed<'a>> {
    let pair = |(claim, status): (&Claim<'a>, Status)| Reviewed {
        stored: claim.stored,
        is_home: claim.is_home,
        status,
    };
    claims.iter().zip(statuses).map(pair).collect()
}

fn status(prover: &CachedProver, decision: &Decision, deadline: Option<Instant>) -> Status {
    let (skip, analysis) = (&decision.skip, prover.analysis);
    let files = files_of(prover.inventory, skip);
    if !files.iter().all(|&file| analysis.files.contains(file)) {
        return Status::NotBuilt;
    }
    if let Some(why) = prover.blind_spot(skip) {
        return Status::Undetermined(why.clone());
    }
    let worded = |why| hindrance(&why, prover.inventory);
    match prover.verify(decision, deadline) {
        Ok(proof) => Status::Holds(vec![proof]),
        Err(Refusal::NotCompiled) => Status::NotBuilt,
        Err(Refusal::CouldNotTell(why)) => Status::Undetermined(worded(why)),
        Err(Refusal::DoesNotHold(_)) if prover.is_inactive(skip.check) => Status::NotBuilt,
        // The proof may need code that the prover was not shown, in any crate.
        Err(Refusal::DoesNotHold(why)) => match &analysis.mishap {
            Some(cause) => {
                Status::Undetermined(format!("{}, perhaps because {cause}", worded(why)))
            }
            None => Status::Fails(worded(why)),
        },
    }
}

/// Of the guesses at a decision that has moved. It is lost only if every one of them fails.
fn best(statuses: Vec<Status>) -> Status {
    let proofs: Vec<Proof> = statuses.iter().flat_map(Status::proofs).cloned().collect();
    if !proofs.is_empty() {
        return Status::Holds(proofs);
    }
    let mut open = statuses.into_iter();
    (open.find(|it| !matches!(it, Status::Fails(_)))).unwrap_or(Status::Fails(GONE.to_owned()))
}

/// A capture can go only with all that read it.
fn withhold_read_captures(prover: &CachedProver, reviewed: &mut [Reviewed]) {
    let holding = holding(reviewed);
    let undetermined: Vec<_> = (reviewed.iter())
        .filter(|it| matches!(it.status, Status::Undetermined(_)))
        .map(|it| it.stored.decision.check)
        .collect();
    for Reviewed { status, .. } in reviewed {
        let mut checks = status.proofs().iter().map(|it| it.skip().check);
        if let Some(capture) = checks.find(|&it| prover.is_still_read(it, &holding)) {
            *status = match readers(prover.inventory, capture).any(|it| undetermined.contains(&it))
            {
                true => Status::Undetermined(STILL_READ.to_owned()),
                false => Status::Fails(STILL_READ.to_owned()),
            };
        }
    }
}
