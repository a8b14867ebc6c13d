//! What follows from what where one body runs other code.

use std::collections::HashSet;
use std::sync::Arc;

use contract_prof_effects::{Code, Effect, Targets, standard};
use contract_prof_prover::mir::{BodyId, BodyKind, Call, CrateId, ItemRef, Place, Resolution, Ty};

use super::access::{Access, granted_by};
use super::facts::{Callee, Fact, Group, Holder};
use super::statements::{Linker, granted};
use crate::harden::bodies::{is_unchecked, own_fields};

/// The effects of code that may change what it is only given to share.
const WRITES: Effect = Effect::WRITES_SHARED
    .union(Effect::WRITES_RAW)
    .union(Effect::UNSEEN)
    .union(Effect::SYSTEM);

impl Linker<'_, '_> {
    fn acts(&self) -> Fact {
        Fact::Acts(self.function.id, self.point)
    }

    pub fn call(&mut self, call: &Call) {
        let (function, step) = (self.function, self.step());
        let to = self.write(&call.destination, &step);
        let result = function.body.place_ty(&call.destination);
        self.add(step.clone(), self.acts());
        self.if_run_again(self.acts());
        let (mut bodies, mut codes, mut effect) = (HashSet::new(), Vec::new(), None);
        for (krate, callee) in function.types(&function.body.operand_ty(&call.callee)) {
            match (call.assembly, callee) {
                (Some(assembly), _) => effect = Some(Effect::of_assembly(assembly)),
                (None, Ty::FnItem(item)) => match self.body_of(krate, &item, call) {
                    Some(body) => _ = bodies.insert(body),
                    None => codes.push((krate, Code::Call(item))),
                },
                (None, pointer) => effect = Some(Effect::of_pointer_call(&pointer)),
            }
        }
        // The `sym` operands of an `asm!`.
        for symbol in
            (call.arguments.iter()).filter(|it| call.assembly.is_some() && it.item().is_some())
        {
            let uses = function
                .types(&function.body.operand_ty(symbol))
                .into_iter();
            codes.extend(uses.map(|(krate, ty)| (krate, Code::of_function(ty))));
        }
        for body in bodies {
            let parameters = (1..).map(|it| Holder::Local(body, it));
            self.parts(call.arguments.iter().zip(parameters));
            let returned = Holder::Local(body, 0);
            self.write(&call.destination, &Fact::Differs(returned.clone()));
            self.share([&returned, &to], &result);
            self.enters(Callee::Body(body), step.clone());
        }
        if codes.is_empty() && effect.is_none() {
            return;
        }
        let site = self.site();
        for (operand, position) in call.arguments.iter().chain([&call.callee]).zip(0..) {
            let part = Fact::Part(function.id, self.point, position);
            self.pass(operand, &part, &site);
            self.add(part, step.clone());
        }
        self.share([&site, &to], &result);
        if call.callee.item().is_some_and(standard::makes_waker) {
            self.hides((&to, &result), codes.clone());
        }
        let mut targets = self.targets(codes);
        targets.add(effect.unwrap_or_default());
        if let Some(item) = call.callee.item() {
            if item.is_unsafe && !is_unchecked(item)
                || item.signature.iter().any(|it| it.any(&Ty::is_pointer))
            {
                item.signature.iter().for_each(|it| self.exposes(it));
                if let Some((view, given)) = item.signature.split_last() {
                    self.views(given, view);
                }
            }
            // Its namesakes are among the targets. One of an `extern` block can reach only what is
            // exported or given to it.
            if !standard::is_standard(&item.path) && item.trait_args.is_none() {
                targets.is_open = false;
            }
        }
        // It may lend what it has been given to share, or count one more owner of it.
        let may_lend = match granted(function, &result) {
            Some(Access::Unique) => Effect::READS_SHARED | Effect::READS_RAW,
            Some(Access::Shared | Access::Call) => Effect::READS_SHARED,
            None => Effect::empty(),
        };
        self.runs_unseen(&targets, WRITES | may_lend);
    }

