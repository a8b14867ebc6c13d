//! The ways round a type's privacy: unsafe code, and looking at a value after a panic.

use contract_prof_effects::handles_pointers;

use crate::exec::Watch;
use crate::index::{Index, Mark};
use crate::mir::{Block, Body, BodyId, CrateId, ItemRef, Program, Resolution, Ty};

/// Whether a body may make or change a value of the type in a way that is not followed.
pub fn can_forge(index: &Index, id: BodyId, body: &Body, watch: &Watch, is_insider: bool) -> bool {
    let (program, krate) = (index.program, index.krate(id));
    let is_constructor = |item: &ItemRef| {
        item.signature.last().is_some_and(|ty| watch.is_kind(ty))
            && matches!(program.resolve(krate, item), Resolution::Constructor(_))
    };
    let meets_type = || {
        is_insider
            || body
                .locals
                .iter()
                .any(|ty| may_hold(index, krate, ty, watch))
    };
    body.blocks
        .iter()
        .flat_map(Block::items)
        .any(is_constructor)
        || (handles_pointers(body) && meets_type())
}

/// Whether another crate has been promised that it may make values of the type, as from zeroes.
pub fn is_vouched_for(index: &Index, krate: CrateId, watch: &Watch) -> bool {
    let mut types = index.program.vouched_for();
    types.any(|ty| ty.any(&Ty::is_doubtful) || may_hold(index, krate, ty, watch))
}

pub fn may_hold(index: &Index, krate: CrateId, ty: &Ty, watch: &Watch) -> bool {
    let may_be_it =
        |part: &Ty| matches!(part, Ty::Param(_) | Ty::Projection(..)) || watch.is_kind(part);
    index.program.may_hold(krate, ty, &may_be_it)
}

/// Whether any of the program's code can run, and look at a value, after a panic.
///
/// That takes a destructor, or catching the panic, or another thread. Safe std offers the last two
/// only through values with destructors of their own: the caught `Box<dyn Any>`, a lock's guard. So
/// it cannot happen in a program that owns no such value and calls nothing unseen but std.
pub fn sees_unwinding(index: &Index, krate: CrateId) -> bool {
    let (program, own) = (index.program, index.program.krate(krate));
    let linked: Vec<CrateId> = index.linked(krate).collect();
    let is_ours = |path: &str| {
        let mut names = linked.iter().map(|&each| &*program.krate(each).name);
        names.any(|name| path.split("::").next() == Some(name))
    };
    let is_unseen = |item: &ItemRef| match program.resolve(krate, item) {
        // The impls of a trait of ours are among the bodies that are looked at.
        Resolution::Unknown if item.trait_args.is_some() && is_ours(&item.path) => false,
        Resolution::Unknown => !item.path.starts_with("std::"),
        _ => false,
    };
    let may_outlive_panic = |body: &Body| {
        let unmarked = (body.blocks.iter()).filter(|it| it.call().and_then(Mark::of).is_none());
        body.locals
            .iter()
            .any(|ty| may_run_own_code(program, krate, ty))
            || unmarked.flat_map(Block::items).any(is_unseen)
    };
    let mut bodies = (program.bodies()).filter(|&id| linked.contains(&index.krate(id)));
    own.is_library
        || (!own.panic_aborts && bodies.any(|id| program.body(id).map_or(true, may_outlive_panic)))
}

/// Whether dropping a value may run code that is not std's. A parameter stands for a type that
/// some other local has, and a reference drops nothing.
fn may_run_own_code(program: &Program, krate: CrateId, ty: &Ty) -> bool {
    let is_only_std = || {
        !ty.any(&|part| match part {
            Ty::Adt(path, _) => !path.starts_with("std::"),
            _ => {
                part.is_abstract()
                    || matches!(part, Ty::Closure(..) | Ty::FnItem(_) | Ty::FnPointer(_))
            }
        })
    };
    let in_parts = || (ty.parts().into_iter()).any(|part| may_run_own_code(program, krate, part));
    match ty {
        Ty::Param(_) | Ty::Projection(..) => false,
        _ if program.drop_is_inert(krate, ty) || is_only_std() => false,
        Ty::Adt(..) => !program.drop_is_inert(krate, &ty.map(|_| Ty::unit())) || in_parts(),
        _ => ty.is_abstract() || in_parts(),
    }
}
