//! A type that is not known may be one of the standard library's that the search has met. Some of
//! those call more than they are asked for: `Cloned::next` clones, and dropping a `Splice` iterates.

use contract_prof_ir::Ty;

use crate::Code;
use crate::standard::{self, Traits};

#[derive(Default)]
pub struct Wrappers {
    types: Vec<Ty>,
    /// What has been called on types that are not known.
    calls: Vec<Traits>,
}

impl Wrappers {
    /// What the calls so far may run, if they are on a new type.
    pub fn meet(&mut self, ty: &Ty) -> Vec<Code> {
        let adds_calls = ty.adt_path().is_some_and(|path| {
            standard::is_standard(path) && standard::ty(path).is_none_or(|it| !it.traits.is_empty())
        });
        if !(adds_calls && standard::may_carry_code(ty)) {
            return Vec::new();
        }
        self.types.push(ty.clone());
        self.calls.iter().map(|&it| code(it, ty)).collect()
    }

    /// What a new call may run, if it is on one of the types so far.
    pub fn call(&mut self, traits: Traits) -> Vec<Code> {
        self.calls.push(traits);
        self.types.iter().map(|ty| code(traits, ty)).collect()
    }
}

fn code(traits: Traits, ty: &Ty) -> Code {
    match traits {
        Traits::DESTRUCTOR => Code::Drop(ty.clone()),
        _ => Code::Impls(traits, ty.clone()),
    }
}
