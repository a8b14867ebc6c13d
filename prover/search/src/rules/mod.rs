//! The pruning rules, in the order in which they are tried. Each finds a certificate.

pub mod body;
mod conclusion;
mod exhaustive;
pub mod instances;
mod invariant;
mod once;
mod range;
pub mod site;
mod wrap;

use contract_prof_instrument::When;

use crate::cover::Cover;
use crate::invariants::Depth;
use crate::search::{Proof, Search};
use crate::{Decision, Effort, Hindrance, Outcome, Rule, explain};

/// Below this effort, a proof that ran out is tried again before a weaker one is settled for.
const PATIENCE: u32 = 2;

pub fn never_runs(covers: &[Cover]) -> bool {
    covers.iter().all(|cover| cover.evaluations.is_empty())
}

/// Decides a check for all of its callers.
pub fn decide(search: &Search) -> Outcome {
    let covers = match search.coverage.own(None) {
        Ok(covers) if covers.is_empty() => return Outcome::Inactive,
        Ok(covers) if search.coverage.is_predicate() => return wrap::decide(search, &covers),
        Ok(covers) if never_runs(&covers) => return Outcome::Inactive,
        Ok(covers) => covers,
        Err(obstacle) => return Outcome::Unknown(Hindrance::Uncovered(obstacle)),
    };
    let skippable = |decision, completely| Outcome::Skippable {
        decisions: vec![decision],
        completely,
    };
    let total = [
        invariant::find_on_entry,
        body::find,
        exhaustive::find,
        invariant::find,
        site::find_for_all_callers,
    ];
    if let Some(decision) = total.iter().find_map(|find| find(search, &covers)) {
        return skippable(decision, true);
    }
    if deserves_patience(search, &covers) {
        return Outcome::OutOfEffort;
    }
    let scopes = search.check().map_or(&[][..], |check| &check.scopes);
    match once::find(search, &covers, &[], scopes).or_else(|| range::find(search, &covers)) {
        Some(decision) => skippable(decision, false),
        None => explain::why_kept(search, &covers, Effort::MOST.level()),
    }
}

fn deserves_patience(search: &Search, covers: &[Cover]) -> bool {
    search.meter().has_run_out()
        && search.limits.level < PATIENCE
        && !search.refutation(covers).is_final()
}

/// Finds the proof of a stored decision again, by the rule that it names.
pub fn recall(search: &Search, decision: &Decision, covers: &[Cover]) -> Option<Proof> {
    let is_total = decision.skip.is_total() && !search.coverage.is_predicate();
    let establish = |depth| body::establish(search, covers, depth, || true);
    match (&decision.skip.when, decision.rule) {
        (When::AfterFirst(_), _) => Some(Proof::default()),
        (When::InRange(guard), _) => range::prove(search, covers, guard),
        (When::Implied(premises), _) => match &premises.guard {
            Some(guard) => range::prove(search, covers, guard),
            None => establish(Depth::AllLoops),
        },
        (When::Always, Rule::Invariant) => invariant::prove(search, covers),
        (When::Always, Rule::Site) if is_total => site::prove_for_all_callers(search, covers),
        (When::Always, Rule::Loop) if is_total && decision.invariants.is_empty() => {
            exhaustive::prove(search, covers).or_else(|| establish(Depth::AllLoops))
        }
        (When::Always, _) if decision.skip.route.is_empty() => establish(Depth::AllLoops),
        (When::Always, _) => establish(Depth::OwnLoops),
    }
}
