//! `site`: a caller establishes the check, or one of its own callers does.

use std::collections::BTreeSet;

use contract_prof_instrument::{SiteId, When};

use super::coverage::Cover;
use super::{PATIENCE, Rules};
use crate::exec::Origin;
use crate::index::CallPoint;
use crate::mir::{BodyId, Substitution, Terminator};
use crate::proof::{Proof, Reach};
use crate::term::{Key, Op};
use crate::{Decision, Outcome, Rule};

/// A route has at most this many calls.
const LONGEST_ROUTE: usize = 4;
/// At most this many routes are tried for one goal.
const MOST_ROUTES: usize = 48;
/// A check that costs no more than this is worth less than the bounds checks that it may spare.
const CHEAP: u64 = 4;

/// Whether knowing the root's arguments could help.
fn depends_on_caller(cover: &Cover) -> bool {
    let is_input = |symbol| {
        matches!(
            cover.trace.info(symbol).map(|info| &info.origin),
            Some(Origin::Input(_))
        )
    };
    cover.evaluations.iter().any(|each| {
        let has_certain_effect = each
            .effects
            .iter()
            .any(|effect| effect.is_certain && effect.path[0].is_true());
        !has_certain_effect
            && each
                .at
                .path
                .iter()
                .chain([&each.returns])
                .any(|term| term.symbols().into_iter().any(is_input))
    })
}

