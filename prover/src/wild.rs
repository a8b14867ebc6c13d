//! Wild code: whatever may write to memory that its references do not lead to.

use crate::mir::{
    Block, Body, CastKind, ItemRef, Place, Program, Projection, Rvalue, Statement, Ty,
};

/// What formatting, thread-locals and `await` expand to is unsafe for other reasons.
const ONLY_READING: &[&str] = &[
    "std::fmt::",
    "std::future::",
    "std::hint::",
    "std::pin::Pin::new_unchecked",
    "std::sys::",
    "std::thread::",
];
const POINTER_ARITHMETIC: &[&str] = &["add", "new_unchecked", "offset", "offset_from", "sub"];

/// Whether a call may write to memory that its arguments' references do not lead to.
pub fn is_wild_call(item: &ItemRef) -> bool {
    let only_reads = ONLY_READING.iter().any(|it| item.path.starts_with(it));
    let only_computes =
        item.path.starts_with("std::ptr::") && POINTER_ARITHMETIC.contains(&item.name());
    let takes_pointer = item.signature.iter().rev().skip(1).any(Ty::is_pointer);
    !only_reads
        && !only_computes
        && (item.is_unsafe || (takes_pointer && !item.path.starts_with("std::")))
}

fn is_behind_pointer(body: &Body, place: &Place) -> bool {
    place.projections.contains(&Projection::Deref)
        && (place.steps(body)).any(|step| matches!(step, (Ty::Raw(..), Projection::Deref)))
}

/// Whether a block may write through a raw pointer.
pub fn writes_wildly(body: &Body, block: &Block) -> bool {
    let is_raw = |place| is_behind_pointer(body, place);
    let writes = |statement| match statement {
        &Statement::RawWrite => true,
        Statement::Assign(place, Rvalue::Unique(borrowed)) => is_raw(place) || is_raw(borrowed),
        Statement::Assign(place, _) => is_raw(place),
    };
    block.statements.iter().any(writes)
        || block.call().is_some_and(|call| {
            is_raw(&call.destination) || call.callee.item().is_some_and(is_wild_call)
        })
}

/// Whether a block makes a cell out of a raw pointer. Safe code can then write wildly through it.
pub fn conjures_cell(program: &Program, krate: usize, body: &Body, block: &Block) -> bool {
    let borrowed = block.assignments().filter_map(|(_, value)| match value {
        Rvalue::Shared(place) if is_behind_pointer(body, place) => Some(place),
        _ => None,
    });
    let calls = block
        .call()
        .filter(|call| call.callee.item().is_some_and(is_wild_call));
    let mut made = borrowed.chain(calls.map(|call| &call.destination));
    made.any(|place| program.may_hold_cell(krate, &body.place_ty(place)))
}

/// Whether a body may make, take or write through a raw pointer, or transmute a value.
pub fn handles_pointers(body: &Body) -> bool {
    let has_pointer = |types: &[Ty]| types.iter().any(|ty| ty.any(&Ty::is_pointer));
    let casts = |(_, value): (&Place, &Rvalue)| {
        matches!(value, Rvalue::Raw(_) | Rvalue::Cast(CastKind::Other, ..))
    };
    has_pointer(&body.locals[..=body.parameters])
        || body.blocks.iter().any(|block| {
            writes_wildly(body, block)
                || block.assignments().any(casts)
                || block.places().any(Place::has_overlay)
                || block.items().any(|item| has_pointer(&item.signature))
        })
}
