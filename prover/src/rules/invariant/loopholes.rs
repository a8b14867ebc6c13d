//! The ways round a type's privacy: unsafe code, and looking at a value after a panic.

use super::without_reference;
use crate::exec::Watch;
use crate::index::{Mark, writes_wildly};
use crate::mir::{Body, BodyId, CastKind, Operand, Resolution, Rvalue, Terminator, Ty};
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
        let is_constructor = |operand: &Operand| {
            operand.item().is_some_and(|item| {
                item.signature.last().is_some_and(|ty| watch.is_kind(ty))
                    && matches!(program.resolve(krate, item), Resolution::Constructor(_))
            })
        };
        let mut is_unsafe = false;
        for block in &body.blocks {
            let callee = if let Terminator::Call(call) = &block.terminator {
                Some(&call.callee)
            } else {
                None
            };
            if block.operands().chain(callee).any(is_constructor) {
                return true;
            }
            is_unsafe |= writes_wildly(body, block)
                || block.assignments().any(|(_, value)| {
                    matches!(value, Rvalue::Raw(_) | Rvalue::Cast(CastKind::Other, ..))
                });
        }
        is_unsafe
            && (is_insider
                || body
                    .locals
                    .iter()
                    .any(|ty| self.may_hold(krate, ty, watch, 6)))
    }

    pub(super) fn may_hold(&self, krate: usize, ty: &Ty, watch: &Watch, depth: u32) -> bool {
        let holds = |part: &Ty| depth == 0 || self.may_hold(krate, part, watch, depth - 1);
        match ty {
            Ty::Param(_) | Ty::Projection(..) => true,
            Ty::Array(part, _)
            | Ty::Slice(part)
            | Ty::Shared(part)
            | Ty::Unique(part)
            | Ty::Raw(part) => holds(part),
            Ty::Tuple(parts) | Ty::Closure(_, parts, _) => parts.iter().any(holds),
            Ty::Adt(_, parts) => {
                let own = self
                    .index
                    .program
                    .adt(krate, ty)
                    .filter(|adt| adt.krate.is_some());
                watch.is_kind(ty)
                    || parts.iter().any(holds)
                    || own
                        .iter()
                        .flat_map(|adt| &adt.variants)
                        .flat_map(|variant| &variant.fields)
                        .any(|field| holds(&field.ty))
            }
            _ => false,
        }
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
            let callees = body
                .blocks
                .iter()
                .filter_map(|block| match &block.terminator {
                    Terminator::Call(call) if Mark::of(call).is_none() => Some(&call.callee),
                    _ => None,
                });
            let is_ours = |path: &str| {
                linked
                    .iter()
                    .any(|&each| path.split("::").next() == Some(&program.crates[each].name))
            };
            let is_foreign_type = |ty: &Ty| matches!(without_reference(ty), Ty::Adt(path, _) if !path.starts_with("std::") && !is_ours(path));
            let mut items = body
                .blocks
                .iter()
                .flat_map(|block| block.operands())
                .chain(callees)
                .filter_map(Operand::item);
            // A panic's message is formatted from values as they then are.
            let name = &program.info(id).name;
            name.ends_with("::drop")
                || (name.ends_with("::fmt") && self.index.reaches_check(id))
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
