//! What follows from what within one body.

use contract_prof_effects::Code;
use contract_prof_prover::mir::{
    Aggregate, Body, BodyId, BodyKind, CastKind, Constant, CrateId, Operand, Place, Projection,
    Rvalue, Statement, Static, Terminator, Ty, last_word,
};

use super::super::comparison::Surplus;
use super::Side;
use super::access::{Access, granted_by};
use super::casts::hidden_by_cast;
use super::facts::{Callee, Fact, Group, Holder, Implications};
use super::groups::Groups;
use crate::harden::bodies::{Function, Point, is_bare_mark, is_unchecked};

/// Adds the implications of one body, a step at a time.
pub struct Linker<'l, 'a> {
    pub side: &'l Side<'l, 'a>,
    pub function: &'l Function<'a>,
    pub implications: &'l mut Implications,
    pub groups: &'l mut Groups,
    pub point: Point,
    pub surplus: Option<&'l Surplus>,
}

/// The most that a value of a type gives in any use of a function.
pub fn granted(function: &Function, ty: &Ty) -> Option<Access> {
    let types = function.types(ty).into_iter();
    (types.filter_map(|(krate, ty)| granted_by(function.program, krate, &ty))).max()
}

impl<'l, 'a> Linker<'l, 'a> {
    pub fn new(
        side: &'l Side<'l, 'a>,
        function: &'l Function<'a>,
        surplus: Option<&'l Surplus>,
        implications: &'l mut Implications,
        groups: &'l mut Groups,
    ) -> Self {
        Self {
            side,
            function,
            implications,
            groups,
            point: (0, 0),
            surplus,
        }
    }

    pub fn link(mut self) {
        let (function, left_out) = (self.function, self.side.left_out(self.function.id));
        let doomed = self.side.doomed_blocks(function, self.surplus);
        for &at in function.branches.order.iter().chain(&doomed) {
            let block = &function.body.blocks[at];
            for index in (0..=block.statements.len()).filter(|&it| !left_out.contains(&(at, it))) {
                self.point = (at, index);
                match block.statements.get(index) {
                    Some(Statement::Assign(place, value)) => self.assignment(place, value),
                    Some(Statement::RawWrite) => self.raw_write(),
                    None => self.terminator(&block.terminator),
                }
            }
        }
        self.link_checks(&doomed);
        self.link_endings();
    }

    pub fn add(&mut self, cause: Fact, effect: Fact) {
        self.implications.add(cause, effect);
    }

    pub fn step(&self) -> Fact {
        Fact::Step(self.function.id, self.point)
    }

    pub fn own(&self) -> Callee {
        Callee::Body(self.function.id)
    }

    pub fn site(&self) -> Holder {
        Holder::Site(self.function.id, self.point)
    }

    /// Whether the other build lacks the step. What it passes on then says nothing of other calls of
    /// its callee, or of other values of its type.
    pub fn is_surplus(&self) -> bool {
        (self.surplus).is_some_and(|it| it.steps.contains(&self.point))
    }

    /// Whether the hardened build has the step.
    pub fn is_shipped(&self) -> bool {
        self.side.ships(self.surplus, self.point)
    }

    fn terminator(&mut self, terminator: &Terminator) {
        match terminator {
            Terminator::Goto(_) | Terminator::Unreachable | Terminator::Resume => return,
            Terminator::Switch { .. } if self.function.branches.settled.contains(&self.point.0) => {
                return;
            }
            Terminator::Call(call) if is_bare_mark(call) => return,
            Terminator::Return => return self.add(self.step(), Fact::Fails(self.own())),
            Terminator::Switch { value, .. }
            | Terminator::Assert {
                condition: value, ..
            } => _ = self.operand(value, &self.step()),
            Terminator::Drop { place, .. } => return self.drop(place),
            Terminator::Call(call) if call.callee.item().is_some_and(is_unchecked) => {
                return self.call(call);
            }
            Terminator::Call(call) => self.call(call),
        }
        self.fails_if_it_differs();
    }

    /// What it writes, and where, is not kept.
    fn raw_write(&mut self) {
        let (id, written) = (self.function.id, Fact::Written(Holder::Raw, Access::Shared));
        for local in 0..self.function.body.locals.len() {
            self.add(Fact::Differs(Holder::Local(id, local)), self.step());
        }
        self.add(self.step(), written.clone());
        self.if_run_again(written);
    }

