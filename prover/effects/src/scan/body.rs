//! The effects of statements and terminators.

use std::collections::BTreeSet;
use std::sync::Arc;

use contract_prof_ir::{
    Aggregate, Assembly, AssemblyMemory, Block, BlockId, Body, BodyId, BodyKind, Call, CastKind,
    Constant, Operand, Place, Projection, Resolution, Rvalue, Statement, Substitution, Terminator,
    Ty,
};

use super::Scan;
use crate::code::{Demand, Facts, Finding, When};
use crate::standard::{self, Traits};
use crate::{Cause, Code, Effect};

/// A body, with types for its generic parameters.
struct TypedBody<'i> {
    id: BodyId,
    body: &'i Body,
    types: &'i Substitution,
}

/// What is done with a place.
#[derive(Clone, Copy, PartialEq)]
enum Access {
    /// It is looked at where it is.
    Look,
    /// Its value is copied or moved out.
    Take,
    Write,
}

impl Scan<'_, '_> {
    /// The facts about a body, or about a `region` of it whose blocks all count as passing.
    pub fn blocks(
        mut self,
        id: BodyId,
        types: &Substitution,
        region: Option<&BTreeSet<BlockId>>,
    ) -> Facts {
        let program = self.effects.program;
        self.author = program.info(id).krate.unwrap_or(self.krate);
        let Ok(body) = program.body(id) else {
            self.note(Effect::all(), Cause::Unreadable(id));
            self.facts.demands.push(Demand::Every);
            return self.facts;
        };
        // Nothing here tells whether its loops and its recursion end.
        self.facts.findings.push(Finding {
            effect: Effect::PANICS,
            when: When::Passing,
            cause: Cause::Statement(id),
            krate: self.author,
        });
        // It can see what a container's term leaves out, such as its capacity.
        if self.effects.container_in(self.author).is_some() {
            self.note(Effect::VARIES, Cause::Statement(id));
        }
        let instance = TypedBody { id, body, types };
        let is_panicking = self.effects.panicking_blocks(id, body);
        for (at, block) in body.blocks.iter().enumerate() {
            if region.is_none_or(|it| it.contains(&at)) {
                let when = if is_panicking[at] && region.is_none() {
                    When::Panicking
                } else {
                    When::Passing
                };
                self.at_best(when, |scan| scan.block(&instance, block));
            }
        }
        for &inner in self.effects.impls().nested_in(id) {
            let code = Code::Body(inner, types.clone());
            self.facts.edges.push((code.clone(), When::Later));
            if let (BodyKind::Closure(_), Ok(closure)) =
                (program.info(inner).kind, program.body(inner))
            {
                let ty = self.ty(&instance, closure.locals[1].peeled());
                self.facts.closures_made.push((ty, code));
            }
        }
        self.facts
    }

    fn ty(&self, instance: &TypedBody, ty: &Ty) -> Ty {
        (self.effects.program).substitute(self.krate, ty, instance.types)
    }

    fn place_ty(&self, instance: &TypedBody, place: &Place) -> Ty {
        self.ty(instance, &instance.body.place_ty(place))
    }

    fn operand_ty(&self, instance: &TypedBody, operand: &Operand) -> Ty {
        self.ty(instance, &instance.body.operand_ty(operand))
    }

    fn block(&mut self, instance: &TypedBody, block: &Block) {
        for statement in &block.statements {
            match statement {
                Statement::Assign(place, value) => {
                    self.assigns(instance, place);
                    self.rvalue(instance, place, value);
                }
                Statement::RawWrite => self.note(Effect::WRITES_RAW, Cause::Statement(instance.id)),
            }
        }
        for operand in block.terminator.operands() {
            self.operand(instance, operand);
        }
        match &block.terminator {
            Terminator::Assert { .. } => self.note(Effect::PANICS, Cause::Statement(instance.id)),
            Terminator::Drop { place, .. } => {
                self.place(instance, place, Access::Write);
                self.drops(&self.place_ty(instance, place));
            }
            Terminator::Call(call) => {
                self.assigns(instance, &call.destination);
                self.terminal_call(instance, call);
            }
            Terminator::Goto(_)
            | Terminator::Switch { .. }
            | Terminator::Return
            | Terminator::Unreachable
            | Terminator::Resume => {}
        }
    }

    fn assigns(&mut self, instance: &TypedBody, place: &Place) {
        self.place(instance, place, Access::Write);
        // A suspended coroutine is dropped by code that is not printed.
        if self.effects.program.info(instance.id).kind == BodyKind::Coroutine {
            let ty = self.place_ty(instance, place);
            self.at_best(When::Later, |scan| scan.drops(&ty));
        }
    }

