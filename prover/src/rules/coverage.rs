//! Finds traces that hold every evaluation which a skip would leave out.

use std::sync::Arc;

use contract_prof_instrument::SiteId;

use super::Rules;
use crate::exec::{Claim, Evaluation, Focus, Options, Trace, execute};
use crate::index::{CallPoint, Index};
use crate::memo::Memo;
use crate::mir::{BodyId, Substitution};
use crate::proof::Obligation;

/// No more traces than this are kept for later goals.
const MOST_KEPT: usize = 256;

type TraceKey = (BodyId, Substitution, Option<usize>, Extent);
type Traced = Result<Arc<Trace>, String>;

/// How much of a function a trace holds.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Extent {
    Whole,
    /// The whole, unless that is large.
    WholeIfSmall,
    UpTo(Focus),
    /// Up to a check, which is run on an arbitrary first parameter.
    Isolated(Focus),
}

/// The traces made so far, by their root, its types, the times that loops are unrolled and their extent.
#[derive(Default)]
pub struct Traces(Memo<TraceKey, Traced>);

impl Traces {
    pub(super) fn isolated(&self, index: &Index, focus: Focus) -> Traced {
        self.get(
            index,
            (
                focus.home,
                Substitution::default(),
                None,
                Extent::Isolated(focus),
            ),
        )
    }

    fn get(&self, index: &Index, key: TraceKey) -> Traced {
        let (root, instance, unroll, extent) = key.clone();
        let options = Options {
            unroll,
            instance,
            is_tentative: extent == Extent::WholeIfSmall,
            isolate: match &extent {
                Extent::Isolated(focus) => Some(focus.check),
                _ => None,
            },
            focus: match extent {
                Extent::UpTo(focus) | Extent::Isolated(focus) => Some(focus),
                _ => None,
            },
            ..Options::default()
        };
        self.0.limit(MOST_KEPT);
        self.0
            .get(key, || execute(index, root, options).map(Arc::new))
    }
}

/// All the evaluations of a check in one body that one chain of calls leads to.
pub struct Cover {
    pub root: BodyId,
    /// The types that the root is limited to. Most covers leave them open.
    pub instance: Substitution,
    pub home: BodyId,
    pub calls: Vec<CallPoint>,
    pub trace: Arc<Trace>,
    pub evaluations: Vec<Evaluation>,
}

impl Cover {
    pub fn obligations(&self) -> Vec<Obligation> {
        self.evaluations.iter().map(Obligation::from).collect()
    }

    pub fn cost(&self) -> u64 {
        self.evaluations
            .iter()
            .map(|evaluation| evaluation.cost)
            .min()
            .unwrap_or(0)
    }
}