    fn assignment(&mut self, place: &Place, value: &Rvalue) {
        let (function, step) = (self.function, self.step());
        let (to, ty) = (self.write(place, &step), function.body.place_ty(place));
        if let Some(fields) = function.filled(place, value) {
            let fields = fields.into_iter().map(Holder::Field);
            return self.parts(value.operands().into_iter().zip(fields));
        }
        let site = self.site();
        match value {
            Rvalue::Shared(from) | Rvalue::Unique(from) | Rvalue::Raw(from) => {
                let holder = self.read(from, &step);
                self.share([&holder, &to], &ty);
                if self.is_raw(from) {
                    let written = Fact::Written(holder, Access::Shared);
                    self.add(Fact::Written(to.clone(), Access::Unique), written);
                }
                // A raw pointer to a field can be moved on to its neighbours.
                if let (Rvalue::Raw(_), Some(whole)) = (value, enclosing(function.body, from)) {
                    self.exposes(&whole);
                    self.reinterprets(&to, &ty);
                }
            }
            Rvalue::Len(from) | Rvalue::Discriminant(from, _) => _ = self.read(from, &step),
            Rvalue::Aggregate(Aggregate::Closure(Some(body)), captures) => {
                let environment = Holder::Local(*body, 1);
                self.add(step.clone(), Fact::Differs(environment.clone()));
                self.share([&to, &environment], &ty);
                captures.iter().for_each(|it| self.pass(it, &step, &to));
            }
            Rvalue::Cast(kind @ (CastKind::Unsize | CastKind::ToFnPointer), from, _) => {
                self.pass(from, &step, &to);
                let from = function.body.operand_ty(from);
                let hidden = |(krate, from): (CrateId, Ty)| {
                    let codes = hidden_by_cast(*kind, &from, &ty).into_iter();
                    codes.map(move |it| (krate, it))
                };
                let codes = Vec::from_iter(function.types(&from).into_iter().flat_map(hidden));
                if !codes.is_empty() {
                    self.hides((&to, &ty), codes);
                    self.shares_with_tails(&ty);
                }
            }
            Rvalue::Cast(CastKind::Other, ..)
            | Rvalue::Opaque(..)
            | Rvalue::Aggregate(Aggregate::Closure(None), _) => {
                for operand in value.operands() {
                    self.pass(operand, &step, &site);
                    if !matches!(ty, Ty::Int(_)) || matches!(value, Rvalue::Cast(..)) {
                        self.exposes(&function.body.operand_ty(operand));
                    }
                    self.may_launder([&function.body.operand_ty(operand), &ty]);
                }
                self.exposes(&ty);
                if let Rvalue::Cast(_, from, _) = value {
                    self.views(&[function.body.operand_ty(from)], &ty);
                }
                self.reinterprets(&to, &ty);
                if matches!(ty, Ty::Opaque(_) | Ty::Closure(..)) {
                    self.hides((&to, &ty), self.nested_code());
                }
            }
            _ => (value.operands().into_iter()).for_each(|it| self.pass(it, &step, &to)),
        }
    }

    /// The step gives a value that stands for all that it has exposed.
    fn reinterprets(&mut self, to: &Holder, ty: &Ty) {
        let site = self.site();
        self.share([&site, to], ty);
        self.add(Fact::Differs(site.clone()), self.step());
        let written = Fact::Written(site, Access::Shared);
        self.add(Fact::Written(to.clone(), Access::Unique), written);
    }

    /// The closures and coroutines that this body may make.
    fn nested_code(&self) -> Vec<(CrateId, Code)> {
        let program = self.function.program;
        let own = &program.info(self.function.id).name;
        let is_nested = |id: &&_| {
            let info = program.info(**id);
            matches!(info.kind, BodyKind::Closure(_) | BodyKind::Coroutine)
                && (info.name.strip_prefix(&**own)).is_some_and(|it| it.starts_with("::{"))
        };
        let nested = self.side.build.functions.keys().filter(is_nested);
        (nested.map(|&it| (self.function.krate(), Code::Body(it, Default::default())))).collect()
    }

