//! `once`: a pure check of data that does not change has the same result each time round.

use std::collections::BTreeSet;

use contract_prof_instrument::ScopeId;

use crate::cover::Cover;
use crate::index::Index;

/// Whether one flag can stand for all the evaluations. Two covers in one function would share it
/// without being compared, as when a guard is compiled once for each alternative of a pattern.
pub fn are_unchanging(index: &Index, covers: &[Cover], scope: ScopeId) -> bool {
    let mut functions = BTreeSet::new();
    (covers.iter())
        .all(|cover| functions.insert(index.function(cover.root)) && is_unchanging(cover, scope))
}

/// Whether the evaluations that share a flag are one formula, whose value was fixed when the flag
/// was made. An unrolled loop shows only some of them.
fn is_unchanging(cover: &Cover, scope: ScopeId) -> bool {
    cover.unroll.is_none()
        && cover.evaluations.iter().all(|each| {
            let start = each.start_of(scope);
            let mut sharing = (cover.evaluations.iter()).filter(|it| it.start_of(scope) == start);
            each.effects.is_empty()
                && start.is_some_and(|start| each.returns.predates(start))
                && sharing.all(|other| other.returns == each.returns)
        })
}
