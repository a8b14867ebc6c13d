//! `site`: a caller establishes the check, or one of its own callers does.

use std::collections::BTreeSet;

use contract_prof_instrument::{SiteId, When};

use super::body::{establish, uses_invariant};
use super::{invariant, once};
use crate::check::{self, Step};
use crate::cover::Cover;
use crate::index::CallPoint;
use crate::invariants::Depth;
use crate::mir::{BodyId, Terminator};
use crate::search::{Proof, Search};
use crate::term::{Key, Op};
use crate::{Decision, Hindrance, Outcome, Rule, explain};

/// Below this effort, a site with a route that ran out is tried again.
const PATIENCE: u32 = 4;
/// A route has at most this many calls.
const LONGEST_ROUTE: usize = 4;
/// At most this many routes are tried for one goal.
const MOST_ROUTES: usize = 48;
/// A check that costs no more than this is worth less than the bounds checks that it may spare.
const CHEAP: u64 = 4;

/// Decides the check for the calls that go through one site.
pub fn decide(search: &Search, site: SiteId, earlier: &[Decision]) -> Outcome {
    let covers = match search.coverage.through(&[site], None) {
        Ok(covers) => covers,
        Err(obstacle) => return Outcome::Unknown(Hindrance::Uncovered(obstacle)),
    };
    if spares_bounds_checks(search, &covers) {
        return Outcome::Unknown(Hindrance::SparesBoundsChecks);
    }
    let climb = |tries_types| {
        let mut climb = Climb {
            search,
            earlier,
            tries_types,
            decisions: Vec::new(),
            routes_left: MOST_ROUTES,
        };
        (climb.along(&[site], &covers), climb.decisions)
    };
    // A type's invariant takes a trace of each function that can change it, so callers go first.
    let (completely, decisions) = match climb(false) {
        complete @ (true, _) => complete,
        _ => climb(true),
    };
    let may_gain = !completely && search.meter().has_run_out() && search.limits.level < PATIENCE;
    match decisions {
        // What breaks it from this call says nothing of the longer routes.
        _ if may_gain => Outcome::OutOfEffort,
        decisions if decisions.is_empty() => explain::why_kept(search, &covers, PATIENCE),
        decisions => Outcome::Skippable {
            decisions,
            completely,
        },
    }
}

/// The search among the routes that end in one site.
struct Climb<'s, 'a> {
    search: &'s Search<'a>,
    /// What tries with less effort have proved.
    earlier: &'s [Decision],
    /// Whether type invariants are tried.
    tries_types: bool,
    decisions: Vec<Decision>,
    routes_left: usize,
}

impl Climb<'_, '_> {
    /// Collects decisions for a route, or else for longer ones. True if they leave no evaluation.
    fn along(&mut self, route: &[SiteId], covers: &[Cover]) -> bool {
        let (search, index) = (self.search, self.search.index());
        let is_settled = |it: &&Decision| it.skip.route == route && it.skip.when == When::Always;
        let earlier = self.earlier.iter().find(is_settled).cloned();
        if let Some(decision) =
            earlier.or_else(|| on_route(search, route, covers, self.tries_types))
        {
            let is_complete = decision.skip.when == When::Always;
            self.decisions.push(decision);
            return is_complete;
        }
        if route.len() == LONGEST_ROUTE || !covers.iter().any(depends_on_caller) {
            return false;
        }
        let functions = BTreeSet::from_iter(covers.iter().map(|it| index.function(it.root)));
        let callers = functions.iter().flat_map(|&it| index.live_callers(it));
        let sites: BTreeSet<Option<SiteId>> = callers.map(|point| index.site(point)).collect();
        let mut is_complete =
            functions.iter().all(|&it| index.knows_all_callers(it)) && !sites.is_empty();
        for site in sites {
            let longer = site
                .filter(|site| !route.contains(site) && self.routes_left > 0)
                .map(|site| [&[site], route].concat());
            self.routes_left = self.routes_left.saturating_sub(1);
            is_complete &= longer.is_some_and(|longer| {
                (search.coverage.through(&longer, None))
                    .is_ok_and(|covers| self.along(&longer, &covers))
            });
        }
        is_complete
    }
}

/// The best skip along just this route.
fn on_route(
    search: &Search,
    route: &[SiteId],
    covers: &[Cover],
    tries_types: bool,
) -> Option<Decision> {
    let first = search.index().inventory.site(route[0]);
    let once = once::find(search, covers, route, first.map_or(&[], |it| &it.scopes));
    // Next to `once`, a proof gains too little to be worth a long search.
    let depth = match once {
        Some(_) => Depth::Quick,
        None => Depth::OwnLoops,
    };
    by_caller(search, route, covers, depth)
        .or_else(|| tries_types.then(|| invariant::find_on(search, route, covers))?)
        .or(once)
}

