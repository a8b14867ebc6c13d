//! What the parts of a body read, write, call and lead to.

use super::*;

impl Block {
    /// The blocks that can come next, unwinding aside.
    pub fn successors(&self) -> impl Iterator<Item = BlockId> + '_ {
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

    /// The block that runs if its last step panics.
    pub fn cleanup(&self) -> Option<BlockId> {
        match self.unwind {
            Unwind::Cleanup(block) => Some(block),
            Unwind::Continue | Unwind::Terminate | Unwind::Unreachable => None,
        }
    }

    /// The blocks that can come next, also by unwinding.
    pub fn all_successors(&self) -> impl Iterator<Item = BlockId> + '_ {
        self.successors().chain(self.cleanup())
    }

    /// The operands of its statements and of its terminator, apart from a callee.
    pub fn operands(&self) -> impl Iterator<Item = &Operand> {
        self.assignments()
            .flat_map(|(_, value)| value.operands())
            .chain(self.terminator.operands())
    }

    /// The call that ends it.
    pub fn call(&self) -> Option<&Call> {
        match &self.terminator {
            Terminator::Call(call) => Some(call),
            _ => None,
        }
    }

    /// Its operands and its callee.
    pub fn all_operands(&self) -> impl Iterator<Item = &Operand> {
        self.operands().chain(self.call().map(|call| &call.callee))
    }

    /// Every place that it reads, writes or points to.
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        let assigned = self
            .assignments()
            .flat_map(|(place, value)| value.places().into_iter().chain([place]));
        let (written, read) = self.terminator.places();
        assigned.chain(written).chain(read)
    }

    /// The functions that it names.
    pub fn items(&self) -> impl Iterator<Item = &ItemRef> {
        self.all_operands().filter_map(Operand::item)
    }

    /// The two sides of each of its assignments.
    pub fn assignments(&self) -> impl Iterator<Item = (&Place, &Rvalue)> {
        self.statements
            .iter()
            .filter_map(|statement| match statement {
                Statement::Assign(place, value) => Some((place, value)),
                Statement::RawWrite => None,
            })
    }
}

impl Terminator {
    /// What it is given, apart from a callee.
    pub fn operands(&self) -> &[Operand] {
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
    pub fn places(&self) -> (Option<&Place>, Vec<&Place>) {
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
    /// The operands that it is computed from.
    pub fn operands(&self) -> Vec<&Operand> {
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

    /// The places that it reads or points to.
    pub fn places(&self) -> Vec<&Place> {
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
    /// The place that it is taken from.
    pub fn place(&self) -> Option<&Place> {
        match self {
            Operand::Place(place) => Some(place),
            Operand::Constant(..) => None,
        }
    }

    /// The function that this operand names.
    pub fn item(&self) -> Option<&ItemRef> {
        match self {
            Operand::Constant(_, Ty::FnItem(item)) => Some(item),
            _ => None,
        }
    }

    /// Its bits, if it is a literal scalar.
    pub fn bits(&self) -> Option<u128> {
        match self {
            Operand::Constant(Constant::Bits(bits), _) => Some(*bits),
            _ => None,
        }
    }
}

impl Place {
    /// Whether it goes through a [`Projection::Overlay`].
    pub fn has_overlay(&self) -> bool {
        (self.projections.iter()).any(|it| matches!(it, Projection::Overlay(..)))
    }

    /// The locals that it starts at, or is indexed by.
    pub fn locals(&self) -> impl Iterator<Item = Local> + '_ {
        let indices = self
            .projections
            .iter()
            .filter_map(|projection| match projection {
                Projection::Index(local) => Some(*local),
                _ => None,
            });
        indices.chain([self.local])
    }

    /// The position of the first step that no [`Projection::Deref`] is at or after.
    pub fn first_direct_step(&self) -> usize {
        let last_deref = (self.projections.iter()).rposition(|it| *it == Projection::Deref);
        last_deref.map_or(0, |at| at + 1)
    }

    /// Each step, with the type that it is taken from.
    pub fn steps<'a>(&'a self, body: &'a Body) -> impl Iterator<Item = (Ty, &'a Projection)> {
        let mut last: Option<(Ty, &Projection)> = None;
        self.projections.iter().map(move |step| {
            let from = match &last {
                Some((ty, step)) => step.ty(ty).expect("the place is well typed"),
                None => body.locals[self.local].clone(),
            };
            last = Some((from.clone(), step));
            (from, step)
        })
    }
}
