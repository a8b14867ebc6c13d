//! `once`: a pure check of data that does not change has the same result each time round.

use std::collections::BTreeSet;

use contract_prof_instrument::{ScopeId, SiteId, When};

use super::Rules;
use super::coverage::Cover;
use crate::exec::Evaluation;
use crate::proof::Proof;
use crate::term::Symbol;
use crate::{Decision, Rule};

/// Testing and setting the flag costs about this many instructions.
const FLAG_COST: u64 = 2;

/// The first symbol that was made since control last went through the scope.
fn start(evaluation: &Evaluation, scope: ScopeId) -> Option<Symbol> {
    evaluation
        .scopes
        .iter()
        .rfind(|(each, _)| *each == scope)
        .map(|(_, symbol)| *symbol)
}

/// Whether the evaluations that share a flag are one formula, whose value was fixed when the flag
/// was made.
fn is_unchanging(cover: &Cover, scope: ScopeId) -> bool {
    cover.evaluations.iter().all(|each| {
        let mut sharing = cover
            .evaluations
            .iter()
            .filter(|other| start(other, scope) == start(each, scope));
        each.effects.is_empty()
            && start(each, scope).is_some_and(|start| each.returns.predates(start))
            && sharing.all(|other| other.returns == each.returns)
    })
}

fn is_repeated(cover: &Cover, scope: ScopeId) -> bool {
    let is_in_loop = |each: &Evaluation| {
        start(each, scope).is_some_and(|start| each.loops.iter().any(|symbol| *symbol > start))
    };
    cover.evaluations.len() > 1 || cover.evaluations.iter().any(is_in_loop)
}

impl Rules<'_> {
    /// Whether one flag can stand for all the evaluations. Two covers in one function would share it
    /// without being compared, as when a guard is compiled once for each alternative of a pattern.
    pub(super) fn are_unchanging(&self, covers: &[Cover], scope: ScopeId) -> bool {
        let mut functions = BTreeSet::new();
        covers.iter().all(|cover| {
            functions.insert(self.index.function(cover.root)) && is_unchanging(cover, scope)
        })
    }

    /// Tries the outermost scope first, since its flag is reset least often.
    pub(super) fn by_once(
        &self,
        covers: &[Cover],
        route: &[SiteId],
        scopes: &[ScopeId],
    ) -> Option<Decision> {
        let pays = |scope: ScopeId| {
            covers
                .iter()
                .all(|cover| cover.cost() > FLAG_COST && is_repeated(cover, scope))
                && self.are_unchanging(covers, scope)
        };
        let reason = format!(
            "it is pure, and nothing that it reads changes during the loop in {}",
            self.name(covers.first()?.root)
        );
        let mut paying = scopes.iter().filter(|scope| pays(**scope));
        paying.find_map(|scope| {
            self.decision(
                route,
                When::AfterFirst(*scope),
                Rule::Once,
                reason.clone(),
                Proof::default(),
            )
        })
    }
}
