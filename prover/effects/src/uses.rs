//! What the binaries of a build use of the crates that nothing else can link to.

use std::collections::BTreeSet;
use std::sync::Arc;

use contract_prof_ir::reads::{self, Read};
use contract_prof_ir::{BodyId, BodyKind, CrateId, Name, Substitution, Ty, split_path};
use contract_prof_reader::Program;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::reach::ByName;
use crate::{Cause, Code, Effect, Effects, Reach};

/// One use of a body. The default is the body as it is written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Instance {
    /// The binary that has it, if it is one's. Its types can only be looked up from there.
    pub binary: Option<CrateId>,
    /// The types of its generic parameters, as far as they are fixed.
    pub types: Substitution,
}

impl From<Substitution> for Instance {
    fn from(types: Substitution) -> Instance {
        Instance {
            binary: None,
            types,
        }
    }
}

impl Instance {
    /// The crate from which the types in an instance of a body are looked up.
    pub fn seen_from(&self, program: &Program, body: BodyId) -> CrateId {
        self.binary.or(program.info(body).krate).unwrap_or_default()
    }

    /// A type that is written in a body, as it is in this instance.
    pub fn ty(&self, program: &Program, body: BodyId, written: &Ty) -> Ty {
        program.substitute(self.seen_from(program, body), written, &self.types)
    }
}

/// The code that the binaries of a build can run.
#[derive(Default)]
pub(crate) struct Uses {
    /// The crates of which every use is known.
    known: BTreeSet<CrateId>,
    instances: FxHashMap<BodyId, Vec<Instance>>,
    /// The bodies that are reached other than by a call that names them.
    unnamed: FxHashSet<BodyId>,
    binaries: Vec<(CrateId, Reach)>,
}

