//! From a route, which names calls in the source, to the calls in each crate that compiles it.

use contract_prof_instrument::{CheckId, SiteId};

use crate::Obstacle;
use crate::describe::function;
use crate::index::{CallPoint, Index};
use crate::mir::BodyId;
use crate::mir::reads::{self, Read};

/// Each body that holds the check, with each chain of calls by which the route leads to it.
pub fn chains(
    index: &Index,
    check: CheckId,
    route: &[SiteId],
) -> Result<Vec<(BodyId, Vec<CallPoint>)>, Obstacle> {
    let bodies = index.bodies_with(check).map_err(Obstacle::Unreadable)?;
    let Some(&first) = route.first() else {
        return Ok(bodies.into_iter().map(|body| (body, Vec::new())).collect());
    };
    index.inventory.site(first).ok_or(Obstacle::RouteAstray)?;
    let hidden_copy =
        |&site: &SiteId| reads::summed_up_as(Read::Site(site.0), || index.hidden_copy(site));
    if let Some(why) = route.iter().find_map(hidden_copy) {
        return Err(Obstacle::Unreadable(why));
    }
    let mut found = Vec::new();
    let mut pending: Vec<Vec<CallPoint>> = index.points(first).iter().map(|&it| vec![it]).collect();
    while let Some(chain) = pending.pop() {
        let callee = (chain.last())
            .and_then(|&point| index.callee(point))
            .ok_or(Obstacle::RouteAstray)?;
        if index.program.may_track_caller(index.krate(callee), callee) {
            let function = function(index.program, callee).into();
            return Err(Obstacle::TracksCaller { function });
        }
        let is_in_callee = |body| index.function(body) == callee;
        let before = pending.len() + found.len();
        if let Some(&next) = route.get(chain.len()) {
            let points = index.points(next).iter().filter(|it| is_in_callee(it.body));
            pending.extend(points.map(|&point| [chain.as_slice(), &[point]].concat()));
        } else {
            let reached = bodies.iter().filter(|&&body| is_in_callee(body));
            found.extend(reached.map(|&body| (body, chain.clone())));
        }
        if pending.len() + found.len() == before {
            return Err(Obstacle::RouteAstray);
        }
    }
    Ok(found)
}
