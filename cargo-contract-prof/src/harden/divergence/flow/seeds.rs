//! The differences that all others follow from.

use contract_prof_effects::standard;
use contract_prof_prover::mir::{
    BodyId, BodyKind, Constant, Operand, Resolution, Statement, split_path,
};

use super::super::comparison::{Surplus, only_forwards};
use super::Side;
use super::facts::{Callee, Fact, Holder, Implications};
use super::groups::Groups;
use super::statements::Linker;
use crate::harden::bodies::{Function, hash, points};

impl Side<'_, '_> {
    pub(super) fn seeds(&self) -> Vec<Fact> {
        let mut seeds = Vec::new();
        for (id, surplus) in &self.differences.surplus {
            seeds.extend(self.of_surplus(&self.build.functions[id], surplus));
        }
        for (id, surplus) in &self.differences.equivalent {
            seeds.extend(self.of_equivalent(&self.build.functions[id], surplus));
        }
        for &id in &self.differences.lone {
            let (info, callee) = (self.build.program.info(id), Callee::Body(id));
            seeds.push(Fact::Differs(Holder::Local(id, 0)));
            seeds.extend(info.called_implicitly.then(|| Fact::Runs(callee.clone())));
            seeds.extend(self.is_release.then(|| Fact::Entered(callee.clone())));
            seeds.extend(self.is_release.then_some(Fact::Fails(callee)));
        }
        for function in (self.build.functions.values()).filter(|_| self.has_native_code) {
            seeds.extend(self.native_uses(function));
        }
        for function in (self.build.functions.values()).filter(|_| !self.is_release) {
            seeds.extend(self.quiet_ends(function));
        }
        seeds.extend(self.catches());
        seeds.extend(self.allocator_entries());
        seeds.extend(
            self.build
                .functions
                .values()
                .flat_map(|it| self.of_linking(it)),
        );
        seeds
    }

    /// The global allocator is called by code without MIR, with sizes that debug code may choose.
    fn allocator_entries(&self) -> impl Iterator<Item = Fact> {
        let is_entry = |id: &&BodyId| {
            let info = self.build.program.info(**id);
            info.is_entry && split_path(&info.name).1.starts_with("__rust_")
        };
        let entries = self.build.functions.keys().filter(is_entry);
        entries.map(|&it| Fact::Entered(Callee::Body(it)))
    }

    /// Native code may write to a static unasked, as in a constructor. And the optimiser removes one that
    /// is only put in a section.
    fn of_linking(&self, function: &Function) -> Vec<Fact> {
        let (id, says) = (function.id, |word| {
            function.program.attributes(function.id).contains(word)
        });
        let local = |it| Fact::Differs(Holder::Local(id, it));
        match function.program.info(id).kind {
            BodyKind::Constant if function.has_symbol() && self.has_native_code => vec![local(0)],
            BodyKind::Constant
                if says("link_section") && !says("used") && !function.has_symbol() =>
            {
                vec![local(0)]
            }
            _ => Vec::new(),
        }
    }

    fn of_surplus(&self, function: &Function, surplus: &Surplus) -> Vec<Fact> {
        let (id, mut steps) = (function.id, surplus.steps.clone());
        let doomed = self.doomed_blocks(function, Some(surplus));
        let failures = surplus.failures.intersection(&doomed).copied();
        let failing = self.unwinding_from(function, failures).into_iter();
        steps.extend(failing.flat_map(|at| points(function.body, at)));
        let steps = (&steps - &self.left_out(id)).into_iter();
        let parts = (surplus.parts.iter()).map(|&(point, at)| Fact::Part(id, point, at));
        steps.map(|it| Fact::Step(id, it)).chain(parts).collect()
    }

    /// Such a function gives the same and changes nothing. So its surplus is followed within it alone,
    /// and only what that means for checks and callees goes further.
    fn of_equivalent(&self, function: &Function, surplus: &Surplus) -> Vec<Fact> {
        let (mut within, mut groups) = (Implications::default(), Groups::default());
        Linker::new(self, function, Some(surplus), &mut within, &mut groups).link();
        let is_own = |id: BodyId| id == function.id;
        let stays_within = |fact: &Fact| match *fact {
            Fact::Step(..) | Fact::Part(..) | Fact::Acts(..) => true,
            Fact::Differs(ref holder) | Fact::Written(ref holder, _) => {
                matches!(*holder, Holder::Local(id, _) | Holder::Site(id, _) if is_own(id))
            }
            _ => false,
        };
        let leads_on = |fact: &Fact| match *fact {
            Fact::Acts(_, (at, _)) => {
                let callee = function.body.blocks[at]
                    .call()
                    .and_then(|it| it.callee.item());
                !callee.is_some_and(|it| only_forwards(self.build, it))
            }
            // A field that is filled with a difference may be read again here.
            _ => stays_within(fact) || matches!(fact, Fact::Differs(Holder::Field(_))),
        };
        let found = self.follow_while(&within, self.of_surplus(function, surplus), leads_on);
        let fills_result = |cause: &Option<Fact>| {
            matches!(*cause, Some(Fact::Part(_, (at, index), _))
                if function.body.blocks[at].statements.get(index).is_some_and(assigns_result))
        };
        let leaving = (found.into_iter()).filter(|it| !stays_within(&it.0) && !fills_result(&it.1));
        let seed = |(fact, _): (Fact, _)| match fact {
            Fact::Verdict(check) => Fact::Doubted(function.id, check),
            _ => fact,
        };
        let mut seeds = Vec::from_iter(leaving.map(seed));
        seeds.sort_by_cached_key(|it| hash(it));
        seeds
    }

    /// The blocks that name a function or a static which may be of code that cannot be compared.
    fn native_uses(&self, function: &Function) -> Vec<Fact> {
        /// It declares only what the system has.
        const SYSTEMS_OWN: &str = "libc::";
        let declarations = &self.build.declarations;
        let is_native = |operand: &Operand| match operand {
            Operand::Constant(Constant::Static(address), _) => {
                address.body.is_none() && declarations.may_be_foreign(&address.name)
            }
            _ => operand.item().is_some_and(|item| {
                let is_known = || {
                    let resolution = function.program.resolve(function.krate(), item);
                    standard::is_standard(&item.path) || !matches!(resolution, Resolution::Unknown)
                };
                !item.path.starts_with(SYSTEMS_OWN)
                    && item.trait_args.is_none()
                    && declarations.may_be_foreign(&item.path)
                    && !is_known()
            }),
        };
        let blocks = function
            .branches
            .order
            .iter()
            .chain(&function.branches.doomed);
        let blocks = blocks.filter(|&&at| function.body.blocks[at].all_operands().any(is_native));
        let steps = blocks.flat_map(|&at| points(function.body, at));
        steps.map(|it| Fact::Step(function.id, it)).collect()
    }
}

fn assigns_result(statement: &Statement) -> bool {
    matches!(statement, Statement::Assign(place, _) if place.local == 0)
}
