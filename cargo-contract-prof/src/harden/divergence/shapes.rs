//! Counts what each function does, in terms that are the same in two builds of the same code.
//!
//! The *shape* of a step is a hash of the expression that it computes, with temporaries written out
//! and variables and fields by name. Code that only one build has shows as a different count.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::mem::discriminant;

use contract_prof_instrument::CheckId;
use contract_prof_prover::Program;
use contract_prof_prover::mir::{
    Aggregate, BlockId, BodyId, Call, Constant, Local, Operand, Place, Projection, Rvalue,
    Terminator,
};

use super::Switched;
use super::branches::{Branches, begun_by, is_mark};
use super::storage::{Cell, Definition, Field, Function};

type Shape = u64;

/// The steps of a whole program.
#[derive(Default)]
pub struct Census {
    /// By function and shape.
    counts: HashMap<Shape, usize>,
    /// What differs if the count of a shape does.
    steps: Vec<(Shape, Cell)>,
    /// The shape of each call without its arguments.
    callees: HashMap<(BodyId, BlockId), Shape>,
    /// The blocks of the switched-on checks that have no effect.
    pub regions: BTreeMap<BodyId, Vec<(CheckId, BTreeSet<BlockId>)>>,
    /// The blocks of those that have.
    refused: Vec<Cell>,
}

impl Census {
    pub fn of(program: &Program, switched: &Switched) -> Self {
        let mut census = Self::default();
        for id in program.bodies() {
            let info = program.info(id);
            // Closures and constants are numbered in order, so they count with their function.
            let owner = info
                .name
                .split("::{")
                .flat_map(|it| it.split("::promoted"))
                .next();
            let owner = hash((info.krate.map(|it| &program.krate(it).name), owner));
            if let Some(function) = Function::new(program, id) {
                census.add(&function, owner, switched);
            }
        }
        census
    }

    /// The checks without effects that the program holds.
    pub fn checks(&self) -> BTreeSet<CheckId> {
        self.regions.values().flatten().map(|it| it.0).collect()
    }

    /// What this program does more or less often than the other.
    pub fn differences(&self, other: &Self) -> impl Iterator<Item = &Cell> {
        let differs = |shape| self.counts.get(shape) != other.counts.get(shape);
        let steps = self.steps.iter().filter(move |(shape, _)| differs(shape));
        steps.map(|(_, cell)| cell).chain(&self.refused)
    }

    /// Whether the other program has as many calls of this call's callee, in the same function.
    pub fn has_counterpart(&self, other: &Self, call: (BodyId, BlockId)) -> bool {
        (self.callees.get(&call)).is_some_and(|it| self.counts.get(it) == other.counts.get(it))
    }

    fn add(&mut self, function: &Function, owner: Shape, switched: &Switched) {
        let (id, branches) = (function.id, Branches::of(function.body));
        let mut in_checks = BTreeSet::new();
        for (check, blocks) in branches.regions() {
            if switched.refused.contains(&check) {
                // The block of the first mark also holds the statements before the check.
                let inside = blocks
                    .iter()
                    .filter(|at| begun_by(&function.body.blocks[**at]) != Some(check));
                self.refused
                    .extend(inside.flat_map(|&at| [Cell::Block(id, at), Cell::Choice(id, at)]));
            } else if switched.harmless.contains(&check) {
                self.regions
                    .entry(id)
                    .or_default()
                    .push((check, blocks.clone()));
            } else {
                continue;
            }
            in_checks.extend(blocks);
        }
        let mut shapes = Shapes {
            function,
            known: HashMap::new(),
        };
        for (at, block) in function.body.blocks.iter().enumerate() {
            let is_mark = block
                .call()
                .and_then(|it| it.callee.item())
                .is_some_and(is_mark);
            if block.is_cleanup
                || !branches.can_return_from(at)
                || in_checks.contains(&at) && !is_mark
            {
                continue;
            }
            let mut count = |shape: Shape, cells: Vec<Cell>| {
                let shape = hash((owner, shape));
                *self.counts.entry(shape).or_default() += 1;
                self.steps
                    .extend(cells.into_iter().map(|cell| (shape, cell)));
            };
            for (place, value) in block.assignments() {
                for (field, operand) in function.initialised(place, value) {
                    count(
                        hash((&field, shapes.operand(operand))),
                        vec![Cell::Field(field)],
                    );
                }
                if !shapes.is_temporary(place) {
                    count(
                        hash((shapes.place(place), shapes.value(place, value))),
                        function.written(place),
                    );
                }
            }
            match &block.terminator {
                Terminator::Call(call) if !is_mark => {
                    let callee = call.callee.item();
                    let shape = shapes.call(call);
                    // A result in a temporary is part of the shape of whatever uses it.
                    count(shape, vec![Cell::Effects(id, at)]);
                    if !shapes.is_temporary(&call.destination) {
                        let place = shapes.place(&call.destination);
                        count(hash((place, shape)), function.written(&call.destination));
                    }
                    let path = hash((owner, callee.map(|it| &it.path)));
                    *self.counts.entry(path).or_default() += 1;
                    self.callees.insert((id, at), path);
                }
                Terminator::Drop { .. } => {
                    if let Some(body) = function.destructor(block) {
                        count(
                            hash(&function.program.info(body).name),
                            vec![Cell::Runs(body)],
                        );
                    }
                }
                Terminator::Switch { value, cases, .. } => {
                    let values = Vec::from_iter(cases.iter().map(|it| it.0));
                    count(
                        hash((shapes.operand(value), values)),
                        vec![Cell::Choice(id, at)],
                    );
                }
                _ => {}
            }
        }
    }
}

