//! The functions that can make a value of a type, or change its private fields.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::escapes::{can_forge, is_vouched_for, may_hold, sees_unwinding};
use super::{Property, privacy, receiver};
use crate::Engine;
use crate::cover::{Extent, Request};
use crate::describe::last_segment;
use crate::exec::{Trace, Watch};
use crate::index::{Index, is_inside};
use crate::mir::{Body, BodyId, BodyKind, CrateId, Ty};
use crate::proof::Obligation;
use crate::term::Term;

/// A type with more of them than this is not tried.
const MOST_WRITERS: usize = 200;

/// A function that can make or change a value of the type, with its private helpers written in.
pub struct Writer {
    pub id: BodyId,
    pub trace: Arc<Trace>,
    /// Whether any code can look at what it leaves behind when it panics.
    is_seen_unwinding: bool,
}

impl Writer {
    /// That each value which it hands to other code has the property, unless that is assumed.
    pub fn obligations(&self, property: &Property, assumptions: &[Term]) -> Vec<Obligation> {
        let handovers = self.trace.handovers.iter();
        let seen = handovers.filter(|it| self.is_seen_unwinding || !it.by_unwinding);
        let obligations = seen.map(|handover| Obligation {
            at: handover.at.clone(),
            goal: property.of(&handover.value),
        });
        obligations
            .filter(|it| !assumptions.contains(&it.goal))
            .collect()
    }
}

/// All the functions that can make a method's receiver or change these fields of it, if all are seen.
pub fn writers(engine: &Engine, method: BodyId, fields: &BTreeSet<usize>) -> Option<Vec<Writer>> {
    let (index, krate) = (&engine.index, engine.index.krate(method));
    let ty = receiver(index, method)?;
    let module = privacy(index, krate, ty, fields)?;
    let is_insider =
        |id| index.krate(id) == krate && is_inside(&index.program.info(id).module, &module);
    let is_helper = |id| id != method && is_insider(id) && is_private(index, id, &module);
    let watch = Watch {
        ty: ty.clone(),
        fields: fields.clone(),
        helpers: index.program.bodies().filter(|&id| is_helper(id)).collect(),
    };
    let mut touching = touching(index, krate, &watch, is_insider)?;
    let (mut roots, mut pending) = (BTreeSet::new(), Vec::from_iter(touching.clone()));
    while let Some(id) = pending.pop() {
        if watch.helpers.contains(&id) {
            let callers = index.callers(id).iter().map(|point| point.body);
            pending.extend(callers.filter(|&caller| touching.insert(caller)));
        } else {
            roots.insert(id);
        }
    }
    (roots.len() <= MOST_WRITERS && roots.iter().all(|&id| index.maker(id).is_none()))
        .then_some(())?;
    let is_seen_unwinding = sees_unwinding(index, krate);
    let writer = |id: BodyId| {
        let trace = engine
            .trace(Request::of(id, Extent::Watched(watch.clone())))
            .ok()?;
        let helper = |point| index.callee(point).filter(|it| watch.helpers.contains(it));
        let skips_helper = trace.unentered.iter().any(|chain| {
            let helpers: Option<Vec<BodyId>> = chain.iter().copied().map(helper).collect();
            (helpers.and_then(|mut helpers| helpers.pop()))
                .is_some_and(|last| touching.contains(&last) || takes(index, last, &watch))
        });
        (!skips_helper).then_some(Writer {
            id,
            trace,
            is_seen_unwinding,
        })
    };
    roots.into_iter().map(writer).collect()
}

/// Whether a function is called only directly, by other functions inside the module.
fn is_private(index: &Index, id: BodyId, module: &str) -> bool {
    let program = index.program;
    (program.info(id).visible_in.as_ref()).is_some_and(|scope| is_inside(scope, module))
        && index.hidden_caller(id).is_none()
        && (index.callers(id).iter())
            .all(|point| point.body != id && program.info(point.body).kind == BodyKind::Function)
}

/// The bodies that make a value or touch a watched field, unless some code may do so unseen.
fn touching(
    index: &Index,
    krate: CrateId,
    watch: &Watch,
    is_insider: impl Fn(BodyId) -> bool,
) -> Option<BTreeSet<BodyId>> {
    let Ty::Adt(path, _) = &watch.ty else {
        return None;
    };
    (!is_vouched_for(index, krate, watch)).then_some(())?;
    let (program, mut touching) = (index.program, BTreeSet::new());
    let can_name_it = |&id: &BodyId| index.linked(index.krate(id)).any(|linked| linked == krate);
    for id in program.bodies().filter(can_name_it) {
        let is_unseen = match program.body(id) {
            Ok(body) => {
                // The module of a body is not always known, but only an insider can touch the fields.
                let does_touch = touches(body, watch);
                touching.extend(does_touch.then_some(id));
                can_forge(index, id, body, watch, does_touch || is_insider(id))
            }
            Err(_) => program.text(id).contains(last_segment(path)),
        };
        (!is_unseen).then_some(())?;
    }
    Some(touching)
}

fn touches(body: &Body, watch: &Watch) -> bool {
    body.blocks.iter().any(|block| {
        let (written, _) = block.terminator.places();
        (block.assignments()).any(|(place, value)| !watch.touched_by(body, place, value).is_empty())
            || written.is_some_and(|place| !watch.touched_through(body, place).is_empty())
    })
}

fn takes(index: &Index, function: BodyId, watch: &Watch) -> bool {
    index.program.body(function).map_or(true, |body| {
        let mut parameters = body.locals[1..=body.parameters].iter();
        parameters.any(|ty| may_hold(index, index.krate(function), ty, watch))
    })
}