    /// The function of the program's own that a call is.
    fn body_of(&self, krate: CrateId, item: &ItemRef, call: &Call) -> Option<BodyId> {
        let program = self.function.program;
        let Resolution::Body(body, _) = program.resolve(krate, item) else {
            return None;
        };
        let parameters = self.side.build.functions.get(&body)?.body.parameters;
        (program.info(body).kind == BodyKind::Function && parameters == call.arguments.len())
            .then_some(body)
    }

    pub fn drop(&mut self, place: &Place) {
        let (function, step, site) = (self.function, self.step(), self.site());
        let mut types = function.types(&function.body.place_ty(place));
        types.retain(|(krate, ty)| !function.program.drop_is_inert(*krate, ty));
        if types.is_empty() {
            return;
        }
        let holder = self.read(place, &step);
        self.share([&holder, &site], &function.body.place_ty(place));
        self.add(step.clone(), self.acts());
        self.if_run_again(self.acts());
        self.fails_if_it_differs();
        let targets = self.targets(
            types
                .into_iter()
                .map(|it| (it.0, Code::Drop(it.1)))
                .collect(),
        );
        self.runs_unseen(&targets, WRITES | Effect::READS_SHARED);
    }

    /// The step makes a value that can run some code later. To do so counts as a write through it.
    pub fn hides(&mut self, (value, ty): (&Holder, &Ty), codes: Vec<(CrateId, Code)>) {
        let (site, step) = (self.site(), self.step());
        let targets = self.targets(codes);
        self.share([value, &site], ty);
        let called = Fact::Written(site, Access::Shared);
        self.add(called.clone(), self.acts());
        for callee in self.callees(&targets) {
            self.add(called.clone(), Fact::Entered(callee.clone()));
            // It may be called from anywhere, also on the way to a panic.
            self.add(Fact::Panics, Fact::Entered(callee.clone()));
            self.add(
                Fact::Ends(callee.clone()),
                Fact::Ends(Callee::Group(Group::Any)),
            );
            self.add(Fact::Fails(callee), step.clone());
        }
        self.runs_unseen(&targets, Effect::all());
    }

    /// The holders that a named constant may be taken from.
    pub fn constant(&mut self, item: &Arc<ItemRef>) -> Vec<Holder> {
        let uses = self.function.types(&Ty::FnItem(item.clone())).into_iter();
        let codes = uses.filter_map(|(krate, ty)| match ty {
            Ty::FnItem(item) => Some((krate, Code::Call(item))),
            _ => None,
        });
        let targets = self.targets(codes.collect());
        let result = |callee| match callee {
            Callee::Body(body) => Holder::Local(body, 0),
            Callee::Group(group) => Holder::Outputs(group),
        };
        self.callees(&targets).into_iter().map(result).collect()
    }

    /// Those of all the codes. The fields that they drop or fill are joined to the step.
    fn targets(&mut self, codes: Vec<(CrateId, Code)>) -> Targets {
        let (program, site, mut all) = (self.function.program, self.site(), Targets::default());
        for (krate, code) in codes {
            let own = (self.side.build).targets(krate, code, self.side.follows_panics);
            let fields = |types: &[Ty]| {
                let each = types.iter().filter_map(|it| own_fields(program, krate, it));
                Vec::from_iter(each.flatten())
            };
            let mut touched = fields(&own.dropped);
            touched.retain(|(_, ty)| !program.drop_is_inert(krate, ty));
            for (field, ty) in touched.into_iter().chain(fields(&own.built)) {
                let field = Holder::Field(field);
                (self.implications).share([&field, &site], granted_by(program, krate, &ty));
                self.add(Fact::Differs(field), Fact::Differs(site.clone()));
            }
            all.absorb(&own);
        }
        all
    }

    fn callees(&mut self, targets: &Targets) -> HashSet<Callee> {
        let closures = (targets.closures.iter()).flat_map(|it| self.side.build.closures_called(it));
        let bodies = targets.bodies.iter().copied().chain(closures);
        let members = targets.members.iter().cloned().map(Group::Members);
        let mut groups = Vec::from_iter(members.chain(targets.is_open.then_some(Group::Any)));
        groups.extend(targets.uses_constants.then_some(Group::Constants));
        self.groups.0.extend(groups.iter().cloned());
        let groups = groups.into_iter().map(Callee::Group);
        bodies.map(Callee::Body).chain(groups).collect()
    }