impl Rules<'_> {
    /// One cover for each body that holds the check, whoever calls it.
    pub(super) fn own_covers(&self, unroll: Option<usize>) -> Result<Vec<Cover>, String> {
        if self.index.inventory.is_predicate(self.check) {
            return self.contract_covers(Claim::Holds, unroll);
        }
        self.index
            .homes(self.check)?
            .into_iter()
            .map(|home| self.cover(home, &[], unroll))
            .collect()
    }

    /// Whether all of a function can be traced at little cost.
    pub(super) fn is_small(&self, root: BodyId, instance: &Substitution) -> bool {
        let whole = (root, instance.clone(), None, Extent::WholeIfSmall);
        self.traces.get(self.index, whole).is_ok()
    }

    /// One cover for each chain of calls that a route compiles to.
    pub(super) fn route_covers(&self, route: &[SiteId]) -> Result<Vec<Cover>, String> {
        let astray = || "the calls no longer lead to the check".to_owned();
        let (homes, first) = (
            self.index.homes(self.check)?,
            route.first().ok_or_else(astray)?,
        );
        let position = &self
            .index
            .inventory
            .site(*first)
            .ok_or_else(astray)?
            .position;
        let file_name = position.file.rsplit('/').next().unwrap_or_default();
        if let Some(why) = self
            .index
            .unreadable_with(|text| text.contains(&format!("{file_name}:{}:", position.line)))
        {
            return Err(why);
        }
        let mut covers = Vec::new();
        let mut chains: Vec<Vec<CallPoint>> = self
            .index
            .points(*first)
            .iter()
            .map(|&point| vec![point])
            .collect();
        while let Some(chain) = chains.pop() {
            let callee = chain
                .last()
                .and_then(|&point| self.index.callee(point))
                .ok_or_else(astray)?;
            if (self.index.program).may_track_caller(self.index.krate(callee), callee) {
                return Err(format!(
                    "{} may have `#[track_caller]` from its trait",
                    self.name(callee)
                ));
            }
            let before = chains.len() + covers.len();
            if let Some(&next) = route.get(chain.len()) {
                let points = self
                    .index
                    .points(next)
                    .iter()
                    .filter(|point| self.index.function(point.body) == callee);
                chains.extend(points.map(|&point| [chain.as_slice(), &[point]].concat()));
            } else {
                for &home in homes
                    .iter()
                    .filter(|&&home| self.index.function(home) == callee)
                {
                    covers.push(self.cover(home, &chain, None)?);
                }
            }
            if chains.len() + covers.len() == before {
                return Err(astray());
            }
        }
        Ok(covers)
    }

    pub(super) fn cover(
        &self,
        home: BodyId,
        calls: &[CallPoint],
        unroll: Option<usize>,
    ) -> Result<Cover, String> {
        self.cover_as(home, calls, unroll, &Substitution::default())
    }

    /// Starts from the function around the first call, where most is known. If that call is in a
    /// closure which may be called from anywhere, it starts from the closure.
    pub(super) fn cover_as(
        &self,
        home: BodyId,
        calls: &[CallPoint],
        unroll: Option<usize>,
        instance: &Substitution,
    ) -> Result<Cover, String> {
        let bodies: Vec<BodyId> = calls.iter().map(|point| point.body).chain([home]).collect();
        let roots: Vec<BodyId> = self.index.nesting(bodies[0]).collect();
        let mut obstacle = String::new();
        for &root in roots.iter().rev() {
            let is_lost = |trace: &Trace, (position, &body): (usize, &BodyId)| {
                let closures = self
                    .index
                    .nesting(body)
                    .take_while(|&outer| position > 0 || outer != root);
                let mut makers =
                    closures.filter_map(|closure| Some([closure, self.index.maker(closure)?]));
                makers.any(|[closure, maker]| {
                    trace.escaped.contains(&closure) || trace.unidentified.contains(&maker)
                })
            };
            let trace = |extent| {
                self.traces
                    .get(self.index, (root, instance.clone(), unroll, extent))
            };
            let misses_calls =
                |trace: &Trace| trace.unentered.iter().any(|chain| calls.starts_with(chain));
            // Only the whole of a function shows where its closures can be called from.
            let is_direct = root == bodies[0]
                && bodies[1..]
                    .iter()
                    .all(|&body| self.index.maker(body).is_none());
            let traced = if is_direct {
                let whole = self
                    .is_small(root, instance)
                    .then(|| trace(Extent::WholeIfSmall));
                let focus = || Focus {
                    calls: calls.to_vec(),
                    home,
                    check: self.check,
                };
                (whole.filter(|it| it.as_ref().is_ok_and(|whole| !misses_calls(whole))))
                    .unwrap_or_else(|| trace(Extent::UpTo(focus())))
            } else {
                trace(Extent::Whole)
            };
            obstacle = match traced {
                Err(why) => why,
                Ok(trace) if bodies.iter().enumerate().any(|body| is_lost(&trace, body)) => {
                    "it is in a closure that is handed to unknown code".into()
                }
                Ok(trace) if misses_calls(&trace) => {
                    "the calls that lead to it are too large to follow".into()
                }
                Ok(trace) => {
                    let own = trace.evaluations.iter().filter(|each| {
                        each.check == self.check && each.body == home && each.calls == calls
                    });
                    return Ok(Cover {
                        root,
                        instance: instance.clone(),
                        home,
                        calls: calls.to_vec(),
                        evaluations: own.cloned().collect(),
                        trace,
                    });
                }
            };
        }
        Err(obstacle)
    }
}
