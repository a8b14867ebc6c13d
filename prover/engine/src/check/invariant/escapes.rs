//! The ways round a type's privacy that unsafe code has.

use contract_prof_effects::{Instance, handles_pointers};

use crate::exec::Watch;
use crate::index::Index;
use crate::mir::{Block, Body, BodyId, CrateId, ItemRef, Resolution, Ty};

/// Whether a body may make or change a value of the type in a way that is not followed.
pub fn can_forge(index: &Index, id: BodyId, body: &Body, watch: &Watch, is_insider: bool) -> bool {
    let (program, krate) = (index.program, index.krate(id));
    let is_constructor = |item: &ItemRef| {
        item.signature.last().is_some_and(|ty| watch.is_kind(ty))
            && matches!(program.resolve(krate, item), Resolution::Constructor(_))
    };
    // It may be declared in an `extern` block.
    let is_declared = |item: &ItemRef| {
        item.trait_args.is_none()
            && program.defines(krate, &item.path)
            && matches!(program.resolve(krate, item), Resolution::Unknown)
    };
    let is_unsafe =
        || handles_pointers(body) || body.blocks.iter().flat_map(Block::items).any(is_declared);
    let meets_in = |instance: &Instance| {
        let (krate, ty) = (instance.seen_from(program, id), |it| {
            instance.ty(program, id, it)
        });
        body.locals
            .iter()
            .any(|it| may_hold(index, krate, &ty(it), watch))
    };
    let used = || {
        program
            .is_generic(id)
            .then(|| index.effects.instances(id))?
    };
    let meets_type = || {
        is_insider
            || (meets_in(&Instance::default()) && used().is_none_or(|it| it.iter().any(meets_in)))
    };
    // Whoever declares an exported symbol chooses its type.
    let is_exported = program.info(id).is_entry
        && (body.locals[..=body.parameters].iter())
            .any(|ty| program.may_hold(krate, ty, &|it| watch.is_kind(it)));
    is_exported
        || body
            .blocks
            .iter()
            .flat_map(Block::items)
            .any(is_constructor)
        || (is_unsafe() && meets_type())
}

/// Whether another crate has been promised that it may make values of the type, as from zeroes.
pub fn is_vouched_for(index: &Index, watch: &Watch) -> bool {
    let mut types = index.program.vouched_for().into_iter();
    types.any(|(krate, ty)| ty.any(&Ty::is_doubtful) || may_hold(index, krate, &ty, watch))
}

pub fn may_hold(index: &Index, krate: CrateId, ty: &Ty, watch: &Watch) -> bool {
    let may_be_it =
        |part: &Ty| part.is_abstract() || matches!(part, Ty::FnPointer(_)) || watch.is_kind(part);
    index.program.may_hold(krate, ty, &may_be_it)
}