    fn terminal_call(&mut self, instance: &TypedBody, call: &Call) {
        let here = Cause::Statement(instance.id);
        match (call.assembly, self.operand_ty(instance, &call.callee)) {
            (Some(assembly), _) => self.note(Effect::of_assembly(assembly), here),
            (None, Ty::FnItem(item)) => {
                let (program, first) = (self.effects.program, self.facts.edges.len());
                self.call(&item);
                let written = call
                    .callee
                    .item()
                    .map(|it| program.resolve(self.author, it));
                if let (Some(Resolution::Body(named, _)), [(Code::Body(callee, _), _)]) =
                    (written, &self.facts.edges[first..])
                    && named == *callee
                {
                    self.facts.named.push(first);
                }
            }
            (None, pointer) => {
                self.operand(instance, &call.callee);
                self.note(Effect::of_pointer_call(&pointer), Cause::Type(pointer));
            }
        }
    }

    fn place(&mut self, instance: &TypedBody, place: &Place, access: Access) {
        let is_indirect = |step: &_| matches!(step, Projection::Deref | Projection::Overlay(..));
        if !place.projections.iter().any(is_indirect) {
            return;
        }
        let (mut is_raw, mut is_punned) = (false, false);
        for (from, step) in place.steps(instance.body) {
            match step {
                // A pointer in a union can have been any bytes.
                Projection::Deref => is_raw |= is_punned || matches!(from, Ty::Raw(..)),
                Projection::Overlay(..) => {
                    is_punned |= !self.effects.is_bytes(self.krate, &self.ty(instance, &from));
                }
                _ => {}
            }
        }
        if !is_raw && !is_punned {
            return;
        }
        let grants_writes =
            || (self.effects).may_grant_writes(self.krate, &self.place_ty(instance, place));
        let writes = match access {
            Access::Look => false,
            Access::Take => grants_writes(),
            Access::Write => is_raw || grants_writes(),
        };
        let mut effect = Effect::READS_RAW;
        // What is put into a union can be read back as an address.
        effect.set(Effect::VARIES, is_punned && access == Access::Write);
        effect.set(Effect::WRITES_RAW, writes);
        self.note(effect, Cause::Statement(instance.id));
    }

    fn operand(&mut self, instance: &TypedBody, operand: &Operand) {
        let (program, here) = (self.effects.program, Cause::Statement(instance.id));
        let (constant, ty) = match operand {
            Operand::Place(place) => return self.place(instance, place, Access::Take),
            Operand::Constant(Constant::Bits(_) | Constant::Bytes(_), _) => return,
            Operand::Constant(constant, ty) => (constant, self.ty(instance, ty)),
        };
        let later = |code| (code, When::Later);
        let is_untold = match constant {
            Constant::Static(address) => address.body.is_none(),
            other => matches!(other, Constant::Opaque(_)),
        };
        let is_address = |part: &Ty| {
            matches!(part, Ty::Shared(_) | Ty::Unique(_)) && standard::may_carry_code(part)
        };
        let may_lead_on =
            |part: &Ty| is_address(part) || part.is_pointer() || standard::hides_code(part);
        if is_untold && program.may_hold(self.krate, &ty, &may_lead_on) {
            self.facts.demands.push(Demand::Constants);
            // It may be of a crate without MIR, and hold that crate's code.
            let mut unread = program.krate(self.krate).foreign_crates.iter();
            if unread.any(|it| !it.is_proc_macro) {
                self.at_best(When::Later, |scan| {
                    scan.note(Effect::FOREIGN, Cause::Type(ty.clone()))
                });
                self.facts.demands.push(Demand::Foreign);
            }
        }
        match (constant, &ty) {
            (_, Ty::FnItem(item)) => self.facts.edges.push(later(Code::Call(item.clone()))),
            (Constant::Item(item), _) => {
                let item = program.substitute_item(self.krate, item, instance.types);
                self.facts.edges.push(later(Code::Call(Arc::new(item))));
            }
            (Constant::Static(address), _) => {
                self.note(Effect::READS_SHARED, here);
                let initial = address
                    .body
                    .map(|it| Code::Body(it, Substitution::default()));
                self.facts.edges.extend(initial.map(later));
                let namesakes = is_untold.then(|| Demand::Named(address.word().into()));
                self.facts.demands.extend(namesakes);
            }
            (Constant::Opaque(_), Ty::Raw(..)) => self.note(Effect::READS_SHARED, here),
            _ => {}
        }
    }

