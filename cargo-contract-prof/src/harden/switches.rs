//! The debug checks that can be switched on one by one.

use std::collections::BTreeMap;

use contract_prof_instrument::{Check, CheckId, CheckKind, Inventory};

use crate::build::Builder;
use crate::digest::Digest;
use crate::workspace::sources::Sources;

/// The debug checks of some sources that have a switch of their own. Checks within one go with it.
pub struct Switches<'a> {
    sources: &'a Sources,
    /// Each with the captures that it reads.
    captures: BTreeMap<CheckId, Vec<CheckId>>,
}

impl<'a> Switches<'a> {
    /// Tests, and the files that the settings leave out, have none.
    pub fn of(builder: &Builder<'a>) -> Self {
        let (inventory, settings) = (&builder.sources.inventory, &builder.workspace.settings);
        let can_switch = |it: &Check| it.is_debug && inventory.can_switch_on(it.id).is_ok();
        let is_own = |it: &&Check| {
            can_switch(it)
                && it.kind != CheckKind::Capture
                && !it.in_test_code
                && !settings.excludes(&it.position.file)
                && !inventory.passages_round(it.id).any(can_switch)
        };
        let own = inventory.checks().filter(is_own);
        let mut captures: BTreeMap<_, _> = own.map(|it| (it.id, Vec::new())).collect();
        for capture in inventory.checks().filter(|it| it.is_debug) {
            for reader in &capture.serves {
                captures
                    .entry(*reader)
                    .and_modify(|all| all.push(capture.id));
            }
        }
        Self {
            sources: builder.sources,
            captures,
        }
    }

    pub fn inventory(&self) -> &'a Inventory {
        &self.sources.inventory
    }

    pub fn all(&self) -> impl Iterator<Item = &'a Check> {
        self.captures
            .keys()
            .filter_map(|&id| self.sources.inventory.check(id))
    }

    pub fn contains(&self, id: CheckId) -> bool {
        self.captures.contains_key(&id)
    }

    /// The captures that are taken whenever a check is switched on, sampled or not.
    pub fn captures(&self, id: CheckId) -> &[CheckId] {
        self.captures.get(&id).map_or(&[], Vec::as_slice)
    }

    /// A check and its captures.
    pub fn parts(&self, id: CheckId) -> impl Iterator<Item = CheckId> {
        self.captures(id).iter().copied().chain([id])
    }

    /// The switch that a check goes with: its own, or that of a passage round it.
    pub fn governing(&self, id: CheckId) -> Option<CheckId> {
        let round = self.inventory().passages_round(id);
        round
            .map(|it| it.id)
            .chain([id])
            .find(|&it| self.contains(it))
    }

    /// The debug checks that have no switch, and go with none.
    pub fn lacking(&self) -> impl Iterator<Item = &'a Check> {
        let inventory = self.inventory();
        inventory.checks().filter(move |it| {
            it.kind != CheckKind::Capture
                && !it.in_test_code
                && self.governing(it.id).is_none()
                && inventory.is_debug_only(it.id)
                && inventory
                    .passages_round(it.id)
                    .all(|it| !inventory.is_debug_only(it.id))
        })
    }

    /// The same snapshot, with these checks switched on. Its probes count how often the others are
    /// reached.
    pub fn for_profiling(&self, checks: impl IntoIterator<Item = CheckId>) -> Sources {
        let mut sources = self.switched_on(checks);
        let all = self.all().chain(self.lacking());
        sources.inventory.only_count(all.map(|it| it.id));
        sources
    }

    /// The same snapshot, with these checks switched on.
    pub fn switched_on(&self, checks: impl IntoIterator<Item = CheckId>) -> Sources {
        let on = Vec::from_iter(checks.into_iter().flat_map(|it| self.parts(it)));
        let mut inventory = self.sources.inventory.clone();
        inventory.switch_on(on.iter().copied());
        Sources {
            fingerprint: self.sources.fingerprint.clone(),
            identity: Digest::of(&(&self.sources.identity, on)),
            inventory,
        }
    }
}
