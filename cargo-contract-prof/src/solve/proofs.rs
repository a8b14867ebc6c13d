//! The decisions that hold in one build.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use contract_prof_instrument::{CheckId, CheckKind, Inventory, Skip, When};
use contract_prof_prover::{Decision, Ground, Verified};
use serde::{Deserialize, Serialize};

/// A decision that has been verified for the build at hand.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Proof {
    /// The decision.
    pub decision: Decision,
    /// The processor time that verifying it took.
    pub spent: Duration,
    verified: Verified,
}

impl Proof {
    /// Only the engine can make the second.
    pub fn new(decision: Decision, verified: Verified, spent: Duration) -> Proof {
        Proof {
            decision,
            spent,
            verified,
        }
    }

    /// What it allows the build to leave out.
    pub fn skip(&self) -> &Skip {
        self.verified.skip()
    }

    /// What it rests on, for people.
    pub fn grounds(&self) -> &[Ground] {
        self.verified.grounds()
    }
}

/// Proofs by check, none of which is made pointless by another.
#[derive(Debug, Default)]
pub struct Proofs(BTreeMap<CheckId, Vec<Proof>>);

impl Proofs {
    /// Adds one, unless it adds nothing. Of two guards for the same calls, the earlier stays.
    pub fn add(&mut self, new: Proof) {
        let kept = self.0.entry(new.skip().check).or_default();
        if !kept.iter().any(|old| covers(old.skip(), new.skip())) {
            kept.retain(|old| !covers(new.skip(), old.skip()));
            kept.push(new);
        }
    }

    /// Those for one check.
    pub fn of(&self, check: CheckId) -> &[Proof] {
        self.0.get(&check).map_or(&[], Vec::as_slice)
    }

    /// All of them.
    pub fn iter(&self) -> impl Iterator<Item = &Proof> {
        self.0.values().flatten()
    }

    /// Whether they leave out all that a skip would.
    pub fn cover(&self, skip: &Skip) -> bool {
        (self.of(skip.check).iter()).any(|it| covers(it.skip(), skip))
    }

    /// Whether no evaluation of a check is left.
    pub fn drop_whole(&self, check: CheckId) -> bool {
        self.cover(&Skip::total(check))
    }
}

impl FromIterator<Proof> for Proofs {
    fn from_iter<I: IntoIterator<Item = Proof>>(proofs: I) -> Self {
        let mut all = Proofs::default();
        proofs.into_iter().for_each(|proof| all.add(proof));
        all
    }
}

/// Why a capture stays.
pub const STILL_READ: &str = "a check that stays reads the captured value";

/// The checks that read a capture.
pub fn readers(inventory: &Inventory, check: CheckId) -> impl Iterator<Item = CheckId> {
    let capture = (inventory.check(check)).filter(|it| it.kind == CheckKind::Capture);
    capture.into_iter().flat_map(|it| &it.serves).copied()
}

/// What the rewriter is to leave out. It drops a capture only with all that read it, so the readers
/// that are compiled out go too: they have no evaluation to lose.
pub fn with_inactive_readers(
    inventory: &Inventory,
    mut skips: Vec<Skip>,
    is_inactive: impl Fn(CheckId) -> bool,
) -> Vec<Skip> {
    let all = skips.iter().flat_map(|it| readers(inventory, it.check));
    let mut readers: BTreeSet<CheckId> = all.collect();
    for skip in skips.iter().filter(|it| it.is_total()) {
        readers.remove(&skip.check);
    }
    readers.retain(|&reader| is_inactive(reader));
    skips.extend(readers.into_iter().map(Skip::total));
    skips
}

fn covers(wider: &Skip, narrower: &Skip) -> bool {
    match (&wider.when, &narrower.when) {
        (When::Always, _) => narrower.route.ends_with(&wider.route),
        (When::InRange(_), When::InRange(_)) | (When::AfterFirst(_), When::AfterFirst(_)) => {
            wider.route == narrower.route
        }
        (When::Implied(wider), When::Implied(narrower)) => {
            (&wider.predicates, wider.function) == (&narrower.predicates, narrower.function)
                && (wider.guard.is_none() || narrower.guard.is_some())
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use contract_prof_instrument::{Guard, ScopeId, SiteId};

    use super::*;

    fn skip(route: &[u64], when: When) -> Skip {
        Skip {
            route: route.iter().copied().map(SiteId).collect(),
            when,
            ..Skip::total(CheckId(1))
        }
    }

    #[test]
    fn a_wider_skip_covers_narrower_ones_and_others_stand_side_by_side() {
        let skips = [
            skip(&[], When::Always),
            skip(&[], When::InRange(Guard(Vec::new()))),
            skip(&[2], When::AfterFirst(ScopeId(1))),
            skip(&[2], When::AfterFirst(ScopeId(2))),
            skip(&[3], When::Always),
            skip(&[4, 3], When::Always),
        ];
        let covered = |wider| Vec::from_iter((0..6).filter(|&it| covers(wider, &skips[it])));
        let expected = [
            &[0, 1, 2, 3, 4, 5][..],
            &[1],
            &[2, 3],
            &[2, 3],
            &[4, 5],
            &[5],
        ];
        assert_eq!(skips.each_ref().map(covered), expected);
    }
}
