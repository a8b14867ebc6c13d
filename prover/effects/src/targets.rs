//! Where a call or a drop first enters the program's own code, for analyses that follow it there.

use contract_prof_ir::{BodyId, CrateId, Name, Object, Resolution, Ty, split_path};
use rustc_hash::FxHashSet;

use crate::code::{Demand, Finding, When};
use crate::standard::{self, Traits};
use crate::widening::Widening;
use crate::{Cause, Code, Effect, Effects};

/// The starts of the paths whose items use nothing outside the process, listed in the table or not.
const WITHIN_THE_PROCESS: &[&str] = &[
    "std::alloc::",
    "std::arch::",
    "std::env::Args",
    "std::ffi::",
    "std::panic::",
    "std::range::",
    "std::sync::",
    "std::thread::",
    "std::time::",
];
/// Those of them that may go on after a panic.
const MAY_CATCH: &[&str] = &["std::panic::", "std::thread::"];
/// Those that may ask about files or the environment, and change neither.
const QUERIES: &[&str] = &[
    "std::env::current_",
    "std::env::var",
    "std::fs::Metadata",
    "std::fs::exists",
    "std::fs::metadata",
    "std::path::",
];

/// What some code does outside the bodies that have MIR, and which of those it may enter.
#[derive(Clone, Debug, Default)]
pub struct Targets {
    /// That of the code without MIR.
    pub effect: Effect,
    /// Whether what it gives may depend on files, the environment or code in other languages.
    pub reads_world: bool,
    /// Whether it may change those.
    pub changes_world: bool,
    /// Whether it may end the process without a failure.
    pub may_end_process: bool,
    /// Whether it may call something only on the way to a panic.
    pub calls_on_panic: bool,
    /// The bodies that it may call.
    pub bodies: Vec<BodyId>,
    /// The types of the closures that it may call.
    pub closures: Vec<Ty>,
    /// It may call any member of a trait that has one of these names.
    pub members: Vec<Name>,
    /// Whether it may call any member of any trait.
    pub is_open: bool,
    /// Whether it may use any constant or static.
    pub uses_constants: bool,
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
    /// What happens only on the way to a panic is left out, unless it `follows_panics`.
    ///
    /// There are none to give if the impls lead on to ever more types.
    pub fn targets(&self, krate: CrateId, code: &Code, follows_panics: bool) -> Option<Targets> {
        const MOST_VISITED: usize = 20_000;
        let mut targets = Targets::default();
        let (mut seen, mut pending) = (FxHashSet::default(), vec![code.clone()]);
        let mut widening = Widening::new(self.program, krate);
        while let Some(code) = pending.pop() {
            if !seen.insert(code.clone()) {
                continue;
            }
            (seen.len() + pending.len() <= MOST_VISITED).then_some(())?;
            match &code {
                Code::Body(body, _) => {
                    targets.bodies.push(*body);
                    continue;
                }
                _ if let Some(wider) = widening.code(&code) => {
                    pending.push(wider);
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
            let counts = |when: When| follows_panics || when != When::Panicking;
            let findings = facts.findings.iter().filter(|it| counts(it.when));
            findings.for_each(|it| targets.note(it));
            targets.calls_on_panic |= facts.edges.iter().any(|it| it.1 == When::Panicking);
            let edges = facts.edges.iter().filter(|it| counts(it.1));
            pending.extend(edges.map(|it| it.0.clone()));
            let closures = facts.closures_called.iter().filter(|it| counts(it.1));
            targets.closures.extend(closures.map(|it| it.0.clone()));
            if !matches!(code, Code::Impls(_, Ty::Dyn(_)) | Code::Drop(Ty::Dyn(_))) {
                facts.demands.iter().for_each(|it| targets.supply(it));
            }
            for demand in &facts.demands {
                if let Demand::Named(name) = demand {
                    targets.bodies.extend(self.program.named(krate, name));
                }
            }
        }
        Some(targets)
    }
}

impl Targets {
    /// Adds the effect of code of which no more is known.
    pub fn add(&mut self, effect: Effect) {
        self.effect |= effect;
        self.reads_world |= effect.contains(Effect::SYSTEM);
        self.changes_world |= effect.contains(Effect::SYSTEM);
    }

    /// Adds all that some other code does, but for its types, whose names hold in its crate alone.
    pub fn absorb(&mut self, other: &Targets) {
        // Each field is named, so that a new one cannot be forgotten.
        let Targets {
            effect,
            reads_world,
            changes_world,
            may_end_process,
            calls_on_panic,
            bodies,
            closures,
            members,
            is_open,
            uses_constants,
            dropped: _,
            built: _,
        } = other;
        self.effect |= *effect;
        self.reads_world |= reads_world;
        self.changes_world |= changes_world;
        self.may_end_process |= may_end_process;
        self.calls_on_panic |= calls_on_panic;
        self.is_open |= is_open;
        self.uses_constants |= uses_constants;
        self.bodies.extend(bodies);
        self.closures.extend_from_slice(closures);
        self.members.extend_from_slice(members);
    }

    fn note(&mut self, finding: &Finding) {
        let path = match &finding.cause {
            Cause::Call(item) => &item.path,
            Cause::Type(Ty::Adt(path, _)) => path,
            _ => "",
        };
        let is_among = |starts: &[&str]| starts.iter().any(|it| path.starts_with(it));
        self.may_end_process |= finding.may_end_process();
        let mut effect = finding.effect;
        if is_among(WITHIN_THE_PROCESS) && !path.ends_with("_hook") {
            effect -= Effect::SYSTEM;
            effect.set(
                Effect::CATCHES,
                effect.contains(Effect::CATCHES) && is_among(MAY_CATCH),
            );
        } else if is_among(QUERIES) {
            self.reads_world |= effect.intersects(Effect::SYSTEM | Effect::PROCESS);
            effect -= Effect::SYSTEM;
        }
        self.add(effect);
    }

    fn supply(&mut self, demand: &Demand) {
        match *demand {
            Demand::Member(ref path) => self.members.push(split_path(path).1.into()),
            Demand::Standard(traits) => match traits - Traits::MODIFIERS {
                Traits::FORMAT => self.members.push("fmt".into()),
                Traits::DESTRUCTOR => self.members.push("drop".into()),
                _ => self.is_open = true,
            },
            Demand::Constants | Demand::Named(_) | Demand::Every => {
                (self.is_open, self.uses_constants) = (true, true)
            }
            _ => self.is_open = true,
        }
    }
}