impl Function<'_> {
    /// The fields that an assignment fills, if it builds a value of one of the program's own types.
    pub fn initialised<'v>(&self, place: &Place, value: &'v Rvalue) -> Vec<(Field, &'v Operand)> {
        let (variant, operands) = match value {
            Rvalue::Aggregate(Aggregate::Product, operands) => (None, operands),
            Rvalue::Aggregate(Aggregate::Variant(name), operands) => (Some(name), operands),
            _ => return Vec::new(),
        };
        let fields = self.fields_of(&self.body.place_ty(place), variant);
        fields.into_iter().flatten().zip(operands).collect()
    }
}

struct Shapes<'f, 'a> {
    function: &'f Function<'a>,
    known: HashMap<Local, Shape>,
}

impl Shapes<'_, '_> {
    fn is_temporary(&self, place: &Place) -> bool {
        !place.projections.contains(&Projection::Deref) && self.name(place.local).is_none()
    }

    fn name(&self, local: Local) -> Option<Shape> {
        let body = self.function.body;
        let named = || {
            body.names
                .iter()
                .find(|it| it.1.local == local)
                .map(|it| hash(&it.0))
        };
        (local <= body.parameters)
            .then(|| hash(local))
            .or_else(named)
    }

    fn local(&mut self, local: Local) -> Shape {
        if let Some(&shape) = self.known.get(&local) {
            return shape;
        }
        // It stands in for a temporary that is defined by itself.
        self.known.insert(local, 0);
        let function = self.function;
        let shape = self.name(local).unwrap_or_else(|| {
            let definitions = function.definitions[local].iter().map(|it| match *it {
                Definition::Call(call) => self.call(call),
                Definition::Value(value) => self.value(
                    &Place {
                        local,
                        projections: Vec::new(),
                    },
                    value,
                ),
            });
            hash(BTreeSet::from_iter(definitions))
        });
        self.known.insert(local, shape);
        shape
    }

    fn place(&mut self, place: &Place) -> Shape {
        let fields = self.function.fields_along(place);
        let step = |(step, field): (&Projection, Option<Field>)| match (step, field) {
            (_, Some(field)) => hash(field),
            (Projection::Field(index, _) | Projection::Overlay(index, _), _) => hash(index),
            (Projection::Index(local), _) => self.local(*local),
            (other, _) => hash(other),
        };
        let steps = Vec::from_iter(place.projections.iter().zip(fields).map(step));
        hash((self.local(place.local), steps))
    }

    fn operand(&mut self, operand: &Operand) -> Shape {
        match operand {
            Operand::Place(place) => self.place(place),
            Operand::Constant(Constant::Bits(bits), _) => hash(bits),
            Operand::Constant(Constant::Bytes(bytes), _) => hash(bytes),
            Operand::Constant(Constant::Item(item), _) => hash(&item.path),
            Operand::Constant(Constant::Static(it), _) => hash(&it.name),
            Operand::Constant(other, _) => {
                hash((discriminant(other), operand.item().map(|it| &it.path)))
            }
        }
    }

    fn value(&mut self, to: &Place, value: &Rvalue) -> Shape {
        let operator = match value {
            Rvalue::Binary(operator, ..) | Rvalue::Overflowing(operator, ..) => Some(operator),
            _ => None,
        };
        let variant = match value {
            Rvalue::Aggregate(Aggregate::Variant(name), _) => Some(name),
            _ => None,
        };
        // Fields are compared one by one, and captures in the closure: a debug build may have more.
        let is_closure = matches!(value, Rvalue::Aggregate(Aggregate::Closure(_), _));
        if is_closure || !self.function.initialised(to, value).is_empty() {
            return hash(variant);
        }
        let operands = Vec::from_iter(value.operands().into_iter().map(|it| self.operand(it)));
        let places = Vec::from_iter(value.places().into_iter().map(|it| self.place(it)));
        hash((discriminant(value), operator, variant, operands, places))
    }

    fn call(&mut self, call: &Call) -> Shape {
        let inputs = [&call.callee].into_iter().chain(&call.arguments);
        hash(Vec::from_iter(inputs.map(|it| self.operand(it))))
    }
}

fn hash(value: impl Hash) -> Shape {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}
