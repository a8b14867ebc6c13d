//! The ways round a type's privacy: unsafe code, and looking at a value after a panic.

use contract_prof_effects::handles_pointers;

use super::without_reference;
use crate::exec::Watch;
use crate::index::Mark;
use crate::mir::{Block, Body, BodyId, ItemRef, Resolution, Ty};
use crate::rules::Rules;

impl Rules<'_> {
    /// Whether a body may make or change a value of the type in a way that is not followed.
    pub(super) fn can_forge(
        &self,
        id: BodyId,
        body: &Body,
        watch: &Watch,
        is_insider: bool,
    ) -> bool {
        let (program, krate) = (self.index.program, self.index.krate(id));
        let is_constructor = |item: &ItemRef| {
            item.signature.last().is_some_and(|ty| watch.is_kind(ty))
                && matches!(program.resolve(krate, item), Resolution::Constructor(_))
        };
        let meets_type =
            || is_insider || body.locals.iter().any(|ty| self.may_hold(krate, ty, watch));
        body.blocks
            .iter()
            .flat_map(Block::items)
            .any(is_constructor)
            || (handles_pointers(body) && meets_type())
    }

    /// Whether another crate has been promised that it may make values of the type, as from zeroes.
    pub(super) fn is_vouched_for(&self, krate: usize, watch: &Watch) -> bool {
        let mut types = self.index.program.vouched_for();
        types.any(|ty| ty.any(&Ty::is_doubtful) || self.may_hold(krate, ty, watch))
    }

    pub(super) fn may_hold(&self, krate: usize, ty: &Ty, watch: &Watch) -> bool {
        let may_be_it =
            |part: &Ty| matches!(part, Ty::Param(_) | Ty::Projection(..)) || watch.is_kind(part);
        self.index.program.may_hold(krate, ty, &may_be_it)
    }

    /// Whether any code can run, and look at a value, after a panic. It cannot in a program that
    /// has no destructor of its own, catches nothing, starts no thread and calls no other crate.
    pub(super) fn sees_unwinding(&self, krate: usize) -> bool {
        let program = self.index.program;
        if program.crates[krate].is_library {
            return true;
        }
        let linked: Vec<usize> = self.index.linked(krate).collect();
        let may_outlive_panic = |id: BodyId| {
            let Ok(body) = program.body(id) else {
                return true;
            };
            let is_ours = |path: &str| {
                linked
                    .iter()
                    .any(|&each| path.split("::").next() == Some(&program.crates[each].name))
            };
            let is_foreign_type = |ty: &Ty| matches!(without_reference(ty), Ty::Adt(path, _) if !path.starts_with("std::") && !is_ours(path));
            let unmarked = body
                .blocks
                .iter()
                .filter(|block| block.call().and_then(Mark::of).is_none());
            let mut items = unmarked.flat_map(Block::items);
            program.info(id).name.ends_with("::drop")
                || body.locals.iter().any(is_foreign_type)
                || items.any(|item| match item.path.strip_prefix("std::") {
                    Some(path) => {
                        path.starts_with("thread::")
                            || path.starts_with("panic::")
                            || path.contains("catch_unwind")
                    }
                    None => !is_ours(&item.path),
                })
        };
        !program.crates[krate].panic_aborts
            && program
                .bodies()
                .any(|id| linked.contains(&self.index.krate(id)) && may_outlive_panic(id))
    }
}