    fn rvalue(&mut self, instance: &TypedBody, destination: &Place, value: &Rvalue) {
        let here = Cause::Statement(instance.id);
        for operand in value.operands() {
            self.operand(instance, operand);
        }
        match value {
            Rvalue::Shared(place) | Rvalue::Len(place) | Rvalue::Discriminant(place, _) => {
                self.place(instance, place, Access::Look);
            }
            Rvalue::Unique(place) => self.place(instance, place, Access::Write),
            Rvalue::Raw(_) => self.note(Effect::READS_RAW, here),
            Rvalue::Binary(_, left, _) => {
                if matches!(
                    instance.body.operand_ty(left),
                    Ty::Raw(..) | Ty::FnPointer(_)
                ) {
                    self.note(Effect::VARIES, here);
                }
            }
            Rvalue::Cast(CastKind::Other, from, to) => {
                let (from, to) = (self.operand_ty(instance, from), self.ty(instance, to));
                self.note(self.effects.of_transmute(self.krate, &from, &to), here);
            }
            Rvalue::Cast(CastKind::Unsize, from, to) => {
                let (from, to) = (self.operand_ty(instance, from), self.ty(instance, to));
                self.at_best(When::Later, |scan| scan.unsize(&from, &to));
            }
            Rvalue::Opaque(_, operands) => {
                let inputs = operands.iter().map(|it| self.operand_ty(instance, it));
                let types = inputs
                    .chain([self.place_ty(instance, destination)])
                    .collect();
                if operands.is_empty() || !self.effects.is_bytes(self.krate, &Ty::Tuple(types)) {
                    self.note(Effect::VARIES, here);
                }
            }
            Rvalue::Use(_)
            | Rvalue::Repeat(..)
            | Rvalue::Overflowing(..)
            | Rvalue::Not(_)
            | Rvalue::Neg(_)
            | Rvalue::Cast(CastKind::IntToInt | CastKind::Float | CastKind::ToFnPointer, ..)
            | Rvalue::Aggregate(
                Aggregate::Product
                | Aggregate::Array
                | Aggregate::Variant(_)
                | Aggregate::Closure(_),
                _,
            ) => {}
        }
    }

    fn hides(&mut self, traits: Traits, ty: &Ty) {
        (self.facts.hidden).extend((traits != Traits::FORMAT).then(|| ty.clone()));
        self.edge(Code::Impls(traits, ty.clone()));
    }

    /// The standard library may call the methods of a `dyn` value where its type is not seen.
    fn unsize(&mut self, from: &Ty, to: &Ty) {
        match (from, to) {
            (Ty::Dyn(_), _) | (_, Ty::Slice(_)) => {}
            (_, Ty::Dyn(object)) => {
                let paths = object.traits.iter().map(|(path, _)| &**path);
                self.drops(from);
                self.hides(Traits::of_object(paths), from);
            }
            _ if to.is_abstract() => self.hides(Traits::ANY, from),
            _ => {
                for (from, to) in from.parts().into_iter().zip(to.parts()) {
                    if from != to {
                        self.unsize(from, to);
                    }
                }
            }
        }
    }
}

impl Effect {
    /// What an `asm!` may do. To break its options is undefined behaviour.
    pub fn of_assembly(assembly: Assembly) -> Effect {
        let reads = Effect::READS_RAW | Effect::READS_SHARED | Effect::VARIES;
        match (assembly.is_pure, assembly.memory) {
            (true, AssemblyMemory::None) => Effect::empty(),
            (true, AssemblyMemory::Reads) => reads,
            (_, AssemblyMemory::None | AssemblyMemory::Reads) => Effect::FOREIGN,
            (_, AssemblyMemory::Writes) => Effect::FOREIGN | Effect::WRITES_RAW,
        }
    }

    /// What a call through a function pointer of this type may do.
    pub fn of_pointer_call(pointer: &Ty) -> Effect {
        match pointer {
            Ty::FnPointer(it) if !it.is_unsafe && !takes_pointer(&it.signature) => Effect::INDIRECT,
            // It may have come from outside the program.
            _ => Effect::INDIRECT | Effect::FOREIGN | Effect::WRITES_RAW,
        }
    }
}

/// Whether a function with these parameters and this result is handed a raw pointer.
pub(super) fn takes_pointer(signature: &[Ty]) -> bool {
    signature
        .iter()
        .rev()
        .skip(1)
        .any(|ty| ty.any(&Ty::is_pointer))
}
