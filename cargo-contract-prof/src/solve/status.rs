//! Whether stored decisions hold in the build at hand.

use contract_prof_instrument::Inventory;

use super::proofs::{Proof, Proofs};
use crate::formats::prune::StoredDecision;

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
