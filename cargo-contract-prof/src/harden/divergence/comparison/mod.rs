//! Finds the code that only one of two builds has.

mod alignment;
mod forwarding;
mod outline;
mod redeclared;
mod shape;

use std::collections::{BTreeMap, BTreeSet};

use contract_prof_instrument::CheckId;
use contract_prof_prover::mir::{BodyId, BodyKind, CrateId, Name};

use crate::harden::bodies::{Build, Point, TRACK_CALLER, anonymous, hash};
pub use alignment::Surplus;
use forwarding::forwarded;
pub use forwarding::only_forwards;
use outline::Outline;
use redeclared::Redeclared;
pub use redeclared::has_other_markers;

/// What one build has that the other lacks.
#[derive(Default)]
pub struct Differences {
    /// In the functions that both have.
    pub surplus: BTreeMap<BodyId, Surplus>,
    /// Those that differ, but do the same whenever they return.
    pub equivalent: BTreeMap<BodyId, Surplus>,
    /// The named bodies that only this build can run.
    pub lone: Vec<BodyId>,
    /// The branches at which only this build may go on, each with its twin in the other.
    pub forks: Vec<[(BodyId, Point); 2]>,
}

/// The steps of the checks that are `apart` count as differences in both.
pub fn compare(builds: [&Build; 2], apart: &BTreeSet<CheckId>) -> [Differences; 2] {
    let mut differences = <[Differences; 2]>::default();
    let (named, redeclared) = (builds.map(by_name), Redeclared::between(builds));
    let mut pending = Vec::new();
    for side in [0, 1] {
        for (key, own) in &named[side] {
            match named[1 - side].get(key).filter(|it| it.len() == own.len()) {
                Some(_) if side == 1 => {}
                Some(other) => pending.extend(own.iter().zip(other).map(|(&a, &b)| [a, b])),
                None => differences[side].lone.extend(own),
            }
        }
    }
    let mut seen = BTreeSet::new();
    while let Some(ids) = pending.pop() {
        let [Some(ours), Some(theirs)] = [0, 1].map(|it| builds[it].functions.get(&ids[it])) else {
            continue;
        };
        if !seen.insert(ids) {
            continue;
        }
        let functions = [ours, theirs];
        let outlines = [0, 1].map(|it| Outline::of(builds[it], functions[it]));
        let steps_apart = functions.map(|it| it.steps_of(apart));
        let mut alignment =
            alignment::align(outlines.each_ref(), steps_apart.each_ref(), redeclared);
        pending.extend(alignment.closures);
        if alignment.forks.is_empty() && alignment.surplus.iter().all(Surplus::is_empty) {
            continue;
        }
        let [result, other] = [0, 1].map(|it| forwarded(builds[it], functions[it]));
        let is_equivalent = result.is_some() && result == other;
        for points in alignment.forks {
            match is_equivalent {
                true => _ = alignment.surplus[0].steps.insert(points[0]),
                false => (differences[0].forks).push([0, 1].map(|it| (ids[it], points[it]))),
            }
        }
        for ((own, id), surplus) in differences.iter_mut().zip(ids).zip(alignment.surplus) {
            let all = match is_equivalent {
                true => &mut own.equivalent,
                false => &mut own.surplus,
            };
            all.entry(id).or_default().extend(surplus);
        }
    }
    differences
}

impl Surplus {
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.parts.is_empty() && self.failures.is_empty()
    }

    fn extend(&mut self, other: Surplus) {
        self.steps.extend(other.steps);
        self.parts.extend(other.parts);
        self.failures.extend(other.failures);
    }
}

/// Closures and unnamed constants are numbered in order, so they are found by their uses instead.
fn by_name(build: &Build) -> BTreeMap<(CrateId, Name, u64), Vec<BodyId>> {
    let mut named = BTreeMap::<_, Vec<_>>::new();
    for (&id, function) in &build.functions {
        let (info, body) = (build.program.info(id), function.body);
        if info.kind == BodyKind::Coroutine || !info.name.ends_with(['}', ']']) {
            let signature = Vec::from_iter(body.locals[..=body.parameters].iter().map(anonymous));
            let attributes = build.program.attributes(id).lines();
            let attributes = Vec::from_iter(attributes.filter(|it| *it != TRACK_CALLER));
            let key = (
                function.krate(),
                info.name.clone(),
                hash((signature, attributes)),
            );
            named.entry(key).or_default().push(id);
        }
    }
    named
}
