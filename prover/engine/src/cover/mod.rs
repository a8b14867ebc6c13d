//! Finds traces that together hold every evaluation which a skip would leave out.

mod contracts;
pub mod inputs;
mod routes;

use std::sync::Arc;

use contract_prof_instrument::{CheckId, Guard, Premises, SiteId, Skip, When};

pub use contract_prof_effects::Instance;

use crate::exec::{Claim, Evaluation, Focus, Trace};
use crate::index::{CallPoint, Index};
use crate::mir::BodyId;
use crate::proof::Obligation;
use crate::request::{Extent, Request};
use crate::term::Term;
use crate::{Engine, Obstacle};

/// All the evaluations of a check in one body that one chain of calls leads to.
pub struct Cover {
    /// The body that the trace starts from, on arbitrary arguments.
    pub root: BodyId,
    /// The types that the root is limited to. Most covers leave them open.
    pub instance: Instance,
    /// The body that holds the check.
    pub body: BodyId,
    pub calls: Vec<CallPoint>,
    /// How often its loops are unrolled, unless they are summarised.
    pub unroll: Option<usize>,
    pub trace: Arc<Trace>,
    pub evaluations: Vec<Evaluation>,
}

impl Cover {
    /// That no loop outruns the times that it was unrolled, and that each evaluation passes.
    pub fn obligations(&self) -> Vec<Obligation> {
        let cuts = self.trace.cuts.iter().map(|cut| Obligation {
            at: cut.clone(),
            goal: Term::bool(false),
        });
        cuts.chain(self.evaluations.iter().map(Obligation::from))
            .collect()
    }

    /// The least that one evaluation costs, roughly, in machine instructions.
    pub fn cost(&self) -> u64 {
        let costs = self.evaluations.iter().map(|evaluation| evaluation.cost);
        costs.min().unwrap_or(0)
    }
}

/// Makes the covers of one check.
#[derive(Clone)]
pub struct Coverage<'a> {
    pub engine: &'a Engine<'a>,
    pub check: CheckId,
    /// What is taken to have happened before, if the check is a function contract's.
    pub premises: Premises,
    /// What has held on entry to the check's function. It ends unrolled loops sooner.
    pub guard: Option<Guard>,
}

impl<'a> Coverage<'a> {
    pub fn new(engine: &'a Engine<'a>, check: CheckId) -> Self {
        Coverage {
            engine,
            check,
            premises: Premises::default(),
            guard: None,
        }
    }

    /// With the premises or the guard that a skip names.
    pub fn of(engine: &'a Engine<'a>, skip: &Skip) -> Self {
        let mut coverage = Coverage::new(engine, skip.check);
        match &skip.when {
            When::Implied(premises) => coverage.premises = premises.clone(),
            When::InRange(guard) => coverage.guard = Some(guard.clone()),
            When::Always | When::AfterFirst(_) => {}
        }
        coverage
    }

    pub fn index(&self) -> &'a Index<'a> {
        &self.engine.index
    }

    /// Whether the check is a predicate of a function contract, which has no code round it.
    pub fn is_predicate(&self) -> bool {
        self.index().inventory.is_predicate(self.check)
    }

    /// One cover for each body that holds the check, whoever calls it.
    pub fn own(&self, unroll: Option<usize>) -> Result<Vec<Cover>, Obstacle> {
        self.through(&[], unroll)
    }

    /// One cover for each chain of calls that a route compiles to.
    pub fn through(&self, route: &[SiteId], unroll: Option<usize>) -> Result<Vec<Cover>, Obstacle> {
        if self.is_predicate() && route.is_empty() {
            return contracts::covers(self, Claim::Holds, unroll);
        }
        let chains = routes::chains(self.index(), self.check, route)?;
        let cover = |(body, calls): (BodyId, Vec<CallPoint>)| self.cover(body, &calls, unroll);
        chains.into_iter().map(cover).collect()
    }

