//! Lists what each function does, so that code which only one of two builds has stands out.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use contract_prof_instrument::CheckId;
use contract_prof_prover::Program;
use contract_prof_prover::mir::{Aggregate, Block, BlockId, BodyId, Rvalue, Terminator};

use super::Switched;
use super::branches::{Branches, begun_by, is_mark};
use super::shapes::{Shape, Shapes, hash, of_type};
use super::storage::{Cell, Function};

/// A shape, and what differs if the other build lacks it.
type Step = (Shape, Vec<Cell>);

/// The steps of a whole program.
#[derive(Default)]
pub struct Census {
    /// For each function, in order.
    steps: HashMap<Shape, Vec<Step>>,
    /// By function and shape.
    counts: HashMap<Shape, usize>,
    /// The shape of each call without its arguments.
    callees: HashMap<(BodyId, BlockId), Shape>,
    /// The blocks of the switched-on checks that have no effect.
    pub regions: BTreeMap<BodyId, Vec<(CheckId, BTreeSet<BlockId>)>>,
    /// The blocks of those that have.
    pub refused: BTreeSet<(BodyId, BlockId)>,
}

/// The functions of a program, each with the shape of its name. Closures and constants are numbered
/// in order, so they go by the name of their function.
fn functions(program: &Program) -> impl Iterator<Item = (Shape, Function<'_>)> {
    program.bodies().filter_map(|id| {
        let (function, name) = (Function::new(program, id)?, &program.info(id).name);
        let owner = name
            .split("::{")
            .flat_map(|it| it.split("::promoted"))
            .next();
        Some((hash((&program.krate(function.krate).name, owner)), function))
    })
}

/// Whether a program has all the variables, captures and callees of another, in the same functions.
/// Code that is added can change those, through the types that are inferred and the names in scope.
pub fn extends(larger: &Program, smaller: &Program) -> bool {
    let mut surplus = HashMap::<Shape, isize>::new();
    for (program, sign) in [(larger, 1), (smaller, -1)] {
        for (owner, function) in functions(program) {
            let body = function.body;
            let mut shapes = Vec::from_iter(
                body.names
                    .iter()
                    .map(|(name, place)| hash((name, of_type(&body.place_ty(place))))),
            );
            for block in Branches::of(body)
                .in_order()
                .into_iter()
                .map(|at| &body.blocks[at])
            {
                for (_, value) in block.assignments() {
                    if let Rvalue::Aggregate(Aggregate::Closure(_), captures) = value {
                        shapes.push(hash(Vec::from_iter(
                            captures.iter().map(|it| of_type(&body.operand_ty(it))),
                        )));
                    }
                }
                for item in block.items().filter(|it| !is_mark(it)) {
                    let callee = function.resolve(item).map(|it| &program.info(it).name);
                    shapes.push(hash((
                        &item.path,
                        callee,
                        Vec::from_iter(item.generic_args().map(of_type)),
                    )));
                }
            }
            shapes
                .into_iter()
                .for_each(|it| *surplus.entry(hash((owner, it))).or_default() += sign);
        }
    }
    surplus.values().all(|&it| it >= 0)
}

impl Census {
    pub fn of(program: &Program, switched: &Switched) -> Self {
        let mut census = Self::default();
        functions(program).for_each(|(owner, it)| census.add(&it, owner, switched));
        census
    }

    /// The checks without effects that the program holds.
    pub fn checks(&self) -> BTreeSet<CheckId> {
        self.regions.values().flatten().map(|it| it.0).collect()
    }

    /// What this program does more or less often than the other, or in another order.
    pub fn differences(&self, other: &Self) -> BTreeSet<Cell> {
        let refused = self.refused.iter();
        let mut cells = BTreeSet::from_iter(
            refused.flat_map(|&(id, at)| [Cell::Block(id, at), Cell::Choice(id, at)]),
        );
        let is_shared = |step: &&Step| self.counts.get(&step.0) == other.counts.get(&step.0);
        for (owner, steps) in &self.steps {
            let (ours, own): (Vec<&Step>, Vec<&Step>) = steps.iter().partition(is_shared);
            let theirs = Vec::from_iter(
                other
                    .steps
                    .get(owner)
                    .into_iter()
                    .flatten()
                    .filter(is_shared),
            );
            let is_moved = |(ours, theirs): (&&Step, &&Step)| ours.0 != theirs.0;
            let pairs = || ours.iter().zip(&theirs);
            let moved = pairs().position(is_moved).zip(pairs().rposition(is_moved));
            let moved = moved.map_or(&[][..], |(first, last)| &ours[first..=last]);
            cells.extend(own.iter().chain(moved).flat_map(|it| it.1.iter().cloned()));
        }
        cells
    }

