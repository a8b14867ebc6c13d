//! The effects of a call: by the callee's MIR, by the table of the standard library, or the worst.

use std::sync::Arc;

use contract_prof_ir::{ItemRef, Resolution, Ty};

use super::{Scan, takes_pointer};
use crate::code::{Demand, When};
use crate::standard::{self, Claim, Traits};
use crate::{Cause, Code, Effect};

impl Scan<'_, '_> {
    pub(super) fn call(&mut self, item: &Arc<ItemRef>) {
        let program = self.effects.program;
        if (self.effects.is_mark)(item) {
            return;
        }
        match program.resolve(self.krate, item) {
            Resolution::Constructor(_) => {}
            Resolution::Body(body, types) if program.info(body).krate.is_some() => {
                self.edge(Code::Body(body, types));
            }
            _ if standard::is_standard(&item.path) => self.standard_call(item),
            _ if program.is_twin_constant(self.krate, item) => {
                self.facts.demands.push(Demand::Named(item.word().into()));
            }
            _ => self.unresolved_call(item),
        }
    }

    fn standard_call(&mut self, item: &Arc<ItemRef>) {
        // A constant has no signature, and runs nothing unless it is some trait's.
        let Some((result, parameters)) = item.signature.split_last() else {
            return self.facts.demands.push(Demand::Member(item.path.clone()));
        };
        let claim = standard::function(&item.path).unwrap_or_else(|| unlisted(item));
        let (effects, mut effect) = (self.effects, claim.effect);
        if effect.contains(Effect::READS_RAW) {
            effect |= effects.of_upsetting(self.krate, result);
            if effects.may_grant_writes(self.krate, result) {
                effect |= Effect::WRITES_RAW;
            }
        }
        effect.extend((item.signature.iter()).map(|it| effects.of_wrapper(self.krate, it)));
        self.note(effect, Cause::Call(item.clone()));
        parameters.iter().for_each(|ty| self.drops(ty));
        let makes_object = standard::makes_waker(item)
            || (item.generic_args().chain([result])).any(|ty| ty.any(&Ty::is_doubtful));
        for ty in item.generic_args() {
            if claim.traits.contains(Traits::MESSAGE) {
                self.at_best(When::Panicking, |scan| scan.calls(Traits::FORMAT, ty));
            }
            if claim.traits.contains(Traits::DROP) {
                self.drops(owned(ty));
            }
            if makes_object && claim.traits.contains(Traits::CONVERT) {
                self.at_best(When::Later, |scan| scan.calls(Traits::ANY, ty));
            }
            self.calls(claim.traits, ty);
        }
    }

    /// A call of a trait's method for a type that is not known, or of another crate's function.
    fn unresolved_call(&mut self, item: &Arc<ItemRef>) {
        let is_dumped = self.effects.program.defines(self.krate, &item.path);
        let is_open = item.generic_args().any(|ty| ty.any(&Ty::is_abstract));
        let mut effect = match item.trait_args {
            Some(_) if is_dumped && is_open => Effect::INDIRECT,
            _ => Effect::FOREIGN,
        };
        // A function of a dump that has no body may be declared in an `extern` block.
        let is_declared = is_dumped && item.trait_args.is_none() && !item.signature.is_empty();
        if item.is_unsafe || is_declared || takes_pointer(&item.signature) {
            effect |= Effect::WRITES_RAW;
        }
        self.note(effect, Cause::Call(item.clone()));
        self.facts.demands.extend(match item.trait_args {
            Some(_) => Some(Demand::Member(item.path.clone())),
            None if item.signature.is_empty() => Some(Demand::Constants),
            // What its symbol may lead back to is an entry of the program.
            None if self.effects.program.is_external(self.krate, item) => None,
            None => Some(Demand::Named(item.word().into())),
        });
        if effect.contains(Effect::UNKNOWN) {
            self.facts.demands.push(Demand::Foreign);
            // It may call the closures and functions that it is given.
            for ty in item.generic_args() {
                self.calls(Traits::FN | Traits::NESTED, ty);
                self.drops(owned(ty));
            }
        }
    }
}

/// What generic code may drop values of, given this type.
fn owned(ty: &Ty) -> &Ty {
    match ty {
        Ty::Unique(target) => owned(target),
        _ => ty,
    }
}

/// The claim for a function of the standard library that is not in the table.
fn unlisted(item: &ItemRef) -> Claim {
    let types = Vec::from_iter(item.types());
    let mut effect = standard::unlisted(&item.path, &types);
    effect.set(Effect::WRITES_RAW, item.is_unsafe);
    Claim {
        effect,
        traits: Traits::ANY,
        ..Claim::default()
    }
}
