//! A body as a list of steps, which can be held against those of another build.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::discriminant;

use contract_prof_effects::{Code, Instance};
use contract_prof_prover::mir::{
    Block, BlockId, BodyKind, CrateId, ItemRef, Operand, Place, Rvalue, Statement, Terminator, Ty,
};

use super::shape::{Mention, Shape, Shaper, anonymous, hash};
use crate::harden::bodies::{Build, Function, Point, end_of, is_bare_mark, own_fields};

/// An assignment that is not to a temporary, a call, a drop, a branch or a return.
pub struct Step {
    pub point: Point,
    pub shape: Shape,
    /// The arguments of a call, or the fields of a struct by name. Each may differ by itself.
    pub parts: Vec<(u64, Shape)>,
}

pub struct Outline<'o, 'a> {
    build: &'o Build<'a>,
    pub function: &'o Function<'a>,
    pub steps: Vec<Step>,
}

impl<'o, 'a> Outline<'o, 'a> {
    pub fn of(build: &'o Build<'a>, function: &'o Function<'a>) -> Self {
        let (shaper, mut steps) = (Shaper::new(build, function), Vec::new());
        for (at, block) in function.blocks() {
            for (index, statement) in block.statements.iter().enumerate() {
                steps.extend(match statement {
                    Statement::Assign(place, value) => {
                        assignment(&shaper, (at, index), place, value)
                    }
                    Statement::RawWrite => Some(Step::at((at, index))),
                });
            }
            steps.extend(terminator(&shaper, at, block));
        }
        Self {
            build,
            function,
            steps,
        }
    }

    /// Makes all of it a part of a shape in another body.
    pub fn add_to(self, whole: &mut Shape) {
        for step in self.steps {
            whole.add(self.function.branches.next(step.point.0));
            for shape in step.parts.into_iter().map(|it| it.1).chain([step.shape]) {
                let is_closure = |it: &Mention| matches!(it, Mention::Closure(_));
                let (closures, own): (Vec<_>, _) = shape.mentions.into_iter().partition(is_closure);
                whole.add((shape.digest, own));
                whole.mentions.extend(closures);
                whole.types.extend(shape.types);
            }
        }
    }

    /// For each use of the body, what the types and calls in a shape then stand for. Equal code can
    /// mean different things, if the declarations differ.
    pub fn meanings(&self, shape: &Shape) -> BTreeMap<u64, BTreeSet<u64>> {
        let (program, id) = (self.build.program, self.function.id);
        let mut meanings = BTreeMap::<_, BTreeSet<_>>::new();
        for instance in (self.function.instances.iter()).filter(|_| !shape.types.is_empty()) {
            let krate = instance.seen_from(program, id);
            let each = |ty| self.meaning(krate, &instance.ty(program, id, ty));
            let meaning = hash(Vec::from_iter(shape.types.iter().map(each)));
            meanings.entry(key(instance)).or_default().insert(meaning);
        }
        meanings
    }

    fn meaning(&self, krate: CrateId, ty: &Ty) -> u64 {
        let program = self.build.program;
        let (code, layouts) = match ty {
            Ty::FnItem(item) => {
                let seen = item.generic_args().filter(|_| tells_layout(item));
                let layouts = Vec::from_iter(seen.map(|it| self.layout(krate, it)));
                (Code::Call(item.clone()), layouts)
            }
            Ty::Adt(..) | Ty::Tuple(_) | Ty::Array(..) => (Code::Drop(ty.clone()), Vec::new()),
            _ => return hash(anonymous(ty)),
        };
        let targets = self.build.targets(krate, code);
        let callees = targets.bodies.iter().map(|&it| program.info(it));
        let named = callees.filter(|it| it.kind == BodyKind::Function);
        let names = BTreeSet::from_iter(named.map(|it| &it.name));
        hash((anonymous(ty), names, targets.effect, layouts))
    }