    /// How many calls of this call's callee its function has in this program, and in the other.
    pub fn calls_like(&self, other: &Self, call: (BodyId, BlockId)) -> [usize; 2] {
        let count = |census: &Self| Some(*census.counts.get(self.callees.get(&call)?)?);
        [self, other].map(|it| count(it).unwrap_or(0))
    }

    fn add(&mut self, function: &Function, owner: Shape, switched: &Switched) {
        let (id, blocks, branches) = (
            function.id,
            &function.body.blocks,
            Branches::of(function.body),
        );
        let mut checks_at = BTreeMap::<BlockId, Vec<CheckId>>::new();
        for (check, region) in branches.regions() {
            // The block of a first mark holds the statements before the check.
            let inside = region
                .iter()
                .copied()
                .filter(|&at| begun_by(&blocks[at]) != Some(check));
            if switched.refused.contains(&check) {
                self.refused.extend(inside.map(|at| (id, at)));
            } else if switched.harmless.contains(&check) {
                inside.for_each(|at| checks_at.entry(at).or_default().push(check));
                self.regions.entry(id).or_default().push((check, region));
            }
        }
        let mut shapes = Shapes::new(function);
        let mut order = branches.in_order();
        // A function that can only panic has no steps, so that must count as one.
        if order.is_empty() {
            *self.counts.entry(owner).or_default() += 1;
            self.steps
                .entry(owner)
                .or_default()
                .push((owner, vec![Cell::Panics(id)]));
        }
        order.retain(|&at| !self.refused.contains(&(id, at)));
        for at in order {
            let mut steps = steps_of(function, &mut shapes, at);
            if let Some(checks) = checks_at.get(&at) {
                // `debug_assert!` has a test that `assert!` lacks. A check changes nothing but its verdict.
                let is_own_test = matches!(&blocks[at].terminator, Terminator::Switch { value, .. } if function.bits(value) == Some(1));
                steps.truncate(steps.len() - usize::from(is_own_test));
                let verdicts = Vec::from_iter(checks.iter().map(|&it| Cell::Verdict(it)));
                steps
                    .iter_mut()
                    .for_each(|it| *it = (hash((checks, it.0)), verdicts.clone()));
            } else if let Some(call) = blocks[at].call() {
                let callee = hash((owner, call.callee.item().map(|it| &it.path)));
                *self.counts.entry(callee).or_default() += 1;
                self.callees.insert((id, at), callee);
            }
            for (shape, cells) in steps {
                let shape = hash((owner, shape));
                *self.counts.entry(shape).or_default() += 1;
                self.steps.entry(owner).or_default().push((shape, cells));
            }
        }
    }
}

/// A value in a temporary is no step: it is part of the shape of whatever uses it.
fn steps_of(function: &Function, shapes: &mut Shapes, at: BlockId) -> Vec<Step> {
    let (id, block): (_, &Block) = (function.id, &function.body.blocks[at]);
    let mut steps = Vec::new();
    for (place, value) in block.assignments() {
        for (field, operand) in function.initialised(place, value) {
            steps.push((
                hash((&field, shapes.operand(operand))),
                vec![Cell::Field(field)],
            ));
        }
        if !shapes.is_temporary(place) {
            steps.push((
                hash((shapes.place(place), shapes.value(place, value))),
                function.written(place),
            ));
        }
    }
    match &block.terminator {
        Terminator::Call(call) if !call.callee.item().is_some_and(is_mark) => {
            let shape = shapes.call(call);
            steps.push((shape, vec![Cell::Effects(id, at)]));
            if !shapes.is_temporary(&call.destination) {
                steps.push((
                    hash((shapes.place(&call.destination), shape)),
                    function.written(&call.destination),
                ));
            }
        }
        Terminator::Drop { .. } => {
            let step = |body| {
                (
                    hash(&function.program.info(body).name),
                    vec![Cell::Runs(body)],
                )
            };
            steps.extend(function.destructor(block).map(step));
        }
        Terminator::Switch { value, cases, .. } => {
            let values = Vec::from_iter(cases.iter().map(|it| it.0));
            steps.push((
                hash((shapes.operand(value), values)),
                vec![Cell::Choice(id, at)],
            ));
        }
        _ => {}
    }
    steps
}
