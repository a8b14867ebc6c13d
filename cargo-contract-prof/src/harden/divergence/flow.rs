//! Follows the differences between two builds to all that they can change, in one of the two.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::sync::Arc;

use contract_prof_effects::{Code, Effect, Effects};
use contract_prof_prover::Program;
use contract_prof_prover::mir::{
    Aggregate, Block, BlockId, BodyId, Call, ItemRef, Operand, Place, Rvalue, Terminator, Ty,
};

use super::branches::{Branches, is_mark};
use super::shapes::Census;
use super::storage::{Cell, Function};

pub struct Flow<'a> {
    effects: Effects<'a>,
    functions: BTreeMap<BodyId, Function<'a>>,
    differences: Vec<Cell>,
    /// What depends on each cell. What follows from blocks, choices and calls is found on demand.
    edges: HashMap<Cell, Vec<Cell>>,
}

impl<'a> Flow<'a> {
    pub fn new(program: &'a Program, ours: &Census, theirs: &Census) -> Self {
        let functions = program
            .bodies()
            .filter_map(|id| Some((id, Function::new(program, id)?)));
        let mut flow = Self {
            effects: Effects::new(program, is_mark),
            functions: functions.collect(),
            differences: ours.differences(theirs).cloned().collect(),
            edges: HashMap::new(),
        };
        let differences = BTreeSet::from_iter(&flow.differences);
        let mut optional = BTreeSet::new();
        for &cell in &differences {
            match *cell {
                Cell::Choice(..) => optional.extend(flow.consequences(cell)),
                Cell::Block(..) => _ = optional.insert(cell.clone()),
                _ => {}
            }
        }
        let mut links = Links(HashMap::new());
        for function in flow.functions.values() {
            let id = function.id;
            let regions = ours.regions.get(&id).map_or(&[][..], Vec::as_slice);
            for (at, block) in function.body.blocks.iter().enumerate() {
                for (check, _) in regions.iter().filter(|it| it.1.contains(&at)) {
                    links.check(function, at, Cell::Verdict(*check));
                }
                // What debug code passes to a function says nothing of the calls in release.
                let is_in_both = !optional.contains(&Cell::Block(id, at))
                    && ours.has_counterpart(theirs, (id, at));
                (block.assignments()).for_each(|(to, value)| links.assignment(function, to, value));
                match &block.terminator {
                    Terminator::Call(call) => {
                        let has_other_arguments = differences.contains(&Cell::Effects(id, at));
                        links.call(function, at, call, is_in_both, has_other_arguments);
                    }
                    Terminator::Switch { value, .. } => {
                        links.add(function.take(value), &[Cell::Choice(id, at)]);
                    }
                    _ => {}
                }
            }
            let info = program.info(id);
            if let Some((_, name)) = info
                .name
                .rsplit_once("::")
                .filter(|_| info.called_implicitly)
            {
                links.add([Cell::Local(id, 0)], &[Cell::Method(name.into())]);
            }
        }
        flow.edges = links.0;
        flow
    }

    /// All that may differ, each with what it follows from, unless it is a difference itself.
    pub fn spread(mut self) -> BTreeMap<Cell, Option<Cell>> {
        let differences = std::mem::take(&mut self.differences).into_iter();
        let mut pending = VecDeque::from_iter(differences.map(|cell| (cell, None)));
        let mut found = BTreeMap::new();
        while let Some((cell, cause)) = pending.pop_front() {
            if !found.contains_key(&cell) {
                let direct = self.edges.remove(&cell).unwrap_or_default();
                let next = direct.into_iter().chain(self.consequences(&cell));
                pending.extend(next.map(|it| (it, Some(cell.clone()))));
                found.insert(cell, cause);
            }
        }
        found
    }

    fn consequences(&self, cell: &Cell) -> Vec<Cell> {
        let (Cell::Choice(id, _)
        | Cell::Block(id, _)
        | Cell::Call(id, _)
        | Cell::Effects(id, _)
        | Cell::Runs(id)) = *cell
        else {
            return Vec::new();
        };
        let Some(function) = self.functions.get(&id) else {
            return vec![Cell::SharedState];
        };
        let blocks = &function.body.blocks;
        match *cell {
            Cell::Choice(_, at) => {
                let controlled = Branches::of(function.body).controlled_by(at);
                controlled
                    .into_iter()
                    .map(|at| Cell::Block(id, at))
                    .collect()
            }
            Cell::Block(_, at) => {
                let call = blocks[at].call().map(|_| Cell::Call(id, at));
                assigned(function, &blocks[at]).chain(call).collect()
            }
            Cell::Call(_, at) => returned(function, &blocks[at])
                .chain([Cell::Effects(id, at)])
                .collect(),
            Cell::Effects(_, at) => self.changed_by_call(function, &blocks[at]),
            _ => {
                let changes = |block| {
                    assigned(function, block)
                        .chain(returned(function, block))
                        .chain(self.changed_by_call(function, block))
                };
                let outlives =
                    |it: &Cell| it.is_lasting() || matches!(it, Cell::Runs(_) | Cell::SharedState);
                blocks.iter().flat_map(changes).filter(outlives).collect()
            }
        }
    }

