//! Undoes the lowering of `vec![a, b]`.
//!
//! It allocates an empty box, writes an array into it, moves it and converts it. Each compiler
//! allocates in its own way. Here the box becomes the array itself.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::*;

const INTO_VEC: &str = "std::slice::into_vec";
const CONVERSIONS: [&str; 2] = ["std::boxed::box_assume_init_into_vec_unsafe", INTO_VEC];
const ALLOCATIONS: [&str; 2] = ["std::boxed::Box::new_uninit", "std::alloc::exchange_malloc"];

/// How a local gets its value.
#[derive(Clone)]
enum Source {
    /// It is another, perhaps as a slice.
    Moved(Local),
    /// It is put together from these, and from constants.
    Parts(Vec<Local>),
    /// A new allocation of the size that these give.
    Allocation(Vec<Local>),
    /// In another way, or in several.
    Other,
}

/// The locals of one literal.
struct Literal {
    array: Ty,
    boxed: Local,
    /// What the box is made from.
    parts: Vec<Local>,
    /// Where it is moved to.
    moved: Vec<Local>,
}

pub fn restore_vec_literals(body: &mut Body) {
    let conversions =
        Vec::from_iter((0..body.blocks.len()).filter(|&it| converted(&body.blocks[it]).is_some()));
    if conversions.is_empty() {
        return;
    }
    let (sources, arrays) = (sources(body), arrays(body));
    let (mut boxes, mut parts, mut moved) = <(FxHashSet<_>, FxHashSet<_>, FxHashSet<_>)>::default();
    for block in conversions {
        let literal = converted(&body.blocks[block]).and_then(|it| literal(it, &sources, &arrays));
        let (Some(literal), Terminator::Call(call)) = (literal, &mut body.blocks[block].terminator)
        else {
            continue;
        };
        let item = ItemRef {
            signature: vec![
                literal.array.clone(),
                call.destination.ty(&body.locals).unwrap_or(Ty::Never),
            ],
            ..ItemRef::plain(INTO_VEC.into())
        };
        call.callee = Operand::Constant(Constant::ZeroSized, Ty::FnItem(Arc::new(item)));
        for &local in literal.moved.iter().chain([&literal.boxed]) {
            body.locals[local] = literal.array.clone();
        }
        (literal.parts.iter()).for_each(|&local| body.locals[local] = Ty::unit());
        boxes.insert(literal.boxed);
        parts.extend(literal.parts);
        moved.extend(literal.moved);
    }
    // Nothing is left to allocate, nor to free if an element's evaluation leaves the function.
    let is_gone = |place: &Place| {
        place.projections.is_empty()
            && (boxes.contains(&place.local) || parts.contains(&place.local))
    };
    for block in &mut body.blocks {
        (block.statements)
            .retain(|it| !matches!(it, Statement::Assign(place, _) if is_gone(place)));
        for statement in &mut block.statements {
            if let Statement::Assign(place, value) = statement
                && let Rvalue::Cast(_, operand, _) = value
                && moved.contains(&place.local)
            {
                *value = Rvalue::Use(operand.clone());
            }
        }
        if let Terminator::Drop { place, target }
        | Terminator::Call(Call {
            destination: place,
            target: Some(target),
            ..
        }) = &block.terminator
            && is_gone(place)
        {
            (block.terminator, block.unwind) = (Terminator::Goto(*target), Unwind::Unreachable);
        }
    }
    body.for_each_place(&mut |place| {
        if boxes.contains(&place.local) {
            place.projections.clear();
        }
    });
}

fn whole_local(operand: &Operand) -> Option<Local> {
    let place = operand.place()?;
    place.projections.is_empty().then_some(place.local)
}

/// The box that a block turns into a vector.
fn converted(block: &Block) -> Option<Local> {
    let call = block.call()?;
    let [boxed] = &call.arguments[..] else {
        return None;
    };
    whole_local(boxed).filter(|_| {
        call.callee
            .item()
            .is_some_and(|it| CONVERSIONS.contains(&&*it.path))
    })
}

fn sources(body: &Body) -> FxHashMap<Local, Source> {
    let locals = |operands: Vec<&Operand>| {
        let places = operands.into_iter().filter(|it| it.place().is_some());
        places.map(whole_local).collect::<Option<Vec<_>>>()
    };
    let mut sources = FxHashMap::default();
    for block in &body.blocks {
        let assigned = block.assignments().map(|(place, value)| {
            let source = match value {
                Rvalue::Use(from) | Rvalue::Cast(CastKind::Unsize, from, _) => {
                    whole_local(from).map(Source::Moved)
                }
                Rvalue::Cast(..) | Rvalue::Opaque(..) => {
                    locals(value.operands()).map(Source::Parts)
                }
                _ => None,
            };
            (place, source)
        });
        let called = block.call().map(|call| {
            let allocates = call
                .callee
                .item()
                .is_some_and(|it| ALLOCATIONS.contains(&&*it.path));
            let size = locals(call.arguments.iter().collect()).filter(|_| allocates);
            (&call.destination, size.map(Source::Allocation))
        });
        for (place, source) in assigned
            .chain(called)
            .filter(|(it, _)| it.projections.is_empty())
        {
            (sources.entry(place.local))
                .and_modify(|it| *it = Source::Other)
                .or_insert(source.unwrap_or(Source::Other));
        }
    }
    sources
}

/// The locals that an array is written behind, each with its type.
fn arrays(body: &Body) -> FxHashMap<Local, Ty> {
    let writes = body.blocks.iter().flat_map(Block::assignments);
    let arrays = writes.filter(|(place, value)| {
        matches!(value, Rvalue::Aggregate(Aggregate::Array, _))
            && matches!(&place.projections[..], [Projection::Deref, inside @ ..]
                if inside.iter().all(|it| matches!(it, Projection::Field(..) | Projection::Overlay(..))))
    });
    arrays
        .filter_map(|(place, _)| Some((place.local, place.ty(&body.locals)?)))
        .collect()
}

/// Only a macro of the standard library can write into a box that has just been allocated.
fn literal(
    converted: Local,
    sources: &FxHashMap<Local, Source>,
    arrays: &FxHashMap<Local, Ty>,
) -> Option<Literal> {
    /// No compiler takes more steps to make or move the box.
    const MOST_STEPS: usize = 8;
    let (mut boxed, mut moved) = (converted, Vec::new());
    while let Source::Moved(from) = sources.get(&boxed).filter(|_| moved.len() < MOST_STEPS)? {
        moved.push(std::mem::replace(&mut boxed, *from));
    }
    let (mut parts, mut next, mut is_allocated) = (vec![boxed], 0, false);
    while let Some(part) = parts.get(next) {
        let source = sources.get(part).filter(|_| next < MOST_STEPS)?;
        let (Source::Parts(from) | Source::Allocation(from)) = source else {
            return None;
        };
        is_allocated |= matches!(source, Source::Allocation(_));
        parts.extend(from);
        next += 1;
    }
    let array = arrays.get(&boxed).filter(|_| is_allocated)?.clone();
    Some(Literal {
        array,
        boxed,
        parts: parts.split_off(1),
        moved,
    })
}
