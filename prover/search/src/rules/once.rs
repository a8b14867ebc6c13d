//! `once`: a pure check of data that does not change need pass only the first time round.

use contract_prof_instrument::{ScopeId, SiteId, When};

use crate::check::once::are_unchanging;
use crate::cover::Cover;
use crate::exec::Evaluation;
use crate::search::{Proof, Search};
use crate::{Decision, Rule};

/// Testing and setting the flag costs about this many instructions.
const FLAG_COST: u64 = 2;

/// Tries the outermost scope first, since its flag is reset least often.
pub fn find(
    search: &Search,
    covers: &[Cover],
    route: &[SiteId],
    scopes: &[ScopeId],
) -> Option<Decision> {
    let pays = |scope: ScopeId| {
        (covers.iter()).all(|cover| cover.cost() > FLAG_COST && is_repeated(cover, scope))
            && are_unchanging(search.index(), covers, scope)
    };
    let reason = format!(
        "it is pure, and nothing that it reads changes during the loop in {}",
        search.name(covers.first()?.root)
    );
    let mut paying = scopes.iter().copied().filter(|&scope| pays(scope));
    paying.find_map(|scope| {
        search.conclude(
            (route, When::AfterFirst(scope)),
            Rule::Once,
            &reason,
            Proof::default(),
        )
    })
}

fn is_repeated(cover: &Cover, scope: ScopeId) -> bool {
    let is_in_loop = |each: &Evaluation| {
        (each.start_of(scope)).is_some_and(|start| each.loops.iter().any(|symbol| *symbol > start))
    };
    cover.evaluations.len() > 1 || cover.evaluations.iter().any(is_in_loop)
}