    /// The step runs code without MIR, which may do anything with all that it and its callees have.
    /// With one of the `writing` effects, that includes what is only shared.
    fn runs_unseen(&mut self, targets: &Targets, writing: Effect) {
        let (site, step, effect) = (self.site(), self.step(), targets.effect);
        let [shared, unique] =
            [Access::Shared, Access::Unique].map(|it| Fact::Written(site.clone(), it));
        self.add(Fact::Differs(site.clone()), step.clone());
        self.add(self.acts(), unique.clone());
        if effect.intersects(writing) || writing.is_all() {
            self.add(unique, shared.clone());
            self.add(Fact::Written(site.clone(), Access::Call), shared.clone());
        }
        if effect.contains(Effect::WRITES_RAW) {
            (self.implications).share([&site, &Holder::Raw], Some(Access::Shared));
        }
        if targets.reads_world {
            self.add(Fact::Differs(Holder::World), step.clone());
        }
        if targets.changes_world {
            self.add(self.acts(), Fact::Differs(Holder::World));
        }
        if targets.may_end_process {
            self.add(self.acts(), self.beyond());
        }
        if effect.contains(Effect::CATCHES) {
            self.add(Fact::Panics, Fact::Caught);
        }
        if effect.intersects(Effect::INDIRECT | Effect::INDIRECT_DROP) {
            self.add(Fact::Ends(Callee::Group(Group::Any)), self.beyond());
        }
        for callee in self.callees(targets) {
            if targets.calls_on_panic {
                self.add(Fact::Panics, Fact::Entered(callee.clone()));
            }
            // It may keep the callee, and run it for whoever is given the result.
            self.add(shared.clone(), Fact::Runs(callee.clone()));
            if effect.contains(Effect::CATCHES) {
                self.add(Fact::Fails(callee.clone()), step.clone());
            }
            for (holder, access, is_result) in self.ends_of(&callee) {
                self.implications.share([&site, &holder], access);
                // It may lend the callee something of its own, and make its result of that.
                for way in [Access::Shared, Access::Unique] {
                    if !is_result && access >= Some(way) {
                        self.add(Fact::Written(holder.clone(), way), step.clone());
                    }
                }
                match is_result {
                    true => self.add(Fact::Differs(holder), step.clone()),
                    false if self.is_surplus() => {}
                    false => self.add(step.clone(), Fact::Differs(holder)),
                }
            }
            self.enters(callee, step.clone());
        }
    }

    /// The holders of a callee's result and arguments, what they give, and which is the result.
    fn ends_of(&self, callee: &Callee) -> Vec<(Holder, Option<Access>, bool)> {
        match callee {
            Callee::Group(group) => vec![
                (Holder::Outputs(group.clone()), Some(Access::Unique), true),
                (Holder::Inputs(group.clone()), Some(Access::Unique), false),
            ],
            Callee::Body(id) => {
                let function = self.side.build.functions.get(id).into_iter();
                let ends = function.flat_map(|function| {
                    let types = (0..=function.body.parameters).zip(&function.body.locals);
                    types.map(|(at, ty)| (Holder::Local(*id, at), granted(function, ty), at == 0))
                });
                ends.collect()
            }
        }
    }

    fn enters(&mut self, callee: Callee, step: Fact) {
        self.add(self.acts(), Fact::Runs(callee.clone()));
        self.fails_if(Fact::Fails(callee.clone()));
        self.add(Fact::Ends(callee.clone()), self.beyond());
        let entered = Fact::Entered(callee);
        if self.is_doomed() {
            self.add(Fact::Panics, entered.clone());
        }
        if self.function.body.blocks[self.point.0].is_cleanup {
            self.add(Fact::Fails(self.own()), entered.clone());
        }
        if self.is_shipped() {
            for cause in [step, self.beyond(), Fact::Entered(self.own())] {
                self.add(cause, entered.clone());
            }
        }
    }
}
