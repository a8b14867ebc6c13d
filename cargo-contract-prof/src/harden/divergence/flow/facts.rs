//! The ways in which two runs can differ, and which of them follow from which.

use std::collections::HashMap;

use contract_prof_instrument::CheckId;
use contract_prof_prover::mir::{BlockId, BodyId, Local, Name};

use super::access::Access;
use crate::harden::bodies::{Field, Point};

/// Something that holds values. It stands for all that they own or point to as well, but for the
/// fields of the program's own types.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Holder {
    Local(BodyId, Local),
    /// That field of any value.
    Field(Field),
    /// The code without MIR that one step runs.
    Site(BodyId, Point),
    /// The arguments of all the bodies of a group.
    Inputs(Group),
    /// Their results.
    Outputs(Group),
    /// The statics of this name that the reader cannot tell apart.
    Static(Name),
    /// Any raw pointer.
    Raw,
    /// Files, the environment, code in other languages, and the statics that have a symbol.
    World,
}

/// The bodies that a call may enter without naming them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Group {
    /// The members of traits that have this name.
    Members(Name),
    /// All members of traits, closures, coroutines, and functions that are used as values.
    Any,
    /// All constants and statics.
    Constants,
    /// What code outside the build can call.
    Exported,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Body(BodyId),
    Group(Group),
}

/// A way in which a hardened run may differ from a debug run on the same input.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    /// It has another value.
    Differs(Holder),
    /// Something else is written through it, and so through all that it shares pointers with.
    Written(Holder, Access),
    /// A step gives another result, or only one of the two runs takes it.
    Step(BodyId, Point),
    /// The same for one argument or field of a step.
    Part(BodyId, Point, usize),
    /// A call or a drop leaves something else behind.
    Acts(BodyId, Point),
    /// It runs more often in one of them.
    Runs(Callee),
    /// It may run in the hardened one alone.
    Entered(Callee),
    /// It may panic in the hardened one alone.
    Fails(Callee),
    /// So may this check.
    Verdict(CheckId),
    /// The same, where the cause lies within this body.
    Doubted(BodyId, CheckId),
    /// It may end the process, or never return, in one of them alone and without a failure.
    Ends(Callee),
    /// One of them may have ended before this block.
    Beyond(BodyId, BlockId),
    /// No difference, but the root of all that may be [`Fact::Entered`] once a panic is certain.
    Panics,
    /// The program may go on after that.
    Caught,
}

impl Fact {
    /// The body that it is about.
    pub fn body(&self) -> Option<BodyId> {
        use {Fact::*, Holder::*};
        match *self {
            Differs(Local(body, _) | Site(body, _)) | Step(body, _) | Part(body, ..) => Some(body),
            Runs(Callee::Body(body)) | Entered(Callee::Body(body)) => Some(body),
            Fails(Callee::Body(body)) | Doubted(body, _) => Some(body),
            _ => None,
        }
    }
}

/// What follows at once from each fact.
#[derive(Default)]
pub struct Implications(HashMap<Fact, Vec<Fact>>);

impl Implications {
    pub fn add(&mut self, cause: Fact, effect: Fact) {
        self.0.entry(cause).or_default().push(effect);
    }

    /// Each of the two may have a pointer of the other's, which gives at most this access.
    pub fn share(&mut self, holders: [&Holder; 2], granted: Option<Access>) {
        let Some(granted) = granted else { return };
        for [from, to] in [holders, [holders[1], holders[0]]] {
            for access in [Access::Call, Access::Shared, Access::Unique] {
                // What is only shared is not written through a `&mut`.
                if access != Access::Unique || granted == access {
                    let arrives = Fact::Written(to.clone(), access.min(granted));
                    self.add(Fact::Written(from.clone(), access), arrives);
                }
            }
        }
    }

    pub fn of(&self, cause: &Fact) -> &[Fact] {
        self.0.get(cause).map_or(&[], Vec::as_slice)
    }
}
