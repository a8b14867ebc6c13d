//! A body as a list of steps, which can be held against those of another build.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::discriminant;

use contract_prof_effects::{Code, Effect, Instance, standard};
use contract_prof_prover::mir::{
    Block, BlockId, BodyKind, Constant, CrateId, ItemRef, Operand, Place, Rvalue, Statement,
    Terminator, Ty,
};

use super::redeclared::Redeclared;
use super::shape::{Mention, Shape, Shaper};
use crate::harden::bodies::{
    Build, Function, Point, anonymous, drop_order, end_of, hash, is_bare_mark, is_unchecked,
};

/// An assignment that is not to a temporary, a call, a drop, a branch or a return.
pub struct Step {
    pub point: Point,
    pub shape: Shape,
    /// The arguments of a call, or the fields of a struct by name. Each may differ by itself.
    pub parts: Vec<(u64, Shape)>,
}

/// Doomed blocks, taken as one.
pub struct Failure {
    pub starts: Vec<BlockId>,
    pub blocks: BTreeSet<BlockId>,
    pub shape: Shape,
    /// Whether it is no panic, but a place that the program has promised never to reach.
    pub is_undefined: bool,
}

pub struct Outline<'o, 'a> {
    build: &'o Build<'a>,
    pub function: &'o Function<'a>,
    pub steps: Vec<Step>,
    /// All that leads from a branch to a panic, or with `None` from the start of the body.
    pub failures: BTreeMap<Option<BlockId>, Failure>,
}

impl<'o, 'a> Outline<'o, 'a> {
    pub fn of(build: &'o Build<'a>, function: &'o Function<'a>) -> Self {
        let (shaper, branches) = (Shaper::new(build, function), &function.branches);
        let steps = branches.order.iter().flat_map(|&at| steps_in(&shaper, at));
        let exits = (branches.order.iter()).map(|&at| (Some(at), branches.exits(at)));
        let entry = branches.order.is_empty().then_some((None, &[0][..]));
        let failures = exits.filter(|it| !it.1.is_empty()).chain(entry);
        Self {
            build,
            function,
            steps: steps.collect(),
            failures: (failures.map(|(at, starts)| (at, Failure::of(&shaper, starts)))).collect(),
        }
    }

    /// For each case of a step that branches, where it goes on, unless that is to a panic.
    pub fn cases(&self, step: &Step) -> Vec<Option<BlockId>> {
        let (body, (at, _)) = (self.function.body, step.point);
        let block = &body.blocks[at];
        let branches = matches!(block.terminator, Terminator::Switch { .. });
        let all = (block.successors()).filter(|_| branches && step.point == end_of(body, at));
        let next = self.function.branches.next(at);
        all.map(|it| next.contains(&it).then_some(it)).collect()
    }

