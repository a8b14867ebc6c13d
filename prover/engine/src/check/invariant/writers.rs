//! The functions that can make a value of a type, or change its private fields.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::escapes::{can_forge, is_vouched_for, may_hold};
use super::{Property, Subject};
use crate::Engine;
use crate::cover::{Cover, Instance};
use crate::exec::{Trace, Watch};
use crate::index::{Index, is_inside};
use crate::mir::{Body, BodyId, BodyKind};
use crate::proof::Obligation;
use crate::request::{Extent, Request};
use crate::term::Term;

/// A type with more of them than this is not tried.
const MOST_WRITERS: usize = 200;

/// A function that can make or change a value of the type, with its private helpers written in.
pub struct Writer {
    pub id: BodyId,
    pub instance: Instance,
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

/// All the functions that can make a value of the subject or change these fields of it, if all are
/// seen, for the sake of a cover.
pub fn writers(
    engine: &Engine,
    cover: &Cover,
    subject: &Subject,
    fields: &BTreeSet<usize>,
) -> Option<Vec<Writer>> {
    let (index, krate) = (&engine.index, subject.krate());
    let module = subject.privacy(index, fields)?;
    let is_insider =
        |id| index.krate(id) == krate && is_inside(&index.program.info(id).module, &module);
    let is_helper = |id| {
        id != cover.root
            && is_insider(id)
            && (is_private(index, id, &module) || is_inner_maker(index, id, &is_insider))
            && (index.live_callers(id).iter()).all(|point| {
                point.body != id && index.program.info(point.body).kind == BodyKind::Function
            })
    };
    let mut watch = Watch {
        ty: subject.ty().clone(),
        fields: fields.clone(),
        trusting: BTreeSet::from([cover.root]),
        helpers: index.program.bodies().filter(|&id| is_helper(id)).collect(),
    };
    let mut touching = touching(index, subject, &watch, is_insider)?;
    let (mut roots, mut pending) = (BTreeSet::new(), Vec::from_iter(touching.clone()));
    while let Some(id) = pending.pop() {
        if watch.helpers.contains(&id) {
            let callers = index.live_callers(id).into_iter().map(|point| point.body);
            pending.extend(callers.filter(|&caller| touching.insert(caller)));
        } else {
            roots.insert(id);
        }
    }
    roots
        .iter()
        .all(|&id| index.maker(id).is_none())
        .then_some(())?;
    watch.trusting.extend(&roots);
    let watch = Arc::new(watch);
    // Once a panic has begun, a broken value matters only if the check can still be evaluated.
    let is_seen_unwinding =
        (index.effects).may_run_after_panic(index.krate(cover.body), &|it| it == cover.body);
    let writer = |(id, instance): (BodyId, Instance)| {
        let trace = engine
            .trace(Request {
                instance: instance.clone(),
                ..Request::of(id, Extent::Watched(watch.clone()))
            })
            .ok()?;
        let helper = |point| index.callee(point).filter(|it| watch.helpers.contains(it));
        let skips_helper = trace.unentered.iter().any(|chain| {
            let helpers: Option<Vec<BodyId>> = chain.iter().copied().map(helper).collect();
            (helpers.and_then(|mut helpers| helpers.pop()))
                .is_some_and(|last| touching.contains(&last) || takes(index, last, &watch))
        });
        (!skips_helper).then_some(Writer {
            id,
            instance,
            trace,
            is_seen_unwinding,
        })
    };
    let instances = |id| {
        subject
            .instances(index, id)
            .into_iter()
            .map(move |it| (id, it))
    };
    let all: Vec<_> = roots.into_iter().flat_map(instances).collect();
    (all.len() <= MOST_WRITERS).then(|| all.into_iter().map(writer).collect())?
}

/// Whether a function can only be called directly, from inside the module.
fn is_private(index: &Index, id: BodyId, module: &str) -> bool {
    (index.program.info(id).visible_in.as_ref()).is_some_and(|scope| is_inside(scope, module))
        && index.hidden_caller(id).is_none()
}

/// Whether a library's function takes nothing, as `default` does, and in this program is only
/// called directly, from inside the module. What it makes may still be unfinished.
fn is_inner_maker(index: &Index, id: BodyId, is_insider: &dyn Fn(BodyId) -> bool) -> bool {
    index.program.krate(index.krate(id)).is_library
        && index
            .program
            .body(id)
            .is_ok_and(|body| body.parameters == 0)
        && index.is_only_named(id)
        && index
            .live_callers(id)
            .iter()
            .all(|point| is_insider(point.body))
}

/// The bodies that make a value or touch a watched field, unless some code may do so unseen.
fn touching(
    index: &Index,
    subject: &Subject,
    watch: &Watch,
    is_insider: impl Fn(BodyId) -> bool,
) -> Option<BTreeSet<BodyId>> {
    let (program, krate) = (index.program, subject.krate());
    // A value's address can get to a wild write by any way at all, even as text.
    (!is_vouched_for(index, watch) && !index.effects.has_wild_code(krate)).then_some(())?;
    let mut touching = BTreeSet::new();
    let can_name_it = |&id: &BodyId| index.linked(index.krate(id)).any(|linked| linked == krate);
    for id in program
        .bodies()
        .filter(can_name_it)
        .filter(|&id| index.may_run(id))
    {
        let body = program.body(id).ok()?;
        // The module of a body is not always known, but only an insider can touch the fields.
        let does_touch = touches(body, watch);
        touching.extend(does_touch.then_some(id));
        (!can_forge(index, id, body, watch, does_touch || is_insider(id))).then_some(())?;
    }
    // The workspace's generic code can be given the type from above.
    let naming = program
        .crate_ids()
        .filter(|&it| index.linked(it).any(|to| to == krate));
    let in_sight = BTreeSet::from_iter(naming.flat_map(|it| index.linked(it)));
    let may_be_given_it = |id: &BodyId| {
        let own = index.krate(*id);
        program.krate(own).is_member && in_sight.contains(&own) && program.is_generic(*id)
    };
    for id in (program.bodies().filter(may_be_given_it)).filter(|id| !can_name_it(id)) {
        (!can_forge(index, id, program.body(id).ok()?, watch, false)).then_some(())?;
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
