//! What the parts of a body read, write, call and lead to.

use super::*;

impl Block {
    /// The blocks that can come next, unwinding aside.
    pub(crate) fn successors(&self) -> impl Iterator<Item = BlockId> + '_ {
        let (cases, last) = match &self.terminator {
            Terminator::Goto(target)
            | Terminator::Drop { target, .. }
            | Terminator::Assert { target, .. } => (&[][..], Some(*target)),
            Terminator::Switch {
                cases, otherwise, ..
            } => (cases.as_slice(), Some(*otherwise)),
            Terminator::Call(call) => (&[][..], call.target),
            Terminator::Return | Terminator::Unreachable | Terminator::Resume => (&[][..], None),
        };
        cases.iter().map(|(_, target)| *target).chain(last)
    }

    /// The operands of its statements and of its terminator, apart from a callee.
    pub(crate) fn operands(&self) -> impl Iterator<Item = &Operand> {
        self.assignments()
            .flat_map(|(_, value)| value.operands())
            .chain(self.terminator.operands())
    }

    pub(crate) fn call(&self) -> Option<&Call> {
        match &self.terminator {
            Terminator::Call(call) => Some(call),
            _ => None,
        }
    }

    /// Its operands and its callee.
    pub(crate) fn all_operands(&self) -> impl Iterator<Item = &Operand> {
        self.operands().chain(self.call().map(|call| &call.callee))
    }

    /// The functions that it names.
    pub(crate) fn items(&self) -> impl Iterator<Item = &ItemRef> {
        self.all_operands().filter_map(Operand::item)
    }

    pub(crate) fn assignments(&self) -> impl Iterator<Item = (&Place, &Rvalue)> {
        self.statements
            .iter()
            .filter_map(|statement| match statement {
                Statement::Assign(place, value) => Some((place, value)),
                Statement::RawWrite => None,
            })
    }
}

impl Terminator {
    pub(crate) fn operands(&self) -> &[Operand] {
        match self {
            Terminator::Switch { value, .. }
            | Terminator::Assert {
                condition: value, ..
            } => std::slice::from_ref(value),
            Terminator::Call(call) => &call.arguments,
            _ => &[],
        }
    }

    /// What it writes, and what it reads.
    pub(crate) fn places(&self) -> (Option<&Place>, Vec<&Place>) {
        static RESULT: Place = Place {
            local: 0,
            projections: Vec::new(),
        };
        let operands = self.operands().iter().filter_map(Operand::place);
        match self {
            Terminator::Return => (None, vec![&RESULT]),
            Terminator::Drop { place, .. } => (None, vec![place]),
            Terminator::Call(call) => (
                Some(&call.destination),
                operands.chain(call.callee.place()).collect(),
            ),
            _ => (None, operands.collect()),
        }
    }
}

impl Rvalue {
    pub(crate) fn operands(&self) -> Vec<&Operand> {
        match self {
            Rvalue::Use(x)
            | Rvalue::Repeat(x, _)
            | Rvalue::Cast(_, x, _)
            | Rvalue::Not(x)
            | Rvalue::Neg(x) => vec![x],
            Rvalue::Binary(_, a, b) | Rvalue::Overflowing(_, a, b) => vec![a, b],
            Rvalue::Aggregate(_, operands) | Rvalue::Opaque(_, operands) => {
                operands.iter().collect()
            }
            Rvalue::Shared(_)
            | Rvalue::Unique(_)
            | Rvalue::Raw(_)
            | Rvalue::Len(_)
            | Rvalue::Discriminant(..) => Vec::new(),
        }
    }

    pub(crate) fn places(&self) -> Vec<&Place> {
        match self {
            Rvalue::Shared(place)
            | Rvalue::Unique(place)
            | Rvalue::Raw(place)
            | Rvalue::Len(place)
            | Rvalue::Discriminant(place, _) => vec![place],
            _ => self
                .operands()
                .into_iter()
                .filter_map(Operand::place)
                .collect(),
        }
    }
}

impl Operand {
    pub(crate) fn place(&self) -> Option<&Place> {
        match self {
            Operand::Place(place) => Some(place),
            Operand::Constant(..) => None,
        }
    }

    /// The function that this operand names.
    pub(crate) fn item(&self) -> Option<&ItemRef> {
        match self {
            Operand::Constant(_, Ty::FnItem(item)) => Some(item),
            _ => None,
        }
    }

    pub(crate) fn bits(&self) -> Option<u128> {
        match self {
            Operand::Constant(Constant::Bits(bits), _) => Some(*bits),
            _ => None,
        }
    }
}

impl Place {
    pub(crate) fn locals(&self) -> impl Iterator<Item = Local> + '_ {
        let indices = self
            .projections
            .iter()
            .filter_map(|projection| match projection {
                Projection::Index(local) => Some(*local),
                _ => None,
            });
        indices.chain([self.local])
    }

    /// Each step, with the type that it is taken from.
    pub(crate) fn steps<'a>(
        &'a self,
        body: &'a Body,
    ) -> impl Iterator<Item = (Ty, &'a Projection)> {
        self.projections
            .iter()
            .enumerate()
            .map(move |(count, projection)| {
                (
                    body.place_ty(&Place {
                        local: self.local,
                        projections: self.projections[..count].to_vec(),
                    }),
                    projection,
                )
            })
    }
}
