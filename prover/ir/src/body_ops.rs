//! Walking and typing the parts of a body.

use std::collections::BTreeSet;

use super::*;

impl Projection {
    /// The type that this step leads to, unless it does not apply.
    pub fn ty(&self, from: &Ty) -> Option<Ty> {
        match (self, from) {
            (Projection::Deref, _) => from.pointee().cloned(),
            (Projection::Field(_, ty) | Projection::Overlay(_, ty), _) => Some(ty.clone()),
            (Projection::Downcast(_), _) | (Projection::Trim(..), Ty::Slice(_)) => {
                Some(from.clone())
            }
            (Projection::Trim(start, end), Ty::Array(element, length)) => match **length {
                Ty::Value(length) => {
                    let left = length.checked_sub(u128::from(*start) + u128::from(*end))?;
                    Some(Ty::Array(element.clone(), Ty::Value(left).into()))
                }
                _ => None,
            },
            (_, Ty::Slice(element) | Ty::Array(element, _)) => Some((**element).clone()),
            _ => None,
        }
    }
}

impl Body {
    /// The type of a place, before substitution.
    ///
    /// # Panics
    /// If a step does not apply to its type. Those of the body's own places all do.
    pub fn place_ty(&self, place: &Place) -> Ty {
        place.ty(&self.locals).expect("the place is well typed")
    }

    /// The type of an operand, before substitution.
    pub fn operand_ty(&self, operand: &Operand) -> Ty {
        match operand {
            Operand::Place(place) => self.place_ty(place),
            Operand::Constant(_, ty) => ty.clone(),
        }
    }

    /// Visits every place of its code and of its names.
    pub fn for_each_place(&mut self, visit: &mut impl FnMut(&mut Place)) {
        self.names.iter_mut().for_each(|(_, place)| visit(place));
        for block in &mut self.blocks {
            for statement in &mut block.statements {
                if let Statement::Assign(place, value) = statement {
                    visit(place);
                    value.for_each_place(visit);
                }
            }
            match &mut block.terminator {
                Terminator::Switch { value, .. }
                | Terminator::Assert {
                    condition: value, ..
                } => {
                    value.for_each_place(visit);
                }
                Terminator::Drop { place, .. } => visit(place),
                Terminator::Call(call) => {
                    call.callee.for_each_place(visit);
                    call.arguments
                        .iter_mut()
                        .for_each(|it| it.for_each_place(visit));
                    visit(&mut call.destination);
                }
                Terminator::Goto(_)
                | Terminator::Return
                | Terminator::Unreachable
                | Terminator::Resume => {}
            }
        }
    }
}

impl From<Local> for Place {
    fn from(local: Local) -> Place {
        Place {
            local,
            projections: Vec::new(),
        }
    }
}

impl Place {
    /// Its type, unless a step does not apply.
    pub fn ty(&self, locals: &[Ty]) -> Option<Ty> {
        let start = locals.get(self.local)?.clone();
        self.projections
            .iter()
            .try_fold(start, |ty, step| step.ty(&ty))
    }
}

impl Constant {
    /// How the text of an opaque one ends, if it tells the value only within its own dump.
    pub const UNSHOWN: &str = "(not shown)";
}

impl Operand {
    fn for_each_place(&mut self, visit: &mut impl FnMut(&mut Place)) {
        if let Operand::Place(place) = self {
            visit(place);
        }
    }
}

impl Rvalue {
    fn for_each_place(&mut self, visit: &mut impl FnMut(&mut Place)) {
        use Rvalue::*;
        match self {
            Shared(place) | Unique(place) | Raw(place) | Len(place) | Discriminant(place, _) => {
                visit(place)
            }
            Use(it) | Repeat(it, _) | Cast(_, it, _) | Not(it) | Neg(it) => {
                it.for_each_place(visit)
            }
            Binary(_, left, right) | Overflowing(_, left, right) => {
                left.for_each_place(visit);
                right.for_each_place(visit);
            }
            Aggregate(_, all) | Opaque(_, all) => {
                all.iter_mut().for_each(|it| it.for_each_place(visit))
            }
        }
    }
}

/// Some blocks, and all that they lead to.
pub fn reachable<I: IntoIterator<Item = BlockId>>(
    starts: impl IntoIterator<Item = BlockId>,
    next: impl Fn(BlockId) -> I,
) -> BTreeSet<BlockId> {
    let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(starts));
    while let Some(at) = pending.pop() {
        if found.insert(at) {
            pending.extend(next(at));
        }
    }
    found
}
