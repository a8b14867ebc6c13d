//! Follows the differences between two builds to all that they can change, in one of the two.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use contract_prof_effects::{Code, Effect, Effects};
use contract_prof_prover::Program;
use contract_prof_prover::mir::{Aggregate, Block, BlockId, BodyId, Call, Rvalue};

use super::branches::{Branches, is_mark};
use super::census::Census;
use super::links::{Counterpart, Links};
use super::storage::{Cell, Function};

pub struct Flow<'a> {
    effects: Effects<'a>,
    functions: BTreeMap<BodyId, Function<'a>>,
    differences: BTreeSet<Cell>,
    /// What follows from blocks, choices and calls is not among these, but found on demand.
    links: Links,
    /// The blocks that the hardened build may run. None, if this is the debug build.
    shipped: BTreeSet<(BodyId, BlockId)>,
}

impl<'a> Flow<'a> {
    pub fn new(program: &'a Program, ours: &Census, theirs: &Census, is_release: bool) -> Self {
        let functions = program
            .bodies()
            .filter_map(|id| Some((id, Function::new(program, id)?)));
        let mut flow = Self {
            effects: Effects::new(program, is_mark),
            functions: functions.collect(),
            differences: ours.differences(theirs),
            links: Links::default(),
            shipped: BTreeSet::new(),
        };
        let mut optional = flow.differences.clone();
        let choices = flow
            .differences
            .iter()
            .filter(|it| matches!(it, Cell::Choice(..)));
        optional.extend(choices.flat_map(|it| flow.consequences(it)));
        for function in flow.functions.values() {
            let (id, live) = (function.id, function.live_blocks());
            let regions = ours.regions.get(&id).map_or(&[][..], Vec::as_slice);
            flow.links.function(function);
            for (at, block) in function.body.blocks.iter().enumerate() {
                for (check, _) in regions.iter().filter(|it| it.1.contains(&at)) {
                    flow.links.check(function, at, Cell::Verdict(*check));
                }
                let [own_calls, other_calls] = ours.calls_like(theirs, (id, at));
                let is_shipped =
                    is_release && live.contains(&at) && !ours.refused.contains(&(id, at));
                if is_shipped {
                    flow.shipped.insert((id, at));
                    if own_calls > other_calls {
                        flow.differences.extend(entered(function, block));
                    }
                }
                let is_altered = flow.differences.contains(&Cell::Effects(id, at));
                let counterpart = match optional.contains(&Cell::Block(id, at)) && !is_shipped {
                    true => Counterpart::Missing,
                    false if !is_altered => Counterpart::Same,
                    false if own_calls == other_calls || is_shipped && own_calls > other_calls => {
                        Counterpart::Altered
                    }
                    false if is_shipped => Counterpart::Same,
                    false => Counterpart::Missing,
                };
                flow.links.block(function, at, counterpart);
            }
        }
        flow
    }

    /// All that may differ, each with what it follows from, unless it is a difference itself.
    pub fn spread(mut self) -> BTreeMap<Cell, Option<Cell>> {
        let differences = std::mem::take(&mut self.differences).into_iter();
        let mut pending = VecDeque::from_iter(differences.map(|cell| (cell, None)));
        let mut found = BTreeMap::new();
        while let Some((cell, cause)) = pending.pop_front() {
            if let Entry::Vacant(entry) = found.entry(cell.clone()) {
                let direct = self.links.0.remove(&cell).unwrap_or_default();
                let next = direct.into_iter().chain(self.consequences(&cell));
                pending.extend(next.map(|it| (it, Some(cell.clone()))));
                entry.insert(cause);
            }
        }
        found
    }