    /// Of all the types that a value of this one holds.
    fn layout(&self, krate: CrateId, ty: &Ty) -> u64 {
        let (program, whole) = (self.build.program, std::cell::Cell::new(0));
        program.may_hold(krate, ty, &|part| {
            let fields = own_fields(program, krate, part).into_iter().flatten();
            let variants = program.adt(krate, part).map(|it| it.variants.len());
            let has_destructor = variants.is_some() && program.may_have_destructor(krate, part);
            let fields = Vec::from_iter(fields.map(|it| it.0));
            whole.set(hash((
                whole.get(),
                anonymous(part),
                variants,
                fields,
                has_destructor,
            )));
            false
        });
        whole.get()
    }
}

fn key(instance: &Instance) -> u64 {
    let types = instance.types.0.iter().map(|(_, ty)| anonymous(ty));
    hash((instance.binary, Vec::from_iter(types)))
}

/// Whether a function of the standard library may give the size of a type, or what follows from it.
fn tells_layout(item: &ItemRef) -> bool {
    let modules = ["std::mem::", "std::alloc::", "std::intrinsics::"];
    let moves_values = (item.signature.first()).is_some_and(|it| matches!(it, Ty::Unique(_)));
    let is_about_types = modules.iter().any(|it| item.path.starts_with(it)) && !moves_values;
    is_about_types && !["drop", "forget"].contains(&item.name()) || item.name() == "capacity"
}

impl Step {
    fn at(point: Point) -> Self {
        Self {
            point,
            shape: Shape::default(),
            parts: Vec::new(),
        }
    }

    fn add_part(&mut self, shaper: &Shaper, key: u64, operand: &Operand) {
        let mut part = Shape::default();
        shaper.operand(&mut part, operand);
        self.parts.push((key, part));
    }
}

fn assignment(shaper: &Shaper, point: Point, place: &Place, value: &Rvalue) -> Option<Step> {
    let function = shaper.function;
    if function.body.place_ty(place) == Ty::unit()
        || place.projections.is_empty() && shaper.is_temporary(place.local)
    {
        return None;
    }
    let mut step = Step::at(point);
    shaper.place(&mut step.shape, place);
    match (function.filled(place, value), value) {
        (Some(fields), Rvalue::Aggregate(kind, operands)) => {
            step.shape.add(kind);
            for (field, operand) in fields.iter().zip(operands) {
                step.add_part(shaper, hash(field), operand);
            }
        }
        _ => shaper.value(&mut step.shape, value),
    }
    Some(step)
}

fn terminator(shaper: &Shaper, at: BlockId, block: &Block) -> Option<Step> {
    let function = shaper.function;
    let mut step = Step::at(end_of(function.body, at));
    let shape = &mut step.shape;
    shape.add(discriminant(&block.terminator));
    match &block.terminator {
        Terminator::Goto(_) | Terminator::Unreachable | Terminator::Resume => return None,
        Terminator::Return => {}
        Terminator::Switch { .. } if function.branches.settled.contains(&at) => return None,
        Terminator::Switch { value, cases, .. } => {
            shaper.operand(shape, value);
            let passes = |it| function.branches.next(at).contains(&it);
            shape.add(Vec::from_iter(cases.iter().map(|it| it.0)));
            shape.add(Vec::from_iter(block.successors().map(passes)));
        }
        Terminator::Assert {
            condition,
            expected,
            ..
        } => {
            shaper.operand(shape, condition);
            shape.add(expected);
        }
        Terminator::Drop { place, .. } => {
            let ty = function.body.place_ty(place);
            let is_inert = |(krate, ty): &(_, Ty)| function.program.drop_is_inert(*krate, ty);
            if function.types(&ty).iter().all(is_inert) {
                return None;
            }
            shaper.place(shape, place);
            shape.add_type(&ty);
        }
        Terminator::Call(call) if is_bare_mark(call) => return None,
        Terminator::Call(call) => {
            // Both builds are of one text, so the line tells a call from others like it.
            shape.add((call.callee_end.as_ref().map(|it| it.line), call.assembly));
            shaper.operand(shape, &call.callee);
            shaper.place(shape, &call.destination);
            for (argument, position) in call.arguments.iter().zip(0..) {
                step.add_part(shaper, position, argument);
            }
        }
    }
    Some(step)
}
