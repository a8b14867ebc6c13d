//! The control flow of one body: order, loops and live locals.

use std::collections::BTreeSet;

use crate::mir::{
    Block, BlockId, Body, Constant, Local, Operand, Place, Projection, Rvalue, Statement,
    Terminator, Ty,
};

/// Facts about the blocks that run without unwinding.
pub struct Flow {
    /// Each block's position in reverse postorder.
    pub rank: Vec<usize>,
    /// For the head of a loop, the loop's blocks.
    pub loops: Vec<Option<BTreeSet<BlockId>>>,
    /// The locals that may be read from the start of each block.
    pub live: Vec<BTreeSet<Local>>,
    /// Blocks that can only panic or exit, and leave no mark on the way.
    pub doomed: Vec<bool>,
}

impl Flow {
    /// Fails if a loop has two entries, which only resuming after an `await` makes.
    pub fn of(body: &Body) -> Result<Flow, &'static str> {
        let count = body.blocks.len();
        let postorder = postorder(body);
        let mut rank = vec![usize::MAX; count];
        let mut predecessors = vec![Vec::new(); count];
        for (position, &block) in postorder.iter().rev().enumerate() {
            rank[block] = position;
            body.blocks[block]
                .successors()
                .for_each(|next| predecessors[next].push(block));
        }
        let mut loops: Vec<Option<BTreeSet<BlockId>>> = vec![None; count];
        for &head in &postorder {
            let mut pending: Vec<BlockId> = predecessors[head]
                .iter()
                .copied()
                .filter(|&from| rank[from] >= rank[head])
                .collect();
            while let Some(block) = pending.pop() {
                if rank[block] < rank[head] {
                    return Err("a loop with an `await` in it");
                }
                if loops[head]
                    .get_or_insert_with(|| BTreeSet::from([head]))
                    .insert(block)
                {
                    pending.extend(&predecessors[block]);
                }
            }
        }
        let mut doomed = vec![false; count];
        for &block in &postorder {
            doomed[block] = body.blocks[block].leaves_no_mark(body)
                && body.blocks[block].successors().all(|next| doomed[next]);
        }
        Ok(Flow {
            rank,
            loops,
            live: liveness(body, &postorder),
            doomed,
        })
    }
}

fn postorder(body: &Body) -> Vec<BlockId> {
    let mut seen = vec![false; body.blocks.len()];
    let (mut order, mut stack) = (Vec::new(), vec![(0, false)]);
    while let Some((block, is_done)) = stack.pop() {
        if is_done {
            order.push(block);
        } else if !std::mem::replace(&mut seen[block], true) {
            stack.push((block, true));
            stack.extend(body.blocks[block].successors().map(|next| (next, false)));
        }
    }
    order
}

fn liveness(body: &Body, postorder: &[BlockId]) -> Vec<BTreeSet<Local>> {
    let mut live = vec![BTreeSet::new(); body.blocks.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &id in postorder {
            let block = &body.blocks[id];
            let mut locals: BTreeSet<Local> = block
                .successors()
                .flat_map(|next| &live[next])
                .copied()
                .collect();
            let mut step = |written: Option<&Place>, read: Vec<&Place>| {
                let partly = written.filter(|place| !place.projections.is_empty());
                written.map(|place| locals.remove(&place.local));
                locals.extend(read.into_iter().chain(partly).flat_map(Place::locals));
            };
            let (written, read) = block.terminator.places();
            step(written, read);
            for statement in block.statements.iter().rev() {
                if let Statement::Assign(place, value) = statement {
                    step(Some(place), value.places());
                }
            }
            changed |= locals.len() != live[id].len();
            live[id] = locals;
        }
    }
    live
}

impl Block {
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

    pub(crate) fn assignments(&self) -> impl Iterator<Item = (&Place, &Rvalue)> {
        self.statements
            .iter()
            .filter_map(|statement| match statement {
                Statement::Assign(place, value) => Some((place, value)),
                Statement::RawWrite => None,
            })
    }

    /// Whether it does not return, only fills temporaries with the standard library's values, and
    /// calls nothing but formatting and panics. A destructor could see anything more.
    fn leaves_no_mark(&self, body: &Body) -> bool {
        let is_users = |ty: &Ty| match ty {
            Ty::Adt(path, _) => !path.starts_with("std::"),
            _ => matches!(ty, Ty::Closure(..)),
        };
        let leaves_mark = |(place, value): (&Place, &Rvalue)| {
            !place.projections.is_empty()
                || (matches!(value, Rvalue::Aggregate(..)) && is_users(&body.locals[place.local]))
        };
        let has_closure = |ty: &Ty| ty.any(&|part| matches!(part, Ty::Closure(..)));
        !self.assignments().any(leaves_mark)
            && match &self.terminator {
                Terminator::Return => false,
                Terminator::Call(call) => call.callee.item().is_some_and(|item| {
                    let ends = item.path.starts_with("std::") && call.target.is_none();
                    (ends || item.path.starts_with("std::fmt::"))
                        && item.trait_args.is_none()
                        && !item.signature.iter().any(has_closure)
                }),
                _ => true,
            }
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
    pub(crate) fn item(&self) -> Option<&crate::mir::ItemRef> {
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
    fn locals(&self) -> impl Iterator<Item = Local> + '_ {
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
