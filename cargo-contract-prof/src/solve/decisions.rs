//! The decisions that hold in one build.

use std::collections::{BTreeMap, BTreeSet};

use contract_prof_instrument::{CheckId, CheckKind, Inventory, Skip, When};
use contract_prof_prover::Decision;

use super::prover::CachedProver;

/// Decisions by check, none of which is made pointless by another.
#[derive(Debug, Default)]
pub struct Decisions(BTreeMap<CheckId, Vec<Decision>>);

impl Decisions {
    /// Adds one, unless it adds nothing. Of two guards for the same calls, the earlier stays.
    pub fn add(&mut self, new: Decision) {
        let kept = self.0.entry(new.skip.check).or_default();
        if !kept.iter().any(|old| covers(&old.skip, &new.skip)) {
            kept.retain(|old| !covers(&new.skip, &old.skip));
            kept.push(new);
        }
    }

    /// Those for one check.
    pub fn of(&self, check: CheckId) -> &[Decision] {
        self.0.get(&check).map_or(&[], Vec::as_slice)
    }

    /// All of them.
    pub fn iter(&self) -> impl Iterator<Item = &Decision> {
        self.0.values().flatten()
    }

    /// Whether no evaluation of a check is left.
    pub fn drop_whole(&self, check: CheckId) -> bool {
        (self.of(check).iter()).any(|it| it.skip.is_total())
    }

    /// Whether nothing that still runs reads the check's value. Only a capture has readers.
    pub fn leave_unread(&self, solver: &CachedProver, check: CheckId) -> bool {
        let capture = solver
            .inventory
            .check(check)
            .filter(|it| it.kind == CheckKind::Capture);
        let mut readers = capture.into_iter().flat_map(|it| &it.serves);
        readers.all(|&reader| self.drop_whole(reader) || solver.is_inactive(reader))
    }
}

/// What the rewriter is to leave out. It drops a capture only with all that read it, so the readers
/// that are compiled out go too: they have no evaluation to lose.
pub fn skips<'a>(
    inventory: &Inventory,
    decisions: impl Iterator<Item = &'a Decision>,
    is_inactive: impl Fn(CheckId) -> bool,
) -> Vec<Skip> {
    let mut skips: Vec<Skip> = decisions.map(|it| it.skip.clone()).collect();
    let checks = skips.iter().filter_map(|it| inventory.check(it.check));
    let mut readers: BTreeSet<CheckId> = checks.flat_map(|it| &it.serves).copied().collect();
    for skip in skips.iter().filter(|it| it.is_total()) {
        readers.remove(&skip.check);
    }
    readers.retain(|&reader| is_inactive(reader));
    skips.extend(readers.into_iter().map(Skip::total));
    skips
}

impl FromIterator<Decision> for Decisions {
    fn from_iter<I: IntoIterator<Item = Decision>>(decisions: I) -> Self {
        let mut all = Decisions::default();
        decisions.into_iter().for_each(|decision| all.add(decision));
        all
    }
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
    use contract_prof_prover::Rule;

    use super::*;

    fn decision(route: &[u64], when: When) -> Decision {
        let route = route.iter().copied().map(SiteId).collect();
        Decision {
            skip: Skip {
                check: CheckId(1),
                route,
                when,
            },
            rule: Rule::Site,
            reason: String::new(),
            invariants: Vec::new(),
        }
    }

    #[test]
    fn a_wider_skip_replaces_narrower_ones_and_others_stand_side_by_side() {
        let guarded = decision(&[], When::InRange(Guard(Vec::new())));
        let once = |scope| decision(&[2], When::AfterFirst(ScopeId(scope)));
        let (deep, near) = (
            decision(&[4, 3], When::Always),
            decision(&[3], When::Always),
        );
        let given = [guarded.clone(), once(1), once(2), deep, near.clone()];
        let mut all: Decisions = given.into_iter().collect();
        assert_eq!(all.of(CheckId(1)), [guarded, once(1), near]);
        assert!(!all.drop_whole(CheckId(1)));

        all.add(decision(&[], When::Always));
        assert_eq!(all.of(CheckId(1)), [decision(&[], When::Always)]);
        assert!(all.drop_whole(CheckId(1)));
    }
}