    /// Covers whose evaluations pass if the predicate is pure and never panics.
    pub(crate) fn of_purity(&self) -> Result<Vec<Cover>, Obstacle> {
        contracts::covers(self, Claim::IsPure, None)
    }

    pub fn cover(
        &self,
        body: BodyId,
        calls: &[CallPoint],
        unroll: Option<usize>,
    ) -> Result<Cover, Obstacle> {
        self.cover_as(body, calls, unroll, &Instance::default())
    }

    /// Starts from the function around the first call, where most is known. If that call is in a
    /// closure which may be called from anywhere, it starts from the closure.
    pub fn cover_as(
        &self,
        body: BodyId,
        calls: &[CallPoint],
        unroll: Option<usize>,
        instance: &Instance,
    ) -> Result<Cover, Obstacle> {
        let first = calls.first().map_or(body, |point| point.body);
        let roots: Vec<BodyId> = self.index().nesting(first).collect();
        let from = |root| {
            let trace = self.trace_from(root, (body, calls), unroll, instance)?;
            let own = (trace.evaluations.iter()).filter(|each| {
                each.check == self.check && each.body == body && each.calls == calls
            });
            Ok(Cover {
                root,
                instance: instance.clone(),
                body,
                calls: calls.to_vec(),
                unroll,
                evaluations: own.cloned().collect(),
                trace,
            })
        };
        let mut outer = roots[1..].iter().rev();
        (outer.find_map(|&root| from(root).ok())).map_or_else(|| from(first), Ok)
    }

    /// A trace from a root, in which the calls and the body are never reached unseen.
    fn trace_from(
        &self,
        root: BodyId,
        (body, calls): (BodyId, &[CallPoint]),
        unroll: Option<usize>,
        instance: &Instance,
    ) -> Result<Arc<Trace>, Obstacle> {
        let index = self.index();
        let bodies: Vec<BodyId> = calls.iter().map(|point| point.body).chain([body]).collect();
        let ranges = (self.guard.as_ref())
            .filter(|_| unroll.is_some() && calls.is_empty() && root == body)
            .and_then(|guard| inputs::ranges(self, root, guard));
        let trace = |extent| {
            self.engine.trace(Request {
                root,
                instance: instance.clone(),
                unroll,
                ranges: ranges.clone().unwrap_or_default(),
                extent,
            })
        };
        let misses_calls =
            |trace: &Trace| trace.unentered.iter().any(|chain| calls.starts_with(chain));
        // Only the whole of a function shows where its closures can be called from.
        let is_direct =
            root == bodies[0] && bodies[1..].iter().all(|&it| index.maker(it).is_none());
        let trace = if is_direct {
            let whole = (self.engine.is_small(root, instance)).then(|| trace(Extent::WholeIfSmall));
            let focus = || Focus {
                calls: calls.to_vec(),
                body,
                check: self.check,
            };
            (whole.filter(|it| it.as_ref().is_ok_and(|whole| !misses_calls(whole))))
                .unwrap_or_else(|| trace(Extent::UpTo(focus())))?
        } else {
            trace(Extent::Whole)?
        };
        let is_lost = |(position, &body): (usize, &BodyId)| {
            let closures = (index.nesting(body)).take_while(|&outer| position > 0 || outer != root);
            let mut makers = closures.filter_map(|closure| Some([closure, index.maker(closure)?]));
            makers.any(|[closure, maker]| {
                trace.escaped.contains(&closure)
                    || trace.unidentified.contains(&maker)
                    || (index.effects).may_conjure(
                        index.krate(closure),
                        closure,
                        index.function(closure),
                    )
            })
        };
        if bodies.iter().enumerate().any(is_lost) {
            return Err(Obstacle::ClosureEscapes);
        }
        if misses_calls(&trace) {
            return Err(Obstacle::RouteTooLarge);
        }
        Ok(trace)
    }
}
