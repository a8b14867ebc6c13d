//! Gives each claim its status.

use std::time::Instant;

use contract_prof_prover::{Decision, Refusal};

use super::claim::{Claim, GONE, Reading, files_of};
use super::proofs::{Proof, STILL_READ, readers};
use super::prover::CachedProver;
use super::status::{Reviewed, Status, holding};
use crate::hindrance::hindrance;
use crate::parallel::queue;

/// The statuses when the prover is not asked. Each claim that would need it gets `otherwise`.
pub fn without_prover<'a>(claims: &[Claim<'a>], otherwise: &Status) -> Vec<Reviewed<'a>> {
    let statuses = claims.iter().map(|claim| match &claim.reading {
        Reading::Settled(status) => status.clone(),
        _ => otherwise.clone(),
    });
    paired(claims, statuses.collect())
}

/// Verifies the claims. None is begun after the deadline.
pub fn by_prover<'a>(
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