impl Rules<'_> {
    /// Decides the check for the calls that go through one site.
    pub fn decide_site(&self, site: SiteId) -> Outcome {
        let covers = match self.route_covers(&[site]) {
            Ok(covers) => covers,
            Err(why) => return Outcome::Unknown(why),
        };
        if self.spares_bounds_checks(&covers) {
            return Outcome::Unknown(
                "it is cheap, and spares bounds checks in the loop after it".into(),
            );
        }
        let (mut decisions, mut routes) = (Vec::new(), MOST_ROUTES);
        let completely = self.climb(&[site], &covers, &mut decisions, &mut routes);
        if decisions.is_empty() {
            self.explain(&covers, PATIENCE)
        } else {
            Outcome::Skippable {
                decisions,
                completely,
            }
        }
    }

    /// Collects decisions for a route, or else for longer ones. True if they leave no evaluation.
    fn climb(
        &self,
        route: &[SiteId],
        covers: &[Cover],
        decisions: &mut Vec<Decision>,
        routes: &mut usize,
    ) -> bool {
        let scopes = self
            .index
            .inventory
            .site(route[0])
            .map_or(&[][..], |site| &site.scopes);
        let once = self.by_once(covers, route, scopes);
        // Next to `once`, a proof gains too little to be worth a long search.
        let reach = if once.is_some() {
            Reach::Quick
        } else {
            Reach::OwnLoops
        };
        if let Some(decision) = self.by_caller(route, covers, reach).or(once) {
            let is_complete = decision.skip.when == When::Always;
            decisions.push(decision);
            return is_complete;
        }
        if route.len() == LONGEST_ROUTE || !covers.iter().any(depends_on_caller) {
            return false;
        }
        let functions: BTreeSet<BodyId> = covers
            .iter()
            .map(|cover| self.index.function(cover.root))
            .collect();
        let callers = functions
            .iter()
            .flat_map(|&function| self.index.callers(function));
        let sites: BTreeSet<Option<SiteId>> =
            callers.map(|&point| self.index.site(point)).collect();
        let mut is_complete = functions
            .iter()
            .all(|&function| self.index.knows_all_callers(function))
            && !sites.is_empty();
        for site in sites {
            let longer = site
                .filter(|site| !route.contains(site) && *routes > 0)
                .map(|site| [&[site], route].concat());
            *routes = routes.saturating_sub(1);
            is_complete &= longer.is_some_and(|longer| {
                self.route_covers(&longer)
                    .is_ok_and(|covers| self.climb(&longer, &covers, decisions, routes))
            });
        }
        is_complete
    }

    fn by_caller(&self, route: &[SiteId], covers: &[Cover], reach: Reach) -> Option<Decision> {
        let (first, proof) = (
            covers.first()?,
            self.establish(covers, reach, || {
                route.len() > 1 || reach == Reach::Quick || !self.is_refuted(covers)
            })?,
        );
        let caller = self.name(first.root);
        let reason = match proof.invariants.is_empty().then(|| self.support(first)) {
            None => format!("a loop invariant of {caller} establishes it"),
            Some(Some(earlier)) => format!(
                "{caller} has established it through `{}`, checked in `{}`",
                earlier.condition, earlier.function
            ),
            Some(None) => format!("the code of {caller} establishes it"),
        };
        self.decision(route, When::Always, Rule::Site, reason, proof)
    }

    pub(super) fn by_all_callers(&self, covers: &[Cover]) -> Option<Decision> {
        if self.spares_bounds_checks(covers) {
            return None;
        }
        // Each site gets its own share of effort later, so running out here is no reason for more.
        let had_run_out = self.has_run_out.get();
        let proof = self.all_callers_establish(covers);
        self.has_run_out.set(had_run_out);
        let proof = proof?;
        self.decision(
            &[],
            When::Always,
            Rule::Site,
            "every possible caller establishes it".into(),
            proof,
        )
    }

    pub(super) fn all_callers_establish(&self, covers: &[Cover]) -> Option<Proof> {
        let (mut proof, mut routes) = (Proof::default(), MOST_ROUTES);
        for cover in covers {
            self.callers_establish(cover, &mut proof, &mut routes)?;
        }
        Some(proof)
    }

    /// Whether each call of the cover's root establishes it, itself or through its own callers.
    fn callers_establish(
        &self,
        cover: &Cover,
        proof: &mut Proof,
        routes: &mut usize,
    ) -> Option<()> {
        let callers = self.index.callers(cover.root);
        let can_climb = cover.calls.len() < LONGEST_ROUTE
            && !callers.is_empty()
            && self.index.knows_all_callers(cover.root);
        *routes = routes
            .checked_sub(callers.len())
            .filter(|_| can_climb && depends_on_caller(cover))?;
        // Large callers are left to their own sites' goals, which have their own stakes.
        let is_small = |point: &CallPoint| {
            self.is_small(self.index.function(point.body), &Substitution::default())
        };
        callers.iter().all(is_small).then_some(())?;
        for &point in callers {
            let calls: Vec<CallPoint> = [&[point], cover.calls.as_slice()].concat();
            let outer = self.cover(cover.home, &calls, None).ok()?;
            match self.establish(std::slice::from_ref(&outer), Reach::Quick, || true) {
                Some(own) => proof.absorb(own),
                None if cover.calls.contains(&point) => return None,
                None => self.callers_establish(&outer, proof, routes)?,
            }
        }
        Some(())
    }

    /// The optimiser cannot see a caller's proof, so a length test ahead of a loop may pay for itself.
    fn spares_bounds_checks(&self, covers: &[Cover]) -> bool {
        let indexes_in_loop = |home: BodyId| {
            let Some((body, flow)) = self
                .index
                .program
                .body(home)
                .ok()
                .and_then(|body| Some((body, self.index.flow(home, body).ok()?)))
            else {
                return false;
            };
            let is_bounds_check = |&block: &usize| matches!(&body.blocks[block].terminator, Terminator::Assert { message, .. } if message.contains("index out of bounds"));
            flow.loops.iter().flatten().flatten().any(is_bounds_check)
        };
        let tests_length = |cover: &Cover| {
            let own = self.cover(cover.home, &[], None);
            own.is_ok_and(|own| {
                own.cost() <= CHEAP
                    && own.evaluations.iter().any(|each| {
                        each.returns
                            .contains(|part| *part.op() == Op::Field(Key::Len))
                    })
            })
        };
        covers
            .iter()
            .any(|cover| indexes_in_loop(cover.home) && tests_length(cover))
    }
}
