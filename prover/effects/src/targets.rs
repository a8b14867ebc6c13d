//! Where a call or a drop first enters the program's own code, for analyses that follow it there.

use contract_prof_ir::{BodyId, CrateId, Name, Object, Resolution, Ty, split_path};
use rustc_hash::FxHashSet;

use crate::code::{Demand, When};
use crate::standard::{self, Traits};
use crate::{Code, Effect, Effects};

/// What some code does outside the bodies that have MIR, and which of those it may enter. What it
/// does only on the way to a panic is left out.
#[derive(Clone, Debug, Default)]
pub struct Targets {
    /// That of the code without MIR.
    pub effect: Effect,
    /// The bodies that it may call.
    pub bodies: Vec<BodyId>,
    /// The types of the closures that it may call.
    pub closures: Vec<Ty>,
    /// It may call any member of a trait that has one of these names.
    pub members: Vec<Name>,
    /// Whether it may call any member of any trait, or use any constant.
    pub is_open: bool,
    /// The program's types whose fields it may drop.
    pub dropped: Vec<Ty>,
    /// Those whose fields it may fill.
    pub built: Vec<Ty>,
}

impl Code {
    /// What a `dyn` value may call that hides a value of this type.
    pub fn of_object(object: &Object, hidden: Ty) -> Code {
        let paths = object.traits.iter().map(|(path, _)| &**path);
        Code::Impls(Traits::of_object(paths), hidden)
    }

    /// What a pointer calls that is made of a function or a closure of this type.
    pub fn of_function(function: Ty) -> Code {
        Code::Impls(Traits::FN, function)
    }
}

impl Effects<'_> {
    /// The standard traits' methods and the destructor of a `dyn` value are no targets of its uses.
    /// They are those of [`Code::of_object`] where it is made, and likewise for a function pointer.
    pub fn targets(&self, krate: CrateId, code: &Code) -> Targets {
        let mut targets = Targets::default();
        let (mut seen, mut pending) = (FxHashSet::default(), vec![code.clone()]);
        while let Some(code) = pending.pop() {
            if !seen.insert(code.clone()) {
                continue;
            }
            match &code {
                Code::Body(body, _) => {
                    targets.bodies.push(*body);
                    continue;
                }
                Code::Call(item) if !standard::is_standard(&item.path) => {
                    if let Resolution::Constructor(_) = self.program.resolve(krate, item) {
                        targets.built.extend(item.signature.last().cloned());
                    }
                }
                Code::Drop(ty @ Ty::Adt(path, _)) if !standard::is_standard(path) => {
                    targets.dropped.push(ty.clone());
                }
                _ => {}
            }
            let facts = self.facts(krate, &code);
            let counts = |when: When| when != When::Panicking;
            let findings = facts.findings.iter().filter(|it| counts(it.when));
            targets.effect.extend(findings.map(|it| it.effect));
            let edges = facts.edges.iter().filter(|it| counts(it.1));
            pending.extend(edges.map(|it| it.0.clone()));
            let closures = facts.closures_called.iter().filter(|it| counts(it.1));
            targets.closures.extend(closures.map(|it| it.0.clone()));
            if !matches!(code, Code::Impls(_, Ty::Dyn(_)) | Code::Drop(Ty::Dyn(_))) {
                facts.demands.iter().for_each(|it| targets.supply(it));
            }
        }
        targets
    }
}

impl Targets {
    fn supply(&mut self, demand: &Demand) {
        match *demand {
            Demand::Member(ref path) => self.members.push(split_path(path).1.into()),
            Demand::Standard(traits) => match traits - Traits::MODIFIERS {
                Traits::FORMAT => self.members.push("fmt".into()),
                Traits::DESTRUCTOR => self.members.push("drop".into()),
                _ => self.is_open = true,
            },
            _ => self.is_open = true,
        }
    }
}
