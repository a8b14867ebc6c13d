//! A check's figures and verdicts, for each line that calls its function.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use contract_prof_instrument::{Check, Position, SiteId, When};
use contract_prof_prover::{Goal, Outcome};

use super::reasons::Reasons;
use super::{Evidence, cost, skipped, solver_time};
use crate::formats::report::{Cost, SiteReport, Verdict};
use crate::profile::{CheckProfile, Measure, SiteProfile};
use crate::schedule::credit;
use crate::solve::proofs::Proof;

/// One check's call sites.
pub struct Sites<'a, 'p> {
    pub evidence: &'a Evidence<'a, 'p>,
    pub check: &'a Check,
    pub reasons: &'a Reasons<'a, 'p>,
    /// A proof that holds for every caller.
    pub general: Option<&'a Proof>,
    /// Whether no evaluation is left.
    pub is_gone: bool,
    /// Whether such proofs are expected to save all of its time.
    pub is_saved: bool,
}

/// What is known of one line.
#[derive(Default)]
struct Line<'a> {
    sampled: Option<&'a SiteProfile>,
    /// Each call on it, with the proofs of the routes that end there. One that cannot be
    /// rewritten has no id.
    calls: BTreeMap<Option<SiteId>, Vec<&'a Proof>>,
}

impl<'a> Sites<'a, '_> {
    /// One for each line, costliest first, and the rest of the check's figures if there is any.
    pub fn reports(&self) -> (Vec<SiteReport>, Option<Cost>) {
        let figures = self.evidence.run.profile.checks.get(&self.check.id);
        let lines = self.lines(figures);
        let rest = figures.map(unplaced).filter(|it| it.evaluations > 0);
        let is_only_line = lines.len() == 1;
        let report = |(position, line): (Position, Line)| {
            let sampled = line.sampled.map(|it| &it.measure);
            let whole = figures.map(|it| &it.measure).filter(|_| is_only_line);
            self.report(
                position,
                &line,
                &whole.or(sampled).cloned().unwrap_or_default(),
            )
        };
        let mut sites: Vec<SiteReport> = lines.into_iter().map(report).collect();
        sites.sort_by_key(|site| Reverse((site.cost.total_ns, site.cost.evaluations)));
        let is_saved =
            self.is_saved || sites.iter().all(|it| it.finding.verdict == Verdict::Pruned);
        let rest = rest.filter(|_| sites.len() > 1).map(|rest| {
            cost(
                &rest,
                if is_saved { rest.total_ns } else { 0 },
                Duration::ZERO,
            )
        });
        (sites, rest)
    }

    /// The lines that the samples, the MIR or the proofs name.
    fn lines(&self, figures: Option<&'a CheckProfile>) -> BTreeMap<Position, Line<'a>> {
        let Evidence {
            inventory, proofs, ..
        } = *self.evidence;
        let mut lines = BTreeMap::<Position, Line>::new();
        for site in figures.into_iter().flat_map(|it| &it.sites) {
            lines.entry(site.position.clone()).or_default().sampled = Some(site);
        }
        for caller in self.evidence.callers(self.check).into_iter().flatten() {
            lines
                .entry(caller.position)
                .or_default()
                .calls
                .entry(caller.site)
                .or_default();
        }
        for proof in proofs.of(self.check.id) {
            if let Some(site) = proof.skip().route.last().and_then(|&it| inventory.site(it)) {
                let line = lines.entry(site.position.clone()).or_default();
                line.calls.entry(Some(site.id)).or_default().push(proof);
            }
        }
        lines
    }

    fn report(&self, position: Position, line: &Line, measure: &Measure) -> SiteReport {
        let progress =
            |call: Option<SiteId>| self.evidence.progress(Goal::Site(self.check.id, call?));
        let drops_call = |it: &&Proof| it.skip().route.len() == 1 && it.skip().when == When::Always;
        let is_gone = self.is_gone
            || !line.calls.is_empty() && line.calls.values().all(|it| it.iter().any(drops_call));
        let own = line.calls.values().flatten().copied();
        let finding = match (
            own.chain(self.general).next(),
            line.calls.keys().next_back(),
        ) {
            (Some(proof), _) => skipped(proof, is_gone),
            (None, Some(&call @ Some(_))) => {
                self.reasons.of_call(progress(call).as_ref(), &position)
            }
            (None, Some(None)) => self.reasons.of_unwritable_call(),
            (None, None) => self.reasons.of_indirect_call(&position),
        };
        // The samples do not tell calls on one line apart.
        let shares = line.calls.values().map(|proofs| self.share(line, proofs));
        let share = match self.is_saved {
            true => 1.0,
            false => shares.sum::<f64>() / line.calls.len().max(1) as f64,
        };
        let times = (line.calls.iter())
            .map(|(&call, proofs)| solver_time(progress(call).as_ref(), proofs.iter().copied()));
        let is_unproved = |&call: &Option<SiteId>| {
            let outcome = progress(call).map(|it| it.outcome);
            matches!(outcome, Some(Outcome::Needed(_) | Outcome::NoCaller(_)))
        };
        SiteReport {
            can_be_established: line.calls.keys().any(is_unproved)
                && (self.evidence.goals).is_ok_and(|it| it.caller_can_establish(self.check.id)),
            cost: cost(
                measure,
                (measure.total_ns as f64 * share) as u64,
                times.sum(),
            ),
            position,
            finding,
        }
    }

    /// The share of a call's evaluations that these proofs remove.
    fn share(&self, line: &Line, proofs: &[&Proof]) -> f64 {
        let lines = |it: &&Proof| credit::lines_of(self.evidence.inventory, &it.skip().route);
        let routes = Vec::from_iter(proofs.iter().map(lines));
        match line.sampled {
            Some(site) => credit::share_along(site, &routes),
            None => f64::from(routes.iter().any(|route| route.len() == 1)),
        }
    }
}

fn unplaced(figures: &CheckProfile) -> Measure {
    let rest = |figure: fn(&Measure) -> u64| {
        let placed = figures.sites.iter().map(|site| figure(&site.measure)).sum();
        figure(&figures.measure).saturating_sub(placed)
    };
    Measure {
        evaluations: rest(|it| it.evaluations),
        total_ns: rest(|it| it.total_ns),
        below_resolution: figures.measure.below_resolution,
        ..Measure::default()
    }
}
