//! The memory that may be reached other than through the references that the executor follows.

use std::collections::BTreeSet;

use super::pointer::Cell;
use crate::term::Key;

/// It only grows on the way through a trace, so keeping too much after a rollback is safe.
#[derive(Clone, Default)]
pub(super) struct Aliases {
    /// The parts of cells that code we cannot see may hold a raw pointer to.
    exposed: BTreeSet<(Cell, Vec<Key>)>,
    has_shared_owner: bool,
}

impl Aliases {
    pub fn expose(&mut self, cell: Cell, keys: Vec<Key>) {
        self.exposed.insert((cell, keys));
    }

    pub fn exposed(&self) -> Vec<(Cell, Vec<Key>)> {
        self.exposed.iter().cloned().collect()
    }

    pub fn is_exposed(&self, cell: &Cell) -> bool {
        self.exposed.iter().any(|(exposed, _)| exposed == cell)
    }

    /// Forgets the cells that no longer exist.
    pub fn retain(&mut self, exists: impl Fn(&Cell) -> bool) {
        self.exposed.retain(|(cell, _)| exists(cell));
    }

    /// Notes that from now on two values may own the same memory on the heap.
    pub fn share_owner(&mut self) {
        self.has_shared_owner = true;
    }

    pub fn has_shared_owner(&self) -> bool {
        self.has_shared_owner
    }

    /// Whether it allows more than it did earlier, among the cells that pass the test.
    pub fn exceeds(&self, earlier: &Aliases, counts: impl Fn(&Cell) -> bool) -> bool {
        self.has_shared_owner != earlier.has_shared_owner
            || self
                .exposed
                .difference(&earlier.exposed)
                .any(|(cell, _)| counts(cell))
    }
}