impl Effects<'_> {
    /// Whether every crate that links to this one is among the dumps.
    pub fn knows_all_users(&self, krate: CrateId) -> bool {
        self.closed
            .get(krate, || self.closed_crates().contains(&krate))
    }

    /// Every use of a body, if they are all known. With none, it never runs.
    pub fn instances(&self, body: BodyId) -> Option<Vec<Instance>> {
        let krate = self.program.info(body).krate?;
        let uses = self.knows_all_users(krate).then(|| self.uses_of(body))?;
        let known = uses.instances.get(&body).cloned().unwrap_or_default();
        uses.known.contains(&krate).then_some(known)
    }

    /// The uses, for reading only what they say of one body.
    fn uses_of(&self, body: BodyId) -> Arc<Uses> {
        reads::summed_up_as(Read::Uses(body), || self.uses())
    }

    /// Whether a body may ever run.
    pub fn may_run(&self, body: BodyId) -> bool {
        self.instances(body).is_none_or(|all| !all.is_empty())
    }

    /// Whether every use of a function is known to be a call that names it, whatever the caller's
    /// types are.
    pub fn is_only_named(&self, function: BodyId) -> bool {
        self.instances(function).is_some() && !self.uses_of(function).unnamed.contains(&function)
    }

    /// The code of a closure that a binary makes.
    pub fn closure(&self, binary: CrateId, ty: &Ty) -> Option<Code> {
        let uses = self.uses();
        let (_, reach) = uses.binaries.iter().find(|(own, _)| *own == binary)?;
        reach.closures.get(ty).cloned()
    }

    /// All that a binary can run for a call of a trait's method of this name.
    pub(crate) fn methods(&self, binary: CrateId, name: &str) -> Vec<Code> {
        let is_method = |code: &&Code| match code {
            Code::Body(body, _) => {
                let info = self.program.info(*body);
                info.called_implicitly && split_path(&info.name).1 == name
            }
            _ => false,
        };
        let uses = self.uses();
        let own = uses.binaries.iter().filter(|it| it.0 == binary);
        (own.flat_map(|it| &it.1.codes).filter(is_method).cloned()).collect()
    }

    /// Whether any code that runs may have to do with a struct or an enum of a crate.
    pub fn may_meet(&self, krate: CrateId, path: &Name) -> bool {
        self.any_binary_with(krate, |_, reach| reach.met.contains(path))
    }

    /// Whether a program with this crate in it may start a thread or catch a panic.
    pub(crate) fn may_outlive_panic(&self, krate: CrateId) -> bool {
        self.any_binary_with(krate, |_, reach| {
            (reach.findings.iter()).any(|it| it.0.contains(Effect::CATCHES))
        })
    }

    /// Whether any of these bodies of a crate may run after a panic has begun to unwind: in a
    /// destructor, on another thread, or once the panic is caught.
    pub fn may_run_after_panic(&self, krate: CrateId, is_one: &dyn Fn(BodyId) -> bool) -> bool {
        let may_start = |code: &&Code| match *code {
            &Code::Body(body, _) => self.program.is_destructor(body) || self.may_not_resolve(body),
            other => matches!(other, Code::Drop(_)),
        };
        let destructors_may_run_it = |binary, reach: &Reach| {
            // The system may call an entry as the process ends.
            let mut roots = self.entries(binary);
            roots.retain(|it| !matches!(it, Code::Body(id, _) if self.program.is_main(*id)));
            roots.extend(reach.codes.iter().filter(may_start).cloned());
            let unwinding = self.reach(binary, roots);
            let calls_closure = |code| !self.facts(binary, code).closures_called.is_empty();
            (unwinding.findings.iter()).any(|it| it.0.contains(Effect::INDIRECT))
                || unwinding.codes.iter().any(calls_closure)
                || unwinding.bodies().any(|(body, _)| is_one(body))
        };
        // Other threads and the hook go on for a moment even where a panic aborts.
        self.may_outlive_panic(krate)
            || self.any_binary_with(krate, |binary, reach| {
                !self.program.krate(binary).panic_aborts && destructors_may_run_it(binary, reach)
            })
    }

    /// Whether some binary that links to a crate passes a test, or is not known.
    fn any_binary_with(&self, krate: CrateId, test: impl Fn(CrateId, &Reach) -> bool) -> bool {
        if !self.knows_all_users(krate) {
            return true;
        }
        let uses = self.uses();
        let mut above = (uses.binaries.iter()).filter(|it| self.links(it.0, krate));
        !uses.known.contains(&krate) || above.any(|(binary, reach)| test(*binary, reach))
    }

    fn binaries(&self) -> impl Iterator<Item = CrateId> {
        let program = self.program;
        (program.crate_ids()).filter(move |&it| !program.krate(it).is_library)
    }

    /// The crates that only binaries among the dumps link to, directly or not.
    pub(crate) fn closed_crates(&self) -> BTreeSet<CrateId> {
        let program = self.program;
        let is_open =
            |&it: &CrateId| program.krate(it).is_library && program.krate(it).has_unseen_users;
        let open: BTreeSet<_> = (program.crate_ids().filter(is_open))
            .flat_map(|it| self.linked(it))
            .collect();
        (self.binaries().flat_map(|it| self.linked(it)))
            .filter(|it| !open.contains(it))
            .collect()
    }

    pub(crate) fn uses(&self) -> Arc<Uses> {
        let _turn = self.finding_uses.lock();
        self.uses.get((), || {
            let program = self.program;
            let mut seen = FxHashSet::default();
            let mut uses = Uses {
                known: self.closed_crates(),
                ..Uses::default()
            };
            for krate in self.binaries() {
                let reach =
                    self.reach_of_program(krate, self.entries(krate), self.unresolvable(krate));
                // What cannot be followed may call all that it can name.
                let unreadable = reach.findings.iter().filter_map(|it| match it.1 {
                    Cause::Unreadable(body) => program.info(body).krate,
                    _ => None,
                });
                let lost = unreadable.chain(reach.is_lost.then_some(krate));
                for below in lost.flat_map(|it| self.linked(it)) {
                    uses.known.remove(&below);
                }
                for (body, types) in reach.bodies() {
                    let fixed = types.0.iter().filter(|(_, ty)| !ty.any(&Ty::is_abstract));
                    let instance = Instance {
                        binary: Some(krate),
                        types: Substitution(fixed.cloned().collect()),
                    };
                    if seen.insert((body, instance.clone())) {
                        uses.instances.entry(body).or_default().push(instance);
                    }
                }
                uses.unnamed.extend(&reach.unnamed);
                uses.binaries.push((krate, reach));
            }
            Arc::new(uses)
        })
    }

    /// What may run in a binary without a use that is seen.
    fn entries(&self, binary: CrateId) -> Vec<Code> {
        let program = self.program;
        (self
            .linked_bodies(binary)
            .filter(|&id| program.info(id).is_entry))
        .map(|id| Code::Body(id, program.open_types(id)))
        .collect()
    }

    /// The functions whose uses may not resolve to them, by each name that such a use may have.
    fn unresolvable(&self, binary: CrateId) -> ByName {
        let mut functions = ByName::default();
        for id in (self.linked_bodies(binary)).filter(|&id| self.may_not_resolve(id)) {
            for name in self.program.printed_names(id) {
                functions.entry(name.clone()).or_default().push(id);
            }
        }
        functions
    }

    fn may_not_resolve(&self, id: BodyId) -> bool {
        let info = self.program.info(id);
        info.kind == BodyKind::Function
            && info.called_implicitly
            && !(info.is_entry || self.program.is_trait_member(id))
    }

    fn linked_bodies(&self, binary: CrateId) -> impl Iterator<Item = BodyId> {
        let (program, linked) = (self.program, BTreeSet::from_iter(self.linked(binary)));
        (program.bodies()).filter(move |&id| {
            program
                .info(id)
                .krate
                .is_some_and(|it| linked.contains(&it))
        })
    }
}
