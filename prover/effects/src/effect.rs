//! The kinds of effect.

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