    /// Makes all of it a part of a shape in another body.
    pub fn add_to(self, whole: &mut Shape) {
        for step in &self.steps {
            whole.add((self.function.branches.next(step.point.0), self.cases(step)));
        }
        for step in self.steps {
            for shape in step.parts.into_iter().map(|it| it.1).chain([step.shape]) {
                let is_closure = |it: &Mention| matches!(it, Mention::Closure(_));
                let (closures, own): (Vec<_>, _) = shape.mentions.into_iter().partition(is_closure);
                whole.add((shape.digest, own));
                whole.mentions.extend(closures);
                whole.types.extend(shape.types);
                whole.laid_out.extend(shape.laid_out);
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
            let layout =
                |ty| (self.build.declarations).layout(krate, &instance.ty(program, id, ty));
            let all = (shape.types.iter().map(each)).chain(shape.laid_out.iter().map(layout));
            let meaning = hash(Vec::from_iter(all));
            meanings.entry(key(instance)).or_default().insert(meaning);
        }
        meanings
    }

    /// Whether a shape may mean something else in the other build, through a type that is not known.
    pub fn is_exposed_to(&self, redeclared: Redeclared, shape: &Shape) -> bool {
        let is_open = |ty: &Ty| ty.any(&|it| it.is_abstract() && !matches!(it, Ty::Dyn(_)));
        let uses = |written: &[Ty]| {
            let all = written.iter().flat_map(|it| self.function.types(it));
            Vec::from_iter(all.filter(|it| is_open(&it.1)))
        };
        let by_type = |(krate, ty): (CrateId, Ty)| {
            let (tells, code) = match &ty {
                Ty::FnItem(item) => (tells_layout(item), Code::Call(item.clone())),
                _ => (false, Code::Drop(ty.clone())),
            };
            let drops =
                || (self.build.targets(krate, code, false).effect).contains(Effect::INDIRECT_DROP);
            (redeclared.layout && tells)
                || (redeclared.associated_type && ty.has_projection())
                || (redeclared.dropping && drops())
        };
        (redeclared.layout || redeclared.dropping || redeclared.associated_type)
            && ((redeclared.layout && !uses(&shape.laid_out).is_empty())
                || uses(&shape.types).into_iter().any(by_type))
    }

    fn meaning(&self, krate: CrateId, ty: &Ty) -> u64 {
        let (program, declarations) = (self.build.program, &self.build.declarations);
        let (code, declared) = match ty {
            Ty::FnItem(item) => {
                let seen = item.generic_args().filter(|_| tells_layout(item));
                let mut layouts = Vec::from_iter(seen.map(|it| declarations.layout(krate, it)));
                if sizes_hidden_type(item) {
                    layouts.extend(program.crate_ids().map(|it| declarations.layouts_in(it)));
                }
                let is_foreign = declarations.is_foreign(&item.path);
                let symbol = is_foreign.then(|| declarations.attributes(&item.path));
                let caller = item
                    .path
                    .ends_with("Location::caller")
                    .then_some(declarations.tracking);
                (Code::Call(item.clone()), hash((layouts, symbol, caller)))
            }
            Ty::Adt(..) | Ty::Tuple(_) | Ty::Array(..) => (Code::Drop(ty.clone()), 0),
            _ => return hash(anonymous(ty)),
        };
        let targets = self.build.targets(krate, code, false);
        let callees = targets.bodies.iter().map(|&it| program.info(it));
        let named = callees.filter(|it| matches!(it.kind, BodyKind::Function | BodyKind::Constant));
        let names = BTreeSet::from_iter(named.map(|it| &it.name));
        let in_order = |ty| drop_order(program, krate, ty);
        let drop_orders = BTreeSet::from_iter(targets.dropped.iter().filter_map(in_order));
        hash((anonymous(ty), names, targets.effect, declared, drop_orders))
    }
}

impl Failure {
    fn of(shaper: &Shaper, starts: &[BlockId]) -> Self {
        let (mut shape, mut met) = (Shape::default(), starts.to_vec());
        let mut done = 0;
        while let Some(&at) = met.get(done) {
            for step in steps_in(shaper, at) {
                shape.absorb(step.shape);
                for (key, part) in step.parts {
                    shape.add(key);
                    shape.absorb(part);
                }
            }
            for &next in shaper.function.branches.next(at) {
                if !met.contains(&next) {
                    met.push(next);
                }
                shape.add(met.iter().position(|&it| it == next));
            }
            done += 1;
        }
        let mut calls = met
            .iter()
            .filter_map(|&at| shaper.function.body.blocks[at].call());
        Self {
            is_undefined: calls.all(|call| call.callee.item().is_some_and(is_unchecked)),
            starts: starts.to_vec(),
            blocks: met.into_iter().collect(),
            shape,
        }
    }
}

fn steps_in(shaper: &Shaper, at: BlockId) -> Vec<Step> {
    let block = &shaper.function.body.blocks[at];
    let step = |(index, statement): (usize, &Statement)| match statement {
        Statement::Assign(place, value) => assignment(shaper, (at, index), place, value),
        Statement::RawWrite => Some(Step::at((at, index))),
    };
    let statements = block.statements.iter().enumerate().filter_map(step);
    statements.chain(terminator(shaper, at, block)).collect()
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
    let sees_bytes = item.is_unsafe && !is_unchecked(item)
        || item.signature.iter().any(|it| it.any(&Ty::is_pointer));
    let is_size =
        |ty: &Ty| matches!(ty, Ty::Slice(_)) || matches!(ty, Ty::Int(it) if it.pointer_sized);
    let may_vary =
        standard::function(&item.path).is_none_or(|it| it.effect.contains(Effect::VARIES));
    let sees_room = ["std::vec::", "std::slice::", "std::collections::VecDeque::"]
        .iter()
        .any(|it| item.path.starts_with(it))
        && may_vary
        && item.signature.last().is_some_and(|it| it.any(&is_size));
    is_about_types && !["drop", "forget"].contains(&item.name())
        || item.name() == "capacity"
        || item.name().starts_with("try_reserve")
        || standard::is_standard(&item.path) && sees_bytes
        || sees_room
}

/// Whether it may give the size of whatever type a `dyn` value hides.
fn sizes_hidden_type(item: &ItemRef) -> bool {
    let is_object = |ty: &Ty| matches!(ty, Ty::Dyn(_));
    standard::is_standard(&item.path)
        && ["_of_val", "for_value"]
            .iter()
            .any(|it| item.name().contains(it))
        && item.generic_args().any(|it| it.any(&is_object))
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
    // Even a constant of no size may fail the build, for some types.
    if let Rvalue::Use(Operand::Constant(Constant::Nested(_) | Constant::Item(_), ty)) = value
        && *ty == Ty::unit()
    {
        let mut step = Step::at(point);
        shaper.value(&mut step.shape, value);
        return Some(step);
    }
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
            shape.add(Vec::from_iter(cases.iter().map(|it| it.0)));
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
