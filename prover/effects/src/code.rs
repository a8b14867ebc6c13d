//! The pieces of code that have effects, and what one piece does by itself.

use std::sync::Arc;

use contract_prof_ir::{BodyId, CrateId, ItemRef, Name, Substitution, Ty};

use crate::standard::Traits;

bitflags::bitflags! {
    /// What code may do, apart from computing a result and writing through the `&mut`s that it is
    /// given.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Effect: u16 {
        /// It panics, or never ends.
        const PANICS = 1;
        /// Equal values give different results: it sees an address, a capacity, the order of a
        /// hashed collection or the bits of a NaN.
        const VARIES = 1 << 1;
        /// It makes a raw pointer, or reads through one or through a union that holds one.
        const READS_RAW = 1 << 2;
        /// It writes through a raw pointer, or makes a `&mut` or an owner out of one.
        const WRITES_RAW = 1 << 3;
        /// It reads a cell, an atomic or a static that may change.
        const READS_SHARED = 1 << 4;
        /// It changes one.
        const WRITES_SHARED = 1 << 5;
        /// It prints, exits, or uses the clock, the environment or threads.
        const PROCESS = 1 << 6;
        /// It uses files, the network or other processes.
        const SYSTEM = 1 << 7;
        /// The program goes on after code that it runs has panicked.
        const CATCHES = 1 << 8;
        /// It calls code that is chosen elsewhere: by a type parameter, a `dyn` or a pointer.
        const INDIRECT = 1 << 9;
        /// It drops a value whose type is chosen elsewhere.
        const INDIRECT_DROP = 1 << 10;
        /// It runs code that is not known, which may do all that safe code can.
        const UNKNOWN = 1 << 11;

        /// It runs code whose effects are not among the others.
        const UNSEEN = Self::INDIRECT.bits() | Self::INDIRECT_DROP.bits() | Self::UNKNOWN.bits();
        /// It only looks, so nothing changes if it is run once more.
        const HARMLESS = Self::PANICS.bits()
            | Self::VARIES.bits()
            | Self::READS_RAW.bits()
            | Self::READS_SHARED.bits();
        /// That of safe code without MIR.
        const FOREIGN = Self::UNKNOWN.bits()
            | Self::PANICS.bits()
            | Self::SYSTEM.bits()
            | Self::CATCHES.bits();
    }
}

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
}