    fn consequences(&self, cell: &Cell) -> Vec<Cell> {
        let Some(id) = cell.body() else {
            return match cell {
                Cell::SharedState => self.calls_with(Effect::READS_SHARED),
                Cell::World => {
                    self.calls_with(Effect::READS_SHARED | Effect::PROCESS | Effect::SYSTEM)
                }
                _ => Vec::new(),
            };
        };
        let Some(function) = self.functions.get(&id) else {
            return Vec::from_iter(matches!(cell, Cell::Runs(_)).then_some(Cell::World));
        };
        let blocks = &function.body.blocks;
        let entered_at =
            |at| entered(function, &blocks[at]).filter(move |_| self.shipped.contains(&(id, at)));
        match *cell {
            Cell::Choice(_, at) => {
                let branches = Branches::of(function.body);
                let controlled = branches
                    .controlled_by(at)
                    .into_iter()
                    .map(|at| Cell::Block(id, at));
                let may_panic = branches.guards_panic(at) && self.shipped.contains(&(id, at));
                controlled
                    .chain(may_panic.then_some(Cell::Panics(id)))
                    .collect()
            }
            Cell::Block(_, at) => {
                let call = blocks[at].call().map(|_| Cell::Call(id, at));
                assigned(function, &blocks[at])
                    .chain(call)
                    .chain(entered_at(at))
                    .collect()
            }
            Cell::Call(_, at) => returned(function, &blocks[at])
                .chain([Cell::Effects(id, at)])
                .collect(),
            Cell::Effects(_, at) => self.changed_by_call(function, &blocks[at]),
            Cell::Whole(_) => (0..blocks.len()).map(|at| Cell::Block(id, at)).collect(),
            Cell::Entered(_) => (0..blocks.len()).flat_map(entered_at).collect(),
            Cell::Runs(_) => {
                let changes = |block| {
                    assigned(function, block)
                        .chain(returned(function, block))
                        .chain(self.changed_by_call(function, block))
                };
                blocks
                    .iter()
                    .flat_map(changes)
                    .filter(Cell::is_lasting)
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    fn effect_of(&self, function: &Function, call: &Call) -> Effect {
        call.callee.item().map_or(Effect::UNKNOWN, |item| {
            let code = Code::Call(Arc::new(item.clone()));
            self.effects
                .summary(function.krate, &code, &|_| None)
                .passing
        })
    }

    /// The calls that cannot be followed, and may have one of these effects.
    fn calls_with(&self, effects: Effect) -> Vec<Cell> {
        let mut cells = Vec::new();
        for function in self.functions.values() {
            let calls = function
                .body
                .blocks
                .iter()
                .enumerate()
                .filter_map(|(at, it)| Some((at, it.call()?)));
            let unfollowed = calls.filter(|it| {
                it.1.callee
                    .item()
                    .is_some_and(|it| function.resolve(it).is_none())
            });
            let wanted = unfollowed.filter(|it| self.effect_of(function, it.1).intersects(effects));
            cells.extend(wanted.map(|it| Cell::Call(function.id, it.0)));
        }
        cells
    }

    fn changed_by_call(&self, function: &Function, block: &Block) -> Vec<Cell> {
        let Some(call) = block
            .call()
            .filter(|it| !it.callee.item().is_some_and(is_mark))
        else {
            return Vec::new();
        };
        let effect = self.effect_of(function, call);
        let callee = call.callee.item().and_then(|it| function.resolve(it));
        let writes_shared = effect.contains(Effect::WRITES_SHARED);
        let mut cells = Vec::new();
        let mut reaches_out = writes_shared || effect.contains(Effect::WRITES_RAW);
        for argument in &call.arguments {
            let ty = function.body.operand_ty(argument);
            if function.can_write_through(&ty) {
                let pointees = function.pointees(argument);
                reaches_out |= pointees
                    .iter()
                    .any(|it| !matches!(it, Cell::Local(..) | Cell::Lent(_)));
                let is_borrowed = pointees.contains(&Cell::Referents(function.id));
                let fields =
                    Vec::from_iter(function.all_fields(ty.peeled()).filter(|_| is_borrowed));
                // The callee's own code tells which fields of such a struct it changes.
                if callee.is_none() || fields.is_empty() {
                    cells.extend(pointees.into_iter().chain(fields));
                }
            }
        }
        cells.extend(callee.filter(|_| reaches_out).map(Cell::Runs));
        let kinds = [
            (Effect::UNSEEN | Effect::WRITES_SHARED, Cell::Unknown),
            (Effect::WRITES_SHARED, Cell::SharedState),
            (Effect::SYSTEM, Cell::World),
        ];
        cells.extend(
            kinds
                .into_iter()
                .filter(|it| effect.intersects(it.0))
                .map(|it| it.1),
        );
        cells
    }
}

/// The functions and closures that a block names.
fn entered(function: &Function, block: &Block) -> impl Iterator<Item = Cell> + use<> {
    let closures = block.assignments().filter_map(|(_, value)| match value {
        Rvalue::Aggregate(Aggregate::Closure(body), _) => *body,
        _ => None,
    });
    let functions = block.items().filter_map(|it| function.resolve(it));
    Vec::from_iter(functions.chain(closures).map(Cell::Entered)).into_iter()
}

/// What the statements of a block write, with the closures that it makes and the values that it drops.
fn assigned<'b>(function: &'b Function, block: &'b Block) -> impl Iterator<Item = Cell> + 'b {
    let destructor = function.destructor(block).map(Cell::Runs);
    let written = block.assignments().flat_map(|(place, value)| {
        let mut cells = function.written(place);
        if let Rvalue::Aggregate(Aggregate::Closure(body), captures) = value {
            cells.extend(function.writable(captures));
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