    fn changed_by_call(&self, function: &Function, block: &Block) -> Vec<Cell> {
        let Some(call) = block
            .call()
            .filter(|it| !it.callee.item().is_some_and(is_mark))
        else {
            return Vec::new();
        };
        let effect = call.callee.item().map_or(Effect::UNKNOWN, |item| {
            let code = Code::Call(Arc::new(item.clone()));
            self.effects
                .summary(function.krate, &code, &|_| None)
                .passing
        });
        let callee = call.callee.item().and_then(|it| function.resolve(it));
        let writes_shared = effect.contains(Effect::WRITES_SHARED);
        let mut cells = Vec::new();
        let mut reaches_out = writes_shared || effect.contains(Effect::WRITES_RAW);
        for argument in &call.arguments {
            let ty = function.body.operand_ty(argument);
            if writes_shared || can_write_through(&ty) {
                let pointees = function.pointees(argument);
                reaches_out |= pointees.iter().any(|it| !matches!(it, Cell::Local(..)));
                // The callee's own code tells which fields of such a value it changes.
                let is_own = callee.is_some() && function.fields_of(ty.peeled(), None).is_some();
                let is_borrowed = pointees.contains(&Cell::Referents(function.id));
                cells.extend(pointees.into_iter().filter(|_| !(is_own && is_borrowed)));
            }
        }
        cells.extend(callee.filter(|_| reaches_out).map(Cell::Runs));
        cells.extend(
            effect
                .intersects(Effect::WRITES_SHARED | Effect::UNSEEN)
                .then_some(Cell::SharedState),
        );
        cells
    }
}

/// What the statements of a block write, with the closures that it makes and the values that it drops.
fn assigned<'b>(function: &'b Function, block: &'b Block) -> impl Iterator<Item = Cell> + 'b {
    let destructor = function.destructor(block).map(Cell::Runs);
    let written = block.assignments().flat_map(|(place, value)| {
        let mut cells = function.written(place);
        if let Rvalue::Aggregate(Aggregate::Closure(body), captures) = value {
            cells.extend(writable(function, captures));
            cells.extend(body.map(Cell::Runs));
        }
        cells
    });
    written.chain(destructor)
}

fn returned(function: &Function, block: &Block) -> impl Iterator<Item = Cell> + use<> {
    let written = block.call().map(|it| function.written(&it.destination));
    written.unwrap_or_default().into_iter()
}

fn writable(function: &Function, operands: &[Operand]) -> Vec<Cell> {
    let pointers = operands
        .iter()
        .filter(|it| can_write_through(&function.body.operand_ty(it)));
    pointers.flat_map(|it| function.pointees(it)).collect()
}

fn can_write_through(ty: &Ty) -> bool {
    ty.any(&|it| matches!(it, Ty::Unique(_) | Ty::Raw(_, true)))
}

/// What depends on each cell.
struct Links(HashMap<Cell, Vec<Cell>>);

impl Links {
    fn add(&mut self, from: impl IntoIterator<Item = Cell>, to: &[Cell]) {
        for cell in from {
            self.0.entry(cell).or_default().extend_from_slice(to);
        }
    }

    fn check(&mut self, function: &Function, at: BlockId, verdict: Cell) {
        let (block, verdict) = (&function.body.blocks[at], &[verdict]);
        self.add([Cell::Block(function.id, at)], verdict);
        // The statements before a first mark are not the check's. Its own all lead to a terminator.
        let operands = block.terminator.operands().iter();
        self.add(operands.flat_map(|it| function.take(it)), verdict);
    }

    fn assignment(&mut self, function: &Function, to: &Place, value: &Rvalue) {
        let fields = function.initialised(to, value);
        if !fields.is_empty() {
            for (field, operand) in fields {
                self.add(function.take(operand), &[Cell::Field(field)]);
            }
            return;
        }
        let mut inputs = Vec::from_iter(
            value
                .operands()
                .into_iter()
                .flat_map(|it| function.take(it)),
        );
        inputs.extend(value.places().into_iter().flat_map(|it| function.read(it)));
        inputs.extend(
            to.locals()
                .skip(1)
                .map(|index| Cell::Local(function.id, index)),
        );
        if let Rvalue::Aggregate(Aggregate::Closure(Some(body)), captures) = value {
            self.add(inputs, &[Cell::Local(*body, 1)]);
            self.add([Cell::Referents(*body)], &writable(function, captures));
            inputs = vec![Cell::Local(*body, 0)];
        }
        self.add(inputs, &function.written(to));
    }

    fn call(
        &mut self,
        function: &Function,
        at: BlockId,
        call: &Call,
        is_in_both: bool,
        has_other_arguments: bool,
    ) {
        let (item, whole) = (call.callee.item(), [Cell::Call(function.id, at)]);
        let Some(callee) = item.and_then(|it| function.resolve(it)) else {
            let inputs = call.arguments.iter().chain([&call.callee]);
            self.add(inputs.flat_map(|it| function.take(it)), &whole);
            let is_foreign = |ty: &Ty| {
                ty.is_abstract() || ty.adt_path().is_some_and(|it| !it.starts_with("std::"))
            };
            let may_be_ours = |it: &&ItemRef| it.generic_args().any(|ty| ty.any(&is_foreign));
            let method = item
                .filter(|it| it.trait_args.is_some())
                .filter(may_be_ours);
            return self.add(method.map(|it| Cell::Method(it.name().into())), &whole);
        };
        self.add(
            [Cell::Local(callee, 0)],
            &function.written(&call.destination),
        );
        self.add(
            [Cell::Referents(callee)],
            &writable(function, &call.arguments),
        );
        for (argument, parameter) in call.arguments.iter().zip(1..) {
            let parameter = [Cell::Local(callee, parameter)];
            self.add(
                function.take(argument),
                if is_in_both { &parameter } else { &whole },
            );
            if is_in_both && has_other_arguments {
                self.add([Cell::Effects(function.id, at)], &parameter);
            }
        }
    }
}