fn by_caller(
    search: &Search,
    route: &[SiteId],
    covers: &[Cover],
    depth: Depth,
) -> Option<Decision> {
    let first = covers.first()?;
    let may_be_true =
        || route.len() > 1 || depth == Depth::Quick || !search.refutation(covers).is_certain();
    let proof = establish(search, covers, depth, may_be_true)?;
    let caller = search.name(first.root);
    let reason = if uses_invariant(&proof.steps) {
        format!("a loop invariant of {caller} establishes it")
    } else if let Some(earlier) = explain::support(search, first, &[]).next() {
        let (condition, function) = (&earlier.condition, &earlier.function);
        format!("{caller} has established it through `{condition}`, checked in `{function}`")
    } else {
        format!("the code of {caller} establishes it")
    };
    search.conclude((route, When::Always), Rule::Site, reason, proof)
}

pub fn find_for_all_callers(search: &Search, covers: &[Cover]) -> Option<Decision> {
    (!spares_bounds_checks(search, covers)).then_some(())?;
    // Each site gets its own share of effort later, so running out here is no reason for more.
    let proof = search
        .meter()
        .aside(|| prove_for_all_callers(search, covers))?;
    let reason = "every possible caller establishes it";
    search.conclude((&[], When::Always), Rule::Site, reason, proof)
}

pub fn prove_for_all_callers(search: &Search, covers: &[Cover]) -> Option<Proof> {
    let mut routes = MOST_ROUTES;
    (covers
        .iter()
        .map(|cover| by_callers(search, cover, &mut routes)))
    .collect()
}

/// That each call of the cover's root establishes it, itself or through its own callers.
fn by_callers(search: &Search, cover: &Cover, routes: &mut usize) -> Option<Step> {
    let index = search.index();
    let (outer, callers) = (
        check::callers::covers(&search.coverage, cover)?,
        index.live_callers(cover.root),
    );
    *routes = (routes.checked_sub(callers.len()))
        .filter(|_| cover.calls.len() < LONGEST_ROUTE && depends_on_caller(cover))?;
    // Large callers are left to their own sites' goals, which have their own expected savings.
    let is_small = |&point: &CallPoint| search.is_small_caller(point);
    callers.iter().all(is_small).then_some(())?;
    let step = |outer: Option<Cover>| {
        let outer = outer?;
        let own = std::slice::from_ref(&outer);
        match establish(search, own, Depth::Quick, || true)
            .or_else(|| invariant::prove(search, own))
        {
            Some(mut proof) => proof.steps.pop(),
            None if cover.calls.contains(&outer.calls[0]) => None,
            None => by_callers(search, &outer, routes),
        }
    };
    outer.map(step).collect::<Option<_>>().map(Step::Callers)
}

/// Whether knowing the root's arguments could help.
fn depends_on_caller(cover: &Cover) -> bool {
    let is_input = |symbol| cover.trace.is_input(symbol);
    cover.evaluations.iter().any(|each| {
        let mut effects = each.effects.iter();
        !effects.any(|effect| effect.is_certain && effect.path[0].is_true())
            && each
                .formulas()
                .any(|term| term.symbols().into_iter().any(is_input))
    })
}

/// The optimiser cannot see a caller's proof, so a length test ahead of a loop may pay for itself.
fn spares_bounds_checks(search: &Search, covers: &[Cover]) -> bool {
    let index = search.index();
    let indexes_in_loop = |id: BodyId| {
        let body = index.program.body(id).ok()?;
        let is_bounds_check = |&block: &usize| {
            matches!(&body.blocks[block].terminator, Terminator::Assert { message, .. }
                if message.contains("index out of bounds"))
        };
        let flow = index.flow(id, body).ok()?;
        Some(flow.loops.iter().flatten().flatten().any(is_bounds_check))
    };
    let is_length = |part: &crate::term::Term| *part.op() == Op::Field(Key::Len);
    let tests_length = |id: BodyId| {
        search.coverage.cover(id, &[], None).is_ok_and(|own| {
            own.cost() <= CHEAP
                && own
                    .evaluations
                    .iter()
                    .any(|each| each.returns.contains(is_length))
        })
    };
    (covers.iter())
        .any(|cover| indexes_in_loop(cover.body) == Some(true) && tests_length(cover.body))
}
