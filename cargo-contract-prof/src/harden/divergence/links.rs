//! Which cells take their values from which.

use std::collections::HashMap;

use contract_prof_prover::mir::{
    Aggregate, Block, BlockId, BodyKind, Call, ItemRef, Place, Rvalue, Terminator, Ty,
};

use super::storage::{Cell, Function};

/// Stands for every method of the standard library's traits, but for formatting.
const ANY_STANDARD: &str = "*";

/// How a call stands to the other build.
#[derive(Clone, Copy, PartialEq)]
pub enum Counterpart {
    /// That build has the same call.
    Same,
    /// It has one with other arguments.
    Altered,
    /// It may have none, so what is passed here says nothing of the callee's other calls.
    Missing,
}

/// What depends on each cell.
#[derive(Default)]
pub struct Links(pub HashMap<Cell, Vec<Cell>>);

impl Links {
    fn add(&mut self, from: impl IntoIterator<Item = Cell>, to: &[Cell]) {
        for cell in from {
            self.0.entry(cell).or_default().extend_from_slice(to);
        }
    }

    /// The ways into and out of a function that no call names.
    pub fn function(&mut self, function: &Function) {
        let (id, info) = (function.id, function.program.info(function.id));
        let name = info.name.rsplit("::").next().unwrap_or_default();
        if matches!(info.kind, BodyKind::Closure(_)) {
            self.add([Cell::Lent(id)], &[Cell::Referents(id)]);
        }
        if info.called_implicitly || info.kind == BodyKind::Constant {
            self.add(
                [Cell::Local(id, 0), Cell::Referents(id), Cell::Lent(id)],
                &[Cell::Method(name.into())],
            );
        }
        if info.called_implicitly
            && info.kind == BodyKind::Function
            && !["fmt", "main"].contains(&name)
        {
            self.add([Cell::Local(id, 0)], &[Cell::Method(ANY_STANDARD.into())]);
        }
        if info.called_implicitly || matches!(info.kind, BodyKind::Closure(_) | BodyKind::Coroutine)
        {
            let parameters = (1..=function.body.parameters).map(|it| Cell::Local(id, it));
            // A closure's captures are followed from where it is made.
            let parameters =
                parameters.skip(usize::from(matches!(info.kind, BodyKind::Closure(_))));
            self.add([Cell::IndirectArguments], &Vec::from_iter(parameters));
        }
    }

    /// A block of a check.
    pub fn check(&mut self, function: &Function, at: BlockId, verdict: Cell) {
        let (block, verdict) = (&function.body.blocks[at], &[verdict]);
        self.add(
            [Cell::Block(function.id, at), Cell::Entered(function.id)],
            verdict,
        );
        // The statements before a first mark are not the check's. Its own all lead to a terminator.
        let operands = block.terminator.operands().iter();
        self.add(operands.flat_map(|it| function.take(it)), verdict);
        let callees = block.items().filter_map(|it| function.resolve(it));
        self.add(callees.map(Cell::Panics), verdict);
    }

    pub fn block(&mut self, function: &Function, at: BlockId, counterpart: Counterpart) {
        let block: &Block = &function.body.blocks[at];
        (block.assignments()).for_each(|(to, value)| self.assignment(function, to, value));
        let values = block.assignments().flat_map(|it| it.1.operands());
        let values = values.chain(block.call().into_iter().flat_map(|it| &it.arguments));
        for (item, body) in
            values.filter_map(|it| Some((it.item()?, function.resolve(it.item()?)?)))
        {
            let parameters = (1..item.signature.len()).map(|it| Cell::Local(body, it));
            self.add([Cell::IndirectArguments], &Vec::from_iter(parameters));
            self.add(
                [Cell::Local(body, 0), Cell::Referents(body)],
                &[Cell::Method(ANY_STANDARD.into())],
            );
        }
        match &block.terminator {
            Terminator::Call(call) => self.call(function, at, call, counterpart),
            Terminator::Switch { value, .. } => {
                self.add(function.take(value), &[Cell::Choice(function.id, at)])
            }
            Terminator::Drop { place, .. } => {
                let parameter = function.destructor(block).map(|body| Cell::Local(body, 1));
                if let Some(parameter) = parameter.filter(|_| counterpart != Counterpart::Missing) {
                    self.add(function.read(place), &[parameter]);
                }
            }
            _ => {}
        }
    }

