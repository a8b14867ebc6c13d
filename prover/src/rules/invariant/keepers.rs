//! The functions that can make a value of a type, or change its private fields.

use std::collections::BTreeSet;

use crate::exec::{Options, Trace, Watch, execute};
use crate::index::is_inside;
use crate::mir::{Body, BodyId, BodyKind, Ty};
use crate::rules::Rules;

/// A type with more of them than this is not tried.
const MOST_KEEPERS: usize = 200;

/// A function that can make or change a value of the type.
pub(super) struct Keeper {
    pub id: BodyId,
    pub trace: Trace,
}

impl Rules<'_> {
    /// Traces of all the functions that can make a value or change these fields of it.
    pub(super) fn keepers(
        &self,
        method: BodyId,
        ty: &Ty,
        fields: BTreeSet<usize>,
    ) -> Option<Vec<Keeper>> {
        let (program, krate) = (self.index.program, self.index.krate(method));
        let module = self.privacy(krate, ty, &fields)?;
        let mut watch = Watch {
            ty: ty.clone(),
            fields,
            helpers: BTreeSet::new(),
        };
        let is_insider = |id: BodyId| {
            self.index.krate(id) == krate && is_inside(&program.info(id).module, &module)
        };
        let name = crate::describe::ty(&Ty::Adt(
            if let Ty::Adt(path, _) = ty {
                path.clone()
            } else {
                return None;
            },
            [].into(),
        ));
        if self.is_vouched_for(krate, &watch) {
            return None;
        }
        let mut touching = BTreeSet::new();
        for id in program.bodies().filter(|&id| {
            self.index
                .linked(self.index.krate(id))
                .any(|linked| linked == krate)
        }) {
            match program.body(id) {
                Ok(body) => {
                    // The module of a body is not always known, but only an insider can touch the fields.
                    let does_touch = touches(body, &watch);
                    if self.can_forge(id, body, &watch, does_touch || is_insider(id)) {
                        return None;
                    }
                    touching.extend(does_touch.then_some(id));
                }
                Err(_) if program.text(id).contains(&name) => {
                    return None;
                }
                _ => {}
            }
        }
        let is_helper = |id: BodyId| {
            let info = program.info(id);
            let is_private = info
                .visible_in
                .as_ref()
                .is_some_and(|scope| is_inside(scope, &module))
                && self.index.hidden_caller(id).is_none();
            id != method
                && is_private
                && self.index.callers(id).iter().all(|point| {
                    point.body != id && program.info(point.body).kind == BodyKind::Function
                })
        };
        watch.helpers = program
            .bodies()
            .filter(|&id| is_insider(id) && is_helper(id))
            .collect();
        let (mut roots, mut pending) = (BTreeSet::new(), Vec::from_iter(touching.clone()));
        while let Some(id) = pending.pop() {
            match watch.helpers.contains(&id) {
                true => pending.extend(
                    self.index
                        .callers(id)
                        .iter()
                        .map(|point| point.body)
                        .filter(|&caller| touching.insert(caller)),
                ),
                false => drop(roots.insert(id)),
            }
        }
        let keeper = |id: BodyId| {
            let trace = execute(
                self.index,
                id,
                Options {
                    watch: Some(watch.clone()),
                    ..Options::default()
                },
            )
            .ok()?;
            let is_helper_call = |point| {
                self.index
                    .callee(point)
                    .is_some_and(|callee| watch.helpers.contains(&callee))
            };
            let skips_helper = trace.unentered.iter().any(|chain| {
                chain.iter().copied().all(is_helper_call)
                    && chain
                        .last()
                        .and_then(|&point| self.index.callee(point))
                        .is_some_and(|callee| {
                            touching.contains(&callee) || self.takes(callee, &watch)
                        })
            });
            (!skips_helper).then_some(Keeper { id, trace })
        };
        roots
            .iter()
            .all(|&id| self.index.maker(id).is_none())
            .then_some(())
            .filter(|()| roots.len() <= MOST_KEEPERS)?;
        roots.into_iter().map(keeper).collect()
    }

    fn takes(&self, function: BodyId, watch: &Watch) -> bool {
        self.index.program.body(function).map_or(true, |body| {
            body.locals[1..=body.parameters]
                .iter()
                .any(|ty| self.may_hold(self.index.krate(function), ty, watch))
        })
    }
}

fn touches(body: &Body, watch: &Watch) -> bool {
    body.blocks.iter().any(|block| {
        block
            .assignments()
            .any(|(place, value)| !watch.touched_by(body, place, value).is_empty())
            || block
                .terminator
                .places()
                .0
                .is_some_and(|place| !watch.touched_through(body, place).is_empty())
    })
}
