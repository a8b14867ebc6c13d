//! Generic code, at the types that it can be used with.

use crate::check::{self, Step};
use crate::cover::Cover;
use crate::explain::can_narrow;
use crate::search::{Proof, Search};

/// Proves a generic cover for each of its instances, if they are limited to a few.
pub fn prove(
    search: &Search,
    cover: &Cover,
    each: impl Fn(&Cover) -> Option<Step>,
) -> Option<Step> {
    can_narrow(search, cover).then_some(())?;
    let steps = check::instances::covers(&search.coverage, cover)?.map(|cover| each(&cover?));
    steps.collect::<Option<_>>().map(Step::Instances)
}

/// Proves covers with no loop invariant, each as it is or else for its instances.
pub fn prove_plainly(
    search: &Search,
    covers: &[Cover],
    holds: impl Fn(&Cover) -> bool,
) -> Option<Proof> {
    let plainly = |cover: &Cover| holds(cover).then(|| Step::Trace(Vec::new()));
    let step = |cover| plainly(cover).or_else(|| prove(search, cover, plainly));
    Some(Proof {
        steps: covers.iter().map(step).collect::<Option<_>>()?,
        unroll: covers.first()?.unroll,
    })
}

/// Generic code at the types that it is used with, if more may be known of it there.
pub fn all<'s>(search: &'s Search, cover: &'s Cover) -> impl Iterator<Item = Cover> {
    let covers =
        can_narrow(search, cover).then(|| check::instances::covers(&search.coverage, cover));
    covers.flatten().into_iter().flatten().flatten()
}
