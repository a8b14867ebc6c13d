//! Undoes the lowerings of rustc that expose the insides of `Box` and `vec!`.

use rustc_hash::FxHashMap;

use super::Read;
use super::rvalues::{BOX_COPY, FAKE_BORROW};
use super::vec_literals::restore_vec_literals;
use crate::*;

/// Simplifies a body, and checks that its jumps and places make sense.
pub fn simplify(mut body: Body) -> Read<Body> {
    let blocks = body.blocks.len();
    if body
        .blocks
        .iter()
        .flat_map(Block::all_successors)
        .any(|it| it >= blocks)
    {
        return Err("its MIR jumps to a block that it lacks".to_owned());
    }
    inline_pointers(&mut body)?;
    skip_box_frees(&mut body);
    restore_vec_literals(&mut body);
    let (locals, mut is_typed) = (body.locals.clone(), true);
    body.for_each_place(&mut |place| is_typed &= place.ty(&locals).is_some());
    is_typed
        .then_some(body)
        .ok_or_else(|| "a place in its MIR has no type".to_owned())
}

/// What a temporary stands for.
enum Alias {
    /// It is the place.
    Copy(Place),
    /// It points to the place.
    Pointer(Place),
}

/// The alias that an assignment makes, if it only serves to reach a place.
fn alias(body: &Body, value: &Rvalue) -> Option<Alias> {
    match value {
        Rvalue::Opaque(name, operands) => match (&**name, &operands[..]) {
            (FAKE_BORROW, [Operand::Place(place)]) => Some(Alias::Pointer(place.clone())),
            (BOX_COPY, [Operand::Place(place)]) => Some(Alias::Copy(place.clone())),
            _ => None,
        },
        Rvalue::Cast(CastKind::Other, Operand::Place(place), Ty::Raw(..)) => {
            // How many private fields lead to a box's pointer differs from compiler to compiler.
            let steps = Vec::from_iter(place.steps(body));
            let at = steps
                .iter()
                .rposition(|(ty, _)| ty.is_adt("std::boxed::Box"))?;
            let (owner, inside) = place.projections.split_at(at);
            (inside
                .iter()
                .all(|it| matches!(it, Projection::Overlay(0, _))))
            .then_some(())?;
            Some(Alias::Pointer(Place {
                local: place.local,
                projections: [owner, &[Projection::Deref]].concat(),
            }))
        }
        _ => None,
    }
}

/// Replaces each use of such a temporary by the place itself.
fn inline_pointers(body: &mut Body) -> Read<()> {
    let mut aliases = FxHashMap::default();
    let mut blocks = std::mem::take(&mut body.blocks);
    let mut is_sound = true;
    for block in &mut blocks {
        block.statements.retain(|statement| {
            let Statement::Assign(place, value) = statement else {
                return true;
            };
            let Some(alias) = alias(body, value) else {
                return true;
            };
            is_sound &=
                place.projections.is_empty() && aliases.insert(place.local, alias).is_none();
            false
        });
    }
    body.blocks = blocks;
    body.for_each_place(&mut |place| {
        for _ in 0..aliases.len() {
            let (base, rest) = match (aliases.get(&place.local), &place.projections[..]) {
                (Some(Alias::Copy(base)), rest @ [_, ..])
                | (Some(Alias::Pointer(base)), [Projection::Deref, rest @ ..]) => (base, rest),
                _ => break,
            };
            *place = Place {
                local: base.local,
                projections: [&base.projections, rest].concat(),
            };
        }
        is_sound &= !aliases.contains_key(&place.local);
    });
    match is_sound {
        true => Ok(()),
        false => Err("its MIR uses the inside of a `Box` in an unknown way".to_owned()),
    }
}

/// Once its contents are moved out, a box is freed by a call of `Drop::drop`, which does no more.
fn skip_box_frees(body: &mut Body) {
    for block in &mut body.blocks {
        if let Terminator::Call(Call {
            callee: Operand::Constant(_, Ty::FnItem(item)),
            arguments,
            target: Some(target),
            ..
        }) = &block.terminator
            && &*item.path == "std::ops::Drop::drop"
            && matches!(&item.self_ty, Some(ty @ Ty::Adt(_, args)) if ty.is_adt("std::boxed::Box") && args.len() == 1)
        {
            let borrow = arguments
                .first()
                .and_then(Operand::place)
                .map(|it| it.local);
            (block.statements).retain(|it| !matches!(it, Statement::Assign(place, Rvalue::Unique(_)) if Some(place.local) == borrow));
            (block.terminator, block.unwind) = (Terminator::Goto(*target), Unwind::Unreachable);
        }
    }
}
