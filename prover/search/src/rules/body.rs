//! `body`, `frame` and `loop`: what came before in the trace implies the check.

use contract_prof_instrument::When;

use super::instances;
use crate::check::Step;
use crate::cover::Cover;
use crate::explain::{earlier_checks, may_have_effect, support};
use crate::invariants::Depth;
use crate::search::{Proof, Search};
use crate::{Decision, Rule};

/// Proves that every evaluation passes. `may_be_true` is asked before any search for invariants.
pub fn establish(
    search: &Search,
    covers: &[Cover],
    depth: Depth,
    may_be_true: impl Fn() -> bool,
) -> Option<Proof> {
    let prove = |cover: &Cover| {
        let invariants = search.invariants((cover.root, &cover.trace), &[], depth);
        let is_worth_it = || !may_have_effect(search, cover) && may_be_true();
        let found = invariants.find(&cover.obligations(), is_worth_it);
        search.meter().note(found).map(Step::Trace)
    };
    let step = |cover| prove(cover).or_else(|| instances::prove(search, cover, prove));
    covers.iter().map(step).collect()
}

/// Whether a proof rests on a loop invariant.
pub fn uses_invariant(steps: &[Step]) -> bool {
    steps.iter().any(|step| match step {
        Step::Trace(invariants) => !invariants.is_empty(),
        Step::Instances(steps) | Step::Callers(steps) => uses_invariant(steps),
        Step::TypeInvariant(claim) => !claim.in_cover.is_empty(),
    })
}

pub fn find(search: &Search, covers: &[Cover]) -> Option<Decision> {
    let may_be_true = || !search.refutation(covers).is_certain();
    let proof = establish(search, covers, Depth::AllLoops, may_be_true)?;
    let own = search.check()?;
    let repeats = |cover: &Cover| {
        earlier_checks(search, cover).any(|(_, earlier)| earlier.condition == own.condition)
    };
    let rests_on_repeat = |cover: &Cover| {
        (support(search, cover, &[]).next())
            .is_some_and(|earlier| earlier.condition == own.condition)
    };
    let has_loop = |cover: &Cover| cover.evaluations.iter().any(|each| each.follows_loop);
    let (rule, reason) = match () {
        () if uses_invariant(&proof.steps) => (Rule::Loop, "a loop invariant implies it"),
        () if covers.iter().all(repeats) && covers.iter().all(rests_on_repeat) => (
            Rule::Frame,
            "it has passed earlier in the function, which has done nothing since to break it",
        ),
        () if covers.iter().any(has_loop) => {
            (Rule::Loop, "what the loop before it computes implies it")
        }
        () if own.serves.is_empty() => (
            Rule::Body,
            "the function's own code and earlier checks imply it",
        ),
        () => (
            Rule::Body,
            "taking the value has no effect and cannot panic",
        ),
    };
    search.conclude((&[], When::Always), rule, reason, proof)
}