    /// The arguments of a call, or the fields of a struct, each with where it goes.
    pub fn parts<'o>(&mut self, parts: impl Iterator<Item = (&'o Operand, Holder)>) {
        for (position, (operand, to)) in parts.enumerate() {
            let part = Fact::Part(self.function.id, self.point, position);
            self.pass(operand, &part, &to);
            if !self.is_surplus() {
                self.add(part, Fact::Differs(to));
            }
        }
    }

    /// An operand gets into a holder, and if it differs, so does the `reader`.
    pub fn pass(&mut self, operand: &Operand, reader: &Fact, to: &Holder) {
        for from in self.operand(operand, reader) {
            self.share([&from, to], &self.function.body.operand_ty(operand));
        }
    }

    /// A value of this type goes from one holder to the other.
    pub fn share(&mut self, holders: [&Holder; 2], ty: &Ty) {
        let access = granted(self.function, ty);
        self.implications.share(holders, access);
        let is_raw = |(_, ty): &(_, Ty)| ty.any(&Ty::is_pointer);
        if access.is_some() && self.function.types(ty).iter().any(is_raw) {
            (self.implications).share([holders[1], &Holder::Raw], Some(Access::Shared));
        }
    }

    /// Gives the holders that it may be taken from.
    fn operand(&mut self, operand: &Operand, reader: &Fact) -> Vec<Holder> {
        let holders = match operand {
            Operand::Place(place) => return vec![self.read(place, reader)],
            Operand::Constant(Constant::Item(item), _) => self.constant(item),
            Operand::Constant(Constant::Nested(body), _) => vec![Holder::Local(*body, 0)],
            Operand::Constant(Constant::Static(address), _) => match address.body {
                Some(body) => vec![Holder::Local(body, 0)],
                None => self.statics_named(address),
            },
            Operand::Constant(Constant::Opaque(_), ty) => {
                Vec::from_iter(granted(self.function, ty).map(|_| Holder::World))
            }
            Operand::Constant(..) => Vec::new(),
        };
        for holder in &holders {
            self.add(Fact::Differs(holder.clone()), reader.clone());
        }
        holders
    }

    fn statics_named(&mut self, address: &Static) -> Vec<Holder> {
        let (build, name) = (self.side.build, address.word());
        let is_named = |&id: &BodyId| {
            let info = build.program.info(id);
            info.kind == BodyKind::Constant && last_word(&info.name) == name
        };
        let named = build.functions.keys().copied().filter(is_named);
        let mut holders = Vec::from_iter(named.map(|it| Holder::Local(it, 0)));
        if build.declarations.may_be_foreign(&address.name) {
            holders.push(Holder::World);
        } else if holders.is_empty() {
            // It may be printed under the name of an export.
            self.groups.0.insert(Group::Constants);
            holders.push(Holder::Outputs(Group::Constants));
        }
        holders.push(Holder::Static(name.into()));
        holders
    }

    /// Gives the holder of a place: its last field of the program's own, or else its local.
    pub fn read(&mut self, place: &Place, reader: &Fact) -> Holder {
        let (function, site) = (self.function, self.site());
        let mut holders = Vec::from_iter(place.locals().map(|it| Holder::Local(function.id, it)));
        let fields = function.fields_along(place);
        holders.extend(fields.iter().flatten().cloned().map(Holder::Field));
        for holder in &holders {
            self.add(Fact::Differs(holder.clone()), reader.clone());
        }
        let holder = holders.pop().expect("a place has a local");
        for ((ty, step), field) in place.steps(function.body).zip(fields) {
            if matches!(step, Projection::Overlay(..)) && field.is_none() {
                self.exposes(&ty);
                if function.is_union(&ty) {
                    self.views(&[], &ty);
                    step.ty(&ty).inspect(|field| self.may_launder([&ty, field]));
                }
                self.add(Fact::Differs(site.clone()), reader.clone());
                self.implications
                    .share([&holder, &site], Some(Access::Unique));
                let written = Fact::Written(site.clone(), Access::Shared);
                self.add(Fact::Differs(holder.clone()), written);
            }
        }
        holder
    }

    /// The place changes if the `writer` differs. Gives its holder.
    pub fn write(&mut self, place: &Place, writer: &Fact) -> Holder {
        let fields = self.function.fields_along(place);
        let inside = fields
            .iter()
            .rposition(Option::is_some)
            .map_or(0, |it| it + 1);
        let holder = match place.projections.is_empty() {
            true => Holder::Local(self.function.id, place.local),
            false => self.read(place, writer),
        };
        let change = match place.projections[inside..].contains(&Projection::Deref) {
            true if self.is_raw(place) => Fact::Written(holder.clone(), Access::Shared),
            true => Fact::Written(holder.clone(), Access::Unique),
            false => Fact::Differs(holder.clone()),
        };
        if self.function.body.place_ty(place) != Ty::unit() {
            self.add(writer.clone(), change.clone());
            if place.projections.contains(&Projection::Deref) {
                self.if_run_again(change);
            }
        }
        holder
    }

    /// Whether a place lies behind a raw pointer of its holder's.
    pub fn is_raw(&self, place: &Place) -> bool {
        let steps = place
            .steps(self.function.body)
            .zip(self.function.fields_along(place));
        steps.fold(false, |is_raw, ((ty, _), field)| {
            field.is_none() && (is_raw || matches!(ty, Ty::Raw(..)))
        })
    }
}

/// The type of the outermost value of which a place is a part, with no pointer between.
fn enclosing(body: &Body, place: &Place) -> Option<Ty> {
    let outermost = place.steps(body).nth(place.first_direct_step());
    outermost.map(|it| it.0)
}
