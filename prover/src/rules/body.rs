//! `body`, `frame` and `loop`: what came before in the trace implies the check.

use contract_prof_instrument::{Check, When};

use super::Rules;
use super::coverage::Cover;
use crate::exec::Evaluation;
use crate::proof::{Obligation, Proof, Prover, Reach};
use crate::term::Term;
use crate::{Decision, Rule};

/// So many of the latest checks are tried as the one that a proof rests on.
const MOST_SUSPECTS: usize = 3;

impl Rules<'_> {
    /// Proves that every evaluation passes. `may_be_true` is asked before any search.
    pub(super) fn establish(
        &self,
        covers: &[Cover],
        reach: Reach,
        may_be_true: impl Fn() -> bool,
    ) -> Option<Proof> {
        let prove = |cover: &Cover| {
            let prover = Prover {
                reach,
                ..self.prover(cover.root, &cover.trace, &[])
            };
            self.note(prover.prove(&cover.obligations(), &may_be_true))
        };
        let mut proof = Proof::default();
        for cover in covers {
            match prove(cover) {
                Some(own) => proof.absorb(own),
                None => {
                    for instance in self.all_instances(cover)? {
                        proof.absorb(prove(&instance?)?);
                    }
                }
            }
        }
        Some(proof)
    }

    pub(super) fn by_body(&self, covers: &[Cover]) -> Option<Decision> {
        let Some(proof) = self.establish(covers, Reach::AllLoops, || !self.is_refuted(covers))
        else {
            // No effort proves what has a counterexample.
            self.has_run_out
                .set(self.has_run_out.get() && !self.is_refuted(covers));
            return None;
        };
        let own = self.index.inventory.check(self.check)?;
        let repeats = |cover: &Cover| {
            self.earlier_checks(cover)
                .any(|(_, earlier)| earlier.condition == own.condition)
        };
        let has_loop = |cover: &Cover| cover.evaluations.iter().any(|each| each.follows_loop);
        let is_frame = || {
            covers.iter().all(|cover| {
                self.support(cover)
                    .is_some_and(|earlier| earlier.condition == own.condition)
            })
        };
        let (rule, reason) = match () {
            () if !proof.invariants.is_empty() => (Rule::Loop, "a loop invariant implies it"),
            () if covers.iter().all(repeats) && is_frame() => (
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
        self.decision(&[], When::Always, rule, reason.into(), proof)
    }

    /// The checks that have passed on the way to a cover's first evaluation, latest first.
    fn earlier_checks<'c>(
        &'c self,
        cover: &'c Cover,
    ) -> impl Iterator<Item = (&'c Evaluation, &'c Check)> {
        let is_own = |each: &Evaluation| each.check == self.check && each.calls == cover.calls;
        let position = cover.trace.evaluations.iter().position(is_own).unwrap_or(0);
        let earlier = cover.trace.evaluations[..position]
            .iter()
            .rev()
            .filter(|each| !each.returns.is_true());
        earlier.filter_map(|each| Some((each, self.index.inventory.check(each.check)?)))
    }

    /// An earlier check without which the proof of a cover would not go through.
    pub(super) fn support<'c>(&'c self, cover: &'c Cover) -> Option<&'c Check> {
        let own = cover.evaluations.first()?;
        let is_from = |earlier: &Evaluation, condition: &Term| {
            earlier.returns.conjuncts().contains(condition)
        };
        let is_essential = |(earlier, _): &(&Evaluation, &Check)| {
            let mut without = Obligation::from(own);
            without
                .at
                .path
                .retain(|condition| !is_from(earlier, condition));
            without.at.path.len() < own.at.path.len()
                && self.prover(cover.root, &cover.trace, &[]).holds(&without) != Ok(true)
        };
        let related = self
            .earlier_checks(cover)
            .filter(|(earlier, _)| earlier.returns.may_overlap(&own.returns));
        related
            .take(MOST_SUSPECTS)
            .find(is_essential)
            .map(|(_, check)| check)
    }
}
