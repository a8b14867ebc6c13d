//! The pieces of code that have effects, and what one piece does by itself.

use std::sync::Arc;

use contract_prof_ir::{BodyId, CrateId, ItemRef, Name, Substitution, Ty};

use crate::Effect;
use crate::standard::Traits;

/// Something that can be run.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Code {
    /// A body, with types for its generic parameters.
    Body(BodyId, Substitution),
    /// A call of a function, whichever code that stands for.
    Call(Arc<ItemRef>),
    /// The destructors of a value.
    Drop(Ty),
    /// The impls of some standard traits for a type and its parts, as generic code may call them.
    Impls(Traits, Ty),
}

/// Where an effect comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// A call that is not followed.
    Call(Arc<ItemRef>),
    /// An impl or the destructor of this type.
    Type(Ty),
    /// A statement of this body: a raw pointer, a static, a transmute or assembly.
    Statement(BodyId),
    /// This body's MIR cannot be read.
    Unreadable(BodyId),
    /// There is too much code to follow.
    TooLarge,
}

/// When one piece of code leads to something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum When {
    /// It may, and then return.
    Passing,
    /// Only on the way to a panic, or while unwinding.
    Panicking,
    /// It only makes it available, as a pointer, a `dyn` value or a constant.
    Later,
}

/// An effect that one piece of code has by itself.
pub(crate) struct Finding {
    pub effect: Effect,
    pub when: When,
    pub cause: Cause,
    /// The crate whose code has it.
    pub krate: CrateId,
}

impl Finding {
    pub fn may_end_process(&self) -> bool {
        self.effect.intersects(Effect::PROCESS | Effect::SYSTEM)
            && matches!(&self.cause, Cause::Call(item) if crate::standard::may_end_process(item))
    }
}

/// Code that may be called, for types that are not known at the call.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Demand {
    /// One member of a trait, by its path.
    Member(Name),
    /// The members of some standard traits.
    Standard(Traits),
    /// The members of any standard trait, but for those that make or fill a value of a type.
    Unasked,
    /// The members of any trait that a crate without MIR can name.
    Foreign,
    /// The members of any trait.
    Every,
    /// Any constant or static.
    Constants,
    /// Any function of this name.
    Named(Name),
}

/// What one piece of code does itself, and what it leads to.
#[derive(Default)]
pub(crate) struct Facts {
    pub findings: Vec<Finding>,
    pub edges: Vec<(Code, When)>,
    /// The positions of the edges that are calls of one function, whatever the caller's types are.
    pub named: Vec<usize>,
    pub demands: Vec<Demand>,
    /// A closure's type does not name its body, so its maker does.
    pub closures_made: Vec<(Ty, Code)>,
    pub closures_called: Vec<(Ty, When)>,
    /// The types of the values that it makes `dyn` values of, for more than to print them.
    pub hidden: Vec<Ty>,
}
