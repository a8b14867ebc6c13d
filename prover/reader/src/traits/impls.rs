//! The headers of all impls, indexed by the type that they are for.

use std::ops::Index;
use std::sync::Arc;

use contract_prof_ir::memo::Memo;
use rustc_hash::FxHashMap;

use super::unify::Fit;
use crate::source::{Bound, DefId, DefKind, Receiver, TraitName};
use crate::{CrateId, Name, Program, Ty};

#[derive(Clone)]
pub struct Header {
    pub def: DefId,
    /// `None` for an inherent impl.
    pub of_trait: Option<TraitName>,
    /// The self type, and then the trait's arguments.
    pub args: Vec<Ty>,
    pub bounds: Vec<Bound>,
}

/// Headers by position, each with how sure it is that it is of some trait.
pub type OfTrait = Arc<[(usize, Fit)]>;

#[derive(Default)]
pub struct Impls {
    headers: Vec<Header>,
    for_adt: FxHashMap<Name, Vec<usize>>,
    for_others: Vec<usize>,
    /// By the crate that asks, the trait, and the type if that is a struct or an enum.
    pub of_trait: Memo<(CrateId, Name, Option<Name>), OfTrait>,
}

impl Index<usize> for Impls {
    type Output = Header;

    fn index(&self, position: usize) -> &Header {
        &self.headers[position]
    }
}

impl Impls {
    pub fn new(program: &Program) -> Impls {
        let items = &program.items;
        let mut impls = Impls::default();
        for def in items.ids() {
            let Some(written) = items[def].as_impl() else {
                continue;
            };
            let mut self_ty = items.pattern(def, &written.self_ty);
            if self_ty.any(&Ty::is_doubtful) {
                self_ty = receiver_ty(program, def).unwrap_or(self_ty);
            }
            let list = match self_ty.adt_path() {
                Some(name) => impls.for_adt.entry(name.clone()).or_default(),
                None => &mut impls.for_others,
            };
            let implemented = items.implemented(def, self_ty.clone());
            list.push(impls.headers.len());
            impls.headers.push(Header {
                def,
                of_trait: implemented.as_ref().map(|bound| bound.of_trait.clone()),
                args: implemented.map_or_else(|| vec![self_ty], |bound| bound.args),
                bounds: items.bounds(def),
            });
        }
        impls
    }

    /// In source order.
    pub fn all(&self) -> impl Iterator<Item = &Header> {
        self.headers.iter()
    }

    /// The positions of at least the impls that could be for a type that is not abstract.
    pub fn candidates(&self, ty: &Ty) -> impl Iterator<Item = usize> {
        let own = ty.adt_path().and_then(|name| self.for_adt.get(name));
        own.into_iter().flatten().chain(&self.for_others).copied()
    }
}

/// The self type of an impl as the MIR of a method has it, fully resolved.
fn receiver_ty(program: &Program, def: DefId) -> Option<Ty> {
    program.items[def].children.iter().find_map(|&member| {
        let DefKind::Function(function) = &program.items[member].kind else {
            return None;
        };
        let receiver = function.receiver?;
        let ty = program.signature(program.body_of(member)?)?.types.first()?;
        match receiver {
            Receiver::Value => Some(ty.clone()),
            Receiver::Reference => ty.pointee().cloned(),
        }
    })
}