    fn assignment(&mut self, function: &Function, to: &Place, value: &Rvalue) {
        let fields = function.initialised(to, value);
        if !fields.is_empty() {
            for (field, operand) in fields {
                let field = [Cell::Field(field)];
                self.add(function.take(operand), &field);
                if matches!(
                    function.body.operand_ty(operand),
                    Ty::Unique(_) | Ty::Raw(_, true)
                ) {
                    self.add(field, &function.pointees(operand));
                }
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
            self.add([Cell::Referents(*body)], &function.writable(captures));
            self.add([Cell::Panics(*body)], &[Cell::Panics(function.id)]);
            // Whoever calls it learns of its result, and of what it does to its arguments.
            inputs = vec![
                Cell::Local(*body, 0),
                Cell::Referents(*body),
                Cell::Panics(*body),
            ];
        }
        self.add(inputs, &function.written(to));
    }

    fn call(&mut self, function: &Function, at: BlockId, call: &Call, counterpart: Counterpart) {
        let (item, whole) = (call.callee.item(), [Cell::Call(function.id, at)]);
        let effects = [Cell::Effects(function.id, at)];
        let Some(callee) = item.and_then(|it| function.resolve(it)) else {
            let inputs = call.arguments.iter().chain([&call.callee]);
            self.add(inputs.flat_map(|it| function.take(it)), &whole);
            if item.is_none_or(may_call_back) {
                let is_formatting = item.is_some_and(|it| {
                    it.path.starts_with("std::fmt::") || it.name() == "to_string"
                });
                let is_standard = item.is_none_or(|it| it.path.starts_with("std::"));
                let names = [
                    item.map(ItemRef::name),
                    is_formatting.then_some("fmt"),
                    is_standard.then_some(ANY_STANDARD),
                ];
                self.add(
                    names
                        .into_iter()
                        .flatten()
                        .map(|it| Cell::Method(it.into())),
                    &whole,
                );
                if counterpart != Counterpart::Missing {
                    self.add(effects, &[Cell::IndirectArguments]);
                }
            }
            return;
        };
        self.add(
            [Cell::Local(callee, 0)],
            &function.written(&call.destination),
        );
        self.add(
            [Cell::Referents(callee)],
            &function.writable(&call.arguments),
        );
        let formal = function
            .program
            .body(callee)
            .map_or(&[][..], |it| &it.locals[1..]);
        for (argument, _) in call
            .arguments
            .iter()
            .zip(formal)
            .filter(|it| matches!(it.1, Ty::Param(_)))
        {
            self.add(
                [Cell::Lent(callee)],
                &function.writable(std::slice::from_ref(argument)),
            );
        }
        self.add([Cell::Panics(callee)], &[Cell::Panics(function.id)]);
        for (argument, parameter) in call.arguments.iter().zip(1..) {
            let parameter = [Cell::Local(callee, parameter)];
            self.add(
                function.take(argument),
                if counterpart == Counterpart::Missing {
                    &whole
                } else {
                    &parameter
                },
            );
            if counterpart == Counterpart::Altered {
                self.add(effects.clone(), &parameter);
            }
        }
        if function.program.is_generic(callee) {
            let altered = effects
                .into_iter()
                .filter(|_| counterpart == Counterpart::Altered);
            self.add(
                altered.chain([Cell::Whole(function.id)]),
                &[Cell::Whole(callee)],
            );
        }
    }
}

/// Whether a call that cannot be followed may run code of the program's own.
fn may_call_back(item: &ItemRef) -> bool {
    let is_own = |ty: &Ty| match ty {
        Ty::Adt(path, _) => !path.starts_with("std::"),
        Ty::FnItem(item) => !item.path.starts_with("std::"),
        Ty::Closure(..) | Ty::FnPointer(_) => true,
        _ => ty.is_abstract(),
    };
    item.generic_args().any(|ty| ty.any(&is_own))
}
