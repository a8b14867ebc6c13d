//! Finds what one piece of code does by itself, and what it leads to.

mod body;
mod call;
mod impls;

use contract_prof_ir::{CrateId, Ty};
use contract_prof_reader::Program;

use body::takes_pointer;
pub(crate) use impls::is_passed_on;

use crate::code::{Facts, Finding, When};
use crate::{Cause, Code, Effect, Effects};

pub(crate) struct Scan<'s, 'a> {
    effects: &'s Effects<'a>,
    /// The crate that the code is seen from.
    krate: CrateId,
    /// The crate that answers for what is found.
    author: CrateId,
    when: When,
    facts: Facts,
}

/// A type of the program's own with unknown arguments, if that is another type. The standard library's
/// bring no code of their own, so they cannot lead to larger ones.
pub(crate) fn opened(program: &Program, krate: CrateId, ty: &Ty) -> Option<Ty> {
    let Ty::Adt(path, arguments) = ty else {
        return None;
    };
    let unknown = |at| Ty::Opaque(format!("argument {at} of {path}").into());
    let open = || Ty::adt(path.clone(), (0..arguments.len()).map(unknown).collect());
    (program.defines(krate, path).then(open)).filter(|it| it != ty)
}

/// Whether a type holds an unresolved associated type of another. Generic wrappers make these without
/// end, and they say no more than an opaque type does.
pub(crate) fn is_runaway(ty: &Ty) -> bool {
    fn subject(ty: &Ty) -> Option<&Ty> {
        match ty {
            Ty::Projection(_, parts) if !is_passed_on(ty) => parts.first(),
            _ => None,
        }
    }
    ty.any(&|part| subject(part).and_then(subject).is_some())
}

impl<'s, 'a> Scan<'s, 'a> {
    pub fn new(effects: &'s Effects<'a>, krate: CrateId) -> Self {
        Scan {
            effects,
            krate,
            author: krate,
            when: When::Passing,
            facts: Facts::default(),
        }
    }

    pub fn code(mut self, code: &Code) -> Facts {
        let program = self.effects.program;
        let cut = |ty: &Ty| ty.is_large().then(|| opened(program, self.krate, ty))?;
        match code {
            Code::Body(body, types) if types.0.iter().any(|(_, ty)| ty.is_large()) => {
                self.edge(Code::Body(*body, program.open_types(*body)));
            }
            Code::Drop(ty) if let Some(open) = cut(ty) => self.edge(Code::Drop(open)),
            Code::Impls(traits, ty) if let Some(open) = cut(ty) => {
                self.edge(Code::Impls(*traits, open));
            }
            Code::Body(body, types) => return self.blocks(*body, types, None),
            Code::Call(item) => self.call(item),
            Code::Drop(ty) => self.drop_glue(ty),
            Code::Impls(traits, ty) => self.impls(*traits, ty),
        }
        self.facts
    }

    fn note(&mut self, mut effect: Effect, cause: Cause) {
        // Generic and inlined code takes its overflow checks from the crate that generates it.
        if effect.contains(Effect::PANICS) && self.effects.program.facts.overflow_checks.is_none() {
            effect |= Effect::VARIES;
        }
        if !effect.is_empty() {
            self.facts.findings.push(Finding {
                effect,
                when: self.when,
                cause,
                krate: self.author,
            });
        }
    }

    fn edge(&mut self, mut code: Code) {
        if let Code::Body(body, types) = &mut code {
            for (name, ty) in types.0.iter_mut().filter(|(_, ty)| is_runaway(ty)) {
                let open = self.effects.program.open_types(*body);
                *ty = open.get(name).unwrap_or(ty).clone();
            }
        }
        self.facts.edges.push((code, self.when));
    }

    /// Notes what happens no sooner than this.
    fn at_best(&mut self, when: When, scan: impl FnOnce(&mut Self)) {
        let outer = self.when;
        self.when = outer.max(when);
        scan(self);
        self.when = outer;
    }

    fn drops(&mut self, ty: &Ty) {
        if !self.effects.program.drop_is_inert(self.krate, ty) {
            self.edge(Code::Drop(ty.clone()));
        }
    }
}
